#include "column/converter.h"

#include <ranges>

#include "base/error.h"
#include "base/text.h"

namespace zipper::internal {
namespace {

// Converts the values at `positions` of another array, which stand for those of `block`.
void ConvertThrough(const Converter& converter, const ArrowArray* values, const int64_t* positions,
                    ArrayBlock& block, const CellSink& sink) {
  if (values->length == 0) return;  // every row is null
  ArrayBlock inner{values, 0, block.count, block.nulls, positions};
  converter.Convert(inner, sink);
  block.nulls = inner.nulls;
}

std::unique_ptr<Converter> DictionaryConverter(const ColumnType& from, const ColumnType& to) {
  return BlockConverter([values = Converter::Make(from.children[0], to), width = from.width,
                         is_signed = from.is_signed,
                         name = to.name](ArrayBlock& block, const CellSink& sink) {
    std::array<int64_t, kBlockRows> positions;
    const auto read = [&]<typename Index>(Index) {
      for (int i = 0; i < block.count; ++i)
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 index is a number
        positions[i] = Load<Index>(block.Bytes(1) + block.At(i) * sizeof(Index));
    };
    if (width == 1) is_signed ? read(int8_t{}) : read(uint8_t{});
    if (width == 2) is_signed ? read(int16_t{}) : read(uint16_t{});
    if (width == 4) is_signed ? read(int32_t{}) : read(uint32_t{});
    if (width == 8) read(int64_t{});
    const ArrowArray* dictionary = block.array->dictionary;
    block.nulls.ForEach([&](int i) { positions[i] = 0; });
    uint64_t last = 0;
    for (int i = 0; i < block.count; ++i)
      last = std::max(last, static_cast<uint64_t>(positions[i]));
    for (int i = 0; std::cmp_greater_equal(last, dictionary->length) && i < block.count; ++i) {
      if (!block.nulls[i]) MalformedArray(name, "an index is outside its dictionary");
    }
    ConvertThrough(*values, dictionary, positions.data(), block, sink);
  });
}

std::unique_ptr<Converter> RunEndConverter(const ColumnType& from, const ColumnType& to) {
  return BlockConverter([values = Converter::Make(from.children[1], to),
                         width = from.children[0].width,
                         name = to.name](ArrayBlock& block, const CellSink& sink) {
    const ArrayBlock ends{block.array->children[0], 0, 0};
    const auto end_of = [&](int64_t run) {
      return LoadInteger(ends.Bytes(1) + (ends.array->offset + run) * width, width, true);
    };
    const auto runs = std::views::iota(int64_t{0}, ends.array->length);
    std::array<int64_t, kBlockRows> positions = {};
    for (int i = 0; i < block.count; ++i) {
      const auto run =
          std::ranges::partition_point(runs, [&](int64_t r) { return end_of(r) <= block.At(i); });
      if (run == runs.end()) MalformedArray(name, "its runs end too soon");
      positions[i] = *run;
    }
    ConvertThrough(*values, block.array->children[1], positions.data(), block, sink);
  });
}

struct NullConverter final : Converter {
  void Convert(ArrayBlock& block, const CellSink& /*sink*/) const override {
    for (int i = 0; i < block.count; ++i) block.nulls.Set(i);
  }
};

}  // namespace

void NullMask::AddInvalid(const uint8_t* validity, int64_t first, int count) {
  for (int done = 0; done < count; done += 64) {
    const int bits = std::min(64, count - done);
    const uint8_t* bytes = validity + (first + done) / 8;
    const int shift = static_cast<int>((first + done) % 8);
    uint64_t word = 0;
    if (bits == 64) {
      word = Load<uint64_t>(bytes);
    } else {
      std::memcpy(&word, bytes, std::min(8, (shift + bits + 7) / 8));
    }
    word >>= shift;
    if (shift + bits > 64) word |= uint64_t{bytes[8]} << (64 - shift);
    words_[done / 64] |= ~word & (~uint64_t{0} >> (64 - bits));
  }
}

void ArrayBlock::ReadValidity() {
  if (array->null_count == 0 || array->n_buffers == 0 || array->buffers[0] == nullptr) return;
  const auto* validity = static_cast<const uint8_t*>(array->buffers[0]);
  if (positions == nullptr) return nulls.AddInvalid(validity, At(0), count);
  for (int i = 0; i < count; ++i) {
    if ((validity[At(i) / 8] >> (At(i) % 8) & 1) == 0) nulls.Set(i);
  }
}

std::unique_ptr<Converter> Converter::Make(const ColumnType& from, const ColumnType& to) {
  from.RequireSupported();
  if (from.kind == Kind::kNull) return std::make_unique<NullConverter>();
  if (from.kind == Kind::kDictionary) return DictionaryConverter(from, to);
  if (from.kind == Kind::kRunEnd) return RunEndConverter(from, to);
  for (const auto make : {MakeNumberConverter, MakeBytesConverter, MakeNestedConverter}) {
    if (auto converter = make(from, to)) return converter;
  }
  // Frames give a column with no values whatever type they like, so only values are refused.
  return BlockConverter(
      [cause = fmt::format("the wrong type (expected {}, found {})", to.Describe(),
                           from.Describe())](ArrayBlock& block, const CellSink& sink) {
        ConvertEach(block, sink, [&](int) -> std::string_view { return cause; });
      });
}

void MalformedArray(const std::string& column, std::string_view fault) {
  BadCall("the Arrow array of {} is malformed: {}", Quoted(column), fault);
}

}  // namespace zipper::internal
