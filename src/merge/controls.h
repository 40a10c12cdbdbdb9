// Reads the columns that say when and how a row counts.
#ifndef ZIPPER_MERGE_CONTROLS_H_
#define ZIPPER_MERGE_CONTROLS_H_

#include <optional>
#include <string>

#include "column/time_axis.h"

namespace zipper::internal {

// Each function gives a value for each position of `rows`.
class Controls {
 public:
  Controls(const TimeAxis& axis, const Rows& rows, Problems& problems, int threads)
      : axis_(axis), rows_(rows), problems_(problems), threads_(threads) {}

  // A null is `if_null`, or else a problem. So is a time outside `window` or before `seal`.
  Buffer<Stamp> Times(const std::string& column, TimeUse use, std::optional<Stamp> if_null = {},
                      Period window = {INT64_MIN, INT64_MAX}, Tick seal = INT64_MIN) const;
  // The same with no ranks, in a third of the memory.
  Buffer<Tick> Ticks(const std::string& column, TimeUse use,
                     std::optional<Tick> if_null = {}) const;
  // Replaces the ranks of `stamps`.
  void Ranks(const std::string& column, Buffer<Stamp>& stamps) const;
  // Empty if no column is named.
  Buffer<uint8_t> Deletes(const std::string& column) const;

 private:
  // Calls read(position, cell, row), which returns what is wrong or else nothing.
  template <typename Read>
  void ForEach(const std::string& column, const Read& read) const;
  // Reads times as Times() does, and calls take(position, stamp) for each.
  template <typename Take>
  void ForEachTime(const std::string& column, TimeUse use, std::optional<Stamp> if_null,
                   Period window, Tick seal, const Take& take) const;

  const TimeAxis& axis_;
  const Rows& rows_;
  Problems& problems_;
  int threads_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_MERGE_CONTROLS_H_
