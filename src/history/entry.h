// Timelines in the form that files hold: a list of entries for each key, to which each commit adds.
// Versions are not kept. Each observation says what differs from the one before, so they follow
// with no look at the values.
#ifndef ZIPPER_HISTORY_ENTRY_H_
#define ZIPPER_HISTORY_ENTRY_H_

#include <span>
#include <utility>
#include <vector>

#include "history/timelines.h"

namespace zipper::internal {

enum class EntryKind : uint8_t {
  kObservation,
  kGiven,  // the row as it came, for the observation before, which kept some of its nulls
  kRepair,
  kCut,          // takes away the earlier observations from `time` until `extra`
  kDropRepairs,  // takes away the earlier repairs
};

struct Entry {
  bool operator==(const Entry&) const = default;

  // A whole observation of a key that has no other.
  static Entry First(const Stamp& at, FamilySet families) {
    return {.time = at.time,
            .extra = at.rank,
            .own = families,
            .difference = families,
            .rank_kind = at.kind,
            .is_last = true};
  }

  // Whether it is an observation with no rank that brings all of its values.
  bool IsPlain(FamilySet families) const {
    return (std::to_underlying(kind) | std::to_underlying(rank_kind) | extra | keep |
            int{absent}) == 0 &&
           own == families;
  }

  Id key = kNone;
  int32_t commit = 0;  // 0 once it has expired
  Tick time = 0;
  int64_t extra = 0;  // an observation's rank, or where a repair or a cut stops
  // The families whose values it brings. For an observation, the others are as in the one before,
  // or else null.
  FamilySet own = 0;
  FamilySet difference = 0;  // from the key's state at the close of the time before
  int32_t keep = kWhole;
  EntryKind kind = EntryKind::kObservation;
  RankKind rank_kind = RankKind::kUnranked;
  bool absent = false;
  // Nothing earlier in the list is a repair or lies later in time, so a search may stop here.
  bool is_last = false;
};

// Entries in the order of their keys, with the values that they bring.
struct EntryRows {
  Buffer<Entry> entries;
  Buffer<const uint8_t*> parts;  // for each entry, one for each family; set where it is its own
};

// The entries of some keys that count, key by key: repairs first, then observations by time.
class Arrangement {
 public:
  // `entries` are in layers that end at `layer_ends`, newest first, and within one each key's are
  // oldest first. Their keys are below `keys`, or kNone to leave them out. Only cuts of commits up
  // to `last_commit` are applied, and the entries of later ones follow as they are.
  Arrangement(std::span<const Entry> entries, std::span<const int64_t> layer_ends, Id keys,
              int64_t last_commit = INT64_MAX);

  // Positions in `entries`.
  std::span<const int32_t> Of(Id key) const {
    return {order_.data() + starts_[key], order_.data() + starts_[key + 1]};
  }

 private:
  Buffer<int32_t> order_;
  Buffer<int32_t> starts_;
};

// What a call needs of its keys' timelines.
struct Window {
  enum Use { kWrite, kRead, kCount };  // a count needs no values

  // Whether nothing earlier in its key's list matters, given that nothing later in it has touched
  // this entry's time or an earlier one.
  bool BeginsAt(const Entry& entry, const Definition& table) const {
    if (entry.kind != EntryKind::kObservation || !entry.is_last) return false;
    if (!entry.absent && entry.own != table.all_families()) return false;
    if (use == kWrite) return entry.time < period.start;
    return !whole_past && entry.time <= period.start &&
           (entry.absent || (entry.difference & table.tracks[kMainTrack]) != 0);
  }

  Use use = kRead;
  Period period = {kBeforeAll, INT64_MAX};  // that it writes to, or whose versions it shows
  bool whole_past = false;                  // what it shows depends on earlier versions too
  bool one_end =
      false;  // it shows only versions that cover one end of the period and not the other
};

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_ENTRY_H_
