#include "merge/operation.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "column/input_stream.h"
#include "history/forget.h"
#include "io/bytes.h"
#include "merge/binding.h"
#include "merge/controls.h"

namespace zipper::internal {
namespace {

template <typename Options>
WriteOptions CommonOf(const Options& options) {
  return {options.batch_id, options.note, options.dry_run};
}

std::vector<std::string> Sorted(std::vector<std::string> names) {
  std::ranges::sort(names);
  return names;
}

// One type for all the layouts and widths that a control column may come in.
Type WidestOf(const ColumnType& type) {
  switch (type.kind) {
    case Kind::kText:
      return Type::Text();
    case Kind::kInteger:
      return type.width == 8 ? type.ToPublic() : Type::Int64();
    case Kind::kDate:
      return Type::Date();
    case Kind::kTimestamp:
      return {type.timezone.empty() ? "tsn:" : "tsn:UTC"};
    default:
      return type.kind == Kind::kNull ? Type::Bool() : type.ToPublic();
  }
}

}  // namespace

uint64_t ChecksumOf(const Definition& table, const Input& input, std::vector<int> columns) {
  std::ranges::sort(columns, {}, [&](int i) { return std::pair(input.columns[i].name, i); });
  const Rows rows(input);
  uint64_t sum = 0;
  std::vector<ColumnType> types;
  Encoder names;
  for (const int i : columns) {
    names(input.columns[i].name);
    const int known = table.Find(input.columns[i].name);
    types.push_back(known >= 0
                        ? table.columns[known]
                        : ColumnType::Parse(Field{"", WidestOf(input.columns[i].Decoded())}));
  }
  const RowLayout layout(std::move(types));
  Problems found_later(input, {});
  EncodeInBlocks(RowEncoder(layout, input, columns), rows, found_later, table.threads,
                 [&](int64_t, int count, const uint8_t* block) {
                   std::array<uint64_t, kBlockRows> hashes;
                   DigestRows(layout, block, count, hashes.data());
                   std::atomic_ref(sum) +=
                       std::accumulate(hashes.begin(), hashes.begin() + count, uint64_t{0});
                 });
  return sum * (Checksum(names.bytes) | 1);  // which still adds up over parts of the input
}

Operation::Operation(const Source& rows, const MergeOptions& options, bool is_init)
    : verb_(is_init ? Verb::kInit : Verb::kMerge),
      common_(CommonOf(options)),
      guards_(Guards::Of(options)),
      rows_(rows),
      options_(options) {
  auto& merge = std::get<MergeOptions>(options_);
  merge.snapshot |= is_init && options.at.has_value();
  CheckMergeOptions(merge);
}

Operation::Operation(const Source& rows, const RepairOptions& options)
    : verb_(Verb::kRepair), common_(CommonOf(options)), rows_(rows), options_(options) {}

Operation::Operation(const Source& rows, const AdoptOptions& options)
    : verb_(Verb::kAdopt), common_(CommonOf(options)), rows_(rows), options_(options) {}

Operation::Operation(Verb verb, Period forgotten, const WriteOptions& options)
    : verb_(verb), common_(options), options_(forgotten) {}

Operation::Keys Operation::keys() const {
  const auto* merge = std::get_if<MergeOptions>(&options_);
  if (merge != nullptr && (merge->snapshot || !merge->snapshot_column.empty())) return Keys::kAll;
  return rows_ ? Keys::kOfRows : Keys::kInPeriod;
}

const MergeOptions* Operation::PlainSnapshot() const {
  const auto* merge = std::get_if<MergeOptions>(&options_);
  const bool is_plain = merge != nullptr && merge->snapshot && merge->at &&
                        merge->time_column.empty() && merge->order_column.empty() &&
                        !merge->spare_keys && merge->duplicates == Duplicates::kError &&
                        merge->bad_rows != BadRows::kSkip;
  return is_plain ? merge : nullptr;
}

void Operation::ReadKeys() const {
  const auto* merge = std::get_if<MergeOptions>(&options_);
  if (merge != nullptr && merge->spare_keys) merge->spare_keys->stream().Read();
}

uint64_t Operation::Fingerprint(const Definition& table) const {
  Encoder out;
  const auto put_time = [&](const std::optional<Time>& time, TimeUse use, std::string_view name) {
    const Stamp stamp = time ? table.axis.Parse(*time, use, name) : Stamp{kBeforeAll};
    out(stamp.time, stamp.rank);
  };
  if (const auto* merge = std::get_if<MergeOptions>(&options_)) {
    put_time(merge->at, TimeUse::kWrite, "at");
    out(merge->time_column, merge->order_column, merge->delete_column, merge->snapshot,
        merge->snapshot_column, merge->nulls, Sorted(merge->keep_nulls), merge->duplicates,
        merge->bad_rows, Sorted(merge->ignore_columns));
    if (merge->bad_rows == BadRows::kSkip) {  // only then does the window choose among the rows
      put_time(merge->min_time, TimeUse::kRead, "min_time");
      put_time(merge->max_time, TimeUse::kRead, "max_time");
    }
    if (merge->spare_keys) {
      const Input& keys = merge->spare_keys->stream().Read();
      out(ChecksumOf(table, keys, BindKey(table, keys)));
    }
  } else if (const auto* repair = std::get_if<RepairOptions>(&options_)) {
    const Period period = table.axis.ParsePeriod(repair->start, repair->end);
    out(period.start, period.stop, repair->delete_column, Sorted(repair->ignore_columns));
  } else if (const auto* adopt = std::get_if<AdoptOptions>(&options_)) {
    put_time(adopt->open_end, TimeUse::kEnd, "open_end");
    put_time(adopt->at, TimeUse::kWrite, "at");
    out(adopt->end, adopt->start_column, adopt->end_column, Sorted(adopt->ignore_columns));
  } else {
    out(std::get<Period>(options_).start, std::get<Period>(options_).stop);
  }
  return internal::Checksum(out.bytes);
}

uint64_t Operation::Checksum(const Definition& table, const Input& input) const {
  std::vector<int> columns;
  std::visit(
      [&](const auto& options) {
        if constexpr (requires { options.ignore_columns; }) {
          for (int i = 0; i < std::ssize(input.columns); ++i) {
            const std::string& name = input.columns[i].name;
            if (!IsUnnamedIndex(name) && !std::ranges::contains(options.ignore_columns, name))
              columns.push_back(i);
          }
        }
      },
      options_);
  return ChecksumOf(table, input, std::move(columns));
}

void Operation::SurveyTimes(const Definition& table, const Input& input, Survey& survey) const {
  const auto* merge = std::get_if<MergeOptions>(&options_);
  if (merge == nullptr) return;
  const Rows rows(input);
  Problems found_later(input, {});
  const Controls controls(table.axis, rows, found_later, table.threads);
  for (const std::string* column : {&merge->time_column, &merge->snapshot_column}) {
    if (column->empty() || input.Find(*column) < 0) continue;
    std::optional<Stamp> last;
    for (const Stamp& stamp : controls.Times(*column, TimeUse::kWrite, Stamp{INT64_MAX})) {
      survey.earliest = std::min(survey.earliest, stamp.time);
      if (column == &merge->snapshot_column && std::exchange(last, stamp) != stamp)
        survey.snapshot_times.insert(stamp);
    }
  }
}

Period Operation::Reach(const Definition& table, const Survey& survey) const {
  if (const auto* forgotten = std::get_if<Period>(&options_)) return *forgotten;
  Period reach{survey.earliest, table.axis.never()};
  const auto* merge = std::get_if<MergeOptions>(&options_);
  if (merge != nullptr && merge->at)
    reach.start = std::min(reach.start, table.axis.Parse(*merge->at, TimeUse::kWrite, "at").time);
  if (!survey.snapshot_times.empty())
    reach.start = std::min(reach.start, survey.snapshot_times.begin()->time);
  if (const auto* repair = std::get_if<RepairOptions>(&options_))
    reach.start = table.axis.ParsePeriod(repair->start, repair->end).start;
  return reach;
}

void Operation::Apply(const Write& write, const Input* input) const {
  if (const auto* merge = std::get_if<MergeOptions>(&options_)) return Merge(write, *input, *merge);
  if (const auto* repair = std::get_if<RepairOptions>(&options_))
    return Repair(write, *input, *repair);
  if (const auto* adopt = std::get_if<AdoptOptions>(&options_)) return Adopt(write, *input, *adopt);
  Timelines& timelines = write.bucket.timelines;
  const Period period = std::get<Period>(options_);
  timelines.CheckSeal(period.start);
  write.outcome.forgotten = period;
  if (verb_ == Verb::kRollback) {
    Rollback(timelines, write.BeginStep(), period.start - 1, write.outcome.report);
  } else {
    Retract(timelines, write.BeginStep(), period, write.outcome.report);
  }
}

}  // namespace zipper::internal
