#include "query/reads.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "column/input_stream.h"
#include "merge/binding.h"
#include "merge/controls.h"
#include "query/projection.h"

namespace zipper::internal {
namespace {

// Joins runs into one buffer.
Buffer<Id> Join(const std::vector<Buffer<Id>>& runs, int threads) {
  std::vector<int64_t> starts = {0};
  for (const Buffer<Id>& run : runs) starts.push_back(starts.back() + run.size());
  Buffer<Id> all(starts.back());
  ParallelFor(all.size() > 64 * kTaskRows ? threads : 1, std::ssize(runs),
              [&](int64_t i) { std::ranges::copy(runs[i], all.begin() + starts[i]); });
  return all;
}

// T is as wide as the table's times.
template <typename T>
void ScanPage(const Track& track, int64_t page, Period period, Buffer<Id>& out) {
  if (track.least[page] >= period.stop || track.least[page] > track.most[page]) return;
  const auto first = static_cast<Id>(page * kPageSize);
  const size_t count = std::min<int64_t>(kPageSize, track.size() - first);
  std::array<Id, kPageSize> keys;
  std::array<T, kPageSize> starts;
  std::array<T, kPageSize> stops;
  track.key.Read<Id>(first, {keys.data(), count});
  track.time.Read<T>(first, {starts.data(), count});
  track.stop.Read<T>(first, {stops.data(), count});
  const auto after = static_cast<T>(std::max<Tick>(period.start, std::numeric_limits<T>::min()));
  const auto before = static_cast<T>(period.stop);
  // The test is a loop of its own so that it is vectorized, and the choice so that it has no
  // branch.
  for (size_t i = 0; i < count; ++i)
    keys[i] = (keys[i] >= 0) & (starts[i] < before) & (stops[i] > after);
  Id* chosen = out.Extend(static_cast<int64_t>(count));
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    *chosen = first + static_cast<Id>(i);
    chosen += keys[i];
  }
  out.Resize(chosen - out.begin());
}

Buffer<Id> VersionsIn(const Bucket& bucket, const Track& track, Period period,
                      const ReadOptions& options) {
  const Definition& table = bucket.definition();
  const Buffer<Id> keys =
      options.keys ? ChosenKeys(bucket, options.keys->stream().Read(), "keys=") : Buffer<Id>();
  const int64_t count = options.keys ? keys.size() : track.size();
  std::vector<Buffer<Id>> runs(TaskCount(count));
  ParallelRows(table.threads, count, [&](Task task) {
    Buffer<Id>& run = runs[task.index];
    if (!options.keys) {
      run.Reserve(task.end - task.begin);
      for (int64_t page = task.begin >> kPageBits; page * kPageSize < task.end; ++page) {
        table.axis.wide() ? ScanPage<int64_t>(track, page, period, run)
                          : ScanPage<int32_t>(track, page, period, run);
      }
      return;
    }
    for (const Id key : std::span(&keys[task.begin], task.end - task.begin)) {
      const int64_t first = run.size();
      for (Id version = track.Seek(key, period.stop - 1).before;
           version != kNone && track.stop[version] > period.start; version = track.Prev(version)) {
        run.Push(version);
      }
      std::reverse(run.begin() + first, run.end());
    }
  });
  return Join(runs, table.threads);
}

// Puts in `out` those of a block of versions that do not cover a time.
std::span<Id> NotCovering(const Track& track, Tick time, std::span<const Id> versions, Id* out) {
  std::array<Tick, kBlockRows> starts;
  std::array<Tick, kBlockRows> stops;
  track.time.Gather(versions, kBeforeAll, starts.data());
  track.stop.Gather(versions, kBeforeAll, stops.data());
  size_t count = 0;
  for (size_t i = 0; i < versions.size(); ++i) {
    out[count] = versions[i];
    count += size_t{starts[i] > time} | size_t{stops[i] <= time};
  }
  return {out, count};
}

bool ShowSame(const Timelines& timelines, Id a, Id b) {
  for (int family = 0; family < timelines.values.families(); ++family) {
    const RowStore& store = *timelines.values.family(family);
    const auto shown = [&](Id version) {
      return store[ShownPart(timelines, timelines.tracks[kMainTrack], version, family)];
    };
    if (!store.layout().Equal(shown(a), shown(b))) return false;
  }
  return true;
}

std::shared_ptr<Selection> Lookup(const Bucket& bucket, const Input& input,
                                  const LookupOptions& how, const ReadOptions& options) {
  const Definition& table = bucket.definition();
  const std::vector<int> columns = BindLookup(table, input, how);
  const Rows rows(input);
  Problems problems(input, columns);
  Buffer<Id> found = bucket.keys.Find(rows, columns, problems, table.threads);
  const Buffer<Tick> times = Controls(table.axis, rows, problems, table.threads)
                                 .Ticks(how.time_column, TimeUse::kRead, kBeforeAll);
  problems.RefuseIfAny();
  if (options.keys) {
    const Buffer<Id> chosen = ChosenKeys(bucket, options.keys->stream().Read(), "keys=");
    std::ranges::replace_if(
        found, [&](Id key) { return !std::ranges::binary_search(chosen, key); }, kNone);
  }
  ParallelRows(table.threads, rows.size(), [&](Task task) {
    ForEachBlock(task, [&](int64_t first, int count) {
      bucket.timelines.tracks[kMainTrack].FindAll(std::span(&found[first], count), &times[first]);
    });
  });
  return Project(bucket, kMainTrack, std::move(found), options);
}

// A column's own name stands for its old and its new value.
std::vector<std::string> BothSidesOf(std::span<const std::string> names, const Menu& menu) {
  std::vector<std::string> sides;
  for (const std::string& name : names) {
    if (menu.Offers(name) || !menu.Offers("old_" + name)) {
      sides.push_back(name);
    } else {
      sides.insert(sides.end(), {"old_" + name, "new_" + name});
    }
  }
  return sides;
}

std::shared_ptr<Selection> Changes(const Bucket& bucket, Tick from, Tick to,
                                   const ReadOptions& options) {
  if (!options.extra.empty()) BadCall("changes takes no extra columns");
  const Definition& table = bucket.definition();
  const Track& track = bucket.timelines.tracks[kMainTrack];
  // A key differs only if one of its versions covers one time and not the other.
  enum Side { kOld, kNew, kEither, kChange, kSides };
  enum Change : Id { kAdded, kRemoved, kChanged };
  std::array<std::vector<Buffer<Id>>, kSides> runs;
  for (const bool forward : {true, false}) {
    const Tick here = forward ? from : to;
    const Tick there = forward ? to : from;
    const Buffer<Id> versions = VersionsIn(bucket, track, {here, here + 1}, options);
    const int64_t first_run = std::ssize(runs[kOld]);
    for (auto& side : runs) side.resize(first_run + TaskCount(versions.size()));
    ParallelRows(table.threads, versions.size(), [&](Task task) {
      ForEachBlock(task, [&](int64_t first, int count) {
        std::array<Id, kBlockRows> storage;
        const std::span<Id> own =
            NotCovering(track, there, std::span(&versions[first], count), storage.data());
        std::array<Id, kBlockRows> others;
        std::array<Tick, kBlockRows> times;
        std::fill_n(times.begin(), own.size(), there);
        track.key.Gather<Id>(own, kNone, others.data());
        track.FindAll({others.data(), own.size()}, times.data());
        for (size_t i = 0; forward && i < own.size(); ++i) {
          bucket.timelines.values.Prefetch(track.row.IdAt(own[i]));
          if (others[i] != kNone) bucket.timelines.values.Prefetch(track.row.IdAt(others[i]));
        }
        for (size_t i = 0; i < own.size(); ++i) {
          const Id version = own[i];
          const Id other = others[i];
          if (other != kNone && (!forward || ShowSame(bucket.timelines, version, other))) continue;
          const Id row[kSides] = {forward ? version : kNone, forward ? other : version, version,
                                  other != kNone ? kChanged
                                  : forward      ? kRemoved
                                                 : kAdded};
          for (int side = 0; side < kSides; ++side)
            runs[side][first_run + task.index].Push(row[side]);
        }
      });
    });
  }
  const auto project = [&](Side side) {
    return Projection(bucket, kMainTrack, Join(runs[side], table.threads));
  };
  Projection old_side = project(kOld);
  Projection new_side = project(kNew);
  Projection either = project(kEither);
  Menu menu;
  for (const int column : table.key)
    menu.Offer(table.columns[column].name, [&, column] { return either.Column(column); });
  menu.Offer("change", [&] {
    return SelectedColumn::Choice(Type::Text(), {"added", "removed", "changed"},
                                  Join(runs[kChange], table.threads));
  });
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    if (table.places[column].family == Definition::kKeyFamily) continue;
    menu.Offer("old_" + table.columns[column].name,
               [&, column] { return old_side.Column(column); });
    menu.Offer("new_" + table.columns[column].name,
               [&, column] { return new_side.Column(column); });
  }
  std::optional<std::vector<std::string>> wanted;
  if (options.columns) wanted = BothSidesOf(*options.columns, menu);
  return menu.Choose(wanted, {}, either.size(), table.threads);
}

}  // namespace

Window Query::WindowOn(const Definition& table, Period looked_up) const {
  Window window{
      .period = kind == kLookup ? looked_up : period,
      .whole_past = table.tracks.size() > 1 || std::ranges::contains(options.extra, "version"),
      .one_end = kind == kChanges};
  if (kind == kChanges)
    window.period = {std::min(period.start, period.stop), std::max(period.start, period.stop) + 1};
  return window;
}

std::shared_ptr<Selection> Select(const Bucket& bucket, const Query& query, const Input* rows) {
  if (query.kind == Query::kLookup) return Lookup(bucket, *rows, query.lookup, query.options);
  if (query.kind == Query::kChanges)
    return Changes(bucket, query.period.start, query.period.stop, query.options);
  const Track& track = bucket.timelines.tracks[query.track];
  return Project(bucket, query.track, VersionsIn(bucket, track, query.period, query.options),
                 query.options);
}

int64_t CountVersions(const Bucket& bucket, const Query& query) {
  return VersionsIn(bucket, bucket.timelines.tracks[query.track], query.period, query.options)
      .size();
}

std::vector<int> BindLookup(const Definition& table, const Input& input, const LookupOptions& how) {
  if (how.time_column.empty()) BadCall("time_column is missing");
  std::vector<int> columns = BindKey(table, input, how.on);
  input.Require(how.time_column, "time_column");
  return columns;
}

Buffer<Id> ChosenKeys(const Bucket& bucket, const Input& input, std::string_view option) {
  const std::vector<int> columns = BindKey(bucket.definition(), input);
  Problems problems(input, columns);
  Buffer<Id> keys = bucket.keys.Find(Rows(input), columns, problems, bucket.definition().threads);
  if (!problems.empty()) problems.RefuseIfAny(fmt::format("These rows are those of {}.", option));
  keys.Resize(std::ranges::remove(keys, kNone).begin() - keys.begin());
  SortUnique(keys);
  return keys;
}

}  // namespace zipper::internal
