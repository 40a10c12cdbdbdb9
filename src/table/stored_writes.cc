// The writes of a stored table: plan the buckets, a group at a time, then publish.
#include "absl/cleanup/cleanup.h"
#include "store/rewrite.h"
#include "table/sieve.h"
#include "table/sizing.h"
#include "table/stored_engine.h"

namespace zipper::internal {
namespace {

Plan BeginPlan(const Manifest& manifest, const Operation& operation, const Definition& table,
               const ShardedInput& input) {
  Plan plan{.table_id = manifest.table_id,
            .generation = manifest.generation,
            .record = BeginRecord(operation.verb(), operation.common()),
            .guards = operation.guards()};
  plan.record.fingerprint = operation.Fingerprint(table);
  if (operation.rows()) plan.record.checksum = input.survey().checksum;
  return plan;
}

// The files of a plan.
struct PlanFiles {
  PlanFiles(const std::string& directory, const Manifest& manifest, const Definition& table)
      : joined(directory, manifest, table, 0), written(directory, manifest, table, 0) {}

  // Joins what is worth joining of these buckets, and lists their sections in the plan.
  void Finish(const View& view, const Manifest& manifest, int first, int end, Plan& plan) {
    const size_t first_layer = FirstLayerToJoin(manifest);
    const bool joins = first_layer < manifest.layers.size() && plan.outcome && !plan.refusal &&
                       !plan.record.report.dry_run;
    plan.first_bucket = first;
    for (int bucket = first; bucket < end; ++bucket) {
      if (joins) JoinLayers(view, bucket, first_layer, manifest.expired, {}, joined);
      plan.joined.push_back(joined.LiveSection(bucket));
      plan.written.push_back(written.LiveSection(bucket));
    }
  }

  NewLayers joined;
  NewLayers written;
};

void AddLayer(Manifest& manifest, int64_t first_commit, std::vector<Section> sections) {
  if (!std::ranges::all_of(sections, &Section::empty))
    manifest.layers.push_back({first_commit, {}, std::move(sections)});
}

}  // namespace

MergeReport StoredEngine::Write(const Operation& operation) {
  const auto writing = BeginWrite();
  const std::shared_ptr<const Definition> table =
      catalog_.DefinitionFor(operation.common().batch_id);
  const Manifest manifest = directory_->manifest();
  const bool is_retry = catalog_.Holder(operation.common().batch_id) != nullptr;
  if (!is_retry) catalog_.CheckFirst(operation.verb());
  std::unique_ptr<Sieve> sieve;
  if (!is_retry && operation.PlainSnapshot() != nullptr) {
    sieve = Sieve::For(
        {operation, manifest, directory_->path(), ViewOf(manifest), catalog_.next_commit()},
        catalog_.Marks());
  }
  ShardedInput input(operation, *table, NewDataPath(directory_->path(), manifest.generation),
                     sieve.get());
  const Plan plan = BeginPlan(manifest, operation, *table, input);
  if (auto done = catalog_.AlreadyDone(plan.record)) return *done;

  Sizing sizing(operation, input, operation.Reach(*table, input.survey()),
                table->options.memory_limit);
  while (true) {
    if (auto report = TryWrite(operation, input, sizing, plan, manifest)) return *report;
  }
}

std::optional<MergeReport> StoredEngine::TryWrite(const Operation& operation, ShardedInput& input,
                                                  Sizing& sizing, Plan plan, Manifest draft) {
  if (sizing.BucketsNeeded(draft) > 1) input.DropSieve();  // a split gives the keys other numbers
  std::optional<NewLayers> split;
  if (const int buckets = sizing.BucketsNeeded(draft); buckets > draft.buckets())
    Rewrite(draft, buckets, draft.expired, {}, split);
  if (sizing.Groups(draft).size() > 1) input.Divide();

  const View view = ViewOf(draft);
  const Job job{operation,
                view,
                input.survey().snapshot_times,
                operation.Reach(view.table(), input.survey()),
                catalog_.Marks(),
                catalog_.next_commit(),
                input.sieve()};
  PlanFiles files(directory_->path(), draft, *catalog_.definition());
  int first = 0;
  for (const int end : sizing.Groups(draft)) {
    try {
      input.With(draft.FirstShard(first), draft.FirstShard(end), [&](const Input* rows) {
        PlanBuckets(job, first, end, rows, operation.common().dry_run ? nullptr : &files.written,
                    plan);
      });
    } catch (const Error&) {
      Budget* budget = Budget::current;
      if (budget != nullptr && budget->HasRunOut() && sizing.Tighten(draft, first, end))
        return std::nullopt;
      throw;
    }
    first = end;
  }
  files.Finish(view, draft, 0, draft.buckets(), plan);
  std::vector<NewLayers*> all = {&files.joined, &files.written};
  if (split) all.push_back(&*split);
  if (input.sieve() != nullptr) input.sieve()->Complete(plan, all);
  return Conclude(std::move(plan), std::move(draft), all);
}

Plan StoredEngine::PlanOne(int bucket, const Operation& operation,
                           const SnapshotTimes& snapshot_times) {
  std::vector<Mark> marks;
  int64_t commit = 0;
  const State state = StateAt({}, bucket, [&](const Catalog& catalog) {
    marks = catalog.Marks();
    commit = catalog.next_commit();
  });
  const Definition& table = state.view->table();
  const Manifest& manifest = state.manifest;
  ShardedInput input(operation, table, NewDataPath(directory_->path(), manifest.generation));
  const int first_shard = manifest.FirstShard(bucket);
  const int end_shard = manifest.FirstShard(bucket + 1);
  input.RequireWithin(first_shard, end_shard);
  Plan plan = BeginPlan(manifest, operation, table, input);
  bool is_known = false;  // then Publish needs only the checksum
  WithCatalog([&](const Catalog& catalog) {
    is_known = catalog.Holder(plan.record.batch_id) != nullptr;
    if (!is_known) catalog.CheckFirst(operation.verb());
  });

  Survey survey = input.survey();
  survey.snapshot_times.insert(snapshot_times.begin(), snapshot_times.end());
  const Job job{
      operation,        *state.view, survey.snapshot_times, operation.Reach(table, survey),
      std::move(marks), commit};
  PlanFiles files(directory_->path(), manifest, table);
  if (!is_known) {
    input.With(first_shard, end_shard, [&](const Input* rows) {
      PlanBuckets(job, bucket, bucket + 1, rows,
                  operation.common().dry_run ? nullptr : &files.written, plan);
    });
  }
  files.Finish(*state.view, manifest, bucket, bucket + 1, plan);
  for (NewLayers* layers : {&files.joined, &files.written}) layers->Sync();
  for (NewLayers* layers : {&files.joined, &files.written}) layers->Keep();
  return plan;
}

MergeReport StoredEngine::Publish(std::vector<Plan> plans) {
  const auto writing = BeginWrite();
  const Manifest manifest = directory_->manifest();
  if (plans.empty()) BadCall("there are no plans: each bucket needs one");
  std::ranges::sort(plans, {}, &Plan::first_bucket);
  Plan plan = plans.front();
  for (const Plan& next : std::span(plans).subspan(1)) plan.Add(next);
  if (plan.table_id != manifest.table_id) BadCall("the plans are for another table");
  if (auto done = catalog_.AlreadyDone(plan.record)) return *done;
  if (plan.generation != manifest.generation)
    Refuse("the table has changed since these plans were made: make them again");
  if (plan.first_bucket != 0 || std::ssize(plan.written) != manifest.buckets()) {
    BadCall("each bucket needs exactly one plan, and bucket {} has none",
            plan.first_bucket != 0 ? 0 : plan.written.size());
  }
  // From here the plans are spent, whatever comes of them.
  const absl::Cleanup tidy = [&]() noexcept {
    try {
      WithCatalog([&](const Catalog&) { directory_->RemoveUnused(); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next commit does it
    }
  };
  for (const auto* sections : {&plan.joined, &plan.written}) {
    for (const Section& section : *sections) {
      if (!section.empty()) directory_->CheckPlanned(section);
    }
  }
  return Conclude(std::move(plan), manifest, {});
}

MergeReport StoredEngine::Conclude(Plan plan, Manifest draft, std::span<NewLayers* const> files) {
  if (plan.refusal) throw Refused(*plan.refusal);
  Record& record = plan.record;
  if (plan.outcome) catalog_.FinishWrite(record, *plan.outcome, plan.guards);
  // The log could not be read again with such a record in it.
  if (!plan.outcome || !catalog_.Accepts(record)) BadCall("the plans do not add up to a commit");
  MergeReport report = ReportOf(record, std::move(plan.outcome->report.bad_rows));
  if (report.dry_run) return report;
  if (const size_t first = FirstLayerToJoin(draft); first < draft.layers.size()) {
    const int64_t first_commit = draft.layers[first].first_commit;
    draft.layers.resize(first);
    AddLayer(draft, first_commit, std::move(plan.joined));
  }
  AddLayer(draft, report.commit, std::move(plan.written));
  draft.kept_columns = std::move(plan.kept_columns);
  Commit(std::move(draft), {&record, 1}, files);
  return report;
}

MergeReport StoredEngine::Note(Record record, Finish finish) {
  const auto writing = BeginWrite();
  if (auto done = catalog_.AlreadyDone(record)) return *done;
  finish(catalog_, record);
  MergeReport report = record.report;
  if (report.dry_run) return report;
  Manifest draft = directory_->manifest();
  // An undone commit's entries are passed over. Its files go too, unless they have been joined.
  while (record.verb == Verb::kUndo && !draft.layers.empty() &&
         draft.layers.back().first_commit >= report.commit)
    draft.layers.pop_back();
  // These must not come to mean the next column that is added.
  for (KeptColumns& kept : draft.kept_columns) {
    if (record.verb == Verb::kUndo)
      kept.resize(catalog_.definition(report.commit - 1)->columns.size());
  }
  Commit(std::move(draft), {&record, 1}, {});
  return report;
}

}  // namespace zipper::internal
