#include "index/key_dictionary.h"

#include <numeric>

#include "base/parallel.h"

namespace zipper::internal {
namespace {

// How many keys in a row an extract may lack, and still be followed without hashing.
constexpr int kMostSkippedKeys = 3;

// How many of the first bytes are equal.
int64_t EqualBytes(const uint8_t* a, const uint8_t* b, int64_t count) {
  const auto at = [=](int64_t i) { return Load<uint64_t>(a + i) ^ Load<uint64_t>(b + i); };
  int64_t i = 0;
  while (i + 32 <= count && (at(i) | at(i + 8) | at(i + 16) | at(i + 24)) == 0) i += 32;
  for (; i + 8 <= count; i += 8) {
    if (at(i) != 0) return i + std::countr_zero(at(i)) / 8;
  }
  return std::mismatch(a + i, a + count, b + i).first - a;
}

}  // namespace

// The rows whose keys were not found, each numbered as if its key were new. A task's entries are
// sorted by partition, so that each partition can then be filled by one thread, in cache.
struct KeyDictionary::Candidates {
  using Entry = Partition::Entry;
  using Bounds = std::array<uint16_t, kPartitions + 1>;

  // Calls work(entries) for each task's entries in one partition.
  template <typename Work>
  void ForEachRun(int64_t partition, const Work& work) const {
    const auto run = [&](int64_t task) {
      const Entry* first = entries.data() + starts[task];
      return std::span(first + bounds[task][partition], first + bounds[task][partition + 1]);
    };
    constexpr int kAhead = 8;
    for (int64_t task = 0; task < bounds.size(); ++task) {
      if (task + kAhead < bounds.size()) {
        const std::span<const Entry> later = run(task + kAhead);
        for (size_t i = 0; i < later.size(); i += 64 / sizeof(Entry)) Prefetch(&later[i]);
      }
      if (!run(task).empty()) work(run(task));
    }
  }

  // Takes one task's keys, which are numbered in order.
  void Sort(int64_t task, std::span<const uint64_t> hashes) {
    std::array<int64_t, kPartitions + 1> next = {};
    for (const uint64_t hash : hashes) ++next[PartitionOf(hash) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::ranges::copy(next, bounds[task].begin());
    // Scattered in cache, then written out in order.
    Buffer<Entry> sorted(std::ssize(hashes));
    auto key = static_cast<Id>(first_key + starts[task]);
    for (const uint64_t hash : hashes) sorted[next[PartitionOf(hash)]++] = {TagOf(hash), key++};
    std::ranges::copy(sorted, entries.begin() + starts[task]);
  }

  Id first_key = 0;
  Buffer<Entry> entries;
  std::vector<int64_t> starts;  // of each task's entries
  Buffer<Bounds> bounds;        // of the partitions within them
};

Buffer<Id> KeyDictionary::Find(const Rows& rows, const std::vector<int>& columns,
                               Problems& problems, int threads) const {
  const RowEncoder encoder(layout(), rows.input(), columns);
  Buffer<Id> keys(rows.size());
  ParallelRows(threads, rows.size(), [&](Task task) {
    BlockEncoder block(encoder, rows, problems);
    ForEachBlock(task, [&](int64_t first, int count) {
      block.Encode(first, count);
      Id* out = &keys[first];
      // A snapshot often lists keys in the order of the last one, which spares the hashing. A few
      // are hashed to learn whether it does, and again whenever the order is lost.
      for (int done = 0; done < count;) {
        const Id* next = out + done;
        const bool known = first + done - task.begin >= 2;
        const bool in_order = known && next[-2] != kNone && next[-1] > next[-2] &&
                              next[-1] - next[-2] <= kMostSkippedKeys + 1;
        if (in_order) done += FollowOrder(block[done], count - done, next[-1] + 1, out + done);
        const int hashed = in_order || !known ? std::min(count - done, 8) : count - done;
        if (hashed > 0) Probe(block[done], hashed, out + done);
        done += hashed;
      }
    });
  });
  return keys;
}

int KeyDictionary::FollowOrder(const uint8_t* rows, int count, Id guess, Id* keys) const {
  const RowStore& store = *store_;
  const RowLayout& layout = store.layout();
  const Id end = size();
  const int64_t width = layout.width();
  for (int done = 0; done < count;) {
    for (int skipped = 0;; ++skipped, ++guess) {
      if (guess == end || skipped > kMostSkippedKeys) return done;
      if (layout.Equal(rows + done * width, store[guess])) break;
    }
    // Rows lie side by side within a page, so those that follow are compared as one run of bytes.
    const int64_t most =
        std::min<int64_t>({count - done, end - guess, kPageSize - (guess & kPageMask)});
    const int64_t equal = EqualBytes(rows + done * width, store[guess], most * width);
    const int run = std::max(1, static_cast<int>(equal) / static_cast<int>(width));
    std::iota(keys + done, keys + done + run, guess);
    done += run;
    guess += run;
  }
  return count;
}

// Each stage starts the cache misses that the next one needs, and works while they are under way.
void KeyDictionary::Probe(const uint8_t* rows, int count, Id* keys) const {
  const RowStore& store = *store_;
  const RowLayout& layout = store.layout();
  std::array<uint64_t, kBlockRows> hashes;
  const auto find = [&](int i, const auto& matches) {
    const Id* slot = partitions_[PartitionOf(hashes[i])].Find(TagOf(hashes[i]), matches);
    return slot == nullptr ? kNone : *slot;
  };
  constexpr int kHashedTogether = 8;
  for (int first = 0; first < count; first += kHashedTogether) {
    const int end = std::min(count, first + kHashedTogether);
    HashRows(layout, rows + first * layout.width(), end - first, &hashes[first]);
    for (int i = first; i < end; ++i)
      partitions_[PartitionOf(hashes[i])].Prefetch(TagOf(hashes[i]));
  }
  const RowStore::Fetcher fetch(store);
  std::array<const uint8_t*, kBlockRows> likely;
  std::array<int, kBlockRows> unsure;
  size_t unsure_count = 0;
  for (int i = 0; i < count; ++i) {
    keys[i] = partitions_[PartitionOf(hashes[i])].Guess(TagOf(hashes[i]));
    likely[i] = fetch(keys[i]);
    unsure[unsure_count] = i;
    unsure_count += keys[i] == Partition::kUnsure ? 1 : 0;
  }
  for (const int i : std::span(unsure.data(), unsure_count))
    partitions_[PartitionOf(hashes[i])].PrefetchOverflow(TagOf(hashes[i]));
  for (const int i : std::span(unsure.data(), unsure_count))
    likely[i] = fetch(keys[i] = find(i, [](Id) { return true; }));
  for (int i = 0; i < count; ++i, rows += layout.width()) {
    if (layout.Equal(rows, keys[i] == kNone ? rows : likely[i])) continue;
    keys[i] = find(i, [&](Id key) { return layout.Equal(rows, store[key]); });
  }
}

Buffer<Id> KeyDictionary::FindOrAdd(const Rows& rows, const std::vector<int>& columns,
                                    Problems& problems, int threads) {
  Buffer<Id> keys = size() == 0 ? Buffer<Id>(rows.size()) : Find(rows, columns, problems, threads);
  const Candidates candidates =
      Append(rows, RowEncoder(layout(), rows.input(), columns), keys, problems, threads);
  if (problems.empty() && !candidates.entries.empty()) Index(candidates, keys, threads);
  return keys;
}

KeyDictionary::Candidates KeyDictionary::Append(const Rows& rows, const RowEncoder& encoder,
                                                Buffer<Id>& keys, Problems& problems, int threads) {
  const RowLayout& layout = store_->layout();
  const bool all_new = size() == 0;
  Candidates candidates;
  candidates.starts.resize(TaskCount(rows.size()) + 1);
  // Counting is so quick that only a very large input repays a thread.
  ParallelRows(rows.size() > 64 * kTaskRows && !all_new ? threads : 1, rows.size(), [&](Task task) {
    candidates.starts[task.index + 1] =
        all_new ? task.end - task.begin
                : std::count(&keys[task.begin], keys.data() + task.end, kNone);
  });
  std::partial_sum(candidates.starts.begin(), candidates.starts.end(), candidates.starts.begin());
  if (candidates.starts.back() == 0) return candidates;
  candidates.entries.Resize(candidates.starts.back());
  candidates.bounds.Resize(TaskCount(rows.size()));
  candidates.first_key = store_->Extend(candidates.starts.back());

  ParallelRows(threads, rows.size(), [&](Task task) {
    const int64_t start = candidates.starts[task.index];
    const auto first_key = static_cast<Id>(candidates.first_key + start);
    Buffer<uint64_t> hashes;
    hashes.Reserve(candidates.starts[task.index + 1] - start);
    Problems found_before(rows.input(), {});
    BlockEncoder block(encoder, rows, all_new ? problems : found_before);
    ForEachBlock(task, [&](int64_t first, int count) {
      Id* out = &keys[first];
      if (!all_new && std::find(out, out + count, kNone) == out + count) return;
      block.Encode(first, count);
      const auto next_key = static_cast<Id>(first_key + hashes.size());
      block.ForEachAllNull(count, [&](int i) {
        problems.Add(rows.Number(first + i), encoder.columns()[0], {"a null key"});
      });
      int added = count;
      if (all_new) {
        std::iota(out, out + count, next_key);
      } else {
        std::array<int, kBlockRows> missing;
        added = 0;
        for (int i = 0; i < count; ++i) {
          missing[added] = i;
          added += out[i] == kNone ? 1 : 0;
        }
        layout.Keep(block.rows(), {missing.data(), static_cast<size_t>(added)});
        for (int k = 0; k < added; ++k) out[missing[k]] = next_key + k;
      }
      HashRows(layout, block[0], added, hashes.Extend(added));
      store_->Fill(next_key, block[0], added);
    });
    candidates.Sort(task.index, hashes);
  });
  return candidates;
}

void KeyDictionary::IndexStore(int threads) {
  Candidates candidates;
  candidates.entries.Resize(size());
  candidates.bounds.Resize(TaskCount(size()));
  candidates.starts.resize(TaskCount(size()));
  ParallelRows(threads, size(), [&](Task task) {
    Buffer<uint64_t> hashes(task.end - task.begin);
    ForEachBlock(task, [&](int64_t first, int count) {  // no block crosses a page
      HashRows(layout(), (*store_)[static_cast<Id>(first)], count, &hashes[first - task.begin]);
    });
    candidates.starts[task.index] = task.begin;
    candidates.Sort(task.index, hashes);
  });

  Buffer<Id> none;
  Index(candidates, none, threads);
}

bool KeyDictionary::IsWhole(int threads) const {
  std::atomic<bool> whole = true;
  ParallelRows(threads, size(), [&](Task task) {
    ForEachBlock(task, [&](int64_t first, int count) {
      std::array<Id, kBlockRows> found;
      Probe((*store_)[static_cast<Id>(first)], count, found.data());
      for (int i = 0; i < count; ++i) {
        if (found[i] != first + i) whole = false;
      }
    });
  });
  return whole;
}

int64_t KeyDictionary::bytes() const {
  int64_t total = store_->bytes();
  for (const Partition& partition : partitions_) total += partition.bytes();
  return total;
}

void KeyDictionary::Index(const Candidates& candidates, Buffer<Id>& keys, int threads) {
  using Entry = Candidates::Entry;
  RowStore& store = *store_;
  const int64_t count = candidates.entries.size();
  if (count <= kTaskRows) threads = 1;
  indexed_ = size();
  std::mutex mutex;
  Buffer<Id> same_as;  // for each candidate that repeats an earlier one; empty if none does
  ParallelFor(threads, kPartitions, [&](int64_t p) {
    Buffer<Entry> entries;
    candidates.ForEachRun(p, [&](std::span<const Entry> run) {
      entries.Reserve(count / kPartitions * 9 / 8);
      entries.Append(run);
    });
    if (entries.empty()) return;
    Partition& partition = partitions_[p];
    partition.Reserve(entries.size());
    Buffer<std::array<Id, 2>> repeats;
    const std::span<const Entry> left = std::span(entries).first(partition.InsertUnlike(entries));
    for (const Entry& entry : left) {
      // Comparing a key with the one that it likely repeats is two cache misses.
      if (constexpr int kAhead = 8; &entry - left.data() + kAhead < std::ssize(left)) {
        const Entry later = (&entry)[kAhead];
        if (const Id likely = partition.Guess(later.tag); likely >= 0) {
          Prefetch(store[likely]);
          Prefetch(store[later.key]);
        }
      }
      const Id key = entry.key;
      const Id known = partition.Insert(
          entry.tag, key, [&](Id other) { return store.layout().Equal(store[key], store[other]); });
      if (known != key) repeats.Push({key, known});
    }
    if (repeats.empty()) return;
    const std::lock_guard lock(mutex);
    if (same_as.empty()) same_as = Buffer<Id>(count, kNone);
    for (const auto [key, known] : repeats) same_as[key - candidates.first_key] = known;
  });
  if (same_as.empty()) return;

  // Close the gaps that the repeats leave. Nothing after this allocation can fail.
  const Id first = candidates.first_key;
  Buffer<Id> number(count);
  Id next = first;
  for (int64_t i = 0; i < count; ++i)
    number[i] = same_as[i] == kNone ? next++ : number[same_as[i] - first];
  for (int64_t i = 0; i < count; ++i) {
    if (same_as[i] == kNone && number[i] != first + i)
      store.MoveDown(static_cast<Id>(first + i), number[i]);
  }
  store.Truncate({next, store.mark().text});
  indexed_ = next;
  ParallelFor(threads, kPartitions, [&](int64_t p) {
    candidates.ForEachRun(p, [&](std::span<const Entry> run) {
      for (const auto [tag, key] : run) {
        Prefetch(&number[key - first]);
        partitions_[p].Prefetch(tag);
      }
      // A repeat is not in the index, and so is passed over.
      for (const auto [tag, key] : run) {
        if (number[key - first] != key) partitions_[p].Renumber(tag, key, number[key - first]);
      }
    });
  });
  ParallelRows(threads, keys.size(), [&](Task task) {
    for (int64_t i = task.begin; i < task.end; ++i) {
      if (keys[i] >= first) keys[i] = number[keys[i] - first];
    }
  });
}

void KeyDictionary::Truncate(const RowStore::Mark& mark) noexcept {
  if (mark.rows == 0) partitions_ = {};
  for (Id key = mark.rows; mark.rows > 0 && key < indexed_; ++key) {
    uint64_t hash = 0;
    HashRows(layout(), (*store_)[key], 1, &hash);
    partitions_[PartitionOf(hash)].Renumber(TagOf(hash), key, kNone);
  }
  indexed_ = std::min(indexed_, mark.rows);
  store_->Truncate(mark);
}

}  // namespace zipper::internal
