#include "fuzz/sample_tables.h"

#include <numeric>

#include "column/input_stream.h"
#include "cpp/producer.h"
#include "faults/forgery.h"
#include "fuzz/target.h"
#include "table/plan.h"

namespace zipper::fuzz {
namespace {

using test::FakeDisk;
using test::kNoBuffer;
using test::Pack;

template <typename T>
T Must(absl::StatusOr<T> result, std::source_location where = std::source_location::current()) {
  Require(result.ok(), result.status().ToString(), where);
  return *std::move(result);
}

// Keys from `first` on, with values that follow from `version`.
Batch PlainRows(int first, int count, int version) {
  std::vector<int64_t> ids(count);
  std::ranges::iota(ids, first);
  std::vector<std::optional<std::string>> names;
  std::vector<std::string> notes;
  std::vector<double> prices;
  std::vector<bool> flags;
  for (const int64_t id : ids) {
    const int64_t n = id * version;
    names.push_back(n % 5 == 2 ? std::nullopt : std::optional(std::string(n % 20, 'a')));
    notes.emplace_back(70 + n % 2, 'z');
    prices.push_back(static_cast<double>(n) / 4);
    flags.push_back(n % 2 == 0);
  }
  Batch rows;
  rows.Add("id", ids).Add("name", names).Add("note", notes).Add("price", prices).Add("flag", flags);
  return rows.Add("t", std::vector<std::string>(count, fmt::format("202502{:02}", version)));
}

// Two rows, with a key of text and a column of each other layout.
Source NestedRows() {
  const test::Array texts{"u", 2, {kNoBuffer, Pack({0, 1, 21}), "a" + std::string(20, 'b')}};
  const test::Array numbers{"i", 2, {"\1", Pack({7, 0})}, 1};
  const auto named = [](std::string name, test::Array array) {
    array.name = std::move(name);
    return array;
  };
  const auto nested = [](std::string format, std::vector<test::Array> children) {
    const bool has_offsets = format == "+l" || format == "+m";
    test::Array array{std::move(format), 2, {kNoBuffer}, 0, 0, std::move(children)};
    if (has_offsets) array.buffers.emplace_back(Pack({0, 0, 2}));
    return array;
  };
  const auto fixed = [](std::string format, size_t width) {
    return test::Array{std::move(format), 2, {kNoBuffer, std::string(2 * width, '\0')}};
  };
  const test::Array pair = nested("+s", {named("key", texts), named("value", numbers)});
  const test::Array views{"vu", 2, {kNoBuffer, std::string(32, '\0'), kNoBuffer}};
  const test::Array days{"u", 2, {kNoBuffer, Pack({0, 8, 16}), "2025020120250301"}};
  static test::Producer producer(
      {nested("+s", {named("id", texts), named("list", nested("+l", {texts})), named("pair", pair),
                     named("map", nested("+m", {pair})), named("one", nested("+w:1", {numbers})),
                     named("wide", fixed("w:40", 40)), named("sum", fixed("d:10,2", 16)),
                     named("seen", fixed("tsu:UTC", 8)), named("view", views), named("t", days)})});
  return producer.stream();
}

ZipperTable NewTable(const Schema& schema, TableOptions options) {
  options.key = {"id"};
  options.threads = 1;
  options.path = SamplePath();
  return Must(ZipperTable::Create(schema, options));
}

void MakeCorrected() {
  ZipperTable table = NewTable(
      PlainRows(0, 0, 1).schema(),
      {.carried = {"t"}, .overwritten = {"price"}, .fixed = {"flag"}, .groups = {{"g", {"name"}}}});
  Must(table.Init(PlainRows(0, 20, 1), {.at = "20250110", .batch_id = "first"}));
  Must(table.Merge(PlainRows(1, 3, 2), {.time_column = "t", .keep_nulls = {"name"}}));
  Must(table.Merge(PlainRows(2, 19, 1), {.at = "20250210", .snapshot = true}));
  Must(table.Repair(PlainRows(2, 2, 3), {.start = "20250120"}));
  Must(table.Merge(PlainRows(3, 2, 4), {.at = "20250320"}));
  Must(table.Rollback("20250301"));
  Must(table.Retract({.start = "20250210", .end = "20250210"}));
}

void MakeArchived() {
  ZipperTable table = NewTable(
      PlainRows(0, 0, 1).schema(),
      {.time = TimeKind::kTimestamp, .timezone = "+08:00", .open_end = "null", .buckets = 2});
  Must(table.Init(PlainRows(0, 5, 1), {.at = "20250110"}));
  Must(table.Merge(PlainRows(0, 5, 2), {.at = "20250112"}));
  Must(table.Erase(PlainRows(4, 1, 1)));
  Must(table.Archive("20250115"));
  Must(table.Alter({.add = {{"old", Type::Date()}}, .retire = {"old"}}));
  Must(table.Merge(PlainRows(1, 2, 3), {.time_column = "t", .order_column = "id"}));
  Must(table.Alter({.rename = {{"name", "title"}}}));
  Must(table.Undo());
}

void MakeNested(const Source& rows) {
  Schema schema;
  for (const internal::ColumnType& column : rows.stream().Read().columns)
    schema.push_back({column.name, column.ToPublic()});
  ZipperTable table = NewTable(schema, {.time = TimeKind::kInt64});
  Must(table.Merge(rows, {.snapshot_column = "t"}));
  Must(table.Expire(0));
}

// A table of several buckets gets no rows, which saves dividing them.
void AddPlans(SampleTable& sample, const MergeOptions& options) {
  const FakeDisk disk(sample.image);
  const ZipperTable table = Must(ZipperTable::Open(SamplePath(), {.threads = 1}));
  for (int bucket = 0; bucket < table.buckets(); ++bucket) {
    const Source rows = table.buckets() == 1 ? sample.rows : PlainRows(0, 0, 1);
    internal::Plan plan = internal::DecodePlan(Must(table.PlanMerge(bucket, rows, options)));
    plan.record.made_at_micros = 0;
    for (internal::Section* section : {plan.joined.data(), plan.written.data()}) {
      if (section->empty()) continue;
      const auto file = disk.After(test::Crash::kAllLasts).at(SamplePath() + "/" + section->file);
      section->file = fmt::format("1-{:016x}.data", sample.planned_files.size());
      sample.planned_files[SamplePath() + "/" + section->file] = file;
    }
    sample.plans.push_back(internal::EncodePlan(plan));
  }
}

SampleTable MakeSample(const Source& rows, absl::FunctionRef<void()> make,
                       const MergeOptions& planned) {
  const FakeDisk disk;
  make();
  const auto stop_the_clock = [](test::Part part, std::string& bytes) {
    if (part != test::Part::kRecord) return;
    auto record = test::Decoded<internal::Record>(bytes);
    record.made_at_micros = 0;
    bytes = test::Encoded(record);
  };
  SampleTable sample{test::Forge(disk.After(test::Crash::kAllLasts), SamplePath(), stop_the_clock),
                     rows};
  AddPlans(sample, planned);
  return sample;
}

}  // namespace

const std::string& SamplePath() {
  static const std::string path = FakeDisk::PathOf("table");
  return path;
}

const std::vector<SampleTable>& SampleTables() {
  static const std::vector<SampleTable> samples = [] {
    const Source plain = PlainRows(2, 3, 7);
    const Source nested = NestedRows();
    return std::vector{
        MakeSample(plain, MakeCorrected, {.at = "20250320", .max_changed = 1, .batch_id = "next"}),
        MakeSample(plain, MakeArchived,
                   {.at = "20250320", .snapshot = true, .allow_shrink = true, .max_removed = 1}),
        MakeSample(nested, [&] { MakeNested(nested); },
                   {.time_column = "t",
                    .bad_rows = BadRows::kSkip,
                    .volume_tolerance = 9,
                    .max_time = "20250220"})};
  }();
  return samples;
}

}  // namespace zipper::fuzz
