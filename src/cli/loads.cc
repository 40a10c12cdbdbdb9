// The verbs that take rows from files.
#include <set>

#include "absl/strings/str_cat.h"
#include "cli/inputs.h"
#include "cli/refusal.h"
#include "cli/report.h"
#include "cli/sample.h"
#include "cli/skipped_file.h"
#include "cli/tables.h"
#include "cli/terminal.h"
#include "cli/verbs.h"
#include "files/error.h"
#include "files/path_time.h"
#include "files/types.h"

namespace zipper::cli {
namespace {

bool IsLogged(const ZipperTable& table, const std::string& batch_id) {
  if (batch_id.empty()) return false;
  const auto ids = Require(Require(table.Log()).Column<std::string>("batch_id"));
  return std::ranges::contains(ids, batch_id);
}

// The files of one commit.
struct Load {
  std::vector<files::Part> parts;
  std::string time = {};  // from their paths
};

std::vector<Load> ListLoads(const Arguments& arguments) {
  const MergeOptions& merge = arguments.merge;
  if (arguments.at_from_path && (merge.at || !merge.snapshot_column.empty())) {
    files::Misuse("--at-from-path takes the place of --at and --snapshot-column");
  }
  const std::vector<files::Part> parts = CheckedParts(arguments);
  if (!arguments.at_from_path) return {{parts}};
  std::vector<Load> loads;
  for (const auto& [time, group] : files::GroupByTime(parts)) loads.push_back({group, time});
  return loads;
}

void RequireOneDay(const Load& load, const files::ReadPlan& plan, const MergeOptions& merge) {
  std::set<std::optional<std::string>> days;
  for (const files::Part& part : load.parts) {
    for (const files::Level& level : part.levels) {
      if (level.name == "dt" && !plan.TakesLevel(level.name)) days.insert(level.value);
    }
  }
  if (days.size() > 1 && merge.at && load.time.empty()) {
    files::Refuse(
        "the files are of {} dt= folders, which --at would merge as one: give --at-from-path",
        days.size());
  }
}

class Loader {
 public:
  explicit Loader(const Arguments& arguments)
      : arguments_(arguments), skipped_(arguments), loads_(ListLoads(arguments)) {
    if (!arguments.spare_keys.empty()) spare_keys_ = files::ListParts({arguments.spare_keys});
  }

  const Load& first() const { return loads_[0]; }

  // `made` is null unless the first load is the table's Init.
  void Run(ZipperTable& table, NewTable* made) {
    for (const Load& load : loads_) {
      try {
        Commit(table, load, &load == &first() ? made : nullptr,
               made != nullptr && made->is_scratch());
      } catch (const files::Error& error) {
        if (&load == &first() || arguments_.write.dry_run) throw;
        throw files::Error(error.outcome(),
                           absl::StrCat(error.what(), "\nThe files before ", load.time,
                                        " are merged; the rest are not."));
      }
    }
  }

 private:
  MergeOptions OptionsFor(const Load& load) const {
    MergeOptions merge = arguments_.merge;
    merge.batch_id = arguments_.write.batch_id;
    merge.note = NoteFor(arguments_);
    if (load.time.empty()) return merge;
    merge.at = load.time;
    if (!merge.batch_id.empty()) merge.batch_id += "/" + load.time;
    if (arguments_.write.note.empty()) {
      const std::string& path = load.parts[0].path;
      merge.note =
          files::Printable(load.parts.size() == 1 ? path : path.substr(0, path.rfind('/')));
    }
    return merge;
  }

  void Commit(ZipperTable& table, const Load& load, NewTable* made, bool is_scratch) {
    MergeOptions merge = OptionsFor(load);
    // A scratch table takes the rows, so that each day of a dry run sees the days before it.
    merge.dry_run = arguments_.write.dry_run && !is_scratch;
    files::ReadPlan plan = PlanFor(arguments_, table);
    plan.offer_skip = true;
    RequireOneDay(load, plan, merge);
    files::Input input(load.parts, plan);
    std::vector<std::string> optional =
        merge.nulls == Nulls::kKeep ? plan.expected : merge.keep_nulls;
    for (const std::string& name : table.retired()) optional.push_back(name);
    // A load that is retried may be from before the columns changed.
    if (!IsLogged(table, merge.batch_id))
      RequireColumns(input, arguments_.table, table.schema(), optional);

    files::JsonObject more;
    if (!load.time.empty()) more.Text("at", load.time);
    Sample sample;
    if (arguments_.sample > 0) {
      files::Input again(load.parts, plan);
      sample = TakeSample(again, arguments_.sample, table, merge);
      more.Raw("sample", sample.json);
    }

    const std::unique_ptr<files::Input> spared = KeysIn(spare_keys_, arguments_, table);
    const bool is_snapshot =
        merge.snapshot || !merge.snapshot_column.empty() || (made != nullptr && merge.at);
    if (is_snapshot && (spared != nullptr || plan.skip_bad_lines)) {
      merge.spare_keys = input.SkippedKeys(spared.get(), !merge.snapshot_column.empty());
    } else if (spared != nullptr) {
      files::Misuse(
          "--spare-keys is for snapshots: a delta says nothing of the keys that it lacks");
    }
    MergeReport report = Require(made != nullptr ? table.Init(input.TakeRows(), merge)
                                                 : table.Merge(input.TakeRows(), merge),
                                 &input);
    if (made != nullptr) made->Keep();
    report.dry_run = arguments_.write.dry_run;

    SayNotes(input);
    const std::string listed = skipped_.Save(input, report);
    if (!listed.empty()) more.Text("bad_rows_file", files::Printable(listed));
    Report(arguments_, report, load.time.empty() ? "" : load.time + ": ", more);
    if (arguments_.json) return;
    if (!listed.empty() && !report.bad_rows.empty()) {
      Say(absl::StrCat("skipped ", files::Counted(std::ssize(report.bad_rows), "row"),
                       ", listed in ", files::Printable(listed)));
    }
    PrintAside(sample.text);
  }

  const Arguments& arguments_;
  SkippedFile skipped_;
  std::vector<Load> loads_;
  std::vector<files::Part> spare_keys_;
};

Schema FirstColumns(const Arguments& arguments, const Load& load) {
  files::ReadPlan plan = PlanForNew(arguments);
  for (const files::Level& level : load.parts[0].levels) {
    const bool tells_time = files::Contains({"year", "month", "day", "hour", "hr"}, level.name) ||
                            files::TimeInName(level.value.value_or(""));
    if (arguments.at_from_path && tells_time) plan.layout_levels.push_back(level.name);
  }
  const MergeOptions& merge = arguments.merge;
  return ColumnsFor(
      files::Input(load.parts, plan), arguments,
      {merge.time_column, merge.order_column, merge.delete_column, merge.snapshot_column});
}

}  // namespace

void Init(const Arguments& arguments) {
  files::RequireLocal(arguments.table);
  Loader loader(arguments);
  TableOptions options = arguments.definition;
  options.time = arguments.time_kind.value_or(TimeKind::kDate);
  NewTable table(arguments, FirstColumns(arguments, loader.first()), options);
  loader.Run(*table, &table);
}

void Merge(const Arguments& arguments) {
  ZipperTable table = OpenToWrite(arguments);
  Loader(arguments).Run(table, nullptr);
}

void Repair(const Arguments& arguments) {
  ZipperTable table = OpenToWrite(arguments);
  files::Input input(CheckedParts(arguments), PlanFor(arguments, table));
  RequireColumns(input, arguments.table, table.schema(), table.retired());
  const MergeReport report =
      Require(table.Repair(input.TakeRows(), {.start = arguments.start,
                                              .end = arguments.end,
                                              .delete_column = arguments.merge.delete_column,
                                              .batch_id = arguments.write.batch_id,
                                              .note = NoteFor(arguments),
                                              .dry_run = arguments.write.dry_run}),
              &input);
  SayNotes(input);
  Report(arguments, report);
}

}  // namespace zipper::cli
