// From entries to timelines.
#ifndef ZIPPER_HISTORY_RESTORE_H_
#define ZIPPER_HISTORY_RESTORE_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "history/entry.h"

namespace zipper::internal {

// The entries of some consecutive keys of the timelines, whose own keys count from 0.
struct EntrySlice {
  virtual ~EntrySlice() = default;

  // Adds the `wanted` families of the entry at each place to the values, and puts their numbers in
  // `parts`, which has room for each family at each place.
  virtual void StoreParts(std::span<const FamilySet> wanted, Values& values, Id* parts) const = 0;

  int32_t PlaceOf(int32_t entry) const { return lone_places.empty() ? entry : places[entry]; }

  Id first_key = 0;
  Id keys = 0;
  // As Arrangement takes them.
  Buffer<Entry> entries;
  std::vector<int64_t> layer_ends;

  // Most keys need only one entry, and that a plain one. Such a lone entry is given by key, as just
  // its time and its place, which is kNone for other keys. If these are empty, there are none, and
  // an entry's place is its position.
  Buffer<Tick> lone_times;
  Buffer<int32_t> lone_places;
  Buffer<int32_t> places;  // of `entries`
  int64_t lone_count = 0;
};

// Builds as much of some keys' timelines as a window needs. The timelines must have the keys, with
// nothing known of them. Slices are read by several threads at once.
void Restore(Timelines& timelines, const Window& window, int64_t slices,
             absl::FunctionRef<std::unique_ptr<EntrySlice>(int64_t)> read);

void RestoreMarks(Timelines& timelines, std::span<const Mark> marks);

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_RESTORE_H_
