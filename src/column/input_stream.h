// What a Source holds: an Arrow stream, which is checked as it is read.
#ifndef ZIPPER_COLUMN_INPUT_STREAM_H_
#define ZIPPER_COLUMN_INPUT_STREAM_H_

#include <exception>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "column/input.h"

namespace zipper::internal {

class InputStream {
 public:
  // `in_memory` says that the stream's batches take no memory of their own.
  explicit InputStream(Owned<ArrowArrayStream> stream, bool in_memory = false)
      : stream_(std::move(stream)), in_memory_(in_memory) {}
  explicit InputStream(std::exception_ptr error) : error_(std::move(error)), read_(true) {}

  // Reads the stream to its end the first time, and gives the same rows or error after that.
  const Input& Read();

  // The same if the rows take no more than `most_bytes`. Otherwise it returns null, having given
  // them to `work` in chunks of about `chunk_bytes`; unless they were already in memory, they
  // cannot then be read again.
  const Input* ReadInChunks(int64_t most_bytes, int64_t chunk_bytes,
                            absl::FunctionRef<void(const Input&)> work);
  // The same for work that prefers chunks: it gets any rows that are more than one. Past that they
  // are kept, up to `most_bytes`, only if another call may want them.
  const Input* ReadInPassing(int64_t most_bytes, int64_t chunk_bytes,
                             absl::FunctionRef<void(const Input&)> work);
  void AllowPassing() { may_pass_ = true; }

 private:
  // Calls `work` whenever the batches held have outgrown `most_bytes`, or after that `chunk_bytes`.
  void Drain(int64_t most_bytes, int64_t chunk_bytes, absl::FunctionRef<void()> work);

  std::mutex mutex_;
  Owned<ArrowArrayStream> stream_;
  bool in_memory_ = false;
  bool may_pass_ = false;
  Input input_;
  std::exception_ptr error_;
  bool read_ = false;
};

// About how much memory the rows take, as Arrow or in a table.
int64_t ApproximateBytes(const Input& input);

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_INPUT_STREAM_H_
