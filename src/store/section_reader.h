// Reads the blocks of a section that a call needs.
#ifndef ZIPPER_STORE_SECTION_READER_H_
#define ZIPPER_STORE_SECTION_READER_H_

#include <array>
#include <memory>
#include <mutex>

#include "history/restore.h"
#include "io/lane.h"
#include "store/contents.h"
#include "store/manifest.h"

namespace zipper::internal {

// The entries that some keys have in one block, as its lanes give them.
struct FoundEntries {
  Entry operator[](size_t i) const {
    const auto word = [&](EntryLane lane) { return words[lane][i & masks[lane]]; };
    Entry entry{.key = positions[i],
                .commit = static_cast<int32_t>(word(kCommits)),
                .time = static_cast<Tick>(word(kTimes)),
                .extra = static_cast<int64_t>(word(kExtras)),
                .own = word(kOwn),
                .difference = word(kOwn) ^ word(kOtherDifference),
                .keep = static_cast<int32_t>(word(kKeeps))};
    SetFlags(word(kFlags), entry);
    return entry;
  }
  // Whether they differ only in their keys.
  bool AreAlike() const { return masks == decltype(masks){}; }
  // Whether the section surely has no earlier entry of the same key; or no later one.
  bool IsFirst(size_t i) const { return i > 0 ? positions[i - 1] != positions[i] : slots[i] > 0; }
  bool IsLast(size_t i) const {
    return i + 1 < count ? positions[i + 1] != positions[i] : slots[i] + 1 < block_entries;
  }

  size_t block;
  int64_t block_entries;
  size_t count;
  std::array<Slot, kMostLaneWords> slots;
  std::array<Id, kMostLaneWords> positions;  // of their keys, among those that were asked for
  // A lane that is constant, as most are, has only its first word, and a mask of zero.
  std::array<std::array<uint64_t, kMostLaneWords>, kEntryLanes> words;
  std::array<size_t, kEntryLanes> masks;
};

// Threads may share it. Keys are numbered within their bucket, and lists of them are sorted.
class SectionReader {
 public:
  SectionReader(std::shared_ptr<const File> file, Section section, Id first_key)
      : file_(std::move(file)), section_(std::move(section)), first_key_(first_key) {}

  const Section& section() const { return section_; }
  const std::string& path() const { return file_->path(); }
  Id first_key() const { return first_key_; }

  // Adds the keys that may have these hashes.
  void Probe(std::span<const uint32_t> hashes, Buffer<Id>& found) const;
  // Whether that finds each of some consecutive keys that were new here, which have these hashes.
  bool LeadsTo(Id first, std::span<const uint32_t> hashes, int threads) const;
  // Adds the keys that may have an observation in a period, or a repair that reaches it.
  void FindActive(Period period, Buffer<Id>& found) const;
  // Fills row `first + i` of the store with `keys[i]`, for those that were new in this section.
  void ReadKeys(std::span<const Id> keys, RowStore& store, Id first) const;

  // Calls `take` for each block that has entries of the keys that are not `done`.
  void ReadEntries(std::span<const Id> keys, const uint8_t* done,
                   absl::FunctionRef<void(const FoundEntries&)> take) const;

  // Where some entries came from: those from `first` on, until the next origin's, are in one block.
  struct Origin {
    const SectionReader* reader;
    size_t block;
    int64_t first;
  };
  // As EntrySlice::StoreParts, for the entries of `origins` up to `end`.
  void StoreParts(const Definition& table, std::span<const Origin> origins, int64_t end,
                  std::span<const Slot> slots, std::span<const FamilySet> wanted, Values& values,
                  Id* parts) const;

  // Reads every block, and checks it against its checksum.
  void CheckBlocks(int threads) const;

 private:
  const Contents& contents() const;

  std::shared_ptr<const File> file_;
  Section section_;
  Id first_key_;
  mutable std::mutex mutex_;
  mutable std::optional<Contents> contents_;
  mutable std::vector<Id> key_starts_;  // of the key blocks
};

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_SECTION_READER_H_
