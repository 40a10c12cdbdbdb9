#include "history/definition.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "index/hash.h"

namespace zipper::internal {

Definition::Definition(const Schema& table_schema, const TableOptions& table_options)
    : options(table_options),
      axis(options.time, options.timezone, options.end, options.open_end),
      threads(options.threads == 0 ? AvailableThreads() : options.threads) {
  if (threads < 0 || threads > kMostThreads)
    BadCall("threads must be from 0 to {}, not {}", kMostThreads, threads);
  if (options.buckets < 0 || options.buckets > kShards)
    BadCall("buckets must be from 0 to {}, not {}", kShards, options.buckets);
  if (options.memory_limit < 0)
    BadCall("memory_limit is a number of bytes, not {}", options.memory_limit);
  AddColumns(table_schema);
  AddFamilies();
  CheckResultNames();
}

void Definition::AddColumns(const Schema& table_schema) {
  if (table_schema.empty()) BadCall("the schema has no columns");
  if (table_schema.size() > kMostColumns) PastLimit("a table has at most {} columns", kMostColumns);
  for (const Field& field : table_schema) {
    if (IsUnnamedIndex(field.name)) continue;
    ColumnType type = ColumnType::Parse(field);
    if (type.kind == Kind::kNull) {
      BadCall("column {} has the type null, which holds no value: give it a type",
              Quoted(field.name));
    }
    if (!by_name_.emplace(field.name, columns.size()).second)
      BadCall("two columns are named {}", Quoted(field.name));
    column_ids.push_back(static_cast<int>(columns.size()));
    retired.push_back(false);
    schema.push_back({field.name, type.ToPublic()});
    columns.push_back(std::move(type));
  }
}

void Definition::AddFamilies() {
  if (options.key.empty()) BadCall("key is missing: a table needs at least one key column");
  if (options.groups.size() > kMostGroups) PastLimit("a table has at most {} groups", kMostGroups);
  std::vector<std::string> roles(columns.size());
  const auto claim = [&](const std::vector<std::string>& names, const std::string& role) {
    std::vector<int> claimed;
    for (const std::string& name : names) {
      const int column = Require(name, role);
      if (!roles[column].empty()) {
        BadCall("column {} is named in {} and again in {}", Quoted(name), roles[column], role);
      }
      roles[column] = role;
      claimed.push_back(column);
    }
    return claimed;
  };
  const auto add = [&](Policy policy, std::vector<int> members) -> FamilySet {
    if (members.empty()) return 0;
    families.push_back({policy, std::move(members)});
    return FamilySet{1} << (families.size() - 1);
  };

  key = claim(options.key, "key");
  for (const int column : key) {
    if (columns[column].HasFloat() || columns[column].IsNested()) {
      BadCall("key column {} is {}: a key cannot be floating point or nested",
              Quoted(columns[column].name), columns[column].Describe());
    }
  }
  tracks.push_back(0);
  for (const Group& group : options.groups) {
    if (group.name.empty() || group.columns.empty())
      BadCall("group {} needs a name and a column", Quoted(group.name));
    tracks.push_back(add(Policy::kTracked, claim(group.columns, "group " + Quoted(group.name))));
    tracks[kMainTrack] |= tracks.back();
  }
  add(Policy::kCarried, claim(options.carried, "carried"));
  if (const FamilySet overwritten =
          add(Policy::kOverwritten, claim(options.overwritten, "overwritten"))) {
    overwritten_track = static_cast<int>(tracks.size());
    tracks.push_back(overwritten);
  }
  if (add(Policy::kFixed, claim(options.fixed, "fixed")) != 0) {
    fixed_track = static_cast<int>(tracks.size());
    tracks.push_back(0);
  }
  std::vector<int> rest;
  for (int column = 0; column < std::ssize(columns); ++column) {
    if (roles[column].empty()) rest.push_back(column);
  }
  tracks[kMainTrack] |= add(Policy::kTracked, std::move(rest));
  if (families.empty()) families.push_back({Policy::kTracked, {}});  // a table of keys alone

  places.resize(columns.size());
  for (int family = kKeyFamily; family < std::ssize(families); ++family) {
    int cell = 0;
    for (const int column : family == kKeyFamily ? key : families[family].columns)
      places[column] = {family, cell++};
  }
}

void Definition::CheckResultNames() const {
  std::unordered_set<std::string> added;
  const auto add = [&](const std::string& suffix) {
    for (const std::string& edge : {options.start_column, options.end_column}) {
      const std::string name = edge + suffix;
      if (edge.empty() || !IsUtf8(name) || name.contains('\0')) {
        BadCall("{} cannot be the name of a column", Quoted(name));
      }
      if (Find(name) >= 0 || !added.insert(name).second) {
        BadCall(
            "results would have two columns named {}. start_column= and end_column= rename the "
            "table's own",
            Quoted(name));
      }
    }
  };
  add("");
  for (const Group& group : options.groups) add("_" + group.name);
}

Definition Definition::Altered(const Alteration& change) const {
  if (change.add.empty() && change.rename.empty() && change.retire.empty())
    BadCall("alter has nothing to do: give add, rename or retire");
  Schema fields = schema;
  for (const auto& [from, to] : change.rename) fields[Require(from, "rename")].name = to;
  fields.insert(fields.end(), change.add.begin(), change.add.end());
  for (const Field& field : fields) {
    if (IsUnnamedIndex(field.name))
      BadCall("{} cannot be the name of a column", Quoted(field.name));
  }
  TableOptions renamed = options;
  std::vector lists = {&renamed.key, &renamed.carried, &renamed.overwritten, &renamed.fixed};
  for (Group& group : renamed.groups) lists.push_back(&group.columns);
  for (std::vector<std::string>* names : lists) {
    for (std::string& name : *names) name = fields[Find(name)].name;
  }

  Definition altered(fields, renamed);
  altered.retired = retired;
  altered.retired.resize(fields.size());
  std::iota(std::ranges::copy(column_ids, altered.column_ids.begin()).out, altered.column_ids.end(),
            change.first_id);
  for (const std::string& name : change.retire) {
    const int column = altered.Require(name, "retire");
    if (altered.places[column].family == kKeyFamily)
      BadCall("retire names {}, a key column", Quoted(name));
    altered.retired[column] = true;
  }
  return altered;
}

int Definition::Find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? -1 : found->second;
}

int Definition::Require(const std::string& name, std::string_view option) const {
  if (const int column = Find(name); column >= 0) return column;
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  BadCall("{} names {}, which is not a column: the table has {}", option, Quoted(name),
          QuotedList(names));
}

RowLayout Definition::LayoutOf(const std::vector<int>& chosen) const {
  std::vector<ColumnType> types;
  types.reserve(chosen.size());
  for (const int column : chosen) types.push_back(columns[column]);
  return RowLayout(std::move(types));
}

int Definition::TrackOf(const std::string& group) const {
  std::vector<std::string> names;
  for (const Group& known : options.groups) {
    names.push_back(known.name);
    if (known.name == group) return static_cast<int>(names.size());
  }
  BadCall("there is no group {}: the table has {}", Quoted(group),
          names.empty() ? "none" : QuotedList(names));
}

}  // namespace zipper::internal
