#include "ndarray.h"

#include <string.h>

/* PyArrayInterface, of NumPy's array interface protocol. */
typedef struct array_struct {
  int two, rank;
  char kind;
  int item_bytes, flags;
  intptr_t *shape, *strides;
  void *data;
} array_struct;

/* The start of PyArrayObject, in the ABI of NumPy 1 and 2. It is several times quicker to read. */
typedef struct array_fields {
  PyObject_HEAD
  void *data;
  int rank;
  intptr_t *shape, *strides;
  PyObject *base, *dtype;
  int flags;
} array_fields;

static bool fields_are_known;

enum { C_CONTIGUOUS = 1, F_CONTIGUOUS = 2, IS_ALIGNED = 0x100, NOT_SWAPPED = 0x200, WRITEABLE = 0x400 };

enum {
  CPU = 1,
  LINE_BYTES = 64,
  /* From here up, NumPy's allocator asks for huge pages. Below, a bytearray is quicker to make. */
  HUGE_BYTES = 4 << 20
};

static struct {
  PyObject *ndarray, *asarray, *empty, *empty_like, *geterr;
  PyObject *uint8, *float32, *float64, *complex64, *complex128, *longdouble, *clongdouble;
  PyObject *array_struct, *order_f, *order_k;
} numpy;

static bool find(PyObject *module) {
#define FUNCTION(name) (numpy.name = PyObject_GetAttrString(module, #name))
#define DTYPE(name) (numpy.name = PyObject_CallMethod(module, "dtype", "s", #name))
#define TEXT(name, text) (numpy.name = PyUnicode_InternFromString(text))
  return FUNCTION(ndarray) && FUNCTION(asarray) && FUNCTION(empty) && FUNCTION(empty_like) && FUNCTION(geterr) &&
         DTYPE(uint8) && DTYPE(float32) && DTYPE(float64) && DTYPE(complex64) && DTYPE(complex128) && DTYPE(longdouble) &&
         DTYPE(clongdouble) && TEXT(array_struct, "__array_struct__") && TEXT(order_f, "F") && TEXT(order_k, "K");
}

/* A later NumPy may lay its arrays out otherwise. Then only the protocol is used. */
static bool check_fields(void) {
  ndarray described;
  PyObject *sample = PyObject_CallFunction(numpy.empty, "(ii)O", 2, 3, numpy.float32);
  bool checked = sample && ndarray_describe(&described, sample);
  const array_fields *own = (const array_fields *)sample;
  fields_are_known = checked && own->data == described.tensor.data && own->rank == 2 && own->dtype == numpy.float32 &&
                     own->shape[1] == 3 && own->strides[0] == 12 && own->flags & WRITEABLE;
  Py_XDECREF(sample);
  return checked;
}

bool ndarray_init(void) {
  PyObject *module = PyImport_ImportModule("numpy");
  bool found = module && find(module) && check_fields();
  Py_XDECREF(module);
  return found;
}

bool ndarray_check(PyObject *object) { return (PyObject *)Py_TYPE(object) == numpy.ndarray; }

bool ndarray_check_subclass(PyObject *object) { return PyObject_TypeCheck(object, (PyTypeObject *)numpy.ndarray); }

bool ndarray_is_long_double(PyObject *array) {
  const array_fields *own = (const array_fields *)array;
  return fields_are_known && (own->dtype == numpy.longdouble || own->dtype == numpy.clongdouble);
}

PyObject *ndarray_from(PyObject *object) { return PyObject_CallFunctionObjArgs(numpy.asarray, object, NULL); }

bool numpy_ignores_underflow(void) {
  PyObject *settings = PyObject_CallNoArgs(numpy.geterr);
  PyObject *action = settings ? PyMapping_GetItemString(settings, "under") : NULL;
  bool ignores = action && PyUnicode_Check(action) && PyUnicode_CompareWithASCIIString(action, "ignore") == 0;
  Py_XDECREF(action);
  Py_XDECREF(settings);
  return ignores;
}

static size_t item_bytes(dlfft_dtype dtype) { return (dtype >> 8 & 0xff) / 8; }

PyObject *dtype_object(dlfft_dtype dtype) {
  if (is_complex(dtype)) return is_single(dtype) ? numpy.complex64 : numpy.complex128;
  return is_single(dtype) ? numpy.float32 : numpy.float64;
}

static dlfft_dtype exact_dtype(const array_struct *given) {
  int bytes = given->item_bytes;
  if (given->kind == 'f') return bytes == 4 ? DLFFT_FLOAT32 : bytes == 8 ? DLFFT_FLOAT64 : 0;
  if (given->kind == 'c') return bytes == 8 ? DLFFT_COMPLEX64 : bytes == 16 ? DLFFT_COMPLEX128 : 0;
  return 0;
}

static dlfft_dtype narrow_dtype(const array_struct *given) {
  static const char kinds[] = {'i', 'u', 'f'}; /* in the order of DLPack's codes */
  const char *kind = given->item_bytes <= 2 ? memchr(kinds, given->kind, sizeof kinds) : NULL;
  return kind ? DLFFT_DTYPE(kind - kinds, 8 * given->item_bytes, 1) : 0;
}

static void read_struct(ndarray *array, const array_struct *given) {
  bool is_integer = given->kind == 'b' || given->kind == 'i' || given->kind == 'u';
  dlfft_dtype dtype = exact_dtype(given), narrow = narrow_dtype(given);
  array->is_half = given->kind == 'f' && given->item_bytes == 2;
  array->values = is_integer ? DLFFT_FLOAT64 : array->is_half ? DLFFT_FLOAT32 : dtype;
  array->writable = given->flags & WRITEABLE;
  array->row_major = given->flags & C_CONTIGUOUS;
  array->column_major = given->flags & F_CONTIGUOUS;
  bool lendable = (dtype || narrow) && given->flags & IS_ALIGNED && given->flags & NOT_SWAPPED;
  array->count = 1;
  for (int i = 0; i < given->rank; i++) {
    array->count *= array->shape[i] = given->shape[i];
    /* In a row-major array, a stride that is no whole number of elements is never taken. */
    lendable = lendable && (array->row_major || given->strides[i] % given->item_bytes == 0);
    if (lendable) array->strides[i] = given->strides[i] / given->item_bytes;
  }
  if (!lendable) dtype = narrow = 0;
  array->narrow = narrow;
  array->tensor = (bare_tensor){given->data, CPU, 0, given->rank, dtype, array->shape, array->strides, 0};
}

/* It is false for all but the usual arrays. */
static bool read_fields(ndarray *array, PyObject *object) {
  if (!fields_are_known || !ndarray_check(object)) return false;
  const array_fields *own = (const array_fields *)object;
  PyObject *dtype = own->dtype;
  bool real = dtype == numpy.float32 || dtype == numpy.float64;
  bool single = dtype == numpy.float32 || dtype == numpy.complex64;
  if (!(real || single || dtype == numpy.complex128) || own->rank > DLFFT_MAX_RANK) return false;
  int bytes = (single ? 4 : 8) * (real ? 1 : 2), flags = own->flags | NOT_SWAPPED;
  array_struct given = {2, own->rank, real ? 'f' : 'c', bytes, flags, own->shape, own->strides, own->data};
  read_struct(array, &given);
  return true;
}

bool ndarray_describe(ndarray *array, PyObject *object) {
  array->object = object;
  if (read_fields(array, object)) return true;
  PyObject *capsule = PyObject_GetAttr(object, numpy.array_struct);
  const array_struct *given = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
  bool fits = given && given->rank <= DLFFT_MAX_RANK;
  if (fits) {
    read_struct(array, given);
  } else if (given) {
    PyErr_Format(PyExc_ValueError, "an array may have %d axes at most", DLFFT_MAX_RANK);
  }
  Py_XDECREF(capsule);
  return fits;
}

PyObject *tuple_of(const int64_t *values, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *item = PyLong_FromLongLong(values[i]);
    if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
  }
  return tuple;
}

static PyObject *new_buffer(Py_ssize_t bytes, uintptr_t *address) {
  if (bytes < HUGE_BYTES) {
    /* Made at its full size, one that finds no memory prints a SystemError. */
    PyObject *buffer = PyByteArray_FromStringAndSize(NULL, 0);
    if (buffer && PyByteArray_Resize(buffer, bytes) < 0) Py_CLEAR(buffer);
    if (buffer) *address = (uintptr_t)PyByteArray_AsString(buffer);
    return buffer;
  }
  ndarray described;
  PyObject *buffer = PyObject_CallFunction(numpy.empty, "nO", bytes, numpy.uint8);
  if (buffer && !ndarray_describe(&described, buffer)) Py_CLEAR(buffer);
  if (buffer) *address = (uintptr_t)described.tensor.data;
  return buffer;
}

static PyObject *new_aligned(PyObject *lengths, const int64_t *shape, dlfft_dtype dtype, const ndarray *model) {
  Py_ssize_t bytes = item_bytes(dtype);
  for (int i = 0; i < model->tensor.ndim; i++) {
    if (__builtin_mul_overflow(bytes, shape[i], &bytes) || bytes > PY_SSIZE_T_MAX / 2) return PyErr_NoMemory();
  }
  uintptr_t address = 0;
  PyObject *buffer = new_buffer(bytes + LINE_BYTES, &address);
  PyObject *offset = buffer ? PyLong_FromSize_t(-address % LINE_BYTES) : NULL;
  PyObject *order = model->column_major && !model->row_major ? numpy.order_f : NULL; /* NULL ends the arguments */
  PyObject *made = offset ? PyObject_CallFunctionObjArgs(numpy.ndarray, lengths, dtype_object(dtype), buffer, offset,
                                                         Py_None, order, NULL)
                          : NULL;
  Py_XDECREF(offset);
  Py_XDECREF(buffer);
  return made;
}

PyObject *ndarray_new(ndarray *array, const int64_t *shape, dlfft_dtype dtype, layout layout, const ndarray *model) {
  PyObject *lengths = tuple_of(shape, model->tensor.ndim), *made;
  if (!lengths) return NULL;
  if (layout == ALIGNED) {
    made = new_aligned(lengths, shape, dtype, model);
  } else if (layout == ROW_MAJOR || model->row_major || model->tensor.ndim == 1) {
    made = PyObject_CallFunctionObjArgs(numpy.empty, lengths, dtype_object(dtype), NULL);
  } else {
    made = PyObject_CallFunctionObjArgs(numpy.empty_like, model->object, dtype_object(dtype), numpy.order_k, Py_False,
                                        lengths, NULL);
  }
  Py_DECREF(lengths);
  if (made && !ndarray_describe(array, made)) Py_CLEAR(made);
  return made;
}

/* The index of an array's first elements, as many as another has. */
static PyObject *corner_like(const ndarray *model) {
  PyObject *index = PyTuple_New(model->tensor.ndim);
  for (int i = 0; index && i < model->tensor.ndim; i++) {
    PyObject *stop = PyLong_FromLongLong(model->shape[i]);
    PyObject *slice = stop ? PySlice_New(NULL, stop, NULL) : NULL;
    Py_XDECREF(stop);
    if (!slice || PyTuple_SetItem(index, i, slice) < 0) Py_CLEAR(index);
  }
  return index;
}

static PyObject *cropped_to(const ndarray *model, const ndarray *source) {
  if (memcmp(model->shape, source->shape, model->tensor.ndim * sizeof *model->shape) == 0) return Py_NewRef(source->object);
  PyObject *index = corner_like(model);
  PyObject *part = index ? PyObject_GetItem(source->object, index) : NULL;
  Py_XDECREF(index);
  return part;
}

bool ndarray_fill(ndarray *array, const ndarray *source) {
  PyObject *part = cropped_to(array, source);
  bool filled = part && PyObject_SetItem(array->object, Py_Ellipsis, part) == 0;
  Py_XDECREF(part);
  return filled;
}
