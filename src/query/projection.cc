#include "query/projection.h"

#include <array>
#include <limits>
#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

namespace zipper::internal {

Id ShownPart(const Timelines& timelines, const Track& track, Id version, int family) {
  if (version == kNone) return kNone;
  const Definition& table = timelines.definition;
  const auto row_at = [&](int other, Tick time) {
    const Track& source = timelines.tracks[other];
    return source.row.IdAt(source.Find(track.key.IdAt(version), time));
  };
  const Policy policy = table.families[family].policy;
  const Id row = policy == Policy::kOverwritten
                     ? row_at(table.overwritten_track, track.stop[version] - 1)
                 : policy == Policy::kFixed ? row_at(table.fixed_track, track.time[version])
                                            : track.row.IdAt(version);
  return timelines.values.Part(row, family);
}

Projection::Projection(const Bucket& bucket, int track, Buffer<Id> versions)
    : bucket_(bucket),
      timelines_(bucket.timelines),
      track_index_(track),
      track_(timelines_.tracks[track]),
      versions_(std::move(versions)),
      parts_(timelines_.values.families() + 1),
      group_versions_(timelines_.tracks.size()) {}

// Calls work(first, versions, out) for each block.
template <typename T, typename Work>
Buffer<T> Projection::Map(const Work& work) const {
  Buffer<T> out(size());
  ParallelRows(size() > 8 * kTaskRows ? timelines_.definition.threads : 1, size(), [&](Task task) {
    ForEachBlock(task, [&](int64_t first, int count) {
      work(first, std::span(&versions_[first], count), &out[first]);
    });
  });
  return out;
}

SelectedColumn Projection::Column(int column) {
  const auto [family, cell] = timelines_.definition.places[column];
  SharedIds& parts = parts_[family + 1];
  if (parts == nullptr) {
    const Definition& table = timelines_.definition;
    parts = std::make_shared<Buffer<Id>>(
        Map<Id>([&, family = family](int64_t, std::span<const Id> versions, Id* out) {
          if (family == Definition::kKeyFamily) return track_.key.Gather(versions, kNone, out);
          if (const Policy policy = table.families[family].policy;
              policy == Policy::kOverwritten || policy == Policy::kFixed) {
            for (const Id version : versions)
              *out++ = ShownPart(timelines_, track_, version, family);
            return;
          }
          track_.row.Gather(versions, kNone, out);
          timelines_.values.Parts({out, versions.size()}, family);
        }));
  }
  return SelectedColumn::Stored(bucket_.Store(family), cell, parts);
}

const Buffer<Id>& Projection::VersionsIn(int track) {
  if (track == track_index_) return versions_;
  Buffer<Id>& found = group_versions_[track];
  if (!found.empty()) return found;
  return found = Map<Id>([&](int64_t, std::span<const Id> versions, Id* out) {
           std::array<Tick, kBlockRows> starts;
           track_.time.Gather(versions, kBeforeAll, starts.data());
           track_.key.Gather(versions, kNone, out);
           timelines_.tracks[track].FindAll({out, versions.size()}, starts.data());
         });
}

template <typename T>
Buffer<T> Projection::Edge(int track, bool is_end) {
  constexpr T kNull = std::numeric_limits<T>::min();
  const TimeAxis& axis = timelines_.definition.axis;
  const IntColumn& source = is_end ? timelines_.tracks[track].stop : timelines_.tracks[track].time;
  const Buffer<Id>& versions = VersionsIn(track);
  return Map<T>(
      [&, open_end = static_cast<T>(axis.open_end().value_or(kNull)),
       shift = static_cast<T>(axis.inclusive())](int64_t first, std::span<const Id> block, T* out) {
        const std::span<const Id> chosen(&versions[first], block.size());

        source.Gather(chosen, kNull, out);
        if (!is_end) return;
        const T open = open_end;
        const T less = shift;
        for (T& stop : std::span(out, block.size())) {
          stop = stop == std::numeric_limits<T>::max() ? open : stop - (stop == kNull ? 0 : less);
        }
      });
}

SelectedColumn Projection::Start(int track) {
  const TimeAxis& axis = timelines_.definition.axis;
  return axis.wide() ? SelectedColumn::Integers(axis.type(), Edge<int64_t>(track, false))
                     : SelectedColumn::Integers(axis.type(), Edge<int32_t>(track, false));
}

SelectedColumn Projection::End(int track) {
  const TimeAxis& axis = timelines_.definition.axis;
  return axis.wide() ? SelectedColumn::Integers(axis.type(), Edge<int64_t>(track, true))
                     : SelectedColumn::Integers(axis.type(), Edge<int32_t>(track, true));
}

SelectedColumn Projection::IsCurrent() const {
  return SelectedColumn::Choice(
      Type::Bool(), {{"\0", 1}, "\1"}, Map<Id>([&](int64_t, std::span<const Id> versions, Id* out) {
        for (const Id version : versions)
          *out++ = version == kNone ? kNone : Id{track_.stop[version] == timelines_.never()};
      }));
}

SelectedColumn Projection::Ordinal() const {
  // Long walks leave their counts behind, so that a long timeline is walked only once.
  std::unordered_map<Id, int64_t> known;
  std::mutex mutex;
  const auto ordinal_of = [&](Id version) {
    int64_t count = 0;
    Id node = version;
    for (; node != kNone && count < kShortcutSteps; node = track_.Prev(node)) ++count;
    if (node == kNone) return count;
    const std::lock_guard lock(mutex);
    const Id first_far = node;
    for (; node != kNone && !known.contains(node); node = track_.Prev(node)) ++count;
    if (node != kNone) count += known[node];
    int64_t ordinal = count - kShortcutSteps;
    for (Id passed = first_far; passed != node; passed = track_.Prev(passed), --ordinal) {
      if (ordinal % kShortcutSteps == 0) known[passed] = ordinal;
    }
    return count;
  };
  return SelectedColumn::Integers(
      Type::Int64(), Map<int64_t>([&](int64_t, std::span<const Id> versions, int64_t* out) {
        for (const Id version : versions)
          *out++ = version == kNone ? INT64_MIN : ordinal_of(version);
      }));
}

bool Menu::Offers(const std::string& name) const {
  return std::ranges::any_of(offers_, [&](const auto& offer) { return offer.first == name; });
}

std::shared_ptr<Selection> Menu::Choose(const std::optional<std::vector<std::string>>& wanted,
                                        const std::vector<std::string>& always, int64_t rows,
                                        int threads) const {
  std::vector<std::string> offered;
  std::unordered_map<std::string, size_t> by_name;
  for (const auto& offer : offers_) {
    if (!by_name.emplace(offer.first, offered.size()).second) {
      BadCall("the result would have two columns named {}", Quoted(offer.first));
    }
    offered.push_back(offer.first);
  }
  std::vector<std::string> names = wanted.value_or(offered);
  for (const std::string& name : always) {
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  if (names.empty()) BadCall("columns is empty: name at least one");
  auto selection = std::make_shared<Selection>();
  selection->rows = rows;
  selection->threads = threads;
  std::vector<bool> taken(offers_.size());
  for (const std::string& name : names) {
    const auto found = by_name.find(name);
    if (found == by_name.end())
      BadCall("columns names {}, but this read has {}", Quoted(name), QuotedList(offered));
    if (taken[found->second]) BadCall("columns names {} twice", Quoted(name));
    taken[found->second] = true;
    selection->Add(name, offers_[found->second].second());
  }
  return selection;
}

std::shared_ptr<Selection> Project(const Bucket& bucket, int track, Buffer<Id> versions,
                                   const ReadOptions& options) {
  const Definition& table = bucket.definition();
  Projection projection(bucket, track, std::move(versions));
  Menu menu;
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    const int family = table.places[column].family;
    if (track == kMainTrack || family == Definition::kKeyFamily ||
        (table.tracks[track] >> family & 1) != 0) {
      menu.Offer(table.columns[column].name, [&, column] { return projection.Column(column); });
    }
  }
  const auto offer_period = [&](int of_track, const std::string& suffix) {
    menu.Offer(table.options.start_column + suffix,
               [&, of_track] { return projection.Start(of_track); });
    menu.Offer(table.options.end_column + suffix,
               [&, of_track] { return projection.End(of_track); });
  };
  offer_period(track, "");
  for (const Group& group : table.options.groups) {
    if (track == kMainTrack) offer_period(table.TrackOf(group.name), "_" + group.name);
  }
  for (const std::string& name : options.extra) {
    if (name != "is_current" && name != "version")
      BadCall("extra may have 'is_current' and 'version', not {}", Quoted(name));
    menu.Offer(name,
               [&] { return name == "version" ? projection.Ordinal() : projection.IsCurrent(); });
  }
  return menu.Choose(options.columns, options.extra, projection.size(), table.threads);
}

}  // namespace zipper::internal
