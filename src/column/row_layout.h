// Rows of fixed width. Comparing, copying or fetching one takes a cache miss or two, where columns
// would take one each.
#ifndef ZIPPER_COLUMN_ROW_LAYOUT_H_
#define ZIPPER_COLUMN_ROW_LAYOUT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "column/text_cell.h"
#include "column/type.h"

namespace zipper::internal {

struct Cell {
  bool IsNull(const uint8_t* row) const { return (row[null_byte] & null_bit) != 0; }

  ColumnType type;
  int offset;
  int bytes;
  int null_byte;
  uint8_t null_bit;
};

// A row is its null bits, then its fixed-width cells, then its text cells, with no padding. A null
// cell is all zeros and every NaN is the same, so that equal values have equal bytes.
class RowLayout {
 public:
  explicit RowLayout(std::vector<ColumnType> columns);

  const std::vector<Cell>& cells() const { return cells_; }
  int width() const { return width_; }
  int null_bytes() const { return null_bytes_; }
  int first_text() const { return first_text_; }
  bool has_text() const { return first_text_ < width_; }
  const uint8_t* null_row() const { return null_row_.data(); }

  bool AllNull(const uint8_t* row) const {
    return row[0] == null_row_[0] && std::equal(row, row + null_bytes_, null_row());
  }

  bool Equal(const uint8_t* a, const uint8_t* b) const {
    return EqualBytes(a, b) || (has_text() && HasLongText(a) && EqualThroughPointers(a, b));
  }

  bool HasLongText(const uint8_t* row) const {
    uint8_t flags = 0;
    for (int last = first_text_ + sizeof(TextCell) - 1; last < width_; last += sizeof(TextCell)) {
      flags |= row[last];
    }
    return flags > TextCell::kMostInline;
  }

  // Faster than a call to memcpy for the narrow rows that most tables have.
  void Copy(const uint8_t* from, uint8_t* to) const {
    if (width_ < 16) {
      if (width_ < 8) return static_cast<void>(std::memcpy(to, from, width_));
      std::memcpy(to, from, 8);
      std::memcpy(to + width_ - 8, from + width_ - 8, 8);
      return;
    }
    for (int i = 0; i < width_ - 16; i += 16) std::memcpy(to + i, from + i, 16);
    std::memcpy(to + width_ - 16, from + width_ - 16, 16);
  }

  // Copies the cells that another layout shares with this one, which are the first of each.
  void Convert(const RowLayout& other, const uint8_t* from, uint8_t* to) const;

  // Moves the chosen rows of a block, which are in order, to its front.
  void Keep(uint8_t* rows, std::span<const int> chosen) const;

 private:
  bool EqualBytes(const uint8_t* a, const uint8_t* b) const {
    if (width_ >= 16) {
      using Pair = uint64_t __attribute__((vector_size(16)));
      const auto at = [=](int i) { return Load<Pair>(a + i) ^ Load<Pair>(b + i); };
      Pair different = at(0) | at(width_ - 16);
      for (int i = 16; i < width_ - 16; i += 16) different |= at(i);
      return (different[0] | different[1]) == 0;
    }
    if (width_ < 8) return std::memcmp(a, b, width_) == 0;
    const auto at = [=](int i) { return Load<uint64_t>(a + i) ^ Load<uint64_t>(b + i); };
    return (at(0) | at(width_ - 8)) == 0;
  }
  bool EqualThroughPointers(const uint8_t* a, const uint8_t* b) const;

  std::vector<Cell> cells_;
  std::vector<uint8_t> null_row_;
  int null_bytes_;
  int first_text_ = 0;
  int width_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_ROW_LAYOUT_H_
