// Turns cells of rows into an Arrow array.
#ifndef ZIPPER_COLUMN_ARRAY_BUILDER_H_
#define ZIPPER_COLUMN_ARRAY_BUILDER_H_

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "column/arrow_struct.h"
#include "column/row_layout.h"

namespace zipper::internal {

// Thrown when the array would outgrow its 32-bit offsets. Fewer rows will fit.
struct ArrayTooLarge : std::exception {};

class ArrayBuilder {
 public:
  // `type` must outlive the builder.
  ArrayBuilder(const ColumnType& type, int64_t expected_length);

  // Appends one cell of each row. `has_nulls` is false only if none of them is null.
  void AppendCells(std::span<const uint8_t* const> rows, const Cell& cell, bool has_nulls);
  // Appends one value, given as its bytes.
  void AppendValue(std::optional<std::string_view> value);
  // Appends values of a fixed width, none of them null, that lie one after another.
  void AppendPacked(const void* values, int64_t count);

  Owned<ArrowArray> Finish();

  // An array of some 4-byte or 8-byte integers, of which the least value of T stands for a null. It
  // shares their memory if it has no null.
  template <typename T>
  static Owned<ArrowArray> Integers(const ColumnType& type,
                                    const std::shared_ptr<const Buffer<T>>& all, int64_t first,
                                    int64_t count);

 private:
  struct Buffers {
    Buffer<uint8_t> validity;  // a byte for each value until Finish(); empty while none is null
    Buffer<uint8_t> values;    // or offsets, or views
    Buffer<uint8_t> data;      // a text's bytes, or a list view's sizes
    int64_t data_size = 0;
  };

  // Where the flags of the next `count` values go, for a caller who has found a null among them.
  uint8_t* ExtendValidity(int64_t count);
  template <typename Offset>
  void AppendTexts(std::span<const uint8_t* const> rows, int offset);
  void AppendView(std::string_view bytes);
  void AppendItems(std::optional<std::string_view> run);
  void AppendOffset(Buffer<uint8_t>& to, int64_t offset) const;

  const ColumnType& type_;
  int64_t expected_length_;
  int64_t length_ = 0;
  Buffers buffers_;
  std::vector<ArrayBuilder> children_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_ARRAY_BUILDER_H_
