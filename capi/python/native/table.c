/* Tables in capsules: making, opening, copying and closing them, and what they are made of. */
#include "native.h"

static const char table_capsule[] = "zipper.table";

static void drop_table(PyObject* capsule) {
  zipper_table_free(PyCapsule_GetPointer(capsule, table_capsule));
}

zipper_table* borrow_table(PyObject* capsule) {
  zipper_table* table = PyCapsule_GetPointer(capsule, table_capsule);
  return table && may_call(table) ? table : nullptr;
}

/* Ends the call that made `table`, and takes it over. */
static PyObject* take_table(struct Running* call, zipper_table* table) {
  if (table) zipper_table_set_keep_going(table, keep_going, nullptr, &call->error);
  PyObject* capsule = end_call(call) ? PyCapsule_New(table, table_capsule, drop_table) : nullptr;
  if (!capsule) zipper_table_free(table);
  return capsule;
}

PyObject* create_table(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject *columns = nullptr, *dict = nullptr;
  const char* path = nullptr;
  if (!PyArg_ParseTuple(args, "OO!|y", &columns, &PyDict_Type, &dict, &path)) return nullptr;
  const struct ArrowSchema* schema = borrow_schema(columns);
  zipper_options* options = schema ? make_options(dict) : nullptr;
  if (!options) return nullptr;
  zipper_table* table = nullptr;
  struct Running call;
  begin_call(&call, nullptr);
  if (path) zipper_options_set_string(options, "path", path, nullptr);
  zipper_table_create(schema, options, &table, &call.error);
  zipper_options_free(options);
  return take_table(&call, table);
}

PyObject* open_table(PyObject* Py_UNUSED(module), PyObject* args) {
  const char* path = nullptr;
  PyObject* dict = nullptr;
  if (!PyArg_ParseTuple(args, "yO!", &path, &PyDict_Type, &dict)) return nullptr;
  zipper_options* options = make_options(dict);
  if (!options) return nullptr;
  zipper_table* table = nullptr;
  struct Running call;
  begin_call(&call, nullptr);
  zipper_table_open(path, options, &table, &call.error);
  zipper_options_free(options);
  return take_table(&call, table);
}

PyObject* save_table(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject* handle = nullptr;
  const char* path = nullptr;
  if (!PyArg_ParseTuple(args, "Oy", &handle, &path)) return nullptr;
  const zipper_table* table = borrow_table(handle);
  if (!table) return nullptr;
  struct Running call;
  begin_call(&call, table);
  zipper_table_save(table, path, &call.error);
  return end_call(&call) ? Py_NewRef(Py_None) : nullptr;
}

PyObject* recover(PyObject* Py_UNUSED(module), PyObject* args) {
  const char *path = nullptr, *to = nullptr;
  if (!PyArg_ParseTuple(args, "yy", &path, &to)) return nullptr;
  int64_t commit = 0;
  struct Running call;
  begin_call(&call, nullptr);
  zipper_recover(path, to, &commit, &call.error);
  return end_call(&call) ? PyLong_FromLongLong(commit) : nullptr;
}

PyObject* close_table(PyObject* Py_UNUSED(module), PyObject* handle) {
  zipper_table* table = borrow_table(handle);
  if (!table) return nullptr;
  struct Running call;
  begin_call(&call, table);
  zipper_table_close(table);
  return end_call(&call) ? Py_NewRef(Py_None) : nullptr;
}

PyObject* table_option(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject* handle = nullptr;
  const char* name = nullptr;
  Py_ssize_t index = 0;
  if (!PyArg_ParseTuple(args, "Osn", &handle, &name, &index)) return nullptr;
  const zipper_table* table = borrow_table(handle);
  if (!table) return nullptr;
  char* text = nullptr;
  struct Running call;
  begin_call(&call, table);
  zipper_table_option(table, name, (size_t)index, &text, &call.error);
  if (end_call(&call)) return text ? take_bytes(text, strlen(text)) : Py_NewRef(Py_None);
  zipper_string_free(text);
  return nullptr;
}

PyObject* table_schema(PyObject* Py_UNUSED(module), PyObject* handle) {
  const zipper_table* table = borrow_table(handle);
  struct ArrowSchema* schema = nullptr;
  PyObject* capsule = table ? new_schema_capsule(&schema) : nullptr;
  if (!capsule) return nullptr;
  struct Running call;
  begin_call(&call, table);
  zipper_table_schema(table, schema, &call.error);
  if (!end_call(&call)) Py_CLEAR(capsule);
  return capsule;
}
