/* A call into the library runs without the GIL, which its stream may need from any thread. Python's
 * signal handlers still get their turn, so Ctrl-C stops it. */
#include "native.h"

/* The innermost call on this thread: a stream or a signal handler may make another. */
static _Thread_local struct Running* innermost;

/* Only the main thread runs handlers. Any other would wait for the GIL in vain. */
static int on_main_thread(void) {
  static PyObject* threading; /* kept for good */
  if (!threading) threading = PyImport_ImportModule("threading");
  PyObject* thread = threading ? PyObject_CallMethod(threading, "main_thread", nullptr) : nullptr;
  PyObject* ident = thread ? PyObject_GetAttrString(thread, "ident") : nullptr;
  const bool same = ident && PyLong_AsUnsignedLong(ident) == PyThread_get_thread_ident();
  Py_XDECREF(ident);
  Py_XDECREF(thread);
  return PyErr_Occurred() ? -1 : same;
}

bool keep_going(void* Py_UNUSED(context)) {
  struct Running* call = innermost;
  if (!call || call->off_main_thread) return true;
  if (call->raised[0]) return false;
  const PyGILState_STATE state = PyGILState_Ensure();
  call->in_handler = true;
  if (PyErr_CheckSignals() == 0) call->off_main_thread = on_main_thread() == 0;
  call->in_handler = false;
  /* Put aside, since releasing a stream may run Python code before the call ends. */
  PyErr_Fetch(&call->raised[0], &call->raised[1], &call->raised[2]);
  PyGILState_Release(state);
  return !call->raised[0];
}

bool may_call(const zipper_table* table) {
  for (const struct Running* call = innermost; call; call = call->outer) {
    if (call->in_handler && call->table == table) {
      return refuse(ZIPPER_REFUSED,
                    "a signal handler cannot use the table whose call it interrupted; raise an "
                    "exception to stop the call");
    }
  }
  return true;
}

void begin_call(struct Running* call, const zipper_table* table) {
  *call = (struct Running){.table = table, .outer = innermost};
  innermost = call;
  call->thread = PyEval_SaveThread();
}

bool end_call(struct Running* call) {
  PyEval_RestoreThread(call->thread);
  innermost = call->outer;
  if (!call->raised[0]) return check(call->error);
  zipper_error_free(call->error);
  PyErr_Restore(call->raised[0], call->raised[1], call->raised[2]);
  return false;
}
