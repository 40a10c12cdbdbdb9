// A lane is up to a block of 64-bit words, packed so that any one can be read alone. Word i is
// base + i * step + the i-th field, whose bits are spread over those of a mask. That one form holds
// constants, sequences, numbers in a range, and text whose characters vary little at each position.
#ifndef ZIPPER_IO_LANE_H_
#define ZIPPER_IO_LANE_H_

#include <cstdint>
#include <span>

#include "io/bytes.h"

namespace zipper::internal {

// A position in a block.
using Slot = uint16_t;

inline constexpr int kMostLaneWords = 1024;
// The bytes that must be readable after a lane's last.
inline constexpr int kLaneSlack = 8;

struct LaneShape {
  // For words that are signed numbers, and for words that are eight characters.
  static LaneShape OfNumbers(std::span<const uint64_t> words);
  static LaneShape OfBytes(std::span<const uint64_t> words);

  int bits() const { return std::popcount(mask); }

  uint64_t base = 0;
  uint64_t step = 0;
  uint64_t mask = 0;
};

void PutLane(std::span<const uint64_t> words, const LaneShape& shape, Encoder& out);
inline void PutNumbers(std::span<const uint64_t> words, Encoder& out) {
  PutLane(words, LaneShape::OfNumbers(words), out);
}

class Lane {
 public:
  // Takes a lane of `count` words off `in`, whose bytes must outlast it.
  Lane(Decoder& in, int64_t count);

  bool is_constant() const { return shape_.mask == 0 && shape_.step == 0; }
  uint64_t base() const { return shape_.base; }

  uint64_t operator[](int64_t slot) const {
    const uint64_t field = Load<uint64_t>(fields_ + slot * bits_ / 8) >> slot * bits_ % 8;
    return shape_.base + slot * shape_.step +
           (shift_ >= 0 ? field << shift_ & shape_.mask : Spread(field));
  }
  void Read(std::span<const Slot> slots, uint64_t* out) const {
    ReadAs<uint64_t>(slots, out, sizeof(uint64_t));
  }
  // Stores each word as an unsigned T, `stride` bytes after the last.
  template <typename T>
  void ReadAs(std::span<const Slot> slots, void* out, int64_t stride) const;

 private:
  uint64_t Spread(uint64_t field) const;

  LaneShape shape_;
  int bits_;
  int shift_;  // of the mask, or -1 if its bits are not all together
  const uint8_t* fields_;
};

// 0, 1, ... count - 1.
std::span<const Slot> AllSlots(int64_t count);

}  // namespace zipper::internal

#endif  // ZIPPER_IO_LANE_H_
