// A history table that something else made.
#ifndef ZIPPER_MERGE_FOREIGN_HISTORY_H_
#define ZIPPER_MERGE_FOREIGN_HISTORY_H_

#include <vector>

#include "history/bucket.h"
#include "history/fold.h"
#include "merge/binding.h"

namespace zipper::internal {

enum class Flaw : uint8_t { kOverlap, kGap, kSeveralOpen, kInverted, kEqualNeighbours };

struct Finding {
  Flaw flaw;
  Id key;
  int32_t row;
  int32_t other_row;  // the earlier of a pair, or kNone
};

class ForeignHistory {
 public:
  // Stores the keys and values in `bucket`. It refuses rows that cannot be read at all.
  ForeignHistory(Bucket& bucket, const Input& input, const AdoptOptions& options);

  const Binding& binding() const { return binding_; }
  int end_column() const { return end_column_; }
  // Each key's rows by start, then by stop.
  const Observations& versions() const { return versions_; }
  int64_t rows() const { return starts_.size(); }
  Period PeriodOf(int64_t row) const { return {starts_[row], stops_[row]}; }

  // By key, and then by start. A version that is empty is no flaw, and is passed over.
  std::vector<Finding> Inspect() const;

 private:
  const Timelines& timelines_;
  std::string start_name_;
  std::string end_name_;
  Binding binding_;
  int end_column_;
  Observations versions_;
  Buffer<Tick> starts_;
  Buffer<Tick> stops_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_MERGE_FOREIGN_HISTORY_H_
