#include "history/restore.h"

#include <array>

#include "base/error.h"
#include "base/parallel.h"
#include "history/editor.h"
#include "history/new_nodes.h"

namespace zipper::internal {
namespace {

// Restores one slice. Until the values are read, a node's row is the number of a state: for each
// family, the entry that brings its values.
class Restorer {
 public:
  Restorer(Timelines& timelines, const Window& window, const EntrySlice& slice);

  void Place();
  void Write();
  void RebuildRepaired(Editor& editor) const;

 private:
  using Sources = std::array<int32_t, kMostGroups + 4>;
  static constexpr Id kAnyRow = INT32_MAX;  // a count has no use for states
  struct Repaired {
    Id key;
    int64_t first;
    int64_t count;
  };

  void PlanLoneKeys(Id first, Id end);
  void PlanKey(Id key, std::span<const int32_t> list);
  Id AddState(Sources& sources, const Entry& entry, int32_t position);
  void AddObservation(Id key, const Entry& entry, Id state, bool is_first);
  void FoldTracks(Id key, const Entry& entry, Id state);
  void WantShownVersions();
  // Returns the row of each state.
  template <typename Count>
  Buffer<Id> ReadStates(Count families);
  void ReadValues();

  Timelines& timelines_;
  const Definition& table_;
  const Window& window_;
  const int families_;
  const EntrySlice& slice_;  // only while it is being made
  std::span<const Entry> entries_;
  Buffer<int32_t> states_;
  Buffer<uint8_t> is_wanted_;  // by state
  NewNodes log_{0};
  Buffer<int64_t> rank_;
  Buffer<Id> kind_;
  Buffer<Id> keep_;
  Buffer<Id> given_;
  NewVersions repairs_{0};
  std::vector<Repaired> repaired_;
  std::vector<NewVersions> tracks_;
  Period times_{INT64_MAX, kBeforeAll};  // the least and the greatest
  int64_t live_keys_ = 0;
};

Restorer::Restorer(Timelines& timelines, const Window& window, const EntrySlice& slice)
    : timelines_(timelines),
      table_(timelines.definition),
      window_(window),
      families_(timelines.values.families()),
      slice_(slice),
      entries_(slice.entries) {
  const Arrangement arrangement(entries_, slice.layer_ends, slice.keys);
  const int64_t most = slice.entries.size() + slice.lone_count;
  const int64_t repairs = std::ranges::count(entries_, EntryKind::kRepair, &Entry::kind);
  if (repairs > 0) repairs_ = NewVersions(repairs);
  if (repairs > 0 || window.use == Window::kWrite) {
    log_ = NewNodes(most);
    rank_ = Buffer<int64_t>(most, 0);
    kind_ = Buffer<Id>(most, static_cast<Id>(RankKind::kUnranked));
    keep_ = Buffer<Id>(most, kWhole);
    given_ = Buffer<Id>(most, 0);
  }
  tracks_.reserve(table_.tracks.size());
  for (size_t t = 0; t < table_.tracks.size(); ++t) tracks_.emplace_back(most);
  states_.Reserve(most * families_);
  is_wanted_.Reserve(most);
  const int32_t* lone = slice.lone_places.data();
  for (Id key = 0; key < slice.keys; ++key) {
    const Id first = key;
    while (slice.lone_count > 0 && key < slice.keys && lone[key] != kNone) ++key;
    if (key > first) PlanLoneKeys(first, key);
    if (key < slice.keys) PlanKey(slice.first_key + key, arrangement.Of(key));
  }
  if (window.use == Window::kRead) WantShownVersions();
  ReadValues();
}

// Each has one observation, which opens a version in every track.
void Restorer::PlanLoneKeys(Id first, Id end) {
  const Id count = end - first;
  const Tick* times = &slice_.lone_times[first];
  const bool has_states = window_.use != Window::kCount;
  const Id first_state = has_states ? static_cast<Id>(is_wanted_.size()) : kAnyRow;
  if (has_states) {
    int32_t* sources = states_.Extend(int64_t{count} * families_);
    for (int64_t f = 0, families = families_; f < families; ++f) {
      for (Id i = 0; i < count; ++i) sources[i * families + f] = slice_.lone_places[first + i];
    }
    std::fill_n(is_wanted_.Extend(count), count, uint8_t{window_.use == Window::kWrite});
  }
  const auto draft = [&, first_key = slice_.first_key + first](NewNodes& nodes) {
    const int64_t at = std::exchange(nodes.count, nodes.count + count);
    for (Id i = 0; i < count; ++i)
      nodes.Draft(at + i, first_key + i, kNone, times[i], first_state + (has_states ? i : 0));
    return at;
  };
  for (NewVersions& track : tracks_)
    std::fill_n(&track.stop[draft(track)], count, timelines_.never());
  if (window_.use == Window::kWrite) draft(log_);
  Period reached = times_;
  for (const Tick time : std::span(times, count))
    reached = {std::min(reached.start, time), std::max(reached.stop, time)};
  times_ = reached;
  live_keys_ += count;
}

void Restorer::PlanKey(Id key, std::span<const int32_t> list) {
  Sources sources;
  const auto clear = [&] { std::fill_n(sources.begin(), families_, kNone); };
  const int64_t first_repair = repairs_.count;
  for (; !list.empty() && entries_[list[0]].kind == EntryKind::kRepair; list = list.subspan(1)) {
    const Entry& entry = entries_[list[0]];
    clear();
    const Id state = entry.absent ? kAbsent : AddState(sources, entry, list[0]);
    if (state != kAbsent) is_wanted_[state] = 1;
    repairs_.stop[repairs_.count] = entry.extra;
    repairs_.Draft(repairs_.count++, key, kNone, entry.time, state);
    times_ = {std::min(times_.start, entry.time), std::max(times_.stop, entry.extra)};
  }
  // Repairs are laid over the values themselves, so such a key is folded once they are all there.
  const bool is_repaired = repairs_.count > first_repair;
  if (is_repaired) repaired_.push_back({key, first_repair, repairs_.count - first_repair});
  const bool needs_log = is_repaired || window_.use == Window::kWrite;

  // A write needs only the last observation before its period, and those that follow.
  size_t first = 0;
  for (size_t i = 1; window_.use == Window::kWrite && !is_repaired && i < list.size() &&
                     entries_[list[i]].time < window_.period.start;
       ++i) {
    if (entries_[list[i]].kind == EntryKind::kObservation) first = i;
  }
  clear();
  Id state = kAbsent;
  for (size_t i = 0; i < list.size(); ++i) {
    const Entry& entry = entries_[list[i]];
    if (entry.kind != EntryKind::kObservation) continue;
    if (entry.absent) {
      clear();
      state = kAbsent;
    } else if (entry.own != 0 || state == kAbsent) {
      state = window_.use == Window::kCount && !is_repaired ? kAnyRow
                                                            : AddState(sources, entry, list[i]);
    }
    if (i < first) continue;
    times_ = {std::min(times_.start, entry.time), std::max(times_.stop, entry.time)};
    const bool has_given = i + 1 < list.size() && entries_[list[i + 1]].kind == EntryKind::kGiven;
    if (needs_log) {
      AddObservation(key, entry, state, i == first);
      if (entry.rank_kind == RankKind::kLastWord) rank_[log_.count - 1] += first_repair;
      if (has_given && window_.use == Window::kWrite) {
        Sources given = sources;
        is_wanted_[given_[log_.count - 1] = AddState(given, entries_[list[i + 1]], list[i + 1])] =
            1;
        keep_[log_.count - 1] = entry.keep;
      }
    }
    const size_t next = i + (has_given ? 2 : 1);
    if (!is_repaired && (next >= list.size() || entries_[list[next]].time != entry.time))
      FoldTracks(key, entry, state);
  }
  live_keys_ += state != kAbsent && !is_repaired ? 1 : 0;
}

Id Restorer::AddState(Sources& sources, const Entry& entry, int32_t position) {
  for (int f = 0; f < families_; ++f) {
    if ((entry.own >> f & 1) != 0) sources[f] = slice_.PlaceOf(position);
    states_.Push(sources[f]);
  }
  is_wanted_.Push(0);
  return static_cast<Id>(is_wanted_.size() - 1);
}

void Restorer::AddObservation(Id key, const Entry& entry, Id state, bool is_first) {
  const int64_t node = log_.count++;
  log_.Draft(node, key, is_first ? kNone : NewNodes::Unplaced(node - 1), entry.time, state);
  rank_[node] = entry.extra;
  kind_[node] = static_cast<Id>(entry.rank_kind);
  keep_[node] = entry.keep == kSilent ? kSilent : kWhole;
  if (state != kAbsent) is_wanted_[state] = 1;
}

void Restorer::FoldTracks(Id key, const Entry& entry, Id state) {
  const Tick never = timelines_.never();
  for (size_t t = 0; t < tracks_.size(); ++t) {
    NewVersions& track = tracks_[t];
    const int64_t last = track.count - 1;
    const bool has_any = last >= 0 && track.key[last] == key;
    const FoldStep step(has_any && track.stop[last] == never, state,
                        (entry.difference & table_.tracks[t]) != 0);
    if (step.closes) track.stop[last] = entry.time;
    if (!step.opens) continue;
    track.stop[track.count] = never;
    track.Draft(track.count++, key, has_any ? NewNodes::Unplaced(last) : kNone, entry.time, state);
  }
}

void Restorer::WantShownVersions() {
  const Tick start = window_.period.start;
  const Tick stop = window_.period.stop;
  const bool one_end = window_.one_end;
  for (int t = 0; t < std::ssize(tracks_); ++t) {
    const NewVersions& track = tracks_[t];
    // These give values to versions of other tracks, which may reach beyond the period.
    const bool all = t == table_.overwritten_track || t == table_.fixed_track;
    // Plain pointers, since a store of a byte might change any member.
    const Tick* starts = track.time.data();
    const Tick* stops = track.stop.data();
    const Id* states = track.row.data();
    uint8_t* is_wanted = is_wanted_.data();
    for (int64_t i = 0, count = track.count; i < count; ++i) {
      const auto covers = [&](Tick time) { return (starts[i] <= time) & (time < stops[i]); };
      const int shown =
          one_end ? covers(start) ^ covers(stop - 1) : (starts[i] < stop) & (stops[i] > start);
      is_wanted[states[i]] |= static_cast<uint8_t>(int{all} | shown);
    }
  }
}

template <typename Count>
Buffer<Id> Restorer::ReadStates(Count families) {
  Values& values = timelines_.values;
  Buffer<Id> rows(is_wanted_.size(), 0);  // a state that nothing shows stands for any row
  Buffer<Id> wanted_states(rows.size() + 1);
  int64_t count = 0;
  for (Id state = 0; state < rows.size(); ++state) {
    wanted_states[count] = state;
    count += is_wanted_[state];
  }
  if (count == 0) return rows;

  Buffer<Id> parts(count * families);  // their places at first
  Buffer<FamilySet> wanted(slice_.entries.size() + slice_.lone_count, 0);
  for (int64_t i = 0; i < count; ++i) {
    for (int f = 0; f < families; ++f) {
      const Id place = parts[i * families + f] = states_[int64_t{wanted_states[i]} * families + f];
      if (place != kNone) wanted[place] |= FamilySet{1} << f;
    }
  }
  Buffer<Id> stored(wanted.size() * families);
  slice_.StoreParts(wanted, values, stored.data());
  for (int f = 0; f < families; ++f) {
    RowStore& store = *values.family(f);
    Id nulls = kNone;
    for (int64_t i = 0; i < count; ++i) {
      Id& part = parts[i * families + f];
      if (part == kNone && nulls == kNone) nulls = store.Append(store.layout().null_row(), 1);
      part = part == kNone ? nulls : stored[int64_t{part} * families + f];
    }
  }
  Buffer<Id> joined(count);
  values.Join(parts, joined.data());
  for (int64_t i = 0; i < count; ++i) rows[wanted_states[i]] = joined[i];
  return rows;
}

void Restorer::ReadValues() {
  const Buffer<Id> rows =
      families_ == 1 ? ReadStates(std::integral_constant<int, 1>()) : ReadStates(families_);
  const auto resolve = [&](NewNodes& nodes) {
    for (Id& row : First(nodes.row, nodes.count))
      row = row == kAbsent ? kAbsent : row == kAnyRow ? 0 : rows[row];
  };
  resolve(log_);
  resolve(repairs_);
  for (NewVersions& track : tracks_) resolve(track);
  for (int64_t node = 0; node < log_.count; ++node) {
    if (keep_[node] > kSilent) given_[node] = rows[given_[node]];
  }
  states_ = {};
}

void Restorer::Place() {
  const auto place = [&](Chain& chain, NewNodes& nodes) {
    nodes.first = chain.Extend(nodes.count, times_.start);
    chain.Widen(nodes.first, chain.size(), times_.start, times_.stop);
  };
  place(timelines_.log, log_);
  place(timelines_.repairs, repairs_);
  for (size_t t = 0; t < tracks_.size(); ++t) place(timelines_.tracks[t], tracks_[t]);
  timelines_.totals.live_keys += live_keys_;
  timelines_.totals.horizon = std::max(timelines_.totals.horizon, times_.stop);
}

void Restorer::Write() {
  Log& log = timelines_.log;
  for (int64_t node = 0; !repaired_.empty() && node < log_.count; ++node) {
    if (kind_[node] == static_cast<Id>(RankKind::kLastWord)) rank_[node] += repairs_.first;
  }
  log_.WriteTo(log);
  log_.Write(rank_, log.rank);
  log_.Write(kind_, log.kind);
  log_.Write(keep_, log.keep);
  log_.Write(given_, log.given);
  log_.Link(log);
  repairs_.WriteTo(timelines_.repairs);
  for (size_t t = 0; t < tracks_.size(); ++t) {
    tracks_[t].WriteTo(timelines_.tracks[t]);
    if (window_.use != Window::kCount) tracks_[t].Link(timelines_.tracks[t]);
  }
}

void Restorer::RebuildRepaired(Editor& editor) const {
  for (const auto [key, first, count] : repaired_)
    editor.Rebuild(key, static_cast<Id>(repairs_.first + first), static_cast<Id>(count));
}

// An editor whose work is never taken back.
template <typename Work>
void WithEditor(Timelines& timelines, const Work& work) {
  Step step;
  MergeReport report;
  Editor editor(timelines, step, report);
  work(editor);
}

}  // namespace

void Restore(Timelines& timelines, const Window& window, int64_t slices,
             absl::FunctionRef<std::unique_ptr<EntrySlice>(int64_t)> read) {
  const int threads = timelines.definition.threads;
  // A few at a time, so that their plans use the same memory again.
  const int64_t at_once = int64_t{4} * threads;
  for (int64_t first = 0; first < slices; first += at_once) {
    std::vector<std::optional<Restorer>> parts(std::min(at_once, slices - first));
    ParallelFor(threads, std::ssize(parts), [&](int64_t i) {
      StopIfAsked();
      parts[i].emplace(timelines, window, *read(first + i));
    });
    for (auto& part : parts) part->Place();
    ParallelFor(threads, std::ssize(parts), [&](int64_t i) { parts[i]->Write(); });
    WithEditor(timelines, [&](Editor& editor) {
      for (const auto& part : parts) part->RebuildRepaired(editor);
    });
  }
}

void RestoreMarks(Timelines& timelines, std::span<const Mark> marks) {
  WithEditor(timelines, [&](Editor& editor) {
    for (const Mark& mark : marks) editor.AddMark(mark);
  });
}

}  // namespace zipper::internal
