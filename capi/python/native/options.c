/* Passes each Python value to the setter for its type. The library checks whether it fits. */
#include "native.h"

/* Adds one name to a list or, with a `key`, to pairs. */
static bool add_name(zipper_options* options, const char* name, const char* key, PyObject* item) {
  const char* text = encode(item, name);
  if (!text) return false;
  zipper_error* error = nullptr;
  if (key) {
    zipper_options_add_pair(options, name, key, text, &error);
  } else {
    zipper_options_append(options, name, text, &error);
  }
  return check(error);
}

static bool add_names(zipper_options* options, const char* name, const char* key, PyObject* names) {
  if (PyUnicode_Check(names)) return add_name(options, name, key, names);
  PyObject* iterator = PyBytes_Check(names) ? nullptr : PyObject_GetIter(names);
  if (!iterator) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError)) return false;
    return refuse(ZIPPER_INVALID_ARGUMENT, "option \"%s\" cannot take %.80R", name, names);
  }
  bool ok = true;
  bool empty = true;
  for (PyObject* item; ok && (item = PyIter_Next(iterator)); empty = false) {
    ok = add_name(options, name, key, item);
    Py_DECREF(item);
  }
  Py_DECREF(iterator);
  if (!ok || PyErr_Occurred()) return false;
  zipper_error* error = nullptr;
  if (empty && key) zipper_options_add_pair(options, name, key, nullptr, &error);
  return check(error);
}

static bool add_pairs(zipper_options* options, const char* name, PyObject* mapping) {
  PyObject* items = PyMapping_Items(mapping);
  if (!items) return false;
  bool ok = true;
  for (Py_ssize_t i = 0; ok && i < PyList_Size(items); ++i) {
    PyObject* pair = PyList_GetItem(items, i);
    PyObject* names = PyTuple_GetItem(pair, 1);
    const char* key = names ? encode(PyTuple_GetItem(pair, 0), name) : nullptr;
    ok = key && add_names(options, name, key, names);
  }
  Py_DECREF(items);
  return ok;
}

static bool set_list(zipper_options* options, const char* name, PyObject* value) {
  zipper_error* error = nullptr;
  zipper_options_set_empty(options, name, &error);
  if (!check(error)) return false;
  const bool plain = PyList_Check(value) || PyTuple_Check(value);
  if (!plain && PyObject_HasAttrString(value, "items")) return add_pairs(options, name, value);
  return add_names(options, name, nullptr, value);
}

static bool set_option(zipper_options* options, const char* name, PyObject* value, bool unwrap) {
  zipper_error* error = nullptr;
  if (PyBool_Check(value)) {
    zipper_options_set_bool(options, name, value == Py_True, &error);
  } else if (PyUnicode_Check(value)) {
    const char* text = encode(value, name);
    if (!text) return false;
    zipper_options_set_string(options, name, text, &error);
  } else if (PyLong_Check(value)) {
    int overflow = 0;
    const long long integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow) {
      return refuse(ZIPPER_INVALID_ARGUMENT, "option \"%s\" does not fit in 64 bits", name);
    }
    zipper_options_set_int64(options, name, integer, &error);
  } else if (PyFloat_Check(value)) {
    zipper_options_set_double(options, name, PyFloat_AsDouble(value), &error);
  } else if (PyCapsule_IsValid(value, "arrow_schema")) {
    const struct ArrowSchema* schema = borrow_schema(value);
    if (!schema) return false;
    zipper_options_set_schema(options, name, schema, &error);
  } else if (PyCapsule_CheckExact(value)) {
    struct ArrowArrayStream stream;
    if (!take_stream(value, &stream)) return false;
    zipper_options_set_stream(options, name, &stream, &error);
  } else if (unwrap && PyObject_HasAttrString(value, "tolist")) {
    /* This turns NumPy's scalars, as well as arrays, into plain values. */
    PyObject* plain = PyObject_CallMethod(value, "tolist", nullptr);
    const bool ok = plain && set_option(options, name, plain, false);
    Py_XDECREF(plain);
    return ok;
  } else {
    return set_list(options, name, value);
  }
  return check(error);
}

zipper_options* make_options(PyObject* dict) {
  zipper_options* options = nullptr;
  zipper_error* error = nullptr;
  zipper_options_create(&options, &error);
  if (!check(error)) return nullptr;
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
    if (value == Py_None) continue;
    const char* name = encode(key, "options");
    if (!name || !set_option(options, name, value, true)) {
      discard_options(options);
      return nullptr;
    }
  }
  return options;
}

void discard_options(zipper_options* options) {
  /* Releasing a stream may run Python code, which must not meet the pending exception. */
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  zipper_options_free(options);
  PyErr_Restore(type, value, traceback);
}
