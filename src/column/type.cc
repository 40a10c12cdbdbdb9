#include "column/type.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "column/text_cell.h"

namespace zipper::internal {
namespace {

// Wider fixed-size binary goes out of line, to keep rows small.
constexpr int kWidestCellBytes = 32;

struct PlainFormat {
  std::string_view format;
  std::string_view name;
  Kind kind;
  int width;
  Extent extent = Extent::kFixed;
  int64_t unit_nanos = 1;
};

constexpr PlainFormat kPlainFormats[] = {
    {"n", "null", Kind::kNull, 0},
    {"b", "boolean", Kind::kBool, 1},
    {"c", "int8", Kind::kInteger, 1},
    {"C", "uint8", Kind::kInteger, 1},
    {"s", "int16", Kind::kInteger, 2},
    {"S", "uint16", Kind::kInteger, 2},
    {"i", "int32", Kind::kInteger, 4},
    {"I", "uint32", Kind::kInteger, 4},
    {"l", "int64", Kind::kInteger, 8},
    {"L", "uint64", Kind::kInteger, 8},
    {"e", "float16", Kind::kFloat, 2},
    {"f", "float32", Kind::kFloat, 4},
    {"g", "float64", Kind::kFloat, 8},
    {"u", "text", Kind::kText, 4, Extent::kOffsets},
    {"U", "text", Kind::kText, 8, Extent::kOffsets},
    {"vu", "text", Kind::kText, 16, Extent::kViews},
    {"z", "binary", Kind::kBinary, 4, Extent::kOffsets},
    {"Z", "binary", Kind::kBinary, 8, Extent::kOffsets},
    {"vz", "binary", Kind::kBinary, 16, Extent::kViews},
    {"tdD", "date", Kind::kDate, 4, Extent::kFixed, kNanosPerDay},
    {"tdm", "date", Kind::kDate, 8, Extent::kFixed, 1'000'000},
    {"tts", "time[s]", Kind::kTimeOfDay, 4, Extent::kFixed, kNanosPerSecond},
    {"ttm", "time[ms]", Kind::kTimeOfDay, 4, Extent::kFixed, 1'000'000},
    {"ttu", "time[us]", Kind::kTimeOfDay, 8, Extent::kFixed, 1000},
    {"ttn", "time[ns]", Kind::kTimeOfDay, 8},
    {"tss:", "timestamp[s]", Kind::kTimestamp, 8, Extent::kFixed, kNanosPerSecond},
    {"tsm:", "timestamp[ms]", Kind::kTimestamp, 8, Extent::kFixed, 1'000'000},
    {"tsu:", "timestamp[us]", Kind::kTimestamp, 8, Extent::kFixed, 1000},
    {"tsn:", "timestamp[ns]", Kind::kTimestamp, 8},
    {"tDs", "duration[s]", Kind::kDuration, 8, Extent::kFixed, kNanosPerSecond},
    {"tDm", "duration[ms]", Kind::kDuration, 8, Extent::kFixed, 1'000'000},
    {"tDu", "duration[us]", Kind::kDuration, 8, Extent::kFixed, 1000},
    {"tDn", "duration[ns]", Kind::kDuration, 8},
    {"tin", "interval", Kind::kInterval, 16},
    {"+l", "list", Kind::kList, 4, Extent::kOffsets},
    {"+L", "list", Kind::kList, 8, Extent::kOffsets},
    {"+vl", "list", Kind::kList, 4, Extent::kViews},
    {"+vL", "list", Kind::kList, 8, Extent::kViews},
    {"+m", "map", Kind::kList, 4, Extent::kOffsets},
    {"+s", "struct", Kind::kStruct, 0},
    {"+r", "run-end encoded", Kind::kRunEnd, 0},
};

const PlainFormat* FindPlain(std::string_view format) {
  if (format.starts_with("ts")) format = format.substr(0, 4);  // without its zone
  const auto* found = std::ranges::find(kPlainFormats, format, &PlainFormat::format);
  return found == std::end(kPlainFormats) ? nullptr : found;
}

bool ParseDecimal(ColumnType& type) {
  const std::vector<std::string> parts = absl::StrSplit(type.format.substr(2), ',');
  int bits = 128;
  if (parts.size() < 2 || parts.size() > 3 || !absl::SimpleAtoi(parts[0], &type.precision) ||
      !absl::SimpleAtoi(parts[1], &type.scale) ||
      (parts.size() == 3 && !absl::SimpleAtoi(parts[2], &bits))) {
    return false;
  }
  type.kind = Kind::kDecimal;
  type.width = bits / 8;
  const int most_digits = bits == 32    ? 9
                          : bits == 64  ? 18
                          : bits == 128 ? 38
                          : bits == 256 ? 76
                                        : 0;
  return type.precision >= 1 && type.precision <= most_digits && type.scale >= -76 &&
         type.scale <= 76;
}

bool ParseFormat(ColumnType& type) {
  const std::string& format = type.format;
  if (const PlainFormat* plain = FindPlain(format)) {
    type.kind = plain->kind;
    type.width = plain->width;
    type.extent = plain->extent;
    type.unit_nanos = plain->unit_nanos;
    type.is_signed = !plain->name.starts_with("uint");
    if (type.kind == Kind::kTimestamp) type.timezone = format.substr(4);
    return true;
  }
  if (format.starts_with("d:")) return ParseDecimal(type);
  if (!format.starts_with("w:") && !format.starts_with("+w:")) return false;
  type.kind = format[0] == '+' ? Kind::kList : Kind::kBinary;
  return absl::SimpleAtoi(format.substr(format.find(':') + 1), &type.width) && type.width >= 0 &&
         type.width <= kMostValueBytes;
}

bool HasRightChildren(const ColumnType& type) {
  const auto& children = type.children;
  switch (type.kind) {
    case Kind::kStruct:
      return true;
    case Kind::kList:
      return children.size() == 1 && (!type.IsMap() || (children[0].kind == Kind::kStruct &&
                                                        children[0].children.size() == 2));
    case Kind::kRunEnd:
      return children.size() == 2 && children[0].kind == Kind::kInteger;
    default:
      return children.empty();
  }
}

void Finish(ColumnType& type, const std::string& column) {
  if (!ParseFormat(type) || !HasRightChildren(type)) {
    BadCall("column {} has the Arrow type {}, which is not supported", Quoted(column),
            Quoted(type.format));
  }
}

void CheckSize(const std::string& column, int depth, int64_t children) {
  if (depth > kMostNesting) {
    PastLimit("column {} is nested more than {} levels deep", Quoted(column), kMostNesting);
  }
  if (children > kMostColumns)
    PastLimit("{} has more than {} columns", Quoted(column), kMostColumns);
}

// Metadata is a count, then that many pairs of strings, each with its length before it.
std::string CopyMetadata(const char* metadata) {
  if (metadata == nullptr) return {};
  size_t bytes = sizeof(int32_t);
  for (int64_t i = 0, strings = int64_t{2} * Load<int32_t>(metadata); i < strings; ++i) {
    const auto length = Load<int32_t>(metadata + bytes);
    if (length < 0) BadCall("the schema's metadata is malformed");
    bytes += sizeof(int32_t) + length;
  }
  return {metadata, bytes};
}

bool IsMetadata(std::string_view bytes) {
  if (bytes.size() < sizeof(int32_t)) return bytes.empty();
  int64_t strings = int64_t{2} * Load<int32_t>(bytes.data());
  for (bytes.remove_prefix(sizeof(int32_t)); strings > 0; --strings) {
    if (bytes.size() < sizeof(int32_t)) return false;
    const size_t next = sizeof(int32_t) + Load<uint32_t>(bytes.data());
    if (next > bytes.size()) return false;
    bytes.remove_prefix(next);
  }
  return strings == 0 && bytes.empty();
}

const ArrowSchema& Child(const ArrowSchema& schema, int64_t i) {
  if (schema.children == nullptr || schema.children[i] == nullptr) {
    BadCall("the Arrow schema lacks one of its children");
  }
  return *schema.children[i];
}

}  // namespace

ColumnType ColumnType::Parse(const ArrowSchema& schema, const std::string& column, int depth) {
  CheckSize(column, depth, schema.n_children);
  ColumnType type;
  type.name = schema.name == nullptr ? "" : schema.name;
  type.format = schema.format == nullptr ? "" : schema.format;
  type.metadata = CopyMetadata(schema.metadata);
  for (int64_t i = 0; i < schema.n_children; ++i) {
    type.children.push_back(Parse(Child(schema, i), column, depth + 1));
  }
  Finish(type, column);
  if (schema.dictionary != nullptr) {
    if (type.kind != Kind::kInteger) {
      BadCall("column {} is a dictionary whose indices are not integers", Quoted(column));
    }
    type.kind = Kind::kDictionary;
    type.children.push_back(Parse(*schema.dictionary, column, depth + 1));
  }
  return type;
}

ColumnType ColumnType::Parse(const Field& field, int depth) {
  CheckSize(field.name, depth, std::ssize(field.type.children));
  if (!IsUtf8(field.name) || field.name.contains('\0')) {
    BadCall("the column name {} is not UTF-8 text", Quoted(field.name));
  }
  if (!IsMetadata(field.type.metadata)) {
    BadCall("the metadata of column {} is malformed", Quoted(field.name));
  }
  ColumnType type;
  type.name = field.name;
  type.format = field.type.format;
  type.metadata = field.type.metadata;
  for (const Field& child : field.type.children) type.children.push_back(Parse(child, depth + 1));
  Finish(type, field.name);
  if (type.kind != Kind::kRunEnd) return type;
  type.children[1].name = type.name;
  return std::move(type.children[1]);
}

const ColumnType& ColumnType::Decoded() const {
  return kind == Kind::kDictionary || kind == Kind::kRunEnd ? children.back().Decoded() : *this;
}

void ColumnType::RequireSupported() const {
  if (!unsupported.empty()) BadCall("{}", unsupported);
}

Type ColumnType::ToPublic() const {
  RequireSupported();
  const ColumnType& values = Decoded();
  Type type{values.format, {}, values.metadata};
  for (const ColumnType& child : values.children) {
    type.children.push_back({child.name, child.ToPublic()});
  }
  return type;
}

std::string ColumnType::Describe() const {
  if (&Decoded() != this) return Decoded().Describe();
  if (kind == Kind::kDecimal) return fmt::format("decimal({}, {})", precision, scale);
  const PlainFormat* plain = FindPlain(format);
  std::string text = plain != nullptr
                         ? std::string(plain->name)
                         : fmt::format("{}[{}]", kind == Kind::kList ? "list" : "binary", width);
  if (!timezone.empty()) text += " in " + Printable(timezone);
  for (const ColumnType& child : children) {
    text += &child == children.data() ? "<" : ", ";
    if (kind == Kind::kStruct) text += Printable(child.name) + ": ";
    text += child.Describe();
  }
  return children.empty() ? text : text + ">";
}

bool ColumnType::HasFloat() const {
  return kind == Kind::kFloat || std::ranges::any_of(children, &ColumnType::HasFloat);
}

bool ColumnType::InTextCell() const {
  return IsNested() || (IsBytes() && (extent != Extent::kFixed || width > kWidestCellBytes));
}

int ColumnType::CellBytes() const { return InTextCell() ? sizeof(TextCell) : width; }

std::vector<ColumnType> ParseColumns(const ArrowSchema& schema) {
  if (schema.release == nullptr) BadCall("the Arrow schema was already released");
  if (schema.format == nullptr || std::string_view(schema.format) != "+s") {
    BadCall("expected batches of named columns (Arrow type '+s'), found the type {}",
            Quoted(schema.format == nullptr ? "" : schema.format));
  }
  CheckSize("the batch", 0, schema.n_children);
  std::vector<ColumnType> columns;
  for (int64_t i = 0; i < schema.n_children; ++i) {
    const ArrowSchema& child = Child(schema, i);
    const std::string name = child.name == nullptr ? "" : child.name;
    try {
      columns.push_back(ColumnType::Parse(child, name));
    } catch (const Error& error) {
      if (error.code() != absl::StatusCode::kInvalidArgument) throw;
      columns.push_back({.name = name, .unsupported = error.what()});
    }
  }
  return columns;
}

}  // namespace zipper::internal
