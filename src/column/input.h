// Arrow input that has been checked, addressed by row.
#ifndef ZIPPER_COLUMN_INPUT_H_
#define ZIPPER_COLUMN_INPUT_H_

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/memory.h"
#include "column/arrow_struct.h"
#include "column/type.h"

namespace zipper::internal {

struct Input {
  // The position of a column, or -1.
  int Find(const std::string& name) const;
  // The same, but refuses a column that is missing. `role` says what it was wanted for.
  int Require(const std::string& name, std::string_view role) const;

  // The number by which messages cite a row.
  int64_t Cited(int64_t row) const { return numbers.empty() ? first_number + row : numbers[row]; }

  std::vector<ColumnType> columns;
  std::vector<Owned<ArrowArray>> batches;  // none is empty
  // Where these are only some of a stream's rows: the first one's number, or else each one's.
  int64_t first_number = 0;
  Buffer<int64_t> numbers = {};
};

// Consecutive rows of one batch.
struct Slice {
  const ArrowArray* batch;
  int64_t offset;  // in the batch
  int64_t length;
  int64_t position;  // of its first row, in the Rows that hold it
  int64_t number;    // of its first row, in the whole input
};

// Some or all rows of an input, at positions that count from zero.
class Rows {
 public:
  explicit Rows(const Input& input);

  // The rows at these positions.
  Rows Only(std::span<const int32_t> positions) const;
  Rows Between(int64_t first, int64_t end) const;
  // The rows that do not have these numbers, which are in order.
  Rows Without(std::span<const int32_t> numbers) const;

  const Input& input() const { return *input_; }
  int64_t size() const { return size_; }
  int64_t Number(int64_t position) const;

  // Calls work(slice) for each part of [position, position + count).
  template <typename Work>
  void ForEachSlice(int64_t position, int64_t count, const Work& work) const {
    const int64_t end = position + count;
    for (auto slice = SliceAt(position); position < end; ++slice) {
      const int64_t skip = position - slice->position;
      const int64_t length = std::min(slice->length - skip, end - position);
      work(Slice{slice->batch, slice->offset + skip, length, position, slice->number + skip});
      position += length;
    }
  }

 private:
  Rows() = default;
  void Add(Slice slice);
  std::vector<Slice>::const_iterator SliceAt(int64_t position) const {
    return std::ranges::upper_bound(slices_, position, {}, &Slice::position) - 1;
  }

  const Input* input_ = nullptr;
  std::vector<Slice> slices_;
  int64_t size_ = 0;
};

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_INPUT_H_
