#include "store/key_index.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <numeric>

#include "absl/container/inlined_vector.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "io/lane.h"

namespace zipper::internal {
namespace {

constexpr int kTagBits = 10;
constexpr int kGroupBits = 7;
constexpr int kGroups = 1 << kGroupBits;
constexpr int kMostBlockBits = 32 - kGroupBits - kTagBits;
constexpr int64_t kBlocksAtOnce = 128;
constexpr uint32_t kTagMask = (1 << kTagBits) - 1;

struct Split {
  size_t BlockOf(uint32_t hash) const { return uint64_t{hash} >> (32 - block_bits); }
  int GroupOf(uint32_t hash) const {
    return static_cast<int>(hash >> (32 - block_bits - kGroupBits)) & (kGroups - 1);
  }

  int block_bits;
};

struct Hashed {
  uint32_t hash;
  Id key;
};

void PutBlock(std::span<const Hashed> keys, Split split, Buffer<uint64_t>& words, Encoder& out) {
  std::array<uint64_t, kGroups + 1> next = {};
  for (const Hashed& key : keys) ++next[split.GroupOf(key.hash) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  words.Resize(std::ssize(keys));
  for (const auto [hash, key] : keys)
    words[static_cast<int64_t>(next[split.GroupOf(hash)]++)] =
        static_cast<uint64_t>(key) << kTagBits | (hash & kTagMask);
  PutNumbers(std::span(next).first(kGroups), out);  // where each group ends
  for (int64_t first = 0; first < words.size(); first += kMostLaneWords)
    PutNumbers(
        std::span(words).subspan(first, std::min<int64_t>(kMostLaneWords, words.size() - first)),
        out);
}

// One block of an index, whose bytes must outlast it.
class IndexBlock {
 public:
  IndexBlock(Decoder in, int64_t keys) : in_(in), keys_(keys), ends_(in_, kGroups) {
    count_ = ends_[kGroups - 1];
    in_.Require(count_ <= keys_, "its index has too many keys");
    for (uint64_t first = 0; first < count_; first += kMostLaneWords)
      lanes_.emplace_back(in_, std::min<uint64_t>(kMostLaneWords, count_ - first));
  }

  // Calls work(key, tag) for each key of a group.
  template <typename Work>
  void ForEachIn(int group, const Work& work) const {
    const uint64_t end = std::min(count_, ends_[group]);
    for (uint64_t i = group == 0 ? 0 : ends_[group - 1]; i < end; ++i) {
      const uint64_t word = lanes_[i / kMostLaneWords][static_cast<int64_t>(i % kMostLaneWords)];
      in_.Require(word >> kTagBits < keys_, "its index has an unknown key");
      work(static_cast<Id>(word >> kTagBits), word & kTagMask);
    }
  }

 private:
  Decoder in_;
  uint64_t keys_;
  Lane ends_;
  uint64_t count_;
  absl::InlinedVector<Lane, 2> lanes_;
};

void FindAlike(std::span<const Hashed> keys, Buffer<Id>& alike) {
  // Within a block, the low bits of a hash rule out nearly all.
  std::bitset<1 << 16> once;
  std::bitset<1 << 16> twice;
  for (const Hashed& key : keys) {
    const auto low = static_cast<uint16_t>(key.hash);
    if (once[low]) twice[low] = true;
    once[low] = true;
  }
  Buffer<Hashed> near;
  for (const Hashed& key : keys) {
    if (twice[static_cast<uint16_t>(key.hash)]) near.Push(key);
  }
  std::ranges::sort(near, {}, &Hashed::hash);
  for (int64_t i = 1; i < near.size(); ++i) {
    if (near[i - 1].hash == near[i].hash) alike.Append(std::array{near[i - 1].key, near[i].key});
  }
}

}  // namespace

std::vector<Block> WriteIndex(std::span<const std::span<const uint32_t>> hashes, NewFile& file,
                              int threads, Buffer<Id>* alike) {
  std::vector<Id> first_keys = {0};
  for (const auto& some : hashes)
    first_keys.push_back(first_keys.back() + static_cast<Id>(some.size()));
  const int64_t keys = first_keys.back();
  if (keys == 0) return {};
  if (keys <= kTaskRows) threads = 1;
  // A block then seldom needs a second lane.
  const auto least_blocks = static_cast<uint64_t>(keys * 8 / 7 / kStoredBlockRows);
  const Split split{std::min<int>(kMostBlockBits, std::bit_width(least_blocks))};
  const int64_t blocks = int64_t{1} << split.block_bits;

  // Each thread sorts a share of the keys into the blocks.
  std::vector<Buffer<Id>> next(threads);
  const auto for_each_share = [&](const auto& work) {
    ParallelFor(threads, threads, [&](int64_t share) {
      for (size_t i = hashes.size() * share / threads; i < hashes.size() * (share + 1) / threads;
           ++i)
        work(hashes[i], first_keys[i], next[share].data());
    });
  };
  for (Buffer<Id>& counts : next) counts = Buffer<Id>(blocks, 0);
  for_each_share([split](std::span<const uint32_t> some, Id, Id* counts) {
    for (const uint32_t hash : some) ++counts[split.BlockOf(hash)];
  });
  std::vector<Id> starts(blocks + 1);
  for (Id block = 0, end = 0; block < blocks; starts[++block] = end) {
    for (Buffer<Id>& counts : next) end += std::exchange(counts[block], end);
  }
  Buffer<Hashed> sorted(keys);
  for_each_share([split, to = sorted.data()](std::span<const uint32_t> some, Id key, Id* places) {
    for (const uint32_t hash : some) to[places[split.BlockOf(hash)]++] = {hash, key++};
  });

  std::vector<Block> index(blocks);
  std::mutex mutex;
  ParallelFor(threads, (blocks + kBlocksAtOnce - 1) / kBlocksAtOnce, [&](int64_t task) {
    StopIfAsked();
    const int64_t first = task * kBlocksAtOnce;
    const int64_t end = std::min(blocks, first + kBlocksAtOnce);
    Encoder out;
    Buffer<uint64_t> words;
    Buffer<Id> found;
    for (int64_t block = first; block < end; ++block) {
      const int64_t start = out.bytes.size();
      const std::span some(sorted.data() + starts[block], sorted.data() + starts[block + 1]);
      PutBlock(some, split, words, out);
      index[block] = BlockSince(out, start);
      if (alike != nullptr) FindAlike(some, found);
    }
    const int64_t offset = file.Append(out.bytes);
    for (int64_t block = first; block < end; ++block) index[block].offset += offset;
    const std::lock_guard lock(mutex);
    if (alike != nullptr) alike->Append(found);
  });
  if (alike != nullptr) SortUnique(*alike);
  return index;
}

void ProbeIndex(const File& file, std::span<const Block> index, std::span<const uint32_t> hashes,
                Id first_key, int64_t keys, Buffer<Id>& found) {
  if (index.empty()) return;
  const Split split{std::min(kMostBlockBits, std::countr_zero(index.size()))};
  std::vector<Block> wanted;
  std::vector<size_t> firsts;  // of each wanted block's hashes
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (i > 0 && split.BlockOf(hashes[i]) == split.BlockOf(hashes[i - 1])) continue;
    wanted.push_back(index[split.BlockOf(hashes[i])]);
    firsts.push_back(i);
  }
  firsts.push_back(hashes.size());
  ReadBlocks(file, wanted, [&](size_t i, Decoder in) {
    const IndexBlock block(in, keys);
    for (const uint32_t hash : hashes.subspan(firsts[i], firsts[i + 1] - firsts[i])) {
      block.ForEachIn(split.GroupOf(hash), [&](Id key, uint64_t tag) {
        if (tag == (hash & kTagMask)) found.Push(first_key + key);
      });
    }
  });
}

bool IndexLeadsTo(const File& file, std::span<const Block> index, int64_t keys, Id first,
                  std::span<const uint32_t> hashes, int threads) {
  const Split split{std::min(kMostBlockBits, std::countr_zero(index.size()))};
  const int64_t blocks = int64_t{1} << split.block_bits;
  Buffer<uint8_t> is_found(std::ssize(hashes), 0);
  ParallelFor(threads, (blocks + kBlocksAtOnce - 1) / kBlocksAtOnce, [&](int64_t task) {
    StopIfAsked();
    const int64_t first_block = task * kBlocksAtOnce;
    const int shift = 32 - split.block_bits - kGroupBits;
    Buffer<Hashed> listed;  // with only the bits that the index goes by
    ReadBlocks(file, index.subspan(first_block, std::min(kBlocksAtOnce, blocks - first_block)),
               [&](size_t i, Decoder in) {
                 const IndexBlock block(in, keys);
                 listed.Resize(0);
                 for (int group = 0; group < kGroups; ++group) {
                   const uint64_t place = ((first_block + i) << kGroupBits | group) << shift;
                   block.ForEachIn(group, [&](Id key, uint64_t tag) {
                     if (key < first || key - first >= std::ssize(hashes)) return;
                     Prefetch(&hashes[key - first]);
                     listed.Push({static_cast<uint32_t>(place | tag), key - first});
                   });
                 }
                 for (const auto [hash, key] : listed) {
                   if ((hashes[key] & (UINT32_MAX << shift | kTagMask)) == hash)
                     std::atomic_ref(is_found[key]).store(1, std::memory_order_relaxed);
                 }
               });
  });
  return !std::ranges::contains(is_found, 0);
}

}  // namespace zipper::internal
