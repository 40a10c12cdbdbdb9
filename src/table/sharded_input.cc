#include "table/sharded_input.h"

#include <numeric>

#include "column/input_stream.h"
#include "merge/binding.h"
#include "merge/input_keys.h"
#include "table/sieve.h"

namespace zipper::internal {
namespace {

// Beyond this a larger chunk makes spilling no quicker, and its rows fall out of the TLB.
constexpr int64_t kMostSpilledAtOnce = int64_t{64} << 20;

}  // namespace

int64_t ChunkBytes(int64_t memory_limit) {
  return memory_limit == 0 ? INT64_MAX : std::max<int64_t>(1, memory_limit / 8);
}

std::shared_ptr<Selection> SelectSpilled(const Spill& spill, const std::shared_ptr<RowStore>& rows,
                                         int threads) {
  auto all = std::make_shared<Buffer<Id>>(rows->size());
  std::iota(all->begin(), all->end(), 0);
  auto selection = std::make_shared<Selection>();
  selection->rows = rows->size();
  selection->threads = threads;
  for (int cell = 0; cell < std::ssize(spill.columns()); ++cell)
    selection->columns.push_back({spill.columns()[cell], rows, cell, all});
  return selection;
}

Input ToInput(const std::shared_ptr<Selection>& selection, std::vector<ColumnType> columns) {
  return {std::move(columns), BatchesOf(selection)};
}

ShardedInput::ShardedInput(const Operation& operation, const Definition& table,
                           std::string spill_path, Sieve* sieve)
    : operation_(operation), table_(table), spill_path_(std::move(spill_path)) {
  if (!operation.rows()) return;
  const auto survey = [&](const Input& input) {
    BindKey(table, input);  // a missing key is the first thing to say
    survey_.checksum += operation.Checksum(table, input);
    operation.SurveyTimes(table, input, survey_);
  };
  const int64_t most_bytes = ChunkBytes(table.options.memory_limit);
  const auto hold = [&](Input some) { Hold(std::move(some)); };
  const auto take = [&](const Input& chunk) {
    survey(chunk);
    sieve == nullptr ? SpillRows(chunk) : sieve->Sift(chunk, hold);
  };
  InputStream& stream = operation.rows()->stream();
  held_.columns = table.columns;
  whole_ = sieve == nullptr
               ? stream.ReadInChunks(most_bytes, std::min(most_bytes, kMostSpilledAtOnce), take)
               : stream.ReadInPassing(most_bytes, sieve->chunk_bytes(), take);
  if (whole_ != nullptr) survey(*whole_);
  if (whole_ != nullptr || sieve == nullptr) return;
  sieve_ = sieve;
  sieve->Finish(hold);
  whole_ = &held_;
  if (spill_) SpillHeld();
}

void ShardedInput::DropSieve() {
  if (sieve_ == nullptr) return;
  std::exchange(sieve_, nullptr)->GiveUp([&](Input some) { Hold(std::move(some)); });
  if (spill_) SpillHeld();
}

void ShardedInput::Hold(Input some) {
  held_bytes_ += ApproximateBytes(some);
  held_.numbers.Append(some.numbers);
  std::ranges::move(some.batches, std::back_inserter(held_.batches));
  const int64_t most_bytes = ChunkBytes(table_.options.memory_limit);
  if (held_bytes_ > (spill_ ? std::min(most_bytes, kMostSpilledAtOnce) : most_bytes) ||
      held_.numbers.size() > kMostIds / 2)
    SpillHeld();
}

void ShardedInput::SpillHeld() {
  SpillRows(held_);
  held_ = {table_.columns, {}};
  held_bytes_ = 0;
  whole_ = nullptr;
}

Buffer<int32_t> ShardedInput::ShardsOf(const Input& input) const {
  const Buffer<uint64_t> hashes = HashKeys(table_, input, BindKey(table_, input));
  Buffer<int32_t> shards(hashes.size());
  std::ranges::transform(hashes, shards.begin(), ShardOf);
  return shards;
}

void ShardedInput::SpillRows(const Input& input) {
  if (!spill_) spill_.emplace(spill_path_, input.columns, table_.threads);
  spill_->Add(input, ShardsOf(input));
}

void ShardedInput::Divide() {
  if (whole_ == nullptr) return;
  if (whole_ == &held_) return SpillHeld();
  spill_.emplace(spill_path_, whole_->columns, table_.threads);
  operation_.rows()->stream().ReadInChunks(-1, kMostSpilledAtOnce,
                                           [&](const Input& chunk) { SpillRows(chunk); });
  whole_ = nullptr;
}

int64_t ShardedInput::Rows(int first, int end) const {
  if (spill_) return spill_->Rows(first, end);
  return whole_ == nullptr ? 0 : internal::Rows(*whole_).size() * (end - first) / kShards;
}

int64_t ShardedInput::Bytes(int first, int end) const {
  if (spill_) return spill_->Bytes(first, end);
  return whole_ == nullptr ? 0 : ApproximateBytes(*whole_) * (end - first) / kShards;
}

void ShardedInput::RequireWithin(int first, int end) {
  const int64_t others = whole_ == nullptr
                             ? Rows(0, first) + Rows(end, kShards)
                             : std::ranges::count_if(ShardsOf(*whole_), [&](int shard) {
                                 return shard < first || shard >= end;
                               });
  if (others > 0)
    BadCall("{} of the rows belong to other buckets than the one being planned", others);
}

void ShardedInput::With(int first, int end, absl::FunctionRef<void(const Input*)> work) const {
  if (!spill_) return work(whole_);
  std::shared_ptr<RowStore> rows = spill_->Read(first, end);
  Input input = ToInput(SelectSpilled(*spill_, rows, table_.threads), spill_->columns());
  input.numbers.Resize(rows->size());
  const int offset = rows->layout().cells().back().offset;
  for (Id row = 0; row < rows->size(); ++row)
    input.numbers[row] = Load<int64_t>((*rows)[row] + offset);
  rows.reset();
  work(&input);
}

}  // namespace zipper::internal
