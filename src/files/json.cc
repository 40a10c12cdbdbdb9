#include "files/json.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace zipper::files {
namespace {

struct StringSink {
  using Ch = char;
  void Put(char c) { out += c; }
  void Flush() {}

  std::string& out;
};

}  // namespace

struct JsonSplitter::Handler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
  using Size = rapidjson::SizeType;

  bool Null() { return Add(JsonKind::kNull, {}); }
  bool Bool(bool value) { return Add(JsonKind::kBool, value ? "true" : "false"); }
  bool RawNumber(const char* data, Size size, bool) { return Add(JsonKind::kNumber, {data, size}); }
  bool String(const char* data, Size size, bool) { return Add(JsonKind::kString, {data, size}); }
  bool Key(const char* data, Size size, bool) {
    if (depth == 1) name = {data, size};
    return true;
  }
  bool StartObject() { return Start(true); }
  bool StartArray() { return Start(false); }
  bool EndObject(Size) { return End(JsonKind::kObject); }
  bool EndArray(Size) { return End(JsonKind::kArray); }

  // The iterative parser calls these two while it stands on the bracket.
  bool Start(bool is_object) {
    if (depth == 0) owner.is_object_ = is_object;
    if (depth++ == 1) start = stream.Tell();
    return true;
  }
  bool End(JsonKind kind) {
    return --depth == 0 || Add(kind, whole.substr(start, stream.Tell() + 1 - start));
  }

  bool Add(JsonKind kind, std::string_view text) {
    if (depth == 1) owner.members_.push_back({name, kind, text});
    return depth > 0;
  }

  JsonSplitter& owner;
  std::string_view whole;
  rapidjson::InsituStringStream& stream;
  int depth = 0;
  std::string_view name = {};
  size_t start = 0;
};

std::string JsonSplitter::Split(std::string_view text) {
  members_.clear();
  strings_ = text;  // its strings are decoded where they lie
  rapidjson::InsituStringStream stream(strings_.data());
  Handler handler{{}, *this, text, stream};
  thread_local rapidjson::Reader reader;
  const rapidjson::ParseResult result =
      reader.Parse<rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                   rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag>(stream,
                                                                                           handler);
  if (result.Code() == rapidjson::kParseErrorTermination) return "it is a single value";
  if (!result.IsError()) return stream.Tell() == text.size() ? "" : "it has a NUL byte";
  const std::string_view cause = rapidjson::GetParseError_En(result.Code());
  return absl::StrCat(cause.substr(0, cause.size() - 1), ", at byte ", result.Offset() + 1);
}

void AppendJsonString(std::string_view text, std::string& out) {
  StringSink sink{out};
  rapidjson::Writer<StringSink>(sink).String(text.empty() ? "" : text.data(),
                                             static_cast<rapidjson::SizeType>(text.size()));
}

std::string JsonMemberStart(std::string_view name, bool is_first) {
  std::string start = is_first ? "{" : ",";
  AppendJsonString(name, start);
  return start + ':';
}

JsonObject& JsonObject::Text(std::string_view name, std::string_view value) {
  AppendJsonString(value, Raw(name, "").members_);
  return *this;
}

JsonObject& JsonObject::Raw(std::string_view name, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  AppendJsonString(name, members_);
  absl::StrAppend(&members_, ":", json);
  return *this;
}

std::string JsonArray(const std::vector<std::string>& items) {
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

}  // namespace zipper::files
