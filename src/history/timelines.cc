#include "history/timelines.h"

#include "base/error.h"
#include "base/parallel.h"

namespace zipper::internal {

Timelines::Timelines(const Definition& table, Values table_values)
    : definition(table),
      values(std::move(table_values)),
      log(table.axis),
      marks(table.axis),
      kept_columns(kSilent + 1),
      repairs(table.axis),
      overlay(table.axis),
      chains{&log, &marks, &repairs, &overlay} {
  for (size_t i = 0; i < table.tracks.size(); ++i)
    chains.push_back(&tracks.emplace_back(table.axis));
  for (Chain* chain : chains) {
    columns.insert(columns.end(), {&chain->heads, &chain->least, &chain->most});
    for (const auto& entry : chain->node_columns) columns.push_back(entry.first);
  }
  for (size_t i = 0; i < columns.size(); ++i) columns[i]->set_number(static_cast<int>(i));
  marks.heads.Grow(kInOrder + 1, kNone);
}

Timelines::Timelines(const Definition& table, const Timelines& other)
    : Timelines(table, Values(table, other.values)) {
  marks.heads.Truncate(0);
  for (size_t i = 0; i < columns.size(); ++i) columns[i]->CopyFrom(*other.columns[i]);
  kept_columns = other.kept_columns;
  totals = other.totals;
}

void Timelines::CheckSeal(Tick time) const {
  if (time >= seal) return;
  Refuse("the write reaches {}, but the table is archived and sealed before {}",
         definition.axis.Format(time), definition.axis.Format(seal));
}

void Timelines::GrowKeys(Id count) {
  const Id first = keys();
  if (count <= first) return;
  overlay.heads.Grow(count, kNone);
  for (Track& track : tracks) track.heads.Grow(count, kNone);
  log.heads.Grow(count, kNone);
  // Linking and cutting, which must not fail, rely on these having their memory.
  ParallelRows(count - first > 8 * kTaskRows ? definition.threads : 1, count - first,
               [&](Task task) {
                 log.heads.FillIn(first + task.begin, first + task.end);
                 for (Track& track : tracks)
                   track.heads.FillIn(first + task.begin, first + task.end);
               });
}

void Timelines::TruncateKeys(Id count) noexcept {
  for (Chain* chain : chains) {
    if (chain != &marks) chain->heads.Truncate(count);
  }
}

Id Timelines::StateAt(Id key, Tick time) const {
  const Id repaired = overlay.Find(key, time);
  return repaired != kNone ? repairs.row.IdAt(overlay.row[repaired])
                           : log.StateAfter(log.Seek(key, time).before);
}

Tick Timelines::NextMark(Id kind, Tick time) const {
  const Id next = marks.Seek(kind, time).after;
  return next == kNone ? never() : marks.time[next];
}

Tick Timelines::LastSnapshot() const {
  const Id last = marks.Head(kSnapshots);
  return last == kNone ? kBeforeAll : marks.time[last];
}

Tick Timelines::LatestKnown(Id key) const {
  Tick latest = LastSnapshot();
  if (const Id last = log.Head(key); last != kNone) latest = std::max(latest, log.time[last]);
  if (const Id last = overlay.Head(key); last != kNone)
    latest = std::max(latest, overlay.stop[last]);
  return latest;
}

Tick Timelines::LastSpokenOf(Id key) const {
  Id node = log.Head(key);
  while (node != kNone && log.keep[node] == kSilent) node = log.Prev(node);
  Tick latest = node == kNone ? kBeforeAll : log.time[node];
  if (const Id mark = ImpliedSnapshot(key, marks.Head(kSnapshots), latest); mark != kNone)
    latest = marks.time[mark];
  if (const Id last = overlay.Head(key); last != kNone)
    latest = std::max(latest, overlay.stop[last]);
  return latest;
}

Id Timelines::ImpliedSnapshot(Id key, Id mark, Tick earliest) const {
  for (; mark != kNone && marks.time[mark] >= earliest; mark = marks.Prev(mark)) {
    const Id node = log.Seek(key, marks.time[mark]).before;
    if (node == kNone || log.time[node] < marks.time[mark]) return mark;
  }
  return kNone;
}

int Timelines::NumberOf(const KeptColumns& columns_kept) {
  if (!std::ranges::contains(columns_kept, true)) return kWhole;
  const auto found = std::ranges::find(kept_columns, columns_kept);
  if (found != kept_columns.end()) return static_cast<int>(found - kept_columns.begin());
  kept_columns.push_back(columns_kept);
  return static_cast<int>(kept_columns.size()) - 1;
}

Id Timelines::Derive(int keep, Id given, Id previous, Id likely) {
  if (keep == kSilent) return values.Equal(likely, previous) ? likely : previous;
  return values.Coalesce(given, previous, kept_columns[keep], likely);
}

}  // namespace zipper::internal
