/* Only well-formed calls are taken. Any other is declined with nothing written, so the
 * errors and the odd cases of each interface stay with the Python code that has them.
 * rulings.c says what a call means, and the library crops, pads and conjugates. */
#include "direct.h"

#include <string.h>

#include "call.h"
#include "library.h"
#include "rulings.h"
#include "standin.h"
#include "sweeps.h"

/* A call on fewer elements takes less time than getting the GIL back may. NumPy has a like rule. */
enum { ELEMENTS_TO_RELEASE_GIL = 512 };

/* No worker would help with fewer, so their default number is not looked up. */
enum { ELEMENTS_TO_SHARE = 4096 };

/* NumPy converts fewer values of half precision in less time than it takes to enter the library's Go. */
enum { HALVES_TO_WIDEN = 2048 };

/* It raises, as a bad count may come from the environment. */
static bool read_workers(call *c, const request *r, const ndarray *x) {
  double elements = 1;
  for (int i = 0; i < x->tensor.ndim; i++) elements *= c->result_shape[i];
  if (r->kernel) elements += x->count + r->kernel->count; /* its result may be far smaller */
  c->options.workers = 1;
  if (elements < ELEMENTS_TO_SHARE && r->workers == Py_None && library_environment_is_sound()) return true;
  PyObject *count = PyObject_CallFunctionObjArgs(r->count_workers, r->workers, NULL);
  if (count) c->options.workers = (int32_t)PyLong_AsLong(count);
  Py_XDECREF(count);
  return !PyErr_Occurred();
}

PyObject *direct_decline(void) {
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}

static PyObject *leave_refused(void) {
  library_note_refusal();
  return direct_decline();
}

static layout layout_for(const call *c, const ndarray *x) {
  if (!(c->style & AS_SCIPY)) return c->style & AS_NUMPY ? SAME_ORDER : ALIGNED;
  /* SciPy's cosine and sine transforms keep the order of an input that is complex or converted. */
  bool keeps_order = is_trig(c->style) && (is_complex(x->values) || !x->tensor.dtype) && !c->padded_axes;
  return keeps_order ? SAME_ORDER : ROW_MAJOR;
}

static bool can_hold_result(const call *c, const ndarray *array, dlfft_dtype dtype, int rank) {
  return array->writable && array->tensor.dtype == dtype && array->tensor.ndim == rank &&
         memcmp(array->shape, c->result_shape, rank * sizeof *array->shape) == 0;
}

/* Whether the library should read the input where it lies. It widens half precision itself, but the checks of a cosine
 * or sine transform's digits cannot. */
static bool can_be_read(const call *c, const ndarray *x) {
  bool is_long_half = x->is_half && x->narrow && x->count >= HALVES_TO_WIDEN;
  bool is_widened = is_long_half && c->input_dtype == DLFFT_FLOAT32 && !is_trig(c->style);
  return x->tensor.dtype == c->input_dtype || is_widened;
}

static dlfft_status transform(call *c, ndarray *dst, const ndarray *src) {
  bare_tensor from = src->tensor;
  from.shape = c->input_shape;
  if (src->narrow) from.dtype = src->narrow;
  dlfft_operand target = dlfft_bare(&dst->tensor), source = dst == src ? target : dlfft_bare(&from);
  dlfft_status status = library.private_transform(c->operation, target, source, c->length, c->axes, c->axis_count,
                                                  &c->kind, is_trig(c->style), &c->options);
  if (status == DLFFT_OK && c->late_scale != 1) scale(&dst->tensor, c->late_scale);
  return status;
}

static PyObject *run(call *c, ndarray *dst, const ndarray *src) {
  if (host_keeps_more_digits(c, src)) return direct_decline();
  bool is_short = dst->count < ELEMENTS_TO_RELEASE_GIL && src->count < ELEMENTS_TO_RELEASE_GIL;
  PyThreadState *thread = is_short ? NULL : PyEval_SaveThread();
  int extremes = extremes_for_numpy(c, src);
  if (extremes) {
    if (thread) PyEval_RestoreThread(thread);
    if (extremes & HAS_HUGE || !numpy_ignores_underflow()) return direct_decline();
    if (thread) thread = PyEval_SaveThread();
  }
  dlfft_status status = transform(c, dst, src);
  if (thread) PyEval_RestoreThread(thread);
  if (status == DLFFT_ERROR_TOO_LARGE || status == DLFFT_ERROR_FORKED) return leave_refused();
  if (status == DLFFT_ERROR_OVERLAP || status == DLFFT_ERROR_SHAPE) return direct_decline();
  return library_check(status) ? Py_NewRef(dst->object) : NULL;
}

/* `out` may be NULL. The source is x itself or a copy, which may be overwritten. */
static PyObject *run_from(call *c, ndarray *out, ndarray *source, const ndarray *x) {
  bool has_one_format = c->operation == FORWARD || c->operation == INVERSE || is_trig(c->style);
  bool can_run_in_place = has_one_format && c->input_dtype == c->result_dtype;
  if (out) return !can_run_in_place && out->tensor.data == source->tensor.data ? direct_decline() : run(c, out, source);
  bool may_overwrite = source != x || c->style & OVERWRITE;
  if (can_run_in_place && may_overwrite && can_hold_result(c, source, c->result_dtype, x->tensor.ndim)) {
    return run(c, source, source);
  }
  ndarray result;
  if (!ndarray_new(&result, c->result_shape, c->result_dtype, layout_for(c, x), x)) return direct_decline();
  PyObject *outcome = run(c, &result, source);
  Py_DECREF(result.object);
  return outcome;
}

static PyObject *run_on(call *c, ndarray *out, ndarray *x) {
  if (can_be_read(c, x)) return run_from(c, out, x, x);
  ndarray copy;
  if (!ndarray_new(&copy, c->input_shape, c->input_dtype, layout_for(c, x), x)) return direct_decline();
  PyObject *outcome = ndarray_fill(&copy, x) ? run_from(c, out, &copy, x) : direct_decline();
  Py_DECREF(copy.object);
  return outcome;
}

/* As run_on, for a result that is computed in double precision and returned in single. */
static PyObject *run_and_round(call *c, ndarray *out, ndarray *x) {
  PyObject *computed = run_on(c, NULL, x);
  if (!computed || computed == Py_None) return computed;
  ndarray wide, result;
  PyObject *rounded = NULL;
  if (ndarray_describe(&wide, computed)) {
    rounded = out ? Py_NewRef(out->object) : ndarray_new(&result, wide.shape, c->returned_dtype, layout_for(c, x), x);
  }
  if (rounded && !ndarray_fill(out ? out : &result, &wide)) Py_CLEAR(rounded);
  Py_DECREF(computed);
  return rounded;
}

static PyObject *run_request(PyObject *module, PyObject *array, const request *r) {
  call c;
  ndarray x, out;
  int32_t norm;
  if (!ndarray_describe(&x, array) || !find_ruling(&c, &norm, r, &x)) return direct_decline();
  if (host_is_faster(&c, &x)) return direct_decline();
  bool has_out = r->out != Py_None;
  if (has_out && (!ndarray_check(r->out) || !ndarray_describe(&out, r->out) ||
                  !can_hold_result(&c, &out, c.returned_dtype, x.tensor.ndim))) {
    return direct_decline();
  }
  if (!library_load(module)) return leave_refused();
  c.options = library.defaults;
  c.options.norm = norm;
  c.options.flags = c.flags;
  postpone_scale(&c);
  if (!read_workers(&c, r, &x)) return NULL;
  ndarray *target = has_out ? &out : NULL;
  return c.returned_dtype == c.result_dtype ? run_on(&c, target, &x) : run_and_round(&c, target, &x);
}

/* Whether the interface treats an input just as numpy.asarray of it. */
static bool is_converted(const request *r) {
  return r->style & AS_NUMPY || PyList_CheckExact(r->x) || PyTuple_CheckExact(r->x) ||
         (r->style & AS_SCIPY && ndarray_check_subclass(r->x));
}

PyObject *direct_run(PyObject *module, const request *r) {
  if (r->style & (AS_NUMPY | AS_SCIPY) && library_is_down()) return direct_decline();
  if (ndarray_check(r->x)) return ndarray_is_long_double(r->x) ? direct_decline() : run_request(module, r->x, r);
  PyObject *array = is_converted(r) ? ndarray_from(r->x) : NULL;
  PyObject *outcome = array ? run_request(module, array, r) : direct_decline();
  Py_XDECREF(array);
  return outcome;
}

PyObject *direct(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  if (count != 8) return PyErr_Format(PyExc_TypeError, "direct takes 8 arguments");
  request r = {.style = PyLong_AsLong(args[0]), args[1], args[2], args[3], args[4], args[5], args[6], args[7]};
  return direct_run(module, &r);
}

PyObject *direct_trig(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  enum { STYLE, X, TYPE, LENGTHS, AXES, NORM, OVERWRITE_X, WORKERS, ORTHOGONALIZE, COUNT_WORKERS, ARGUMENTS };
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "direct_trig takes %d arguments", ARGUMENTS);
  int overwrite = PyObject_IsTrue(args[OVERWRITE_X]);
  if (overwrite < 0) return NULL;
  long style = PyLong_AsLong(args[STYLE]) | (overwrite ? OVERWRITE : 0);
  request r = {.style = style, args[X], args[LENGTHS], args[AXES], args[NORM], Py_None, args[WORKERS], args[COUNT_WORKERS],
               args[TYPE], args[ORTHOGONALIZE]};
  return direct_run(module, &r);
}

PyObject *direct_convolve(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  enum { X, KERNEL, MODE, AXES, EDGE, WORKERS, COUNT_WORKERS, ARGUMENTS };
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "direct_convolve takes %d arguments", ARGUMENTS);
  ndarray x, kernel, result;
  bool are_arrays = ndarray_check(args[X]) && ndarray_check(args[KERNEL]);
  if (!are_arrays || !ndarray_describe(&x, args[X]) || !ndarray_describe(&kernel, args[KERNEL])) return direct_decline();
  if (!x.tensor.dtype || x.tensor.dtype != kernel.tensor.dtype) return direct_decline();
  request r = {.style = CONVOLUTION, .axes = args[AXES], .out = Py_None, .workers = args[WORKERS],
               .count_workers = args[COUNT_WORKERS], .mode = args[MODE], .edge = args[EDGE], .kernel = &kernel};
  call c;
  int32_t mode;
  if (!find_ruling(&c, &mode, &r, &x) || !library_load(module)) return direct_decline();
  c.options = library.defaults;
  c.options.flags = c.flags;
  if (!read_workers(&c, &r, &x) || !ndarray_new(&result, c.result_shape, c.result_dtype, ALIGNED, &x)) return NULL;
  dlfft_operand to = dlfft_bare(&result.tensor), from = dlfft_bare(&x.tensor), taps = dlfft_bare(&kernel.tensor);
  if (!LIBRARY_CALL(library.convolve_axes(to, from, taps, c.axes, c.axis_count, mode, &c.options))) Py_CLEAR(result.object);
  return result.object;
}
