#include "base/memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <new>
#include <ranges>
#include <vector>

#include "base/error.h"

namespace zipper::internal {
namespace {

// Sanitizers must see the bounds of each buffer.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif
constexpr size_t kSmallestPooledBytes = size_t{16} << 10;
constexpr size_t kCacheLineBytes = 64;
constexpr size_t kUnitBytes = size_t{4} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kUnitsPerPage = kHugePageBytes / kUnitBytes;
constexpr size_t kSmallestRegionBytes = size_t{16} << 20;
constexpr size_t kUsualRegionBytes = size_t{256} << 20;
// Past this much idle memory, the system is told that it may take it back.
constexpr size_t kMostHeldPages = (size_t{128} << 20) / kHugePageBytes;

size_t Units(size_t bytes) { return (bytes + kUnitBytes - 1) / kUnitBytes; }

// Huge pages that hold nothing, but need no fault to be used again.
struct IdlePages {
  size_t held = 0;
  size_t offered = 0;  // the system takes these if it runs short
};

// One mapping, handed out first-fit in units. A bitmap tracks them, so freeing allocates nothing.
class Region {
 public:
  Region(size_t least_bytes, IdlePages& idle)
      : pages_((least_bytes + kHugePageBytes - 1) / kHugePageBytes),
        taken_(pages_.size() * kUnitsPerPage / 64),
        idle_(idle) {
    // The spare huge page lets the region start on a boundary.
    mapping_ = mmap(nullptr, bytes() + kHugePageBytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    start_ =
        static_cast<char*>(mapping_) + (-reinterpret_cast<uintptr_t>(mapping_) % kHugePageBytes);
#ifdef MADV_HUGEPAGE
    madvise(start_, bytes(), MADV_HUGEPAGE);
#endif
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { munmap(mapping_, bytes() + kHugePageBytes); }

  size_t bytes() const { return pages_.size() * kHugePageBytes; }
  bool Holds(const void* memory) const { return memory >= start_ && memory < start_ + bytes(); }
  bool IsUnused() const {
    return std::ranges::all_of(pages_, [](const Page& page) { return page.state == kUntouched; });
  }

  void* Take(size_t units) {
    if (units >= smallest_refused_) return nullptr;
    const size_t end = taken_.size() * 64;
    size_t& hint = first_fit_[std::bit_width(units)];
    for (size_t first = Next(hint, false, end); first + units <= end;) {
      const size_t stop = Next(first, true, first + units);
      if (stop == first + units) {
        hint = first;
        Mark(first, units, true);
        return start_ + first * kUnitBytes;
      }
      first = Next(stop, false, end);
    }
    smallest_refused_ = units;
    return nullptr;
  }

  void Give(void* memory, size_t units) {
    const size_t first = (static_cast<char*>(memory) - start_) / kUnitBytes;
    Mark(first, units, false);
    for (size_t& hint : first_fit_) hint = std::min(hint, first);
    smallest_refused_ = SIZE_MAX;
  }

  // Offers the held pages to the system, and gives back outright those past the bound.
  void Trim(size_t most_offered) {
    for (size_t i = pages_.size(); i-- > 0;) {
      const bool too_many = idle_.offered + idle_.held > most_offered;
      if (pages_[i].state != kHeld && (pages_[i].state != kOffered || !too_many)) continue;
      char* page = start_ + i * kHugePageBytes;
      const bool offered = !too_many && madvise(page, kHugePageBytes, MADV_FREE) == 0;
      if (!offered) madvise(page, kHugePageBytes, MADV_DONTNEED);
      SetState(pages_[i], offered ? kOffered : kUntouched);
    }
  }

 private:
  enum State : uint8_t { kUntouched, kInUse, kHeld, kOffered };
  struct Page {
    size_t units_taken = 0;
    State state = kUntouched;
  };

  void SetState(Page& page, State state) {
    idle_.held += size_t{state == kHeld} - size_t{page.state == kHeld};
    idle_.offered += size_t{state == kOffered} - size_t{page.state == kOffered};
    page.state = state;
  }

  // The first unit in [unit, limit) whose bit is `taken`, or else `limit`.
  size_t Next(size_t unit, bool taken, size_t limit) const {
    for (; unit < limit; unit = (unit | 63) + 1) {
      const uint64_t word = (taken ? taken_[unit / 64] : ~taken_[unit / 64]) >> (unit % 64);
      if (word != 0) return std::min(limit, unit + std::countr_zero(word));
    }
    return limit;
  }

  void Mark(size_t unit, size_t units, bool taken) {
    while (units > 0) {
      const size_t count = std::min(units, 64 - unit % 64);
      taken_[unit / 64] ^= (~uint64_t{0} >> (64 - count)) << (unit % 64);
      Page& page = pages_[unit / kUnitsPerPage];
      page.units_taken += taken ? count : -count;
      SetState(page, page.units_taken == 0 ? kHeld : kInUse);
      unit += count;
      units -= count;
    }
  }

  std::vector<Page> pages_;
  std::vector<uint64_t> taken_;
  IdlePages& idle_;
  void* mapping_;
  char* start_;
  std::array<size_t, 64> first_fit_ = {};  // where to start looking, for each power of two
  size_t smallest_refused_ = SIZE_MAX;
};

class Pool {
 public:
  // Never destroyed: a host may free results while it exits.
  static Pool& Get() {
    static Pool* const pool = [] {
      auto* made = new Pool;
      const auto unlock = [] { Get().mutex_.unlock(); };
      pthread_atfork([] { Get().mutex_.lock(); }, unlock, unlock);
      return made;
    }();
    return *pool;
  }

  void* Take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    size_t mapped = 0;
    for (const auto& region : regions_) {
      if (void* memory = region->Take(Units(bytes))) return memory;
      mapped += region->bytes();
    }
    const size_t usual = std::clamp(4 * mapped, kSmallestRegionBytes, kUsualRegionBytes);
    return regions_.emplace_back(std::make_unique<Region>(std::max(bytes, usual), idle_))
        ->Take(Units(bytes));
  }

  void Give(void* memory, size_t bytes) noexcept {
    const std::lock_guard lock(mutex_);
    const auto owner =
        std::ranges::find_if(regions_, [&](const auto& region) { return region->Holds(memory); });
    (*owner)->Give(memory, Units(bytes));
    // Idle pages count as resident even once offered, so a limit bounds them too.
    const Budget* budget = Budget::current;
    const size_t allowed =
        budget == nullptr ? SIZE_MAX : budget->limit_bytes() / 4 / kHugePageBytes;
    if (idle_.held <= std::min(kMostHeldPages, allowed) && idle_.offered <= allowed) return;
    for (const auto& region : std::views::reverse(regions_))
      region->Trim(std::min(most_offered_, allowed / 2));
    std::erase_if(regions_, [](const auto& region) { return region->IsUnused(); });
  }

 private:
  // An eighth of the machine's memory.
  const size_t most_offered_ = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 8 / kHugePageBytes;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Region>>
      regions_;  // oldest first, whose pages are likeliest to be there
  IdlePages idle_;
};

}  // namespace

Budget::Budget(int64_t limit_bytes)
    : outer_(std::exchange(current, limit_bytes > 0 ? this : nullptr)), limit_bytes_(limit_bytes) {}

void Budget::Spend(int64_t bytes) {
  if (whole_ != nullptr) whole_->Spend(bytes);
  if (spent_bytes_.fetch_add(bytes) + bytes <= std::max(limit_bytes_, kLeastBytes)) return;
  Refund(bytes);
  has_run_out_ = true;
  Fail(
      absl::StatusCode::kResourceExhausted,
      "memory_limit is {} bytes, which is too little for this call. The work is divided by key, so "
      "it needs room for at least one key's rows and history, and a thousandth of the rest. "
      "A plan needs room for its whole bucket",
      limit_bytes_);
}

void* Allocate(size_t bytes) {
  if (bytes > size_t{1} << 60) throw std::bad_alloc();
  if (Budget* budget = Budget::current) budget->Spend(static_cast<int64_t>(bytes));
  if (kSanitized) return ::operator new(bytes, std::align_val_t{kCacheLineBytes});
  if (bytes >= kSmallestPooledBytes) return Pool::Get().Take(bytes);
  // Plain new is several times faster than aligned new, so the alignment is done here, with the
  // distance to the true start kept in the byte before.
  auto* start = static_cast<uint8_t*>(::operator new(bytes + kCacheLineBytes));
  const size_t skip = kCacheLineBytes - reinterpret_cast<uintptr_t>(start) % kCacheLineBytes;
  start[skip - 1] = static_cast<uint8_t>(skip);
  return start + skip;
}

void Free(void* memory, size_t bytes) noexcept {
  if (memory == nullptr) return;
  if (Budget* budget = Budget::current) budget->Refund(static_cast<int64_t>(bytes));
  if (kSanitized) return ::operator delete(memory, std::align_val_t{kCacheLineBytes});
  if (bytes >= kSmallestPooledBytes) return Pool::Get().Give(memory, bytes);
  auto* aligned = static_cast<uint8_t*>(memory);
  ::operator delete(aligned - aligned[-1]);
}

}  // namespace zipper::internal
