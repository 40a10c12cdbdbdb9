#include "column/problems.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "column/format.h"
#include "column/row_encoder.h"

namespace zipper::internal {
namespace {

// Shows some columns of a row as the input has them.
class Citation {
 public:
  Citation(const Input& input, const std::vector<int>& columns)
      : rows_(input),
        layout_(OwnLayout(input, columns)),
        encoder_(layout_, input, columns),
        ignored_(input, {}) {}

  std::string Of(int64_t row) {
    BlockEncoder block(encoder_, rows_, ignored_);
    return FormatRow(layout_, block.Encode(row, 1));
  }

 private:
  Rows rows_;
  RowLayout layout_;
  RowEncoder encoder_;
  Problems ignored_;
};

}  // namespace

void Problems::Add(int64_t row, int column, const Fault& fault) {
  const std::lock_guard lock(mutex_);
  auto found = std::ranges::find_if(causes_, [&](const Cause& known) {
    return known.column == column && known.text == fault.cause;
  });
  if (found == causes_.end()) {
    found = causes_.insert(found, {std::string(fault.cause), std::string(fault.remedy), column});
  }
  ++found->count;
  std::vector<int64_t>& rows = found->rows;
  if (keep_all_) return rows.push_back(row);
  const auto cited = [&](int64_t other) { return input_.Cited(other); };
  rows.insert(std::ranges::upper_bound(rows, cited(row), {}, cited), row);
  rows.resize(std::min(rows.size(), kCitedRows));
}

bool Problems::TouchKey() const {
  return std::ranges::any_of(
      causes_, [&](const Cause& cause) { return std::ranges::contains(key_, cause.column); });
}

Refusal::Cause Problems::Explain(const Cause& cause) const {
  const bool has_column = cause.column != kNoColumn;
  Refusal::Cause explained{
      cause.text, cause.remedy, cause.column,
      has_column ? " in column " + Quoted(input_.columns[cause.column].name) : "", cause.count};
  std::vector<int64_t> rows(std::min(cause.rows.size(), kCitedRows));
  const auto cited = [&](int64_t row) { return input_.Cited(row); };
  std::ranges::partial_sort_copy(cause.rows, rows, {}, cited, cited);
  for (const int64_t row : rows) {
    std::string facts = key_.empty() ? "" : "key " + Citation(input_, key_).Of(row);
    if (has_column && !std::ranges::contains(key_, cause.column)) {
      facts += (facts.empty() ? "value " : ", value ") + Citation(input_, {cause.column}).Of(row);
    }
    explained.rows.emplace_back(cited(row), std::move(facts));
  }
  return explained;
}

void Problems::RefuseIfAny(std::string_view advice) {
  if (Passed()) return;
  Refusal refusal{.stage = stage, .advice = std::string(advice), .is_of_key = TouchKey()};
  for (const Cause& cause : causes_) refusal.causes.push_back(Explain(cause));
  throw Refused(std::move(refusal));
}

std::vector<BadRow> Problems::TakeBadRows() {
  Citation key(input_, key_);
  std::vector<BadRow> bad;
  for (const Cause& cause : std::exchange(causes_, {})) {
    const std::string column = cause.column == kNoColumn ? "" : input_.columns[cause.column].name;
    for (const int64_t row : cause.rows) bad.push_back({row, key.Of(row), column, cause.text});
  }
  std::ranges::sort(bad, {},
                    [](const BadRow& row) { return std::tie(row.row, row.column, row.reason); });
  bad.erase(std::ranges::unique(bad, {}, &BadRow::row).begin(), bad.end());
  return bad;
}

}  // namespace zipper::internal
