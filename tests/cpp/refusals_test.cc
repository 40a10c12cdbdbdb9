// Bad input and bad options: the code, the message, and a table that is as it was.
#include <cmath>
#include <numeric>

#include "cpp/support.h"

namespace zipper::test {
namespace {

// It also checks that the refusal used no commit number, and left nothing to undo.
void CheckUntouched(ZipperTable& table) {
  CHECK(Show(table.History()) == kSmallHistory);
  CHECK(Ok(table.Undo({.dry_run = true})).commit == 2);
  CHECK(Ok(table.Merge(Rows("id,name", "7,g"), {.at = 50})).ToString() ==
        "commit 3, rows_read 1, keys_added 1, versions_opened 1, live_keys 3");
}

TEST_CASE("bad rows are refused") {
  struct Case {
    const char* header;
    const char* rows;
    MergeOptions options;
    const char* message;
  };
  // clang-format off
  const Case cases[] = {
      {"name", "a", {.at = 40}, "key column 'id' is missing from the batch, which has 'name'"},
      {"id", "7", {.at = 40}, "column 'name' is missing"},
      {"id,Name", "7,a", {.at = 40}, "which has 'Name': names must match exactly"},
      {"id,name,age", "7,a,b", {.at = 40}, "table lacks: 'age'. ignore_columns= would leave it out"},
      {"id,name,name", "7,a,b", {.at = 40}, "two columns named 'name'"},
      {"id,name", "7,a", {.time_column = "t"}, "time_column 't' is missing"},
      {"id,name", "7,a; -,b", {.at = 40}, "1 row has a null key in column 'id': row 1"},
      {"id,name,t", "7,a,-; 8,a,-; 9,a,40; 10,a,-; 11,a,-", {.time_column = "t"},
       "4 rows have a null time in column 't': row 0 (key 7, value null), row 1 (key 8, value "
       "null), row 3 (key 10, value null) and 1 more. bad_rows=\"skip\" would merge the rest."},
      {"id,name,day", "7,a,soon", {.time_column = "day"}, "row 0 (key 7, value 'soon')"},
      {"id,name,t", "7,a,9223372036854775807", {.time_column = "t"}, "past the table's open end"},
      {"id,name", "7,a; 1,x; 7,b", {.at = 40},
       "2 rows have the key and time of another row, but other values: row 0 (key 7), row 2 "
       "(key 7). duplicates=\"last\" would take the later row."},
      {"id,name", "7,a", {.at = 40, .order_column = "name"}, "the wrong type for an order"},
      {"id,name,n", "7,a,1", {.at = 40, .delete_column = "n"}, "the wrong type for a delete flag"},
      {"id,name", "", {.at = 40, .snapshot = true}, "allow_shrink=True would accept it"},
      {"id,name", "7,a; -,b", {.at = 40, .snapshot = true, .bad_rows = BadRows::kSkip},
       "cannot skip a row whose key is not known"},
      {"id,name,t", "7,a,40; 7,a,41; 7,b,41", {.snapshot_column = "t"}, "in the snapshot of 41: 2 rows"},
      {"id,name", "1,x; 7,a", {.at = 40, .max_changed = 0.4}, "would change 1 of 2 live keys"},
      {"id,name", "7,a", {.at = 40, .snapshot = true, .max_removed = 0.9}, "would remove 2 of 2"},
      {"id,name", "7,a", {.at = 40, .volume_tolerance = 0.5}, "has 1 row, but the median of the last"},
      {"id,name", "7,a", {.at = 40, .min_time = 41}, "the time 40 is before min_time, 41"},
      {"id,name,t", "7,a,40", {.time_column = "t", .max_time = 39}, "a time after max_time"},
  };
  // clang-format on
  for (const Case& c : cases) {
    ZipperTable table = SmallTable();
    CheckError(table.Merge(Rows(c.header, c.rows), c.options).status(), kRefused, c.message);
    CheckUntouched(table);
  }
}

TEST_CASE("a value of the wrong type is refused by row and column") {
  ZipperTable table = SmallTable();
  CheckError(
      table.Merge(Batch().Add("id", {7}).Add("name", {5}), {.at = 40}).status(), kRefused,
      "the wrong type (expected text, found int32) in column 'name': row 0 (key 7, value 5)");
  CheckError(table.Merge(Batch().Add("id", {"7"}).Add("name", {"a"}), {.at = 40}).status(),
             kRefused, "(expected int64, found text) in column 'id'");
  CheckError(table.Merge(Batch().Add("id", {UINT64_MAX}).Add("name", {"a"}), {.at = 40}).status(),
             kRefused, "a value that int64 cannot hold exactly");
  CheckUntouched(table);
}

TEST_CASE("options that make no merge are refused") {
  const std::pair<MergeOptions, const char*> cases[] = {
      {{}, "give at or time_column"},
      {{.at = 40, .time_column = "id"}, "not both"},
      {{.at = 40, .snapshot_column = "id"}, "not both"},
      {{.time_column = "id", .snapshot = true}, "a snapshot needs at"},
      {{.at = 40, .delete_column = "gone", .snapshot = true}, "takes no delete_column"},
      {{.at = 40, .snapshot = true, .nulls = Nulls::kKeep}, "a snapshot has whole rows"},
      {{.at = 40, .spare_keys = Rows("id", "1")}, "spare_keys is for snapshots"},
      {{.at = 40, .keep_nulls = {"age"}}, "keep_nulls names 'age', which is not a column"},
      {{.at = 40, .keep_nulls = {"id"}}, "a key column"},
      {{.at = 40, .ignore_columns = {"name"}}, "which the table needs"},
      {{.at = 40, .max_changed = 20}, "a share from 0 to 1"},
      {{.at = 40, .max_removed = std::nan("")}, "a share from 0 to 1"},
      {{.at = 40, .volume_tolerance = -1}, "volume_tolerance is a share"},
      {{.at = 40, .min_time = 2, .max_time = 1}, "min_time is after max_time"},
      {{.at = ""}, "at is empty"},
      {{.at = INT64_MIN}, "not a time"},
  };
  for (const auto& [options, message] : cases) {
    ZipperTable table = SmallTable();
    CheckError(table.Merge(Rows("id,name", "7,a"), options).status(), kBadCall, message);
    CheckUntouched(table);
  }
}

TEST_CASE("the other writes refuse what they cannot do") {
  ZipperTable table = SmallTable();
  const Batch rows = Rows("id,name", "7,a; 7,b");
  CheckError(table.Init(rows, {.at = 40}).status(), kRefused, "init needs a table that was never");
  CheckError(table.Adopt(rows, {.end = End::kExclusive}).status(), kRefused, "adopt needs a table");
  CheckError(table.Repair(rows, {.start = 5}).status(), kRefused, "the key of another row");
  CheckError(table.Repair(rows, {}).status(), kBadCall, "start is missing");
  CheckError(table.Retract({.start = 20, .end = 20}).status(), kBadCall, "ends are exclusive");
  CheckError(table.Rollback("soon").status(), kBadCall, "the time to roll back to");
  CheckUntouched(table);
  CheckError(NewTable().Undo().status(), kRefused, "nothing to undo");
}

TEST_CASE("a snapshot may remove 100 keys, or half of them, and no more") {
  const auto keys = [](int count) {
    std::vector<int> ids(count);
    std::ranges::iota(ids, 0);
    return Batch().Add("id", ids);
  };
  for (const auto& [before, least] : {std::pair(110, 10), std::pair(300, 150)}) {
    ZipperTable table = NewTable("id");
    Ok(table.Init(keys(before), {.at = 1}));
    CheckError(table.Merge(keys(least - 1), {.at = 2, .snapshot = true}).status(), kRefused,
               "as a cut-off extract would");
    CHECK(Ok(table.Merge(keys(least), {.at = 2, .snapshot = true})).live_keys == least);
  }
}

TEST_CASE("a snapshot cannot go before a stamped one") {
  ZipperTable table = NewTable();
  Ok(table.Init(Rows("id,name,t", "1,a,5"), {.at = 10, .time_column = "t"}));
  CheckError(table.Merge(Rows("id,name", "2,b"), {.at = 9, .snapshot = true}).status(), kRefused,
             "a snapshot at 9 comes too late");
  CHECK(Show(table.History()) == "1,a,5,open");
}

TEST_CASE("adopt refuses a broken history, and the table stays new") {
  ZipperTable table = Ok(ZipperTable::Create(Rows("id", "").schema(), {.key = {"id"}}));
  const auto adopt = [&](const char* rows, std::optional<End> end = End::kInclusive) {
    return table.Adopt(Rows("id,start_date,end_date", rows), {.end = end}).status();
  };
  CheckError(adopt("1,20240101,20240105; 1,20240105,-"), kRefused,
             "overlaps an earlier one of its key: row 1 (key 1)");
  CheckError(adopt("1,20240105,20240101"), kRefused, "an end before its start");
  CheckError(adopt("1,20240101,29991231"), kRefused, "give it as open_end=");
  CheckError(adopt("1,-,20240101"), kRefused, "a null time");
  CheckError(adopt("1,20240101,-", std::nullopt), kBadCall, "end is missing");
  CHECK(adopt("1,20240101,9999-00-00; 2,20240101,").ok());
  CHECK(Show(table.History()) == "1,2024-01-01,9999-12-31; 2,2024-01-01,9999-12-31");
}

TEST_CASE("options that make no table are refused") {
  const Schema schema = {{"id", Type::Int64()}, {"name", Type::Text()}, {"x", Type::Float64()}};
  const std::pair<TableOptions, const char*> cases[] = {
      {{}, "key is missing"},
      {{.key = {"uid"}}, "key names 'uid', which is not a column: the table has 'id', 'name', 'x'"},
      {{.key = {"x"}}, "a key cannot be floating point"},
      {{.key = {"id", "id"}}, "named in key and again in key"},
      {{.key = {"id"}, .carried = {"id"}}, "named in key and again in carried"},
      {{.key = {"id"}, .carried = {"x"}, .fixed = {"x"}}, "named in carried and again in fixed"},
      {{.key = {"id"}, .overwritten = {"age"}}, "overwritten names 'age'"},
      {{.key = {"id"}, .fixed = {"x"}, .groups = {{"g", {"x"}}}}, "in group 'g' and again"},
      {{.key = {"id"}, .groups = {{"g", {}}}}, "needs a name and a column"},
      {{.key = {"id"}, .groups = {{"g", {"x"}}, {"g", {"name"}}}}, "named 'start_date_g'"},
      {{.key = {"id"}, .timezone = "Mars/Olympus"}, "timezone 'Mars/Olympus' is not known"},
      {{.key = {"id"}, .time = TimeKind::kInt64, .timezone = "UTC"}, "takes no timezone"},
      {{.key = {"id"}, .open_end = "never"}, "open_end"},
      {{.key = {"id"}, .start_column = "name"}, "two columns named 'name'"},
      {{.key = {"id"}, .end_column = ""}, "cannot be the name of a column"},
      {{.key = {"id"}, .threads = -1}, "threads must be from 0"},
  };
  for (const auto& [options, message] : cases) {
    CheckError(ZipperTable::Create(schema, options).status(), kBadCall, message);
  }
}

TEST_CASE("columns that make no table are refused") {
  const std::pair<Field, const char*> cases[] = {
      {{"id", Type::Text()}, "two columns are named 'id'"},
      {{"end_date", Type::Date()}, "start_column= and end_column= rename"},
      {{"v", {"n"}}, "column 'v' has the type null"},
      {{"v", {"+us:0"}}, "column 'v' has the Arrow type '+us:0', which is not supported"},
      {{"v", {"+l"}}, "not supported"},
      {{"v", {"d:39,0"}}, "not supported"},
      {{"v", {"l", {}, "xy"}}, "the metadata of column 'v' is malformed"},
      {{"\xff", Type::Text()}, "'\\xff' is not UTF-8"},
  };
  for (const auto& [field, message] : cases) {
    CheckError(ZipperTable::Create({{"id", Type::Int64()}, field}, {.key = {"id"}}).status(),
               kBadCall, message);
  }
}

}  // namespace
}  // namespace zipper::test
