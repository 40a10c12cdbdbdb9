#include "base/error.h"
#include "base/parallel.h"
#include "merge/foreign_history.h"
#include "merge/writes.h"

namespace zipper::internal {
namespace {

void RefuseFlaws(const ForeignHistory& history, const Input& input, const TimeAxis& axis,
                 bool open_end_given) {
  Problems problems(input, history.binding().key);
  problems.stage = INT32_MAX;  // after all those of reading the rows
  for (const Finding& finding : history.Inspect()) {
    if (finding.flaw == Flaw::kInverted) {
      problems.Add(finding.row, history.end_column(), {"an end before its start"});
    } else if (finding.flaw == Flaw::kOverlap || finding.flaw == Flaw::kSeveralOpen) {
      problems.Add(finding.row, Problems::kNoColumn,
                   {"a period that overlaps an earlier one of its key"});
    }
  }
  if (!open_end_given && axis.kind() != TimeKind::kInt64) {
    const Tick far = axis.Parse("2099-01-01", TimeUse::kRead, "").time;
    for (int64_t row = 0; row < history.rows(); ++row) {
      const Tick stop = history.PeriodOf(row).stop;
      if (stop < far || stop == axis.never()) continue;
      problems.Add(row, history.end_column(),
                   {"an end in 2099 or later", "If that means open, give it as open_end="});
    }
  }
  problems.RefuseIfAny("diagnose lists all that is wrong with a history.");
}

// A version is an observation at its start and, unless another starts there, an absence at its
// stop.
Observations ToObservations(const ForeignHistory& history,
                            std::span<const std::span<Observation>> parts, Tick never,
                            int threads) {
  std::vector<int64_t> starts = {0};
  for (const std::span<Observation> part : parts)
    starts.push_back(starts.back() + 2 * std::ssize(part));
  if (starts.back() > kMostIds) PastLimit("a table in memory holds at most {} changes", kMostIds);
  Observations out;
  out.storage.Resize(starts.back());
  out.stamps.Resize(starts.back());
  out.parts.resize(parts.size());
  ParallelFor(threads, std::ssize(parts), [&](int64_t part) {
    auto next = static_cast<int32_t>(starts[part]);
    const auto add = [&](Id key, Id row, Tick time) {
      out.storage[next] = {key, row, next};
      out.stamps[next++] = {time};
    };
    ForEachKey(parts[part], [&](std::span<Observation> run) {
      Tick reached = never;
      for (const Observation& version : run) {
        const auto [start, stop] = history.PeriodOf(version.source);
        if (start == stop) continue;
        if (reached < start) add(version.key, kAbsent, reached);
        add(version.key, version.row, start);
        reached = stop;
      }
      if (reached != never) add(run[0].key, kAbsent, reached);
    });
    out.parts[part] = std::span(out.storage).subspan(starts[part], next - starts[part]);
  });
  return out;
}

}  // namespace

void Adopt(const Write& write, const Input& input, const AdoptOptions& options) {
  Timelines& timelines = write.bucket.timelines;
  const TimeAxis& axis = timelines.definition.axis;
  const ForeignHistory history(write.bucket, input, options);
  write.outcome.report.rows_read = history.rows();
  RefuseFlaws(history, input, axis, options.open_end.has_value());
  Period starts{timelines.never(), kBeforeAll};
  for (int64_t row = 0; row < history.rows(); ++row) {
    const auto [start, stop] = history.PeriodOf(row);
    if (start < stop) starts = {std::min(starts.start, start), std::max(starts.stop, start)};
  }
  const bool is_empty = starts.start > starts.stop;
  if (options.at) starts.stop = axis.Parse(*options.at, TimeUse::kWrite, "at").time;

  Step& step = write.BeginStep();
  // A few parts at a time, so that their observations use the same memory again.
  const int threads = timelines.definition.threads;
  for (std::span rest(history.versions().parts); !rest.empty();) {
    const size_t count = std::min(size_t{16} * threads, rest.size());
    Fold(timelines, step, ToObservations(history, rest.first(count), timelines.never(), threads),
         write.outcome.report);
    rest = rest.subspan(count);
  }
  if (is_empty) return;
  // The history is whole from its first start on, and was up to date at its last.
  write.AddMark(step, {kSnapshots, {starts.start}});
  write.AddMark(step, {kInOrder, {starts.stop}});
  write.outcome.latest = timelines.totals.horizon;
}

}  // namespace zipper::internal
