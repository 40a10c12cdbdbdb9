#include "column/row_store.h"

#include <array>

#include "base/error.h"

namespace zipper::internal {

char* TextHeap::Allocate(int64_t bytes) {
  constexpr int64_t kSmallestBlockBytes = 4 << 10;
  constexpr int64_t kLargestBlockBytes = 4 << 20;
  if (blocks_.empty() || blocks_.back().size() + bytes > blocks_.back().capacity()) {
    const int64_t last = blocks_.empty() ? 0 : blocks_.back().capacity();
    Buffer<char> block;
    // A large request gets a block of its own, so that little is wasted at the ends of blocks.
    block.Reserve(
        bytes > kLargestBlockBytes / 16
            ? bytes
            : std::max(bytes, std::clamp(2 * last, kSmallestBlockBytes, kLargestBlockBytes)));
    blocks_.push_back(std::move(block));
  }
  return blocks_.back().Extend(bytes);
}

std::string_view TextHeap::Copy(std::string_view text) {
  char* copy = Allocate(std::ssize(text));
  text.copy(copy, text.size());
  return {copy, text.size()};
}

void TextHeap::Truncate(Mark mark) noexcept {
  while (blocks_.size() > mark.blocks) blocks_.pop_back();
  if (!blocks_.empty()) blocks_.back().Resize(mark.bytes_in_last);
}

int64_t TextHeap::bytes() const {
  int64_t total = 0;
  for (const Buffer<char>& block : blocks_) total += block.size();
  return total;
}

void RowStore::Fetch(std::span<const Id> rows, const uint8_t** addresses) const {
  std::ranges::transform(rows, addresses, Fetcher(*this));
}

Id RowStore::Extend(int64_t count) {
  const std::lock_guard lock(mutex_);
  if (size_ + count > kMostIds) PastLimit("a table in memory holds at most {} rows", kMostIds);
  const int64_t pages = (size_ + count + kPageMask) >> kPageBits;
  if (pages > (directories_.empty() ? 0 : directories_.back().size())) {
    Buffer<uint8_t*> directory(2 * pages);
    for (int64_t i = 0; i < std::ssize(pages_); ++i) directory[i] = pages_[i].data();
    directories_.push_back(std::move(directory));
    directory_.store(directories_.back().data(), std::memory_order_release);
  }
  while (std::ssize(pages_) < pages) {
    pages_.emplace_back(kPageSize * layout_.width());
    directories_.back()[std::ssize(pages_) - 1] = pages_.back().data();
  }
  return std::exchange(size_, static_cast<Id>(size_ + count));
}

void RowStore::Fill(Id first, const uint8_t* rows, int64_t count, bool may_have_long_text) {
  while (count > 0) {
    const int64_t part = std::min(count, kPageSize - (first & kPageMask));
    std::memcpy(Address(first), rows, part * layout_.width());
    if (may_have_long_text && layout_.has_text()) OwnLongText(Address(first), part);
    rows += part * layout_.width();
    first += static_cast<Id>(part);
    count -= part;
  }
}

void RowStore::OwnLongText(uint8_t* rows, int64_t count) {
  // Calls keep(cell, copy(text)) for each long value. Those that lie at one address, as a
  // dictionary's do, share one copy.
  const auto for_each_long = [&, width = layout_.width(), first = layout_.first_text()](
                                 const auto& copy, const auto& keep) {
    struct Copied {
      TextCell from;
      TextCell to;
    };
    constexpr int kRecentBits = 5;
    std::array<Copied, 1 << kRecentBits> recent = {};
    for (uint8_t* row = rows; row < rows + count * width; row += width) {
      for (uint8_t* cell = row + first; cell < row + width; cell += sizeof(TextCell)) {
        const auto text = Load<TextCell>(cell);
        if (!text.is_long()) continue;
        Copied& known = recent[text.low * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
        if (known.from.low != text.low || known.from.high != text.high)
          known = {text, copy(TextCell::View(cell))};
        keep(cell, known.to);
      }
    }
  };
  int64_t bytes = 0;
  for_each_long(
      [&](std::string_view text) {
        bytes += std::ssize(text);
        return TextCell{};
      },
      [](uint8_t*, TextCell) {});
  if (bytes == 0) return;
  std::unique_lock lock(mutex_);
  char* next = heap_.Allocate(bytes);
  lock.unlock();
  for_each_long(
      [&](std::string_view text) {
        const size_t size = text.copy(next, text.size());
        return TextCell::Of({std::exchange(next, next + size), size});
      },
      Store<TextCell>);
}

void RowStore::Truncate(const Mark& mark) noexcept {
  const std::lock_guard lock(mutex_);
  size_ = mark.rows;
  while (std::ssize(pages_) > (size_ + kPageMask) >> kPageBits) pages_.pop_back();
  heap_.Truncate(mark.text);
}

}  // namespace zipper::internal
