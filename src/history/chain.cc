#include "history/chain.h"

#include <array>
#include <mutex>
#include <numeric>

#include "base/error.h"

namespace zipper::internal {

Id Chain::Extend(int64_t count, Tick at) {
  const Id first = size();
  const int64_t end = first + count;
  if (end > kMostIds) PastLimit("a table in memory holds at most {} changes", kMostIds);
  for (const auto& [column, value] : node_columns) column->Grow(end, column == &time ? at : value);
  const int64_t pages = (end + kPageMask) >> kPageBits;
  least.Grow(pages, INT64_MAX);
  most.Grow(pages, INT64_MIN);
  return first;
}

void Chain::Truncate(Id size) noexcept {
  for (const auto& entry : node_columns) entry.first->Truncate(size);
  for (IntColumn* bounds : {&least, &most}) bounds->Truncate((size + kPageMask) >> kPageBits);
}

void Chain::Widen(Id begin, Id end, Tick least_time, Tick most_time) {
  for (int64_t page = begin >> kPageBits; begin < end && page <= (end - 1) >> kPageBits; ++page) {
    least.Set(page, std::min(least[page], least_time));
    most.Set(page, std::max(most[page], most_time));
  }
}

Gap Chain::Walk(Id of_key, Tick at, int64_t at_rank, absl::FunctionRef<bool(Id)> later) const {
  Gap gap{Head(of_key), kNone};
  for (int64_t steps = 1; gap.before != kNone && later(gap.before); ++steps) {
    gap.after = gap.before;
    if (steps % kShortcutSteps == 0) {
      if (steps > kShortcutSteps) {
        const std::lock_guard lock(mutex_);
        shortcuts_[{of_key, time[gap.after], RankOf(gap.after)}] = gap.after;
      } else if (const Id found = FindShortcut(of_key, at, at_rank, later);
                 found != kNone && time[found] <= time[gap.after]) {
        gap.after = found;
      }
    }
    gap.before = Prev(gap.after);
  }
  return gap;
}

Id Chain::FindShortcut(Id of_key, Tick at, int64_t at_rank,
                       absl::FunctionRef<bool(Id)> later) const {
  std::shared_lock reading(mutex_);
  auto shortcut = shortcuts_.upper_bound({of_key, at, at_rank});
  while (shortcut != shortcuts_.end() && std::get<0>(shortcut->first) == of_key) {
    const Id node = shortcut->second;
    if (node >= size() || shortcut->first != std::tuple(key.IdAt(node), time[node], RankOf(node))) {
      const auto stale = shortcut->first;
      reading.unlock();
      {
        const std::lock_guard writing(mutex_);
        shortcuts_.erase(stale);
      }
      reading.lock();
      shortcut = shortcuts_.upper_bound(stale);
    } else if (later(node)) {
      return node;
    } else {
      shortcut = shortcuts_.upper_bound({of_key, at, INT64_MAX});  // its rank is of another kind
    }
  }
  return kNone;
}

void Track::FindAll(std::span<Id> keys, const Tick* times) const {
  constexpr int kStepsTogether = 8;
  std::array<Id, kBlockRows> versions;
  std::array<Id, kBlockRows> going;  // the versions still to check, and their rows
  std::array<int, kBlockRows> rows;
  std::array<Tick, kBlockRows> ticks;
  size_t count = keys.size();
  std::ranges::iota(rows, 0);
  heads.Gather<Id>(keys, kNone, going.data());
  for (int step = 0; step < kStepsTogether && count > 0; ++step) {
    time.Gather({going.data(), count}, kBeforeAll, ticks.data());
    for (size_t k = 0, checked = std::exchange(count, 0); k < checked; ++k) {
      const int i = rows[count] = rows[k];
      versions[i] = going[count] = going[k];
      count += ticks[k] > times[i] ? 1 : 0;
    }
    prev.Gather({going.data(), count}, kNone, going.data());
  }
  for (const int i : std::span(rows.data(), count)) versions[i] = Seek(keys[i], times[i]).before;
  stop.Gather({versions.data(), keys.size()}, kBeforeAll, ticks.data());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = ticks[i] > times[i] ? versions[i] : kNone;
}

Gap Log::Place(Id of_key, const Stamp& stamp) const {
  const bool ranked = stamp.kind != RankKind::kUnranked;
  const auto later = [&](Id node) {
    const Tick at = time[node];
    return at > stamp.time || (at == stamp.time && StampOf(node).Follows(stamp));
  };
  Gap gap = Walk(of_key, stamp.time, ranked ? stamp.rank : INT64_MAX, later);
  // A higher rank may lie before observations whose ranks are of another kind.
  for (Id node = gap.before; ranked && node != kNone && time[node] == stamp.time;
       node = Prev(node)) {
    if (later(node)) {
      gap = {Prev(node), node};
    } else if (StampOf(node).kind == stamp.kind) {
      break;
    }
  }
  return gap;
}

}  // namespace zipper::internal
