#include "io/row_codec.h"

#include <numeric>

#include "column/nested.h"
#include "io/cell_codec.h"

namespace zipper::internal {

int64_t PlainBytes(const RowLayout& layout, RowAddresses rows) {
  int64_t bytes = std::ssize(rows) * layout.width();
  for (int offset = layout.first_text(); offset < layout.width(); offset += sizeof(TextCell)) {
    for (const uint8_t* row : rows) {
      const auto text = Load<TextCell>(row + offset);
      if (text.is_long()) bytes += static_cast<int64_t>(text.high & ~TextCell::kLongFlag);
    }
  }
  return bytes;
}

size_t BlockLength(const RowLayout& layout, RowAddresses rows) {
  size_t count = std::min<size_t>(rows.size(), kStoredBlockRows);
  const auto text_bytes = [&] {
    return PlainBytes(layout, rows.first(count)) - static_cast<int64_t>(count) * layout.width();
  };
  while (count > 1 && text_bytes() > kMostBlockBytes) count /= 2;
  return count;
}

void PutRows(const RowLayout& layout, RowAddresses rows, Effort effort, Encoder& out) {
  const size_t count = rows.size();
  out(std::ssize(rows));
  if (count == 0) return;
  std::vector<uint8_t> any_null(layout.null_bytes());
  for (int byte = 0; byte < layout.null_bytes(); ++byte) {
    uint8_t bits = 0;
    for (const uint8_t* row : rows) bits |= row[byte];
    any_null[byte] = bits;
  }
  std::array<uint64_t, kMostLaneWords> nulls;
  std::array<const uint8_t*, kMostLaneWords> filled;
  Encoder column;
  for (const Cell& cell : layout.cells()) {
    column.bytes.Resize(0);
    RowAddresses values = rows;
    if (cell.IsNull(any_null.data())) {
      // A null stands in as another row's value, since its zeros would widen the column's range.
      const auto other =
          std::ranges::find_if(rows, [&](const uint8_t* row) { return !cell.IsNull(row); });
      for (size_t i = 0; i < count; ++i) {
        nulls[i] = uint64_t{cell.IsNull(rows[i])};
        filled[i] = nulls[i] != 0 && other != rows.end() ? *other : rows[i];
      }
      PutNumbers({nulls.data(), count}, column);
      values = {filled.data(), count};
    } else {
      PutLane({}, {}, column);
    }
    PutCells(cell.type, values, cell.offset, effort, column);
    out(AsText(column.bytes));
  }
}

void TakeRows(Decoder& in, std::span<const int> cells, std::span<const Slot> slots, RowStore& store,
              Id first) {
  const RowLayout& layout = store.layout();
  const int64_t width = layout.width();
  const int64_t count = in.Number(0, kMostLaneWords);
  if (count == 0 && slots.empty()) return;
  in.Require(slots.empty() || slots.back() < count, "a block has too few rows");
  Buffer<uint8_t> rows(std::ssize(slots) * width, 0);
  TextHeap long_text;
  std::vector<uint8_t> lacking(layout.null_row(), layout.null_row() + layout.null_bytes());
  std::array<uint64_t, kMostLaneWords> nulls;
  for (const int index : cells) {
    Decoder column = in.Nested();
    if (index < 0 || slots.empty()) continue;
    const Cell& cell = layout.cells()[index];
    lacking[cell.null_byte] &= ~cell.null_bit;
    const Lane null_lane(column, count);
    TakeCells(column, cell.type, count, slots, {rows.data() + cell.offset, width, long_text});
    if (null_lane.is_constant() && null_lane.base() == 0) continue;
    null_lane.Read(slots, nulls.data());
    for (size_t i = 0; i < slots.size(); ++i) {
      if (nulls[i] == 0) continue;
      uint8_t* row = rows.data() + i * width;
      std::memset(row + cell.offset, 0, cell.bytes);
      row[cell.null_byte] |= cell.null_bit;
    }
  }
  for (int byte = 0; byte < layout.null_bytes(); ++byte) {
    for (int64_t at = byte; lacking[byte] != 0 && at < rows.size(); at += width)
      rows[at] |= lacking[byte];
  }
  for (const Cell& cell : layout.cells()) {
    const bool has_form = cell.type.IsNested() || cell.type.extent == Extent::kFixed;
    if (!cell.type.InTextCell() || !has_form) continue;
    for (const uint8_t* row = rows.begin(); row < rows.end(); row += width) {
      in.Require(cell.IsNull(row) || IsValue(cell.type, TextCell::View(row + cell.offset)),
                 "a value is not of its column's type");
    }
  }
  store.Fill(first, rows.data(), std::ssize(slots), long_text.bytes() > 0);
}

std::vector<int> AllCells(const RowLayout& layout) {
  std::vector<int> cells(layout.cells().size());
  std::ranges::iota(cells, 0);
  return cells;
}

}  // namespace zipper::internal
