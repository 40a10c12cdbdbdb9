#include "store/section_reader.h"

#include <algorithm>
#include <ranges>

#include "base/parallel.h"
#include "io/row_codec.h"
#include "store/key_index.h"

namespace zipper::internal {
namespace {

using Words = std::array<uint64_t, kMostLaneWords>;

template <typename Work>
void ForEachBlockOf(const Contents& contents, const Work& work) {
  for (const KeyBlock& keys : contents.keys) work(keys.block);
  for (const Block& block : contents.index) work(block);
  for (const EntryBlock& run : contents.entries) work(run.values);
  for (const EntryBlock& run : contents.entries) work(run.block);
}

// Finds the entries of some keys in a lane of sorted keys, and returns how many there are.
size_t Match(const Lane& lane, int64_t count, std::span<const Id> keys, int64_t first, int64_t end,
             const uint8_t* done, Slot* slots, Id* positions) {
  size_t found = 0;
  if ((end - first) * 16 < count) {
    for (int64_t k = first, slot = 0; k < end; ++k) {
      if (done[k] != 0) continue;
      const auto key = static_cast<uint64_t>(keys[k]);
      const auto rest = std::views::iota(slot, count);
      slot += std::ranges::partition_point(rest, [&](int64_t i) { return lane[i] < key; }) -
              rest.begin();
      for (; slot < count && lane[slot] == key; ++slot, ++found) {
        slots[found] = static_cast<Slot>(slot);
        positions[found] = static_cast<Id>(k);
      }
    }
    return found;
  }
  Words words;
  lane.Read(AllSlots(count), words.data());
  const auto add = [&](int64_t slot, int64_t k, bool matches) {
    slots[found] = static_cast<Slot>(slot);
    positions[found] = static_cast<Id>(k);
    found += size_t{matches} & size_t{done[k] == 0};
  };
  const auto least = static_cast<uint64_t>(keys[first]);
  if (const uint64_t most = keys[end - 1] - least; std::cmp_equal(most, end - 1 - first)) {
    for (int64_t slot = 0; slot < count; ++slot) {
      const uint64_t past = words[slot] - least;
      add(slot, first + static_cast<int64_t>(std::min(past, most)), past <= most);
    }
    return found;
  }
  for (int64_t slot = 0, k = first; slot < count; ++slot) {
    const auto key = static_cast<Id>(words[slot]);
    while (k + 1 < end && keys[k] < key) ++k;
    add(slot, k, keys[k] == key);
  }
  return found;
}

}  // namespace

const Contents& SectionReader::contents() const {
  const std::lock_guard lock(mutex_);
  if (contents_) return *contents_;
  const int64_t size = file_->Size();
  const auto check = [&](const Block& block) {
    if (block.offset < 0 || block.bytes < 0 || block.offset > size ||
        block.bytes > size - block.offset)
      Damaged(path(), "it is cut short");
  };
  check(section_.contents);
  ReadBlocks(*file_, {&section_.contents, 1}, [&](size_t, Decoder in) {
    Contents read;
    in(read);
    ForEachBlockOf(read, check);
    key_starts_ = {first_key_};
    int64_t keys = 0;
    for (const KeyBlock& block : read.keys) {
      in.Require(
          block.keys > 0 && block.keys <= kMostLaneWords && (keys += block.keys) <= section_.keys,
          "it has the wrong number of keys");
      key_starts_.push_back(key_starts_.back() + block.keys);
    }
    in.Require(keys == section_.keys && (keys == 0 || std::has_single_bit(read.index.size())),
               "it has the wrong number of keys");
    Id reached = 0;
    for (const EntryBlock& run : read.entries) {
      in.Require(
          std::exchange(reached, run.last_key) <= run.first_key && run.first_key <= run.last_key,
          "its entries are out of order");
    }
    contents_ = std::move(read);
  });
  return *contents_;
}

void SectionReader::Probe(std::span<const uint32_t> hashes, Buffer<Id>& found) const {
  if (section_.keys > 0)
    ProbeIndex(*file_, contents().index, hashes, first_key_, section_.keys, found);
}

bool SectionReader::LeadsTo(Id first, std::span<const uint32_t> hashes, int threads) const {
  return IndexLeadsTo(*file_, contents().index, section_.keys, first - first_key_, hashes, threads);
}

void SectionReader::FindActive(Period period, Buffer<Id>& found) const {
  if (section_.latest < period.start) return;
  std::vector<Block> wanted;
  for (const EntryBlock& run : contents().entries) {
    if (run.latest >= period.start && run.earliest < period.stop) wanted.push_back(run.block);
  }
  ReadBlocks(*file_, wanted, [&](size_t, Decoder in) {
    StopIfAsked();
    const int64_t count = in.Number(1, kMostLaneWords);
    std::array<Words, kEntryLanes> lanes;
    for (Words& lane : lanes) Lane(in, count).Read(AllSlots(count), lane.data());
    for (int64_t i = 0; i < count; ++i) {
      Entry entry;
      SetFlags(lanes[kFlags][i], entry);
      const auto time = static_cast<Tick>(lanes[kTimes][i]);
      const auto reach =
          entry.kind == EntryKind::kRepair ? static_cast<Tick>(lanes[kExtras][i]) : time;
      in.Require(lanes[kKeys][i] < static_cast<uint64_t>(key_starts_.back()),
                 "an entry has an unknown key");
      if (entry.kind <= EntryKind::kRepair && reach >= period.start && time < period.stop)
        found.Push(static_cast<Id>(lanes[kKeys][i]));
    }
  });
}

void SectionReader::ReadKeys(std::span<const Id> keys, RowStore& store, Id first) const {
  auto next = std::ranges::lower_bound(keys, first_key_);
  const auto end = std::ranges::lower_bound(keys, first_key_ + section_.keys);
  if (next == end) return;
  const std::vector<KeyBlock>& blocks = contents().keys;
  std::vector<Block> wanted;
  std::vector<Id> block_starts;
  std::vector<int64_t> firsts;  // of each wanted block's keys
  while (next != end) {
    const auto after = std::ranges::upper_bound(key_starts_, *next);
    wanted.push_back(blocks[after - key_starts_.begin() - 1].block);
    block_starts.push_back(after[-1]);
    firsts.push_back(next - keys.begin());
    next = std::lower_bound(next, next + std::min<int64_t>(end - next, kMostLaneWords), *after);
  }
  firsts.push_back(end - keys.begin());
  const std::vector<int> cells = AllCells(store.layout());
  ReadBlocks(*file_, wanted, [&](size_t block, Decoder in) {
    std::array<Slot, kMostLaneWords> slots;
    const size_t count = firsts[block + 1] - firsts[block];
    for (size_t i = 0; i < count; ++i)
      slots[i] = static_cast<Slot>(keys[firsts[block] + i] - block_starts[block]);
    TakeRows(in, cells, {slots.data(), count}, store, first + static_cast<Id>(firsts[block]));
  });
}

void SectionReader::ReadEntries(std::span<const Id> keys, const uint8_t* done,
                                absl::FunctionRef<void(const FoundEntries&)> take) const {
  if (section_.entries == 0 || keys.empty()) return;
  const std::vector<EntryBlock>& runs = contents().entries;
  struct Visit {
    size_t block;
    int64_t first;  // the keys that it may have
    int64_t end;
  };
  std::vector<Visit> visits;
  std::vector<Block> wanted;
  auto run = runs.begin();
  for (int64_t k = 0; k < std::ssize(keys) && run != runs.end();) {
    if (done[k] != 0) {
      ++k;
    } else if (run->last_key < keys[k]) {
      run = std::ranges::lower_bound(run, runs.end(), keys[k], {}, &EntryBlock::last_key);
    } else if (keys[k] < run->first_key) {
      k = std::lower_bound(keys.begin() + k, keys.end(), run->first_key) - keys.begin();
    } else {
      const int64_t end =
          std::upper_bound(keys.begin() + k, keys.end(), run->last_key) - keys.begin();
      visits.push_back({static_cast<size_t>(run - runs.begin()), k, end});
      wanted.push_back((run++)->block);
      k = end - 1;  // the last key's entries may go on in the next block
    }
  }
  ReadBlocks(*file_, wanted, [&](size_t i, Decoder in) {
    FoundEntries found;
    found.block = visits[i].block;
    const int64_t count = found.block_entries = in.Number(1, kMostLaneWords);
    found.count = Match(Lane(in, count), count, keys, visits[i].first, visits[i].end, done,
                        found.slots.data(), found.positions.data());
    if (found.count == 0) return;
    found.masks = {};
    for (int lane = kCommits; lane < kEntryLanes; ++lane) {
      const Lane from(in, count);
      found.masks[lane] = from.is_constant() ? 0 : SIZE_MAX;
      from.Read({found.slots.data(), from.is_constant() ? 1 : found.count},
                found.words[lane].data());
    }
    take(found);
  });
}

void SectionReader::StoreParts(const Definition& table, std::span<const Origin> origins,
                               int64_t end, std::span<const Slot> slots,
                               std::span<const FamilySet> wanted, Values& values, Id* parts) const {
  const Contents& known = contents();
  std::vector<Block> blocks;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (size_t i = 0; i < origins.size(); ++i) {
    const int64_t first = origins[i].first;
    const int64_t last = i + 1 < origins.size() ? origins[i + 1].first : end;
    if (std::all_of(&wanted[first], wanted.data() + last, std::logical_not())) continue;
    blocks.push_back(known.entries[origins[i].block].values);
    ranges.emplace_back(first, last);
  }
  // The section may lack columns that were added later, and have some whose adding was undone.
  std::vector<std::vector<int>> cells(table.families.size());
  for (size_t f = 0; !blocks.empty() && f < std::min(cells.size(), known.column_ids.size()); ++f) {
    for (const int id : known.column_ids[f]) {
      const auto found = std::ranges::lower_bound(table.column_ids, id);
      const size_t column = found - table.column_ids.begin();
      const bool is_known = found != table.column_ids.end() && *found == id &&
                            table.places[column].family == static_cast<int>(f);
      cells[f].push_back(is_known ? table.places[column].cell : -1);
    }
  }
  const int families = values.families();
  ReadBlocks(*file_, blocks, [&](size_t block, Decoder in) {
    const auto [first, last] = ranges[block];
    const int64_t count = in.Number(slots[last - 1] + 1, kMostLaneWords);
    const Lane own_lane(in, count);
    Words own;
    if (!own_lane.is_constant()) own_lane.Read(AllSlots(count), own.data());
    for (int f = 0; f < families; ++f) {
      std::array<Slot, kMostLaneWords> rows;
      std::array<int64_t, kMostLaneWords> owners;
      size_t found = 0;
      for (int64_t i = first; i < last; ++i) {
        rows[found] = slots[i];
        owners[found] = i;
        found += wanted[i] >> f & 1;
      }
      if (found == 0 && in.empty()) continue;  // the family is newer than the section
      Decoder family = in.Nested();
      if (found == 0) continue;
      // Only the entries that own a part have a row.
      for (size_t i = 0, slot = 0, row = 0; !own_lane.is_constant() && i < found; ++i) {
        for (; slot < rows[i]; ++slot) row += own[slot] >> f & 1;
        rows[i] = static_cast<Slot>(row);
      }
      RowStore& store = *values.family(f);
      const Id first_row = store.Extend(static_cast<int64_t>(found));
      TakeRows(family, cells[f], {rows.data(), found}, store, first_row);
      for (size_t i = 0; i < found; ++i)
        parts[owners[i] * families + f] = first_row + static_cast<Id>(i);
    }
  });
}

void SectionReader::CheckBlocks(int threads) const {
  std::vector<Block> blocks;
  ForEachBlockOf(contents(), [&](const Block& block) { blocks.push_back(block); });
  constexpr int64_t kBlocksAtOnce = 256;
  const int64_t count = std::ssize(blocks);
  ParallelFor(threads, (count + kBlocksAtOnce - 1) / kBlocksAtOnce, [&](int64_t task) {
    StopIfAsked();
    const int64_t first = task * kBlocksAtOnce;
    ReadBlocks(*file_, std::span(blocks).subspan(first, std::min(kBlocksAtOnce, count - first)),
               [](size_t, Decoder) {});
  });
}

}  // namespace zipper::internal
