// A stored table as it was after one commit. A call takes from it the keys that it needs, as a
// table in memory, and runs the same code as on any other.
#ifndef ZIPPER_STORE_VIEW_H_
#define ZIPPER_STORE_VIEW_H_

#include <memory>
#include <vector>

#include "history/bucket.h"
#include "store/section_reader.h"

namespace zipper::internal {

// Keys of one bucket, in order.
struct Chosen {
  int bucket;
  Buffer<Id> keys;
};

Buffer<Id> KeyRange(int64_t first, int64_t end);
// For what View::LoadKeys() gave.
void IndexLoadedKeys(Bucket& bucket);

// It never changes, threads may share it, and it holds its files open, so it outlasts maintenance.
class View {
 public:
  struct Source {
    std::shared_ptr<const SectionReader> reader;
    size_t layer;
    std::optional<Month> month;  // of an archive
  };
  using Sources = std::vector<Source>;  // oldest first

  // `live` says which commits count. A bucket that the call will not touch needs no sources.
  View(std::shared_ptr<const Definition> table, const Manifest& manifest, std::vector<bool> live,
       Tick seal, std::vector<Sources> buckets);

  const Definition& table() const { return *table_; }
  // The same with one thread, for work that is already spread over threads.
  const Definition& table_alone() const { return alone_; }
  const Sources& sources(int bucket) const { return buckets_[bucket]; }
  Tick seal() const { return seal_; }
  int BucketOf(uint64_t hash) const { return by_shard_[ShardOf(hash)]; }
  Id KeysIn(int bucket) const;
  // The memory that the bucket's average key takes with all its history, and how many such keys one
  // task should take.
  int64_t BytesForKey(int bucket) const;
  int64_t SliceKeys(int bucket) const;

  // The keys of these buckets that may have these hashes. A few others come with them.
  std::vector<Chosen> Candidates(std::span<const uint64_t> hashes, int first, int end) const;
  // Exactly those that are in a set.
  std::vector<Chosen> Members(const KeyDictionary& set, int first, int end) const;
  // The keys that were observed in a period, or have a repair that reaches it. A few others come
  // too.
  Chosen Active(int bucket, Period period) const;

  // Fills rows that the store has room for.
  void ReadKeys(int bucket, std::span<const Id> keys, RowStore& store, Id first) const;
  // The entries that a window needs; with none, all that are in these layers.
  std::unique_ptr<EntrySlice> ReadEntries(int bucket, std::span<const Id> keys,
                                          const Window* window, size_t first_layer = 0,
                                          size_t end_layer = SIZE_MAX) const;

  // These give an empty table in memory the chosen keys, in order. The second indexes them too.
  void LoadKeys(std::span<const Chosen> chosen, Bucket& into) const;
  void LoadIndex(std::span<const Chosen> chosen, Bucket& into) const;
  void LoadTimelines(std::span<const Chosen> chosen, const Window& window, Bucket& into) const;

 private:
  std::shared_ptr<const Definition> table_;
  Definition alone_;
  std::vector<KeptColumns> kept_columns_;
  std::vector<int32_t> by_shard_;
  std::vector<bool> live_;
  Tick seal_;
  std::vector<Sources> buckets_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_VIEW_H_
