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
  PyObject *array_struct, *order_k;
} numpy;

static bool find(PyObject *module) {
#define FUNCTION(name) (numpy.name = PyObject_GetAttrString(module, #name))
#define DTYPE(name) (numpy.name = PyObject_CallMethod(module, "dtype", "s", #name))
#define TEXT(name, text) (numpy.name = PyUnicode_InternFromString(text))
  return FUNCTION(ndarray) && FUNCTION(asarray) && FUNCTION(empty) && FUNCTION(empty_like) && FUNCTION(geterr) &&
         DTYPE(uint8) && DTYPE(float32) && DTYPE(float64) && DTYPE(complex64) && DTYPE(complex128) && DTYPE(longdouble) &&
         DTYPE(clongdouble) && TEXT(array_struct, "__array_struct__") && TEXT(order_k, "K");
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

/* Two functions of NumPy's C interface. They are NULL under a later ABI, which may number them otherwise. */
static PyObject *(*new_from_descr)(PyObject *type, PyObject *dtype, int rank, const intptr_t *shape,
                                   const intptr_t *strides, void *data, int flags, PyObject *parent);
static int (*set_base_object)(PyObject *array, PyObject *base);

static void find_constructors(void) {
  enum { GET_ABI_VERSION = 0, NEW_FROM_DESCR = 94, SET_BASE_OBJECT = 282, NEWEST_ABI = 0x02000000 };
  PyObject *core = PyImport_ImportModule("numpy._core._multiarray_umath");
  PyObject *capsule = core ? PyObject_GetAttrString(core, "_ARRAY_API") : NULL;
  void **table = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
  if (table && ((unsigned (*)(void))table[GET_ABI_VERSION])() <= NEWEST_ABI) {
    new_from_descr = table[NEW_FROM_DESCR];
    set_base_object = table[SET_BASE_OBJECT];
  }
  Py_XDECREF(capsule);
  Py_XDECREF(core);
  PyErr_Clear();
}

bool ndarray_init(void) {
  PyObject *module = PyImport_ImportModule("numpy");
  bool found = module && find(module) && check_fields();
  if (found) find_constructors();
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
  int size_bits = lendable ? __builtin_ctz(given->item_bytes) : 0; /* the size is then a power of two */
  for (int i = 0; i < given->rank; i++) {
    array->count *= array->shape[i] = given->shape[i];
    /* In a row-major array, a stride that is no whole number of elements is never taken. */
    lendable = lendable && (array->row_major || (given->strides[i] & (given->item_bytes - 1)) == 0);
    if (lendable) array->strides[i] = given->strides[i] >> size_bits;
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

/* The memory for a new array: `offset` bytes into a buffer, at `data`. With no buffer, NumPy allocates it. */
typedef struct memory {
  PyObject *buffer;
  size_t offset;
  void *data;
} memory;

static PyObject *call_ndarray(int rank, const int64_t *shape, dlfft_dtype dtype, bool is_column_major, memory m) {
  return PyObject_CallFunction(numpy.ndarray, "NOOnOs", tuple_of(shape, rank), dtype_object(dtype),
                               m.buffer ? m.buffer : Py_None, (Py_ssize_t)m.offset, Py_None, is_column_major ? "F" : "C");
}

/* Calling numpy.ndarray takes a third of a short transform's time, mostly to read its arguments. */
static PyObject *new_dense(int rank, const int64_t *shape, dlfft_dtype dtype, bool is_column_major, memory m) {
  if (!new_from_descr || sizeof(intptr_t) != sizeof *shape) return call_ndarray(rank, shape, dtype, is_column_major, m);
  int flags = (is_column_major ? F_CONTIGUOUS : 0) | (m.buffer ? WRITEABLE : 0);
  PyObject *made = new_from_descr(numpy.ndarray, Py_NewRef(dtype_object(dtype)), rank, (const intptr_t *)shape, NULL,
                                  m.data, flags, NULL);
  if (made && m.buffer && set_base_object(made, Py_NewRef(m.buffer)) < 0) Py_CLEAR(made);
  return made;
}

static PyObject *new_aligned(const int64_t *shape, dlfft_dtype dtype, const ndarray *model) {
  Py_ssize_t bytes = item_bytes(dtype);
  for (int i = 0; i < model->tensor.ndim; i++) {
    if (__builtin_mul_overflow(bytes, shape[i], &bytes) || bytes > PY_SSIZE_T_MAX / 2) return PyErr_NoMemory();
  }
  uintptr_t address = 0;
  PyObject *buffer = new_buffer(bytes + LINE_BYTES, &address);
  if (!buffer) return NULL;
  size_t offset = -address % LINE_BYTES;
  memory aligned = {buffer, offset, (void *)(address + offset)};
  PyObject *made = new_dense(model->tensor.ndim, shape, dtype, model->column_major && !model->row_major, aligned);
  Py_DECREF(buffer);
  return made;
}

static PyObject *new_in_same_order(const int64_t *shape, dlfft_dtype dtype, const ndarray *model) {
  PyObject *lengths = tuple_of(shape, model->tensor.ndim);
  if (!lengths) return NULL;
  PyObject *made = PyObject_CallFunctionObjArgs(numpy.empty_like, model->object, dtype_object(dtype), numpy.order_k,
                                                Py_False, lengths, NULL);
  Py_DECREF(lengths);
  return made;
}

PyObject *ndarray_new(ndarray *array, const int64_t *shape, dlfft_dtype dtype, layout layout, const ndarray *model) {
  PyObject *made;
  if (layout == ALIGNED) {
    made = new_aligned(shape, dtype, model);
  } else if (layout == ROW_MAJOR || model->row_major || model->tensor.ndim == 1) {
    made = new_dense(model->tensor.ndim, shape, dtype, false, (memory){0});
  } else {
    made = new_in_same_order(shape, dtype, model);
  }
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
