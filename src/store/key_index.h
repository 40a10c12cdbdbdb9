// A section's index on disk. The low 32 bits of a key's hash choose a block and a group within it,
// and the group lists the numbers of its keys, each with 10 more of those bits.
#ifndef ZIPPER_STORE_KEY_INDEX_H_
#define ZIPPER_STORE_KEY_INDEX_H_

#include <span>
#include <vector>

#include "base/int_column.h"
#include "io/block_file.h"

namespace zipper::internal {

// Writes the index of keys that have these hashes, in order, and returns its blocks. With
// `alike`, it lists there the keys that share their hash with another.
std::vector<Block> WriteIndex(std::span<const std::span<const uint32_t>> hashes, NewFile& file,
                              int threads, Buffer<Id>* alike);

// Adds the numbers, from `first_key` on, of those of a section's `keys` that may have one of these
// hashes, which are sorted.
void ProbeIndex(const File& file, std::span<const Block> index, std::span<const uint32_t> hashes,
                Id first_key, int64_t keys, Buffer<Id>& found);

// Whether a probe would find each of some consecutive keys, which have these hashes.
bool IndexLeadsTo(const File& file, std::span<const Block> index, int64_t keys, Id first,
                  std::span<const uint32_t> hashes, int threads);

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_KEY_INDEX_H_
