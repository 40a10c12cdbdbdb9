// The spellings of a time, time zones, and how ends are shown.
#include "cpp/support.h"

namespace zipper::test {
namespace {

using std::chrono::hours;

ZipperTable TableOn(TimeKind time, const std::string& timezone = "", TableOptions options = {}) {
  options.key = {"id"};
  options.time = time;
  options.timezone = timezone;
  return Ok(ZipperTable::Create(Rows("id,name", "").schema(), options));
}

// The start that a write gives its row, or why it is refused.
std::string StartOf(ZipperTable table, const Batch& rows, const MergeOptions& options) {
  const absl::Status status = table.Merge(rows, options).status();
  return status.ok() ? Show(table.History({}, {.columns = Strings{"start_date"}}))
                     : std::string(status.message());
}

struct Spelling {
  TimeKind kind;
  const char* zone;
  std::string text;
  std::string outcome;
};
constexpr TimeKind kDate = TimeKind::kDate;
constexpr TimeKind kTimestamp = TimeKind::kTimestamp;

// As an argument, and in a column.
Strings Outcomes(const Spelling& s) {
  return {StartOf(TableOn(s.kind, s.zone), Rows("id,name", "1,a"), {.at = s.text}),
          StartOf(TableOn(s.kind, s.zone), Rows("id,name,day", "1,a," + s.text),
                  {.time_column = "day"})};
}

TEST_CASE("a time has many spellings") {
  const Spelling cases[] = {
      {kDate, "", "2022-02-24", "2022-02-24"},
      {kDate, "", "20220224", "2022-02-24"},
      {kDate, "", "2022/2/24", "2022-02-24"},
      {kDate, "", "2024-02-29 23:59:59.999", "2024-02-29"},
      {kDate, "", "1969-12-31T23:00", "1969-12-31"},
      {kDate, "", "0001-01-01", "0001-01-01"},
      {kDate, "", "9999-12-30", "9999-12-30"},
      {kDate, "Asia/Shanghai", "2022-02-24T16:00:00Z", "2022-02-25"},
      {kDate, "UTC", "2022-02-24+08:00", "2022-02-23"},
      {kDate, "-05:00", "2022-02-24 04:59:59+00:00", "2022-02-23"},
      {kDate, "America/New_York", "2024-03-10 02:30", "2024-03-10"},
      {kTimestamp, "", "2022-02-24", "2022-02-24 00:00:00"},
      {kTimestamp, "", "1969-12-31 23:59:59.000001", "1969-12-31 23:59:59.000001"},
      {kTimestamp, "Asia/Shanghai", "2022-02-24 12:00", "2022-02-24 12:00:00+08:00"},
      {kTimestamp, "UTC", "2022-02-24 23:59:59.999+08:00", "2022-02-24 15:59:59.999+00:00"},
      {kTimestamp, "America/New_York", "2024-11-03 01:30-05:00", "2024-11-03 01:30:00-05:00"},
  };
  for (const Spelling& c : cases) {
    for (const std::string& outcome : Outcomes(c)) CHECK(outcome == c.outcome);
  }
}

TEST_CASE("a time that is impossible, or would be a guess, is refused") {
  const Spelling cases[] = {
      {kDate, "", "03/04/2022", "ambiguous"},
      {kDate, "", "2023-02-29", "no possible date"},
      {kDate, "", "2022-13-01", "no possible date"},
      {kDate, "", "2022-02-24 24:00", "no possible date"},
      {kDate, "", "2022-02-24x", "no possible date"},
      {kDate, "", "0000-00-00", "no possible date"},
      {kDate, "", "9999-12-31", "past the table's open end"},
      {kDate, "", "2022-02-24+08:00", "Make the table with timezone="},
      {kTimestamp, "", "2022-02-24 12:00Z", "Make the table with timezone="},
      {kTimestamp, "America/New_York", "2024-03-10 02:30", "daylight saving skips or repeats"},
      {kTimestamp, "America/New_York", "2024-11-03 01:30", "Give it with its offset"},
  };
  for (const Spelling& c : cases) {
    for (const std::string& outcome : Outcomes(c)) {
      CHECK_MESSAGE(outcome.contains(c.outcome), c.text, ": ", outcome);
    }
  }
}

TEST_CASE("C++ times work as arguments and as columns") {
  const auto check = [](auto time, const char* day) {
    const auto table = [] { return TableOn(kDate, "Asia/Shanghai"); };
    CHECK(StartOf(table(), Rows("id,name", "1,a"), {.at = time}) == day);
    CHECK(StartOf(table(), Rows("id,name", "1,a").Add("day", {time}), {.time_column = "day"}) ==
          day);
  };
  check(Date(2022, 2, 24), "2022-02-24");
  check(Timestamp(hours(-1)), "1969-12-31");
  check(Instant(hours(-1)), "1970-01-01");
  CheckError(TableOn(kDate).AsOf(20220224).status(), kBadCall, "Give it as text");
}

TEST_CASE("the time of day orders a date table's rows, across batches") {
  ZipperTable table = TableOn(kDate);
  Ok(table.Merge(Rows("id,name", "1,evening"), {.at = "2024-01-01 20:00"}));
  Ok(table.Merge(Rows("id,name", "1,morning"), {.at = "2024-01-01 08:00"}));
  CHECK(Show(table.History()) == "1,evening,2024-01-01,9999-12-31");
  CheckError(table.Rollback("2024-01-01 12:00").status(), kBadCall, "only between days");
}

TEST_CASE("ends follow the table's convention") {
  const auto ends = [](TimeKind time, const TableOptions& options) {
    ZipperTable table = TableOn(time, "", options);
    Ok(table.Merge(Rows("id,name,day", "1,a,20240101; 1,b,20240301"), {.time_column = "day"}));
    CHECK(Ok(table.AsOf("9999-12-31")).num_rows() == 1);
    return Show(table.History({}, {.columns = Strings{"end_date"}}));
  };
  CHECK(ends(kDate, {}) == "2024-02-29; 9999-12-31");
  CHECK(ends(kDate, {.end = End::kExclusive, .open_end = "null"}) == "-; 2024-03-01");
  CHECK(ends(kDate, {.open_end = "2999-12-31"}) == "2024-02-29; 2999-12-31");
  CHECK(ends(kTimestamp, {}) == "2024-03-01 00:00:00; 9999-12-31 00:00:00");
  CHECK(ends(kTimestamp, {.end = End::kInclusive}) ==
        "2024-02-29 23:59:59.999999; 9999-12-31 00:00:00");
}

}  // namespace
}  // namespace zipper::test
