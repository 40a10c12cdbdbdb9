#include "zipper/source.h"

#include "base/error.h"
#include "column/input_stream.h"

namespace zipper {
namespace {

using internal::InputStream;
using internal::Owned;

template <typename Rows>
std::shared_ptr<InputStream> StreamOf(const Rows& rows, bool in_memory) {
  Owned<ArrowArrayStream> stream;
  const absl::Status status = rows.Export(stream.get());
  if (status.ok()) return std::make_shared<InputStream>(std::move(stream), in_memory);
  return std::make_shared<InputStream>(
      std::make_exception_ptr(internal::Error(status.code(), std::string(status.message()))));
}

}  // namespace

Source::Source(const Batch& batch) : stream_(StreamOf(batch, true)) {}

Source::Source(const Result& result) : stream_(StreamOf(result, false)) {}

Source::Source(ArrowArrayStream* stream)
    : stream_(std::make_shared<InputStream>(stream == nullptr ? Owned<ArrowArrayStream>()
                                                              : Owned(*stream))) {}

Source Source::Once(ArrowArrayStream* stream) {
  const Source source(stream);
  source.stream().AllowPassing();
  return source;
}

}  // namespace zipper
