#include "history/forget.h"

#include <array>
#include <map>

#include "base/parallel.h"
#include "history/editor.h"

namespace zipper::internal {
namespace {

using KeyRepairs = std::map<Id, std::vector<Id>>;

// The pages that may have nodes in a period.
std::vector<Id> PagesIn(const Chain& chain, Period period) {
  std::vector<Id> pages;
  for (Id page = 0; page < chain.most.size(); ++page) {
    if (chain.most[page] >= period.start && chain.least[page] < period.stop) pages.push_back(page);
  }
  return pages;
}

// The nodes of one page that are in a period.
class PageInPeriod {
 public:
  // No page before `first_page` has a node that is in the period and was not taken out.
  PageInPeriod(const Chain& chain, Id page, Id first_page, Period period)
      : first_(static_cast<Id>(page * kPageSize)),
        size_(std::min<size_t>(kPageSize, chain.size() - first_)) {
    std::array<Tick, kPageSize> times;
    chain.key.Read<Id>(first_, {page_keys_.data(), size_});
    chain.prev.Read<Id>(first_, {previous_.data(), size_});
    chain.time.Read<Tick>(first_, {times.data(), size_});
    size_t count = 0;
    for (size_t i = 0, size = size_; i < size; ++i) {
      const Id key = page_keys_[i];
      const Id before = previous_[i];
      if (key < 0 || times[i] >= period.stop) continue;
      if (times[i] < period.start) {
        latest_before = std::max(latest_before, times[i]);
        continue;
      }
      page_keys_[i] = ~key;
      if (before >= first_page * kPageSize && chain.time[before] >= period.start) {
        others.Push(first_ + static_cast<Id>(i));
        continue;
      }
      nodes_[count] = first_ + static_cast<Id>(i);
      keys_[count] = key;
      previous_[count++] = before;
    }
    count_ = count;
  }

  // Those that are their key's first in the period, with their keys and the nodes before them.
  std::span<const Id> firsts() const { return {nodes_.data(), count_}; }
  std::span<const Id> keys() const { return {keys_.data(), count_}; }
  std::span<const Id> previous() const { return {previous_.data(), count_}; }

  // Leaves alone the nodes of the keys that pass a test.
  template <typename Test>
  void Spare(const Test& is_spared) {
    const auto spares = [&](Id node) {
      Id& key = page_keys_[node - first_];
      return is_spared(~key) && (key = ~key) >= 0;
    };
    others.Resize(std::ranges::remove_if(others, spares).begin() - others.begin());
    for (size_t i = 0, count = std::exchange(count_, 0); i < count; ++i) {
      if (spares(nodes_[i])) continue;
      nodes_[count_] = nodes_[i];
      keys_[count_] = keys_[i];
      previous_[count_++] = previous_[i];
    }
  }

  // Takes them out of their timelines, which the period ends. It changes nothing if it fails.
  void TakeOut(Chain& chain, Cut& cut) {
    Buffer<Id> taken;
    taken.Append(firsts());
    cut.heads.Resize(taken.size());
    chain.key.FillIn(first_, first_ + 1);
    chain.key.Write<Id>(first_, {page_keys_.data(), size_});
    cut.firsts = std::move(taken);
    cut.others = std::move(others);
    chain.heads.Gather(keys(), kNone, cut.heads.data());
    chain.heads.Scatter(keys(), previous_.data());
  }

  Buffer<Id> others;
  Tick latest_before = kBeforeAll;  // of the page's nodes before the period

 private:
  Id first_;
  size_t size_;
  size_t count_ = 0;
  std::array<Id, kPageSize> page_keys_;  // as they will be
  std::array<Id, kPageSize> nodes_;
  std::array<Id, kPageSize> keys_;
  std::array<Id, kPageSize> previous_;
};

KeyRepairs RepairsPast(const Track& repairs, Tick time) {
  KeyRepairs found;
  for (Id repair = 0; repair < repairs.size(); ++repair) {
    const Id key = repairs.key.IdAt(repair);
    if (key >= 0 && repairs.stop[repair] > time) found[key].push_back(repair);
  }
  return found;
}

// One page's part in a rollback.
struct PageCut {
  Id page;
  Id first_page;
  MergeReport counts = {};
  Tick latest_left = kBeforeAll;
  Buffer<Id> deleted = {};  // keys, in a page of the log
};

void CutLog(Log& log, Period period, const KeyRepairs& repaired, PageCut& part, Cut& cut) {
  PageInPeriod page(log, part.page, part.first_page, period);
  part.latest_left = page.latest_before;
  part.counts.keys_unchanged = std::ssize(page.keys());  // until a track shows otherwise
  if (!repaired.empty())
    part.counts.keys_unchanged -=
        std::ranges::count_if(page.keys(), [&](Id key) { return repaired.contains(key); });
  for (const std::span<const Id> nodes : {page.firsts(), std::span<const Id>(page.others)}) {
    std::array<Id, kPageSize> rows;
    log.row.Gather(nodes, kAbsent, rows.data());
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (rows[i] == kAbsent) part.deleted.Push(log.key.IdAt(nodes[i]));
    }
  }
  page.TakeOut(log, cut);
}

// What is left of a timeline folds to what is left of its versions, so nothing is refolded.
void CutTrack(Track& track, Period period, const KeyRepairs& repaired, PageCut& part, Cut& cut) {
  const Tick never = period.stop;
  PageInPeriod page(track, part.page, part.first_page, period);
  part.latest_left = page.latest_before;
  if (!repaired.empty()) page.Spare([&](Id key) { return repaired.contains(key); });
  const int64_t count = std::ssize(page.keys());
  cut.stops.Resize(count);
  page.TakeOut(track, cut);
  std::array<Tick, kPageSize> stops;
  track.stop.Gather<Tick>(cut.heads, kBeforeAll, stops.data());
  track.stop.Gather(page.previous(), kBeforeAll, cut.stops.data());
  MergeReport counts{.keys_unchanged = -count, .versions_dropped = count + cut.others.size()};
  for (int64_t i = 0; i < count; ++i) {
    const bool is_live = cut.stops[i] >= period.start;
    counts.versions_reopened += int{is_live};
    CountKey(stops[i] == never, is_live, true, counts);
    stops[i] = is_live ? never : cut.stops[i];
  }
  track.stop.Scatter(page.previous(), stops.data());
  if (cut.track == kMainTrack) part.counts = counts;
}

// Reopens the versions that were closed in the period, with none after them. Returns how many.
int64_t Reopen(Track& track, std::span<const Id> deleted, Period period, const KeyRepairs& repaired,
               Splicer& splicer) {
  std::array<Id, kPageSize> versions;
  std::array<Tick, kPageSize> stops;
  track.heads.Gather(deleted, kNone, versions.data());
  track.stop.Gather({versions.data(), deleted.size()}, kBeforeAll, stops.data());
  int64_t count = 0;
  for (size_t i = 0; i < deleted.size(); ++i) {
    // A key may be listed twice.
    if (stops[i] < period.start || track.stop[versions[i]] == period.stop ||
        repaired.contains(deleted[i]))
      continue;
    splicer.Set(track.stop, versions[i], period.stop);
    ++count;
  }
  return count;
}

}  // namespace

void Rollback(Timelines& timelines, Step& step, Tick time, MergeReport& report) {
  const Period period{time + 1, timelines.never()};
  const KeyRepairs repaired = RepairsPast(timelines.repairs, time);
  Log& log = timelines.log;

  std::vector<PageCut> parts;
  const auto add_pages = [&](const Chain& chain, int track) {
    const std::vector<Id> pages = PagesIn(chain, period);
    for (const Id page : pages) {
      parts.push_back({page, pages.front()});
      step.cuts.push_back({track});
    }
  };
  add_pages(log, Cut::kOfLog);
  const size_t log_pages = parts.size();
  for (int t = 0; t < std::ssize(timelines.tracks); ++t) add_pages(timelines.tracks[t], t);
  ParallelFor(log_pages > 1 ? timelines.definition.threads : 1, std::ssize(parts), [&](int64_t i) {
    Cut& cut = step.cuts[i];
    cut.track == Cut::kOfLog
        ? CutLog(log, period, repaired, parts[i], cut)
        : CutTrack(timelines.tracks[cut.track], period, repaired, parts[i], cut);
  });

  Splicer splicer(timelines, step);
  MergeReport counts;
  for (size_t i = 0; i < parts.size(); ++i) {
    AddCounts(parts[i].counts, counts);
    // The next rollback need not look at this page again, nor at the other chains' below.
    splicer.Set(step.cuts[i].ChainIn(timelines).most, parts[i].page, parts[i].latest_left);
  }
  for (const PageCut& part : std::span(parts).first(log_pages)) {
    for (Track& track : timelines.tracks) {
      const int64_t reopened = Reopen(track, part.deleted, period, repaired, splicer);
      if (&track != &timelines.tracks[kMainTrack]) continue;
      counts.versions_reopened += reopened;
      counts.keys_added += reopened;
      counts.keys_unchanged -= reopened;
    }
  }
  AddCounts(counts, report);
  timelines.totals.live_keys += counts.keys_added - counts.keys_removed;

  Editor editor(timelines, step, report);
  editor.RemoveMarks(period);
  for (const auto& [key, repairs] : repaired) {
    editor.CutRepairs(key, repairs, time);
    report.repairs_cut += std::ssize(repairs);
  }
  for (Chain* chain : timelines.chains) {
    for (const Id page : PagesIn(*chain, period)) splicer.Set(chain->most, page, time);
  }
  timelines.totals.horizon = std::min(timelines.totals.horizon, time);
}

void Retract(Timelines& timelines, Step& step, Period period, MergeReport& report) {
  std::vector<Id> keys;
  const std::vector<Id> pages = PagesIn(timelines.log, period);
  for (const Id page : pages) {
    const PageInPeriod found(timelines.log, page, pages.front(), period);
    keys.insert(keys.end(), found.keys().begin(), found.keys().end());
  }
  Editor editor(timelines, step, report);
  editor.ForEach(
      std::ssize(keys), [&](int64_t i) { return std::pair(keys[i], kAbsent); },
      [&](int64_t i) { editor.Retract(keys[i], period); });
  editor.RemoveMarks(period);
}

}  // namespace zipper::internal
