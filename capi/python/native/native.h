/* What the files of the extension share. It uses only the limited API, so one build serves every
 * Python from 3.10 on. */
#ifndef ZIPPER_CAPI_PYTHON_NATIVE_H_
#define ZIPPER_CAPI_PYTHON_NATIVE_H_

/* NOLINTNEXTLINE(readability-identifier-naming) */
#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "zipper/zipper.h"

/* A function that fails has set a Python exception, and returns nullptr or false. */

/* errors.c */

/* Raises zipper.Error. The format is that of PyUnicode_FromFormat. */
bool refuse(zipper_status code, const char* format, ...);
/* Passes if `error` is nullptr. Otherwise raises zipper.Error or MemoryError, and frees it. */
bool check(zipper_error* error);
/* Text for people. Bytes that are not UTF-8, as in a binary key, are escaped. */
PyObject* decode(const char* text);
/* The text of a str, borrowed. `what` names it in a refusal. */
const char* encode(PyObject* text, const char* what);

/* options.c */

/* New options from a dict, leaving out each None. */
zipper_options* make_options(PyObject* dict);
/* Frees them while an exception is pending. */
void discard_options(zipper_options* options);

/* running.c */

/* A call into the library, on the caller's stack. */
struct Running {
  zipper_error* error; /* for the call to fill */
  const zipper_table* table;
  struct Running* outer;
  PyThreadState* thread;
  PyObject* raised[3]; /* by a signal handler: the type, the value and the traceback */
  bool in_handler;
  bool off_main_thread;
};

/* Releases the GIL. `table` may be nullptr. */
void begin_call(struct Running* call, const zipper_table* table);
/* Takes the GIL back, and raises what a signal handler raised, or else the call's error. */
bool end_call(struct Running* call);
/* For zipper_table_set_keep_going. */
bool keep_going(void* context);
/* Refuses a call that would wait for ever for the one that it interrupted. */
bool may_call(const zipper_table* table);

/* table.c */

zipper_table* borrow_table(PyObject* capsule);

/* outputs.c: each takes over its argument, on failure too */

PyObject* take_report(zipper_report* report);
PyObject* take_result(zipper_result* result);
PyObject* take_stats(zipper_stats* stats);
PyObject* take_bytes(char* bytes, size_t size);

/* arrow.c: Arrow's PyCapsule interface */

/* A capsule that holds a released struct, and the struct for the caller to fill. */
PyObject* new_schema_capsule(struct ArrowSchema** schema);
PyObject* new_stream_capsule(struct ArrowArrayStream** stream);
/* The schema stays the capsule's. */
struct ArrowSchema* borrow_schema(PyObject* capsule);
/* Moves the stream out of the capsule. */
bool take_stream(PyObject* capsule, struct ArrowArrayStream* stream);

/* Functions of the module, as _native.pyi describes them. */
PyObject* array_stream(PyObject* module, PyObject* args);
PyObject* stream_schema(PyObject* module, PyObject* source);
PyObject* struct_schema(PyObject* module, PyObject* columns);
PyObject* schema_names(PyObject* module, PyObject* capsule);
PyObject* run_call(PyObject* module, PyObject* args);
PyObject* publish(PyObject* module, PyObject* args);
PyObject* create_table(PyObject* module, PyObject* args);
PyObject* open_table(PyObject* module, PyObject* args);
PyObject* save_table(PyObject* module, PyObject* args);
PyObject* recover(PyObject* module, PyObject* args);
PyObject* close_table(PyObject* module, PyObject* handle);
PyObject* table_option(PyObject* module, PyObject* args);
PyObject* table_schema(PyObject* module, PyObject* handle);
PyObject* result_schema(PyObject* module, PyObject* handle);
PyObject* result_stream(PyObject* module, PyObject* handle);
PyObject* result_rows(PyObject* module, PyObject* handle);
PyObject* result_text(PyObject* module, PyObject* args);
PyObject* count_names(PyObject* module, PyObject* args);

#endif /* ZIPPER_CAPI_PYTHON_NATIVE_H_ */
