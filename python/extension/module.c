/* dlfft._core: the calls of libdlfft, on DLPack producers. _core.pyi describes them. */
#include "direct.h"
#include "library.h"
#include "loan.h"

static const char filter_name[] = "dlfft.filter";

/* ---- Arguments ---- */

typedef struct integers {
  int count;
  int64_t values[DLFFT_MAX_RANK];
} integers;

static int parse_integers(PyObject *object, void *result) {
  integers *list = result;
  if (PyLong_Check(object)) {
    PyErr_Format(PyExc_TypeError, "axes and shapes are sequences: write (%R,)", object);
    return false;
  }
  PyObject *tuple = PySequence_Tuple(object);
  if (!tuple) return false;
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count == 0 || count > DLFFT_MAX_RANK) {
    PyErr_Format(PyExc_ValueError, "there must be 1 to %d axes, not %zd", DLFFT_MAX_RANK, count);
  }
  for (list->count = 0; list->count < count && !PyErr_Occurred(); list->count++) {
    PyObject *item = PyTuple_GetItem(tuple, list->count);
    list->values[list->count] = PyNumber_AsSsize_t(item, PyExc_ValueError);
  }
  Py_DECREF(tuple);
  return !PyErr_Occurred();
}

typedef struct axis_list {
  const int *values; /* NULL for all axes */
  int count;
  int storage[DLFFT_MAX_RANK];
} axis_list;

static int parse_axes(PyObject *object, void *result) {
  axis_list *axes = result;
  axes->values = NULL;
  axes->count = 0;
  if (object == Py_None) return true;
  integers list;
  if (!parse_integers(object, &list)) return false;
  for (int i = 0; i < list.count; i++) {
    if (list.values[i] < INT_MIN || list.values[i] > INT_MAX) {
      PyErr_Format(PyExc_ValueError, "axis %lld is out of range", (long long)list.values[i]);
      return false;
    }
    axes->storage[i] = (int)list.values[i];
  }
  axes->values = axes->storage;
  axes->count = list.count;
  return true;
}

static int parse_dense_array(PyObject *object, void *result) {
  ndarray *array = result;
  if (!ndarray_describe(array, object)) return false;
  if (!array->row_major) PyErr_SetString(PyExc_ValueError, "the array is not row-major");
  return array->row_major;
}

/* The loans of one call. In place, the producer is asked once. */
typedef struct operands {
  loan dst, src;
} operands;

static bool operands_begin(operands *held, PyObject *dst, PyObject *src, int assume_writable) {
  if (!loan_begin(&held->dst, dst, assume_writable ? WRITE_UNMARKED : WRITE)) return false;
  if (src != dst) return loan_begin(&held->src, src, READ);
  held->src.operand = held->dst.operand;
  return true;
}

static PyObject *none_if(bool ok) { return ok ? Py_NewRef(Py_None) : NULL; }

static PyObject *operands_end(operands *held, bool ok) {
  loan_end(&held->src);
  loan_end(&held->dst);
  return none_if(ok);
}

/* ---- Transforms ---- */

static PyObject *transform(PyObject *module, PyObject *args) {
  int operation, centered, assume_writable;
  PyObject *dst, *src;
  axis_list axes;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "iOOO&iipp", &operation, &dst, &src, parse_axes, &axes, &options.norm,
                        &options.workers, &centered, &assume_writable)) {
    return NULL;
  }
  options.flags = centered ? DLFFT_CENTERED : 0;
  __typeof__(dlfft_forward) *run = library_transform(operation);
  operands held = {0};
  bool ok =
      operands_begin(&held, dst, src, assume_writable) &&
      LIBRARY_CALL(run(held.dst.operand, held.src.operand, axes.values, axes.count, &options));
  return operands_end(&held, ok);
}

static PyObject *transform_trig(PyObject *module, PyObject *args) {
  int operation;
  PyObject *dst, *src, *orthogonalize;
  axis_list axes, kinds;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "iOOO&O&iiO", &operation, &dst, &src, parse_axes, &axes, parse_axes, &kinds,
                        &options.norm, &options.workers, &orthogonalize)) {
    return NULL;
  }
  if (orthogonalize != Py_None) options.flags = orthogonalize == Py_True ? DLFFT_ORTHOGONAL : DLFFT_NOT_ORTHOGONAL;
  operands held = {0};
  bool ok = operands_begin(&held, dst, src, false) &&
            LIBRARY_CALL(library_trig(operation)(held.dst.operand, held.src.operand, axes.values, axes.count,
                                                 kinds.values, kinds.count, &options));
  return operands_end(&held, ok);
}

static PyObject *explain(PyObject *module, PyObject *args) {
  dlfft_dtype dtype;
  integers shape;
  axis_list axes;
  dlfft_plan plan;
  if (!PyArg_ParseTuple(args, "IO&O&", &dtype, parse_integers, &shape, parse_axes, &axes) ||
      !library_load(module) ||
      !LIBRARY_CALL(library.plan_create(&plan, dtype, shape.values, shape.count, axes.values,
                                        axes.count, &library.defaults))) {
    return NULL;
  }
  const char *recipe;
  bool explained = LIBRARY_CALL(library.plan_explain(&recipe, plan));
  bool released = LIBRARY_CALL(library.plan_release(plan));
  return explained && released ? PyUnicode_FromString(recipe) : NULL;
}

static PyObject *convolve(PyObject *module, PyObject *args) {
  PyObject *dst, *src, *kernel_object;
  axis_list axes;
  int mode;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "OOOO&ii", &dst, &src, &kernel_object, parse_axes, &axes, &mode,
                        &options.workers)) {
    return NULL;
  }
  operands held = {0};
  loan kernel = {0};
  bool ok = operands_begin(&held, dst, src, false) && loan_begin(&kernel, kernel_object, READ) &&
            LIBRARY_CALL(library.convolve_axes(held.dst.operand, held.src.operand, kernel.operand,
                                               axes.values, axes.count, mode, &options));
  loan_end(&kernel);
  return operands_end(&held, ok);
}

static PyObject *convolved_shape(PyObject *module, PyObject *args) {
  integers shape, kernel;
  axis_list axes;
  int mode;
  int64_t lengths[DLFFT_MAX_RANK];
  bool ok = PyArg_ParseTuple(args, "O&O&O&i", parse_integers, &shape, parse_integers, &kernel,
                             parse_axes, &axes, &mode) &&
            library_load(module) &&
            LIBRARY_CALL(library.convolved_shape_axes(lengths, shape.values, shape.count,
                                                      kernel.values, kernel.count, axes.values,
                                                      axes.count, mode));
  PyObject *result = ok ? PyTuple_New(shape.count) : NULL;
  for (int i = 0; result && i < shape.count; i++) {
    PyObject *length = PyLong_FromLongLong(lengths[i]);
    if (!length || PyTuple_SetItem(result, i, length) < 0) Py_CLEAR(result);
  }
  return result;
}

/* ---- Filters, as capsules that own a dlfft_filter ---- */

typedef struct owned_filter {
  dlfft_filter handle;
  long forks; /* library_forks, when it was made */
} owned_filter;

static void filter_free(owned_filter *filter) {
  if (filter->handle.id && filter->forks == library_forks) {
    Py_BEGIN_ALLOW_THREADS
    library.filter_release(filter->handle);
    Py_END_ALLOW_THREADS
  }
  PyMem_Free(filter);
}

static void filter_destroy(PyObject *capsule) {
  filter_free(PyCapsule_GetPointer(capsule, filter_name));
}

static int parse_filter(PyObject *capsule, void *result) {
  owned_filter *filter = PyCapsule_GetPointer(capsule, filter_name);
  if (filter) *(dlfft_filter *)result = filter->handle;
  return filter != NULL;
}

static PyObject *filter_is_stale(PyObject *Py_UNUSED(module), PyObject *capsule) {
  owned_filter *filter = PyCapsule_GetPointer(capsule, filter_name);
  return filter ? PyBool_FromLong(filter->forks != library_forks) : NULL;
}

static PyObject *filter_create(PyObject *module, PyObject *args) {
  ndarray weights;
  dlfft_dtype dtype;
  integers shape;
  int is_response, correlate;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "O&pIO&ipid", parse_dense_array, &weights, &is_response, &dtype, parse_integers, &shape,
                        &options.bank, &correlate, &options.workers, &options.measure_seconds)) {
    return NULL;
  }
  options.flags = correlate ? DLFFT_CORRELATION : 0;
  __typeof__(dlfft_filter_create) *create =
      is_response ? library.filter_create_response : library.filter_create;
  owned_filter *filter = PyMem_Calloc(1, sizeof *filter);
  PyObject *capsule = NULL;
  if (!filter) {
    PyErr_NoMemory();
  } else if (LIBRARY_CALL(create(&filter->handle, dtype, weights.tensor.data, shape.values, shape.count, &options))) {
    filter->forks = library_forks;
    capsule = PyCapsule_New(filter, filter_name, filter_destroy);
  }
  if (filter && !capsule) filter_free(filter);
  return capsule;
}

static PyObject *filter_apply(PyObject *Py_UNUSED(module), PyObject *args) {
  dlfft_filter filter;
  PyObject *dst, *src;
  int assume_writable;
  if (!PyArg_ParseTuple(args, "O&OOp", parse_filter, &filter, &dst, &src, &assume_writable)) {
    return NULL;
  }
  operands held = {0};
  bool ok = operands_begin(&held, dst, src, assume_writable) &&
            LIBRARY_CALL(library.filter_apply_tensor(filter, held.dst.operand, held.src.operand));
  return operands_end(&held, ok);
}

static PyObject *filter_explain(PyObject *Py_UNUSED(module), PyObject *capsule) {
  dlfft_filter filter;
  const char *recipe;
  bool ok = parse_filter(capsule, &filter) && LIBRARY_CALL(library.filter_explain(&recipe, filter));
  return ok ? PyUnicode_FromString(recipe) : NULL;
}

/* ---- Measuring ---- */

static PyObject *measure(PyObject *module, PyObject *args) {
  dlfft_dtype dtype;
  integers shape;
  axis_list axes;
  int centered;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "IO&O&pid", &dtype, parse_integers, &shape, parse_axes, &axes,
                        &centered, &options.workers, &options.measure_seconds)) {
    return NULL;
  }
  options.flags = centered ? DLFFT_CENTERED : 0;
  return none_if(LIBRARY_CALL(
      library.cache_warm(dtype, shape.values, shape.count, axes.values, axes.count, &options)));
}

static PyObject *save_measurements(PyObject *module, PyObject *args) {
  const char *path;
  return none_if(PyArg_ParseTuple(args, "y", &path) && library_load(module) &&
                 LIBRARY_CALL(library.measurements_save(path)));
}

static PyObject *load_measurements(PyObject *module, PyObject *args) {
  const char *path;
  int64_t loaded, skipped;
  bool ok = PyArg_ParseTuple(args, "y", &path) && library_load(module) &&
            LIBRARY_CALL(library.measurements_load(&loaded, &skipped, path));
  return ok ? Py_BuildValue("LL", (long long)loaded, (long long)skipped) : NULL;
}

/* ---- The library ---- */

static PyObject *next_fast_len(PyObject *module, PyObject *args) {
  dlfft_dtype dtype;
  long long n;
  int64_t length;
  bool ok = PyArg_ParseTuple(args, "IL", &dtype, &n) && library_load(module) &&
            LIBRARY_CALL(library.next_fast_len(&length, dtype, n));
  return ok ? PyLong_FromLongLong(length) : NULL;
}

static PyObject *simd_level(PyObject *module, PyObject *Py_UNUSED(args)) {
  const char *name;
  bool ok = library_load(module) && LIBRARY_CALL(library.simd_level(&name));
  return ok ? PyUnicode_FromString(name) : NULL;
}

static PyObject *environment_workers(PyObject *module, PyObject *Py_UNUSED(args)) {
  return library_load(module) ? library_environment_workers() : NULL;
}

static PyObject *cpu_count(PyObject *module, PyObject *Py_UNUSED(args)) {
  int32_t count;
  return library_open(module) && library_check(library.cpu_count(&count)) ? PyLong_FromLong(count) : NULL;
}

static PyObject *cache_info(PyObject *module, PyObject *Py_UNUSED(args)) {
  dlfft_cache_info info = {.size = sizeof info};
  if (!library_load(module) || !LIBRARY_CALL(library.cache_inspect(&info))) return NULL;
  return Py_BuildValue("nLLLLL", (Py_ssize_t)info.plans, (long long)info.bytes,
                       (long long)info.limit, (long long)info.scratch_bytes, (long long)info.hits,
                       (long long)info.misses);
}

static PyObject *set_cache_limit(PyObject *module, PyObject *args) {
  long long bytes;
  return none_if(PyArg_ParseTuple(args, "L", &bytes) && library_load(module) &&
                 LIBRARY_CALL(library.cache_set_limit(bytes)));
}

static PyObject *clear_cache(PyObject *module, PyObject *Py_UNUSED(args)) {
  return none_if(library_load(module) && LIBRARY_CALL(library.cache_clear()));
}

static PyObject *forked(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
  return PyBool_FromLong(library_forked());
}

/* Several times quicker than ndarray.ctypes.data. */
static PyObject *address(PyObject *Py_UNUSED(module), PyObject *object) {
  ndarray array;
  return parse_dense_array(object, &array) ? PyLong_FromVoidPtr(array.tensor.data) : NULL;
}

static PyObject *is_writable(PyObject *Py_UNUSED(module), PyObject *producer) {
  loan held = {0};
  bool lent = loan_begin(&held, producer, WRITE_UNMARKED);
  bool writable = lent && loan_is_marked_writable(&held);
  loan_end(&held);
  return lent ? PyBool_FromLong(writable) : NULL;
}

#define METHOD(name, convention) {#name, (PyCFunction)(void (*)(void))name, convention, NULL}

static PyMethodDef methods[] = {
    METHOD(direct, METH_FASTCALL),
    METHOD(direct_trig, METH_FASTCALL),
    METHOD(scipy_call, METH_FASTCALL),
    METHOD(transform, METH_VARARGS),
    METHOD(transform_trig, METH_VARARGS),
    METHOD(explain, METH_VARARGS),
    METHOD(convolve, METH_VARARGS),
    METHOD(convolved_shape, METH_VARARGS),
    METHOD(filter_create, METH_VARARGS),
    METHOD(filter_apply, METH_VARARGS),
    METHOD(filter_explain, METH_O),
    METHOD(filter_is_stale, METH_O),
    METHOD(measure, METH_VARARGS),
    METHOD(save_measurements, METH_VARARGS),
    METHOD(load_measurements, METH_VARARGS),
    METHOD(next_fast_len, METH_VARARGS),
    METHOD(simd_level, METH_NOARGS),
    METHOD(environment_workers, METH_NOARGS),
    METHOD(cpu_count, METH_NOARGS),
    METHOD(cache_info, METH_NOARGS),
    METHOD(set_cache_limit, METH_VARARGS),
    METHOD(clear_cache, METH_NOARGS),
    METHOD(forked, METH_NOARGS),
    METHOD(is_writable, METH_O),
    METHOD(address, METH_O),
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dlfft._core", .m_size = -1,
                                 .m_methods = methods};

static bool add_constants(PyObject *module) {
#define ADD(name) (PyModule_AddIntConstant(module, #name, name) == 0)
  return ADD(FORWARD) && ADD(INVERSE) && ADD(FORWARD_REAL) && ADD(INVERSE_REAL) && ADD(HERMITIAN) &&
         ADD(FORWARD_TRIG) && ADD(INVERSE_TRIG) && ADD(SINE) && ADD(DLFFT_DCT1) && ADD(DLFFT_DST1) &&
         ADD(ONE_AXIS) && ADD(TWO_AXES) && ADD(AS_NUMPY) && ADD(AS_SCIPY) && ADD(IN_DOUBLE) &&
         PyModule_AddStringConstant(module, "VERSION", DLFFT_VERSION) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
  library_init();
  PyObject *module = ndarray_init() && loan_init() && scipy_init() ? PyModule_Create(&definition) : NULL;
  if (module && !add_constants(module)) Py_CLEAR(module);
  return module;
}
