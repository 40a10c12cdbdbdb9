// From timelines to entries.
#ifndef ZIPPER_HISTORY_EXPORT_H_
#define ZIPPER_HISTORY_EXPORT_H_

#include <map>
#include <optional>
#include <vector>

#include "history/entry.h"
#include "history/journal.h"

namespace zipper::internal {

// The keys that a write changed.
class Touched {
 public:
  // `timelines` are as the write left them. Keys from `keys` on are left out.
  Touched(const Timelines& timelines, const Journal& journal, Id keys);

  int64_t size() const { return codes_.size(); }
  Id key(int64_t i) const { return static_cast<Id>(codes_[i] >> 1); }
  // Whether it did more to the key than add observations at the end.
  bool is_edited(int64_t i) const { return (codes_[i] & 1) == 0; }
  bool any_edited() const { return any_edited_; }
  // The position of the first key that is not below this one.
  int64_t Find(Id first_key) const {
    return std::ranges::lower_bound(codes_, static_cast<uint32_t>(first_key) << 1) - codes_.begin();
  }
  Id first_new_node() const { return first_new_node_; }

 private:
  Buffer<uint32_t> codes_;
  bool any_edited_ = false;
  Id first_new_node_;
};

// Lists the entries that take keys from one state to another. Threads may share it.
class Exporter {
 public:
  // `before` shares its values with `after`, and may be null if no key was edited.
  Exporter(const Timelines& after, const Timelines* before, int64_t commit);

  // One thread's output.
  class Sink {
   public:
    explicit Sink(const Exporter& exporter) : exporter_(exporter) {}

    // Each adds the entries of one key, under the number `as`.
    void AddAll(Id key, Id as);
    void AddChanges(const Touched& touched, int64_t i, Id as);

    EntryRows rows;

   private:
    struct Event {
      bool operator==(const Event&) const = default;

      Entry entry;
      Id row;
      Id given = kAbsent;
    };
    using Events = std::vector<Event>;

    void ListObservations(const Timelines& timelines, std::span<const Id> repairs, Id key,
                          Id first_node, Events& out);
    bool AddOnlyObservation(Id key);
    void AddRepairs(std::span<const Id> repairs, std::span<const Id> known);
    void AddEdits(bool is_repaired);
    void Add(std::span<const Event> events, bool is_last);
    void Add(const Entry& entry, Id row);

    const Exporter& exporter_;
    Id as_ = kNone;
    Events new_;
    Events old_;
    std::vector<Id> nodes_;
  };

 private:
  using Repairs = std::map<Id, std::vector<Id>>;

  const Timelines& after_;
  const Timelines* before_;
  int32_t commit_;
  Repairs repairs_;
  Repairs repairs_before_;
};

}  // namespace zipper::internal

#endif  // ZIPPER_HISTORY_EXPORT_H_
