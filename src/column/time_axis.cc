#include "column/time_axis.h"

#include "absl/strings/numbers.h"
#include "base/error.h"
#include "base/text.h"

namespace zipper::internal {
namespace {

constexpr int64_t kLastDay = 2932896;  // 9999-12-31
constexpr int64_t kFirstDayOfLastYear = kLastDay - 364;

TimeReading Faulty(std::string_view cause, std::string_view remedy = {}) {
  return {.fault = {cause, remedy}};
}

std::string Spelled(const Time& time) {
  const auto* text = std::get_if<std::string>(&time.value());
  return text != nullptr ? Quoted(*text) : std::to_string(std::get<int64_t>(time.value()));
}

constexpr std::string_view kNumberForDate = "a number where a date or a timestamp is expected";
constexpr std::string_view kNumberRemedy =
    "Give it as text, such as '20220224', or make the table with time=\"int64\"";
constexpr std::string_view kNotAPosition =
    "a value that is not a 64-bit integer, which this table's times are";

}  // namespace

TimeAxis::TimeAxis(TimeKind kind, const std::string& timezone, std::optional<End> end,
                   const Time& open_end)
    : kind_(kind),
      timezone_(timezone),
      zone_(FindZone(timezone)),
      inclusive_(end ? *end == End::kInclusive : kind == TimeKind::kDate),
      limit_(kind == TimeKind::kInt64  ? INT64_MAX
             : kind == TimeKind::kDate ? kLastDay
                                       : kLastDay * kSecondsPerDay * kMicrosPerSecond) {
  if (!timezone.empty() && !zone_) {
    BadCall("timezone {} is not known: expected a name such as 'Asia/Shanghai', or '+08:00'",
            Quoted(timezone));
  }
  if (zone_ && kind == TimeKind::kInt64) BadCall("a table with time=\"int64\" takes no timezone");
  const auto* word = std::get_if<std::string>(&open_end.value());
  if (word != nullptr && *word == "null") return;
  if (word == nullptr || *word != "max") {
    limit_ = Parse(open_end, TimeUse::kRead, R"(open_end ("max", "null" or a time))").time;
    if (limit_ == INT64_MAX - 1) limit_ = INT64_MAX;  // reading moved it below never()
  }
  open_end_ = limit_;
}

Type TimeAxis::type() const {
  if (kind_ == TimeKind::kTimestamp) return Type::Timestamp(timezone_);
  return kind_ == TimeKind::kDate ? Type::Date() : Type::Int64();
}

std::string TimeAxis::Format(Tick tick) const {
  if (kind_ == TimeKind::kTimestamp) return FormatTimestamp(tick, 1000, timezone_);
  return kind_ == TimeKind::kDate ? FormatDate(tick) : std::to_string(tick);
}

Stamp TimeAxis::Parse(const Time& time, TimeUse use, std::string_view name) const {
  TimeReading reading;
  if (const auto* text = std::get_if<std::string>(&time.value())) {
    reading = FromText(*text, use);
  } else if (kind_ == TimeKind::kInt64) {
    reading = Bounded({std::get<int64_t>(time.value())}, use);
  } else {
    reading = Faulty(kNumberForDate, kNumberRemedy);
  }
  if (reading.is_null) reading.fault.cause = "empty";
  if (reading.fault.cause.empty()) return reading.stamp;
  BadCall("{} is {}: {}{}{}", name, reading.fault.cause, Spelled(time),
          reading.fault.remedy.empty() ? "" : ". ", reading.fault.remedy);
}

Tick TimeAxis::ParseCut(const Time& time, std::string_view name) const {
  const Stamp stamp = Parse(time, TimeUse::kWrite, name);
  if (stamp.kind != RankKind::kUnranked) {
    BadCall("{} has a time of day, and a date table can be cut only between days: {}", name,
            Spelled(time));
  }
  return stamp.time;
}

Period TimeAxis::ParsePeriod(const std::optional<Time>& start,
                             const std::optional<Time>& end) const {
  if (!start) BadCall("start is missing");
  return PeriodFrom(ParseCut(*start, "start"), end);
}

Period TimeAxis::ParsePeriodToRead(const std::optional<Time>& start,
                                   const std::optional<Time>& end) const {
  return PeriodFrom(start ? Parse(*start, TimeUse::kRead, "start").time : INT64_MIN, end);
}

Period TimeAxis::PeriodFrom(Tick start, const std::optional<Time>& end) const {
  const Tick last = end ? Parse(*end, TimeUse::kEnd, "end").time : never();
  const Tick stop = last != never() && inclusive_ ? last + 1 : last;
  if (stop <= start) {
    BadCall("the period from {} to {} is empty: this table's ends are {}", Format(start),
            Format(last), inclusive_ ? "inclusive" : "exclusive");
  }
  return {start, stop};
}

TimeReading TimeAxis::FromText(std::string_view text, TimeUse use) const {
  const size_t first = std::min(text.find_first_not_of(' '), text.size());
  if (first == text.size())
    return use == TimeUse::kEnd ? TimeReading{{never()}} : TimeReading{.is_null = true};
  if (kind_ == TimeKind::kInt64) {
    int64_t position = 0;
    return absl::SimpleAtoi({text.data(), text.size()}, &position) ? Bounded({position}, use)
                                                                   : Faulty(kNotAPosition);
  }
  if (use == TimeUse::kEnd && text.substr(first).starts_with("9999")) return {{never()}};
  const std::optional<Moment> moment = ParseMoment(text);
  return moment ? FromMoment(*moment, use) : Faulty(WhyNotAMoment(text));
}

TimeReading TimeAxis::FromCell(const Cell& cell, const uint8_t* row, TimeUse use) const {
  const ColumnType& type = cell.type;
  const uint8_t* value = row + cell.offset;
  if (cell.IsNull(row)) return FromText("", use);
  if (type.kind == Kind::kText) return FromText(TextCell::View(value), use);
  if (kind_ == TimeKind::kInt64) {
    if (type.kind != Kind::kInteger) return Faulty(kNotAPosition);
    const __int128 position = LoadInteger(value, type.width, type.is_signed);
    return position > INT64_MAX ? Faulty(kNotAPosition)
                                : Bounded({static_cast<int64_t>(position)}, use);
  }
  if (type.kind == Kind::kInteger) return Faulty(kNumberForDate, kNumberRemedy);
  if (type.kind != Kind::kDate && type.kind != Kind::kTimestamp) {
    return Faulty("the wrong type (expected a date, a timestamp or text)");
  }
  const int64_t count = type.width == 4 ? Load<int32_t>(value) : Load<int64_t>(value);
  if (kind_ == TimeKind::kDate && type.width == 4 && count >= 0 && count < kFirstDayOfLastYear) {
    return Bounded({count}, use);  // by far the most common case
  }
  if (use == TimeUse::kEnd && type.width == 4 && count >= kFirstDayOfLastYear) return {{never()}};
  std::optional<Moment> moment = Moment::FromCount(count, type.unit_nanos);
  if (!moment) {
    // Databases write "infinity" as the largest value of the type.
    if (count > 0 && use != TimeUse::kWrite) return Bounded({never()}, use);
    return Faulty("a time outside the years 1 to 9999");
  }
  moment->has_clock = type.kind == Kind::kTimestamp;
  moment->zoned = !type.timezone.empty();
  return FromMoment(*moment, use);
}

TimeReading TimeAxis::FromMoment(Moment moment, TimeUse use) const {
  if (use == TimeUse::kEnd && moment.seconds >= kFirstDayOfLastYear * kSecondsPerDay)
    return {{never()}};
  if (moment.zoned && !zone_) {
    return Faulty("a zoned time, whose local time would be a guess",
                  "Make the table with timezone= to accept it");
  }
  int64_t local = moment.seconds;
  if (moment.zoned) {
    local += zone_->At(absl::FromUnixSeconds(moment.seconds)).offset;
  } else if (zone_ && (moment.has_clock || kind_ == TimeKind::kTimestamp)) {
    const LocalTime converted = ToUtc(local, *zone_);
    if (!converted.unique && kind_ == TimeKind::kTimestamp) {
      return Faulty("a local time that daylight saving skips or repeats",
                    "Give it with its offset");
    }
    moment.seconds = converted.seconds;
  }
  const int64_t micros = moment.seconds * kMicrosPerSecond + moment.nanos / 1000;
  if (kind_ == TimeKind::kTimestamp) return Bounded({micros}, use);
  const Tick day = FloorDivide(local, kSecondsPerDay);
  return Bounded(moment.has_clock ? Stamp{day, micros, RankKind::kClock} : Stamp{day}, use);
}

TimeReading TimeAxis::Bounded(Stamp stamp, TimeUse use) const {
  // Results use the least value for a null.
  if (stamp.time == INT64_MIN) return Faulty("the least 64-bit integer, which is not a time");
  if (use == TimeUse::kRead) return {{std::min(stamp.time, never() - 1), stamp.rank, stamp.kind}};
  if (stamp.time < limit_) return {stamp};
  return use == TimeUse::kEnd ? TimeReading{{never()}}
                              : Faulty("a time at or past the table's open end");
}

}  // namespace zipper::internal
