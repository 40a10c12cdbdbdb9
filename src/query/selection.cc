#include "query/selection.h"

#include <array>
#include <deque>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/parallel.h"
#include "column/array_builder.h"
#include "column/nested.h"

namespace zipper::internal {
namespace {

template <typename T>
std::optional<std::string_view> IntegerBytes(const T& value) {
  if (value == std::numeric_limits<T>::min()) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(&value), sizeof(T));
}

class Gatherer final : public BatchProducer {
 public:
  explicit Gatherer(std::shared_ptr<const Selection> selection) : selection_(std::move(selection)) {
    const std::vector<SelectedColumn>& columns = selection_->columns;
    for (int c = 0; c < std::ssize(columns); ++c) {
      if (columns[c].store == nullptr) continue;
      auto shared = std::ranges::find_if(by_source_, [&](const std::vector<int>& known) {
        return columns[known[0]].store == columns[c].store &&
               columns[known[0]].rows == columns[c].rows;
      });
      if (shared == by_source_.end()) shared = by_source_.emplace(shared);
      shared->push_back(c);
    }
  }

  const Schema& schema() const override { return selection_->schema; }

  Owned<ArrowArray> Next() override {
    if (ready_.empty()) GatherAhead();
    if (ready_.empty()) return {};
    Owned<ArrowArray> batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  // Enough batches at a time to keep the threads busy, since they end with each call.
  void GatherAhead() {
    const int64_t left = selection_->rows - gathered_;
    const int threads = selection_->threads;
    const int64_t at_once = threads == 1 ? 1 : 8 * threads;
    const int64_t batch_rows = RowsInBatch(std::min(left, kBatchRows * at_once));
    const int64_t rows = std::min(left, batch_rows * at_once);
    const int64_t tasks =
        std::max((rows + batch_rows - 1) / batch_rows, std::min<int64_t>(threads, TaskCount(rows)));
    std::vector<std::vector<Owned<ArrowArray>>> batches(tasks);
    // Batches that start on a cache line can share the selection's integers.
    const int64_t step = (rows + tasks - 1) / std::max<int64_t>(tasks, 1);
    const int64_t aligned = step < 16 ? step : (step + 15) / 16 * 16;
    ParallelFor(threads, tasks, [&](int64_t task) {
      const int64_t end = std::min(rows, (task + 1) * aligned);
      if (task * aligned < end)
        Gather({task, gathered_ + task * aligned, gathered_ + end}, batches[task]);
    });
    std::deque<Owned<ArrowArray>> ready;
    for (auto& some : batches) std::ranges::move(some, std::back_inserter(ready));
    ready_.swap(ready);
    gathered_ += rows;
  }

  // Fewer where a sample of the next rows shows them to be wide.
  int64_t RowsInBatch(int64_t next_rows) const {
    constexpr int64_t kBatchBytes = int64_t{8} << 20;
    const int64_t samples = std::min<int64_t>(next_rows, 16);
    int64_t bytes = 1;
    for (const SelectedColumn& column : selection_->columns) {
      for (int64_t i = 0; i < samples; ++i)
        bytes += std::ssize(column.Bytes(gathered_ + next_rows * i / samples).value_or(""));
    }
    const int64_t rows = std::clamp<int64_t>(kBatchBytes * samples / bytes, 1, kBatchRows);
    return rows < 16 ? rows : rows / 16 * 16;
  }

  void Gather(const Task& task, std::vector<Owned<ArrowArray>>& out) const {
    try {
      return out.push_back(MakeBatch(task));
    } catch (const ArrayTooLarge&) {
      if (task.end - task.begin == 1) PastLimit("a value is too large for its Arrow type");
    }
    const int64_t middle = std::midpoint(task.begin, task.end);
    Gather({task.index, task.begin, middle}, out);
    Gather({task.index, middle, task.end}, out);
  }

  Owned<ArrowArray> MakeBatch(const Task& task) const {
    const int64_t length = task.end - task.begin;
    std::vector<ArrayBuilder> builders;
    builders.reserve(selection_->columns.size());
    for (const SelectedColumn& column : selection_->columns)
      builders.emplace_back(column.type, column.store == nullptr ? 0 : length);
    for (const std::vector<int>& columns : by_source_) GatherCells(task, columns, builders);
    std::vector<Owned<ArrowArray>> children;
    children.reserve(builders.size());
    for (const SelectedColumn& column : selection_->columns) {
      const auto integers = [&](const auto& all) {
        return ArrayBuilder::Integers(column.type, all, task.begin, length);
      };
      children.push_back(column.store    ? builders[children.size()].Finish()
                         : column.narrow ? integers(column.narrow)
                                         : integers(column.wide));
    }
    return MakeArray(length, 0, {nullptr}, nullptr, std::move(children));
  }

  // Fetches each row once, for all the columns that come from it.
  void GatherCells(const Task& task, const std::vector<int>& columns,
                   std::vector<ArrayBuilder>& builders) const {
    const SelectedColumn& source = selection_->columns[columns[0]];
    const RowStore& store = *source.store;
    const RowLayout& layout = store.layout();
    std::array<const uint8_t*, kBlockRows> addresses;
    std::vector<uint8_t> nulls(layout.null_bytes());
    ForEachBlock(task, [&](int64_t first, int count) {
      const std::span rows(addresses.data(), count);
      store.Fetch({&(*source.rows)[first], rows.size()}, rows.data());
      for (int byte = 0; byte < layout.null_bytes(); ++byte) {
        uint8_t bits = 0;
        for (const uint8_t* row : rows) bits |= row[byte];
        nulls[byte] = bits;
      }
      for (const int c : columns) {
        const Cell& cell = layout.cells()[selection_->columns[c].cell];
        builders[c].AppendCells(rows, cell, cell.IsNull(nulls.data()));
      }
    });
  }

  std::shared_ptr<const Selection> selection_;
  std::vector<std::vector<int>> by_source_;  // the columns that share their rows
  int64_t gathered_ = 0;
  std::deque<Owned<ArrowArray>> ready_;
};

}  // namespace

SelectedColumn SelectedColumn::Stored(std::shared_ptr<const RowStore> store, int cell,
                                      SharedIds rows) {
  ColumnType type = store->layout().cells()[cell].type;
  return {std::move(type), std::move(store), cell, std::move(rows)};
}

SelectedColumn SelectedColumn::Choice(const Type& type,
                                      std::initializer_list<std::string_view> values,
                                      Buffer<Id> choices) {
  auto store = std::make_shared<RowStore>(RowLayout({ColumnType::Parse(Field{"", type})}));
  const Cell& cell = store->layout().cells()[0];
  for (const std::string_view value : values) {
    std::vector<uint8_t> row(store->layout().width());
    StoreValue(cell.type, value, &row[cell.offset]);
    store->Append(row.data(), 1);
  }
  return Stored(std::move(store), 0, std::make_shared<Buffer<Id>>(std::move(choices)));
}

SelectedColumn SelectedColumn::Texts(std::span<const std::optional<std::string>> values) {
  auto store = std::make_shared<RowStore>(RowLayout({ColumnType::Parse(Field{"", Type::Text()})}));
  auto rows = std::make_shared<Buffer<Id>>();
  std::vector<uint8_t> row(store->layout().width());
  for (const std::optional<std::string>& value : values) {
    if (value) Store(&row[store->layout().first_text()], TextCell::Of(*value));
    rows->Push(value ? store->Append(row.data(), 1) : kNone);
  }
  return Stored(std::move(store), 0, std::move(rows));
}

SelectedColumn SelectedColumn::Integers(const Type& type, Buffer<int32_t> values) {
  return {.type = ColumnType::Parse(Field{"", type}),
          .narrow = std::make_shared<Buffer<int32_t>>(std::move(values))};
}

SelectedColumn SelectedColumn::Integers(const Type& type, Buffer<int64_t> values) {
  return {.type = ColumnType::Parse(Field{"", type}),
          .wide = std::make_shared<Buffer<int64_t>>(std::move(values))};
}

std::optional<std::string_view> SelectedColumn::Bytes(int64_t row) const {
  if (store == nullptr) return narrow ? IntegerBytes((*narrow)[row]) : IntegerBytes((*wide)[row]);
  const uint8_t* address = nullptr;
  store->Fetch({&(*rows)[row], 1}, &address);
  const Cell& place = store->layout().cells()[cell];
  if (place.IsNull(address)) return std::nullopt;
  return ValueBytes(type, address + place.offset);
}

void Selection::Add(const std::string& name, SelectedColumn column) {
  schema.push_back({name, column.type.ToPublic()});
  columns.push_back(std::move(column));
}

std::unique_ptr<BatchProducer> StreamOf(std::shared_ptr<const Selection> selection) {
  return std::make_unique<Gatherer>(std::move(selection));
}

std::vector<Owned<ArrowArray>> BatchesOf(std::shared_ptr<const Selection> selection) {
  Gatherer gatherer(std::move(selection));
  std::vector<Owned<ArrowArray>> batches;
  for (Owned<ArrowArray> batch = gatherer.Next(); batch->release != nullptr;
       batch = gatherer.Next())
    batches.push_back(std::move(batch));
  return batches;
}

}  // namespace zipper::internal
