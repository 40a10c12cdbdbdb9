// Timelines of all keys, as columns. Each key's nodes are linked from its latest to its earliest,
// so that adding the newest costs the same however long the timeline is.
#ifndef ZIPPER_HISTORY_CHAIN_H_
#define ZIPPER_HISTORY_CHAIN_H_

#include <map>
#include <shared_mutex>
#include <span>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/int_column.h"
#include "column/time_axis.h"

namespace zipper::internal {

// A place in a key's timeline. Either side may be kNone.
struct Gap {
  Id before = kNone;
  Id after = kNone;
};

class Chain {
 public:
  explicit Chain(bool wide_time) : time(wide_time) {}
  virtual ~Chain() = default;

  Id size() const { return static_cast<Id>(key.size()); }
  Id Head(Id of_key) const { return heads.IdAt(of_key); }
  Id Prev(Id node) const { return prev.IdAt(node); }

  // The place after all of a key's nodes up to and including time `at`.
  Gap Seek(Id of_key, Tick at) const {
    const Id head = Head(of_key);
    if (head == kNone || time[head] <= at) return {head, kNone};
    return Walk(of_key, at, INT64_MAX, [&](Id node) { return time[node] > at; });
  }

  // Adds nodes that are not linked yet, all at one time, and returns the first.
  Id Extend(int64_t count, Tick at);
  void Truncate(Id size) noexcept;
  // Makes the bounds of these nodes' pages take in these times.
  void Widen(Id begin, Id end, Tick least_time, Tick most_time);

  IntColumn heads;  // by key
  // By node. One that was taken out of its timeline has its key's bits inverted.
  IntColumn key;
  IntColumn prev;
  IntColumn time;
  IntColumn row;
  // By page of nodes: bounds on the times of those in timelines, so that scans can skip pages.
  IntColumn least{true};
  IntColumn most{true};

  // The columns by node, each with the value that a new node starts with.
  std::vector<std::pair<IntColumn*, int64_t>> node_columns = {
      {&key, kNone}, {&prev, kNone}, {&row, kNone}, {&time, 0}};

 protected:
  virtual int64_t RankOf(Id /*node*/) const { return 0; }
  // Goes back through a key's nodes while they are `later` than a time and rank.
  Gap Walk(Id of_key, Tick at, int64_t at_rank, absl::FunctionRef<bool(Id)> later) const;

 private:
  Id FindShortcut(Id of_key, Tick at, int64_t at_rank, absl::FunctionRef<bool(Id)> later) const;

  // A long walk leaves shortcuts for the next one, which makes a search logarithmic. They are
  // checked when they are used, so no write has to keep them up to date.
  mutable std::shared_mutex mutex_;
  // Abseil's containers would be quicker, but do not survive a failed allocation.
  mutable std::map<std::tuple<Id, Tick, int64_t>, Id> shortcuts_;
};

// Versions: each starts at `time` and holds the values of `row` until `stop`.
class Track : public Chain {
 public:
  explicit Track(const TimeAxis& axis) : Chain(axis.wide()), stop(axis.wide()) {
    node_columns.emplace_back(&stop, axis.never());
  }

  // The version that covers a time, or kNone.
  Id Find(Id of_key, Tick at) const {
    const Id version = Seek(of_key, at).before;
    return version != kNone && stop[version] > at ? version : kNone;
  }

  // Replaces each of up to kBlockRows keys, or kNone, with its version at its time. It goes back
  // one step for all at once, so that their cache misses overlap.
  void FindAll(std::span<Id> keys, const Tick* times) const;

  IntColumn stop;
};

// How an observation's `row` follows from the one before it: a number that is one of these two, or
// else stands for the columns whose nulls keep their values.
inline constexpr int kWhole = 0;   // it does not
inline constexpr int kSilent = 1;  // it is the same: a snapshot that spared the key

// Observations, in the order in which they fold. `row` is the key's state after each.
class Log : public Chain {
 public:
  explicit Log(const TimeAxis& axis) : Chain(axis.wide()) {
    for (IntColumn* column : {&rank, &kind, &keep, &given}) node_columns.emplace_back(column, 0);
  }

  Stamp StampOf(Id node) const {
    return {time[node], rank[node], static_cast<RankKind>(kind[node])};
  }
  Id StateAfter(Id node) const { return node == kNone ? kNone : row.IdAt(node); }
  // Whether a whole observation with this stamp and this node's values would add nothing after it.
  bool IsWholeAt(Id node, const Stamp& stamp) const {
    return node != kNone && StampOf(node) == stamp && keep[node] == kWhole;
  }

  // Where a new observation goes: as late as it can.
  Gap Place(Id of_key, const Stamp& stamp) const;

  IntColumn rank{true};
  IntColumn kind;
  IntColumn keep;
  IntColumn given;  // the row as it came, where `keep` stands for columns

 private:
  int64_t RankOf(Id node) const override { return rank[node]; }
};

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_CHAIN_H_
