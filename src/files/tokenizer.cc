#include "files/tokenizer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace zipper::files {

std::string_view TakeLine(std::string_view& text) {
  // A piece at a time, or a file with only one kind of line end would be searched again and again.
  constexpr size_t kPieceBytes = 256;
  size_t size = 0;
  for (size_t found = kPieceBytes; found == kPieceBytes; size += found) {
    std::string_view piece = text.substr(size, kPieceBytes);
    piece = piece.substr(0, piece.find('\n'));
    found = std::min(piece.size(), piece.find('\r'));
  }
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  text.remove_prefix(LineEndBytes(text));
  return line;
}

Tokenizer::Tokenizer(const Dialect& dialect, std::string_view text)
    : dialect_(dialect),
      at_(text.data()),
      end_(text.data() + text.size()),
      marks_{'\n', '\r', dialect.delimiter[0], dialect.escape.value_or('\n')} {}

// Most fields are short, so looking at 16 bytes at once finds their end without a wrong branch.
inline const char* Tokenizer::FindMark(const char* from) const {
  using Bytes = char __attribute__((vector_size(16)));
  static_assert(std::endian::native == std::endian::little);
  for (; end_ - from >= 16; from += 16) {
    Bytes bytes;
    std::memcpy(&bytes, from, sizeof(bytes));
    const auto hits = std::bit_cast<std::array<uint64_t, 2>>(
        (bytes == marks_[0]) | (bytes == marks_[1]) | (bytes == marks_[2]) | (bytes == marks_[3]));
    if ((hits[0] | hits[1]) == 0) continue;
    return from + (hits[0] != 0 ? std::countr_zero(hits[0]) : 64 + std::countr_zero(hits[1])) / 8;
  }
  return std::find_first_of(from, end_, marks_.begin(), marks_.end());
}

inline bool Tokenizer::AtDelimiter() const {
  return at_ != end_ && *at_ == marks_[2] &&
         (dialect_.delimiter.size() == 1 || rest().starts_with(dialect_.delimiter));
}

void Tokenizer::SkipEscape(Token& token, Record& record) {
  token.escaped = true;
  if (++at_ == end_) return;
  if (*at_++ == '\n') ++record.lines;
}

inline void Tokenizer::ScanPlain(Token& token, Record& record) {
  const char* start = at_;
  while ((at_ = FindMark(at_)) != end_ && !AtDelimiter() && *at_ != '\n' && *at_ != '\r') {
    if (*at_ == dialect_.escape && dialect_.escapes_anything) {
      SkipEscape(token, record);
    } else {
      ++at_;
    }
  }
  token.text = {start, at_};
}

void Tokenizer::ScanQuoted(Token& token, Record& record) {
  const char quote = *dialect_.quote;
  const char* start = ++at_;
  token.quoted = true;
  while (at_ != end_) {
    if (*at_ == quote) {
      if (at_ + 1 == end_ || at_[1] != quote) break;
      token.escaped = true;
      at_ += 2;
    } else if (*at_ == dialect_.escape) {
      SkipEscape(token, record);
    } else if (*at_ == '\n' || *at_ == '\r') {
      ++record.lines;
      at_ += LineEndBytes(rest());
    } else {
      ++at_;
    }
  }
  token.text = {start, at_};
  if (at_ == end_) {
    record.flaw = Record::Flaw::kOpenQuote;
    return;
  }
  ++at_;
  Token after;
  ScanPlain(after, record);
  if (after.text.find_first_not_of(' ') != std::string_view::npos) {
    record.flaw = Record::Flaw::kTextAfterQuote;
    token = {{start - 1, at_}};
  }
}

bool Tokenizer::Next(Record& record) {
  if (at_ == end_) return false;
  const char* start = at_;
  record.fields.clear();
  record.lines = 1;
  record.flaw = Record::Flaw::kNone;
  while (true) {
    Token& token = record.fields.emplace_back();
    if (at_ != end_ && *at_ == dialect_.quote) {
      ScanQuoted(token, record);
    } else {
      ScanPlain(token, record);
    }
    if (!AtDelimiter()) break;
    at_ += dialect_.delimiter.size();
    if (dialect_.spaced && at_ != end_ && *at_ == ' ') ++at_;
  }
  record.text = {start, at_};
  record.has_line_end = at_ != end_;
  at_ += LineEndBytes(rest());
  return true;
}

std::string Tokenizer::Unescape(const Token& token) const {
  std::string text;
  for (size_t i = 0; i < token.text.size(); ++i) {
    char c = token.text[i];
    const bool has_next = i + 1 < token.text.size();
    if (has_next && c == dialect_.escape &&
        (dialect_.escapes_anything ||
         (token.quoted && (token.text[i + 1] == c || token.text[i + 1] == dialect_.quote)))) {
      c = token.text[++i];
      c = c == 'n' ? '\n' : c == 'r' ? '\r' : c;
    } else if (has_next && token.quoted && c == dialect_.quote) {
      ++i;
    }
    text += c;
  }
  return text;
}

}  // namespace zipper::files
