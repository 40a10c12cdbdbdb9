// A growing array of integers, in pages. A page that is constant, or counts up by one, takes no
// memory. Most pages are, after a bulk load: one time for all rows, and row numbers in order.
#ifndef ZIPPER_BASE_INT_COLUMN_H_
#define ZIPPER_BASE_INT_COLUMN_H_

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "base/tuning.h"

namespace zipper::internal {

// The number of a key, a row, an observation or a version.
using Id = int32_t;
inline constexpr Id kNone = -1;
inline constexpr int64_t kMostIds = INT32_MAX;

// Threads may read and write distinct entries at once. Changing the size needs the column alone.
class IntColumn {
 public:
  // Entries take 8 bytes if `wide`, and otherwise must fit in 4.
  explicit IntColumn(bool wide = false) : wide_(wide) {}
  IntColumn(const IntColumn&) = delete;
  IntColumn& operator=(const IntColumn&) = delete;
  ~IntColumn() { Truncate(0); }

  int64_t size() const { return size_; }
  int64_t bytes() const;
  // A name for the column, of its owner's choosing.
  int number() const { return number_; }
  void set_number(int number) { number_ = number; }

  // A folder is one large unit, in which the compiler stops inlining early.
  [[gnu::always_inline]] int64_t operator[](int64_t i) const {
    return wide_ ? pages_[i >> kPageBits].Get<int64_t>(i) : pages_[i >> kPageBits].Get<int32_t>(i);
  }
  [[gnu::always_inline]] Id IdAt(int64_t i) const { return static_cast<Id>((*this)[i]); }

  // Cannot fail where the page is filled in, or already has this value.
  [[gnu::always_inline]] void Set(int64_t i, int64_t value) {
    Page& page = pages_[i >> kPageBits];
    if (page.IsShared()) [[unlikely]] {
      if ((*this)[i] == value) return;
      FillIn(page);
    }
    wide_ ? page.Put<int64_t>(i, value) : page.Put<int32_t>(i, value);
  }

  // T is Id or int64_t.
  template <typename T>
  void Read(int64_t first, std::span<T> out) const;
  // Reads the entries at `indices`, giving `missing` for kNone. Their cache misses overlap.
  // `out` may be `indices` itself.
  template <typename T>
  void Gather(std::span<const Id> indices, T missing, T* out) const;
  template <typename T>
  void Write(int64_t first, std::span<const T> values);
  // Sets `count` entries to value, value + 1, and so on.
  void WriteSequence(int64_t first, int64_t count, int64_t value);
  // Sets the entries at `indices`, except kNone, in order. It fails as Set() does.
  template <typename T>
  void Scatter(std::span<const Id> indices, const T* values);

  // Gives memory to the pages of [begin, end), so that Set() cannot fail there.
  void FillIn(int64_t begin, int64_t end);

  // Makes an empty column equal to another of its width.
  void CopyFrom(const IntColumn& other);

  // Adds entries of one value until there are `size`.
  void Grow(int64_t size, int64_t value);
  void Truncate(int64_t size) noexcept;

 private:
  // The offsets of every page that is constant, and of every one that counts up.
  struct Lines {
    std::array<uint64_t, kPageSize> wide_zeros;
    std::array<uint64_t, kPageSize> wide_steps;
    std::array<uint32_t, kPageSize> narrow_zeros;
    std::array<uint32_t, kPageSize> narrow_steps;
  };
  static const Lines kLines;

  // An entry is the page's base plus an offset, which may wrap around. So reading one takes no
  // branch, whether the offsets are the page's own or not.
  struct Page {
    template <typename Stored>
    using Offset = std::make_unsigned_t<Stored>;

    template <typename Stored>
    [[gnu::always_inline]] Offset<Stored>* Offsets() const {
      return static_cast<Offset<Stored>*>(__atomic_load_n(&offsets, __ATOMIC_ACQUIRE));
    }
    [[gnu::always_inline]] bool IsShared() const {
      return std::bit_cast<uintptr_t>(Offsets<int32_t>()) - std::bit_cast<uintptr_t>(&kLines) <
             sizeof(Lines);
    }
    template <typename Stored>
    [[gnu::always_inline]] Stored Get(int64_t i) const {
      return static_cast<Stored>(base + Offsets<Stored>()[i & kPageMask]);
    }
    template <typename Stored>
    [[gnu::always_inline]] void Put(int64_t i, uint64_t value) {
      Offsets<Stored>()[i & kPageMask] = static_cast<Offset<Stored>>(value - base);
    }

    void* offsets;
    uint64_t base;
  };

  size_t page_bytes() const { return kPageSize << (wide_ ? 3 : 2); }
  Page Line(int64_t first, bool counts_up) const;
  // Calls work with a value of the type that entries are stored as.
  template <typename Work>
  void AsStored(const Work& work) const {
    wide_ ? work(int64_t{}) : work(int32_t{});
  }
  void FillIn(Page& page) const;
  // Sets part of one page to a constant or a sequence.
  void WriteLine(int64_t first, int64_t count, int64_t value, bool counts_up);

  std::vector<Page> pages_;
  int64_t size_ = 0;
  int number_ = 0;
  bool wide_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_BASE_INT_COLUMN_H_
