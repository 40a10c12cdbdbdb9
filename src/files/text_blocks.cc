#include "files/text_blocks.h"

#include <arrow/io/compressed.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <arrow/util/compression.h>

#include <algorithm>

#include "files/error.h"
#include "files/tokenizer.h"

namespace zipper::files {
namespace {

constexpr int64_t kBlockBytes = 1 << 20;
constexpr size_t kMostRecordBytes = 256 << 20;

size_t WholeRecordBytes(std::string_view lines, const Dialect& dialect) {
  const auto has = [&](std::optional<char> mark) { return mark && lines.contains(*mark); };
  if (!has(dialect.quote) && !has(dialect.escape)) return lines.size();
  Tokenizer tokenizer(dialect, lines);
  for (Record record; tokenizer.Next(record);) {
    if (!record.has_line_end) return lines.size() - record.text.size();
  }
  return lines.size();
}

}  // namespace

std::unique_ptr<arrow::util::Codec> MakeCodec(Compression compression) {
  if (compression == Compression::kNone) return nullptr;
  if (compression == Compression::kSnappy) Misuse("text is compressed with gzip or zstd");
  constexpr int kUsualGzipLevel = 6;  // Arrow's own is 9, which is much slower for little gain
  return Take(compression == Compression::kGzip
                  ? arrow::util::Codec::Create(arrow::Compression::GZIP, kUsualGzipLevel)
                  : arrow::util::Codec::Create(arrow::Compression::ZSTD));
}

TextBlocks::TextBlocks(const Part& part, Compression compression, const FileOptions& options)
    : file_bytes_(part.bytes),
      codec_(MakeCodec(compression)),
      file_(Take(arrow::io::RandomAccessFile::GetStream(part.Open(), 0, part.bytes))),
      stream_(file_) {
  if (codec_) stream_ = Take(arrow::io::CompressedInputStream::Make(codec_.get(), file_));
  if (!options.encoding.empty()) transcoder_.emplace(options.encoding, "UTF-8");
  if (Peek().starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  while (lines_skipped_ < options.skip_lines && !Peek().empty()) {
    std::string_view lines = Peek();
    const size_t bytes = lines.size();
    for (int64_t i = lines_skipped_; i < options.skip_lines && !lines.empty(); ++i) TakeLine(lines);
    Skip(bytes - lines.size());
  }
}

TextBlocks::~TextBlocks() = default;

void TextBlocks::ReadMore() {
  if (text_.size() > kMostRecordBytes) Refuse("a line is over {} MiB long", kMostRecordBytes >> 20);
  std::string& raw = transcoder_ ? unconverted_ : text_;
  const int64_t held = std::ssize(raw);
  // Doubling keeps the search for the end of a very long record linear.
  const int64_t wanted = std::max(kBlockBytes, std::ssize(text_));
  arrow::Result<int64_t> bytes;
  raw.resize_and_overwrite(held + wanted, [&](char* data, size_t) {
    bytes = stream_->Read(wanted, data + held);
    return held + bytes.ValueOr(0);
  });
  if (!bytes.ok())
    Refuse("the file is damaged or cut off: {}", Printable(bytes.status().message()));
  ended_ = *bytes < wanted;
  if (!transcoder_) return;
  // A byte that is never UTF-8 stands for what cannot be read, so that its line is cited.
  std::string_view rest = unconverted_;
  while (!transcoder_->Convert(rest, text_) || (ended_ && !rest.empty())) {
    text_ += '\xFF';
    rest.remove_prefix(1);
  }
  unconverted_.erase(0, unconverted_.size() - rest.size());
}

std::string_view TextBlocks::WholeLines() const {
  std::string_view text = text_;
  if (ended_) return text;
  if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may be yet to come
  return text.substr(0, text.find_last_of("\n\r") + 1);
}

std::string_view TextBlocks::Peek() {
  while (!ended_ && WholeLines().empty()) ReadMore();
  return WholeLines();
}

void TextBlocks::Skip(size_t bytes) {
  for (std::string_view lines(text_.data(), bytes); !lines.empty(); ++lines_skipped_) {
    TakeLine(lines);
  }
  text_.erase(0, bytes);
}

std::string TextBlocks::Next(const Dialect* dialect) {
  while (true) {
    const std::string_view lines = Peek();
    // A record past the limit has a quote that is not closed. Its parser can say on which line.
    const bool as_is = ended_ || dialect == nullptr || text_.size() > kMostRecordBytes;
    const size_t bytes = as_is ? lines.size() : WholeRecordBytes(lines, *dialect);
    if (bytes > 0 || ended_) {
      std::string block = std::exchange(text_, text_.substr(bytes));
      block.resize(bytes);
      return block;
    }
    ReadMore();
  }
}

double TextBlocks::share_read() const {
  return ended_ ? 1 : static_cast<double>(Take(file_->Tell())) / static_cast<double>(file_bytes_);
}

}  // namespace zipper::files
