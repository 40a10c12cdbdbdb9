#include "column/input.h"

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "base/text.h"

namespace zipper::internal {
namespace {

std::string Simplified(std::string name) {
  absl::AsciiStrToLower(&name);
  absl::StripAsciiWhitespace(&name);
  return name;
}

}  // namespace

int Input::Find(const std::string& name) const {
  int found = -1;
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].name != name) continue;
    if (found >= 0) Refuse("the batch has two columns named {}", Quoted(name));
    found = i;
  }
  return found;
}

int Input::Require(const std::string& name, std::string_view role) const {
  if (const int found = Find(name); found >= 0) return found;
  std::vector<std::string> names;
  for (const ColumnType& column : columns) {
    if (Simplified(column.name) == Simplified(name)) {
      Refuse("{} {} is missing from the batch, which has {}: names must match exactly", role,
             Quoted(name), Quoted(column.name));
    }
    names.push_back(column.name);
  }
  Refuse("{} {} is missing from the batch, which has {}", role, Quoted(name),
         names.empty() ? "no columns" : QuotedList(names));
}

Rows::Rows(const Input& input) : input_(&input) {
  for (const Owned<ArrowArray>& batch : input.batches) {
    Add({&*batch, 0, batch->length, 0, size_});
  }
}

void Rows::Add(Slice slice) {
  slice.position = size_;
  if (slice.length > 0) slices_.push_back(slice);
  size_ += slice.length;
}

Rows Rows::Without(std::span<const int32_t> numbers) const {
  Rows rows;
  rows.input_ = input_;
  auto number = numbers.begin();
  for (Slice rest : slices_) {
    number = std::lower_bound(number, numbers.end(), rest.number);
    for (; number != numbers.end() && *number < rest.number + rest.length; ++number) {
      const int64_t kept = *number - rest.number;
      rows.Add({rest.batch, rest.offset, kept, 0, rest.number});
      rest = {rest.batch, rest.offset + kept + 1, rest.length - kept - 1, 0, *number + 1};
    }
    rows.Add(rest);
  }
  return rows;
}

Rows Rows::Only(std::span<const int32_t> positions) const {
  Rows rows;
  rows.input_ = input_;
  for (size_t first = 0, end = 0; first < positions.size(); first = end) {
    end = first + 1;
    while (end < positions.size() && positions[end] == positions[end - 1] + 1) ++end;
    ForEachSlice(positions[first], static_cast<int64_t>(end - first),
                 [&](const Slice& slice) { rows.Add(slice); });
  }
  return rows;
}

Rows Rows::Between(int64_t first, int64_t end) const {
  Rows rows;
  rows.input_ = input_;
  ForEachSlice(first, end - first, [&](const Slice& slice) { rows.Add(slice); });
  return rows;
}

int64_t Rows::Number(int64_t position) const {
  const auto slice = SliceAt(position);
  return slice->number + position - slice->position;
}

}  // namespace zipper::internal
