#include "store/view.h"

#include <numeric>
#include <ranges>

#include "base/error.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "merge/input_keys.h"
#include "store/entry_search.h"

namespace zipper::internal {
namespace {

struct Share {
  int bucket;
  std::span<const Id> keys;
  Id first;  // in the table that they are loaded into
};

// Small enough that each thread gets several, even of a small delta.
std::vector<Share> Shares(const View& view, std::span<const Chosen> chosen, int threads) {
  int64_t total = 0;
  for (const Chosen& some : chosen) total += some.keys.size();
  if (total > kMostIds)
    PastLimit("a call holds at most {} keys in memory: set memory_limit", kMostIds);
  const int64_t share =
      threads == 1 ? total : std::max<int64_t>(kBlockRows / 2, total / (8 * threads));
  std::vector<Share> shares;
  Id first = 0;
  for (const Chosen& some : chosen) {
    const size_t most = std::min(share, view.SliceKeys(some.bucket));
    for (std::span<const Id> rest = some.keys; !rest.empty();) {
      shares.push_back({some.bucket, rest.first(std::min(most, rest.size())), first});
      first += static_cast<Id>(shares.back().keys.size());
      rest = rest.subspan(shares.back().keys.size());
    }
  }
  return shares;
}

Id TotalOf(std::span<const Share> shares) {
  return shares.empty() ? 0 : shares.back().first + static_cast<Id>(shares.back().keys.size());
}

Buffer<Id> Union(std::vector<Buffer<Id>> lists) {
  Buffer<Id> all;
  for (Buffer<Id>& list : lists) all.Append(std::exchange(list, {}));
  SortUnique(all);
  return all;
}

}  // namespace

Buffer<Id> KeyRange(int64_t first, int64_t end) {
  Buffer<Id> keys(end - first);
  std::ranges::iota(keys, static_cast<Id>(first));
  return keys;
}

void IndexLoadedKeys(Bucket& bucket) {
  const Id loaded = bucket.keys.size();
  bucket.keys.IndexStore(bucket.definition().threads);
  if (bucket.keys.size() != loaded)
    Fail(absl::StatusCode::kDataLoss, "the table's files hold a key twice");
}

View::View(std::shared_ptr<const Definition> table, const Manifest& manifest,
           std::vector<bool> live, Tick seal, std::vector<Sources> buckets)
    : table_(std::move(table)),
      alone_(*table_),
      kept_columns_(manifest.kept_columns),
      by_shard_(BucketsByShard(manifest.bucket_starts)),
      live_(std::move(live)),
      seal_(seal),
      buckets_(std::move(buckets)) {
  alone_.threads = 1;
  kept_columns_.resize(std::max<size_t>(kept_columns_.size(), kSilent + 1));
  for (KeptColumns& kept : kept_columns_) kept.resize(table_->columns.size());
}

Id View::KeysIn(int bucket) const {
  if (buckets_[bucket].empty()) return 0;
  const SectionReader& last = *buckets_[bucket].back().reader;
  return last.first_key() + static_cast<Id>(last.section().keys);
}

int64_t View::BytesForKey(int bucket) const {
  constexpr int64_t kBytesForEntry = 128;
  int64_t bytes = 0;
  for (const Source& source : buckets_[bucket]) {
    const Section& section = source.reader->section();
    bytes += section.key_bytes + section.value_bytes + section.entries * kBytesForEntry;
  }
  return 1 + bytes / std::max(1, KeysIn(bucket));
}

int64_t View::SliceKeys(int bucket) const {
  constexpr int64_t kUsualSliceBytes = int64_t{8} << 20;
  const int64_t limit = std::max(table_->options.memory_limit, Budget::kLeastBytes);
  const int64_t room = table_->options.memory_limit == 0
                           ? kUsualSliceBytes
                           : std::min(kUsualSliceBytes, limit / (32 * table_->threads));
  return std::clamp<int64_t>(room / BytesForKey(bucket), 1, kSliceKeys);
}

std::vector<Chosen> View::Candidates(std::span<const uint64_t> hashes, int first, int end) const {
  std::vector<Buffer<uint32_t>> by_bucket(end - first);
  for (const uint64_t hash : hashes) {
    const int bucket = BucketOf(hash);
    if (bucket >= first && bucket < end)
      by_bucket[bucket - first].Push(static_cast<uint32_t>(hash));
  }
  std::vector<Chosen> chosen;
  for (int bucket = first; bucket < end; ++bucket) {
    Buffer<uint32_t> wanted = std::move(by_bucket[bucket - first]);
    if (wanted.size() >
        KeysIn(bucket) / 2) {  // the index would rule out too few to repay reading it
      chosen.push_back({bucket, KeyRange(0, KeysIn(bucket))});
      continue;
    }
    SortUnique(wanted);
    const int64_t tasks = std::min<int64_t>(4 * table_->threads, wanted.size() / kBlockRows + 1);
    std::vector<Buffer<Id>> found(tasks);
    ParallelFor(table_->threads, tasks, [&](int64_t task) {
      StopIfAsked();
      const std::span<const uint32_t> some(wanted.begin() + wanted.size() * task / tasks,
                                           wanted.begin() + wanted.size() * (task + 1) / tasks);
      for (const Source& source : buckets_[bucket]) {
        if (!some.empty()) source.reader->Probe(some, found[task]);
      }
    });
    chosen.push_back({bucket, Union(std::move(found))});
  }
  return chosen;
}

std::vector<Chosen> View::Members(const KeyDictionary& set, int first, int end) const {
  std::vector<Chosen> chosen = Candidates(HashStore(*set.store()), first, end);
  for (Chosen& some : chosen) {
    const std::vector<Share> shares = Shares(*this, {&some, 1}, table_->threads);
    std::vector<Buffer<Id>> members(shares.size());
    ParallelFor(table_->threads, std::ssize(shares), [&](int64_t i) {
      RowStore rows(set.layout());
      ReadKeys(some.bucket, shares[i].keys, rows, rows.Extend(std::ssize(shares[i].keys)));
      members[i] = RowsInSet(rows, set);
      for (Id& key : members[i]) key = shares[i].keys[key];
    });
    some.keys = Union(std::move(members));
  }
  return chosen;
}

Chosen View::Active(int bucket, Period period) const {
  std::vector<Buffer<Id>> found(buckets_[bucket].size());
  ParallelFor(KeysIn(bucket) > kSliceKeys ? table_->threads : 1, std::ssize(found), [&](int64_t i) {
    if (!buckets_[bucket][i].month) buckets_[bucket][i].reader->FindActive(period, found[i]);
  });
  return {bucket, Union(std::move(found))};
}

void View::ReadKeys(int bucket, std::span<const Id> keys, RowStore& store, Id first) const {
  for (const Source& source : buckets_[bucket]) source.reader->ReadKeys(keys, store, first);
}

std::unique_ptr<EntrySlice> View::ReadEntries(int bucket, std::span<const Id> keys,
                                              const Window* window, size_t first_layer,
                                              size_t end_layer) const {
  EntrySearch search(*table_, live_, kept_columns_.size(), keys, window);
  for (const Source& source : std::views::reverse(buckets_[bucket])) {
    if (source.layer < first_layer || source.layer >= end_layer) continue;
    // Archived versions stop before the seal, and by the end of their month.
    if (source.month && window != nullptr && !window->whole_past &&
        (window->period.start >= seal_ ||
         (window->period.start > kBeforeAll &&
          MonthOf(table_->axis, window->period.start) > *source.month))) {
      break;
    }
    search.Read(*source.reader, &source == &buckets_[bucket].front());
  }
  return search.Finish();
}

void View::LoadKeys(std::span<const Chosen> chosen, Bucket& into) const {
  const int threads = into.definition().threads;
  const std::vector<Share> shares = Shares(*this, chosen, threads);
  RowStore& store = *into.keys.store();
  store.Extend(TotalOf(shares));
  ParallelFor(threads, std::ssize(shares), [&](int64_t i) {
    StopIfAsked();
    ReadKeys(shares[i].bucket, shares[i].keys, store, shares[i].first);
  });
}

void View::LoadIndex(std::span<const Chosen> chosen, Bucket& into) const {
  LoadKeys(chosen, into);
  IndexLoadedKeys(into);
}

void View::LoadTimelines(std::span<const Chosen> chosen, const Window& window, Bucket& into) const {
  const std::vector<Share> shares = Shares(*this, chosen, into.definition().threads);
  into.timelines.kept_columns = kept_columns_;
  into.timelines.seal = seal_;
  into.timelines.GrowKeys(TotalOf(shares));
  Restore(into.timelines, window, std::ssize(shares), [&](int64_t i) {
    std::unique_ptr<EntrySlice> slice = ReadEntries(shares[i].bucket, shares[i].keys, &window);
    slice->first_key = shares[i].first;
    return slice;
  });
}

}  // namespace zipper::internal
