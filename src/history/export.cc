#include "history/export.h"

#include <algorithm>
#include <ranges>

#include "base/sort.h"

namespace zipper::internal {
namespace {

std::map<Id, std::vector<Id>> RepairsByKey(const Timelines* timelines) {
  std::map<Id, std::vector<Id>> found;
  for (Id repair = 0; timelines != nullptr && repair < timelines->repairs.size(); ++repair) {
    if (const Id key = timelines->repairs.key.IdAt(repair); key >= 0) found[key].push_back(repair);
  }
  return found;
}

std::span<const Id> RepairsOf(const std::map<Id, std::vector<Id>>& repairs, Id key) {
  const auto found = repairs.find(key);
  return found == repairs.end() ? std::span<const Id>() : found->second;
}

}  // namespace

Touched::Touched(const Timelines& timelines, const Journal& journal, Id keys)
    : first_new_node_(timelines.log.size()) {
  const std::vector<Step>& steps = journal.steps();
  if (steps.empty() || keys == 0) return;
  const auto add = [&](Id key, bool edited) {
    key ^= key >> 31;  // a node that was taken out still tells its key
    if (key >= keys) return;
    codes_.Push(static_cast<uint32_t>(key) << 1 | uint32_t{!edited});
    any_edited_ |= edited;
  };
  const Log& log = timelines.log;
  const Track& repairs = timelines.repairs;
  std::vector<const Chain*> owners(timelines.columns.size());
  for (const Chain* chain : std::initializer_list<const Chain*>{&log, &repairs}) {
    for (const auto& entry : chain->node_columns) owners[entry.first->number()] = chain;
  }
  for (const Step& step : std::views::reverse(steps)) {
    for (Id node = step.sizes.front(); node < first_new_node_; ++node)
      add(log.key.IdAt(node), node >= step.appended_end);
    first_new_node_ = step.sizes.front();
    for (const Cut& cut : step.cuts) {
      if (cut.track != Cut::kOfLog) continue;
      for (const Id node : cut.firsts) add(log.key.IdAt(node), true);
    }
    for (const Edit& edit : step.edits) {
      if (const Chain* chain = owners[edit.column]) add(chain->key.IdAt(edit.index), true);
    }
  }
  const auto position = std::ranges::find(timelines.chains, &repairs) - timelines.chains.begin();
  for (Id repair = steps.front().sizes[position]; repair < repairs.size(); ++repair)
    add(repairs.key.IdAt(repair), true);
  SortUnique(codes_);
  // Of a key's two codes, the edited one comes first.
  codes_.Resize(std::ranges::unique(codes_, {}, [](uint32_t code) { return code >> 1; }).begin() -
                codes_.begin());
}

Exporter::Exporter(const Timelines& after, const Timelines* before, int64_t commit)
    : after_(after),
      before_(before),
      commit_(static_cast<int32_t>(commit)),
      repairs_(RepairsByKey(&after)),
      repairs_before_(RepairsByKey(before)) {}

[[gnu::always_inline]] inline void Exporter::Sink::Add(const Entry& entry, Id row) {
  const Values& values = exporter_.after_.values;
  rows.entries.Push(entry);
  rows.entries.back().key = as_;
  rows.entries.back().commit = exporter_.commit_;
  for (int f = 0; f < values.families(); ++f)
    rows.parts.Push((entry.own >> f & 1) != 0 ? (*values.family(f))[values.Part(row, f)] : nullptr);
}

void Exporter::Sink::AddAll(Id key, Id as) {
  as_ = as;
  const std::span<const Id> repairs = RepairsOf(exporter_.repairs_, key);
  if (repairs.empty() && AddOnlyObservation(key)) return;
  if (!repairs.empty()) AddRepairs(repairs, {});
  ListObservations(exporter_.after_, repairs, key, 0, new_);
  Add(new_, repairs.empty());
}

// Most keys have just one, which needs no comparing.
bool Exporter::Sink::AddOnlyObservation(Id key) {
  const Log& log = exporter_.after_.log;
  const Id node = log.Head(key);
  if (node == kNone || log.Prev(node) != kNone || log.keep[node] != kWhole) return false;
  const Stamp stamp = log.StampOf(node);
  const Id row = log.row.IdAt(node);
  if (row == kAbsent || stamp.kind == RankKind::kLastWord) return false;
  Add(Entry::First(stamp, exporter_.after_.definition.all_families()), row);
  return true;
}

void Exporter::Sink::AddChanges(const Touched& touched, int64_t i, Id as) {
  as_ = as;
  const Id key = touched.key(i);
  // New rows are in the order of the input, so comparing one with the key's last is two misses.
  constexpr int kAhead = 12;
  const Log& log = exporter_.after_.log;
  if (const Id head = i + kAhead < touched.size() ? log.Head(touched.key(i + kAhead)) : kNone;
      head != kNone) {
    exporter_.after_.values.Prefetch(log.StateAfter(head));
    exporter_.after_.values.Prefetch(log.StateAfter(log.Prev(head)));
  }
  const std::span<const Id> repairs = RepairsOf(exporter_.repairs_, key);
  if (!touched.is_edited(i)) {
    ListObservations(exporter_.after_, repairs, key, touched.first_new_node(), new_);
    return Add(new_, repairs.empty());
  }
  const std::span<const Id> known = RepairsOf(exporter_.repairs_before_, key);
  AddRepairs(repairs, known);
  ListObservations(exporter_.after_, repairs, key, 0, new_);
  ListObservations(*exporter_.before_, known, key, 0, old_);
  AddEdits(!repairs.empty());
}

void Exporter::Sink::ListObservations(const Timelines& timelines, std::span<const Id> repairs,
                                      Id key, Id first_node, Events& out) {
  const Log& log = timelines.log;
  const Values& values = timelines.values;
  const FamilySet all = timelines.definition.all_families();
  nodes_.clear();
  Id earlier = log.Head(key);
  for (; earlier >= first_node; earlier = log.Prev(earlier)) nodes_.push_back(earlier);
  out.clear();
  Id previous = log.StateAfter(earlier);
  Id settled = previous;
  for (const Id node : std::views::reverse(nodes_)) {
    Stamp stamp = log.StampOf(node);
    // Such a rank is the number of a repair, which holds only in these timelines.
    if (stamp.kind == RankKind::kLastWord)
      stamp.rank = std::ranges::lower_bound(repairs, stamp.rank) - repairs.begin();
    if (!out.empty() && out.back().entry.time != stamp.time) settled = previous;
    const Id row = log.row.IdAt(node);
    const FamilySet change = values.Difference(previous, row) & all;
    const auto keep = static_cast<int32_t>(log.keep[node]);
    out.push_back(
        {{.time = stamp.time,
          .extra = stamp.rank,
          .own = row == kAbsent ? 0 : change,
          .difference = settled == previous ? change : values.Difference(settled, row) & all,
          .keep = keep,
          .rank_kind = stamp.kind,
          .absent = row == kAbsent},
         row,
         keep > kSilent ? log.given.IdAt(node) : kAbsent});
    previous = row;
  }
}

void Exporter::Sink::AddRepairs(std::span<const Id> repairs, std::span<const Id> known) {
  const Track& declared = exporter_.after_.repairs;
  const bool are_kept =
      known.size() <= repairs.size() &&
      std::ranges::equal(known, repairs.first(known.size()), [&](Id old, Id now) {
        return old == now && exporter_.before_->repairs.stop[old] == declared.stop[now];
      });
  if (!are_kept) Add({.kind = EntryKind::kDropRepairs}, kAbsent);
  for (const Id repair : repairs.subspan(are_kept ? known.size() : 0)) {
    const Id row = declared.row.IdAt(repair);
    Add({.time = declared.time[repair],
         .extra = declared.stop[repair],
         .own = row == kAbsent ? 0 : exporter_.after_.definition.all_families(),
         .kind = EntryKind::kRepair,
         .absent = row == kAbsent},
        row);
  }
}

// Replaces the part of the old list that differs from the new one.
void Exporter::Sink::AddEdits(bool is_repaired) {
  auto first = std::ranges::mismatch(new_, old_).in1;
  const auto first_old = old_.begin() + (first - new_.begin());
  auto [last, last_old] = std::mismatch(new_.rbegin(), std::make_reverse_iterator(first),
                                        old_.rbegin(), std::make_reverse_iterator(first_old));
  auto end = last.base();
  const auto time_of = [](const Event& event) { return event.entry.time; };
  // An added entry goes after the others of its time. For anything else, whole times are replaced.
  const bool removes = first_old != last_old.base();
  if (removes || (first != end && end != new_.end() && time_of(*end) == time_of(end[-1]))) {
    Period cut{INT64_MAX, kBeforeAll};
    for (const auto& events : {std::span(first, end), std::span(first_old, last_old.base())}) {
      if (events.empty()) continue;
      cut = {std::min(cut.start, time_of(events.front())),
             std::max(cut.stop, time_of(events.back()) + 1)};
    }
    Add({.time = cut.start, .extra = cut.stop, .kind = EntryKind::kCut}, kAbsent);
    first = std::ranges::lower_bound(new_, cut.start, {}, time_of);
    end = std::ranges::lower_bound(new_, cut.stop, {}, time_of);
  }
  Add({first, end}, end == new_.end() && !is_repaired);
}

void Exporter::Sink::Add(std::span<const Event> events, bool is_last) {
  const Timelines& timelines = exporter_.after_;
  for (const Event& event : events) {
    Add(event.entry, event.row);
    rows.entries.back().is_last = is_last;
    if (event.given == kAbsent) continue;
    Add({.time = event.entry.time,
         .own = timelines.values.Difference(event.row, event.given) &
                timelines.definition.all_families(),
         .kind = EntryKind::kGiven},
        event.given);
  }
}

}  // namespace zipper::internal
