// Numbers a table's keys in order of first appearance. All that follows works on those numbers.
#ifndef ZIPPER_INDEX_KEY_DICTIONARY_H_
#define ZIPPER_INDEX_KEY_DICTIONARY_H_

#include <array>
#include <memory>
#include <vector>

#include "column/row_encoder.h"
#include "column/row_store.h"
#include "index/hash.h"
#include "index/partition.h"

namespace zipper::internal {

class KeyDictionary {
 public:
  explicit KeyDictionary(RowLayout layout)
      : store_(std::make_shared<RowStore>(std::move(layout))) {}

  Id size() const { return store_->size(); }
  const RowLayout& layout() const { return store_->layout(); }
  // Row `k` is key `k`.
  const std::shared_ptr<RowStore>& store() const { return store_; }

  // The number of each row's key, or kNone. `columns` are the input's key columns.
  Buffer<Id> Find(const Rows& rows, const std::vector<int>& columns, Problems& problems,
                  int threads) const;
  // The same, but it adds the keys that are new. After a problem, or an exception, the numbers
  // mean nothing and the caller must Truncate().
  Buffer<Id> FindOrAdd(const Rows& rows, const std::vector<int>& columns, Problems& problems,
                       int threads);

  // Indexes keys that were put straight into the store, which are all that it has. Repeats go.
  void IndexStore(int threads);
  // The number of each of up to kBlockRows consecutive rows, or kNone.
  void Probe(const uint8_t* rows, int count, Id* keys) const;
  // Resolves keys by trying those from `guess` on, with no index. Returns how many it did.
  int FollowOrder(const uint8_t* rows, int count, Id guess, Id* keys) const;
  // Whether the index leads to each key.
  bool IsWhole(int threads) const;
  int64_t bytes() const;

  // Forgets the keys that were added after `mark`.
  void Truncate(const RowStore::Mark& mark) noexcept;

 private:
  struct Candidates;

  Candidates Append(const Rows& rows, const RowEncoder& encoder, Buffer<Id>& keys,
                    Problems& problems, int threads);
  void Index(const Candidates& candidates, Buffer<Id>& keys, int threads);

  std::shared_ptr<RowStore> store_;
  std::array<Partition, kPartitions> partitions_;
  Id indexed_ =
      0;  // the keys that the index may have; a failed write can leave unfilled rows after
};

}  // namespace zipper::internal

#endif  // ZIPPER_INDEX_KEY_DICTIONARY_H_
