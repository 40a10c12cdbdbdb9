/* zipper._native: the calls of the C ABI, with tables and results held in capsules. */
#include "native.h"

static PyObject* version(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(args)) {
  return decode(zipper_version());
}

static PyMethodDef functions[] = {
    {"array_stream", array_stream, METH_VARARGS, nullptr},
    {"call", run_call, METH_VARARGS, nullptr},
    {"close", close_table, METH_O, nullptr},
    {"count_names", count_names, METH_NOARGS, nullptr},
    {"create", create_table, METH_VARARGS, nullptr},
    {"open", open_table, METH_VARARGS, nullptr},
    {"publish", publish, METH_VARARGS, nullptr},
    {"recover", recover, METH_VARARGS, nullptr},
    {"result_rows", result_rows, METH_O, nullptr},
    {"result_schema", result_schema, METH_O, nullptr},
    {"result_stream", result_stream, METH_O, nullptr},
    {"result_text", result_text, METH_VARARGS, nullptr},
    {"save", save_table, METH_VARARGS, nullptr},
    {"schema_names", schema_names, METH_O, nullptr},
    {"stream_schema", stream_schema, METH_O, nullptr},
    {"struct_schema", struct_schema, METH_O, nullptr},
    {"table_option", table_option, METH_VARARGS, nullptr},
    {"table_schema", table_schema, METH_O, nullptr},
    {"version", version, METH_NOARGS, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "zipper._native",
    .m_doc = "The C ABI, for the zipper package alone.",
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
