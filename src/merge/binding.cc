#include "merge/binding.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace zipper::internal {

Binding::Binding(const Definition& table, const Input& input,
                 std::initializer_list<Control> controls, const std::vector<std::string>& ignored,
                 const KeptColumns& optional)
    : key(BindKey(table, input)) {
  for (const Control& control : controls) {
    if (!control.column.empty()) input.Require(control.column, control.option);
  }
  std::vector<int> sources(table.columns.size(), -1);
  std::vector<std::string> unknown;
  for (int i = 0; i < std::ssize(input.columns); ++i) {
    const std::string& name = input.columns[i].name;
    if (std::ranges::contains(ignored, name)) continue;
    if (const int column = table.Find(name); column >= 0) {
      if (std::exchange(sources[column], i) >= 0) input.Find(name);  // refuses the pair
    } else if (!IsUnnamedIndex(name) && std::ranges::none_of(controls, [&](const Control& c) {
                 return !name.empty() && c.column == name;
               })) {
      unknown.push_back(name);
    }
  }
  for (size_t column = 0; column < sources.size(); ++column) {
    if (sources[column] >= 0) continue;
    if (table.retired[column] || (!optional.empty() && optional[column])) continue;
    const std::string& name = table.columns[column].name;
    input.Require(name, "column");
    BadCall("ignore_columns names {}, which the table needs", Quoted(name));
  }
  if (!unknown.empty()) {
    Refuse(
        "the batch has {0} that the table lacks: {1}. ignore_columns= would leave {2} out, and "
        "alter would add {2}",
        Counted(std::ssize(unknown), "column"), QuotedList(unknown),
        unknown.size() == 1 ? "it" : "them");
  }
  for (const Family& family : table.families) {
    std::vector<int>& cells = families.emplace_back();
    for (const int column : family.columns) cells.push_back(sources[column]);
  }
}

std::vector<int> BindKey(const Definition& table, const Input& input,
                         const std::map<std::string, std::string>& renamed) {
  std::vector<std::string> names = table.options.key;
  std::vector<bool> is_renamed(names.size());
  for (const auto& [from, to] : renamed) {
    const size_t part = std::ranges::find(table.options.key, to) - table.options.key.begin();
    if (part == names.size() || is_renamed[part]) {
      BadCall(
          "on maps the batch's columns to distinct key columns of the table, {}, but maps {} to {}",
          QuotedList(table.options.key), Quoted(from), Quoted(to));
    }
    names[part] = from;
    is_renamed[part] = true;
  }
  std::vector<int> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(input.Require(name, "key column"));
  return columns;
}

}  // namespace zipper::internal
