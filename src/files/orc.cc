// ORC, in and out.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>

#include <algorithm>
#include <orc/OrcFile.hh>

#include "files/decoder.h"
#include "files/error.h"
#include "files/types.h"
#include "files/writer.h"

namespace zipper::files {
namespace {

using arrow::adapters::orc::ORCFileReader;
using arrow::adapters::orc::ORCFileWriter;

constexpr int64_t kBatchRows = 65536;

class PartStream final : public orc::InputStream {
 public:
  explicit PartStream(const Part& part) : part_(part), file_(part.Open()) {}

  uint64_t getLength() const override { return part_.bytes; }
  uint64_t getNaturalReadSize() const override { return 1 << 17; }
  const std::string& getName() const override { return part_.path; }
  void read(void* out, uint64_t length, uint64_t offset) override {
    const auto bytes = static_cast<int64_t>(length);
    if (Take(file_->ReadAt(static_cast<int64_t>(offset), bytes, out)) != bytes) {
      Refuse("the file is cut off");
    }
  }

 private:
  Part part_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
};

// Arrow reads ORC's timestamps as nanoseconds, which cannot hold 9999-12-31. So those columns are
// read by ORC's own library.
class TimestampColumn {
 public:
  TimestampColumn(const orc::Reader& reader, int position, std::shared_ptr<arrow::Field> field,
                  bool is_ignored)
      : position_(position),
        is_ignored_(is_ignored),
        field_(std::move(field)),
        rows_(reader.createRowReader(orc::RowReaderOptions().include(
            std::list<uint64_t>{static_cast<uint64_t>(position)}))) {}

  BatchPointer AddTo(const arrow::RecordBatch& batch) {
    const bool in_nanos =
        static_cast<const arrow::TimestampType&>(*field_->type()).unit() == arrow::TimeUnit::NANO;
    const int64_t tick_nanos = in_nanos ? 1 : 1000;
    arrow::TimestampBuilder builder(field_->type(), arrow::default_memory_pool());
    if (is_ignored_) Check(builder.AppendNulls(batch.num_rows()));
    while (builder.length() < batch.num_rows()) {
      const auto rows = rows_->createRowBatch(batch.num_rows() - builder.length());
      if (!rows_->next(*rows)) Refuse("the file is cut off");
      auto& times = static_cast<orc::TimestampVectorBatch&>(
          *static_cast<orc::StructVectorBatch&>(*rows).fields[0]);
      for (uint64_t i = 0; i < rows->numElements; ++i) {
        if (times.hasNulls && times.notNull[i] == 0) {
          Check(builder.AppendNull());
          continue;
        }
        const __int128 nanos = __int128{times.data[i]} * 1'000'000'000 + times.nanoseconds[i];
        const auto ticks = static_cast<int64_t>(nanos / tick_nanos);
        if (__int128{ticks} * tick_nanos != nanos) {
          Refuse("column {} has a time that {} cannot hold: give it another unit with --types",
                 Quoted(field_->name()), field_->type()->ToString());
        }
        Check(builder.Append(ticks));
      }
    }
    return Take(batch.AddColumn(position_, field_, Take(builder.Finish())));
  }

 private:
  int position_;
  bool is_ignored_;
  std::shared_ptr<arrow::Field> field_;
  std::unique_ptr<orc::RowReader> rows_;
};

class OrcDecoder final : public Decoder {
 public:
  OrcDecoder(const Part& part, const ReadPlan& plan)
      : reader_(Take(ORCFileReader::Open(part.Open(), arrow::default_memory_pool()))) {
    schema = Take(reader_->ReadSchema());
    if (schema->GetFieldIndex("originalTransaction") >= 0 && schema->GetFieldIndex("row") >= 0) {
      Refuse("it is of a transactional Hive table, and holds edits: copy that to a plain table");
    }
    const std::vector<std::string> names = plan.NamesFor(part, schema->field_names());
    std::vector<std::string> others;
    for (int i = 0; i < schema->num_fields(); ++i) {
      const auto field = schema->field(i);
      if (field->type()->id() != arrow::Type::TIMESTAMP) {
        others.push_back(field->name());
        continue;
      }
      const Field* known = FindField(plan.types, names[i]);
      const bool in_nanos = known != nullptr && known->type.format.starts_with("tsn");
      const auto type =
          arrow::timestamp(in_nanos ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO,
                           static_cast<const arrow::TimestampType&>(*field->type()).timezone());
      schema = Take(schema->SetField(i, field->WithType(type)));
      if (own_reader_ == nullptr)
        own_reader_ = orc::createReader(std::make_unique<PartStream>(part), {});
      timestamps_.emplace_back(*own_reader_, i, schema->field(i), plan.Drops(names[i]));
    }
    if (!others.empty()) batches_ = Take(reader_->GetRecordBatchReader(kBatchRows, others));
  }

  Job Next() override {
    const int64_t left = reader_->NumberOfRows() - rows_;
    if (left == 0) return nullptr;
    BatchPointer batch =
        batches_ != nullptr
            ? Take(batches_->Next())
            : arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector()),
                                       std::min(left, kBatchRows), arrow::ArrayVector());
    if (batch == nullptr) Refuse("the file is cut off");
    for (TimestampColumn& column : timestamps_) batch = column.AddTo(*batch);
    rows_ += batch->num_rows();
    return JobGiving(batch);
  }

  double share_read() const override {
    return static_cast<double>(rows_) / static_cast<double>(reader_->NumberOfRows() + 1);
  }

 private:
  std::unique_ptr<ORCFileReader> reader_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::unique_ptr<orc::Reader> own_reader_;
  std::vector<TimestampColumn> timestamps_;
  int64_t rows_ = 0;
};

// The nearest type that ORC has, which holds every value.
std::shared_ptr<arrow::DataType> OrcType(const std::shared_ptr<arrow::DataType>& type) {
  switch (type->id()) {
    case arrow::Type::STRING_VIEW:
      return arrow::large_utf8();
    case arrow::Type::BINARY_VIEW:
      return arrow::large_binary();
    case arrow::Type::UINT8:
      return arrow::int16();
    case arrow::Type::UINT16:
      return arrow::int32();
    case arrow::Type::UINT32:
      return arrow::int64();
    case arrow::Type::UINT64:
      return arrow::decimal128(20, 0);
    case arrow::Type::DATE64:
      return arrow::date32();
    case arrow::Type::DECIMAL32:
    case arrow::Type::DECIMAL64: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
      return arrow::decimal128(decimal.precision(), decimal.scale());
    }
    default:
      return type;
  }
}

class OrcWriter final : public Writer {
 public:
  OrcWriter(const WritePlan& plan, OutputFile& file) : stream_(StreamTo(file)) {
    arrow::adapters::orc::WriteOptions options;
    // Hive reads zlib in every version, and zstd only from 4 on.
    options.compression = ArrowCompression(plan.file.compression.value_or(Compression::kGzip));
    options.stripe_size = plan.group_bytes;
    options.dictionary_key_size_threshold = 0.5;
    options.bloom_filter_fpp = 0.01;
    arrow::FieldVector fields;
    int64_t id = 1;  // ORC numbers every type of the tree, from the root
    for (const auto& field : plan.schema->fields()) {
      if (std::ranges::contains(plan.filtered_columns, std::ssize(fields))) {
        options.bloom_filter_columns.push_back(id);
      }
      id += CountTypes(*field->type());
      fields.push_back(arrow::field(field->name(), OrcType(field->type())));
      if (!CanHold(fields.back())) RefuseColumn(Format::kOrc, *field);
    }
    schema_ = arrow::schema(fields);
    writer_ = Take(ORCFileWriter::Open(stream_.get(), options));
    Check(writer_->Write(*Take(arrow::RecordBatch::MakeEmpty(schema_))));
  }

  std::function<void()> Prepare(BatchPointer batch) override {
    arrow::ArrayVector columns = batch->columns();
    for (int i = 0; i < schema_->num_fields(); ++i) {
      const auto& type = schema_->field(i)->type();
      if (!columns[i]->type()->Equals(type))
        columns[i] = Take(arrow::compute::Cast(*columns[i], type));
    }
    return [this, cast = arrow::RecordBatch::Make(schema_, batch->num_rows(), columns)] {
      Check(writer_->Write(*cast));
    };
  }

  void Close() override { Check(writer_->Close()); }

 private:
  static int64_t CountTypes(const arrow::DataType& type) {
    int64_t count = type.id() == arrow::Type::MAP ? 0 : 1;  // ORC has no struct of entries
    for (const auto& field : type.fields()) count += CountTypes(*field->type());
    return count;
  }

  static bool CanHold(const std::shared_ptr<arrow::Field>& field) {
    arrow::io::MockOutputStream nowhere;
    const auto trial = Take(ORCFileWriter::Open(&nowhere));
    return trial->Write(*Take(arrow::RecordBatch::MakeEmpty(arrow::schema({field})))).ok();
  }

  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<ORCFileWriter> writer_;
};

}  // namespace

std::unique_ptr<Decoder> OpenOrc(const Part& part, const ReadPlan& plan) {
  return std::make_unique<OrcDecoder>(part, plan);
}

std::unique_ptr<Writer> MakeOrcWriter(const WritePlan& plan, OutputFile& file) {
  return std::make_unique<OrcWriter>(plan, file);
}

}  // namespace zipper::files
