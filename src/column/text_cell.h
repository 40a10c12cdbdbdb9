// Bytes of any length, as a row holds them.
#ifndef ZIPPER_COLUMN_TEXT_CELL_H_
#define ZIPPER_COLUMN_TEXT_CELL_H_

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/memory.h"

namespace zipper::internal {

static_assert(std::endian::native == std::endian::little);

// Up to 15 bytes lie in the cell, padded with zeros, with their count in the last byte: equal
// values then have equal cells. Anything longer is a pointer and a length.
struct TextCell {
  static constexpr size_t kMostInline = 15;
  static constexpr uint64_t kLongFlag = uint64_t{1} << 63;

  // Long bytes are referred to, not copied.
  static TextCell Of(std::string_view bytes) {
    if (bytes.size() > kMostInline)
      return {std::bit_cast<uintptr_t>(bytes.data()), bytes.size() | kLongFlag};
    std::array<char, sizeof(TextCell)> cell = {};
    bytes.copy(cell.data(), kMostInline);
    cell.back() = static_cast<char>(bytes.size());
    return std::bit_cast<TextCell>(cell);
  }

  // The same with no branch on the length, for a short value with 16 readable bytes at `bytes`.
  static TextCell OfPadded(const char* bytes, size_t size) {
    using Pair = uint64_t __attribute__((vector_size(16)));
    // For each size, the bytes to keep and then those to add.
    alignas(32) static constexpr auto kShapes = [] {
      std::array<std::array<uint8_t, 32>, kMostInline + 1> shapes = {};
      for (uint8_t length = 0; length <= kMostInline; ++length) {
        std::fill_n(shapes[length].begin(), length, 0xFF);
        shapes[length].back() = length;
      }
      return shapes;
    }();
    const uint8_t* shape = kShapes[size].data();
    return std::bit_cast<TextCell>((Load<Pair>(bytes) & Load<Pair>(shape)) |
                                   Load<Pair>(shape + 16));
  }

  // The value of the cell at `cell`.
  static std::string_view View(const uint8_t* cell) {
    const auto text = Load<TextCell>(cell);
    if (text.is_long()) return {std::bit_cast<const char*>(text.low), text.high & ~kLongFlag};
    return {reinterpret_cast<const char*>(cell), text.high >> 56};
  }

  static bool Equal(const uint8_t* a, const uint8_t* b) {
    const auto x = Load<TextCell>(a);
    const auto y = Load<TextCell>(b);
    if (x.high != y.high) return false;
    return x.low == y.low || (x.is_long() && View(a) == View(b));
  }

  bool is_long() const { return (high & kLongFlag) != 0; }

  uint64_t low;
  uint64_t high;
};

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_TEXT_CELL_H_
