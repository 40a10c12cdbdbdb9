// JSON Lines: an object on each line. A field that a record lacks is null, as Spark writes nulls.
#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "files/chunk_builder.h"
#include "files/error.h"
#include "files/json.h"
#include "files/text_blocks.h"
#include "files/tokenizer.h"
#include "files/types.h"

namespace zipper::files {
namespace {

// The narrowest of boolean, int64, float64 and text that loses nothing of a value.
Type TypeOf(const JsonMember& member) {
  if (member.kind == JsonKind::kBool) return Type::Bool();
  if (member.kind != JsonKind::kNumber) return Type::Text();
  if (int64_t whole = 0; absl::SimpleAtoi(member.text, &whole)) return Type::Int64();
  constexpr int kDoubleDigits = 17;
  std::string_view digits = member.text.substr(0, member.text.find_first_of("eE"));
  digits.remove_prefix(std::min(digits.find_first_not_of("-0."), digits.size()));
  return std::ranges::count_if(digits, absl::ascii_isdigit) > kDoubleDigits ? Type::Text()
                                                                            : Type::Float64();
}

Schema FieldsIn(std::string_view lines) {
  Schema fields;
  std::map<std::string, size_t, std::less<>> positions;
  JsonSplitter json;
  while (!lines.empty()) {
    if (!json.Split(TakeLine(lines)).empty() || !json.is_object()) continue;
    for (const JsonMember& member : json.members()) {
      const auto [entry, is_new] = positions.emplace(member.name, fields.size());
      if (is_new) fields.push_back({entry->first, {}});
      if (member.kind == JsonKind::kNull) continue;
      std::string& format = fields[entry->second].type.format;
      const std::string found = TypeOf(member).format;
      const bool numbers = format + found == "lg" || format + found == "gl";
      format = format.empty() || format == found ? found : numbers ? "g" : "u";
    }
  }
  for (Field& field : fields) {
    if (field.type.format.empty()) field.type = Type::Text();
  }
  return fields;
}

// Those of the first records, and the others that any record may have.
Schema FirstFields(std::string_view lines, const Part& part, const ReadPlan& plan) {
  Schema fields;
  const auto add = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const bool is_level = std::ranges::contains(part.levels, name, &Level::name);
      if (FindField(fields, name) == nullptr && !is_level) fields.push_back({name, Type::Text()});
    }
  };
  for (Field field : FieldsIn(lines)) {
    field.name = plan.Respell({field.name})[0];
    if (FindField(fields, field.name) == nullptr) fields.push_back(field);
  }
  if (fields.empty()) {
    add(plan.key);
    add(plan.named);
  }
  add(plan.expected.empty() ? NamesOf(plan.types) : plan.expected);
  return fields;
}

class LineParser {
 public:
  LineParser(const TextLayout& layout, const ReadPlan& plan, std::string_view block)
      : layout_(layout), plan_(plan), block_(block), builder_(layout, block) {}

  Chunk Parse() {
    while (!block_.empty()) {
      const char* end = block_.data() + block_.size();
      const std::string_view line = TakeLine(block_);
      if (absl::StripAsciiWhitespace(line).empty()) {
        builder_.Skip();
      } else if (const std::string fault = json_.Split(line); fault.empty() && json_.is_object()) {
        AddRecord(line);
      } else {
        const bool cut_off = !fault.empty() && line.data() + line.size() == end;
        builder_.Reject(line, {.reason = "expected one JSON object on the line" +
                                         (cut_off         ? ", but the file is cut off"
                                          : fault.empty() ? ", found an array"
                                                          : ": " + fault),
                               .cut_off = cut_off});
      }
    }
    return builder_.Finish();
  }

 private:
  static constexpr int kUnknown = -1;
  static constexpr int kDropped = -2;

  // Records mostly have their fields in one order, so `likely` is tried first.
  int ColumnOf(std::string_view name, size_t likely) {
    const auto& columns = layout_.columns;
    if (likely < columns.size() && columns[likely].name == name) return static_cast<int>(likely);
    if (const auto known = spellings_.find(name); known != spellings_.end()) return known->second;
    auto found = std::ranges::find(columns, name, &TextLayout::Column::name);
    const std::string respelled = plan_.Respell({std::string(name)})[0];
    if (found == columns.end()) {
      found = std::ranges::find(columns, respelled, &TextLayout::Column::name);
    }
    return spellings_[std::string(name)] = found != columns.end()
                                               ? static_cast<int>(found - columns.begin())
                                           : plan_.Drops(respelled) ? kDropped
                                                                    : kUnknown;
  }

  void AddRecord(std::string_view line) {
    cells_.assign(layout_.columns.size(), std::nullopt);
    BadLine bad;
    int column = -1;
    for (const JsonMember& member : json_.members()) {
      column = ColumnOf(member.name, std::max(column + 1, 0));
      if (column >= 0 && !cells_[column]) {
        cells_[column] = member.cell();
      } else if (column != kDropped) {
        bad = {.column = std::string(member.name),
               .reason = column >= 0 ? "the field is there twice"
                                     : "the first records lack this field: name it in --types or "
                                       "--ignore-columns"};
      }
    }
    if (bad.reason.empty()) return builder_.Add(line, cells_);
    builder_.AddKey(cells_, layout_.key, bad);
    builder_.Reject(line, std::move(bad));
  }

  const TextLayout& layout_;
  const ReadPlan& plan_;
  std::string_view block_;
  ChunkBuilder builder_;
  JsonSplitter json_;
  std::vector<Cell> cells_;
  std::map<std::string, int, std::less<>> spellings_;
};

class JsonDecoder final : public Decoder {
 public:
  JsonDecoder(const Part& part, Compression compression, const ReadPlan& plan, Schema fields)
      : blocks_(part, compression, plan.file), plan_(plan) {
    if (blocks_.Peek().find('\0') < 4) {
      Refuse("the file is not UTF-8 text: name the encoding, as in --encoding utf-16");
    }
    if (absl::StripLeadingAsciiWhitespace(blocks_.Peek()).starts_with('[')) {
      Refuse(
          "it starts with an array, but JSON Lines has an object on each line: `jq -c '.[]'` makes "
          "that");
    }
    if (fields.empty()) fields = FirstFields(blocks_.Peek(), part, plan);
    layout_ = std::make_shared<TextLayout>(NamesOf(fields), plan, fields);
    schema = layout_->schema;
    first_line = blocks_.lines_skipped() + 1;
  }

  Job Next() override {
    std::string block = blocks_.Next();
    if (block.empty()) return nullptr;
    return [layout = layout_, &plan = plan_, block = std::move(block)] {
      return LineParser(*layout, plan, block).Parse();
    };
  }

  double share_read() const override { return blocks_.share_read(); }

 private:
  TextBlocks blocks_;
  const ReadPlan& plan_;
  std::shared_ptr<const TextLayout> layout_;
};

}  // namespace

std::unique_ptr<Decoder> OpenJsonLines(const Part& part, Compression compression,
                                       const ReadPlan& plan, const Schema& columns) {
  return std::make_unique<JsonDecoder>(part, compression, plan, columns);
}

}  // namespace zipper::files
