#include "table/stored_reads.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "column/input_stream.h"
#include "merge/controls.h"
#include "merge/input_keys.h"
#include "table/sharded_input.h"

namespace zipper::internal {
namespace {

Answer::Part SelectFrom(const View& view, const Definition& table, const Chosen& keys,
                        const Query& query) {
  Bucket bucket(table);
  view.LoadKeys({&keys, 1}, bucket);
  view.LoadTimelines({&keys, 1}, query.WindowOn(table), bucket);
  return Select(bucket, query, nullptr);
}

int64_t CountIn(const View& view, const Chosen& keys, const Query& query) {
  if (query.kind == Query::kChanges) return SelectFrom(view, view.table_alone(), keys, query)->rows;
  Bucket bucket(view.table_alone());
  view.LoadTimelines({&keys, 1}, {Window::kCount, query.period, view.table().tracks.size() > 1},
                     bucket);
  return CountVersions(bucket, query);
}

// The keys that a query may show.
std::vector<KeySlice> KeysFor(const View& view, int first, int end, const Query& query) {
  const auto [from, to] = std::minmax(query.period.start, query.period.stop);
  if (query.kind != Query::kChanges || from < view.seal()) return AllKeys(view, first, end);
  // Only a key that was observed between two times can differ. Such keys are listed while that
  // takes little memory.
  const int64_t limit = view.table().options.memory_limit;
  int64_t room = limit == 0 ? INT64_MAX : limit / 64;
  std::vector<KeySlice> slices;
  for (int bucket = first; bucket < end; ++bucket) {
    int64_t most = 0;
    for (const View::Source& source : view.sources(bucket))
      most += source.reader->section().latest > from ? source.reader->section().entries : 0;
    std::vector<KeySlice> some = AllKeys(view, bucket, bucket + 1);
    if (most <= room) {
      const Chosen active = view.Active(bucket, {from + 1, to + 1});
      room -= active.keys.size();
      some = SlicesOf(view, {&active, 1});
    }
    std::ranges::move(some, std::back_inserter(slices));
  }
  return slices;
}

std::shared_ptr<const Answer> ReadVersions(const std::shared_ptr<const View>& view, int first,
                                           int end, Query query) {
  const Definition& table = view->table();
  const std::optional<Source> keys = std::exchange(query.options.keys, std::nullopt);
  const Schema schema =
      Select(Bucket(table), query, nullptr)->schema;  // which checks the options too
  std::vector<KeySlice> slices = keys ? SlicesOf(*view, FindKeys(*view, *keys, "keys=", first, end))
                                      : KeysFor(*view, first, end, query);
  if (slices.size() == 1)
    return std::make_shared<Answer>(SelectFrom(*view, table, slices[0].Keys(), query));
  std::vector<int64_t> sizes(slices.size());
  ForEachSlice(*view, slices,
               [&](size_t i, const Chosen& some) { sizes[i] = CountIn(*view, some, query); });
  return std::make_shared<Answer>(
      schema, sizes, table.threads, [view, query, slices = std::move(slices)](size_t i) {
        return SelectFrom(*view, view->table_alone(), slices[i].Keys(), query);
      });
}

std::shared_ptr<Selection> LookUp(const View& view, int first, int end, const Query& query,
                                  const Input& input) {
  const Definition& table = view.table();
  const std::vector<Chosen> chosen =
      view.Candidates(HashKeys(table, input, BindLookup(table, input, query.lookup)), first, end);
  Problems found_later(input, {});
  Period times{INT64_MAX, kBeforeAll};
  for (const Tick time :
       Controls(table.axis, Rows(input), found_later, table.threads)
           .Ticks(query.lookup.time_column, TimeUse::kRead, table.axis.never() - 1)) {
    times = {std::min(times.start, time), std::max(times.stop, time + 1)};
  }
  Bucket bucket(table);
  view.LoadIndex(chosen, bucket);
  view.LoadTimelines(chosen, query.WindowOn(table, times), bucket);
  return Select(bucket, query, &input);
}

int64_t LookupChunkBytes(const View& view, int first, int end) {
  const int64_t limit = view.table().options.memory_limit;
  if (limit == 0) return INT64_MAX;
  constexpr int64_t kScratchBytes = 256;
  int64_t table_bytes = 0;
  int64_t history_bytes = 0;
  int64_t version_bytes = 0;
  for (int bucket = first; bucket < end; ++bucket) {
    table_bytes += view.KeysIn(bucket) * (view.BytesForKey(bucket) + kScratchBytes);
    history_bytes = std::max(history_bytes, view.BytesForKey(bucket));
    for (const View::Source& source : view.sources(bucket)) {
      const Section& section = source.reader->section();
      version_bytes = std::max(version_bytes, section.key_bytes / (section.keys + 1) +
                                                  section.value_bytes / (section.entries + 1));
    }
  }
  // Each row may bring a key with all its history, until the whole table is there.
  const int64_t row_bytes = table_bytes <= limit / 4 ? 4 * version_bytes : history_bytes;
  constexpr int64_t kLeastInputBytes = 8;
  return 1 + limit / 2 * kLeastInputBytes / (row_bytes + kScratchBytes);
}

// Under a memory limit the rows are looked up a chunk at a time, and the answers wait in a file.
std::shared_ptr<const Answer> LookUpAll(const View& view, int first, int end, const Query& query) {
  const Definition& table = view.table();
  const int64_t chunk_bytes = LookupChunkBytes(view, first, end);
  std::shared_ptr<Spill> spill;
  Schema schema;
  std::vector<int64_t> sizes;
  std::optional<Refusal> refusal;
  const Input* whole =
      query.rows->stream().ReadInChunks(chunk_bytes, chunk_bytes, [&](const Input& chunk) {
        Collecting(refusal, [&] {
          const std::shared_ptr<Selection> found = LookUp(view, first, end, query, chunk);
          std::vector<ColumnType> columns;
          for (const SelectedColumn& column : found->columns) columns.push_back(column.type);
          schema = found->schema;
          if (spill == nullptr)
            spill = std::make_shared<Spill>(TemporaryPath(), columns, table.threads);
          const Input rows = ToInput(found, columns);
          // In parts that are small enough for several threads to hold one each.
          const int64_t part_rows = std::min(kSliceKeys, found->rows / (8 * table.threads) + 1);
          Buffer<int32_t> parts(found->rows);
          for (int64_t row = 0; row < found->rows; ++row) {
            if (row % part_rows == 0) sizes.push_back(0);
            ++sizes.back();
            parts[row] = static_cast<int32_t>(sizes.size() - 1);
          }
          spill->Add(rows, parts);
        });
      });
  if (refusal) throw Refused(*refusal);
  if (whole != nullptr) return std::make_shared<Answer>(LookUp(view, first, end, query, *whole));
  return std::make_shared<Answer>(schema, sizes, table.threads, [spill](size_t part) {
    return SelectSpilled(*spill, spill->Read(static_cast<int>(part), static_cast<int>(part) + 1),
                         1);
  });
}

// Checks that a section's index leads to each of its keys, and that they belong to the bucket.
void VerifyIndex(const View& view, int bucket, const SectionReader& reader) {
  const Definition& table = view.table();
  const int64_t limit = table.options.memory_limit;
  const int64_t at_once = limit == 0 ? kMostIds : std::max(limit, Budget::kLeastBytes) / 16;
  const int64_t step = view.SliceKeys(bucket);
  const int64_t end = reader.first_key() + reader.section().keys;
  for (int64_t first = reader.first_key(); first < end; first += at_once) {
    Buffer<uint32_t> hashes(std::min(at_once, end - first));
    ParallelFor(table.threads, (hashes.size() + step - 1) / step, [&](int64_t task) {
      int64_t next = task * step;
      const Buffer<Id> keys = KeyRange(first + next, first + std::min(hashes.size(), next + step));
      RowStore rows(table.LayoutOf(table.key));
      reader.ReadKeys(keys, rows, rows.Extend(keys.size()));
      for (const uint64_t hash : HashStore(rows)) {
        if (view.BucketOf(hash) != bucket) Damaged(reader.path(), "it has a key of another bucket");
        hashes[next++] = static_cast<uint32_t>(hash);
      }
    });
    if (!reader.LeadsTo(static_cast<Id>(first), hashes, table.threads))
      Damaged(reader.path(), "its index lacks a key");
  }
}

}  // namespace

Chosen KeySlice::Keys() const {
  Chosen chosen{bucket, KeyRange(first, end)};
  chosen.keys.Append(listed);
  return chosen;
}

std::vector<Chosen> FindKeys(const View& view, const Source& keys, std::string_view option,
                             int first_bucket, int end_bucket) {
  std::vector<Chosen> found;
  const auto find = [&](const Input& some) {
    std::vector<Chosen> more =
        view.Members(*ReadKeySet(view.table(), some, option), first_bucket, end_bucket);
    if (found.empty()) return found.swap(more);
    for (size_t i = 0; i < found.size(); ++i) found[i].keys.Append(more[i].keys);
  };
  // A key takes many times its own bytes while it is looked for.
  const int64_t limit = view.table().options.memory_limit;
  const int64_t chunk_bytes = limit == 0 ? INT64_MAX : 1 + limit / 32;
  if (const Input* whole = keys.stream().ReadInChunks(chunk_bytes, chunk_bytes, find)) find(*whole);
  for (Chosen& some : found) SortUnique(some.keys);
  return found;
}

std::vector<KeySlice> AllKeys(const View& view, int first_bucket, int end_bucket) {
  std::vector<KeySlice> slices;
  for (int bucket = first_bucket; bucket < end_bucket; ++bucket) {
    const int64_t step = view.SliceKeys(bucket);
    for (int64_t first = 0, keys = view.KeysIn(bucket); first < keys; first += step)
      slices.push_back(
          {bucket, static_cast<Id>(first), static_cast<Id>(std::min(keys, first + step))});
  }
  return slices;
}

std::vector<KeySlice> SlicesOf(const View& view, std::span<const Chosen> chosen) {
  std::vector<KeySlice> slices;
  for (const auto& [bucket, keys] : chosen) {
    const int64_t step = view.SliceKeys(bucket);
    for (int64_t first = 0; first < keys.size(); first += step) {
      slices.push_back(
          {.bucket = bucket,
           .listed = {keys.begin() + first, keys.begin() + std::min(keys.size(), first + step)}});
    }
  }
  return slices;
}

void ForEachSlice(const View& view, std::span<const KeySlice> slices,
                  absl::FunctionRef<void(size_t, const Chosen&)> work) {
  ParallelFor(view.table().threads, std::ssize(slices),
              [&](int64_t i) { work(i, slices[i].Keys()); });
}

std::shared_ptr<const Answer> ReadStored(const std::shared_ptr<const View>& view, int first_bucket,
                                         int end_bucket, const Query& query) {
  if (query.kind == Query::kLookup) return LookUpAll(*view, first_bucket, end_bucket, query);
  return ReadVersions(view, first_bucket, end_bucket, query);
}

void ScanStored(const View& view, int buckets, bool verify,
                absl::FunctionRef<void(const Bucket&)> work) {
  for (int bucket = 0; verify && bucket < buckets; ++bucket) {
    const View::Sources& sources = view.sources(bucket);
    for (const View::Source& source : sources) source.reader->CheckBlocks(view.table().threads);
    for (const View::Source& source : sources) VerifyIndex(view, bucket, *source.reader);
  }
  ForEachSlice(view, AllKeys(view, 0, buckets), [&](size_t, const Chosen& keys) {
    Bucket table(view.table_alone());
    verify ? view.LoadIndex({&keys, 1}, table) : view.LoadKeys({&keys, 1}, table);
    view.LoadTimelines({&keys, 1},
                       {.use = verify ? Window::kWrite : Window::kRead, .whole_past = true}, table);

    work(table);
  });
}

}  // namespace zipper::internal
