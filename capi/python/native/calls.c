/* The writes and the reads, by name. */
#include "native.h"

typedef struct ArrowArrayStream Stream;

/* A call by its name. One of the functions is set. */
struct Call {
  const char* name;
  zipper_status (*write_rows)(zipper_table*, Stream*, const zipper_options*, zipper_report**,
                              zipper_error**);
  zipper_status (*write)(zipper_table*, const zipper_options*, zipper_report**, zipper_error**);
  zipper_status (*read_rows)(const zipper_table*, Stream*, const zipper_options*, zipper_result**,
                             zipper_error**);
  zipper_status (*read)(const zipper_table*, const zipper_options*, zipper_result**,
                        zipper_error**);
  zipper_status (*inspect)(Stream*, const zipper_options*, zipper_result**, zipper_error**);
  zipper_status (*stats)(const zipper_table*, const zipper_options*, zipper_stats**,
                         zipper_error**);
  zipper_status (*verify)(const zipper_table*, const zipper_options*, zipper_error**);
  zipper_status (*plan_rows)(const zipper_table*, int32_t, Stream*, const zipper_options*, char**,
                             size_t*, zipper_error**);
  zipper_status (*plan)(const zipper_table*, int32_t, const zipper_options*, char**, size_t*,
                        zipper_error**);
};

static const struct Call calls[] = {
    {"merge", .write_rows = zipper_table_merge},
    {"init", .write_rows = zipper_table_init},
    {"repair", .write_rows = zipper_table_repair},
    {"adopt", .write_rows = zipper_table_adopt},
    {"erase", .write_rows = zipper_table_erase},
    {"rollback", .write = zipper_table_rollback},
    {"retract", .write = zipper_table_retract},
    {"undo", .write = zipper_table_undo},
    {"alter", .write = zipper_table_alter},
    {"compact", .write = zipper_table_compact},
    {"expire", .write = zipper_table_expire},
    {"archive", .write = zipper_table_archive},
    {"history", .read = zipper_table_history},
    {"as_of", .read = zipper_table_as_of},
    {"current", .read = zipper_table_current},
    {"changes", .read = zipper_table_changes},
    {"log", .read = zipper_table_log},
    {"lookup", .read_rows = zipper_table_lookup},
    {"buckets_of", .read_rows = zipper_table_buckets_of},
    {"diagnose", .inspect = zipper_diagnose},
    {"stats", .stats = zipper_table_stats},
    {"verify", .verify = zipper_table_verify},
    {"plan_merge", .plan_rows = zipper_table_plan_merge},
    {"plan_rollback", .plan = zipper_table_plan_rollback},
};

static const struct Call* find_call(const char* name) {
  for (size_t i = 0; i < sizeof calls / sizeof *calls; ++i) {
    if (strcmp(calls[i].name, name) == 0) return &calls[i];
  }
  refuse(ZIPPER_INVALID_ARGUMENT, "there is no call named %s", name);
  return nullptr;
}

/* What a call gave. At most one of the pointers is set. */
struct Output {
  zipper_report* report;
  zipper_result* result;
  zipper_stats* stats;
  char* plan;
  size_t plan_size;
};

/* Ends the call, and takes over its output. */
static PyObject* take_output(struct Running* running, const struct Output* out) {
  if (!end_call(running)) {
    zipper_report_free(out->report);
    zipper_result_free(out->result);
    zipper_stats_free(out->stats);
    zipper_string_free(out->plan);
    return nullptr;
  }
  if (out->report) return take_report(out->report);
  if (out->result) return take_result(out->result);
  if (out->stats) return take_stats(out->stats);
  if (out->plan) return take_bytes(out->plan, out->plan_size);
  return Py_NewRef(Py_None);
}

PyObject* run_call(PyObject* Py_UNUSED(module), PyObject* args) {
  const char* name = nullptr;
  PyObject *handle = nullptr, *rows = nullptr, *dict = nullptr;
  int bucket = 0;
  if (!PyArg_ParseTuple(args, "sOOO!|i", &name, &handle, &rows, &PyDict_Type, &dict, &bucket)) {
    return nullptr;
  }
  const struct Call* call = find_call(name);
  if (!call) return nullptr;
  zipper_table* table = call->inspect ? nullptr : borrow_table(handle);
  if (!call->inspect && !table) return nullptr;
  zipper_options* options = make_options(dict);
  if (!options) return nullptr;
  Stream stream = {};
  if (rows != Py_None && !take_stream(rows, &stream)) {
    discard_options(options);
    return nullptr;
  }

  struct Output out = {};
  struct Running running;
  zipper_error** error = &running.error;
  begin_call(&running, table);
  if (call->write_rows) call->write_rows(table, &stream, options, &out.report, error);
  if (call->write) call->write(table, options, &out.report, error);
  if (call->read_rows) call->read_rows(table, &stream, options, &out.result, error);
  if (call->read) call->read(table, options, &out.result, error);
  if (call->inspect) call->inspect(&stream, options, &out.result, error);
  if (call->stats) call->stats(table, options, &out.stats, error);
  if (call->verify) call->verify(table, options, error);
  if (call->plan_rows)
    call->plan_rows(table, bucket, &stream, options, &out.plan, &out.plan_size, error);
  if (call->plan) call->plan(table, bucket, options, &out.plan, &out.plan_size, error);
  zipper_options_free(options);
  return take_output(&running, &out);
}

PyObject* publish(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject *handle = nullptr, *tuple = nullptr;
  if (!PyArg_ParseTuple(args, "OO!", &handle, &PyTuple_Type, &tuple)) return nullptr;
  zipper_table* table = borrow_table(handle);
  if (!table) return nullptr;
  const size_t count = (size_t)PyTuple_Size(tuple);
  const char** plans = calloc(count + 1, sizeof *plans);
  size_t* sizes = calloc(count + 1, sizeof *sizes);
  bool ok = plans && sizes;
  if (!ok) PyErr_NoMemory();
  for (size_t i = 0; ok && i < count; ++i) {
    PyObject* plan = PyTuple_GetItem(tuple, (Py_ssize_t)i);
    if (PyBytes_Check(plan)) {
      plans[i] = PyBytes_AsString(plan);
      sizes[i] = (size_t)PyBytes_Size(plan);
    } else {
      ok = refuse(ZIPPER_INVALID_ARGUMENT, "publish: a plan must be bytes, found %.80R", plan);
    }
  }
  PyObject* report = nullptr;
  if (ok) {
    struct Output out = {};
    struct Running running;
    begin_call(&running, table);
    zipper_table_publish(table, plans, sizes, count, &out.report, &running.error);
    report = take_output(&running, &out);
  }
  free(sizes);
  free(plans);
  return report;
}
