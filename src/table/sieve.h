// A large snapshot of a stored table would have all its rows in memory, and all the table's too.
// Yet most of them need no fold: those of a first load only go to a file, and most of a later one's
// repeat what the table has. A sieve settles such rows as they stream by. The others are passed on,
// in the table's types, and are merged as any snapshot is, on the keys that are left.
#ifndef ZIPPER_TABLE_SIEVE_H_
#define ZIPPER_TABLE_SIEVE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "merge/binding.h"
#include "table/plan.h"

namespace zipper::internal {

class Sieve {
 public:
  using PassOn = absl::FunctionRef<void(Input)>;

  // A plain snapshot, and the table that it goes into. The references outlive the sieve.
  struct Setting {
    const Operation& operation;
    const Manifest& manifest;
    const std::string& directory;
    View view;
    int64_t commit;
    Stamp at = {};
  };

  // Null unless the snapshot follows these marks, one bucket is enough for the table, and memory is
  // ample.
  static std::unique_ptr<Sieve> For(Setting setting, std::span<const Mark> marks);

  virtual ~Sieve() = default;

  // An input of no more than this is not worth sifting.
  int64_t chunk_bytes() const;
  void Sift(const Input& chunk, PassOn pass_on);
  // After the last chunk. It throws the refusal of any bad rows. A settled row whose key is in
  // another row too is passed on after all, so that the two meet.
  void Finish(PassOn pass_on);
  // Passes on every row that it has settled.
  virtual void GiveUp(PassOn pass_on) = 0;

  // The keys of the table that no settled row has.
  virtual Buffer<Id> KeysLeft() const = 0;
  // Adds what the settled rows did to the plan of the others, and lists any file of its own.
  virtual void Complete(Plan& plan, std::vector<NewLayers*>& files) = 0;

 protected:
  // One task's rows.
  struct Share {
    // Lists in `kept` which of a block's rows to keep, given their encoders, and
    // returns how many those are.
    using Choose =
        absl::FunctionRef<int(int64_t first, int count, std::span<BlockEncoder> block, int* kept)>;

    void Keep(Choose choose);
    void KeepAll();

    const Rows rows;
    const std::vector<RowEncoder>& encoders;  // of the key, then of each family
    Problems& problems;
    std::vector<std::shared_ptr<RowStore>> kept = {};  // as the encoders are
    Buffer<int64_t> numbers = {};                      // by which the kept rows are cited
  };

  explicit Sieve(Setting setting) : setting_(std::move(setting)) {}

  // Passes on the latest rows of some keys of a table that has one bucket.
  void PassOnStored(const View& view, std::span<const Id> keys,
                    absl::FunctionRef<int64_t(Id)> number_of, PassOn pass_on) const;
  // Adds this many settled rows to a plan's outcome.
  void Count(int64_t rows, bool are_new, Plan& plan) const;

  const Setting setting_;
  const Definition& table_ = setting_.view.table();
  const Stamp& at_ = setting_.at;

 private:
  // Comes before each chunk's shares, and returns the most rows that one should have.
  virtual int64_t Prepare(const Rows& rows, const RowEncoder& keys, PassOn pass_on) = 0;
  // Leaves kept in the share the rows to pass on. Threads call it at once.
  virtual void Settle(Share& share) = 0;
  virtual void PassOnRepeated(PassOn pass_on) = 0;

  std::optional<Refusal> refusal_;
  int64_t widest_row_bytes_ = 1;  // on average in a chunk
};

std::unique_ptr<Sieve> MakeFirstLoadSieve(Sieve::Setting setting);
std::unique_ptr<Sieve> MakeUnchangedSieve(Sieve::Setting setting);

}  // namespace zipper::internal

#endif  // ZIPPER_TABLE_SIEVE_H_
