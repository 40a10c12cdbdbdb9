#include "io/cell_codec.h"

#include <xxhash.h>

#include <array>
#include <cmath>

#include "column/nested.h"

namespace zipper::internal {
namespace {

enum class Encoding { kNumbers, kDecimals, kPadded, kCompressed, kDictionary };
[[maybe_unused]] constexpr Encoding LastOf(Encoding /*type*/) { return Encoding::kDictionary; }

using Words = std::array<uint64_t, kMostLaneWords>;

// Padded text has its length in its last byte, as a short TextCell has.
constexpr int kWidestPadded = 64;
constexpr double kPowersOfTen[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

struct Cells {
  size_t size() const { return rows.size(); }
  const uint8_t* operator[](size_t i) const { return rows[i] + offset; }

  std::span<const uint8_t* const> rows;
  int offset;
};

// Calls work with a value of the signed type that has this many bytes, or else returns false.
template <typename Work>
bool AsInteger(int bytes, const Work& work) {
  if (bytes == 8) work(int64_t{});
  if (bytes == 4) work(int32_t{});
  if (bytes == 2) work(int16_t{});
  if (bytes == 1) work(int8_t{});
  return std::has_single_bit(static_cast<unsigned>(bytes));
}

// Up to 8 bytes of each cell. Those that are an integer keep their sign.
std::span<const uint64_t> LoadWords(Cells cells, int bytes, Words& words) {
  const bool done = AsInteger(bytes, [&]<typename T>(T) {
    for (size_t i = 0; i < cells.size(); ++i)
      words[i] = static_cast<uint64_t>(int64_t{Load<T>(cells[i])});
  });
  for (size_t i = 0; !done && i < cells.size(); ++i) std::memcpy(&(words[i] = 0), cells[i], bytes);
  return {words.data(), cells.size()};
}

void TakeWords(Decoder& in, int64_t count, std::span<const Slot> slots, int width, uint8_t* first,
               int64_t stride) {
  for (int at = 0; at < width; at += 8) {
    const Lane lane(in, count);
    const int bytes = std::min(8, width - at);
    uint8_t* to = first + at;
    if (AsInteger(bytes,
                  [&]<typename T>(T) { lane.ReadAs<std::make_unsigned_t<T>>(slots, to, stride); }))
      continue;
    Words words;
    lane.Read(slots, words.data());
    for (size_t i = 0; i < slots.size(); ++i) std::memcpy(to + i * stride, &words[i], bytes);
  }
}

double FromDecimal(uint64_t digits, int64_t scale) {
  return static_cast<double>(static_cast<int64_t>(digits)) / kPowersOfTen[scale];
}

// Prices and scores are decimals in all but type, and their digits pack far better than their bits.
bool PutDecimals(Cells cells, Encoder& out) {
  Words digits;
  for (int scale = 0; scale < std::ssize(kPowersOfTen); ++scale) {
    size_t i = 0;
    for (; i < cells.size(); ++i) {
      const double scaled = Load<double>(cells[i]) * kPowersOfTen[scale];
      if (!(std::abs(scaled) < 1e15)) return false;
      digits[i] = static_cast<uint64_t>(static_cast<int64_t>(scaled + std::copysign(0.5, scaled)));
      if (std::bit_cast<uint64_t>(FromDecimal(digits[i], scale)) != Load<uint64_t>(cells[i])) break;
    }
    if (i < cells.size()) continue;
    out(Encoding::kDecimals, scale);
    PutNumbers({digits.data(), cells.size()}, out);
    return true;
  }
  return false;
}

void PutFixed(const ColumnType& type, Cells cells, Encoder& out) {
  if (type.kind == Kind::kFloat && type.width == 8 && PutDecimals(cells, out)) return;
  out(Encoding::kNumbers);
  Words words;
  for (int at = 0; at < type.width; at += 8)
    PutNumbers(LoadWords({cells.rows, cells.offset + at}, std::min(8, type.width - at), words),
               out);
}

// Returns false if a value is too long.
bool PutPadded(Cells cells, Encoder& out) {
  uint64_t longest = 0;
  for (size_t i = 0; i < cells.size(); ++i)
    longest = std::max(longest, Load<TextCell>(cells[i]).high);
  longest = longest >= TextCell::kLongFlag ? longest - TextCell::kLongFlag : TextCell::kMostInline;
  if (longest >= kWidestPadded) return false;
  const int width = static_cast<int>(longest / 8 + 1) * 8;
  Buffer<uint8_t> padded;
  std::array<const uint8_t*, kMostLaneWords> addresses;
  if (width > static_cast<int>(sizeof(TextCell))) {
    padded = Buffer<uint8_t>(static_cast<int64_t>(cells.size()) * width, 0);
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string_view text = TextCell::View(cells[i]);
      uint8_t* to = padded.data() + i * width;
      std::memcpy(to, text.data(), text.size());
      to[width - 1] = static_cast<uint8_t>(text.size());
      addresses[i] = to;
    }
    cells = {{addresses.data(), cells.size()}, 0};
  }
  out(Encoding::kPadded, width);
  Words storage;
  for (int at = 0; at < width; at += 8) {
    const std::span<const uint64_t> words = LoadWords({cells.rows, cells.offset + at}, 8, storage);
    PutLane(words, LaneShape::OfBytes(words), out);
  }
  return true;
}

void TakePadded(Decoder& in, int64_t count, std::span<const Slot> slots, const CellTarget& target) {
  const auto width = static_cast<int>(in.Number(sizeof(TextCell), kWidestPadded));
  const bool is_short = width == sizeof(TextCell);
  uint8_t* padded =
      is_short ? target.first
               : reinterpret_cast<uint8_t*>(target.long_text.Allocate(std::ssize(slots) * width));
  const int64_t stride = is_short ? target.stride : width;
  TakeWords(in, count, slots, width, padded, stride);
  uint8_t longest = 0;
  for (size_t i = 0; i < slots.size(); ++i)
    longest = std::max(longest, padded[i * stride + width - 1]);
  in.Require(longest < width, "a text is longer than its place");
  for (size_t i = 0; !is_short && i < slots.size(); ++i, padded += width)
    Store(target.first + i * target.stride, TextCell::Of(AsText({padded, padded[width - 1]})));
}

void PutCompressedText(Cells cells, Effort effort, Encoder& out) {
  Words lengths;
  Buffer<uint8_t> bytes;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view text = TextCell::View(cells[i]);
    lengths[i] = text.size();
    bytes.Append(AsBytes(text));
  }
  out(Encoding::kCompressed);
  PutNumbers({lengths.data(), cells.size()}, out);
  PutCompressed(bytes, effort, out);
}

void TakeCompressedText(Decoder& in, int64_t count, std::span<const Slot> slots,
                        const CellTarget& target) {
  Words lengths;
  Lane(in, count).Read(AllSlots(count), lengths.data());
  const Buffer<uint8_t> bytes = TakeCompressed(in);
  Words starts;
  uint64_t next = 0;
  for (int64_t i = 0; i < count; next += lengths[i++]) {
    in.Require(lengths[i] <= bytes.size() - next, "a text reaches past its block");
    starts[i] = next;
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    std::string_view text = AsText({bytes.data() + starts[slots[i]], lengths[slots[i]]});
    if (text.size() > TextCell::kMostInline) text = target.long_text.Copy(text);
    Store(target.first + i * target.stride, TextCell::Of(text));
  }
}

void PutPlain(const ColumnType& type, Cells cells, Effort effort, Encoder& out) {
  if (!type.InTextCell()) return PutFixed(type, cells, out);
  const int64_t start = out.bytes.size();
  if (!PutPadded(cells, out)) return PutCompressedText(cells, effort, out);
  const int64_t padded_bytes = out.bytes.size() - start;
  if (effort == Effort::kQuick ||
      (effort == Effort::kUsual && padded_bytes <= 8 * static_cast<int64_t>(cells.size()))) {
    return;
  }
  Encoder compressed;
  PutCompressedText(cells, effort, compressed);
  // Reading one row of these means decompressing them all, which a small gain is not worth.
  if (compressed.bytes.size() * (effort == Effort::kTight ? 2 : 3) >= padded_bytes * 2) return;
  out.bytes.Resize(start);
  out.bytes.Append(compressed.bytes);
}

// Returns false as soon as too many values are distinct.
bool PutDictionary(const ColumnType& type, Cells cells, Effort effort, Encoder& out) {
  constexpr Slot kEmpty = UINT16_MAX;
  // Values that repeat enough show it early.
  constexpr size_t kSample = 96;
  std::array<Slot, kMostLaneWords> table;
  table.fill(kEmpty);
  std::array<const uint8_t*, kMostLaneWords / 4> distinct;
  size_t found = 0;
  Words indices;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view value = ValueBytes(type, cells[i]);
    size_t at = XXH3_64bits(value.data(), value.size()) % table.size();
    while (table[at] != kEmpty && ValueBytes(type, distinct[table[at]]) != value)
      at = (at + 1) % table.size();
    if (table[at] == kEmpty) {
      if (found == cells.size() / 4 || (i <= kSample && found == kSample - 8)) return false;
      distinct[found] = cells[i];
      table[at] = static_cast<Slot>(found++);
    }
    indices[i] = table[at];
  }
  out(Encoding::kDictionary, static_cast<int64_t>(found));
  PutNumbers({indices.data(), cells.size()}, out);
  PutPlain(type, {{distinct.data(), found}, 0}, effort, out);
  return true;
}

void TakePlain(Decoder& in, Encoding encoding, const ColumnType& type, int64_t count,
               std::span<const Slot> slots, const CellTarget& target) {
  if (type.InTextCell()) {
    if (encoding == Encoding::kPadded) return TakePadded(in, count, slots, target);
    if (encoding == Encoding::kCompressed) return TakeCompressedText(in, count, slots, target);
  } else if (encoding == Encoding::kNumbers) {
    return TakeWords(in, count, slots, type.width, target.first, target.stride);
  }
  in.Require(encoding == Encoding::kDecimals && type.kind == Kind::kFloat && type.width == 8,
             "a column's encoding does not suit its type");
  const int64_t scale = in.Number(0, std::ssize(kPowersOfTen) - 1);
  Words digits;
  Lane(in, count).Read(slots, digits.data());
  for (size_t i = 0; i < slots.size(); ++i)
    Store(target.first + i * target.stride, FromDecimal(digits[i], scale));
}

}  // namespace

void PutCells(const ColumnType& type, std::span<const uint8_t* const> rows, int offset,
              Effort effort, Encoder& out) {
  const Cells cells{rows, offset};
  // Long text is costly to encode twice, and a dictionary that takes it always pays.
  if (type.InTextCell() && effort != Effort::kQuick && Load<TextCell>(cells[0]).is_long() &&
      PutDictionary(type, cells, effort, out)) {
    return;
  }
  const int64_t start = out.bytes.size();
  PutPlain(type, cells, effort, out);
  const int64_t plain_bytes = out.bytes.size() - start;
  if (effort == Effort::kQuick || plain_bytes <= 2 * std::ssize(rows)) return;
  Encoder dictionary;
  if (!PutDictionary(type, cells, effort, dictionary) || dictionary.bytes.size() >= plain_bytes)
    return;
  out.bytes.Resize(start);
  out.bytes.Append(dictionary.bytes);
}

void TakeCells(Decoder& in, const ColumnType& type, int64_t count, std::span<const Slot> slots,
               const CellTarget& target) {
  Encoding encoding = {};
  in(encoding);
  if (encoding != Encoding::kDictionary) return TakePlain(in, encoding, type, count, slots, target);
  const int64_t distinct = in.Number(1, count);
  Words words;
  Lane(in, count).Read(slots, words.data());
  std::array<Slot, kMostLaneWords> indices;
  for (size_t i = 0; i < slots.size(); ++i) {
    in.Require(words[i] < static_cast<uint64_t>(distinct), "an index is outside its dictionary");
    indices[i] = static_cast<Slot>(words[i]);
  }
  in(encoding);
  TakePlain(in, encoding, type, distinct, {indices.data(), slots.size()}, target);
}

}  // namespace zipper::internal
