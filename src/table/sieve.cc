#include "table/sieve.h"

#include <deque>
#include <numeric>

#include "base/parallel.h"
#include "column/input_stream.h"
#include "table/sharded_input.h"
#include "table/sizing.h"

namespace zipper::internal {
namespace {

// `stores` and `rows` are of the key, and then of each family.
Input InTableTypes(const Definition& table, std::span<const std::shared_ptr<RowStore>> stores,
                   std::span<const SharedIds> rows, Buffer<int64_t> numbers) {
  auto selection = std::make_shared<Selection>();
  selection->rows = numbers.size();
  selection->threads = table.threads;
  for (const auto [family, cell] : table.places)
    selection->columns.push_back(
        SelectedColumn::Stored(stores[family + 1], cell, rows[family + 1]));
  Input input = ToInput(selection, table.columns);
  input.numbers = std::move(numbers);
  return input;
}

// A stream cannot be read again, so a sieve that ran out of memory could not try again with less,
// as a spilled write does. It works only under a limit that leaves it ample room. Its chunks are
// then a quarter of a spill's, so it may hold a few copies of one.
int64_t LeastLimit(const Definition& table) {
  constexpr int64_t kLeastForChunks = int64_t{512} << 20;
  int64_t row_bytes = 0;
  for (const ColumnType& column : table.columns) row_bytes += column.CellBytes();
  const int64_t for_thread = std::max(32 * kPageSize * row_bytes, 4 * Budget::kLeastBytes);
  return std::max(kLeastForChunks, for_thread * table.threads);
}

SharedIds FirstRows(int64_t count) { return std::make_shared<Buffer<Id>>(KeyRange(0, count)); }

}  // namespace

std::unique_ptr<Sieve> Sieve::For(Setting setting, std::span<const Mark> marks) {
  const View& view = setting.view;
  const int64_t limit = view.table().options.memory_limit;
  if (BucketsToHold(setting.manifest, limit) > 1) return nullptr;
  if (limit > 0 && limit < LeastLimit(view.table())) return nullptr;
  setting.at =
      view.table().axis.Parse(*setting.operation.PlainSnapshot()->at, TimeUse::kWrite, "at");
  const auto is_earlier = [&](const Mark& mark) { return mark.stamp.time < setting.at.time; };
  if (setting.at.time < view.seal() || !std::ranges::all_of(marks, is_earlier)) return nullptr;
  if (view.KeysIn(0) > 0) return MakeUnchangedSieve(std::move(setting));
  // A dry run needs no room on the disk.
  return setting.operation.common().dry_run ? nullptr : MakeFirstLoadSieve(std::move(setting));
}

int64_t Sieve::chunk_bytes() const {
  constexpr int64_t kBytesForThread = kTinyBlocks ? 16 : 8 << 20;
  return kBytesForThread * (table_.options.memory_limit > 0 ? 2 : std::max(2, table_.threads));
}

void Sieve::Share::Keep(Choose choose) {
  std::vector<BlockEncoder> block;
  block.reserve(encoders.size());
  for (const RowEncoder& encoder : encoders) {
    block.emplace_back(encoder, rows, problems);
    kept.push_back(std::make_shared<RowStore>(encoder.layout()));
  }
  ForEachBlock({0, 0, rows.size()}, [&](int64_t first, int count) {
    for (BlockEncoder& encoder : block) encoder.Encode(first, count);
    block[0].ForEachAllNull(count, [&](int i) { problems.Add(rows.Number(first + i), 0, {}); });
    std::array<int, kBlockRows> storage;
    const std::span chosen(storage.data(), choose(first, count, block, storage.data()));
    for (size_t i = 0; i < block.size(); ++i) {
      kept[i]->layout().Keep(block[i].rows(), chosen);
      kept[i]->Append(block[i].rows(), std::ssize(chosen));
    }
    // A chunk's rows are consecutive.
    std::ranges::transform(
        chosen, numbers.Extend(std::ssize(chosen)),
        [start = rows.input().Cited(rows.Number(first))](int i) { return start + i; });
  });
}

void Sieve::Share::KeepAll() {
  numbers.Reserve(rows.size());
  Keep([](int64_t, int count, std::span<BlockEncoder>, int* chosen) {
    std::iota(chosen, chosen + count, 0);
    return count;
  });
}

void Sieve::Sift(const Input& chunk, PassOn pass_on) {
  const Binding binding(table_, chunk, {}, setting_.operation.PlainSnapshot()->ignore_columns);
  std::deque<RowLayout> layouts;
  std::vector<RowEncoder> encoders;
  encoders.emplace_back(layouts.emplace_back(table_.LayoutOf(table_.key)), chunk, binding.key);
  for (size_t f = 0; f < table_.families.size(); ++f) {
    encoders.emplace_back(layouts.emplace_back(table_.LayoutOf(table_.families[f].columns)), chunk,
                          binding.families[f]);
  }
  const Rows rows(chunk);
  widest_row_bytes_ = std::max(widest_row_bytes_, ApproximateBytes(chunk) / rows.size());
  // Every thread gets as many shares, and each but the last fills whole blocks of a file.
  const auto parts = [](int64_t whole, int64_t part) { return (whole + part - 1) / part; };
  const int64_t most = Prepare(rows, encoders[0], pass_on);
  const int64_t even =
      parts(rows.size(), parts(rows.size(), most * table_.threads) * table_.threads);
  const int64_t step = std::min(most, parts(even, kStoredBlockRows) * kStoredBlockRows);

  Problems problems(chunk, {});
  std::vector<Input> left(parts(rows.size(), step));
  ParallelFor(table_.threads, std::ssize(left), [&](int64_t i) {
    Share share{rows.Between(i * step, std::min(rows.size(), (i + 1) * step)), encoders, problems};
    Settle(share);
    if (share.numbers.empty()) return;
    const std::vector all(share.kept.size(), FirstRows(share.numbers.size()));
    left[i] = InTableTypes(setting_.view.table_alone(), share.kept, all, std::move(share.numbers));
  });
  if (!problems.empty()) {
    // The merge itself words the refusal, and needs no table for that.
    Bucket none(table_);
    Journal journal;
    Outcome outcome;
    Collecting(refusal_, [&] { setting_.operation.Apply({none, journal, outcome, {}}, &chunk); });
    if (!refusal_) Fail(absl::StatusCode::kInternal, "a bad row was not refused");
  }
  for (Input& some : left) {
    if (!refusal_ && !some.batches.empty()) pass_on(std::move(some));
  }
}

void Sieve::Finish(PassOn pass_on) {
  if (refusal_) throw Refused(*refusal_);
  PassOnRepeated(pass_on);
}

void Sieve::PassOnStored(const View& view, std::span<const Id> keys,
                         absl::FunctionRef<int64_t(Id)> number_of, PassOn pass_on) const {
  while (!keys.empty()) {
    Chosen some{0, {}};
    some.keys.Append(
        keys.first(std::min<size_t>(keys.size(), chunk_bytes() / widest_row_bytes_ + 1)));
    const int64_t count = some.keys.size();
    keys = keys.subspan(count);
    Bucket bucket(table_);
    view.LoadKeys({&some, 1}, bucket);
    view.LoadTimelines({&some, 1}, {Window::kWrite, {at_.time, table_.axis.never()}}, bucket);
    const Timelines& timelines = bucket.timelines;
    std::vector stores = {bucket.keys.store()};
    std::vector rows = {FirstRows(count)};
    for (int f = 0; f < timelines.values.families(); ++f) {
      Buffer<Id> parts(count);
      for (Id key = 0; key < count; ++key)
        parts[key] = timelines.values.Part(timelines.log.StateAfter(timelines.log.Head(key)), f);
      stores.push_back(bucket.Store(f));
      rows.push_back(std::make_shared<Buffer<Id>>(std::move(parts)));
    }
    Buffer<int64_t> numbers(count);
    std::ranges::transform(some.keys, numbers.begin(), number_of);
    pass_on(InTableTypes(table_, stores, rows, std::move(numbers)));
  }
}

void Sieve::Count(int64_t rows, bool are_new, Plan& plan) const {
  if (!plan.outcome) return;  // the others were refused
  Outcome settled;
  settled.report.rows_read = rows;
  Tally& tally = settled.tallies.emplace_back(Tally{{rows, true}, at_.time, rows});
  if (are_new) {
    tally.keys_added = settled.report.keys_added = settled.report.versions_opened = rows;
  } else {
    tally.keys_then = settled.report.keys_unchanged = rows;
  }
  plan.outcome->Add(settled);
}

}  // namespace zipper::internal
