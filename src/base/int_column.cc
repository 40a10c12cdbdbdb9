#include "base/int_column.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace zipper::internal {
namespace {

// Calls work(first, count, done) for each part of a range that lies in one page.
template <typename Work>
void ForEachPart(int64_t first, int64_t count, const Work& work) {
  for (int64_t done = 0; done < count;) {
    const int64_t part = std::min(count - done, kPageSize - ((first + done) & kPageMask));
    work(first + done, part, done);
    done += part;
  }
}

// Adds `addend` to each of some numbers, as numbers of the type Stored, which may wrap around.
template <typename Stored, typename From, typename To>
void Shift(const From* __restrict from, int64_t count, uint64_t addend, To* __restrict to) {
  using Sum = std::make_unsigned_t<Stored>;
  for (int64_t i = 0; i < count; ++i)
    to[i] =
        static_cast<To>(static_cast<Stored>(static_cast<Sum>(from[i]) + static_cast<Sum>(addend)));
}

template <typename T>
bool IsLine(const T* values, int64_t count, int64_t step_mask) {
  // The ends rule out most pages, and any sequence that wraps around.
  if (static_cast<__int128>(values[count - 1]) - values[0] != ((count - 1) & step_mask))
    return false;
  using Unsigned = std::make_unsigned_t<T>;
  Unsigned different = 0;
  auto expected = static_cast<Unsigned>(values[0]);
  for (int64_t i = 0; i < count; ++i) {
    different |= static_cast<Unsigned>(values[i]) ^ expected;
    expected += step_mask & 1;
  }
  return different == 0;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is made at compile time
constinit const IntColumn::Lines IntColumn::kLines = [] {
  Lines lines = {};
  for (uint32_t i = 0; i < kPageSize; ++i) lines.wide_steps[i] = lines.narrow_steps[i] = i;
  return lines;
}();

IntColumn::Page IntColumn::Line(int64_t first, bool counts_up) const {
  const void* steps = wide_ ? static_cast<const void*>(&kLines.wide_steps) : &kLines.narrow_steps;
  const void* zeros = wide_ ? static_cast<const void*>(&kLines.wide_zeros) : &kLines.narrow_zeros;
  return {const_cast<void*>(counts_up ? steps : zeros), static_cast<uint64_t>(first)};
}

template <typename T>
void IntColumn::Read(int64_t first, std::span<T> out) const {
  ForEachPart(first, std::ssize(out), [&](int64_t at, int64_t count, int64_t done) {
    AsStored([&, &page = pages_[at >> kPageBits]]<typename Stored>(Stored) {
      Shift<Stored>(page.Offsets<Stored>() + (at & kPageMask), count, page.base, &out[done]);
    });
  });
}

template <typename T>
void IntColumn::Gather(std::span<const Id> indices, T missing, T* out) const {
  if (indices.empty()) return;
  Id any_bits = 0;
  Id all_bits = kNone;
  for (const Id i : indices) {
    any_bits |= i;
    all_bits &= i;
  }
  if (all_bits == kNone) return static_cast<void>(std::fill_n(out, indices.size(), missing));
  AsStored([=, pages = pages_.data()]<typename Stored>(Stored) {
    if (any_bits >= 0 && (any_bits ^ all_bits) >> kPageBits == 0) {
      // A scan's indices mostly share a page, which then needs looking up only once.
      const uint64_t base = pages[any_bits >> kPageBits].base;
      const auto* offsets = pages[any_bits >> kPageBits].template Offsets<Stored>();
      T* to = out;
#pragma GCC unroll 4
      for (const Id i : indices)
        *to++ = static_cast<T>(static_cast<Stored>(base + offsets[i & kPageMask]));
      return;
    }
    using Offset = Page::Offset<Stored>;
    std::array<const Offset*, kBlockRows> addresses;
    std::array<Offset, kBlockRows> bases;
    for (size_t done = 0; done < indices.size(); done += kBlockRows) {
      const Id* some = &indices[done];
      const size_t count = std::min<size_t>(kBlockRows, indices.size() - done);
      for (size_t k = 0; k < count; ++k) {
        const Id i = some[k] & ~(some[k] >> 31);
        bases[k] = static_cast<Offset>(pages[i >> kPageBits].base);
        addresses[k] = pages[i >> kPageBits].template Offsets<Stored>() + (i & kPageMask);
        Prefetch(addresses[k]);
      }
      for (size_t k = 0; k < count; ++k) bases[k] += *addresses[k];
      for (size_t k = 0; k < count; ++k) {
        const auto entry = static_cast<T>(static_cast<Stored>(bases[k]));
        out[done + k] = some[k] == kNone ? missing : entry;
      }
    }
  });
}

template <typename T>
void IntColumn::Write(int64_t first, std::span<const T> values) {
  ForEachPart(first, std::ssize(values), [&](int64_t at, int64_t count, int64_t done) {
    for (const int64_t step_mask : {0, -1}) {
      if (IsLine(&values[done], count, step_mask))
        return WriteLine(at, count, values[done], step_mask != 0);
    }
    Page& page = pages_[at >> kPageBits];
    FillIn(page);
    AsStored([&]<typename Stored>(Stored) {
      Shift<Stored>(&values[done], count, -page.base, page.Offsets<Stored>() + (at & kPageMask));
    });
  });
}

template <typename T>
void IntColumn::Scatter(std::span<const Id> indices, const T* values) {
  AsStored([=, this, pages = pages_.data()]<typename Stored>(Stored) {
    for (size_t k = 0; k < indices.size(); ++k) {
      constexpr size_t kAhead = 32;
      if (const Id later = indices[std::min(k + kAhead, indices.size() - 1)]; later != kNone)
        Prefetch(pages[later >> kPageBits].template Offsets<Stored>() + (later & kPageMask));
      const Id i = indices[k];
      if (i == kNone) continue;
      Page& page = pages[i >> kPageBits];
      if (page.IsShared()) [[unlikely]] {
        Set(i, values[k]);
      } else {
        page.Put<Stored>(i, values[k]);
      }
    }
  });
}

template void IntColumn::Scatter(std::span<const Id>, const Id*);
template void IntColumn::Scatter(std::span<const Id>, const int64_t*);
template void IntColumn::Read(int64_t, std::span<Id>) const;
template void IntColumn::Read(int64_t, std::span<int64_t>) const;
template void IntColumn::Gather(std::span<const Id>, Id, Id*) const;
template void IntColumn::Gather(std::span<const Id>, int64_t, int64_t*) const;
template void IntColumn::Write(int64_t, std::span<const Id>);
template void IntColumn::Write(int64_t, std::span<const int64_t>);

void IntColumn::WriteSequence(int64_t first, int64_t count, int64_t value) {
  ForEachPart(first, count, [&](int64_t at, int64_t part, int64_t done) {
    WriteLine(at, part, value + done, true);
  });
}

void IntColumn::WriteLine(int64_t first, int64_t count, int64_t value, bool counts_up) {
  Page& page = pages_[first >> kPageBits];
  const Page line = Line(value, counts_up);
  if (page.IsShared()) {
    if (count == kPageSize) return static_cast<void>(page = line);
    if ((count == 1 || page.Offsets<int32_t>() == line.offsets) && (*this)[first] == value) return;
  }
  FillIn(page);
  AsStored([&]<typename Stored>(Stored) {
    Shift<Stored>(line.Offsets<Stored>(), count, line.base - page.base,
                  page.Offsets<Stored>() + (first & kPageMask));
  });
}

void IntColumn::FillIn(Page& page) const {
  void* shared = page.Offsets<int32_t>();
  if (!Page{shared, 0}.IsShared()) return;
  void* own = std::memcpy(Allocate(page_bytes()), shared, page_bytes());
  if (!std::atomic_ref(page.offsets).compare_exchange_strong(shared, own))
    Free(own, page_bytes());  // another thread was first
}

void IntColumn::FillIn(int64_t begin, int64_t end) {
  ForEachPart(begin, end - begin,
              [&](int64_t at, int64_t, int64_t) { FillIn(pages_[at >> kPageBits]); });
}

int64_t IntColumn::bytes() const {
  return static_cast<int64_t>(page_bytes()) * std::ranges::count(pages_, false, &Page::IsShared);
}

void IntColumn::CopyFrom(const IntColumn& other) {
  pages_.reserve(other.pages_.size());
  for (const Page& page : other.pages_) {
    void* offsets = page.offsets;
    if (!page.IsShared()) offsets = std::memcpy(Allocate(page_bytes()), offsets, page_bytes());
    pages_.push_back({offsets, page.base});
  }
  size_ = other.size_;
}

void IntColumn::Grow(int64_t size, int64_t value) {
  if (size <= size_) return;
  if (size == size_ + 1 && (size_ & kPageMask) != 0) {  // as each late row does
    Set(size_, value);
    return static_cast<void>(++size_);
  }
  const int64_t in_last_page = std::min(size - size_, -size_ & kPageMask);
  if (in_last_page > 0) WriteLine(size_, in_last_page, value, false);
  pages_.resize((size + kPageMask) >> kPageBits, Line(value, false));
  size_ = size;
}

void IntColumn::Truncate(int64_t size) noexcept {
  size_ = std::min(size, size_);
  while (std::ssize(pages_) > (size_ + kPageMask) >> kPageBits) {
    if (!pages_.back().IsShared()) Free(pages_.back().offsets, page_bytes());
    pages_.pop_back();
  }
}

}  // namespace zipper::internal
