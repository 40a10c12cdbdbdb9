// Gathers the entries that a call needs of some keys, from the newest layer back.
#ifndef ZIPPER_STORE_ENTRY_SEARCH_H_
#define ZIPPER_STORE_ENTRY_SEARCH_H_

#include <memory>
#include <span>
#include <vector>

#include "store/section_reader.h"

namespace zipper::internal {

class EntrySearch {
 public:
  // `live` says which commits count. With no window, all their entries are needed.
  EntrySearch(const Definition& table, const std::vector<bool>& live, size_t kept_columns,
              std::span<const Id> keys, const Window* window);

  void Read(const SectionReader& reader, bool is_oldest);
  std::unique_ptr<EntrySlice> Finish() { return std::move(slice_); }

 private:
  struct Slice final : EntrySlice {
    explicit Slice(const Definition& definition) : table(definition) {}

    void StoreParts(std::span<const FamilySet> wanted, Values& values, Id* parts) const override;

    const Definition& table;
    Buffer<Slot> slots;  // of the entry at each place, in its block
    std::vector<SectionReader::Origin> origins;
  };

  bool IsLive(const Entry& entry) const {
    return static_cast<size_t>(entry.commit) < live_.size() && live_[entry.commit];
  }
  // Adds entries, and sets the lone ones apart from the others.
  void AddApart(const FoundEntries& found, bool is_oldest);
  // Leaves out those of a layer's entries that are not needed. Returns false if one is impossible.
  bool Prune(std::span<Entry> entries);

  const Definition& table_;
  const std::vector<bool>& live_;
  size_t kept_columns_;
  std::span<const Id> keys_;
  const Window* window_;
  Buffer<uint8_t> done_;  // by key: nothing earlier is needed
  Buffer<Tick> touched_;  // by key: the earliest time so far
  std::unique_ptr<Slice> slice_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_ENTRY_SEARCH_H_
