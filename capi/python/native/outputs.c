/* What calls give back: reports and stats as plain values, and results in capsules. */
#include "native.h"

static const char result_capsule[] = "zipper.result";

static void drop_result(PyObject* capsule) {
  zipper_result_free(PyCapsule_GetPointer(capsule, result_capsule));
}

static PyObject* take_text(char* text) {
  PyObject* decoded = decode(text);
  zipper_string_free(text);
  return decoded;
}

static PyObject* bad_rows(const zipper_report* report) {
  const size_t count = zipper_report_num_bad_rows(report);
  PyObject* rows = PyList_New((Py_ssize_t)count);
  for (size_t i = 0; rows && i < count; ++i) {
    int64_t row = 0;
    const char* texts[3];
    zipper_report_bad_row(report, i, &row, &texts[0], &texts[1], &texts[2], nullptr);
    PyObject* item = Py_BuildValue("Lyyy", (long long)row, texts[0], texts[1], texts[2]);
    if (!item || PyList_SetItem(rows, (Py_ssize_t)i, item) < 0) Py_CLEAR(rows);
  }
  return rows;
}

static Py_ssize_t number_of_counts(void) {
  size_t count = 0;
  while (zipper_report_count_name(count)) ++count;
  return (Py_ssize_t)count;
}

PyObject* take_report(zipper_report* report) {
  const Py_ssize_t size = number_of_counts();
  PyObject* counts = PyList_New(size);
  for (Py_ssize_t i = 0; counts && i < size; ++i) {
    PyObject* count = PyLong_FromLongLong(zipper_report_count_at(report, (size_t)i));
    if (!count || PyList_SetItem(counts, i, count) < 0) Py_CLEAR(counts);
  }
  PyObject* rows = counts ? bad_rows(report) : nullptr;
  PyObject* dry_run = zipper_report_dry_run(report) ? Py_True : Py_False;
  PyObject* already_done = zipper_report_already_done(report) ? Py_True : Py_False;
  PyObject* contents = rows ? PyTuple_Pack(4, counts, dry_run, already_done, rows) : nullptr;
  Py_XDECREF(rows);
  Py_XDECREF(counts);
  zipper_report_free(report);
  return contents;
}

PyObject* take_result(zipper_result* result) {
  PyObject* capsule = PyCapsule_New(result, result_capsule, drop_result);
  if (!capsule) zipper_result_free(result);
  return capsule;
}

/* Takes over `value`, which is nullptr if it could not be made. */
static bool put(PyObject* dict, const char* name, PyObject* value) {
  const bool ok = value && PyDict_SetItemString(dict, name, value) == 0;
  Py_XDECREF(value);
  return ok;
}

PyObject* take_stats(zipper_stats* stats) {
  zipper_result* columns = nullptr;
  zipper_error* error = nullptr;
  PyObject* dict = PyDict_New();
  if (dict) zipper_stats_columns(stats, &columns, &error);
  bool ok = dict && check(error) && put(dict, "columns", take_result(columns)) &&
            put(dict, "saving", PyFloat_FromDouble(zipper_stats_saving(stats)));
  for (size_t i = 0; ok && zipper_stats_count_name(i); ++i) {
    const char* name = zipper_stats_count_name(i);
    ok = put(dict, name, PyLong_FromLongLong(zipper_stats_count(stats, name)));
  }
  zipper_stats_free(stats);
  if (!ok) Py_CLEAR(dict);
  return dict;
}

PyObject* take_bytes(char* bytes, size_t size) {
  PyObject* copy = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
  zipper_string_free(bytes);
  return copy;
}

PyObject* result_schema(PyObject* Py_UNUSED(module), PyObject* handle) {
  const zipper_result* result = PyCapsule_GetPointer(handle, result_capsule);
  struct ArrowSchema* schema = nullptr;
  PyObject* capsule = result ? new_schema_capsule(&schema) : nullptr;
  zipper_error* error = nullptr;
  if (capsule) zipper_result_schema(result, schema, &error);
  if (!check(error)) Py_CLEAR(capsule);
  return capsule;
}

PyObject* result_stream(PyObject* Py_UNUSED(module), PyObject* handle) {
  const zipper_result* result = PyCapsule_GetPointer(handle, result_capsule);
  struct ArrowArrayStream* stream = nullptr;
  PyObject* capsule = result ? new_stream_capsule(&stream) : nullptr;
  if (!capsule) return nullptr;
  zipper_error* error = nullptr;
  PyThreadState* thread = PyEval_SaveThread();
  zipper_result_export(result, stream, &error);
  PyEval_RestoreThread(thread);
  if (!check(error)) Py_CLEAR(capsule);
  return capsule;
}

PyObject* result_rows(PyObject* Py_UNUSED(module), PyObject* handle) {
  const zipper_result* result = PyCapsule_GetPointer(handle, result_capsule);
  return result ? PyLong_FromLongLong(zipper_result_num_rows(result)) : nullptr;
}

PyObject* result_text(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject* handle = nullptr;
  long long max_rows = 0;
  if (!PyArg_ParseTuple(args, "OL", &handle, &max_rows)) return nullptr;
  const zipper_result* result = PyCapsule_GetPointer(handle, result_capsule);
  if (!result) return nullptr;
  char* text = nullptr;
  zipper_error* error = nullptr;
  PyThreadState* thread = PyEval_SaveThread();
  zipper_result_to_string(result, max_rows, &text, &error);
  PyEval_RestoreThread(thread);
  return check(error) ? take_text(text) : nullptr;
}

PyObject* count_names(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(args)) {
  const Py_ssize_t size = number_of_counts();
  PyObject* names = PyList_New(size);
  for (Py_ssize_t i = 0; names && i < size; ++i) {
    PyObject* name = PyUnicode_InternFromString(zipper_report_count_name((size_t)i));
    if (!name || PyList_SetItem(names, i, name) < 0) Py_CLEAR(names);
  }
  return names;
}
