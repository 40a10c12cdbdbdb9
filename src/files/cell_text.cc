#include "files/cell_text.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/util/float16.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "files/error.h"
#include "files/json.h"

namespace zipper::files {
namespace {

using Column = std::shared_ptr<arrow::Array>;

constexpr int64_t kSecondsPerDay = 86400;

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

int64_t PerSecond(arrow::TimeUnit::type unit) {
  constexpr int64_t kCounts[] = {1, 1000, 1'000'000, 1'000'000'000};
  return kCounts[unit];
}

template <typename Value>
void AppendNumber(Value value, std::string& out) {
  if constexpr (std::is_floating_point_v<Value>) {
    // Java's spellings, which Hive, Spark and DuckDB all read.
    if (!std::isfinite(value)) {
      out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
      return;
    }
    if (value == 0 && std::signbit(value)) {
      out += "-0.0";  // JSON's readers take -0 for an integer, and lose its sign
      return;
    }
  }
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof(digits), value).ptr - digits);
}

void AppendPair(char before, unsigned value, std::string& out) {
  const char text[] = {before, static_cast<char>('0' + value / 10),
                       static_cast<char>('0' + value % 10)};
  out.append(text, sizeof(text));
}

void AppendDate(int64_t days, std::string& out) {
  // std::chrono is much the faster, but its years have 16 bits.
  constexpr int64_t kYear1000 = -354285;
  constexpr int64_t kYear10000 = 2932897;
  if (days < kYear1000 || days >= kYear10000) {
    const absl::CivilDay date = absl::CivilDay(1970) + days;
    absl::StrAppend(&out, absl::Dec(date.year(), absl::kZeroPad4));
    AppendPair('-', date.month(), out);
    return AppendPair('-', date.day(), out);
  }
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  AppendNumber(static_cast<int>(date.year()), out);
  AppendPair('-', static_cast<unsigned>(date.month()), out);
  AppendPair('-', static_cast<unsigned>(date.day()), out);
}

void AppendClock(int64_t count, int64_t per_second, std::string& out) {
  const int64_t seconds = count / per_second;
  absl::StrAppend(&out, absl::Dec(seconds / 3600, absl::kZeroPad2));
  AppendPair(':', seconds / 60 % 60, out);
  AppendPair(':', seconds % 60, out);
  if (count % per_second == 0) return;
  const size_t point = out.size();
  AppendNumber(per_second + count % per_second, out);  // its leading 1 keeps the zeros after it
  out[point] = '.';
  out.resize(out.find_last_not_of('0') + 1);
}

absl::TimeZone ZoneNamed(const std::string& name) {
  absl::TimeZone zone;  // UTC, if the name is not known
  if (absl::Time midnight; absl::ParseTime("%Ez", name, &midnight, nullptr)) {
    return absl::FixedTimeZone(static_cast<int>(-absl::ToUnixSeconds(midnight)));
  }
  absl::LoadTimeZone(name, &zone);
  return zone;
}

template <typename Value, typename Append>
CellWriter Each(const Column& column, const Append& append) {
  return [column, append, values = column->data()->GetValues<Value>(1)](
             int64_t row, std::string& out) { append(values[row], out); };
}

template <typename Value>
CellWriter Numbers(const Column& column) {
  return Each<Value>(column, &AppendNumber<Value>);
}

template <typename Value>
CellWriter Clocks(const Column& column) {
  const int64_t per_second = PerSecond(static_cast<const arrow::TimeType&>(*column->type()).unit());
  return Each<Value>(column,
                     [=](int64_t count, std::string& out) { AppendClock(count, per_second, out); });
}

CellWriter Timestamps(const Column& column) {
  const auto& type = static_cast<const arrow::TimestampType&>(*column->type());
  const bool zoned = !type.timezone().empty();
  return Each<int64_t>(column, [per_second = PerSecond(type.unit()), zoned,
                                zone = zoned ? ZoneNamed(type.timezone()) : absl::UTCTimeZone()](
                                   int64_t count, std::string& out) {
    const int64_t utc = FloorDivide(count, per_second);
    const int64_t fraction = (count % per_second + per_second) % per_second;
    const int offset = zoned ? zone.At(absl::FromUnixSeconds(utc)).offset : 0;
    const int64_t days = FloorDivide(utc + offset, kSecondsPerDay);
    AppendDate(days, out);
    out += ' ';
    AppendClock((utc + offset - days * kSecondsPerDay) * per_second + fraction, per_second, out);
    if (!zoned) return;
    AppendPair(offset < 0 ? '-' : '+', std::abs(offset) / 3600, out);
    AppendPair(':', std::abs(offset) / 60 % 60, out);
    if (offset % 60 != 0) AppendPair(':', std::abs(offset) % 60, out);
  });
}

template <typename Array, typename Append>
CellWriter As(const Column& column, const Append& append) {
  return [array = std::static_pointer_cast<Array>(column), append](int64_t row, std::string& out) {
    append(*array, row, out);
  };
}

constexpr auto kAsIs = [](const auto& array, int64_t row, std::string& out) {
  out += array.GetView(row);
};
constexpr auto kBase64 = [](const auto& array, int64_t row, std::string& out) {
  out += absl::Base64Escape(array.GetView(row));
};
constexpr auto kUuid = [](const auto& array, int64_t row, std::string& out) {
  std::string hex = absl::BytesToHexString(array.GetView(row));
  for (const int dash : {8, 13, 18, 23}) hex.insert(dash, 1, '-');
  out += hex;
};
constexpr auto kDecimal = [](const auto& array, int64_t row, std::string& out) {
  out += array.FormatValue(row);
};

template <typename Array>
CellWriter Lists(const Column& column) {
  return As<Array>(column, [item = JsonWriterFor(static_cast<const Array&>(*column).values())](
                               const Array& lists, int64_t row, std::string& out) {
    out += '[';
    for (int64_t i = 0; i < lists.value_length(row); ++i) {
      if (i > 0) out += ',';
      item(lists.value_offset(row) + i, out);
    }
    out += ']';
  });
}

CellWriter Objects(const arrow::FieldVector& fields, const arrow::ArrayVector& columns) {
  std::vector<std::pair<std::string, CellWriter>> members;
  members.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    members.emplace_back(JsonMemberStart(fields[i]->name(), i == 0), JsonWriterFor(columns[i]));
  }
  return [members](int64_t row, std::string& out) {
    if (members.empty()) out += '{';
    for (const auto& [start, value] : members) value(row, out += start);
    out += '}';
  };
}

}  // namespace

CellWriter TextWriterFor(const Column& column) {
  switch (column->type_id()) {
    case arrow::Type::NA:
      return [](int64_t, std::string&) {};
    case arrow::Type::BOOL:
      return As<arrow::BooleanArray>(column, [](const auto& array, int64_t row, std::string& out) {
        out += array.Value(row) ? "true" : "false";
      });
    case arrow::Type::INT8:
      return Numbers<int8_t>(column);
    case arrow::Type::INT16:
      return Numbers<int16_t>(column);
    case arrow::Type::INT32:
      return Numbers<int32_t>(column);
    case arrow::Type::INT64:
    case arrow::Type::DURATION:
      return Numbers<int64_t>(column);
    case arrow::Type::UINT8:
      return Numbers<uint8_t>(column);
    case arrow::Type::UINT16:
      return Numbers<uint16_t>(column);
    case arrow::Type::UINT32:
      return Numbers<uint32_t>(column);
    case arrow::Type::UINT64:
      return Numbers<uint64_t>(column);
    case arrow::Type::HALF_FLOAT:
      return Each<uint16_t>(column, [](uint16_t bits, std::string& out) {
        AppendNumber(arrow::util::Float16::FromBits(bits).ToFloat(), out);
      });
    case arrow::Type::FLOAT:
      return Numbers<float>(column);
    case arrow::Type::DOUBLE:
      return Numbers<double>(column);
    case arrow::Type::DECIMAL32:
      return As<arrow::Decimal32Array>(column, kDecimal);
    case arrow::Type::DECIMAL64:
      return As<arrow::Decimal64Array>(column, kDecimal);
    case arrow::Type::DECIMAL128:
      return As<arrow::Decimal128Array>(column, kDecimal);
    case arrow::Type::DECIMAL256:
      return As<arrow::Decimal256Array>(column, kDecimal);
    case arrow::Type::STRING:
      return As<arrow::StringArray>(column, kAsIs);
    case arrow::Type::LARGE_STRING:
      return As<arrow::LargeStringArray>(column, kAsIs);
    case arrow::Type::STRING_VIEW:
      return As<arrow::StringViewArray>(column, kAsIs);
    case arrow::Type::BINARY:
      return As<arrow::BinaryArray>(column, kBase64);
    case arrow::Type::LARGE_BINARY:
      return As<arrow::LargeBinaryArray>(column, kBase64);
    case arrow::Type::BINARY_VIEW:
      return As<arrow::BinaryViewArray>(column, kBase64);
    case arrow::Type::FIXED_SIZE_BINARY:
      return As<arrow::FixedSizeBinaryArray>(column, kBase64);
    case arrow::Type::DATE32:
      return Each<int32_t>(column, &AppendDate);
    case arrow::Type::DATE64:
      return Each<int64_t>(column, [](int64_t millis, std::string& out) {
        AppendDate(FloorDivide(millis, 1000 * kSecondsPerDay), out);
      });
    case arrow::Type::TIME32:
      return Clocks<int32_t>(column);
    case arrow::Type::TIME64:
      return Clocks<int64_t>(column);
    case arrow::Type::TIMESTAMP:
      return Timestamps(column);
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      return Lists<arrow::ListArray>(column);
    case arrow::Type::LARGE_LIST:
      return Lists<arrow::LargeListArray>(column);
    case arrow::Type::LIST_VIEW:
      return Lists<arrow::ListViewArray>(column);
    case arrow::Type::LARGE_LIST_VIEW:
      return Lists<arrow::LargeListViewArray>(column);
    case arrow::Type::FIXED_SIZE_LIST:
      return Lists<arrow::FixedSizeListArray>(column);
    case arrow::Type::STRUCT:
      return Objects(column->type()->fields(),
                     static_cast<const arrow::StructArray&>(*column).fields());
    case arrow::Type::DICTIONARY:
      return As<arrow::DictionaryArray>(
          column,
          [value = TextWriterFor(static_cast<const arrow::DictionaryArray&>(*column).dictionary())](
              const auto& array, int64_t row, std::string& out) {
            value(array.GetValueIndex(row), out);
          });
    case arrow::Type::EXTENSION: {
      const auto& array = static_cast<const arrow::ExtensionArray&>(*column);
      return array.extension_type()->extension_name() == "arrow.uuid"
                 ? As<arrow::FixedSizeBinaryArray>(array.storage(), kUuid)
                 : TextWriterFor(array.storage());
    }
    default:
      Refuse("the type {} has no spelling as text", Printable(column->type()->ToString()));
  }
}

CellWriter JsonWriterFor(const Column& column) {
  const arrow::Type::type id = column->type_id();
  // Decimals go as strings, since most readers round a JSON number to a double.
  const bool bare = id == arrow::Type::BOOL || arrow::is_integer(id) || arrow::is_floating(id) ||
                    id == arrow::Type::DURATION || arrow::is_nested(id);
  return [column, text = TextWriterFor(column), bare, is_float = arrow::is_floating(id)](
             int64_t row, std::string& out) {
    if (column->IsNull(row)) {
      out += "null";
      return;
    }
    const size_t start = out.size();
    text(row, out);
    if (bare && (!is_float || out.back() <= '9')) return;  // JSON has no NaN or Infinity
    const std::string value = out.substr(start);
    out.resize(start);
    AppendJsonString(value, out);
  };
}

CellWriter JsonWriterFor(const arrow::RecordBatch& batch) {
  return Objects(batch.schema()->fields(), batch.columns());
}

}  // namespace zipper::files
