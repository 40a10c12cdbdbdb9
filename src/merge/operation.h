// A call that writes to timelines, apart from where they are kept.
#ifndef ZIPPER_MERGE_OPERATION_H_
#define ZIPPER_MERGE_OPERATION_H_

#include <optional>
#include <variant>

#include "history/entry.h"
#include "merge/guards.h"
#include "merge/writes.h"

namespace zipper::internal {

// The log keeps these numbers. Up to kErase they are commits.
enum class Verb {
  kInit,
  kMerge,
  kRepair,
  kAdopt,
  kRollback,
  kRetract,
  kAlter,
  kArchive,
  kErase,
  kUndo,
  kExpire
};

// What must be known of all the input before any part of it is merged.
struct Survey {
  uint64_t checksum = 0;
  Tick earliest = INT64_MAX;  // of the rows' own times
  SnapshotTimes snapshot_times = {};
};

class Operation {
 public:
  // Which keys it may change.
  enum class Keys { kOfRows, kAll, kInPeriod };

  // These refuse options that do not go together, so that a wrong call reads no rows.
  Operation(const Source& rows, const MergeOptions& options, bool is_init);
  Operation(const Source& rows, const RepairOptions& options);
  Operation(const Source& rows, const AdoptOptions& options);
  // A rollback or a retraction.
  Operation(Verb verb, Period forgotten, const WriteOptions& options);

  Verb verb() const { return verb_; }
  const WriteOptions& common() const { return common_; }
  const Guards& guards() const { return guards_; }
  const std::optional<Source>& rows() const { return rows_; }
  Keys keys() const;
  // The options of a snapshot at one time, whose rows are all taken as they are or else refused.
  // Null for any other call.
  const MergeOptions* PlainSnapshot() const;

  // Reads any keys that the options name.
  void ReadKeys() const;
  // Stands for the options that decide what is written.
  uint64_t Fingerprint(const Definition& table) const;
  // The sum of a hash of each row, so that neither their order nor their layout counts.
  uint64_t Checksum(const Definition& table, const Input& input) const;
  // Adds some of the input's times to a survey.
  void SurveyTimes(const Definition& table, const Input& input, Survey& survey) const;
  // Nothing before its start is changed.
  Period Reach(const Definition& table, const Survey& survey) const;

  // `input` is null if the call takes no rows. It may throw at any point, and the caller then
  // reverts the journal.
  void Apply(const Write& write, const Input* input) const;

 private:
  Verb verb_;
  WriteOptions common_;
  Guards guards_;
  std::optional<Source> rows_;
  std::variant<MergeOptions, RepairOptions, AdoptOptions, Period> options_;
};

// The same as Operation::Checksum, of these columns of the input.
uint64_t ChecksumOf(const Definition& table, const Input& input, std::vector<int> columns);

}  // namespace zipper::internal

#endif  // ZIPPER_MERGE_OPERATION_H_
