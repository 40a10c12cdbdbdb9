#include "table/recover.h"

#include "base/text.h"
#include "table/save.h"
#include "table/stored_reads.h"

namespace zipper::internal {
namespace {

// Calls `check`, and returns whether it found damage.
template <typename Check>
bool FindsDamage(const Check& check) {
  try {
    check();
    return false;
  } catch (const Error& error) {
    if (error.code() != absl::StatusCode::kDataLoss) throw;
    return true;
  }
}

View WholeView(Directory& directory, const Manifest& manifest, const Catalog& catalog) {
  return {catalog.definition(), manifest, catalog.LiveUpTo(catalog.last_commit()), catalog.seal(),
          directory.OpenSections(manifest, 0, manifest.buckets())};
}

// The lost end of a log may have undone commits, whose entries were then dropped. Undo takes the
// newest first, so all is well up to the last commit that still has an entry. Returns the first
// commit after it that may have had some.
int64_t FirstInDoubt(const View& view, const Manifest& manifest, const Catalog& catalog) {
  int64_t last_whole = manifest.expired;
  for (const KeySlice& slice : AllKeys(view, 0, manifest.buckets())) {
    const auto read = view.ReadEntries(slice.bucket, slice.Keys().keys, nullptr);
    for (const Entry& entry : read->entries) {
      if (entry.key != kNone) last_whole = std::max<int64_t>(last_whole, entry.commit);
    }
  }
  for (const Record* commit : catalog.commits()) {
    if (commit->report.commit > last_whole && commit->verb != Verb::kAlter)
      return commit->report.commit;
  }
  return catalog.next_commit();
}

// Copies the commits of `catalog` that come before `first_lost`, and returns the last.
int64_t CopyUpTo(int64_t first_lost, Directory& directory, Manifest manifest, Catalog& catalog,
                 const std::string& to) {
  while (catalog.last_commit() >= first_lost && catalog.last_commit() > catalog.expired()) {
    Record undo = BeginRecord(Verb::kUndo, {.note = "recover"});
    catalog.FinishUndo(undo);
    catalog.Apply(std::move(undo));
  }
  // What has expired was joined, and cannot be told apart again.
  if (catalog.last_commit() >= first_lost || manifest.expired > catalog.last_commit() ||
      catalog.commits().empty()) {
    Fail(absl::StatusCode::kDataLoss,
         "no commit of {} is whole, since the damage is to what all of them need. Restore it from "
         "a backup",
         QuotedPath(directory.path()));
  }
  if (manifest.expired > catalog.expired()) {  // the record of that was lost
    Record expire = BeginRecord(Verb::kExpire, {.note = "recover"});
    catalog.FinishExpire(expire,
                         std::ranges::count_if(catalog.commits(), [&](const Record* commit) {
                           return commit->report.commit > manifest.expired;
                         }));
    catalog.Apply(std::move(expire));
  }
  // A column whose adding was lost must not come to mean the next one that is added.
  for (KeptColumns& kept : manifest.kept_columns) kept.resize(catalog.definition()->columns.size());
  SaveFromFiles(WholeView(directory, manifest, catalog), manifest,
                std::vector(catalog.records().begin(), catalog.records().end()), catalog.expired(),
                to);
  return catalog.last_commit();
}

}  // namespace

int64_t Recover(const std::string& path, const std::string& to) {
  const std::unique_ptr<Directory> directory = Directory::OpenDamaged(path);
  Manifest manifest = directory->manifest();
  Catalog catalog(Definition(manifest.schema, manifest.options));
  // The catalog keeps the records before the damage.
  const bool log_is_damaged = FindsDamage([&] { directory->Refresh(catalog); });

  int64_t first_lost = catalog.next_commit();
  for (Manifest whole = manifest; !whole.layers.empty(); whole.layers.pop_back()) {
    const size_t last = whole.layers.size() - 1;
    Manifest one = whole;
    for (size_t layer = 0; layer < last; ++layer) {  // only their numbers of keys are needed
      for (Section& section : one.layers[layer].sections) section.file.clear();
    }
    if (!FindsDamage([&] {
          for (const View::Sources& sources : directory->OpenSections(one, 0, one.buckets())) {
            if (!sources.empty()) sources.back().reader->CheckBlocks(1);
          }
        })) {
      continue;
    }
    first_lost = std::min(first_lost, whole.layers[last].first_commit);
    manifest.layers.resize(last);
  }
  if (log_is_damaged) {
    first_lost = std::min(
        first_lost, FirstInDoubt(WholeView(*directory, manifest, catalog), manifest, catalog));
  }
  if (log_is_damaged || first_lost > catalog.expired())
    return CopyUpTo(first_lost, *directory, std::move(manifest), catalog, to);

  // The lost commit cannot be undone, so the log ends before it, and before its expiry.
  Catalog earlier(Definition(manifest.schema, manifest.options));
  const auto lost = std::ranges::find_if(
      catalog.commits(), [&](const Record* commit) { return commit->report.commit >= first_lost; });
  for (const Record& record : catalog.records()) {
    if (lost != catalog.commits().end() && &record == *lost) break;
    earlier.Apply(record);
  }
  manifest.expired = earlier.last_commit();
  return CopyUpTo(first_lost, *directory, std::move(manifest), earlier, to);
}

}  // namespace zipper::internal
