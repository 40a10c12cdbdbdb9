// A write's rows, in memory if they fit and otherwise spilled by the shard of their key.
#ifndef ZIPPER_TABLE_SHARDED_INPUT_H_
#define ZIPPER_TABLE_SHARDED_INPUT_H_

#include <optional>

#include "io/spill.h"
#include "merge/operation.h"
#include "query/selection.h"

namespace zipper::internal {

// The most input that is held at once under a memory limit.
int64_t ChunkBytes(int64_t memory_limit);

// Rows that a spill gave back, as a result's.
std::shared_ptr<Selection> SelectSpilled(const Spill& spill, const std::shared_ptr<RowStore>& rows,
                                         int threads);
// A selection's values, as input with these columns.
Input ToInput(const std::shared_ptr<Selection>& selection, std::vector<ColumnType> columns);

class Sieve;

class ShardedInput {
 public:
  // Reads all of the operation's rows, if it has any. `spill_path` is where it may make a file.
  // With a sieve, it has only the rows that this passes on, though the survey is of all.
  ShardedInput(const Operation& operation, const Definition& table, std::string spill_path,
               Sieve* sieve = nullptr);

  // The sieve, if it has been at work.
  Sieve* sieve() const { return sieve_; }
  // Takes the rows that the sieve has settled too, and goes on without it.
  void DropSieve();

  const Survey& survey() const { return survey_; }
  // Of some shards. Until the rows are spilled, they are taken to be spread evenly.
  int64_t Rows(int first, int end) const;
  int64_t Bytes(int first, int end) const;

  // Makes it possible to ask for only some shards.
  void Divide();
  // Calls `work` with the rows of these shards, or with null if the operation takes none.
  void With(int first, int end, absl::FunctionRef<void(const Input*)> work) const;
  // Refuses rows that are in other shards than these, which With() may then be asked for.
  void RequireWithin(int first, int end);

 private:
  // Takes rows that the sieve passes on.
  void Hold(Input some);
  void SpillHeld();
  void SpillRows(const Input& input);
  Buffer<int32_t> ShardsOf(const Input& input) const;

  const Operation& operation_;
  const Definition& table_;
  std::string spill_path_;
  Survey survey_;
  const Input* whole_ = nullptr;
  Sieve* sieve_ = nullptr;
  Input held_;  // from the sieve
  int64_t held_bytes_ = 0;
  std::optional<Spill> spill_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_TABLE_SHARDED_INPUT_H_
