#include "column/input_stream.h"

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/int_column.h"
#include "base/parallel.h"
#include "base/text.h"

namespace zipper::internal {
namespace {

int BufferCount(const ColumnType& type) {
  if (type.kind == Kind::kNull || type.kind == Kind::kRunEnd) return 0;
  if (type.IsBytes()) return type.extent == Extent::kFixed ? 2 : 3;
  if (type.IsNested())
    return type.extent == Extent::kFixed ? 1 : type.extent == Extent::kOffsets ? 2 : 3;
  return 2;
}

// Checks all that takes no pass over the values. Offsets and indices are checked as they are read.
void CheckArray(const ArrowArray* array, const ColumnType& type, int64_t least_length,
                const std::string& column) {
  const auto require = [&](bool holds, std::string_view fault) {
    if (!holds) BadCall("the Arrow array of {} is malformed: {}", column, fault);
  };
  constexpr int64_t kMostLength = int64_t{1} << 48;
  require(array != nullptr, "it is missing");
  require(array->offset >= 0 && array->offset < kMostLength, "its offset is impossible");
  require(array->length >= 0 && array->length < kMostLength, "its length is impossible");
  require(array->length >= least_length, "it is shorter than its parent");
  if (type.kind == Kind::kNull) return;

  const int buffers = BufferCount(type);
  const bool variadic = type.IsBytes() && type.extent == Extent::kViews;
  if (array->n_buffers < buffers || (array->n_buffers > buffers && !variadic)) {
    require(false, fmt::format("expected {} buffers, found {}", buffers, array->n_buffers));
  }
  require(buffers == 0 || array->buffers != nullptr, "its buffers are missing");
  require(buffers == 0 || array->null_count <= 0 || array->buffers[0] != nullptr,
          "it has nulls but no validity buffer");
  if (array->length > 0 && type.width > 0) {
    const int needed = type.IsBytes() ? 2 : buffers;  // a text's data may be empty
    for (int i = 1; i < needed; ++i) require(array->buffers[i] != nullptr, "a buffer is missing");
    require(array->n_buffers <= 3 || array->buffers[array->n_buffers - 1] != nullptr,
            "its buffers' sizes are missing");
  }

  if (type.kind == Kind::kDictionary)
    return CheckArray(array->dictionary, type.children[0], 0, column);
  require(array->n_children == std::ssize(type.children), "its children do not match its type");
  require(array->n_children == 0 || array->children != nullptr, "its children are missing");
  for (int64_t i = 0; i < array->n_children; ++i) {
    int64_t least =
        type.kind == Kind::kStruct && array->length > 0 ? array->offset + array->length : 0;
    if (type.kind == Kind::kRunEnd && i == 1) least = array->children[0]->length;
    CheckArray(array->children[i], type.children[i], least, column);
  }
}

void CheckBatch(const ArrowArray& batch, const std::vector<ColumnType>& columns) {
  if (batch.n_children != std::ssize(columns) ||
      (batch.n_children > 0 && batch.children == nullptr)) {
    BadCall("a batch has {} columns, but its schema has {}", batch.n_children, columns.size());
  }
  ArrowArray alone = batch;
  alone.n_children = 0;
  ColumnType plain_struct;
  plain_struct.kind = Kind::kStruct;
  CheckArray(&alone, plain_struct, 0, "a batch");
  if (batch.length == 0) return;
  for (size_t i = 0; i < columns.size(); ++i) {
    CheckArray(batch.children[i], columns[i], batch.offset + batch.length, Quoted(columns[i].name));
  }
}

// The bytes in the average value, beyond its cell.
double LongBytes(const ArrowArray& array, const ColumnType& type) {
  if (array.length == 0) return 0;
  if (type.kind == Kind::kDictionary) return LongBytes(*array.dictionary, type.children[0]);
  if (type.kind == Kind::kRunEnd) return LongBytes(*array.children[1], type.children[1]);
  const auto integer = [&](int64_t i, int stride, int width) {
    const char* at = static_cast<const char*>(array.buffers[1]) + (array.offset + i) * stride;
    return std::max(0.0, width == 4 ? Load<int32_t>(at) : static_cast<double>(Load<int64_t>(at)));
  };
  double items = type.kind == Kind::kStruct ? 1 : type.width;
  if (type.extent == Extent::kOffsets) {
    items = std::max(0.0, integer(array.length, type.width, type.width) -
                              integer(0, type.width, type.width)) /
            static_cast<double>(array.length);
  } else if (type.extent == Extent::kViews && type.IsBytes()) {
    const int64_t step = array.length / 64 + 1;
    double sum = 0;
    for (int64_t i = 0; i < array.length; i += step) sum += integer(i, type.width, 4);
    items = sum * static_cast<double>(step) / static_cast<double>(array.length);
  } else if (type.extent == Extent::kViews) {
    items = static_cast<double>(array.children[0]->length) / static_cast<double>(array.length);
  }
  if (!type.IsNested()) return type.InTextCell() ? std::min<double>(items, kMostValueBytes) : 0;
  double item_bytes = 0;
  for (size_t i = 0; i < type.children.size(); ++i)
    item_bytes += 1 + type.children[i].width + LongBytes(*array.children[i], type.children[i]);
  return std::min<double>(items * item_bytes, kMostValueBytes);
}

int64_t RowBytes(const ArrowArray& batch, const std::vector<ColumnType>& columns) {
  double bytes = 1;
  for (size_t i = 0; i < columns.size(); ++i)
    bytes += columns[i].Decoded().CellBytes() + LongBytes(*batch.children[i], columns[i]);
  return static_cast<int64_t>(bytes);
}

// A batch may be far larger than a chunk, so a chunk has views of batches.
void ForEachChunk(const Input& input, int64_t most_bytes,
                  absl::FunctionRef<void(const Input&)> work) {
  Input chunk{input.columns, {}, input.first_number};
  int64_t rows = 0;
  int64_t bytes = 0;
  for (const Owned<ArrowArray>& batch : input.batches) {
    const int64_t row_bytes = RowBytes(*batch, input.columns);
    for (int64_t done = 0; done < batch->length;) {
      ArrowArray view = *batch;
      view.offset += done;
      view.length = std::min(batch->length - done, (most_bytes - bytes) / row_bytes + 1);
      view.null_count = view.null_count == 0 ? 0 : -1;
      view.release = [](ArrowArray* array) { array->release = nullptr; };
      done += view.length;
      rows += view.length;
      bytes += view.length * row_bytes;
      chunk.batches.emplace_back(view);
      if (bytes < most_bytes) continue;
      work(chunk);
      chunk.batches.clear();
      chunk.first_number += std::exchange(rows, 0);
      bytes = 0;
    }
  }
  if (rows > 0) work(chunk);
}

}  // namespace

int64_t ApproximateBytes(const Input& input) {
  int64_t bytes = 0;
  for (const Owned<ArrowArray>& batch : input.batches)
    bytes += batch->length * RowBytes(*batch, input.columns);
  return bytes;
}

const Input& InputStream::Read() {
  return *ReadInChunks(INT64_MAX, INT64_MAX, [](const Input&) {});
}

const Input* InputStream::ReadInChunks(int64_t most_bytes, int64_t chunk_bytes,
                                       absl::FunctionRef<void(const Input&)> work) {
  std::unique_lock lock(mutex_);
  const auto pass_on = [&] {
    ForEachChunk(input_, chunk_bytes, work);
    input_.first_number += Rows(input_).size();
    input_.batches.clear();
  };
  if (!std::exchange(read_, true)) {
    try {
      Drain(in_memory_ ? INT64_MAX : most_bytes, chunk_bytes, pass_on);
      if (input_.first_number > 0) {
        pass_on();
        return nullptr;
      }
    } catch (...) {
      error_ = std::current_exception();
      input_.batches.clear();
    }
  }
  if (error_) std::rethrow_exception(error_);
  if (input_.first_number > 0 && may_pass_) BadCall("these rows were given to be read only once");
  if (input_.first_number > 0)
    BadCall("these rows were too many to keep within memory_limit, so they can be read only once");
  lock.unlock();
  if (most_bytes == INT64_MAX || ApproximateBytes(input_) <= most_bytes) return &input_;
  ForEachChunk(input_, chunk_bytes, work);
  return nullptr;
}

const Input* InputStream::ReadInPassing(int64_t most_bytes, int64_t chunk_bytes,
                                        absl::FunctionRef<void(const Input&)> work) {
  if (!may_pass_ && ReadInChunks(most_bytes, chunk_bytes, work) == nullptr) return nullptr;
  return ReadInChunks(chunk_bytes, chunk_bytes, work);
}

void InputStream::Drain(int64_t most_bytes, int64_t chunk_bytes, absl::FunctionRef<void()> work) {
  Owned<ArrowArrayStream> stream = std::move(stream_);
  if (stream->release == nullptr) BadCall("the input stream is null, or was already released");
  if (stream->get_schema == nullptr || stream->get_next == nullptr) {
    BadCall("the input stream lacks its callbacks");
  }
  int64_t rows = 0;
  const auto check = [&](int code) {
    if (code == 0) return;
    const char* text =
        stream->get_last_error == nullptr ? nullptr : stream->get_last_error(stream.get());
    Fail(code == ENOMEM ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kAborted,
         "the input stream failed after {}: {}", Counted(rows, "row"),
         text == nullptr ? std::generic_category().message(code) : Printable(text, 1000));
  };
  // What a failed callback leaves in its output is not ours to release.
  ArrowSchema schema = {};
  check(stream->get_schema(stream.get(), &schema));
  input_.columns = ParseColumns(*Owned(schema));
  for (int64_t held_bytes = 0;;) {
    StopIfAsked();
    ArrowArray array = {};
    check(stream->get_next(stream.get(), &array));
    Owned batch(array);
    if (batch->release == nullptr) return;
    CheckBatch(*batch, input_.columns);
    rows += batch->length;
    if (rows - input_.first_number > kMostIds)
      PastLimit("one call takes at most {} rows, unless the table has a memory_limit", kMostIds);
    if (batch->length == 0) continue;
    if (most_bytes != INT64_MAX) held_bytes += batch->length * RowBytes(*batch, input_.columns);
    input_.batches.push_back(std::move(batch));
    if (held_bytes <= most_bytes) continue;
    work();
    held_bytes = 0;
    most_bytes = chunk_bytes;
  }
}

}  // namespace zipper::internal
