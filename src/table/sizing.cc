#include "table/sizing.h"

#include <algorithm>

namespace zipper::internal {
namespace {

// Beyond its values: a key's place in the index and its timelines, and a write's scratch space.
constexpr double kBytesForKey = 120;
constexpr double kBytesForEntry = 100;
constexpr double kBytesForRow = 64;
// Past this, a bucket's index on disk has larger blocks.
constexpr double kMostKeysInBucket = 24 << 20;

// With no limit, it only keeps the numbers of a part's keys and rows within 31 bits.
double RoomIn(int64_t memory_limit) {
  return memory_limit == 0 ? kBytesForRow * kMostIds / 2 : 0.7 * static_cast<double>(memory_limit);
}

struct Holdings {
  Holdings(const Manifest& manifest, int bucket, Tick from) {
    double entries = 1;
    double value_bytes = 0;
    double later_entries = 0;
    for (const Layer& layer : manifest.layers) {
      const Section& section = layer.sections[bucket];
      if (layer.month) continue;
      keys += static_cast<double>(section.keys);
      bytes += static_cast<double>(section.key_bytes);
      entries += static_cast<double>(section.entries);
      value_bytes += static_cast<double>(section.value_bytes);
      later_entries += section.latest >= from ? static_cast<double>(section.entries) : 0;
    }
    bytes += keys * kBytesForKey + later_entries * kBytesForEntry +
             (keys + later_entries) * value_bytes / entries;
  }

  double keys = 0;
  double bytes = 0;  // to load every key from that time on
};

// The rows are held as input, and again in the table.
double BytesForInput(double rows, int64_t bytes, double new_keys) {
  return 2 * static_cast<double>(bytes) + rows * kBytesForRow + new_keys * kBytesForKey;
}

// The first write leaves room, so that the first snapshot does not have to split every bucket.
constexpr double kRoomToGrow = 2;

// Buckets are filled evenly by the hash, unless one key has many rows, which no split would help.
int Doubled(int buckets, double keys, double bytes, double room) {
  while (buckets < kShards && (keys / buckets > kMostKeysInBucket || bytes / buckets > room))
    buckets = std::min(2 * buckets, kShards);
  return buckets;
}

}  // namespace

Sizing::Sizing(const Operation& operation, const ShardedInput& input, Period reach,
               int64_t memory_limit)
    : keys_(operation.keys()), input_(input), reach_(reach), room_(RoomIn(memory_limit)) {}

double Sizing::BytesFor(const Manifest& manifest, int bucket) const {
  const Holdings table(manifest, bucket, reach_.start);
  const int first = manifest.FirstShard(bucket);
  const int end = manifest.FirstShard(bucket + 1);
  const auto rows = static_cast<double>(input_.Rows(first, end));
  // A delta that names more than half of the keys loads them all.
  const double share =
      keys_ == Operation::Keys::kOfRows && rows < table.keys / 2 ? rows / table.keys : 1;
  const double new_keys = keys_ == Operation::Keys::kAll ? std::max(0.0, rows - table.keys) : rows;
  return table.bytes * share + BytesForInput(rows, input_.Bytes(first, end), new_keys);
}

int Sizing::BucketsNeeded(const Manifest& manifest) const {
  double keys = 0;
  double bytes = 0;
  for (int bucket = 0; bucket < manifest.buckets(); ++bucket) {
    keys += Holdings(manifest, bucket, INT64_MAX).keys;
    bytes += BytesFor(manifest, bucket);
  }
  const auto rows = static_cast<double>(input_.Rows(0, kShards));
  return Doubled(manifest.buckets(), std::max(keys, rows), keys == 0 ? kRoomToGrow * bytes : bytes,
                 room_);
}

std::vector<int> Sizing::Groups(const Manifest& manifest) const {
  std::vector<int> ends;
  double held = 0;
  for (int bucket = 0; bucket < manifest.buckets(); ++bucket) {
    const double bytes = BytesFor(manifest, bucket);
    if (bucket > 0 && held + bytes > room_) {
      ends.push_back(bucket);
      held = 0;
    }
    held += bytes;
  }
  ends.push_back(manifest.buckets());
  return ends;
}

bool Sizing::Tighten(const Manifest& manifest, int first, int end) {
  double bytes = 0;
  for (int bucket = first; bucket < end; ++bucket) bytes += BytesFor(manifest, bucket);
  room_ = std::min(room_, bytes) / 4;
  return manifest.FirstShard(end) - manifest.FirstShard(first) > 1 && room_ >= 1;
}

bool FitsOneBucket(int64_t rows, int64_t bytes, int64_t memory_limit) {
  const auto keys = static_cast<double>(rows);
  return Doubled(1, keys, kRoomToGrow * BytesForInput(keys, bytes, keys), RoomIn(memory_limit)) ==
         1;
}

int BucketsToHold(const Manifest& manifest, int64_t memory_limit) {
  double keys = 0;
  double bytes = 0;
  for (int bucket = 0; bucket < manifest.buckets(); ++bucket) {
    const Holdings table(manifest, bucket, INT64_MAX);
    keys += table.keys;
    bytes += 2 * table.bytes;
  }
  return Doubled(manifest.buckets(), keys, bytes, RoomIn(memory_limit));
}

}  // namespace zipper::internal
