#include "io/lane.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/tuning.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace zipper::internal {
namespace {

// A field is read with one unaligned load, which must reach all of its bits.
constexpr int kMostPackedBits = 56;

LaneShape Widened(LaneShape shape) {
  if (shape.bits() > kMostPackedBits) shape.mask = ~uint64_t{0};
  return shape;
}

uint64_t LowBits(int count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// Calls work(bits, shift) for each run of ones in a mask: its bits in a field, and how far they
// move.
template <typename Work>
void ForEachRun(uint64_t mask, const Work& work) {
  for (int taken = 0; mask != 0;) {
    const int first = std::countr_zero(mask);
    const int length = std::countr_one(mask >> first);
    work(LowBits(length) << taken, first - taken);
    mask &= ~(LowBits(length) << first);
    taken += length;
  }
}

ZIPPER_VECTORIZED LaneShape FitAround(std::span<const uint64_t> words, uint64_t step) {
  int64_t least = INT64_MAX;
  uint64_t line = 0;
  for (const uint64_t word : words) {
    least = std::min(least, static_cast<int64_t>(word - line));
    line += step;
  }
  uint64_t used = 0;
  line = static_cast<uint64_t>(least);
  for (const uint64_t word : words) {
    used |= word - line;
    line += step;
  }
  const uint64_t mask = used == 0 ? 0 : LowBits(std::bit_width(used)) & -(used & -used);
  return Widened({static_cast<uint64_t>(least), step, mask});
}

// Ways to move a field's bits to those of a mask, and back.
struct OneRun {
  static bool Suits(uint64_t mask) { return (mask & (mask + (mask & -mask))) == 0; }

  uint64_t Spread(uint64_t field) const { return field << shift & mask; }
  uint64_t Squeeze(uint64_t word) const { return (word & mask) >> shift; }

  uint64_t mask;
  int shift = std::countr_zero(mask) % 64;
};

class AnyRuns {
 public:
  explicit AnyRuns(uint64_t mask) {
    ForEachRun(mask, [&](uint64_t bits, int shift) { runs_[count_++] = {bits, shift}; });
  }

  uint64_t Spread(uint64_t field) const {
    uint64_t word = 0;
    for (int i = 0; i < count_; ++i) word |= (field & runs_[i].bits) << runs_[i].shift;
    return word;
  }
  uint64_t Squeeze(uint64_t word) const {
    uint64_t field = 0;
    for (int i = 0; i < count_; ++i) field |= word >> runs_[i].shift & runs_[i].bits;
    return field;
  }

 private:
  struct Run {
    uint64_t bits;
    int shift;
  };

  std::array<Run, 32> runs_;
  int count_ = 0;
};

#ifdef __x86_64__
struct ByProcessor {
  // AMD's processors before Zen 3 have these instructions, but take a step for each bit.
  static bool IsQuick() {
    return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") &&
           !__builtin_cpu_is("amdfam17h");
  }

  [[gnu::target("bmi2")]] uint64_t Spread(uint64_t field) const { return _pdep_u64(field, mask); }
  [[gnu::target("bmi2")]] uint64_t Squeeze(uint64_t word) const { return _pext_u64(word, mask); }

  uint64_t mask;
};

template <typename Work>
[[gnu::target("bmi2"), gnu::flatten]] void WithProcessor(uint64_t mask, const Work& work) {
  work(ByProcessor{mask});
}
#endif

// Calls work(mover) with the quickest of those. The test builds keep to the portable ones.
template <typename Work>
void WithMover(uint64_t mask, const Work& work) {
#ifdef __x86_64__
  if (!kTinyBlocks && ByProcessor::IsQuick()) return WithProcessor(mask, work);
#endif
  OneRun::Suits(mask) ? work(OneRun{mask}) : work(AnyRuns(mask));
}

}  // namespace

LaneShape LaneShape::OfNumbers(std::span<const uint64_t> words) {
  if (words.empty()) return {};
  const LaneShape level = FitAround(words, 0);
  const int64_t step = static_cast<int64_t>(words.back() - words.front()) /
                       std::max<int64_t>(1, std::ssize(words) - 1);
  // The middle word tells at once whether the rest can lie near the line.
  const auto off_line = static_cast<int64_t>(words[words.size() / 2] - words.front() -
                                             static_cast<uint64_t>(step) * (words.size() / 2));
  if (step == 0 || static_cast<uint64_t>(off_line ^ off_line >> 63) > level.mask / 8) return level;
  const LaneShape sloped = FitAround(words, static_cast<uint64_t>(step));
  return sloped.bits() < level.bits() ? sloped : level;
}

LaneShape LaneShape::OfBytes(std::span<const uint64_t> words) {
  using Eight = uint8_t __attribute__((vector_size(8)));
  auto least = std::bit_cast<Eight>(~uint64_t{0});
  Eight most = {};
  for (const uint64_t word : words) {
    const auto bytes = std::bit_cast<Eight>(word);
    least = bytes < least ? bytes : least;
    most = bytes > most ? bytes : most;
  }
  LaneShape shape{.base = std::bit_cast<uint64_t>(least)};
  for (int i = 0; i < 8; ++i)
    shape.mask |= LowBits(std::bit_width(static_cast<uint8_t>(most[i] - least[i]))) << 8 * i;
  return Widened(shape);
}

void PutLane(std::span<const uint64_t> words, const LaneShape& shape, Encoder& out) {
  out(static_cast<int64_t>(shape.base), static_cast<int64_t>(shape.step),
      static_cast<int64_t>(shape.mask));
  const int bits = shape.bits();
  if (bits == 0) return;
  const auto bytes = static_cast<int64_t>(words.size() * bits + 7) / 8;
  uint8_t* const first = out.bytes.Extend(bytes + kLaneSlack);
  out.bytes.Resize(out.bytes.size() - kLaneSlack);
  WithMover(shape.mask, [=](const auto mover) {
    uint8_t* to = first;
    uint64_t line = shape.base;
    uint64_t pending = 0;
    int filled = 0;
    const uint64_t step = shape.step;
    const int width = bits;
    for (const uint64_t word : words) {
      pending |= mover.Squeeze(word - line) << filled;
      line += step;
      filled += width;
      Store(to, pending);
      to += filled >> 3;
      pending = width == 64 ? 0 : pending >> (filled & 56);
      filled &= 7;
    }
  });
}

Lane::Lane(Decoder& in, int64_t count)
    : shape_{static_cast<uint64_t>(in.Number()), static_cast<uint64_t>(in.Number()),
             static_cast<uint64_t>(in.Number())},
      bits_(shape_.bits()),
      shift_(OneRun::Suits(shape_.mask) ? OneRun{shape_.mask}.shift : -1),
      fields_(in.Take((count * bits_ + 7) / 8).data()) {
  in.Require(bits_ <= kMostPackedBits || bits_ == 64, "a lane's fields are too wide");
}

uint64_t Lane::Spread(uint64_t field) const { return AnyRuns(shape_.mask).Spread(field); }

template <typename T>
void Lane::ReadAs(std::span<const Slot> slots, void* out, int64_t stride) const {
  WithMover(shape_.mask, [&](const auto mover) {
    // Copies, since a store of bytes might change anything.
    const uint64_t base = shape_.base;
    const uint64_t step = shape_.step;
    const uint8_t* from = fields_;
    const auto bits = static_cast<uint32_t>(bits_);
    const int64_t apart = stride;
    auto* to = static_cast<uint8_t*>(out);
    const auto each = [&](const auto& word_at) {
#pragma GCC unroll 4
      for (const uint32_t slot : slots) {
        Store(to, static_cast<T>(word_at(slot)));
        to += apart;
      }
    };
    const auto field = [&](uint32_t slot) {
      return mover.Spread(Load<uint64_t>(from + slot * bits / 8) >> slot * bits % 8);
    };
    if (bits == 0) return each([&](uint32_t slot) { return base + slot * step; });
    if (step == 0) return each([&](uint32_t slot) { return base + field(slot); });
    each([&](uint32_t slot) { return base + slot * step + field(slot); });
  });
}

template void Lane::ReadAs<uint8_t>(std::span<const Slot>, void*, int64_t) const;
template void Lane::ReadAs<uint16_t>(std::span<const Slot>, void*, int64_t) const;
template void Lane::ReadAs<uint32_t>(std::span<const Slot>, void*, int64_t) const;
template void Lane::ReadAs<uint64_t>(std::span<const Slot>, void*, int64_t) const;

std::span<const Slot> AllSlots(int64_t count) {
  static constexpr auto kAll = [] {
    std::array<Slot, kMostLaneWords> all = {};
    std::ranges::iota(all, 0);
    return all;
  }();
  return std::span(kAll).first(count);
}

}  // namespace zipper::internal
