// Reads a flat column of text or binary from Parquet. Arrow's own reader appends the values one by
// one, with a status for each, which takes about three times as long.
#ifndef ZIPPER_FILES_PARQUET_TEXT_H_
#define ZIPPER_FILES_PARQUET_TEXT_H_

#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <memory>
#include <utility>
#include <vector>

namespace zipper::files {

class ParquetTextReader {
 public:
  ParquetTextReader(parquet::ParquetFileReader& file, std::vector<int> groups, int leaf)
      : file_(&file), groups_(std::move(groups)), leaf_(leaf) {}

  // The next rows. It runs on Arrow's threads, so it throws nothing.
  arrow::Result<std::shared_ptr<arrow::ChunkedArray>> Read(
      const std::shared_ptr<arrow::DataType>& type, int64_t rows);

 private:
  // Up to this many more values, of which a null is empty.
  void Decode(int64_t most);
  std::shared_ptr<arrow::Array> ReadArray(const std::shared_ptr<arrow::DataType>& type,
                                          int64_t most);

  parquet::ParquetFileReader* file_;
  std::vector<int> groups_;
  int leaf_;
  size_t next_group_ = 0;
  std::shared_ptr<parquet::ByteArrayReader> column_;
  int64_t left_in_group_ = 0;
  // Decoded, and taken up to `next_`.
  std::vector<parquet::ByteArray> values_;
  std::vector<int16_t> is_valid_;  // empty if all are
  size_t next_ = 0;
};

}  // namespace zipper::files

#endif  // ZIPPER_FILES_PARQUET_TEXT_H_
