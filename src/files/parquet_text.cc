#include "files/parquet_text.h"

#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/buffer_builder.h>
#include <arrow/chunked_array.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <span>

#include "files/error.h"
#include "files/short_copy.h"

namespace zipper::files {

void ParquetTextReader::Decode(int64_t most) {
  constexpr int64_t kMostAtOnce = 1024;
  while (left_in_group_ <= 0) {
    if (next_group_ == groups_.size()) Refuse("a column has more rows than its row groups");
    const auto group = file_->RowGroup(groups_[next_group_++]);
    left_in_group_ = group->metadata()->num_rows();
    if (left_in_group_ > 0)
      column_ = std::static_pointer_cast<parquet::ByteArrayReader>(group->Column(leaf_));
  }
  values_.resize(std::min({most, left_in_group_, kMostAtOnce}));
  is_valid_.resize(values_.size());
  int64_t present = 0;
  const int64_t rows =
      column_->ReadBatch(std::ssize(values_), is_valid_.data(), nullptr, values_.data(), &present);
  if (rows == 0) Refuse("a column has fewer rows than its row group");
  left_in_group_ -= rows;
  next_ = 0;
  values_.resize(rows);
  is_valid_.resize(present == rows ? 0 : rows);
  if (present < rows && std::ranges::count(is_valid_, 1) != present)
    Refuse("a column has fewer values than its rows need");
  for (int64_t row = std::ssize(is_valid_); row-- > 0;) {
    present -= is_valid_[row] == 1 ? 1 : 0;
    values_[row] = {is_valid_[row] == 1 ? values_[present].len : 0, values_[present].ptr};
  }
}

std::shared_ptr<arrow::Array> ParquetTextReader::ReadArray(
    const std::shared_ptr<arrow::DataType>& type, int64_t most) {
  arrow::TypedBufferBuilder<int32_t> offsets;
  arrow::TypedBufferBuilder<bool> validity;
  arrow::BufferBuilder bytes;
  Check(offsets.Append(most + 1, 0));
  Check(validity.Reserve(most));
  int64_t rows = 0;
  while (rows < most) {
    if (next_ == values_.size()) Decode(most - rows);
    size_t end = next_;
    int64_t size = bytes.length();
    for (; end < values_.size() && size + values_[end].len <= INT32_MAX; ++end)
      size += values_[end].len;
    if (end == next_) break;  // the offsets can reach no further
    const auto count = static_cast<int64_t>(end - next_);
    // The rows so far are the best guess at the size of the rest.
    if (size >= bytes.capacity()) {
      const int64_t guess = (size + size / 16) * most / (rows + count);
      Check(bytes.Resize(1 + std::min(guess, 2 * size + (int64_t{8} << 20)), false));
    }
    char* const first = reinterpret_cast<char*>(bytes.mutable_data());
    char* to = first + bytes.length();
    int32_t* offset = offsets.mutable_data() + rows;
    for (const auto [length, value] : std::span(values_).subspan(next_, count)) {
      to = ShortCopy(value, length, to);
      *++offset = static_cast<int32_t>(to - first);
    }
    bytes.UnsafeAdvance(size - bytes.length());
    if (is_valid_.empty()) {
      validity.UnsafeAppend(count, true);
    } else {
      validity.UnsafeAppend<true>(count,
                                  [valid = &is_valid_[next_]]() mutable { return *valid++ == 1; });
    }
    rows += count;
    next_ = end;
  }
  if (rows == 0) Refuse("a value is too long");
  const int64_t nulls = validity.false_count();
  return arrow::MakeArray(
      arrow::ArrayData::Make(type, rows,
                             {nulls == 0 ? nullptr : Take(validity.Finish()),
                              Take(offsets.Finish()), Take(bytes.Finish(false))},
                             nulls));
}

arrow::Result<std::shared_ptr<arrow::ChunkedArray>> ParquetTextReader::Read(
    const std::shared_ptr<arrow::DataType>& type, int64_t rows) {
  try {
    arrow::ArrayVector arrays;
    while (rows > 0) rows -= arrays.emplace_back(ReadArray(type, rows))->length();
    return arrow::ChunkedArray::Make(std::move(arrays), type);
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }
}

}  // namespace zipper::files
