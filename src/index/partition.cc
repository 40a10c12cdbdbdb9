#include "index/partition.h"

namespace zipper::internal {

void Partition::Reserve(int64_t more_keys) {
  // It is kept between 60% and 75% full: 11 to 13 bytes for each key.
  if ((used_ + more_keys) * 4 <= lines_.size() * kSlots * 3) return;
  Buffer<Entry> entries(used_ + 1);
  int64_t count = 0;
  for (const Line& line : lines_) {
    for (int i = 0; i < kSlots; ++i) {
      entries[count] = {line.tags[i], line.keys[i]};
      count += int{line.tags[i] != 0} & int{line.keys[i] != kNone};
    }
  }
  lines_ = Buffer<Line>((count + more_keys) * 5 / 3 / kSlots + 1, Line{});
  used_ = 0;
  for (const auto [tag, key] :
       std::span(entries).first(InsertUnlike(std::span(entries).first(count))))
    Insert(tag, key, [](Id) { return false; });
}

int64_t Partition::InsertUnlike(std::span<Entry> entries) {
  constexpr int64_t kAhead = 16;
  Line* const lines = lines_.data();
  const int64_t line_count = lines_.size();
  const int64_t count = std::ssize(entries);
  const auto home = [=](int64_t i) { return lines + Home(entries[i].tag, line_count); };
  for (int64_t i = 0; i < std::min(kAhead, count); ++i) internal::Prefetch(home(i));
  int64_t left = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (i + kAhead < count) internal::Prefetch(home(i + kAhead));
    const Entry entry = entries[i];
    Line& line = *home(i);
    const unsigned empty = line.Match(0);
    if (empty == 0 || line.Match(entry.tag) != 0) [[unlikely]] {
      entries[left++] = entry;
      continue;
    }
    line.tags[std::countr_zero(empty)] = entry.tag;
    line.keys[std::countr_zero(empty)] = entry.key;
  }
  used_ += count - left;
  return left;
}

}  // namespace zipper::internal
