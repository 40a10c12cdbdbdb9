// One partition of the key index: a hash table from a tag to the numbers of the keys that have it.
#ifndef ZIPPER_INDEX_PARTITION_H_
#define ZIPPER_INDEX_PARTITION_H_

#include <bit>
#include <cstdint>
#include <span>

#include "base/int_column.h"
#include "base/memory.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace zipper::internal {

// Slots come eight to a cache line, and a full line overflows into the next. A probe is then one
// miss and, nearly always, no mispredicted branch.
class Partition {
 public:
  void Prefetch(uint32_t tag) const { internal::Prefetch(lines_.data() + Home(tag)); }

  // The key that most likely has this tag, from one line and with no branch: kNone if there is
  // surely none, and kUnsure if only Find() can tell.
  static constexpr Id kUnsure = -2;
  Id Guess(uint32_t tag) const {
    if (lines_.empty()) return kNone;
    const Line& line = lines_[Home(tag)];
    const unsigned slots = line.Match(tag);
    const Id key = line.keys[std::countr_zero(slots | 1U << (kSlots - 1))];
    const Id if_found = key - Id{key == kNone};
    const Id if_not = kNone - Id{line.tags[kSlots - 1] != 0};
    return if_not ^ ((if_found ^ if_not) & -Id{slots != 0});
  }
  void PrefetchOverflow(uint32_t tag) const { internal::Prefetch(lines_.data() + Next(Home(tag))); }

  // The slot of the first key with this tag that `matches`, or null.
  template <typename Matches>
  const Id* Find(uint32_t tag, const Matches& matches) const {
    if (lines_.empty()) return nullptr;
    for (int64_t at = Home(tag);; at = Next(at)) {
      const Line& line = lines_[at];
      for (unsigned slots = line.Match(tag); slots != 0; slots &= slots - 1) {
        const Id& key = line.keys[std::countr_zero(slots)];
        if (key != kNone && matches(key)) return &key;
      }
      if (line.tags[kSlots - 1] == 0) return nullptr;
    }
  }

  // Adds `key` unless one that `matches` is there, and returns whichever is there afterwards.
  // Reserve() must have made room.
  template <typename Matches>
  Id Insert(uint32_t tag, Id key, const Matches& matches) {
    Id* vacated = nullptr;
    for (int64_t at = Home(tag);; at = Next(at)) {
      Line& line = lines_[at];
      for (unsigned slots = line.Match(tag); slots != 0; slots &= slots - 1) {
        Id& known = line.keys[std::countr_zero(slots)];
        if (known == kNone) {
          vacated = &known;
        } else if (matches(known)) {
          return known;
        }
      }
      const unsigned empty = line.Match(0);
      if (empty == 0) continue;
      if (vacated != nullptr) return *vacated = key;
      ++used_;
      line.tags[std::countr_zero(empty)] = tag;
      return line.keys[std::countr_zero(empty)] = key;
    }
  }

  struct Entry {
    uint32_t tag;
    Id key;
  };
  // Adds the entries whose tags are surely new, which is nearly all, and leaves the others at the
  // front for Insert(). Returns how many those are. Reserve() must have made room.
  int64_t InsertUnlike(std::span<Entry> entries);

  // Gives a key another number, if it is there. kNone removes it.
  void Renumber(uint32_t tag, Id from, Id to) {
    if (const Id* slot = Find(tag, [&](Id key) { return key == from; }))
      *const_cast<Id*>(slot) = to;
  }

  void Reserve(int64_t more_keys);
  int64_t bytes() const { return lines_.size() * int64_t{sizeof(Line)}; }

 private:
  static constexpr int kSlots = 8;

  struct alignas(64) Line {
    // A bit for each slot that has this tag.
    unsigned Match(uint32_t tag) const {
#ifdef __SSE2__
      const __m128i wanted = _mm_set1_epi32(static_cast<int>(tag));
      const auto* halves = reinterpret_cast<const __m128i*>(tags);
      const __m128i equal =
          _mm_packs_epi32(_mm_cmpeq_epi32(halves[0], wanted), _mm_cmpeq_epi32(halves[1], wanted));
      return _mm_movemask_epi8(_mm_packs_epi16(equal, _mm_setzero_si128()));
#else
      unsigned slots = 0;
      for (int i = 0; i < kSlots; ++i) slots |= unsigned{tags[i] == tag} << i;
      return slots;
#endif
    }

    uint32_t tags[kSlots];
    Id keys[kSlots];  // kNone under a tag: the key was removed, and probes go on past it
  };

  static int64_t Home(uint32_t tag, int64_t lines) { return (int64_t{tag} * lines) >> 32; }
  int64_t Home(uint32_t tag) const { return Home(tag, lines_.size()); }
  int64_t Next(int64_t at) const { return at + 1 == lines_.size() ? 0 : at + 1; }

  Buffer<Line> lines_;
  int64_t used_ = 0;
};

}  // namespace zipper::internal

#endif  // ZIPPER_INDEX_PARTITION_H_
