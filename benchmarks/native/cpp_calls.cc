// Lets features.py time the C++ API on the same Arrow batches as it gives the other interfaces.
#include <exception>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "../check.h"
#include "absl/strings/str_split.h"
#include "zipper/table.h"

namespace zipper::bench {
namespace {

constexpr int kThreads = 2;

// Options by their names in the C API. A list has commas between its items.
class Options {
 public:
  explicit Options(const char* const* words) {
    for (; *words != nullptr; words += 2) values_[words[0]] = words[1];
  }

  std::string operator[](const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? "" : found->second;
  }

 private:
  std::map<std::string, std::string> values_;
};

ZipperTable Create(ArrowArrayStream* rows, const Options& options) {
  ArrowSchema schema = {};
  if (rows->get_schema(rows, &schema) != 0) throw std::runtime_error("the rows have no schema");
  const Schema columns = Check(ImportSchema(schema));
  schema.release(&schema);
  rows->release(rows);
  TableOptions table{
      .key = absl::StrSplit(options["key"], ','), .threads = kThreads, .path = options["path"]};
  if (!options["groups"].empty()) table.groups = {{"fast", {options["groups"]}}};
  return Check(ZipperTable::Create(columns, table));
}

Result Read(const ZipperTable& table, std::string_view verb, ArrowArrayStream* rows,
            const Options& options) {
  if (verb == "as_of") return Check(table.AsOf(options["time"]));
  if (verb == "changes") return Check(table.Changes(options["a"], options["b"]));
  if (verb == "lookup") return Check(table.Lookup(rows, {.time_column = options["time_column"]}));
  return Check(
      table.History({}, {.keys = rows == nullptr ? std::optional<Source>() : Source(rows)}));
}

absl::StatusOr<MergeReport> Write(ZipperTable& table, std::string_view verb, ArrowArrayStream* rows,
                                  const Options& options) {
  if (verb == "init") return table.Init(Source::Once(rows), {.at = options["at"]});
  if (verb == "merge") {
    return table.Merge(Source::Once(rows),
                       {.at = options["at"],
                        .snapshot = !options["snapshot"].empty(),
                        .nulls = options["nulls"] == "keep" ? Nulls::kKeep : Nulls::kSet});
  }
  if (verb == "repair")
    return table.Repair(rows, {.start = options["start"], .end = options["end"]});
  if (verb == "adopt") return table.Adopt(rows, {.end = End::kInclusive});
  if (verb == "rollback") return table.Rollback(options["to"]);
  if (verb == "retract") return table.Retract({.start = options["start"], .end = options["end"]});
  if (verb == "undo") return table.Undo();
  if (verb == "expire") return table.Expire(std::stoi(options["keep"]));
  if (verb == "compact") return table.Compact();
  throw std::invalid_argument("an unknown verb");
}

}  // namespace
}  // namespace zipper::bench

// Makes one call on the one table. `words` are names and values in turn, and end with null. A read
// fills `out`. Returns what went wrong, or null.
extern "C" const char* bench_call(const char* name, const char* const* words,
                                  ArrowArrayStream* rows, ArrowArrayStream* out) {
  using namespace zipper::bench;
  static std::optional<zipper::ZipperTable> table;
  static std::string failure;
  try {
    const std::string_view verb = name;
    const Options options(words);
    if (verb == "create") {
      table = Create(rows, options);
    } else if (verb == "open") {
      table = Check(zipper::ZipperTable::Open(options["path"], {.threads = kThreads}));
    } else if (verb == "close" || !table) {
      table.reset();
    } else if (verb == "verify") {
      Check(table->Verify());
    } else if (out != nullptr) {
      Check(Read(*table, verb, rows, options).Export(out));
    } else {
      Check(Write(*table, verb, rows, options));
    }
    return nullptr;
  } catch (const std::exception& error) {
    return (failure = error.what()).c_str();
  }
}
