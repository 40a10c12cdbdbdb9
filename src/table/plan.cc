#include "table/plan.h"

#include "merge/binding.h"
#include "merge/input_keys.h"
#include "store/changes.h"
#include "table/sieve.h"

namespace zipper::internal {

void Fields(auto& io, BadRow& bad) { io(bad.row, bad.key, bad.column, bad.reason); }
void Fields(auto& io, Tally& tally) {
  io(tally.volume, tally.time, tally.rows_merged, tally.keys_then, tally.keys_lost,
     tally.keys_added, tally.keys_changed, tally.keys_removed);
}
void Fields(auto& io, Outcome& outcome) {
  io(outcome.report, outcome.report.bad_rows, outcome.tallies, outcome.marks, outcome.forgotten,
     outcome.latest);
}
void Fields(auto& io, Guards& guards) {
  io(guards.allow_shrink, guards.stacked, guards.max_changed, guards.max_removed,
     guards.volume_tolerance);
}
void Fields(auto& io, Refusal::Cause& cause) {
  io(cause.text, cause.remedy, cause.column, cause.place, cause.count, cause.rows);
}
void Fields(auto& io, Refusal& refusal) {
  io(refusal.stage, refusal.prefix, refusal.causes, refusal.advice, refusal.is_of_key);
}
void Fields(auto& io, Plan& plan) {
  io(plan.table_id, plan.generation, plan.first_bucket, plan.record, plan.record.report.dry_run,
     plan.guards, plan.refusal, plan.outcome, plan.kept_columns, plan.joined, plan.written);
}

namespace {

// A plan passes only between processes of one release.
uint64_t PlanChecksum(Bytes bytes) { return Checksum(bytes, Checksum(AsBytes(ZIPPER_VERSION))); }

template <typename T>
void AddTo(std::optional<T>& sum, const T& part) {
  sum ? sum->Add(part) : static_cast<void>(sum = part);
}

// Refuses what no call could have planned.
void CheckPlan(const Plan& plan, const Decoder& in) {
  in.Require(plan.joined.size() == plan.written.size(), "it lacks a bucket");
  for (const auto* sections : {&plan.joined, &plan.written}) {
    for (const Section& section : *sections) CheckSection(section, in);
  }
  const Record& record = plan.record;
  in.Require(
      record.verb <= Verb::kRetract && !record.alteration && !record.seal && record.expired == 0,
      "it is not of a write that can be planned");
  const auto check = [&](std::initializer_list<int64_t> counts) {
    for (const int64_t count : counts)
      in.Require(count > -kMostCount && count < kMostCount, "a number is out of range");
  };
  if (plan.outcome) {
    for (const Tally& tally : plan.outcome->tallies) {
      check({tally.volume.rows, tally.rows_merged, tally.keys_then, tally.keys_lost,
             tally.keys_added, tally.keys_changed, tally.keys_removed});
    }
  }
  if (plan.refusal) {
    for (const Refusal::Cause& cause : plan.refusal->causes) {
      check({cause.count});
      in.Require(!cause.rows.empty(), "a refusal cites no row");
    }
  }
}

// The report keeps its list of bad rows, whatever else is spilled.
void CheckRoomFor(const std::vector<BadRow>& bad_rows, int64_t memory_limit) {
  constexpr int64_t kLimitForEach = 1024;  // four times what one takes
  const int64_t most = std::max(memory_limit, Budget::kLeastBytes) / kLimitForEach;
  if (memory_limit == 0 || std::ssize(bad_rows) <= most) return;
  Fail(absl::StatusCode::kResourceExhausted,
       "more than {} rows are bad, which is too many to list within memory_limit. Row {} has {}",
       most, bad_rows[0].row, bad_rows[0].reason);
}

std::vector<Chosen> ChooseKeys(const Job& job, int first, int end, const Input* input) {
  const View& view = job.view;
  std::vector<Chosen> chosen;
  int64_t known_keys = 0;
  for (int bucket = first; bucket < end; ++bucket) known_keys += view.KeysIn(bucket);
  const Operation::Keys keys = job.operation.keys();
  if (keys == Operation::Keys::kOfRows && known_keys > 0)
    return view.Candidates(HashKeys(view.table(), *input, BindKey(view.table(), *input)), first,
                           end);
  for (int bucket = first; bucket < end; ++bucket) {
    chosen.push_back(keys == Operation::Keys::kInPeriod
                         ? view.Active(bucket, job.reach)
                         : Chosen{bucket, job.sieve != nullptr ? job.sieve->KeysLeft()
                                                               : KeyRange(0, view.KeysIn(bucket))});
  }
  return chosen;
}

}  // namespace

void Plan::Add(const Plan& next) {
  const auto call_of = [](const Plan& plan) {
    return std::tie(plan.table_id, plan.generation, plan.record.verb, plan.record.fingerprint,
                    plan.record.batch_id, plan.record.report.dry_run, plan.guards);
  };
  if (call_of(next) != call_of(*this)) BadCall("the plans are not all of one write");
  if (next.first_bucket != first_bucket + std::ssize(written))
    BadCall("each bucket needs exactly one plan, and bucket {} has {}",
            std::min<int64_t>(next.first_bucket, first_bucket + std::ssize(written)),
            next.first_bucket < first_bucket + std::ssize(written) ? "several" : "none");
  if (record.checksum) *record.checksum += next.record.checksum.value_or(0);
  if (next.refusal) AddTo(refusal, *next.refusal);
  if (next.outcome) AddTo(outcome, *next.outcome);
  if (next.kept_columns.size() > kept_columns.size()) kept_columns = next.kept_columns;
  joined.insert(joined.end(), next.joined.begin(), next.joined.end());
  written.insert(written.end(), next.written.begin(), next.written.end());
}

std::string EncodePlan(const Plan& plan) {
  Encoder out;
  out(plan);
  out(PlanChecksum(out.bytes));
  return std::string(AsText(out.bytes));
}

Plan DecodePlan(std::string_view bytes) {
  const Bytes body = AsBytes(bytes.substr(0, bytes.size() - sizeof(uint64_t)));
  if (bytes.size() < sizeof(uint64_t) ||
      PlanChecksum(body) != Load<uint64_t>(body.data() + body.size()))
    BadCall("these bytes are not a plan that this version of zipper made");
  const std::string name = "a plan";
  Decoder in(body, name);
  Plan plan;
  in(plan);
  CheckPlan(plan, in);
  return plan;
}

void PlanBuckets(const Job& job, int first, int end, const Input* input, NewLayers* out,
                 Plan& plan) {
  const View& view = job.view;
  const std::vector<Chosen> chosen = ChooseKeys(job, first, end, input);
  Bucket table(view.table());
  view.LoadTimelines(
      chosen, {Window::kWrite, {std::max(job.reach.start, view.seal()), job.reach.stop}}, table);
  if (input != nullptr) view.LoadIndex(chosen, table);
  RestoreMarks(table.timelines, job.marks);

  Journal journal;
  Outcome outcome;
  Collecting(plan.refusal,
             [&] { job.operation.Apply({table, journal, outcome, job.snapshot_times}, input); });
  if (plan.refusal) return;
  AddTo(plan.outcome, outcome);
  CheckRoomFor(plan.outcome->report.bad_rows, view.table().options.memory_limit);
  plan.kept_columns = table.timelines.kept_columns;
  if (out != nullptr) WriteCommit(view, chosen, table, journal, job.commit, *out);
}

}  // namespace zipper::internal
