#include "merge/controls.h"

namespace zipper::internal {

template <typename Read>
void Controls::ForEach(const std::string& column, const Read& read) const {
  const int index = rows_.input().Require(column, "column");
  const RowLayout layout = OwnLayout(rows_.input(), {&index, 1});
  EncodeInBlocks(RowEncoder(layout, rows_.input(), {index}), rows_, problems_, threads_,
                 [&](int64_t first, int count, const uint8_t* row) {
                   for (int i = 0; i < count; ++i, row += layout.width()) {
                     const Fault fault = read(first + i, layout.cells()[0], row);
                     if (!fault.cause.empty()) problems_.Add(rows_.Number(first + i), index, fault);
                   }
                 });
}

template <typename Take>
void Controls::ForEachTime(const std::string& column, TimeUse use, std::optional<Stamp> if_null,
                           Period window, Tick seal, const Take& take) const {
  ForEach(column, [&](int64_t position, const Cell& cell, const uint8_t* row) -> Fault {
    const TimeReading reading = axis_.FromCell(cell, row, use);
    take(position, reading.stamp);
    if (!reading.fault.cause.empty()) return reading.fault;
    if (reading.is_null) {
      if (!if_null) return {"a null time"};
      take(position, *if_null);
    } else if (use == TimeUse::kWrite &&
               (reading.stamp.time < window.start || reading.stamp.time >= window.stop)) {
      return {reading.stamp.time < window.start ? "a time before min_time"
                                                : "a time after max_time"};
    } else if (reading.stamp.time < seal) {
      return {"a time before the one at which the table was archived and sealed"};
    }
    return {};
  });
}

Buffer<Stamp> Controls::Times(const std::string& column, TimeUse use, std::optional<Stamp> if_null,
                              Period window, Tick seal) const {
  Buffer<Stamp> stamps(rows_.size());
  ForEachTime(column, use, if_null, window, seal,
              [&](int64_t position, const Stamp& stamp) { stamps[position] = stamp; });
  return stamps;
}

Buffer<Tick> Controls::Ticks(const std::string& column, TimeUse use,
                             std::optional<Tick> if_null) const {
  Buffer<Tick> ticks(rows_.size());
  ForEachTime(column, use, if_null ? std::optional(Stamp{*if_null}) : std::nullopt,
              {INT64_MIN, INT64_MAX}, INT64_MIN,
              [&](int64_t position, const Stamp& stamp) { ticks[position] = stamp.time; });
  return ticks;
}

void Controls::Ranks(const std::string& column, Buffer<Stamp>& stamps) const {
  ForEach(column, [&](int64_t position, const Cell& cell, const uint8_t* row) -> Fault {
    Stamp& stamp = stamps[position];
    stamp = {stamp.time};
    if (cell.IsNull(row)) return {};
    const ColumnType& type = cell.type;
    if (type.kind != Kind::kInteger && type.kind != Kind::kDate && type.kind != Kind::kTimestamp) {
      return {"the wrong type for an order (expected an integer, a date or a timestamp)"};
    }
    // Times rank by the nanosecond, so that every unit compares with every other.
    const __int128 rank =
        LoadInteger(row + cell.offset, type.width, type.is_signed) * type.unit_nanos;
    if (rank < INT64_MIN || rank > INT64_MAX) {
      return {"an order that 64 bits cannot hold (as a time, one outside the years 1678 to 2261)"};
    }
    stamp = {stamp.time, static_cast<int64_t>(rank), RankKind::kOrder};
    return {};
  });
}

Buffer<uint8_t> Controls::Deletes(const std::string& column) const {
  if (column.empty()) return {};
  Buffer<uint8_t> deletes(rows_.size());
  ForEach(column, [&](int64_t position, const Cell& cell, const uint8_t* row) -> Fault {
    const bool is_flag = cell.type.kind == Kind::kBool;
    deletes[position] = is_flag ? row[cell.offset] : 0;
    return {is_flag || cell.IsNull(row) ? ""
                                        : "the wrong type for a delete flag (expected boolean)"};
  });
  return deletes;
}

}  // namespace zipper::internal
