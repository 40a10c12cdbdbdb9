// Writes Parquet.
#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <unordered_set>

#include "files/cell_text.h"
#include "files/error.h"
#include "files/writer.h"

namespace zipper::files {
namespace {

// Parquet would try a dictionary for every column of every row group, and give most of them up.
bool SeemsUnique(const std::shared_ptr<arrow::Array>& column) {
  constexpr int64_t kSampleRows = 4096;
  if (column->length() < kSampleRows) return false;
  const CellWriter write = JsonWriterFor(column);
  std::unordered_set<std::string> values;
  int64_t present = 0;
  for (int64_t i = 0; i < kSampleRows; ++i) {
    const int64_t row = i * column->length() / kSampleRows;
    if (column->IsNull(row)) continue;
    std::string value;
    write(row, value);
    values.insert(std::move(value));
    ++present;
  }
  return std::ssize(values) > present * 95 / 100;
}

class ParquetWriter final : public Writer {
 public:
  ParquetWriter(const WritePlan& plan, OutputFile& file) : plan_(plan), file_(file) {
    for (const auto& field : plan.schema->fields()) {
      std::shared_ptr<parquet::SchemaDescriptor> converted;
      if (!parquet::arrow::ToParquetSchema(arrow::schema({field}).get(),
                                           *parquet::default_writer_properties(), &converted)
               .ok()) {
        RefuseColumn(Format::kParquet, *field);
      }
    }
  }

  std::function<void()> Prepare(BatchPointer batch) override {
    return [this, batch = std::move(batch)] {
      if (writer_ == nullptr) Open(batch->columns());
      if (group_bytes_ > plan_.group_bytes) {
        Check(writer_->NewBufferedRowGroup());
        group_bytes_ = 0;
      }
      group_bytes_ += Take(arrow::util::ReferencedBufferSize(*batch));
      Check(writer_->WriteRecordBatch(*batch));
    };
  }

  void Close() override {
    if (writer_ == nullptr) Open({});
    Check(writer_->Close());
  }

 private:
  static constexpr int64_t kGroupRows = 1 << 22;

  void Open(const arrow::ArrayVector& first_rows) {
    parquet::WriterProperties::Builder properties;
    properties.compression(ArrowCompression(plan_.file.compression.value_or(Compression::kZstd)))
        ->max_row_group_length(kGroupRows)
        ->write_batch_size(8192);
    for (int i = 0; i < std::ssize(first_rows); ++i) {
      if (SeemsUnique(first_rows[i])) properties.disable_dictionary(plan_.schema->field(i)->name());
    }
    for (const int column : plan_.filtered_columns) {
      const arrow::Field& field = *plan_.schema->field(column);
      if (field.type()->id() == arrow::Type::BOOL) continue;
      properties.enable_bloom_filter(field.name(),
                                     {.ndv = std::min(plan_.rows, kGroupRows), .fpp = 0.01});
    }
    parquet::ArrowWriterProperties::Builder options;
    options.store_schema()->set_use_threads(plan_.rows > kThreadedRows);
    writer_ = Take(parquet::arrow::FileWriter::Open(*plan_.schema, arrow::default_memory_pool(),
                                                    StreamTo(file_), properties.build(),
                                                    options.build()));
  }

  WritePlan plan_;
  OutputFile& file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int64_t group_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Writer> MakeParquetWriter(const WritePlan& plan, OutputFile& file) {
  return std::make_unique<ParquetWriter>(plan, file);
}

}  // namespace zipper::files
