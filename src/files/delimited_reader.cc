// CSV, TSV and Hive text.
#include <algorithm>
#include <deque>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "files/chunk_builder.h"
#include "files/error.h"
#include "files/header.h"
#include "files/text_blocks.h"

namespace zipper::files {
namespace {

// What the jobs of one file share.
struct DelimitedFile {
  Header header;
  TextLayout layout;
  bool is_hive;
  bool pad_short_rows;
};

bool IsTotal(std::string_view label) {
  return Contains({"total", "totals", "grand total", "sum", "合计", "总计"},
                  absl::AsciiStrToLower(label));
}

class BlockParser {
 public:
  BlockParser(const DelimitedFile& file, std::string_view block)
      : file_(file),
        dialect_(file.header.dialect),
        width_(std::ssize(file.layout.columns)),
        tokenizer_(dialect_, block),
        builder_(file.layout, block) {
    // pandas leaves the first name out, above its row numbers.
    for (int i = 1; i < width_; ++i) {
      if (file.layout.columns[i].name.empty()) unnamed_.push_back(i);
    }
  }

  Chunk Parse() {
    while (tokenizer_.Next(record_)) {
      // In Hive text, a row of bare delimiters is a row of empty strings.
      if (IsBlank(record_) && (!file_.is_hive || record_.fields.size() == 1)) {
        builder_.Skip(record_.lines);
        continue;
      }
      ReadCells();
      if (std::optional<BadLine> bad = FindFault()) {
        builder_.Reject(record_.text, std::move(*bad), record_.lines);
        continue;
      }
      if (std::ssize(cells_) < width_) ++padded_rows_;
      if (file_.is_hive && IsHollow()) ++hollow_rows_;
      cells_.resize(width_);
      builder_.Add(record_.text, cells_, record_.lines);
    }
    Chunk chunk = builder_.Finish();
    chunk.padded_rows = padded_rows_;
    chunk.hollow_rows = hollow_rows_;
    if (file_.is_hive && !record_.has_line_end) {
      chunk.doubt = "the last line has no line end, so it may be cut off";
    } else if (!cells_.empty() && IsTotal(cells_[0].value_or(""))) {
      chunk.doubt = "the last line looks like a row of totals, and was read as any other row";
    }
    return chunk;
  }

 private:
  // As a spreadsheet saves a title or an empty row. Hive itself would have written its nulls.
  bool IsHollow() const {
    const size_t delimiters = (record_.fields.size() - 1) * dialect_.delimiter.size();
    return delimiters > 0 && !dialect_.null.empty() &&
           record_.text.size() == record_.fields[0].text.size() + delimiters;
  }

  void ReadCells() {
    cells_.resize(record_.fields.size());
    if (!unescaped_.empty()) unescaped_.clear();
    for (size_t i = 0; i < cells_.size(); ++i) {
      const Token& token = record_.fields[i];
      if (!token.quoted && token.text == dialect_.null) {
        cells_[i].reset();
      } else if (token.escaped) {
        cells_[i] = unescaped_.emplace_back(tokenizer_.Unescape(token));
      } else {
        cells_[i] = token.text;
      }
    }
  }

  std::optional<BadLine> FindFault() const {
    const int64_t fields = std::ssize(cells_);
    if (record_.flaw == Record::Flaw::kOpenQuote) {
      return BadLine{
          .column = fields <= width_ ? file_.layout.columns[fields - 1].name : "",
          .reason = "a quote is not closed: the file is cut off, or --quote '' is needed",
          .cut_off = true};
    }
    if (record_.flaw == Record::Flaw::kTextAfterQuote) {
      return WithKeys(
          "text follows a closing quote (a quote inside quotes is written twice; for Spark's \\\", "
          "give --escape '\\')");
    }
    if (fields != width_) return Ragged();
    if (width_ > 1 && record_.text == file_.header.text) return WithKeys("the header is repeated");
    for (const int i : unnamed_) {
      if (cells_[i].value_or("").find_first_not_of(' ') != std::string_view::npos) {
        return WithKeys(absl::StrCat("field ", i + 1, " has a value, but no name in the header"));
      }
    }
    return std::nullopt;
  }

  std::optional<BadLine> Ragged() const {
    const int64_t fields = std::ssize(cells_);
    // One field alone is no short row: it shows a wrong delimiter, or a line break in a value.
    const bool may_pad = fields > 1 && fields < width_ && record_.has_line_end;
    if (may_pad && file_.pad_short_rows) return std::nullopt;
    const std::string count =
        absl::StrCat("expected ", Counted(width_, "field"), ", found ", fields);
    if (fields < width_ && !record_.has_line_end) {
      return BadLine{.reason = count + " and no line end: the file is cut off", .cut_off = true};
    }
    if (may_pad) return WithKeys(count + " (--short-rows pad would add nulls)");
    return WithKeys(absl::StrCat(count, " between the delimiters ", Quoted(dialect_.delimiter)));
  }

  // A field that is extra or missing may be anywhere before the key, so each place where the key
  // could then be gives a key. Columns that open the row are taken to be where they belong.
  BadLine WithKeys(std::string reason) const {
    BadLine bad{.reason = std::move(reason)};
    if (record_.lines > 1) return bad;  // a stray quote may have swallowed other rows
    const std::vector<int>& key = file_.layout.key;
    if (std::ranges::any_of(key, [&](int at) { return at >= std::ssize(cells_); })) return bad;
    int leading = 0;
    while (std::ranges::contains(key, leading)) ++leading;
    const int extra = static_cast<int>(std::ssize(cells_) - width_);
    for (int shift = std::min(extra, 0); shift <= std::max(extra, 0); ++shift) {
      for (const int first_moved : key) {
        std::vector<int> positions = key;
        for (int& at : positions) at += at >= std::max(first_moved, leading) ? shift : 0;
        builder_.AddKey(cells_, positions, bad);
      }
    }
    return bad;
  }

  const DelimitedFile& file_;
  const Dialect& dialect_;
  int64_t width_;
  std::vector<int> unnamed_;
  Tokenizer tokenizer_;
  ChunkBuilder builder_;
  Record record_;
  std::vector<Cell> cells_;
  std::deque<std::string> unescaped_;
  int64_t padded_rows_ = 0;
  int64_t hollow_rows_ = 0;
};

class DelimitedDecoder final : public Decoder {
 public:
  DelimitedDecoder(const Part& part, Format format, Compression compression, const ReadPlan& plan)
      : blocks_(part, compression, plan.file) {
    const bool is_hive = format == Format::kHive;
    const Header header = is_hive || !plan.file.names.empty() ? GivenHeader(part, format, plan)
                                                              : ReadHeader(format, plan);
    blocks_.Skip(header.end);
    file_ = std::make_shared<DelimitedFile>(header, TextLayout(header.names, plan), is_hive,
                                            plan.file.pad_short_rows.value_or(is_hive));
    schema = file_->layout.schema;
    first_line = blocks_.lines_skipped() + 1;
  }

  Job Next() override {
    std::string block = blocks_.Next(&file_->header.dialect);
    if (block.empty()) return nullptr;
    return [file = file_, block = std::move(block)] { return BlockParser(*file, block).Parse(); };
  }

  double share_read() const override { return blocks_.share_read(); }

 private:
  Header GivenHeader(const Part& part, Format format, const ReadPlan& plan) {
    const Dialect dialect(format, plan.file);
    const std::vector<std::string> names = plan.NamesInOrder(part);
    if (names.empty()) Misuse("Hive text has no header: give its columns with --names a,b,c");
    // A header that is there all the same must not become a row.
    const Header first = FirstRecord(blocks_.Peek(), dialect, plan);
    return std::ranges::is_permutation(first.names, names) ? first : Header{dialect, names};
  }

  Header ReadHeader(Format format, const ReadPlan& plan) {
    const std::string_view lines = blocks_.Peek();
    const std::optional<Header> header = FindHeader(lines, format, plan);
    if (!header) Refuse("the file is empty: expected a header");
    if (!IsUtf8(header->text) || header->text.contains('\0')) {
      Refuse(
          "the header, {}, is not UTF-8 text: name the encoding, as in --encoding gbk or "
          "--encoding utf-16, or the format with --format",
          Quoted(header->text));
    }
    if (!plan.key.empty() && std::ranges::none_of(header->names, [&](const std::string& name) {
          return plan.Knows(name);
        })) {
      Refuse(
          "found no header with {}; the first line is {}. For a file with no header, give "
          "--format hive or --names. For another delimiter, give --delimiter",
          QuotedList(plan.key), Quoted(header->text));
    }
    if (const std::string_view above = lines.substr(0, header->start);
        above.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      note = "passed over what is above the header: " + Quoted(above);
    }
    return *header;
  }

  TextBlocks blocks_;
  std::shared_ptr<const DelimitedFile> file_;
};

}  // namespace

std::unique_ptr<Decoder> OpenDelimited(const Part& part, Format format, Compression compression,
                                       const ReadPlan& plan) {
  return std::make_unique<DelimitedDecoder>(part, format, compression, plan);
}

}  // namespace zipper::files
