// Text and binary in each of Arrow's layouts, and dates and timestamps given as text.
#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "column/calendar.h"
#include "column/converter.h"
#include "column/nested.h"

namespace zipper::internal {
namespace {

TextCell CheckedCell(const char* data, int64_t begin, int64_t end, int64_t data_end,
                     const std::string& column) {
  if (begin < 0 || end < begin || end > data_end || (data == nullptr && end > begin)) {
    MalformedArray(column, "a value lies outside its buffer");
  }
  if (end - begin > kMostValueBytes) {
    PastLimit("column {} has a value of {} bytes, and the limit is {}", Quoted(column), end - begin,
              kMostValueBytes);
  }
  return end == begin ? TextCell{} : TextCell::Of({data + begin, static_cast<size_t>(end - begin)});
}

// Whether these values all fit in their cells, and lie before `limit`.
template <typename Offset>
bool AreShort(const char* offsets, int count, uint64_t limit) {
  using Unsigned = std::make_unsigned_t<Offset>;
  const auto at = [=](int i) { return Load<Unsigned>(offsets + i * sizeof(Offset)); };
  Unsigned sizes = 0;
  for (int i = 0; i < count; ++i) sizes |= at(i + 1) - at(i);
  return sizes <= TextCell::kMostInline && at(0) < limit && at(count) < limit;
}

template <typename Offset>
std::unique_ptr<Converter> FromOffsets(const std::string& column) {
  return BlockConverter([column](ArrayBlock& block, const CellSink& sink) {
    const char* offsets = block.Bytes(1);
    const char* data = block.Bytes(2);
    const int64_t data_end =
        Load<Offset>(offsets + (block.array->offset + block.array->length) * sizeof(Offset));
    // Below this, 16 bytes can be read whatever the value's length.
    const uint64_t padded_end = data == nullptr ? 0 : std::max<int64_t>(data_end, 15) - 15;
    const auto convert = [=, &column](const char* offset, uint8_t* cell) {
      const int64_t begin = Load<Offset>(offset);
      const int64_t end = Load<Offset>(offset + sizeof(Offset));
      const uint64_t size = static_cast<uint64_t>(end) - begin;
      if (size <= TextCell::kMostInline && static_cast<uint64_t>(begin) < padded_end) [[likely]] {
        Store(cell, TextCell::OfPadded(data + begin, size));
      } else {
        Store(cell, CheckedCell(data, begin, end, data_end, column));
      }
    };
    const int count = block.count;
    if (block.positions != nullptr) {
      for (int i = 0; i < count; ++i) convert(offsets + block.At(i) * sizeof(Offset), sink[i]);
      return;
    }
    const char* offset = offsets + block.At(0) * sizeof(Offset);
    PrefetchNext(offset, count * sizeof(Offset));
    const int64_t stride = sink.stride;
    uint8_t* cell = sink.cells;
    if (!AreShort<Offset>(offset, count, padded_end)) {
      for (int i = 0; i < count; ++i, offset += sizeof(Offset), cell += stride)
        convert(offset, cell);
      return;
    }
    int64_t begin = Load<Offset>(offset);
    PrefetchNext(data + begin, Load<Offset>(offset + count * sizeof(Offset)) - begin);
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i, cell += stride) {
      const int64_t end = Load<Offset>(offset += sizeof(Offset));
      Store(cell, TextCell::OfPadded(data + begin, end - begin));
      begin = end;
    }
  });
}

std::unique_ptr<Converter> FromViews(const std::string& column) {
  return BlockConverter([column](ArrayBlock& block, const CellSink& sink) {
    constexpr uint32_t kMostInView = 12;
    const int data_buffers = static_cast<int>(block.array->n_buffers) - 3;
    ConvertEach(block, sink, [&](int i) {
      const char* view = block.Bytes(1) + block.At(i) * 16;
      const auto size = Load<uint32_t>(view);
      if (size <= kMostInView) {
        const std::array<uint64_t, 2> bytes = {Load<uint64_t>(view + 4), Load<uint32_t>(view + 12)};
        Store(sink[i], TextCell::OfPadded(reinterpret_cast<const char*>(bytes.data()), size));
        return std::string_view();
      }
      const auto buffer = Load<int32_t>(view + 8);
      const int64_t begin = Load<int32_t>(view + 12);
      if (buffer < 0 || buffer >= data_buffers) MalformedArray(column, "a view names no buffer");
      Store(sink[i], CheckedCell(block.Bytes(2 + buffer), begin, begin + size,
                                 block.Offset(2 + data_buffers, buffer, 8), column));
      return std::string_view();
    });
  });
}

std::unique_ptr<Converter> FromFixed(int64_t width) {
  return BlockConverter([width](ArrayBlock& block, const CellSink& sink) {
    for (int i = 0; i < block.count; ++i) {
      Store(sink[i], width == 0 ? TextCell{}
                                : TextCell::Of({block.Bytes(1) + block.At(i) * width,
                                                static_cast<size_t>(width)}));
    }
  });
}

std::unique_ptr<Converter> ToTextCells(const ColumnType& from, const std::string& column) {
  if (from.extent == Extent::kViews) return FromViews(column);
  if (from.extent == Extent::kFixed) return FromFixed(from.width);
  return from.width == 4 ? FromOffsets<int32_t>(column) : FromOffsets<int64_t>(column);
}

// Runs convert(bytes, cell) on each value. It returns why not, or else nothing.
template <typename Function>
std::unique_ptr<Converter> ThroughTextCells(const ColumnType& from, const ColumnType& to,
                                            Function convert) {
  return BlockConverter(
      [convert, reader = ToTextCells(from, to.name)](ArrayBlock& block, const CellSink& sink) {
        std::array<uint8_t, kBlockRows * sizeof(TextCell)> cells;
        const CellSink texts{cells.data(), sizeof(TextCell), sink.scratch, sink.on_reject};
        reader->Convert(block, texts);
        ConvertEach(block, sink, [&](int i) { return convert(TextCell::View(texts[i]), sink[i]); });
      });
}

std::unique_ptr<Converter> ToFixedSize(const ColumnType& from, const ColumnType& to) {
  return ThroughTextCells(from, to,
                          [to, cause = fmt::format("a value that is not {} bytes long", to.width)](
                              std::string_view bytes, uint8_t* cell) -> std::string_view {
                            if (std::ssize(bytes) != to.width) return cause;
                            StoreValue(to, bytes, cell);
                            return {};
                          });
}

// DuckDB gives a UUID as text.
std::unique_ptr<Converter> ToUuid(const ColumnType& from, const ColumnType& to) {
  return ThroughTextCells(from, to, [](std::string_view text, uint8_t* cell) -> std::string_view {
    constexpr std::string_view kCause = "text that is not a UUID";
    if (text.size() != 36) return kCause;
    for (size_t i = 0; i < text.size(); i += 2) {
      if (i == 8 || i == 13 || i == 18 || i == 23) {
        if (text[i] != '-') return kCause;
        ++i;
      }
      if (std::from_chars(&text[i], &text[i] + 2, *cell++, 16).ptr != &text[i] + 2) return kCause;
    }
    return {};
  });
}

std::unique_ptr<Converter> ToCalendar(const ColumnType& from, const ColumnType& to) {
  return ThroughTextCells(
      from, to,
      [zone = FindZone(to.timezone), zoned = !to.timezone.empty(), is_date = to.kind == Kind::kDate,
       unit = to.unit_nanos, width = to.width,
       inexact = fmt::format("a time that {} cannot hold exactly", to.Describe())](
          std::string_view text, uint8_t* cell) -> std::string_view {
        std::optional<Moment> moment = ParseMoment(text);
        if (!moment) return WhyNotAMoment(text);
        if (moment->zoned && !zoned) return "a zoned time for a column with no zone";
        if (zoned && !moment->zoned) {
          if (!zone) return "a local time, where the column's zone is not known";
          const LocalTime utc = ToUtc(moment->seconds, *zone);
          if (!utc.unique) return "a local time that daylight saving skips or repeats";
          moment->seconds = utc.seconds;
        }
        const __int128 nanos =
            static_cast<__int128>(moment->seconds) * kNanosPerSecond + moment->nanos;
        const auto count = static_cast<int64_t>(nanos / unit);
        if (static_cast<__int128>(count) * unit != nanos || (is_date && nanos % kNanosPerDay != 0))
          return inexact;
        std::memcpy(cell, &count, width);
        return {};
      });
}

}  // namespace

std::unique_ptr<Converter> MakeBytesConverter(const ColumnType& from, const ColumnType& to) {
  if (from.kind == Kind::kText) {
    if (to.kind == Kind::kDate || to.kind == Kind::kTimestamp) return ToCalendar(from, to);
    if (to.IsUuid()) return ToUuid(from, to);
  }
  if (!from.IsBytes() || from.kind != to.kind) return nullptr;
  return to.extent == Extent::kFixed ? ToFixedSize(from, to) : ToTextCells(from, to.name);
}

}  // namespace zipper::internal
