#include "files/bridge.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "files/error.h"

namespace zipper::files {
namespace {

class FunctionReader final : public arrow::RecordBatchReader {
 public:
  FunctionReader(std::shared_ptr<arrow::Schema> schema, std::function<BatchPointer()> next)
      : schema_(std::move(schema)), next_(std::move(next)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(BatchPointer* batch) override {
    try {
      *batch = next_();
      return arrow::Status::OK();
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::function<BatchPointer()> next_;
};

}  // namespace

ReaderPointer ReaderOf(const std::function<absl::Status(ArrowArrayStream*)>& fill) {
  ArrowArrayStream stream = {};
  Check(fill(&stream));
  return Take(arrow::ImportRecordBatchReader(&stream));
}

ReaderPointer ReaderOf(std::shared_ptr<arrow::Schema> schema, std::function<BatchPointer()> next) {
  return std::make_shared<FunctionReader>(std::move(schema), std::move(next));
}

Source SourceOf(std::shared_ptr<arrow::Schema> schema, std::function<BatchPointer()> next) {
  ArrowArrayStream stream = {};
  Check(arrow::ExportRecordBatchReader(ReaderOf(std::move(schema), std::move(next)), &stream));
  return Source::Once(&stream);
}

Source SourceOf(const BatchPointer& batch) {
  return SourceOf(batch->schema(), [left = batch]() mutable { return std::exchange(left, {}); });
}

std::shared_ptr<arrow::DataType> ToArrow(const Type& type) {
  ArrowSchema schema = {};
  Check(ExportSchema({{"column", type}}, &schema));
  return Take(arrow::ImportSchema(&schema))->field(0)->type();
}

Schema FromArrow(const arrow::Schema& schema) {
  ArrowSchema exported = {};
  Check(arrow::ExportSchema(schema, &exported));
  absl::StatusOr<Schema> imported = ImportSchema(exported);
  exported.release(&exported);
  return Take(std::move(imported));
}

}  // namespace zipper::files
