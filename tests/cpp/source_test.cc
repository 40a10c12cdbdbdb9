// How long a source keeps its rows.
#include <numeric>
#include <vector>

#include "base/tuning.h"
#include "cpp/folder.h"
#include "cpp/support.h"

namespace zipper::test {
namespace {

TEST_CASE("a large stream serves a second call, unless it was given for one") {
  std::vector<int64_t> ids(internal::kTinyBlocks ? 50 : 1'100'000);  // more than a sieve's chunk
  std::ranges::iota(ids, 0);
  Batch batch;
  batch.Add("id", ids).Add("n", ids);
  for (const bool once : {false, true}) {
    ArrowArrayStream stream = {};
    REQUIRE(batch.Export(&stream).ok());
    const Source rows = once ? Source::Once(&stream) : Source(&stream);
    const Folder folder;
    ZipperTable table = NewTable("id,n", {.threads = 2, .path = folder.path()});
    CHECK(Ok(table.Init(rows, {.at = 10})).keys_added == batch.num_rows());
    const absl::StatusOr<MergeReport> again = table.Merge(rows, {.at = 20, .snapshot = true});
    if (once) {
      CheckError(again.status(), kBadCall, "read only once");
    } else {
      CHECK(Ok(again).keys_unchanged == batch.num_rows());
    }
    CHECK(table.Verify().ok());
  }
}

}  // namespace
}  // namespace zipper::test
