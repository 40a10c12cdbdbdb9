#include "cli/refusal.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "files/error.h"
#include "files/types.h"

namespace zipper::cli {
namespace {

using files::Contains;

constexpr std::string_view kOptionNames[] = {
    "allow_shrink",   "bad_rows",     "batch_id",    "delete_column",   "end_column",
    "ignore_columns", "keep_nulls",   "max_changed", "max_removed",     "max_time",
    "memory_limit",   "min_time",     "open_end",    "order_column",    "snapshot_column",
    "spare_keys",     "start_column", "time_column", "volume_tolerance"};

std::string_view TakeWord(std::string_view& text) {
  const auto end =
      std::ranges::find_if(text, [](char c) { return !absl::ascii_isalnum(c) && c != '_'; });
  const std::string_view word(text.begin(), end);
  text.remove_prefix(word.size());
  return word;
}

// Users' text is in single quotes, and stays as it is.
std::string_view TakeQuoted(std::string_view& text) {
  size_t end = 1;
  while (end < text.size() &&
         (text[end] != '\'' || (end + 1 < text.size() && absl::ascii_isalnum(text[end + 1]))))
    ++end;
  const std::string_view quoted = text.substr(0, end + 1);
  text.remove_prefix(quoted.size());
  return quoted;
}

// The library writes options as Python does: bad_rows="skip", allow_shrink=True, timezone=.
std::string Reword(std::string_view text, const files::Input* input) {
  std::string out;
  while (!text.empty()) {
    const std::string_view word = TakeWord(text);
    if (word.empty()) {
      const bool opens_quote = text[0] == '\'' && (out.empty() || !absl::ascii_isalnum(out.back()));
      out += opens_quote ? TakeQuoted(text) : std::exchange(text, text.substr(1)).substr(0, 1);
      continue;
    }
    std::string_view after = absl::StripPrefix(text, " ");
    int64_t row = 0;
    if (input != nullptr && word == "row" && absl::SimpleAtoi(TakeWord(after), &row)) {
      out += input->PlaceOf(row).ToString();
      text = after;
    } else if (!out.ends_with('/') &&
               (absl::ConsumePrefix(&text, "=") || std::ranges::contains(kOptionNames, word))) {
      out += "--" + absl::StrReplaceAll(word, {{"_", "-"}});
      absl::ConsumePrefix(&text, "True");
      if (absl::ConsumePrefix(&text, "\"")) {
        absl::StrAppend(&out, " ", TakeWord(text));
        absl::ConsumePrefix(&text, "\"");
      }
    } else {
      const bool is_at =
          word == "at" && (out.ends_with("give ") || out.ends_with("needs ") || out.empty());
      absl::StrAppend(&out, is_at ? "--" : "", word);
    }
  }
  return out;
}

std::string ShellWord(const std::string& text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-.,:=/", c);
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  if (files::Printable(text) != text) return "$'" + absl::CEscape(text) + "'";
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

std::string ListItem(const std::string& name) { return absl::StrReplaceAll(name, {{",", "\\,"}}); }

// A new name where an old one stood is taken as a rename.
std::string AlterCommand(const std::string& table_path, const Schema& found,
                         const std::vector<std::string>& expected, std::vector<std::string> missing,
                         const std::vector<std::string>& unknown) {
  std::string command = "zipper alter " + ShellWord(table_path);
  for (size_t i = 0; i < found.size(); ++i) {
    if (!Contains(unknown, found[i].name)) continue;
    const std::string name = ListItem(found[i].name);
    if (i < expected.size() && std::erase(missing, expected[i]) > 0) {
      command += " --rename " + ShellWord(ListItem(expected[i]) + "=" + name);
    } else {
      command += " --add " + ShellWord(name + ":" + files::TypeName(found[i].type));
    }
  }
  for (const std::string& name : missing) command += " --retire " + ShellWord(ListItem(name));
  return command;
}

}  // namespace

void Require(const absl::Status& status, const files::Input* input) {
  if (status.ok()) return;
  if (input != nullptr) input->Rethrow();
  std::string_view message = status.message();
  if (message.empty() && absl::IsResourceExhausted(status)) throw std::bad_alloc();
  if (absl::StrContains(message, "those of spare_keys")) input = nullptr;
  const bool is_about_call = absl::IsInvalidArgument(status) ||
                             absl::IsFailedPrecondition(status) ||
                             absl::IsResourceExhausted(status);
  throw files::Error(
      absl::IsInvalidArgument(status) ? files::Outcome::kWrongUsage
      : absl::IsCancelled(status)     ? files::Outcome::kInterrupted
                                      : files::Outcome::kRefused,
      files::Printable(is_about_call ? Reword(message, input) : std::string(message)));
}

void RequireColumns(const files::Input& input, const std::string& table_path, const Schema& table,
                    const std::vector<std::string>& optional) {
  const files::ReadPlan& plan = input.plan();
  const Schema found = input.schema();
  std::vector<std::string> missing = files::NamesOf(table);
  std::erase_if(missing, [&](const std::string& name) {
    return files::FindField(found, name) != nullptr ||
           (Contains(optional, name) && !Contains(plan.key, name));
  });
  std::vector<std::string> unknown = files::NamesOf(found);
  std::erase_if(unknown, [&](const std::string& name) {
    return files::FindField(table, name) != nullptr || Contains(plan.named, name);
  });
  if (missing.empty() && unknown.empty()) return;

  std::vector<std::string> faults;
  if (!missing.empty()) faults.push_back("lacks " + files::QuotedList(missing));
  if (!unknown.empty())
    faults.push_back("has " + files::QuotedList(unknown) + ", which the table lacks");
  const std::string fault =
      absl::StrCat(files::Printable(input.parts()[0].path), " ", absl::StrJoin(faults, " and "));
  const std::string command = AlterCommand(table_path, found, plan.expected, missing, unknown);
  const bool retires_key = std::ranges::any_of(plan.key, [&](const std::string& name) {
    return absl::StrContains(command + " ", " --retire " + ShellWord(ListItem(name)) + " ");
  });
  if (retires_key) files::Refuse("{}, and the key cannot be left out", fault);
  files::Refuse("{}.{} If the source's columns have changed, this accepts them:\n  {}", fault,
                missing.empty() ? " --ignore-columns would leave them out." : "", command);
}

}  // namespace zipper::cli
