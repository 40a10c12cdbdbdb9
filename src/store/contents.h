// How a section is laid out in its file. docs/format.md has the details.
#ifndef ZIPPER_STORE_CONTENTS_H_
#define ZIPPER_STORE_CONTENTS_H_

#include <vector>

#include "history/entry.h"
#include "io/block_file.h"

namespace zipper::internal {

struct KeyBlock {
  Block block;
  int32_t keys = 0;
};

// A run of entries, whose values are a block apart so that a search need not read them.
struct EntryBlock {
  Block block;
  Block values;
  Id first_key = 0;
  Id last_key = 0;
  Tick earliest = INT64_MAX;  // of its observations and repairs
  Tick latest = kBeforeAll;
};

struct Contents {
  std::vector<std::vector<int>> column_ids;  // by family
  std::vector<KeyBlock> keys;
  std::vector<Block> index;  // a power of two of them, unless there are no keys
  std::vector<EntryBlock> entries;
};

void Fields(auto& io, KeyBlock& keys) { io(keys.block, keys.keys); }
void Fields(auto& io, EntryBlock& run) {
  io(run.block, run.values, run.first_key, run.last_key, run.earliest, run.latest);
}
void Fields(auto& io, Contents& contents) {
  io(contents.column_ids, contents.keys, contents.index, contents.entries);
}

// The lanes of a block of entries.
enum EntryLane {
  kKeys,
  kCommits,
  kTimes,
  kExtras,
  kOwn,
  kOtherDifference,
  kKeeps,
  kFlags,
  kEntryLanes
};

inline uint64_t FlagsOf(const Entry& entry) {
  return uint64_t{std::to_underlying(entry.kind)} |
         uint64_t{std::to_underlying(entry.rank_kind)} << 3 | uint64_t{entry.absent} << 5 |
         uint64_t{!entry.is_last} << 6;
}

inline void SetFlags(uint64_t flags, Entry& entry) {
  entry.kind = static_cast<EntryKind>(flags & 7);
  entry.rank_kind = static_cast<RankKind>(flags >> 3 & 3);
  entry.absent = (flags >> 5 & 1) != 0;
  entry.is_last = (flags >> 6 & 1) == 0;
}

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_CONTENTS_H_
