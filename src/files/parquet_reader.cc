// Reads Parquet.
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/parallel.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <numeric>

#include "files/decoder.h"
#include "files/error.h"
#include "files/parquet_text.h"
#include "files/types.h"

namespace zipper::files {
namespace {

// The rows of some row groups, a batch at a time.
class GroupReader {
 public:
  GroupReader(parquet::arrow::FileReader& file, const std::vector<int>& groups)
      : use_threads_(file.properties().use_threads()) {
    const std::vector<parquet::arrow::SchemaField>& fields = file.manifest().schema_fields;
    std::vector<int> other_leaves(file.manifest().descr->num_columns());
    std::ranges::iota(other_leaves, 0);
    for (int i = 0; i < std::ssize(fields); ++i) {
      const arrow::Type::type type = fields[i].field->type()->id();
      const int leaf = fields[i].column_index;
      if ((type != arrow::Type::STRING && type != arrow::Type::BINARY) ||
          file.manifest().descr->Column(leaf)->physical_type() != parquet::Type::BYTE_ARRAY)
        continue;
      texts_.push_back({i, fields[i].field, {*file.parquet_reader(), groups, leaf}});
      std::erase(other_leaves, leaf);
    }
    others_ = Take(file.GetRecordBatchReader(groups, other_leaves));
  }

  // None at the end, and several where the text is too much for one.
  std::vector<BatchPointer> Next() {
    const BatchPointer others = Take(others_->Next());
    if (others == nullptr) return {};
    std::vector<std::shared_ptr<arrow::ChunkedArray>> columns(texts_.size());
    Check(arrow::internal::OptionalParallelFor(
        use_threads_, static_cast<int>(texts_.size()), [&](int i) {
          return texts_[i]
              .reader.Read(texts_[i].field->type(), others->num_rows())
              .Value(&columns[i]);
        }));
    // Arrow leaves buffers nearly twice the size of their values, and the table may hold on to its
    // input. After a copy, Arrow uses the same memory again.
    auto rows =
        Take(arrow::Table::FromRecordBatches({Take(arrow::ConcatenateRecordBatches({others}))}));
    for (size_t i = 0; i < texts_.size(); ++i)
      rows = Take(rows->AddColumn(texts_[i].position, texts_[i].field, columns[i]));
    return Take(arrow::TableBatchReader(rows).ToRecordBatches());
  }

 private:
  struct Text {
    int position;
    std::shared_ptr<arrow::Field> field;
    ParquetTextReader reader;
  };

  bool use_threads_;
  std::vector<Text> texts_;
  std::unique_ptr<arrow::RecordBatchReader> others_;
};

class ParquetDecoder final : public Decoder {
 public:
  ParquetDecoder(const Part& part, const ReadPlan& plan) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    properties.enable_buffered_stream();
    properties.set_buffer_size(kBufferBytes);
    auto file = parquet::ParquetFileReader::Open(part.Open(), properties);
    metadata_ = file->metadata();

    // Threads take whole row groups. Where those are few, or too large to hold several of, they
    // share the columns of one batch after another.
    by_group_ = metadata_->num_row_groups() >= plan.threads * 2;
    for (int i = 0; i < metadata_->num_row_groups(); ++i) {
      const auto group = metadata_->RowGroup(i);
      by_group_ &=
          group->total_byte_size() <= kMostGroupBytes && group->num_rows() <= kMostGroupRows;
    }
    parquet::ArrowReaderProperties options;
    options.set_pre_buffer(false);
    options.set_use_threads(!by_group_ && plan.threads > 1 &&
                            metadata_->num_rows() > kThreadedRows);
    // In nanoseconds, Hive's 9999-12-31 would overflow with no error.
    const bool wants_nanos = std::ranges::any_of(
        plan.types, [](const Field& field) { return field.type.format.starts_with("tsn"); });
    options.set_coerce_int96_timestamp_unit(wants_nanos ? arrow::TimeUnit::NANO
                                                        : arrow::TimeUnit::MICRO);
    reader_ = Take(
        parquet::arrow::FileReader::Make(arrow::default_memory_pool(), std::move(file), options));
    Check(reader_->GetSchema(&schema));
    MarkInstants(part, plan);
    std::vector<int> groups(metadata_->num_row_groups());
    std::ranges::iota(groups, 0);
    if (!by_group_) all_groups_.emplace(*reader_, groups);
  }

  Job Next() override {
    if (!by_group_) {
      const Chunk chunk{all_groups_->Next()};
      for (const BatchPointer& batch : chunk.batches) rows_ += batch->num_rows();
      return chunk.batches.empty() ? Job() : [chunk] { return Chunk{chunk.batches}; };
    }
    if (group_ == metadata_->num_row_groups()) return nullptr;
    rows_ += metadata_->RowGroup(group_)->num_rows();
    return [reader = reader_, group = group_++] {
      GroupReader rows(*reader, {group});
      Chunk chunk;
      for (auto some = rows.Next(); !some.empty(); some = rows.Next())
        chunk.batches.insert(chunk.batches.end(), some.begin(), some.end());
      return chunk;
    };
  }

  double share_read() const override {
    return static_cast<double>(rows_) / static_cast<double>(metadata_->num_rows() + 1);
  }

 private:
  static constexpr int64_t kBufferBytes = 1 << 20;
  static constexpr int64_t kMostGroupBytes = 32 << 20;
  static constexpr int64_t kMostGroupRows = 1 << 18;

  // INT96 says nothing of zones, but Hive and Spark write it in UTC. That matters only to a table
  // that has zones.
  void MarkInstants(const Part& part, const ReadPlan& plan) {
    const std::vector<std::string> names = plan.NamesFor(part, schema->field_names());
    for (int i = 0; i < schema->num_fields(); ++i) {
      const int leaf = reader_->manifest().schema_fields[i].column_index;
      if (leaf < 0 || metadata_->schema()->Column(leaf)->physical_type() != parquet::Type::INT96)
        continue;
      const Field* known = FindField(plan.types, names[i]);
      if (known == nullptr ? plan.timezone.empty() : known->type.format.size() <= 4) continue;
      const auto unit = static_cast<const arrow::TimestampType&>(*schema->field(i)->type()).unit();
      schema = Take(schema->SetField(i, schema->field(i)->WithType(arrow::timestamp(unit, "UTC"))));
    }
  }

  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<parquet::arrow::FileReader> reader_;
  std::optional<GroupReader> all_groups_;
  bool by_group_ = false;
  int group_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> OpenParquet(const Part& part, const ReadPlan& plan) {
  return std::make_unique<ParquetDecoder>(part, plan);
}

}  // namespace zipper::files
