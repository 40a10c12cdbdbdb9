// Rows as short text, and checks on statuses.
#ifndef ZIPPER_TESTS_CPP_SUPPORT_H_
#define ZIPPER_TESTS_CPP_SUPPORT_H_

#include <doctest/doctest.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "zipper/table.h"

namespace zipper::test {

using Strings = std::vector<std::string>;

inline constexpr auto kBadCall = absl::StatusCode::kInvalidArgument;
inline constexpr auto kRefused = absl::StatusCode::kFailedPrecondition;

template <typename T>
T Ok(absl::StatusOr<T> result) {
  REQUIRE_MESSAGE(result.ok(), result.status().ToString());
  return *std::move(result);
}

inline void CheckError(const absl::Status& status, absl::StatusCode code, const std::string& part) {
  const std::string text = status.ToString();
  INFO("expected: ", part, "\nfound: ", text);
  CHECK(status.code() == code);
  CHECK(text.contains(part));
}

inline Strings Split(const std::string& text, const std::string& separator) {
  Strings parts;
  for (size_t first = 0, end = 0; !text.empty() && end != std::string::npos;
       first = end + separator.size()) {
    end = text.find(separator, first);
    parts.push_back(text.substr(first, end - first));
  }
  return parts;
}

// Rows("id,name", "1,ann; 2,-") has two rows, and "-" is null. A column's name gives its type: id,
// n, t and rank are int64, gone is boolean, and any other is text.
inline Batch Rows(const std::string& header, const std::string& rows) {
  Batch batch;
  size_t column = 0;
  for (const std::string& name : Split(header, ",")) {
    const bool is_number = name == "id" || name == "n" || name == "t" || name == "rank";
    Strings cells;
    std::vector<int64_t> numbers;
    std::vector<uint8_t> valid;
    std::vector<uint8_t> flags;
    for (const std::string& row : Split(rows, "; ")) {
      const std::string& cell = cells.emplace_back(Split(row, ",").at(column));
      valid.push_back(cell != "-");
      numbers.push_back(is_number && cell != "-" ? std::stoll(cell) : 0);
      flags.push_back(cell == "yes");
    }
    if (is_number) {
      batch.AddFixed(name, Type::Int64(), numbers.data(), cells.size(), valid.data());
    } else if (name == "gone") {
      batch.AddFixed(name, Type::Bool(), flags.data(), cells.size(), valid.data());
    } else {
      batch.AddBytes(name, Type::Text(), std::vector<std::string_view>(cells.begin(), cells.end()),
                     valid.data());
    }
    ++column;
  }
  return batch;
}

// A result in the form that Rows() takes, with an int64 table's open end as "open".
inline std::string Show(const absl::StatusOr<Result>& result, bool sorted = true) {
  if (!result.ok()) return result.status().ToString();
  Strings rows(result->num_rows());
  for (int64_t row = 0; row < result->num_rows(); ++row) {
    for (int column = 0; column < std::ssize(result->schema()); ++column) {
      const std::string cell = result->Get<std::string>(row, column).value().value_or("-");
      rows[row] += column == 0 ? "" : ",";
      rows[row] += cell == "9223372036854775807" ? "open" : cell;
    }
  }
  if (sorted) std::sort(rows.begin(), rows.end());
  std::string text;
  for (const std::string& row : rows) text += (&row == rows.data() ? "" : "; ") + row;
  return text;
}

inline std::string Header(const absl::StatusOr<Result>& result) {
  std::string text;
  for (const Field& field : result.value().schema()) text += (text.empty() ? "" : ",") + field.name;
  return text;
}

// An empty table keyed by id, on the int64 axis, whose times are the shortest to write.
inline ZipperTable NewTable(const std::string& header = "id,name", TableOptions options = {}) {
  options.key = {"id"};
  options.time = TimeKind::kInt64;
  return Ok(ZipperTable::Create(Rows(header, "").schema(), options));
}

// Key 1 changes at 20, key 2 is deleted at 20, and key 3 comes at 30.
inline ZipperTable SmallTable() {
  ZipperTable table = NewTable();
  Ok(table.Init(Rows("id,name", "1,a; 2,b"), {.at = 10}));
  Ok(table.Merge(Rows("id,name,t,gone", "1,A,20,no; 2,-,20,yes; 3,c,30,-"),
                 {.time_column = "t", .delete_column = "gone"}));
  return table;
}
inline constexpr const char* kSmallHistory = "1,A,20,open; 1,a,10,20; 2,b,10,20; 3,c,30,open";

}  // namespace zipper::test

#endif  // ZIPPER_TESTS_CPP_SUPPORT_H_
