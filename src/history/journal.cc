#include "history/journal.h"

#include <ranges>

#include "base/parallel.h"

namespace zipper::internal {
namespace {

void RevertCut(Timelines& timelines, const Cut& cut) {
  Chain& chain = cut.ChainIn(timelines);
  for (const Id node : cut.others) chain.key.Set(node, ~chain.key[node]);
  for (int64_t i = 0; i < cut.firsts.size(); ++i) {
    const Id node = cut.firsts[i];
    const Id key = ~chain.key.IdAt(node);
    chain.key.Set(node, key);
    chain.heads.Set(key, cut.heads[i]);
    if (cut.track != Cut::kOfLog && chain.Prev(node) != kNone)
      timelines.tracks[cut.track].stop.Set(chain.Prev(node), cut.stops[i]);
  }
}

void RevertAppends(Timelines& timelines, const Step& step) {
  Log& log = timelines.log;
  const Id first = step.sizes.front();
  const Id* first_versions = step.sizes.end() - timelines.tracks.size();
  ParallelRows(timelines.definition.threads, step.appended_end - first, [&](Task task) {
    for (auto node = static_cast<Id>(first + task.begin); node < first + task.end; ++node) {
      if (log.Prev(node) >= first) continue;  // not its key's first
      const Id key = log.key.IdAt(node);
      log.heads.Set(key, log.Prev(node));
      for (size_t t = 0; t < timelines.tracks.size(); ++t) {
        Track& track = timelines.tracks[t];
        Id last = track.Head(key);
        while (last >= first_versions[t]) last = track.Prev(last);
        track.heads.Set(key, last);
        if (last != kNone && track.stop[last] >= log.time[node])
          track.stop.Set(last, timelines.never());
      }
    }
  });
}

}  // namespace

Step& Journal::Begin(const Timelines& timelines) {
  Step step;
  step.totals = timelines.totals;
  for (const Chain* chain : timelines.chains) step.sizes.push_back(chain->size());
  step.appended_end = timelines.log.size();
  return steps_.emplace_back(std::move(step));
}

void Journal::Revert(Timelines& timelines) const noexcept {
  for (const Step& step : std::views::reverse(steps_)) {
    for (const Edit& edit : std::views::reverse(step.edits)) {
      timelines.columns[edit.column]->Set(edit.index, edit.old_value);
    }
    ParallelFor(timelines.definition.threads, std::ssize(step.cuts),
                [&](int64_t i) { RevertCut(timelines, step.cuts[i]); });
    RevertAppends(timelines, step);
    for (size_t i = 0; i < step.sizes.size(); ++i) timelines.chains[i]->Truncate(step.sizes[i]);
    timelines.totals = step.totals;
  }
}

}  // namespace zipper::internal
