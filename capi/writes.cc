// The calls that change a table, or plan to. One that takes rows first wraps them in a Source,
// which releases the stream on every way out.
#include <memory>
#include <type_traits>

#include "handles.h"
#include "option_reader.h"

using zipper::Source;
using zipper::capi::Guard;
using zipper::capi::NotNull;
using zipper::capi::ReadInto;
using zipper::capi::Required;
using zipper::capi::Set;

namespace {

// Nothing may fail once the write has committed, so the report is allocated before it.
template <typename Call>
absl::Status Write(zipper_table* table, zipper_report** report, const Call& call) {
  static_assert(std::is_nothrow_move_assignable_v<zipper::MergeReport>);
  ZIPPER_CAPI_TRY(NotNull({{"table", table}}));
  auto handle = report == nullptr ? nullptr : std::make_unique<zipper_report>();
  absl::StatusOr<zipper::MergeReport> outcome = call();
  if (outcome.ok() && handle != nullptr) {
    handle->value = *std::move(outcome);
    *report = handle.release();
    return absl::OkStatus();
  }
  return outcome.status();
}

// A write that takes rows and one struct of options.
template <typename Options>
zipper_status WriteRows(const char* name,
                        absl::StatusOr<zipper::MergeReport> (zipper::ZipperTable::*method)(
                            const Source&, const Options&),
                        zipper_table* table, ArrowArrayStream* rows, const zipper_options* options,
                        zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    const Source source = Source::Once(rows);
    Options how;
    ZIPPER_CAPI_TRY(ReadInto(name, options, how));
    return Write(table, report, [&] { return (table->value.*method)(source, how); });
  });
}

absl::Status HandOverPlan(const absl::StatusOr<std::string>& outcome, char** plan, size_t* size) {
  if (!outcome.ok()) return outcome.status();
  *plan = zipper::capi::CopyString(*outcome);
  *size = outcome->size();
  return absl::OkStatus();
}

}  // namespace

zipper_status zipper_table_merge(zipper_table* table, ArrowArrayStream* rows,
                                 const zipper_options* options, zipper_report** report,
                                 zipper_error** error) {
  return WriteRows("merge", &zipper::ZipperTable::Merge, table, rows, options, report, error);
}

zipper_status zipper_table_init(zipper_table* table, ArrowArrayStream* rows,
                                const zipper_options* options, zipper_report** report,
                                zipper_error** error) {
  return WriteRows("init", &zipper::ZipperTable::Init, table, rows, options, report, error);
}

zipper_status zipper_table_repair(zipper_table* table, ArrowArrayStream* rows,
                                  const zipper_options* options, zipper_report** report,
                                  zipper_error** error) {
  return WriteRows("repair", &zipper::ZipperTable::Repair, table, rows, options, report, error);
}

zipper_status zipper_table_adopt(zipper_table* table, ArrowArrayStream* rows,
                                 const zipper_options* options, zipper_report** report,
                                 zipper_error** error) {
  return WriteRows("adopt", &zipper::ZipperTable::Adopt, table, rows, options, report, error);
}

zipper_status zipper_table_rollback(zipper_table* table, const zipper_options* options,
                                    zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    Required<zipper::Time> to{"to"};
    zipper::WriteOptions how;
    ZIPPER_CAPI_TRY(ReadInto("rollback", options, to, how));
    return Write(table, report, [&] { return table->value.Rollback(*to.value, how); });
  });
}

zipper_status zipper_table_retract(zipper_table* table, const zipper_options* options,
                                   zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    zipper::RetractOptions how;
    ZIPPER_CAPI_TRY(ReadInto("retract", options, how));
    return Write(table, report, [&] { return table->value.Retract(how); });
  });
}

zipper_status zipper_table_undo(zipper_table* table, const zipper_options* options,
                                zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    zipper::WriteOptions how;
    ZIPPER_CAPI_TRY(ReadInto("undo", options, how));
    return Write(table, report, [&] { return table->value.Undo(how); });
  });
}

zipper_status zipper_table_alter(zipper_table* table, const zipper_options* options,
                                 zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    zipper::AlterOptions how;
    ZIPPER_CAPI_TRY(ReadInto("alter", options, how));
    return Write(table, report, [&] { return table->value.Alter(how); });
  });
}

zipper_status zipper_table_compact(zipper_table* table, const zipper_options* options,
                                   zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    ZIPPER_CAPI_TRY(ReadInto("compact", options));
    return Write(table, report, [&] { return table->value.Compact(); });
  });
}

zipper_status zipper_table_expire(zipper_table* table, const zipper_options* options,
                                  zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    Required<int64_t> keep{"keep"};
    zipper::WriteOptions how;
    ZIPPER_CAPI_TRY(ReadInto("expire", options, keep, how));
    return Write(table, report, [&] { return table->value.Expire(*keep.value, how); });
  });
}

zipper_status zipper_table_archive(zipper_table* table, const zipper_options* options,
                                   zipper_report** report, zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    Required<zipper::Time> before{"before"};
    zipper::WriteOptions how;
    ZIPPER_CAPI_TRY(ReadInto("archive", options, before, how));
    return Write(table, report, [&] { return table->value.Archive(*before.value, how); });
  });
}

zipper_status zipper_table_erase(zipper_table* table, ArrowArrayStream* keys,
                                 const zipper_options* options, zipper_report** report,
                                 zipper_error** error) {
  return WriteRows("erase", &zipper::ZipperTable::Erase, table, keys, options, report, error);
}

zipper_status zipper_table_plan_merge(const zipper_table* table, int32_t bucket,
                                      ArrowArrayStream* rows, const zipper_options* options,
                                      char** plan, size_t* size, zipper_error** error) {
  Set(plan, nullptr);
  Set(size, size_t{0});
  return Guard(error, [&] {
    const Source source(rows);
    ZIPPER_CAPI_TRY(NotNull({{"table", table}, {"plan", plan}, {"size", size}}));
    zipper::MergeOptions how;
    zipper::PlanOptions whole;
    ZIPPER_CAPI_TRY(ReadInto("plan_merge", options, how, whole));
    return HandOverPlan(table->value.PlanMerge(bucket, source, how, whole), plan, size);
  });
}

zipper_status zipper_table_plan_rollback(const zipper_table* table, int32_t bucket,
                                         const zipper_options* options, char** plan, size_t* size,
                                         zipper_error** error) {
  Set(plan, nullptr);
  Set(size, size_t{0});
  return Guard(error, [&] {
    ZIPPER_CAPI_TRY(NotNull({{"table", table}, {"plan", plan}, {"size", size}}));
    Required<zipper::Time> to{"to"};
    zipper::WriteOptions how;
    ZIPPER_CAPI_TRY(ReadInto("plan_rollback", options, to, how));
    return HandOverPlan(table->value.PlanRollback(bucket, *to.value, how), plan, size);
  });
}

zipper_status zipper_table_publish(zipper_table* table, const char* const* plans,
                                   const size_t* sizes, size_t count, zipper_report** report,
                                   zipper_error** error) {
  Set(report, nullptr);
  return Guard(error, [&] {
    std::vector<std::string> copies;
    for (size_t i = 0; i < count; ++i) {
      ZIPPER_CAPI_TRY(NotNull({{"plans", plans}, {"sizes", sizes}}));
      ZIPPER_CAPI_TRY(NotNull({{"a plan", plans[i]}}));
      copies.emplace_back(plans[i], sizes[i]);
    }
    return Write(table, report, [&] { return table->value.Publish(copies); });
  });
}
