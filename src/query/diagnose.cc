#include <algorithm>

#include "merge/controls.h"
#include "merge/foreign_history.h"
#include "query/projection.h"
#include "query/reads.h"

namespace zipper::internal {
namespace {

// The axis that the input's starts are on. UTC takes zoned and plain times alike.
void ChooseAxis(const Input& input, const DiagnoseOptions& options, TableOptions& table) {
  const ColumnType& type =
      input.columns[input.Require(options.start_column, "start_column")].Decoded();
  if (type.kind == Kind::kInteger) {
    table.time = TimeKind::kInt64;
    return;
  }
  table.timezone = FindZone(type.timezone) ? type.timezone : "UTC";
  // pandas has dates as midnights, and an inclusive end then means the whole day.
  const TimeAxis instants(TimeKind::kTimestamp, table.timezone, std::nullopt, "max");
  const absl::TimeZone zone = *FindZone(table.timezone);
  const auto has_clock = [&](const Stamp& stamp) {
    const absl::TimeZone::CivilInfo local = zone.At(absl::FromUnixMicros(stamp.time));
    return stamp.time != 0 && stamp.time != instants.never() &&
           (local.cs != absl::CivilDay(local.cs) || local.subsecond != absl::ZeroDuration());
  };
  for (const std::string& column : {options.start_column, options.end_column}) {
    if (input.Find(column) < 0 || input.columns[input.Find(column)].Decoded().kind == Kind::kDate)
      continue;
    Problems found_later(input, {});
    if (std::ranges::any_of(
            Controls(instants, Rows(input), found_later, 1).Times(column, TimeUse::kEnd),
            has_clock))
      table.time = TimeKind::kTimestamp;
  }
}

}  // namespace

std::shared_ptr<Selection> Diagnose(const Input& input, const DiagnoseOptions& options) {
  TableOptions table{
      .key = options.key, .start_column = options.start_column, .end_column = options.end_column};
  ChooseAxis(input, options, table);
  Schema schema;
  for (const ColumnType& column : input.columns) {
    if (column.name == options.start_column || column.name == options.end_column ||
        std::ranges::contains(options.ignore_columns, column.name)) {
      continue;
    }
    schema.push_back(
        {column.name, column.Decoded().kind == Kind::kNull ? Type::Bool() : column.ToPublic()});
  }
  const Definition definition(schema, table);
  Bucket bucket(definition);
  const ForeignHistory history(
      bucket, input,
      {.end = options.end, .open_end = options.open_end, .ignore_columns = options.ignore_columns});

  const auto keys = std::make_shared<Buffer<Id>>();
  Buffer<Id> flaws;
  Buffer<int64_t> rows;
  Buffer<int64_t> other_rows;
  for (const Finding& finding : history.Inspect()) {
    keys->Push(finding.key);
    flaws.Push(static_cast<Id>(finding.flaw));
    rows.Push(finding.row);
    other_rows.Push(finding.other_row == kNone ? INT64_MIN : finding.other_row);
  }
  Menu menu;
  for (int cell = 0; cell < std::ssize(options.key); ++cell) {
    menu.Offer(options.key[cell],
               [&, cell] { return SelectedColumn::Stored(bucket.keys.store(), cell, keys); });
  }
  menu.Offer("problem", [&] {
    return SelectedColumn::Choice(
        Type::Text(), {"overlap", "gap", "several_open", "inverted", "equal_neighbours"},
        std::move(flaws));
  });
  menu.Offer("row", [&] { return SelectedColumn::Integers(Type::Int64(), std::move(rows)); });
  menu.Offer("other_row",
             [&] { return SelectedColumn::Integers(Type::Int64(), std::move(other_rows)); });
  return menu.Choose(std::nullopt, {}, keys->size(), definition.threads);
}

}  // namespace zipper::internal
