#include "history/rebuild.h"

#include "base/parallel.h"
#include "history/export.h"
#include "history/restore.h"

namespace zipper::internal {
namespace {

// Fills consecutive rows of a store with copies of `rows`.
void CopyRows(std::span<const uint8_t* const> rows, RowStore& store, Id first) {
  const int64_t width = store.layout().width();
  Buffer<uint8_t> block(kBlockRows * width);
  ForEachBlock({0, 0, std::ssize(rows)}, [&](int64_t done, int count) {
    for (int i = 0; i < count; ++i) store.layout().Copy(rows[done + i], &block[i * width]);
    store.Fill(first + static_cast<Id>(done), block.data(), count);
  });
}

struct ExportedSlice final : EntrySlice {
  void StoreParts(std::span<const FamilySet> wanted, Values& values, Id* parts) const override {
    const int64_t families = values.families();
    for (int f = 0; f < families; ++f) {
      Buffer<const uint8_t*> rows;
      rows.Reserve(entries.size());
      for (int64_t i = 0; i < entries.size(); ++i) {
        if ((wanted[i] >> f & 1) != 0) rows.Push(addresses[i * families + f]);
      }
      Id next = values.family(f)->Extend(rows.size());
      CopyRows(rows, *values.family(f), next);
      for (int64_t i = 0; i < entries.size(); ++i) {
        if ((wanted[i] >> f & 1) != 0) parts[i * families + f] = next++;
      }
    }
  }

  Buffer<const uint8_t*> addresses;
};

}  // namespace

std::unique_ptr<Bucket> Rebuild(const Bucket& bucket, std::span<const Id> erased,
                                std::span<const Mark> marks) {
  const Timelines& old = bucket.timelines;
  auto rebuilt = std::make_unique<Bucket>(bucket.definition());
  Buffer<Id> keys;
  keys.Reserve(old.keys());
  for (Id key = 0; key < old.keys(); ++key) {
    const bool is_known = old.log.Head(key) != kNone || old.repairs.size() > 0;
    if (is_known && !std::ranges::binary_search(erased, key)) keys.Push(key);
  }
  rebuilt->keys.store()->Extend(keys.size());
  ParallelRows(bucket.definition().threads, keys.size(), [&](Task task) {
    Buffer<const uint8_t*> rows(task.end - task.begin);
    bucket.keys.store()->Fetch(std::span(keys).subspan(task.begin, rows.size()), rows.data());
    CopyRows(rows, *rebuilt->keys.store(), static_cast<Id>(task.begin));
  });
  rebuilt->keys.IndexStore(bucket.definition().threads);
  rebuilt->timelines.kept_columns = old.kept_columns;
  rebuilt->timelines.GrowKeys(static_cast<Id>(keys.size()));
  const Exporter exporter(old, nullptr, 0);
  Restore(rebuilt->timelines, {Window::kWrite}, TaskCount(keys.size()), [&](int64_t task) {
    auto slice = std::make_unique<ExportedSlice>();
    slice->first_key = static_cast<Id>(task * kTaskRows);
    slice->keys = static_cast<Id>(std::min(kTaskRows, keys.size() - slice->first_key));
    Exporter::Sink sink(exporter);
    sink.rows.entries.Reserve(2 * slice->keys);
    for (Id i = 0; i < slice->keys; ++i) sink.AddAll(keys[slice->first_key + i], i);
    slice->entries = std::move(sink.rows.entries);
    slice->addresses = std::move(sink.rows.parts);
    slice->layer_ends = {slice->entries.size()};
    return slice;
  });
  RestoreMarks(rebuilt->timelines, marks);
  return rebuilt;
}

}  // namespace zipper::internal
