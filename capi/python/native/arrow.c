/* Arrow's structs in and out of capsules. A capsule releases a struct that nobody took. */
#include "native.h"

static const char schema_capsule[] = "arrow_schema";
static const char array_capsule[] = "arrow_array";
static const char stream_capsule[] = "arrow_array_stream";

static void drop_schema(PyObject* capsule) {
  struct ArrowSchema* schema = PyCapsule_GetPointer(capsule, schema_capsule);
  if (schema->release) schema->release(schema);
  free(schema);
  PyObject* owner = PyCapsule_GetContext(capsule); /* of what a struct_schema points into */
  Py_XDECREF(owner);
}

static void drop_stream(PyObject* capsule) {
  struct ArrowArrayStream* stream = PyCapsule_GetPointer(capsule, stream_capsule);
  if (stream->release) stream->release(stream);
  free(stream);
}

/* Takes over `memory`, which is nullptr if it could not be allocated. */
static PyObject* wrap(void* memory, const char* name, PyCapsule_Destructor drop) {
  if (!memory) return PyErr_NoMemory();
  PyObject* capsule = PyCapsule_New(memory, name, drop);
  if (!capsule) free(memory);
  return capsule;
}

static void* unwrap(PyObject* capsule, const char* name) {
  if (PyCapsule_IsValid(capsule, name)) return PyCapsule_GetPointer(capsule, name);
  refuse(ZIPPER_INVALID_ARGUMENT, "expected a capsule named %s, found %.80R", name, capsule);
  return nullptr;
}

static bool require_unused(bool unused, const char* name) {
  return unused || refuse(ZIPPER_INVALID_ARGUMENT, "the %s capsule has already been used", name);
}

PyObject* new_schema_capsule(struct ArrowSchema** schema) {
  *schema = calloc(1, sizeof **schema);
  return wrap(*schema, schema_capsule, drop_schema);
}

PyObject* new_stream_capsule(struct ArrowArrayStream** stream) {
  *stream = calloc(1, sizeof **stream);
  return wrap(*stream, stream_capsule, drop_stream);
}

struct ArrowSchema* borrow_schema(PyObject* capsule) {
  struct ArrowSchema* schema = unwrap(capsule, schema_capsule);
  return schema && require_unused(schema->release, schema_capsule) ? schema : nullptr;
}

bool take_stream(PyObject* capsule, struct ArrowArrayStream* stream) {
  struct ArrowArrayStream* source = unwrap(capsule, stream_capsule);
  if (!source || !require_unused(source->release, stream_capsule)) return false;
  *stream = *source;
  source->release = nullptr;
  return true;
}

/* A stream of one array. Only the library reads it, and that asks for the schema once. */
struct OneArray {
  struct ArrowSchema schema;
  struct ArrowArray array;
};

static int one_array_schema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  struct OneArray* one = stream->private_data;
  *out = one->schema;
  one->schema.release = nullptr;
  return out->release ? 0 : EINVAL;
}

static int one_array_next(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  struct OneArray* one = stream->private_data;
  *out = one->array;
  one->array.release = nullptr; /* which makes the next call the end */
  return 0;
}

static const char* one_array_error(struct ArrowArrayStream* Py_UNUSED(stream)) {
  return "the schema has already been taken";
}

static void one_array_release(struct ArrowArrayStream* stream) {
  struct OneArray* one = stream->private_data;
  if (one->schema.release) one->schema.release(&one->schema);
  if (one->array.release) one->array.release(&one->array);
  free(one);
  stream->release = nullptr;
}

PyObject* array_stream(PyObject* Py_UNUSED(module), PyObject* args) {
  PyObject* capsules[2];
  if (!PyArg_ParseTuple(args, "OO", &capsules[0], &capsules[1])) return nullptr;
  struct ArrowSchema* schema = borrow_schema(capsules[0]);
  struct ArrowArray* array = schema ? unwrap(capsules[1], array_capsule) : nullptr;
  if (!array || !require_unused(array->release, array_capsule)) return nullptr;

  struct OneArray* one = malloc(sizeof *one);
  struct ArrowArrayStream* stream = nullptr;
  PyObject* capsule = one ? new_stream_capsule(&stream) : PyErr_NoMemory();
  if (!capsule) {
    free(one);
    return nullptr;
  }
  *one = (struct OneArray){*schema, *array};
  schema->release = nullptr;
  array->release = nullptr;
  *stream = (struct ArrowArrayStream){one_array_schema, one_array_next, one_array_error,
                                      one_array_release, one};
  return capsule;
}

PyObject* stream_schema(PyObject* Py_UNUSED(module), PyObject* source) {
  struct ArrowArrayStream* stream = unwrap(source, stream_capsule);
  if (!stream || !require_unused(stream->release, stream_capsule)) return nullptr;
  struct ArrowSchema* schema = nullptr;
  PyObject* capsule = new_schema_capsule(&schema);
  if (!capsule) return nullptr;
  PyThreadState* thread = PyEval_SaveThread();
  const int code = stream->get_schema(stream, schema);
  PyEval_RestoreThread(thread);
  if (code == 0) return capsule;
  schema->release = nullptr; /* a failed call leaves it undefined */
  Py_DECREF(capsule);
  const char* cause = stream->get_last_error(stream);
  refuse(ZIPPER_STREAM_FAILED, "the stream gave no schema: %s", cause ? cause : strerror(code));
  return nullptr;
}

static void release_nothing(struct ArrowSchema* schema) { schema->release = nullptr; }

PyObject* struct_schema(PyObject* Py_UNUSED(module), PyObject* columns) {
  const Py_ssize_t count = PyTuple_Size(columns);
  if (count < 0) return nullptr;
  /* One allocation holds the struct, shallow copies of its children, and pointers to those. */
  struct ArrowSchema* schema = calloc((size_t)count + 1, sizeof *schema + sizeof(void*));
  PyObject* capsule = wrap(schema, schema_capsule, drop_schema);
  if (!capsule) return nullptr;
  PyCapsule_SetContext(capsule, Py_NewRef(columns));
  *schema = (struct ArrowSchema){.format = "+s",
                                 .name = "",
                                 .n_children = count,
                                 .children = (struct ArrowSchema**)(schema + count + 1),
                                 .release = release_nothing};
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* column = PyTuple_GetItem(columns, i);
    PyObject* type_capsule = PyTuple_GetItem(column, 1);
    const char* name = type_capsule ? encode(PyTuple_GetItem(column, 0), "schema") : nullptr;
    const struct ArrowSchema* type = name ? borrow_schema(type_capsule) : nullptr;
    if (!type) {
      Py_DECREF(capsule);
      return nullptr;
    }
    schema[i + 1] = *type;
    schema[i + 1].name = name;
    schema->children[i] = &schema[i + 1];
  }
  return capsule;
}

PyObject* schema_names(PyObject* Py_UNUSED(module), PyObject* capsule) {
  const struct ArrowSchema* schema = borrow_schema(capsule);
  PyObject* names = schema ? PyList_New((Py_ssize_t)schema->n_children) : nullptr;
  for (Py_ssize_t i = 0; names && i < schema->n_children; ++i) {
    PyObject* name = decode(schema->children[i]->name);
    if (!name || PyList_SetItem(names, i, name) < 0) Py_CLEAR(names);
  }
  return names;
}
