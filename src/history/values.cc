#include "history/values.h"

#include <array>
#include <numeric>

namespace zipper::internal {

Values::Values(const Definition& definition) : definition_(definition) {
  for (const Family& family : definition.families) {
    stores_.push_back(std::make_shared<RowStore>(definition.LayoutOf(family.columns)));
  }
  AddTuples();
}

Values::Values(const Definition& definition, const Values& other) : definition_(definition) {
  const int known = static_cast<int>(other.stores_.size()) - (other.tuples_ == nullptr ? 0 : 1);
  const Id rows = other.stores_.back()->size();
  // With one family, a row's number is its part's, so the parts are put in the order of the rows.
  const bool by_row = families() == 1 && known > 1;
  for (int f = 0; f < families(); ++f) {
    RowLayout layout = definition.LayoutOf(definition.families[f].columns);
    if (f < known && !by_row &&
        other.stores_[f]->layout().cells().size() == layout.cells().size()) {
      stores_.push_back(other.stores_[f]);
      continue;
    }
    RowStore& store = *stores_.emplace_back(std::make_shared<RowStore>(std::move(layout)));
    if (f >= known) {
      store.Append(store.layout().null_row(), 1);
      continue;
    }
    const RowStore& from = *other.stores_[f];
    std::vector<uint8_t> row(store.layout().width());
    for (Id i = 0; i < (by_row ? rows : from.size()); ++i) {
      store.layout().Convert(from.layout(), from[by_row ? other.Part(i, f) : i], row.data());
      store.Append(row.data(), 1);
    }
  }
  if (families() == known && known > 1) {
    tuples_ = stores_.emplace_back(other.stores_.back()).get();
    return;
  }
  AddTuples();
  std::vector<Id> parts(families(), 0);
  for (Id row = 0, same = 0; tuples_ != nullptr && row < rows; ++row) {
    for (int f = 0; f < std::min(families(), known); ++f) parts[f] = other.Part(row, f);
    Join(parts, &same);
  }
}

void Values::Take(Values& other) noexcept {
  stores_.swap(other.stores_);
  std::swap(tuples_, other.tuples_);
}

void Values::AddTuples() {
  if (families() == 1) return;
  const std::vector parts(families(), ColumnType::Parse(Field{"", Type::Int32()}));
  tuples_ = stores_.emplace_back(std::make_shared<RowStore>(RowLayout(parts))).get();
}

void Values::Join(std::span<const Id> parts, Id* rows) {
  if (tuples_ == nullptr) return static_cast<void>(std::ranges::copy(parts, rows));
  const int64_t count = std::ssize(parts) / families();
  const int64_t width = tuples_->layout().width();
  Buffer<uint8_t> tuples(count * width, 0);
  for (int64_t i = 0; i < count; ++i) {
    for (int f = 0; f < families(); ++f) SetPart(&tuples[i * width], f, parts[i * families() + f]);
  }
  std::iota(rows, rows + count, tuples_->Append(tuples.data(), count));
}

void Values::Parts(std::span<Id> rows, int family) const {
  if (tuples_ == nullptr) return;
  std::array<const uint8_t*, kBlockRows> tuples;
  tuples_->Fetch(rows, tuples.data());
  const int offset = tuples_->layout().cells()[family].offset;
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = rows[i] == kAbsent ? kAbsent : Load<Id>(tuples[i] + offset);
}

int64_t Values::bytes() const {
  int64_t total = 0;
  for (const auto& store : stores_) total += store->bytes();
  return total;
}

FamilySet Values::DifferentTuples(Id a, Id b) const {
  FamilySet different = 0;
  for (int f = 0; f < families(); ++f) different |= FamilySet{Part(a, f) != Part(b, f)} << f;
  return different;
}

FamilySet Values::Difference(Id a, Id b) const {
  if (a == b) return 0;
  if (a == kAbsent || b == kAbsent) return ~FamilySet{0};
  FamilySet different = 0;
  for (int f = 0; f < families(); ++f) {
    const RowStore& store = *stores_[f];
    const Id x = Part(a, f);
    const Id y = Part(b, f);
    different |= FamilySet{x != y && !store.layout().Equal(store[x], store[y])} << f;
  }
  return different;
}

void Values::StoreParts(int index, uint8_t* block, std::span<Id> parts, const uint8_t* left_out) {
  RowStore& store = *stores_[index];
  const RowLayout& layout = store.layout();
  const int64_t width = layout.width();
  const int count = static_cast<int>(parts.size());
  if (left_out == nullptr && std::ranges::count(parts, kAbsent) == count)
    return static_cast<void>(std::ranges::iota(parts, store.Append(block, count)));
  std::array<const uint8_t*, kBlockRows> beside;
  constexpr int kAhead = 32;
  const RowStore::Fetcher fetch(store);
  for (int i = 0; i < std::min(kAhead, count); ++i) beside[i] = fetch(parts[i]);
  std::array<int, kBlockRows> changed;
  int changes = 0;
  // No branch depends on the comparison, whose outcome cannot be predicted.
  for (int i = 0; i < count; ++i) {
    if (i + kAhead < count) beside[i + kAhead] = fetch(parts[i + kAhead]);
    const bool same = layout.Equal(block + i * width, beside[i]) & (parts[i] != kAbsent);
    changed[changes] = i;
    changes += !same && (left_out == nullptr || left_out[i] == 0) ? 1 : 0;
  }
  if (changes == 0) return;
  layout.Keep(block, {changed.data(), static_cast<size_t>(changes)});
  const Id first = store.Append(block, changes);
  for (int k = 0; k < changes; ++k) parts[changed[k]] = first + k;
}

void Values::StoreBeside(std::span<BlockEncoder> block, std::span<Id> rows,
                         const uint8_t* left_out) {
  const int count = static_cast<int>(rows.size());
  if (tuples_ == nullptr) {
    StoreParts(0, block[0].rows(), rows, left_out);
  } else {
    const int64_t width = tuples_->layout().width();
    Buffer<uint8_t> tuples(count * width, 0);
    for (int f = 0; f < families(); ++f) {
      std::array<Id, kBlockRows> parts;
      std::ranges::copy(rows, parts.begin());
      Parts({parts.data(), rows.size()}, f);
      StoreParts(f, block[f].rows(), {parts.data(), rows.size()}, left_out);
      for (int i = 0; i < count; ++i) SetPart(&tuples[i * width], f, parts[i]);
    }
    StoreParts(families(), tuples.data(), rows, left_out);
  }
  for (int i = 0; left_out != nullptr && i < count; ++i) {
    if (left_out[i] != 0) rows[i] = kAbsent;
  }
}

void Values::Extend(int64_t count) {
  for (const auto& store : stores_) store->Extend(count);
}

void Values::Fill(Id first, std::span<BlockEncoder> block, int count) {
  for (int f = 0; f < families(); ++f) stores_[f]->Fill(first, block[f].rows(), count);
  if (tuples_ == nullptr) return;
  const int64_t width = tuples_->layout().width();
  Buffer<uint8_t> tuples(count * width, 0);
  for (int i = 0; i < count; ++i) {
    for (int f = 0; f < families(); ++f) SetPart(&tuples[i * width], f, first + i);
  }
  tuples_->Fill(first, tuples.data(), count);
}

bool Values::HasKeptNull(Id row, const KeptColumns& kept) const {
  for (int f = 0; f < families(); ++f) {
    const RowLayout& layout = stores_[f]->layout();
    const uint8_t* part = (*stores_[f])[Part(row, f)];
    if (std::all_of(part, part + layout.null_bytes(), [](uint8_t bits) { return bits == 0; }))
      continue;
    for (size_t c = 0; c < layout.cells().size(); ++c) {
      if (layout.cells()[c].IsNull(part) && kept[definition_.families[f].columns[c]]) return true;
    }
  }
  return false;
}

Id Values::Coalesce(Id given, Id previous, const KeptColumns& kept, Id likely) {
  const Id known[] = {likely, previous, given};
  const auto find_or_store = [&](RowStore& store, const uint8_t* row, const auto& part_of) {
    for (const Id other : known) {
      if (other != kAbsent && store.layout().Equal(row, store[part_of(other)]))
        return part_of(other);
    }
    return store.Append(row, 1);
  };
  absl::InlinedVector<uint8_t, 256> tuple(tuples_ == nullptr ? 0 : tuples_->layout().width());
  for (int f = 0; f < families(); ++f) {
    RowStore& store = *stores_[f];
    const RowLayout& layout = store.layout();
    const uint8_t* own = store[Part(given, f)];
    const uint8_t* earlier = previous == kAbsent ? layout.null_row() : store[Part(previous, f)];
    absl::InlinedVector<uint8_t, 256> row(own, own + layout.width());
    for (size_t c = 0; c < layout.cells().size(); ++c) {
      const Cell& cell = layout.cells()[c];
      if (!cell.IsNull(own) || cell.IsNull(earlier) || !kept[definition_.families[f].columns[c]])
        continue;
      std::memcpy(row.data() + cell.offset, earlier + cell.offset, cell.bytes);
      row[cell.null_byte] ^= cell.null_bit;
    }
    const Id part = find_or_store(store, row.data(), [&](Id other) { return Part(other, f); });
    if (tuples_ == nullptr) return part;
    SetPart(tuple.data(), f, part);
  }
  return find_or_store(*tuples_, tuple.data(), [](Id other) { return other; });
}

Values::Mark Values::mark() const {
  Mark marks;
  for (const auto& store : stores_) marks.push_back(store->mark());
  return marks;
}

void Values::Truncate(const Mark& mark) noexcept {
  for (size_t i = 0; i < stores_.size(); ++i) stores_[i]->Truncate(mark[i]);
}

}  // namespace zipper::internal
