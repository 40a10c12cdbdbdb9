// A write's work on some buckets, in files that no manifest lists yet. Plans add up, and the sum of
// one for every bucket is published as a commit. It is the same whether they come from one call or
// from the tasks of a cluster.
#ifndef ZIPPER_TABLE_PLAN_H_
#define ZIPPER_TABLE_PLAN_H_

#include <optional>
#include <string>

#include "column/refusal.h"
#include "store/section_writer.h"
#include "store/view.h"

namespace zipper::internal {

struct Plan {
  // Adds the plan of the buckets that follow.
  void Add(const Plan& next);

  // The manifest that it was made against.
  uint64_t table_id = 0;
  int64_t generation = 0;
  int first_bucket = 0;
  Record record = {};  // as far as the call and its rows give it
  Guards guards = {};
  std::optional<Refusal> refusal = {};
  std::optional<Outcome> outcome = {};
  std::vector<KeptColumns> kept_columns = {};
  // By bucket: the layers that were worth joining, and the write's own.
  std::vector<Section> joined = {};
  std::vector<Section> written = {};
};

std::string EncodePlan(const Plan& plan);
Plan DecodePlan(std::string_view bytes);

class Sieve;

// What every part of one write shares.
struct Job {
  const Operation& operation;
  const View& view;
  const SnapshotTimes& snapshot_times;
  Period reach;
  std::vector<Mark> marks;
  int64_t commit;
  const Sieve* sieve = nullptr;  // that has settled some of the rows
};

// Runs the write on the keys that it concerns in these buckets, and adds to the plan's outcome or
// refusal. With `out`, it writes what changed.
void PlanBuckets(const Job& job, int first, int end, const Input* input, NewLayers* out,
                 Plan& plan);

}  // namespace zipper::internal

#endif  // ZIPPER_TABLE_PLAN_H_
