// One level of JSON as text, so that its values are read by the same rules as those of CSV.
#ifndef ZIPPER_FILES_JSON_H_
#define ZIPPER_FILES_JSON_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zipper::files {

enum class JsonKind { kNull, kBool, kNumber, kString, kArray, kObject };

struct JsonMember {
  std::optional<std::string_view> cell() const {
    return kind == JsonKind::kNull ? std::nullopt : std::optional(text);
  }

  std::string_view name;  // empty in an array
  JsonKind kind;
  std::string_view text;  // a string's content, or any other value as it was written
};

class JsonSplitter {
 public:
  // Reads an object or an array. The members last until the next call, and need `text`.
  // Returns what is wrong, or else nothing.
  std::string Split(std::string_view text);

  bool is_object() const { return is_object_; }
  const std::vector<JsonMember>& members() const { return members_; }

 private:
  struct Handler;

  std::vector<JsonMember> members_;
  std::string strings_;
  bool is_object_ = false;
};

void AppendJsonString(std::string_view text, std::string& out);
// What comes before a member's value, from the brace or the comma on.
std::string JsonMemberStart(std::string_view name, bool is_first);

// Builds a flat object on one line.
class JsonObject {
 public:
  JsonObject& Text(std::string_view name, std::string_view value);
  JsonObject& Count(std::string_view name, int64_t count) {
    return Raw(name, std::to_string(count));
  }
  JsonObject& Raw(std::string_view name, std::string_view json);

  std::string ToString() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

std::string JsonArray(const std::vector<std::string>& items);

}  // namespace zipper::files

#endif  // ZIPPER_FILES_JSON_H_
