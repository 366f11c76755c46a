/* Only well-formed calls are taken. Any other is declined with nothing written, so the
 * errors and the odd cases of each interface stay with the Python code that has them. */
#include "direct.h"

#include <string.h>

#include "call.h"
#include "library.h"
#include "standin.h"
#include "sweeps.h"
#include "symmetry.h"

/* A call on fewer elements takes less time than getting the GIL back may. NumPy has a like rule. */
enum { ELEMENTS_TO_RELEASE_GIL = 512 };

/* No worker would help with fewer, so their default number is not looked up. */
enum { ELEMENTS_TO_SHARE = 4096 };

/* ---- Arguments. False declines the call, and may leave an exception to clear. ---- */

static bool has_scipys_arguments(long style) { return style & AS_SCIPY || is_trig(style); }

static bool read_integer(PyObject *object, int64_t *value) {
  if (PyBool_Check(object)) return false;
  *value = PyNumber_AsSsize_t(object, PyExc_OverflowError);
  return *value != -1 || !PyErr_Occurred();
}

typedef struct integers {
  int count; /* 0 for None */
  int64_t values[DLFFT_MAX_RANK];
} integers;

static bool read_integers(PyObject *object, long style, integers *list) {
  list->count = object != Py_None;
  if (object == Py_None) return true;
  bool is_bare_integer = has_scipys_arguments(style) && !PySequence_Check(object);
  if (style & ONE_AXIS || is_bare_integer) return read_integer(object, list->values);
  /* Reading an iterator would use it up. */
  Py_ssize_t count = PySequence_Check(object) ? PySequence_Size(object) : 0;
  if (count < 1 || count > DLFFT_MAX_RANK) return false;
  for (list->count = 0; list->count < count; list->count++) {
    PyObject *item = PySequence_GetItem(object, list->count);
    bool read = item && read_integer(item, &list->values[list->count]);
    Py_XDECREF(item);
    if (!read) return false;
  }
  return true;
}

static bool read_axes(call *c, const integers *axes, int length_count, int rank) {
  /* NumPy deprecates lengths without axes, and warns. */
  bool needs_axes = c->style & ONE_AXIS || (length_count && !has_scipys_arguments(c->style));
  if (axes->count == 0 && needs_axes) return false;
  c->axis_count = axes->count ? axes->count : length_count ? length_count : rank;
  uint64_t seen = 0;
  for (int i = 0; i < c->axis_count; i++) {
    int64_t axis = axes->count ? axes->values[i] : i - c->axis_count;
    if (axis < 0) axis += rank;
    if (axis < 0 || axis >= rank || seen >> axis & 1) return false;
    seen |= UINT64_C(1) << axis;
    c->axes[i] = (int)axis;
  }
  return length_count == 0 || length_count == c->axis_count;
}

static bool read_shapes(call *c, const integers *lengths, const ndarray *x) {
  int last = c->axes[c->axis_count - 1];
  size_t bytes = x->tensor.ndim * sizeof *x->shape;
  int64_t *signal = memcpy(c->input_shape, x->shape, bytes);
  if (c->operation == INVERSE_REAL) signal[last] = 2 * (signal[last] - 1);
  for (int i = 0; i < lengths->count; i++) {
    bool keeps = lengths->values[i] == -1 && !(c->style & (ONE_AXIS | NUMPY_1));
    signal[c->axes[i]] = keeps ? x->shape[c->axes[i]] : lengths->values[i];
  }
  for (int i = 0; i < c->axis_count; i++) {
    if (signal[c->axes[i]] < 1) return false;
  }
  memcpy(c->result_shape, signal, bytes);
  if (c->operation == FORWARD_REAL && !c->whole_spectrum) c->result_shape[last] = signal[last] / 2 + 1;
  if (c->operation == INVERSE_REAL) c->input_shape[last] = signal[last] / 2 + 1;
  return true;
}

/* A complex transform of real input is rfft, or ihfft for the inverse, and its mirror image. */
static void read_operation(call *c, const request *r, const ndarray *x) {
  c->style = r->style;
  c->operation = r->style & OPERATION_BITS;
  bool is_complex_transform = c->operation == FORWARD || c->operation == INVERSE;
  c->whole_spectrum = is_complex_transform && !is_complex(x->values) && r->out == Py_None;
  c->hermitian = r->style & HERMITIAN || (c->whole_spectrum && c->operation == INVERSE);
  if (c->whole_spectrum) c->operation = FORWARD_REAL;
}

static dlfft_dtype dtype_of(bool real, bool single) {
  if (real) return single ? DLFFT_FLOAT32 : DLFFT_FLOAT64;
  return single ? DLFFT_COMPLEX64 : DLFFT_COMPLEX128;
}

static bool read_dtypes(call *c, const ndarray *x, int32_t norm) {
  bool returns_single = is_single(x->values) && !(c->style & NUMPY_1);
  bool computes_in_single = returns_single && (!(c->style & AS_NUMPY) || numpy_computes_in_single(c, x, norm));
  bool stays_real = is_trig(c->style) && !is_complex(x->values);
  bool gives_reals = stays_real || c->operation == INVERSE_REAL;
  c->input_dtype = dtype_of(stays_real || c->operation == FORWARD_REAL, computes_in_single);
  c->result_dtype = dtype_of(gives_reals, computes_in_single);
  c->returned_dtype = dtype_of(gives_reals, returns_single);
  /* NumPy keeps half precision in a real result. */
  if (x->is_half && c->operation == INVERSE_REAL && !(c->style & (AS_SCIPY | NUMPY_1))) return false;
  return x->values && !(c->operation == FORWARD_REAL && is_complex(x->values));
}

static bool read_norm(call *c, PyObject *norm, int32_t *code) {
  static const char *const names[] = {"backward", "ortho", "forward"}; /* in the order of their codes */
  *code = DLFFT_NORM_BACKWARD;
  if (norm != Py_None && !PyUnicode_Check(norm)) return false;
  while (norm != Py_None && PyUnicode_CompareWithASCIIString(norm, names[*code]) != 0) {
    if (++*code > DLFFT_NORM_FORWARD) return false;
  }
  if (c->hermitian) *code = DLFFT_NORM_FORWARD - *code;
  return true;
}

static bool read_kind(call *c, const request *r, int32_t norm, uint32_t *flags) {
  int64_t type;
  if (!read_integer(r->type, &type) || type < 1 || type > 4) return false;
  c->kind = (r->style & SINE ? DLFFT_DST1 : DLFFT_DCT1) + (int)type - 1;
  bool is_orthogonal = r->orthogonalize == Py_None ? norm == DLFFT_NORM_ORTHO : r->orthogonalize == Py_True;
  if (r->style & SKEWED_SINES && is_orthogonal && (c->kind == DLFFT_DST2 || c->kind == DLFFT_DST3)) return false;
  if (r->orthogonalize == Py_None) return true;
  *flags = r->orthogonalize == Py_True ? DLFFT_ORTHOGONAL : DLFFT_NOT_ORTHOGONAL;
  /* SciPy ignores it for complex input, and the switch must not change a result. */
  return PyBool_Check(r->orthogonalize) && !(r->style & AS_SCIPY && is_complex(c->input_dtype));
}

static bool read_call(call *c, const request *r, const ndarray *x, int32_t norm) {
  integers lengths, axes;
  return x->tensor.ndim > 0 && x->count > 0 && read_dtypes(c, x, norm) && read_integers(r->lengths, c->style, &lengths) &&
         read_integers(r->axes, c->style, &axes) && read_axes(c, &axes, lengths.count, x->tensor.ndim) &&
         read_shapes(c, &lengths, x);
}

/* This one raises, as a bad count may come from the environment. */
static bool read_workers(call *c, const request *r, int rank) {
  double elements = 1;
  for (int i = 0; i < rank; i++) elements *= c->result_shape[i];
  c->options.workers = 1;
  if (elements < ELEMENTS_TO_SHARE && r->workers == Py_None && library_environment_is_sound()) return true;
  PyObject *count = PyObject_CallFunctionObjArgs(r->count_workers, r->workers, NULL);
  if (count) c->options.workers = (int32_t)PyLong_AsLong(count);
  Py_XDECREF(count);
  return !PyErr_Occurred();
}

/* ---- Running ---- */

PyObject *direct_decline(void) {
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}

static PyObject *leave_refused(void) {
  library_note_refusal();
  return direct_decline();
}

static bool is_padded(const call *c, const ndarray *x) {
  for (int i = 0; i < c->axis_count; i++) {
    if (c->input_shape[c->axes[i]] > x->shape[c->axes[i]]) return true;
  }
  return false;
}

static layout layout_for(const call *c, const ndarray *x) {
  if (!(c->style & AS_SCIPY)) return c->style & AS_NUMPY ? SAME_ORDER : ALIGNED;
  /* SciPy's cosine and sine transforms keep the order of an input that is complex or converted. */
  bool keeps_order = is_trig(c->style) && (is_complex(x->values) || !x->tensor.dtype) && !is_padded(c, x);
  return keeps_order ? SAME_ORDER : ROW_MAJOR;
}

static bool can_hold_result(const call *c, const ndarray *array, dlfft_dtype dtype, int rank) {
  return array->writable && array->tensor.dtype == dtype && array->tensor.ndim == rank &&
         memcmp(array->shape, c->result_shape, rank * sizeof *array->shape) == 0;
}

/* Whether the library can read the input where it lies, which it can if it is only cropped. */
static bool can_be_read(const call *c, const ndarray *x) {
  return !is_padded(c, x) && x->tensor.dtype == c->input_dtype && !(c->hermitian && c->operation == INVERSE_REAL);
}

static dlfft_status transform(call *c, ndarray *dst, const ndarray *src) {
  bare_tensor to = dst->tensor, from = src->tensor;
  to.shape = c->result_shape;
  from.shape = c->input_shape;
  int last = c->axes[c->axis_count - 1];
  if (c->whole_spectrum) to.shape[last] = from.shape[last] / 2 + 1;
  dlfft_operand target = dlfft_bare(&to), source = dst == src ? target : dlfft_bare(&from);
  if (is_trig(c->style)) return library_trig(c->operation)(target, source, c->axes, c->axis_count, &c->kind, 1, &c->options);
  dlfft_status status = library_transform(c->operation)(target, source, c->axes, c->axis_count, &c->options);
  if (status != DLFFT_OK) return status;
  if (c->late_scale != 1) scale(&to, c->late_scale);
  if (c->whole_spectrum) complete_spectrum(dst, c->axes, c->axis_count);
  if (c->hermitian && c->operation == FORWARD_REAL) conjugate(dst);
  return DLFFT_OK;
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
  bool is_real = c->input_dtype != c->result_dtype;
  if (out) return is_real && out->tensor.data == source->tensor.data ? direct_decline() : run(c, out, source);
  bool may_overwrite = source != x || c->style & OVERWRITE;
  if (!is_real && may_overwrite && can_hold_result(c, source, c->result_dtype, x->tensor.ndim)) return run(c, source, source);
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
  bool filled = ndarray_fill(&copy, x);
  if (filled && c->hermitian && c->operation == INVERSE_REAL) conjugate(&copy);
  PyObject *outcome = filled ? run_from(c, out, &copy, x) : direct_decline();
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
  uint32_t flags = 0;
  if (!ndarray_describe(&x, array)) return direct_decline();
  read_operation(&c, r, &x);
  if (!read_norm(&c, r->norm, &norm) || !read_call(&c, r, &x, norm)) return direct_decline();
  if (is_trig(r->style) && !read_kind(&c, r, norm, &flags)) return direct_decline();
  if (host_is_faster(&c, &x)) return direct_decline();
  bool has_out = r->out != Py_None;
  if (has_out && (c.hermitian || !ndarray_check(r->out) || !ndarray_describe(&out, r->out) ||
                  !can_hold_result(&c, &out, c.returned_dtype, x.tensor.ndim))) {
    return direct_decline();
  }
  if (!library_load(module)) return leave_refused();
  c.options = library.defaults;
  c.options.norm = norm;
  c.options.flags = flags;
  postpone_scale(&c);
  if (!read_workers(&c, r, x.tensor.ndim)) return NULL;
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
  request r = {PyLong_AsLong(args[0]), args[1], args[2], args[3], args[4], args[5], args[6], args[7], NULL, NULL};
  return direct_run(module, &r);
}

PyObject *direct_trig(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  enum { STYLE, X, TYPE, LENGTHS, AXES, NORM, OVERWRITE_X, WORKERS, ORTHOGONALIZE, COUNT_WORKERS, ARGUMENTS };
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "direct_trig takes %d arguments", ARGUMENTS);
  int overwrite = PyObject_IsTrue(args[OVERWRITE_X]);
  if (overwrite < 0) return NULL;
  long style = PyLong_AsLong(args[STYLE]) | (overwrite ? OVERWRITE : 0);
  request r = {style, args[X], args[LENGTHS], args[AXES], args[NORM], Py_None, args[WORKERS], args[COUNT_WORKERS],
               args[TYPE], args[ORTHOGONALIZE]};
  return direct_run(module, &r);
}
