// CSV, TSV, Hive text and JSON Lines.
#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "files/cell_text.h"
#include "files/error.h"
#include "files/json.h"
#include "files/line_joiner.h"
#include "files/text_blocks.h"
#include "files/writer.h"

namespace zipper::files {
namespace {

// Makes a value read back as it was: by quotes, else by escapes, else not at all.
class FieldGuard {
 public:
  FieldGuard(Format format, const FileOptions& options)
      : format_(format), dialect_(format, options) {
    is_mark_['\n'] = is_mark_['\r'] = true;
    for (const char mark : marks()) is_mark_[static_cast<uint8_t>(mark)] = true;
  }

  std::array<char, 3> marks() const {
    return {dialect_.delimiter[0], dialect_.quote.value_or('\n'), dialect_.escape.value_or('\n')};
  }
  const Dialect& dialect() const { return dialect_; }

  // The value is the end of `out`, from `start`.
  void Guard(size_t start, const std::string& column, std::string& out) const {
    const std::string_view value(out.begin() + start, out.end());
    bool has_mark = value.starts_with(' ') || value.starts_with('\t');  // or it may pass for blank
    for (const char c : value) has_mark |= IsMark(c);
    if (!has_mark && value != dialect_.null) [[likely]] {
      return;
    }
    out.replace(start, value.size(), Guarded(std::string(value), column));
  }

 private:
  bool IsMark(char c) const { return is_mark_[static_cast<uint8_t>(c)]; }

  std::string Guarded(const std::string& value, const std::string& column) const {
    std::string text;
    if (dialect_.quote) {
      for (const char c : value) {
        if (c == dialect_.quote || c == dialect_.escape) text += dialect_.escape.value_or(c);
        text += c;
      }
      return *dialect_.quote + text + *dialect_.quote;
    }
    if (dialect_.escape) {
      for (const char c : value) {
        if (IsMark(c)) text += *dialect_.escape;
        text += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
      }
      if (text != dialect_.null) return text;
    } else if (value != dialect_.null && value.find_first_of("\n\r") == std::string::npos &&
               (value + dialect_.delimiter).find(dialect_.delimiter) == value.size()) {
      return value;
    }
    Refuse("{} cannot hold the value {} of column {}, which {}: give {}, or another format",
           Describe(format_), Quoted(value), Quoted(column),
           value == dialect_.null ? "would read as null" : "has the delimiter or a line break",
           value == dialect_.null ? "another --null" : "--escape '\\'");
  }

  Format format_;
  Dialect dialect_;
  std::array<bool, 256> is_mark_ = {};
};

class TextWriter final : public Writer {
 public:
  TextWriter(const WritePlan& plan, OutputFile& file)
      : options_(plan.file), format_(*options_.format), guard_(format_, options_), file_(file) {
    if (options_.spreadsheet && format_ != Format::kCsv && format_ != Format::kTsv) {
      Misuse("--spreadsheet is for CSV and TSV");
    }
    std::string header =
        options_.spreadsheet && options_.encoding.empty() ? std::string(kByteOrderMark) : "";
    for (const auto& field : plan.schema->fields()) {
      CheckType(*field);
      if (field != plan.schema->field(0)) header += guard_.dialect().delimiter;
      const size_t start = header.size();
      if (HasHeader()) Finish(start, field->name(), true, header += field->name());
    }
    file_.Write(std::string_view(
        *Encoded(arrow::Buffer::FromString(HasHeader() ? header + "\n" : ""), true)));
  }

  std::function<void()> Prepare(BatchPointer batch) override {
    const auto text = format_ == Format::kJsonLines ? JsonLines(*batch) : DelimitedLines(*batch);
    return [this, bytes = Encoded(text, false)] { file_.Write(std::string_view(*bytes)); };
  }

  void Close() override {}

 private:
  using Bytes = std::shared_ptr<arrow::Buffer>;

  static constexpr char kFormulaStarts[] = "=+-@\t\r";

  bool HasHeader() const { return format_ == Format::kCsv || format_ == Format::kTsv; }

  void CheckType(const arrow::Field& field) const {
    // Hive has delimiters of its own for nested values, and would not read JSON.
    if (format_ == Format::kHive && field.type()->num_fields() > 0) RefuseColumn(format_, field);
    try {
      TextWriterFor(Take(arrow::MakeEmptyArray(field.type())));
    } catch (const Error&) {
      RefuseColumn(format_, field);
    }
  }

  void Finish(size_t start, const std::string& column, bool is_text, std::string& out) const {
    if (options_.spreadsheet && is_text && absl::StrContains(kFormulaStarts, out[start])) {
      out.insert(start, 1, '\'');  // or a spreadsheet would run it as a formula
    }
    guard_.Guard(start, column, out);
  }

  static Bytes JsonLines(const arrow::RecordBatch& batch) {
    std::vector<LineField> fields;
    fields.reserve(batch.num_columns());
    for (int i = 0; i < batch.num_columns(); ++i) {
      fields.push_back({JsonMemberStart(batch.column_name(i), i == 0), batch.column(i),
                        JsonWriterFor(batch.column(i))});
    }
    return JoinLines(fields, {.marks = {'"', '\\', '"'}, .is_quoted = true}, "}\n");
  }

  Bytes DelimitedLines(const arrow::RecordBatch& batch) const {
    const Dialect& dialect = guard_.dialect();
    std::vector<LineField> fields;
    fields.reserve(batch.num_columns());
    for (int i = 0; i < batch.num_columns(); ++i) {
      const auto column = batch.column(i);
      const bool is_text =
          !arrow::is_primitive(column->type_id()) && !arrow::is_decimal(column->type_id());
      fields.push_back({i == 0 ? "" : dialect.delimiter, column,
                        [=, this, &name = batch.column_name(i), write = TextWriterFor(column)](
                            int64_t row, std::string& out) {
                          if (column->IsNull(row))
                            return static_cast<void>(out += guard_.dialect().null);
                          const size_t start = out.size();
                          write(row, out);
                          Finish(start, name, is_text, out);
                        }});
    }
    PlainText plain{.marks = guard_.marks(), .null = dialect.null};
    plain.bad_starts[' '] = true;
    for (const char start : std::string_view(kFormulaStarts))
      plain.bad_starts[static_cast<uint8_t>(start)] = options_.spreadsheet;
    return JoinLines(fields, plain, "\n");
  }

  std::string Transcoded(std::string_view text, bool is_first) const {
    Transcoder transcoder("UTF-8", options_.encoding);
    std::string bytes;
    // UTF-16 begins with a mark, which only the file's first block may have.
    if (std::string_view start = " "; !is_first) transcoder.Convert(start, bytes);
    bytes.clear();
    if (!transcoder.Convert(text, bytes)) {
      Refuse("the encoding {} cannot hold the first character of {}", Quoted(options_.encoding),
             Quoted(text.substr(0, text.find('\n'))));
    }
    return bytes;
  }

  // Blocks are compressed apart, on threads. gzip and zstd both allow such a chain.
  Bytes Encoded(Bytes text, bool is_first) const {
    if (!options_.encoding.empty())
      text = arrow::Buffer::FromString(Transcoded(std::string_view(*text), is_first));
    const auto codec = MakeCodec(options_.compression.value_or(Compression::kNone));
    if (codec == nullptr) return text;
    const Bytes bytes =
        Take(arrow::AllocateBuffer(codec->MaxCompressedLen(text->size(), text->data())));
    return arrow::SliceBuffer(
        bytes, 0,
        Take(codec->Compress(text->size(), text->data(), bytes->size(), bytes->mutable_data())));
  }

  FileOptions options_;
  Format format_;
  FieldGuard guard_;
  OutputFile& file_;
};

}  // namespace

std::unique_ptr<Writer> MakeTextWriter(const WritePlan& plan, OutputFile& file) {
  return std::make_unique<TextWriter>(plan, file);
}

}  // namespace zipper::files
