#include "merge/foreign_history.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "merge/controls.h"
#include "merge/kernel.h"

namespace zipper::internal {

ForeignHistory::ForeignHistory(Bucket& bucket, const Input& input, const AdoptOptions& options)
    : timelines_(bucket.timelines),
      start_name_(options.start_column.empty() ? bucket.definition().options.start_column
                                               : options.start_column),
      end_name_(options.end_column.empty() ? bucket.definition().options.end_column
                                           : options.end_column),
      binding_(bucket.definition(), input,
               {{"start_column", start_name_}, {"end_column", end_name_}}, options.ignore_columns),
      end_column_(input.Find(end_name_)) {
  if (!options.end) {
    BadCall(
        R"(end is missing: say whether the batch's ends are "inclusive" or "exclusive", since a guess would shift every version)");
  }
  const Definition& table = bucket.definition();
  const Tick never = timelines_.never();
  const Tick open_end = options.open_end
                            ? table.axis.Parse(*options.open_end, TimeUse::kEnd, "open_end").time
                            : never;
  const Rows rows(input);
  Problems problems(input, binding_.key);
  Kernel kernel(bucket, binding_, rows, problems);
  kernel.ResolveKeys();
  const Controls controls(table.axis, rows, problems, table.threads);
  starts_ = controls.Ticks(start_name_, TimeUse::kWrite);
  stops_ = controls.Ticks(end_name_, TimeUse::kEnd);
  for (const Tick shift = *options.end == End::kInclusive ? 1 : 0; Tick& end : stops_)
    end = end >= open_end ? never : end + shift;
  problems.RefuseIfAny();
  kernel.StoreChanged({});
  problems.RefuseIfAny();
  kernel.Sort(versions_);
  ParallelFor(table.threads, std::ssize(versions_.parts), [&](int64_t part) {
    ForEachKey(versions_.parts[part], [&](std::span<Observation> run) {
      if (run.size() == 1) return;
      std::ranges::sort(run, {}, [&](const Observation& version) {
        const Period period = PeriodOf(version.source);
        return std::tuple(period.start, period.stop, version.source);
      });
    });
  });
}

std::vector<Finding> ForeignHistory::Inspect() const {
  std::vector<std::vector<Finding>> by_part(versions_.parts.size());
  ParallelFor(timelines_.definition.threads, std::ssize(by_part), [&](int64_t part) {
    ForEachKey(versions_.parts[part], [&](std::span<Observation> run) {
      const Observation* furthest = nullptr;  // the one that reaches latest so far
      for (const Observation& version : run) {
        const auto found = [&](Flaw flaw, const Observation* other) {
          by_part[part].push_back(
              {flaw, version.key, version.source, other == nullptr ? kNone : other->source});
        };
        const auto [start, stop] = PeriodOf(version.source);
        if (stop < start) found(Flaw::kInverted, nullptr);
        if (stop <= start) continue;
        const Tick reached = furthest == nullptr ? start : stops_[furthest->source];
        if (start < reached) {
          found(stop == timelines_.never() && reached == stop ? Flaw::kSeveralOpen : Flaw::kOverlap,
                furthest);
        } else if (start > reached) {
          found(Flaw::kGap, furthest);
        } else if (furthest != nullptr && timelines_.values.Equal(furthest->row, version.row)) {
          found(Flaw::kEqualNeighbours, furthest);
        }
        if (stop > reached) furthest = &version;
      }
    });
  });
  std::vector<Finding> findings;
  for (const auto& part : by_part) findings.insert(findings.end(), part.begin(), part.end());
  return findings;
}

}  // namespace zipper::internal
