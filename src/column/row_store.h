// Where a table keeps its keys and its values.
#ifndef ZIPPER_COLUMN_ROW_STORE_H_
#define ZIPPER_COLUMN_ROW_STORE_H_

#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/int_column.h"
#include "base/memory.h"
#include "column/row_layout.h"

namespace zipper::internal {

// Memory for long text, which never moves.
class TextHeap {
 public:
  struct Mark {
    size_t blocks = 0;
    int64_t bytes_in_last = 0;
  };

  char* Allocate(int64_t bytes);
  std::string_view Copy(std::string_view text);
  Mark mark() const { return {blocks_.size(), blocks_.empty() ? 0 : blocks_.back().size()}; }
  void Truncate(Mark mark) noexcept;
  int64_t bytes() const;

 private:
  std::vector<Buffer<char>> blocks_;
};

// Rows in pages. A row never moves or changes, so results read theirs with no lock while threads
// add more.
class RowStore {
 public:
  struct Mark {
    Id rows = 0;
    TextHeap::Mark text;
  };

  explicit RowStore(RowLayout layout) : layout_(std::move(layout)) {}

  const RowLayout& layout() const { return layout_; }
  // Not while rows are being added.
  Id size() const { return size_; }
  int64_t bytes() const { return int64_t{size_} * layout_.width() + heap_.bytes(); }

  const uint8_t* operator[](Id row) const { return Address(row); }

  // Finds rows, a row of nulls for kNone, and starts fetching them. It knows the rows so far.
  class Fetcher {
   public:
    explicit Fetcher(const RowStore& store)
        : pages_(store.directory_.load(std::memory_order_acquire)),
          width_(store.layout_.width()),
          null_row_(store.layout_.null_row()) {}

    [[gnu::always_inline]] const uint8_t* operator()(Id row) const {
      const uint8_t* address =
          row < 0 ? null_row_ : pages_[row >> kPageBits] + (row & kPageMask) * width_;
      // Hardware follows a wide row once its first lines are asked for.
      Prefetch(address);
      Prefetch(address + second_);
      if (third_ != second_) Prefetch(address + third_);
      return address;
    }

   private:
    const uint8_t* const* pages_;
    int64_t width_;
    const uint8_t* null_row_;
    int64_t second_ = std::min<int64_t>(width_ - 1, 64);
    int64_t third_ = std::min<int64_t>(width_ - 1, 128);
  };
  void Fetch(std::span<const Id> rows, const uint8_t** addresses) const;

  // Adds rows with nothing in them yet, and returns the first.
  Id Extend(int64_t count);
  // Fills rows that Extend() made with copies of `rows`, their long text included.
  void Fill(Id first, const uint8_t* rows, int64_t count, bool may_have_long_text = true);
  Id Append(const uint8_t* rows, int64_t count) {
    const Id first = Extend(count);
    Fill(first, rows, count);
    return first;
  }
  // Overwrites a row that no result has seen with a later one.
  void MoveDown(Id from, Id to) { layout_.Copy(Address(from), Address(to)); }

  Mark mark() const { return {size_, heap_.mark()}; }
  // Drops the rows after `mark`, which no result may hold.
  void Truncate(const Mark& mark) noexcept;

 private:
  uint8_t* Address(Id row) const {
    return directory_.load(std::memory_order_acquire)[row >> kPageBits] +
           (row & kPageMask) * layout_.width();
  }
  void OwnLongText(uint8_t* rows, int64_t count);

  const RowLayout layout_;
  std::atomic<uint8_t**> directory_ = nullptr;
  std::mutex mutex_;                           // guards the rest
  std::vector<Buffer<uint8_t*>> directories_;  // outgrown ones stay, for readers who are in them
  std::vector<Buffer<uint8_t>> pages_;
  TextHeap heap_;
  Id size_ = 0;
};

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_ROW_STORE_H_
