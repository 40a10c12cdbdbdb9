// The rows that a call takes.
#ifndef ZIPPER_SOURCE_H_
#define ZIPPER_SOURCE_H_

#include <memory>

#include "zipper/arrow_abi.h"
#include "zipper/batch.h"
#include "zipper/result.h"

namespace zipper {

namespace internal {
class InputStream;
}

// A batch, a result or an Arrow stream; each converts to this. Copies share the rows, which are
// read once, by the first call that needs them. They are kept for further calls, unless they pass a
// memory limit. A table never keeps a source's buffers.
class Source {
 public:
  Source(const Batch& batch);
  Source(const Result& result);
  // Moves the stream out of `*stream`. It is released exactly once, even if this throws
  // std::bad_alloc. A null or released stream fails the call that is given the source.
  Source(ArrowArrayStream* stream);
  // The same for rows that only one call will take. A stored table can then let them go as it reads
  // them, which makes a large load quicker and spares most of its memory.
  static Source Once(ArrowArrayStream* stream);

  internal::InputStream& stream() const { return *stream_; }

 private:
  std::shared_ptr<internal::InputStream> stream_;
};

}  // namespace zipper

#endif  // ZIPPER_SOURCE_H_
