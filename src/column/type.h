// Arrow types, parsed.
#ifndef ZIPPER_COLUMN_TYPE_H_
#define ZIPPER_COLUMN_TYPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "zipper/schema.h"

namespace zipper::internal {

inline constexpr int kMostColumns = 10000;
inline constexpr int kMostNesting = 32;
inline constexpr int64_t kMostValueBytes = int64_t{1} << 30;

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosPerDay = 86400 * kNanosPerSecond;

enum class Kind : uint8_t {
  kNull,
  kBool,
  kInteger,
  kFloat,
  kDecimal,
  kDate,
  kTimeOfDay,
  kTimestamp,
  kDuration,
  kInterval,
  kText,
  kBinary,
  kList,  // and a map, which is a list of structs
  kStruct,
  // Encodings of another type, which only input has.
  kDictionary,
  kRunEnd,
};

// Where the bytes of a text, or the items of a list, are found.
enum class Extent : uint8_t { kFixed, kOffsets, kViews };

struct ColumnType {
  // Throws for a type that is not supported, naming `column`.
  static ColumnType Parse(const ArrowSchema& schema, const std::string& column, int depth = 0);
  static ColumnType Parse(const Field& field, int depth = 0);

  void RequireSupported() const;
  // The type of the values, under any dictionary or run-end encoding.
  const ColumnType& Decoded() const;
  // The same, in its public form.
  Type ToPublic() const;
  // For messages: "int64", "list<text>".
  std::string Describe() const;

  bool IsBytes() const { return kind == Kind::kText || kind == Kind::kBinary; }
  bool IsNested() const { return kind == Kind::kList || kind == Kind::kStruct; }
  bool IsMap() const { return format == "+m"; }
  bool IsUuid() const { return format == "w:16" && metadata.contains("arrow.uuid"); }
  bool HasFloat() const;
  // Whether a row holds it as a TextCell.
  bool InTextCell() const;
  // The bytes that it takes in a row.
  int CellBytes() const;

  std::string name = {};
  // Why a column of an input cannot be read. It is of kind kNull, and may be ignored.
  std::string unsupported = {};
  std::string format = {};
  std::string metadata = {};
  Kind kind = Kind::kNull;
  Extent extent = Extent::kFixed;
  // Bytes in a value or, where there are offsets, in one of those. For a fixed list, its items.
  int width = 0;
  bool is_signed = true;
  int precision = 0;
  int scale = 0;
  int64_t unit_nanos = 1;  // of a date, time, timestamp or duration
  std::string timezone = {};
  // A dictionary has its values here, and a run-end encoding its run ends and its values.
  std::vector<ColumnType> children = {};
};

// The columns of a batch's schema.
std::vector<ColumnType> ParseColumns(const ArrowSchema& schema);

}  // namespace zipper::internal

#endif  // ZIPPER_COLUMN_TYPE_H_
