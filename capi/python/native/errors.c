/* Errors, and the text that crosses in each direction. */
#include "native.h"

/* Takes over `message`, which is nullptr if it could not be made. */
static bool raise_error(zipper_status code, PyObject* message) {
  PyObject* module = message ? PyImport_ImportModule("zipper._error") : nullptr;
  PyObject* error =
      module ? PyObject_CallMethod(module, "Error", "Oi", message, (int)code) : nullptr;
  if (error) PyErr_SetObject((PyObject*)Py_TYPE(error), error);
  Py_XDECREF(error);
  Py_XDECREF(module);
  Py_XDECREF(message);
  return false;
}

bool refuse(zipper_status code, const char* format, ...) {
  PyErr_Clear(); /* the refusal takes the place of any exception that led to it */
  va_list arguments;
  va_start(arguments, format);
  PyObject* message = PyUnicode_FromFormatV(format, arguments);
  va_end(arguments);
  return raise_error(code, message);
}

/* Ctrl-C may land in a generator that feeds the stream. Only the traceback's text reaches us. */
static bool stream_was_interrupted(const zipper_error* error) {
  return zipper_error_code(error) == ZIPPER_STREAM_FAILED &&
         strstr(zipper_error_message(error), "\\nKeyboardInterrupt");
}

bool check(zipper_error* error) {
  if (!error) return true;
  if (zipper_error_code(error) == ZIPPER_OUT_OF_MEMORY) {
    PyErr_NoMemory();
  } else if (stream_was_interrupted(error)) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } else {
    raise_error(zipper_error_code(error), decode(zipper_error_message(error)));
  }
  zipper_error_free(error);
  return false;
}

PyObject* decode(const char* text) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

const char* encode(PyObject* text, const char* what) {
  if (!PyUnicode_Check(text)) {
    refuse(ZIPPER_INVALID_ARGUMENT, "%s: expected a name, found %.80R", what, text);
    return nullptr;
  }
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
  if (bytes && strlen(bytes) == (size_t)size) return bytes;
  if (bytes || PyErr_ExceptionMatches(PyExc_UnicodeError)) {
    refuse(ZIPPER_INVALID_ARGUMENT, "%s: %.80R holds a NUL or a lone surrogate", what, text);
  }
  return nullptr;
}
