#include "files/chunk_builder.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "files/error.h"
#include "files/transcoder.h"
#include "files/types.h"

namespace zipper::files {

std::unique_ptr<CellParser> TextLayout::Column::MakeParser() const {
  if (type == nullptr) return nullptr;
  return takes_any_order ? CellParser::MakeForOrder() : CellParser::Make(type, is_order);
}

TextLayout::TextLayout(const std::vector<std::string>& names, const ReadPlan& plan,
                       const Schema& others)
    : keep_text(plan.keep_text) {
  arrow::FieldVector fields;
  for (const std::string& name : names) {
    const Field* given = FindField(plan.types, name);
    const Field* field = given != nullptr ? given : FindField(others, name);
    const Type type = field == nullptr ? Type::Text() : field->type;
    const bool dropped = name.empty() || plan.Drops(name);
    Column& column = columns.emplace_back(name, dropped ? nullptr : ToArrow(type), TypeName(type),
                                          name == plan.order_column);
    if (column.is_order && given == nullptr) {
      column.takes_any_order = true;
      column.type_name = "int64, nor a time such as 2025-03-04 09:30:00";
    } else if (column.is_order && type.format == "l") {
      column.advice =
          " (for times, a table's own column needs --types NAME:timestamp when it is made)";
    } else if (name == plan.delete_column) {
      column.advice = " (--delete-value names the text that marks a delete)";
    }
    if (!dropped) fields.push_back(arrow::field(name, column.MakeParser()->Finish()->type));
  }
  schema = arrow::schema(fields);
  for (const std::string& name : plan.key) {
    const auto found = std::ranges::find(names, name);
    key.push_back(found == names.end() ? -1 : static_cast<int>(found - names.begin()));
  }
}

ChunkBuilder::ChunkBuilder(const TextLayout& layout, std::string_view block)
    : layout_(layout), is_utf8_(IsUtf8(block)) {
  constexpr int64_t kSampleBytes = 4096;
  const int64_t sampled_lines = std::ranges::count(block.substr(0, kSampleBytes), '\n');
  const int64_t rows = (sampled_lines + 2) * (std::ssize(block) / kSampleBytes + 1);
  for (const TextLayout::Column& column : layout.columns) {
    if (parsers_.emplace_back(column.MakeParser())) parsers_.back()->Reserve(rows);
  }
}

std::optional<BadLine> ChunkBuilder::Append(std::span<const Cell> cells) {
  std::optional<BadLine> bad;
  for (size_t i = 0; i < parsers_.size(); ++i) {
    if (parsers_[i] == nullptr) continue;
    const bool parsed = parsers_[i]->Append(cells[i]);
    const bool is_text = is_utf8_ || !cells[i] || IsUtf8(*cells[i]);
    if ((parsed && is_text) || bad) [[likely]] {
      continue;
    }
    const TextLayout::Column& column = layout_.columns[i];
    bad = {.column = column.name,
           .reason = Quoted(*cells[i]) +
                     (is_text ? " is not of the type " + Printable(column.type_name) + column.advice
                              : " is not in the file's encoding, which is UTF-8 unless --encoding "
                                "names another, such as gbk")};
  }
  return bad;
}

void ChunkBuilder::Add(std::string_view text, std::span<const Cell> cells, int64_t lines) {
  const int64_t row = rows_ - std::ssize(bad_rows_);
  ++rows_;
  if (std::optional<BadLine> bad = Append(cells)) {
    bad_rows_.push_back(rows_ - 1);
    AddKey(cells, layout_.key, *bad);
    return Reject(text, std::move(*bad), lines);
  }
  std::vector<Chunk::Run>& runs = chunk_.runs;
  if (runs.empty() || chunk_.lines - runs.back().line != row - runs.back().row) {
    runs.push_back({row, chunk_.lines});
  }
  if (layout_.keep_text) chunk_.texts.emplace_back(text);
  Skip(lines);
}

void ChunkBuilder::Reject(std::string_view text, BadLine bad, int64_t lines) {
  bad.line = chunk_.lines;
  bad.text = text;
  chunk_.bad_lines.push_back(std::move(bad));
  Skip(lines);
}

void ChunkBuilder::AddKey(std::span<const Cell> cells, std::span<const int> positions,
                          BadLine& bad) const {
  Key key(positions.size());
  for (size_t part = 0; part < key.size(); ++part) {
    if (layout_.key[part] < 0) continue;
    if (positions[part] < 0 || positions[part] >= std::ssize(cells)) return;
    const Cell& cell = cells[positions[part]];
    const std::unique_ptr<CellParser> parser = layout_.columns[layout_.key[part]].MakeParser();
    if (!parser->Append(cell) || !IsUtf8(cell.value_or(""))) return;
    if (parser->Finish()->null_count == 0) key[part] = *cell;
  }
  if (key != Key(key.size()) && !std::ranges::contains(bad.keys, key)) bad.keys.push_back(key);
}

Chunk ChunkBuilder::Finish() {
  arrow::ArrayDataVector columns;
  for (const auto& parser : parsers_) {
    if (parser != nullptr) columns.push_back(parser->Finish());
  }
  const BatchPointer all = arrow::RecordBatch::Make(layout_.schema, rows_, std::move(columns));
  bad_rows_.push_back(rows_);
  int64_t first = 0;
  for (const int64_t bad : bad_rows_) {
    if (bad > first) chunk_.batches.push_back(all->Slice(first, bad - first));
    first = bad + 1;
  }
  if (chunk_.batches.size() > 1) {
    chunk_.batches = {Take(arrow::ConcatenateRecordBatches(chunk_.batches))};
  }
  return std::move(chunk_);
}

}  // namespace zipper::files
