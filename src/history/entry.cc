#include "history/entry.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"

namespace zipper::internal {
namespace {

// Applies the cuts among one key's entries and sorts the rest, and returns how many those are.
size_t Settle(std::span<const Entry> entries, std::span<int32_t> list) {
  std::map<Tick, Tick> cuts;  // of later entries; they do not overlap
  bool repairs_dropped = false;
  size_t first = list.size();
  for (size_t i = list.size(); i-- > 0;) {
    const Entry& entry = entries[list[i]];
    bool stays = false;
    if (entry.kind == EntryKind::kCut) {
      Period joined{entry.time, entry.extra};
      for (auto next = cuts.upper_bound(joined.stop);
           next != cuts.begin() && std::prev(next)->second >= joined.start;) {
        const auto [start, stop] = *--next;
        joined = {std::min(joined.start, start), std::max(joined.stop, stop)};
        next = cuts.erase(next);
      }
      cuts.emplace(joined.start, joined.stop);
    } else if (entry.kind == EntryKind::kDropRepairs) {
      repairs_dropped = true;
    } else if (entry.kind == EntryKind::kRepair) {
      stays = !repairs_dropped;
    } else {
      const auto next = cuts.upper_bound(entry.time);
      stays = next == cuts.begin() || std::prev(next)->second <= entry.time;
    }
    if (stays) list[--first] = list[i];
  }
  const std::span<int32_t> left = list.subspan(first);
  // Positions rise within a commit. An allocation that fails in std::stable_sort goes unreported.
  std::ranges::sort(left, {}, [&](int32_t i) {
    const Entry& entry = entries[i];
    return std::tuple(entry.kind == EntryKind::kRepair ? kBeforeAll : entry.time, entry.commit, i);
  });
  std::memmove(list.data(), left.data(), left.size_bytes());
  return left.size();
}

}  // namespace

Arrangement::Arrangement(std::span<const Entry> entries, std::span<const int64_t> layer_ends,
                         Id keys, int64_t last_commit)
    : order_(std::ssize(entries)), starts_(keys + 2, 0) {
  if (std::ssize(entries) > kMostIds) PastLimit("a key has at most {} changes", kMostIds);
  int32_t* next = starts_.data() + 1;
  for (const Entry& entry : entries) next[entry.key + 1] += entry.key == kNone ? 0 : 1;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  // Nearly always, each commit has only added to the end.
  Buffer<Tick> reached(keys);
  for (const Entry& entry : entries) {
    if (entry.key != kNone) reached[entry.key] = kBeforeAll;
  }
  Buffer<uint8_t> is_unsettled(keys, 0);
  bool any_unsettled = false;
  for (size_t layer = layer_ends.size(); layer-- > 0;) {
    for (int64_t i = layer == 0 ? 0 : layer_ends[layer - 1]; i < layer_ends[layer]; ++i) {
      const Entry& entry = entries[i];
      if (entry.key == kNone) continue;
      order_[next[entry.key]++] = static_cast<int32_t>(i);
      if (std::exchange(reached[entry.key], entry.time) <= entry.time &&
          entry.kind <= EntryKind::kGiven) {
        continue;
      }
      is_unsettled[entry.key] = 1;
      any_unsettled = true;
    }
  }
  if (!any_unsettled) return;
  int32_t* out = order_.data();
  for (Id key = 0; key < keys; ++key) {
    int32_t* first = order_.data() + starts_[key];
    int32_t* end = order_.data() + starts_[key + 1];
    starts_[key] = static_cast<int32_t>(out - order_.data());
    const auto move = [&](const int32_t* from, size_t count) {
      out = static_cast<int32_t*>(std::memmove(out, from, count * sizeof(int32_t))) + count;
    };
    if (is_unsettled[key] != 0) {
      int32_t* later =
          std::find_if(first, end, [&](int32_t i) { return entries[i].commit > last_commit; });
      move(first, Settle(entries, {first, later}));
      first = later;
    }
    move(first, end - first);
  }
  starts_[keys] = static_cast<int32_t>(out - order_.data());
}

}  // namespace zipper::internal
