/* dlfft._core: the calls of libdlfft, on DLPack producers. _core.pyi describes them. */
#include "arguments.h"
#include "direct.h"
#include "library.h"
#include "openmp.h"
#include "pages.h"
#include "prepared.h"
#include "sweeps.h"

/* ---- Transforms ---- */

static PyObject *transform(PyObject *module, PyObject *args) {
  int operation, centered, assume_writable;
  long long reals = 0;
  PyObject *dst, *src;
  axis_list axes;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "iOOO&iipp|L", &operation, &dst, &src, parse_axes, &axes, &options.norm,
                        &options.workers, &centered, &assume_writable, &reals)) {
    return NULL;
  }
  options.flags = centered ? DLFFT_CENTERED : 0;
  operands held = {0};
  bool ok = operands_begin(&held, dst, src, assume_writable) &&
            LIBRARY_CALL(library.private_transform(operation, held.dst.operand, held.src.operand, reals, axes.values,
                                                   axes.count, NULL, 0, &options));
  return operands_end(&held, ok);
}

static PyObject *transform_trig(PyObject *module, PyObject *args) {
  int operation;
  PyObject *dst, *src, *orthogonalize;
  axis_list axes, kinds;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "iOOO&O&iiO|d", &operation, &dst, &src, parse_axes, &axes, parse_axes, &kinds,
                        &options.norm, &options.workers, &orthogonalize, &options.measure_seconds)) {
    return NULL;
  }
  if (orthogonalize != Py_None) options.flags = orthogonalize == Py_True ? DLFFT_ORTHOGONAL : DLFFT_NOT_ORTHOGONAL;
  operands held = {0};
  bool ok = operands_begin(&held, dst, src, false) &&
            LIBRARY_CALL(library.private_transform(operation, held.dst.operand, held.src.operand, 0, axes.values,
                                                   axes.count, kinds.values, kinds.count, &options));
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
  if (!PyArg_ParseTuple(args, "OOOO&iIi", &dst, &src, &kernel_object, parse_axes, &axes, &mode, &options.flags,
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
  return ok ? tuple_of(lengths, shape.count) : NULL;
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

static PyObject *interrupt_measuring(PyObject *module, PyObject *Py_UNUSED(args)) {
  return none_if(library_load(module) && LIBRARY_CALL(library.measurements_interrupt()));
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

static PyObject *energy(PyObject *Py_UNUSED(module), PyObject *object) {
  enum { ELEMENTS_TO_RELEASE_GIL = 1 << 16 };
  ndarray array;
  if (!ndarray_check(object)) return PyErr_Format(PyExc_TypeError, "energy takes an ndarray");
  if (!ndarray_describe(&array, object)) return NULL;
  if (!array.tensor.dtype || array.count == 0) return PyErr_Format(PyExc_ValueError, "the library cannot read this array");
  PyThreadState *thread = array.count < ELEMENTS_TO_RELEASE_GIL ? NULL : PyEval_SaveThread();
  double sum = sum_squares(&array.tensor);
  if (thread) PyEval_RestoreThread(thread);
  return PyFloat_FromDouble(sum);
}

static PyObject *is_writable(PyObject *Py_UNUSED(module), PyObject *producer) {
  loan held = {0};
  bool lent = loan_begin(&held, producer, WRITE_UNMARKED);
  bool writable = lent && loan_is_marked_writable(&held);
  loan_end(&held);
  return lent ? PyBool_FromLong(writable) : NULL;
}

static PyObject *lend_bfloat16(PyObject *Py_UNUSED(module), PyObject *producer) { return loan_bfloat16(producer); }

#define METHOD(name, convention) {#name, (PyCFunction)(void (*)(void))name, convention, NULL}

static PyMethodDef methods[] = {
    METHOD(direct, METH_FASTCALL),
    METHOD(direct_trig, METH_FASTCALL),
    METHOD(direct_convolve, METH_FASTCALL),
    METHOD(scipy_call, METH_FASTCALL),
    METHOD(transform, METH_VARARGS),
    METHOD(transform_trig, METH_VARARGS),
    METHOD(explain, METH_VARARGS),
    METHOD(convolve, METH_VARARGS),
    METHOD(convolved_shape, METH_VARARGS),
    METHOD(filter_create, METH_VARARGS),
    METHOD(filter_apply, METH_VARARGS),
    METHOD(filter_explain, METH_O),
    METHOD(convolver_create, METH_VARARGS),
    METHOD(chain_create, METH_VARARGS),
    METHOD(chain_run, METH_FASTCALL),
    METHOD(chain_explain, METH_FASTCALL),
    METHOD(chain_measure, METH_FASTCALL),
    METHOD(chain_result, METH_FASTCALL),
    METHOD(nufft_create, METH_VARARGS),
    METHOD(nufft_run, METH_VARARGS),
    METHOD(nufft_explain, METH_O),
    METHOD(is_stale, METH_O),
    METHOD(measure, METH_VARARGS),
    METHOD(interrupt_measuring, METH_NOARGS),
    METHOD(save_measurements, METH_VARARGS),
    METHOD(load_measurements, METH_VARARGS),
    METHOD(next_fast_len, METH_VARARGS),
    METHOD(simd_level, METH_NOARGS),
    METHOD(environment_workers, METH_NOARGS),
    METHOD(cpu_count, METH_NOARGS),
    METHOD(lend_openmp_threads, METH_O),
    METHOD(advise_huge_pages, METH_VARARGS),
    METHOD(cache_info, METH_NOARGS),
    METHOD(set_cache_limit, METH_VARARGS),
    METHOD(clear_cache, METH_NOARGS),
    METHOD(forked, METH_NOARGS),
    METHOD(is_writable, METH_O),
    METHOD(address, METH_O),
    METHOD(energy, METH_O),
    METHOD(lend_bfloat16, METH_O),
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dlfft._core", .m_size = -1,
                                 .m_methods = methods};

static bool add_constants(PyObject *module) {
#define ADD(name) (PyModule_AddIntConstant(module, #name, name) == 0)
  return ADD(FORWARD) && ADD(INVERSE) && ADD(FORWARD_REAL) && ADD(INVERSE_REAL) &&
         ADD(FORWARD_HERMITIAN) && ADD(INVERSE_HERMITIAN) && ADD(DLFFT_ORTHOGONAL) && ADD(DLFFT_NOT_ORTHOGONAL) &&
         ADD(FORWARD_TRIG) && ADD(INVERSE_TRIG) && ADD(SINE) && ADD(DLFFT_DCT1) && ADD(DLFFT_DST1) &&
         ADD(OPERATION_BITS) && ADD(ONE_AXIS) && ADD(TWO_AXES) && ADD(AS_NUMPY) && ADD(AS_SCIPY) && ADD(NUMPY_1) &&
         ADD(SKEWED_SINES) && ADD(MAY_DEFER) && ADD(CONVOLUTION) &&
         ADD(DLFFT_CENTERED) && ADD(DLFFT_CORRELATION) && ADD(DLFFT_EDGE_WRAP) && ADD(DLFFT_EDGE_REFLECT) &&
         ADD(DLFFT_EDGE_NEAREST) &&
         PyModule_AddStringConstant(module, "VERSION", DLFFT_VERSION) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
  PyObject *module = library_init() && ndarray_init() && loan_init() && scipy_init() ? PyModule_Create(&definition) : NULL;
  if (module && !add_constants(module)) Py_CLEAR(module);
  return module;
}
