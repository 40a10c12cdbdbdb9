// What a write did, in enough detail to take it back. A write changes the timelines in place; a
// failure, a tripped guard, a dry run and undo all revert it in the same way.
#ifndef ZIPPER_HISTORY_JOURNAL_H_
#define ZIPPER_HISTORY_JOURNAL_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "history/timelines.h"

namespace zipper::internal {

struct Edit {
  int32_t column;
  Id index;
  int64_t old_value;
};

// What a rollback took from one page of the log, or of a track.
struct Cut {
  static constexpr int kOfLog = -1;

  Chain& ChainIn(Timelines& timelines) const {
    return track == kOfLog ? static_cast<Chain&>(timelines.log) : timelines.tracks[track];
  }

  int track = kOfLog;
  Buffer<Id> firsts = {};  // the nodes that were their key's first to go
  Buffer<Id> others = {};
  // For each of the first: its key's head and, in a track, the stop of the version before it.
  Buffer<Id> heads = {};
  Buffer<Tick> stops = {};
};

// One stage of a write. Its parts happen in this order, and are reverted in the other.
struct Step {
  Totals totals;                     // before
  absl::InlinedVector<Id, 6> sizes;  // of the chains, before
  // The log's new observations up to here went at the ends of their timelines. That needs no
  // record: they lead to all that they changed.
  Id appended_end = 0;
  std::vector<Cut> cuts;
  Buffer<Edit> edits;
};

class Journal {
 public:
  // The step stays valid until the next one begins.
  Step& Begin(const Timelines& timelines);
  // Takes the write back from the timelines that it was made to, or from a copy of them.
  void Revert(Timelines& timelines) const noexcept;
  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_JOURNAL_H_
