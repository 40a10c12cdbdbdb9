// How a write is divided so that each part fits in memory.
#ifndef ZIPPER_TABLE_SIZING_H_
#define ZIPPER_TABLE_SIZING_H_

#include <vector>

#include "store/manifest.h"
#include "table/sharded_input.h"

namespace zipper::internal {

class Sizing {
 public:
  Sizing(const Operation& operation, const ShardedInput& input, Period reach, int64_t memory_limit);

  // The table's number of buckets, doubled as often as this write needs.
  int BucketsNeeded(const Manifest& manifest) const;
  // The ends of runs of buckets that can be merged at once.
  std::vector<int> Groups(const Manifest& manifest) const;
  // Makes groups smaller, after the one of these buckets has turned out not to fit. Returns false
  // if it cannot be divided.
  bool Tighten(const Manifest& manifest, int first, int end);

 private:
  // An estimate. It is on the high side, unless the keys are far from the average.
  double BytesFor(const Manifest& manifest, int bucket) const;

  Operation::Keys keys_;
  const ShardedInput& input_;
  Period reach_;
  double room_;
};

// Whether one bucket is enough for a first write of this size.
bool FitsOneBucket(int64_t rows, int64_t bytes, int64_t memory_limit);

// For maintenance: enough buckets that a snapshot of the table's keys fits.
int BucketsToHold(const Manifest& manifest, int64_t memory_limit);

}  // namespace zipper::internal

#endif  // ZIPPER_TABLE_SIZING_H_
