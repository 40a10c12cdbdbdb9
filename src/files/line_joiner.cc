#include "files/line_joiner.h"

#include <arrow/array/array_binary.h>
#include <arrow/buffer_builder.h>

#include <vector>

#include "files/error.h"
#include "files/short_copy.h"

namespace zipper::files {
namespace {

constexpr int64_t kJoinedRows = 256;

bool HasMark(std::string_view text, std::array<char, 3> marks) {
  uint8_t found = 0;
  for (const char c : text) {
    found |= static_cast<uint8_t>((static_cast<uint8_t>(c) < ' ') | (c == marks[0]) |
                                  (c == marks[1]) | (c == marks[2]));
  }
  return found != 0;
}

// One field of a few rows.
class FieldTexts {
 public:
  struct Text {
    const char* data;
    size_t size;
    bool needs_quotes;
  };

  FieldTexts(const LineField& field, const PlainText& plain) : field_(field), plain_(plain) {}

  // Returns how many bytes the rows' fields take at most.
  size_t Spell(int64_t first, int64_t count) {
    spelled_.clear();
    starts_.clear();
    const arrow::Array& column = *field_.column;
    if (column.type_id() == arrow::Type::STRING) {
      SpellTexts(static_cast<const arrow::StringArray&>(column), first, count);
    } else if (const int width =
                   arrow::is_primitive(column.type_id()) ? column.type()->byte_width() : 0;
               column.null_count() == 0 && (width == 4 || width == 8)) {
      width == 4 ? SpellNumbers<uint32_t>(first, count) : SpellNumbers<uint64_t>(first, count);
    } else {
      for (int64_t i = 0; i < count; ++i) SpellOne(first, i);
    }
    // Only now will the spellings move no more.
    for (const auto [i, start] : starts_) texts[i].data = spelled_.data() + start;
    size_t bytes = count * (field_.before.size() + 2);
    for (int64_t i = 0; i < count; ++i) bytes += texts[i].size;
    return bytes;
  }

  std::array<Text, kJoinedRows> texts;

 private:
  struct Start {
    int64_t row;
    size_t start;
  };

  void SpellOne(int64_t first, int64_t i) {
    starts_.push_back({i, spelled_.size()});
    field_.write(first + i, spelled_);
    texts[i] = {nullptr, spelled_.size() - starts_.back().start, false};
  }

  template <typename Bits>
  void SpellNumbers(int64_t first, int64_t count) {
    const Bits* values = field_.column->data()->GetValues<Bits>(1) + first;
    for (int64_t i = 0; i < count; ++i) {
      if (i == 0 || values[i] != values[i - 1]) {
        SpellOne(first, i);
      } else {
        starts_.push_back({i, starts_.back().start});
        texts[i] = texts[i - 1];
      }
    }
  }

  void SpellTexts(const arrow::StringArray& column, int64_t first, int64_t count) {
    const char* data = reinterpret_cast<const char*>(column.raw_data());
    const bool any_marked =
        HasMark({data + column.value_offset(first), data + column.value_offset(first + count)},
                plain_.marks);
    const bool any_null = column.null_count() > 0;
    for (int64_t i = 0; i < count; ++i) {
      const std::string_view text = column.GetView(first + i);
      if (text.empty() || plain_.bad_starts[static_cast<uint8_t>(text[0])] || text == plain_.null ||
          (any_null && column.IsNull(first + i)) || (any_marked && HasMark(text, plain_.marks))) {
        SpellOne(first, i);
      } else {
        texts[i] = {text.data(), text.size(), plain_.is_quoted};
      }
    }
  }

  const LineField& field_;
  const PlainText& plain_;
  std::string spelled_;
  std::vector<Start> starts_;  // of the texts that are in it
};

}  // namespace

std::shared_ptr<arrow::Buffer> JoinLines(std::span<const LineField> fields, const PlainText& plain,
                                         std::string_view line_end) {
  std::vector<FieldTexts> columns;
  columns.reserve(fields.size());
  for (const LineField& field : fields) columns.emplace_back(field, plain);
  arrow::BufferBuilder out;
  const int64_t rows = fields.front().column->length();
  for (int64_t first = 0; first < rows; first += kJoinedRows) {
    const int64_t count = std::min(kJoinedRows, rows - first);
    size_t bytes = count * line_end.size();
    for (FieldTexts& column : columns) bytes += column.Spell(first, count);
    // The first rows are the best guess at the size of the rest.
    constexpr size_t kMostGuessed = 32 << 20;
    if (first == 0) bytes = std::max(bytes, std::min(bytes * (rows / count + 1), kMostGuessed));
    Check(out.Reserve(static_cast<int64_t>(bytes)));
    char* const start = reinterpret_cast<char*>(out.mutable_data()) + out.length();
    char* to = start;
    for (int64_t i = 0; i < count; ++i) {
      for (size_t c = 0; c < columns.size(); ++c) {
        const auto [data, size, needs_quotes] = columns[c].texts[i];
        to = ShortCopy(fields[c].before.data(), fields[c].before.size(), to);
        *to = '"';
        to = ShortCopy(data, size, to + int{needs_quotes});
        *to = '"';
        to += int{needs_quotes};
      }
      to = ShortCopy(line_end.data(), line_end.size(), to);
    }
    out.UnsafeAdvance(to - start);
  }
  return Take(out.Finish(false));
}

}  // namespace zipper::files
