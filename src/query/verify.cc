#include "query/verify.h"

#include <atomic>

#include "base/error.h"
#include "base/parallel.h"
#include "column/format.h"

namespace zipper::internal {
namespace {

// What is wrong with a key's versions in one track, or nothing.
std::string_view FaultIn(const Timelines& timelines, int index, Id key) {
  const Track& track = timelines.tracks[index];
  const auto differ = [&](Id a, Id b) {
    return (timelines.values.Difference(a, b) & timelines.definition.tracks[index]) != 0;
  };
  const Log& log = timelines.log;
  // Most keys have one observation, and one version that is just the same.
  if (const Id version = track.Head(key), node = log.Head(key);
      version != kNone && node != kNone && track.Prev(version) == kNone &&
      log.Prev(node) == kNone && timelines.overlay.size() == 0 && track.key[version] == key &&
      track.time[version] == log.time[node] && track.time[version] < track.stop[version] &&
      track.row[version] == log.row[node] && log.row[node] != kAbsent)
    return {};
  for (Id version = track.Head(key), next = kNone; version != kNone;
       next = std::exchange(version, track.Prev(version))) {
    if (track.key[version] != key) return "has a version of another key";
    if (track.time[version] >= track.stop[version]) return "has an empty version";
    if (next == kNone) continue;
    if (track.stop[version] > track.time[next]) return "has versions that overlap";
    if (track.stop[version] == track.time[next] &&
        !differ(track.row.IdAt(version), track.row.IdAt(next))) {
      return "has equal versions side by side";
    }
  }
  for (Id node = log.Head(key); node != kNone; node = log.Prev(node)) {
    const Id state = timelines.StateAt(key, log.time[node]);
    const Id version = track.Find(key, log.time[node]);
    if (version == kNone ? state != kAbsent
                         : state == kAbsent || differ(state, track.row.IdAt(version)))
      return "has a version that is not what was observed";
  }
  return {};
}

}  // namespace

int64_t VerifyBucket(const Bucket& bucket) {
  const Timelines& timelines = bucket.timelines;
  if (bucket.keys.size() != timelines.keys() || !bucket.keys.IsWhole(timelines.definition.threads))
    Fail(absl::StatusCode::kDataLoss, "the index does not lead to each key once");
  std::atomic<int64_t> live_keys = 0;
  ParallelRows(timelines.definition.threads, timelines.keys(), [&](Task task) {
    StopIfAsked();
    int64_t live = 0;
    for (auto key = static_cast<Id>(task.begin); key < task.end; ++key) {
      live += timelines.IsLive(key) ? 1 : 0;
      for (int track = 0; track < std::ssize(timelines.tracks); ++track) {
        const std::string_view fault = FaultIn(timelines, track, key);
        if (fault.empty()) continue;
        Fail(absl::StatusCode::kDataLoss, "key {} {}",
             FormatRow(bucket.keys.layout(), (*bucket.keys.store())[key]), fault);
      }
    }
    live_keys += live;
  });
  return live_keys;
}

}  // namespace zipper::internal
