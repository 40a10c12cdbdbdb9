// The values that a table's keys have had.
#ifndef ZIPPER_HISTORY_VALUES_H_
#define ZIPPER_HISTORY_VALUES_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "column/row_encoder.h"
#include "column/row_store.h"
#include "history/definition.h"

namespace zipper::internal {

// In place of a row: the key has no values.
inline constexpr Id kAbsent = kNone;

// The columns in which a null keeps the previous value, by column.
using KeptColumns = std::vector<bool>;

// A row of values is a part in each family. With one family, the row is that part. With more, it is
// a tuple of parts, and rows share the parts that did not change. Threads may add rows at once.
class Values {
 public:
  using Mark = absl::InlinedVector<RowStore::Mark, 1>;

  explicit Values(const Definition& definition);
  // The same rows under an altered definition, with nulls in its new columns. Families that are as
  // they were are shared.
  Values(const Definition& definition, const Values& other);
  // Takes the rows of values that were made for an equal definition.
  void Take(Values& other) noexcept;

  int families() const { return static_cast<int>(definition_.families.size()); }
  const std::shared_ptr<RowStore>& family(int index) const { return stores_[index]; }

  // Makes rows of stored parts, which come a row at a time, and puts their numbers in `rows`.
  void Join(std::span<const Id> parts, Id* rows);

  Id Part(Id row, int family) const {
    if (tuples_ == nullptr || row == kAbsent) return row;
    return Load<Id>((*tuples_)[row] + tuples_->layout().cells()[family].offset);
  }

  // Replaces each of up to kBlockRows rows with its part.
  void Parts(std::span<Id> rows, int family) const;

  void Prefetch(Id row) const {
    if (row < 0) return;
    const RowStore& store = *stores_.back();
    internal::Prefetch(store[row]);
    internal::Prefetch(store[row] + store.layout().width() - 1);
  }

  // The families in which two rows differ: all of them, if only one is absent.
  FamilySet Difference(Id a, Id b) const;
  // The same with no look at the values, where one row was stored beside the other.
  FamilySet DifferentParts(Id a, Id b) const {
    return tuples_ == nullptr ? FamilySet{a != b} : DifferentTuples(a, b);
  }
  bool Equal(Id a, Id b) const { return Difference(a, b) == 0; }

  // Stores a block, with an encoder for each family. On entry `rows` has a known row beside each
  // new one, or kAbsent; what equals that is not stored again. On return it has the new rows.
  // Rows that are `left_out` become kAbsent. The encoders' rows are overwritten.
  void StoreBeside(std::span<BlockEncoder> block, std::span<Id> rows, const uint8_t* left_out);

  // For a first load, which has nothing to compare with: makes room for consecutive rows, in a
  // store that is empty, and fills a block of them.
  bool empty() const { return stores_.back()->size() == 0; }
  void Extend(int64_t count);
  void Fill(Id first, std::span<BlockEncoder> block, int count);

  bool HasKeptNull(Id row, const KeptColumns& kept) const;
  // `given`, with its kept nulls taken from `previous`. It returns `likely` if that equals it.
  Id Coalesce(Id given, Id previous, const KeptColumns& kept, Id likely);

  int64_t bytes() const;
  Mark mark() const;
  void Truncate(const Mark& mark) noexcept;

 private:
  FamilySet DifferentTuples(Id a, Id b) const;
  void SetPart(uint8_t* tuple, int family, Id part) const {
    Store(tuple + tuples_->layout().cells()[family].offset, part);
  }
  void AddTuples();
  void StoreParts(int index, uint8_t* block, std::span<Id> parts, const uint8_t* left_out);

  const Definition& definition_;
  std::vector<std::shared_ptr<RowStore>> stores_;  // the families, then any tuples
  RowStore* tuples_ = nullptr;
};

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_VALUES_H_
