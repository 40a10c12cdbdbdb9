#include "store/entry_search.h"

#include <ranges>

namespace zipper::internal {

void EntrySearch::Slice::StoreParts(std::span<const FamilySet> wanted, Values& values,
                                    Id* parts) const {
  for (size_t first = 0, end = 0; first < origins.size(); first = end) {
    while (end < origins.size() && origins[end].reader == origins[first].reader) ++end;
    origins[first].reader->StoreParts(table, std::span(origins).subspan(first, end - first),
                                      end < origins.size() ? origins[end].first : slots.size(),
                                      slots, wanted, values, parts);
  }
}

EntrySearch::EntrySearch(const Definition& table, const std::vector<bool>& live,
                         size_t kept_columns, std::span<const Id> keys, const Window* window)
    : table_(table),
      live_(live),
      kept_columns_(kept_columns),
      keys_(keys),
      window_(window),
      done_(std::ssize(keys), 0),
      touched_(window == nullptr ? 0 : std::ssize(keys), INT64_MAX),
      slice_(std::make_unique<Slice>(table)) {
  slice_->keys = static_cast<Id>(keys.size());
  slice_->slots.Reserve(std::ssize(keys) * 3 / 2);
  slice_->entries.Reserve(window == nullptr ? slice_->slots.capacity() : std::ssize(keys) / 4);
  slice_->lone_times.Resize(touched_.size());
  slice_->lone_places = Buffer<int32_t>(touched_.size(), kNone);
}

void EntrySearch::Read(const SectionReader& reader, bool is_oldest) {
  const int64_t first = slice_->entries.size();
  reader.ReadEntries(keys_, done_.data(), [&](const FoundEntries& found) {
    slice_->origins.push_back({&reader, found.block, slice_->slots.size()});
    if (window_ != nullptr) {
      AddApart(found, is_oldest);
    } else {
      Entry* out = slice_->entries.Extend(static_cast<int64_t>(found.count));
      for (size_t i = 0; i < found.count; ++i) out[i] = found[i];
    }
    slice_->slots.Append({found.slots.data(), found.count});
  });
  slice_->layer_ends.push_back(slice_->entries.size());
  if (!Prune(std::span(slice_->entries).subspan(first)))
    Damaged(reader.path(), "an entry makes no sense");
}

void EntrySearch::AddApart(const FoundEntries& found, bool is_oldest) {
  const bool are_alike = found.AreAlike();
  const auto first_place = static_cast<int32_t>(slice_->slots.size());
  // Plain pointers, since a store of a byte might change any member.
  const Tick* touched = touched_.data();
  uint8_t* done = done_.data();
  Tick* times = slice_->lone_times.data();
  int32_t* places = slice_->lone_places.data();
  Tick time = 0;
  bool is_plain = false;
  bool begins = false;
  int64_t lone_count = 0;
  for (size_t i = 0, count = found.count; i < count; ++i) {
    if (i == 0 || !are_alike) {
      const Entry entry = found[i];
      time = entry.time;
      is_plain = entry.IsPlain(table_.all_families()) && IsLive(entry) && table_.axis.Holds(time);
      begins = window_->BeginsAt(entry, table_);
    }
    const Id key = found.positions[i];
    const int32_t place = first_place + static_cast<int32_t>(i);
    if (is_plain && touched[key] == INT64_MAX && done[key] == 0 && found.IsLast(i) &&
        (begins || (is_oldest && found.IsFirst(i)))) [[likely]] {
      done[key] = 1;
      times[key] = time;
      places[key] = place;
      ++lone_count;
    } else {
      slice_->entries.Push(found[i]);
      slice_->places.Push(place);
    }
  }
  slice_->lone_count += lone_count;
}

bool EntrySearch::Prune(std::span<Entry> entries) {
  const TimeAxis& axis = table_.axis;
  const FamilySet families = table_.all_families();
  bool is_sound = true;
  for (Entry& entry : std::views::reverse(entries)) {
    const Id key = entry.key;
    if (!IsLive(entry) || done_[key] != 0) {
      entry.key = kNone;
      continue;
    }
    is_sound &= (entry.kind <= EntryKind::kDropRepairs) & axis.Holds(entry.time) &
                (static_cast<size_t>(entry.keep) < kept_columns_);
    if (entry.kind == EntryKind::kRepair)
      is_sound &= axis.Holds(entry.extra) || entry.extra == axis.never();
    if (entry.rank_kind == RankKind::kLastWord)  // it counts the key's repairs
      is_sound &= entry.extra >= 0 && entry.extra <= kMostIds;
    entry.own &= families;
    if (window_ == nullptr || entry.kind == EntryKind::kGiven) continue;
    done_[key] = uint8_t{entry.time < touched_[key] && window_->BeginsAt(entry, table_)};
    const bool is_of_repairs =
        entry.kind == EntryKind::kRepair || entry.kind == EntryKind::kDropRepairs;
    touched_[key] = std::min(touched_[key], is_of_repairs ? kBeforeAll : entry.time);
  }
  return is_sound;
}

}  // namespace zipper::internal
