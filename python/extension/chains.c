/* A call takes NumPy arrays that the library can use as they lie. It declines any other, for Python to convert. */
#include "arguments.h"
#include "library.h"
#include "prepared.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* ---- Steps ---- */

/* What a dlfft_step points to. */
typedef struct step_storage {
  dlfft_options options;
  axis_list kinds;
  integers shape;
  dlfft_zoom_axis grids[DLFFT_MAX_RANK];
} step_storage;

/* Gives a zoom its axes. Any other step has none. */
static bool read_grids(PyObject *listed, dlfft_step *step, dlfft_zoom_axis *grids) {
  Py_ssize_t count = PyTuple_Size(listed);
  if (count > DLFFT_MAX_RANK) return PyErr_Format(PyExc_ValueError, "a zoom has at most %d axes", DLFFT_MAX_RANK);
  for (int i = 0; i < count; i++) {
    long long length;
    if (!PyArg_ParseTuple(PyTuple_GetItem(listed, i), "Ldd", &length, &grids[i].start, &grids[i].step)) return false;
    grids[i].length = length;
    step->shape = &grids->length;
    step->count++;
  }
  return true;
}

static bool read_step(PyObject *fields, dlfft_step *step, step_storage *storage) {
  dlfft_options *options = &storage->options;
  PyObject *shape, *grids;
  long long length;
  if (!PyArg_ParseTuple(fields, "iziILO&OiiO!", &step->action, &step->operand, &options->norm, &options->flags, &length,
                        parse_axes, &storage->kinds, &shape, &step->anchor, &step->axis, &PyTuple_Type, &grids) ||
      (shape != Py_None && !parse_integers(shape, &storage->shape))) {
    return false;
  }
  options->size = sizeof *options;
  step->options = options->norm || options->flags ? options : NULL;
  step->length = length;
  step->kinds = storage->kinds.values;
  step->shape = shape != Py_None ? storage->shape.values : NULL;
  step->count = step->shape ? storage->shape.count : storage->kinds.count;
  return read_grids(grids, step, storage->grids);
}

PyObject *chain_create(PyObject *module, PyObject *args) {
  axis_list axes;
  PyObject *listed;
  if (!PyArg_ParseTuple(args, "O&O!", parse_axes, &axes, &PyTuple_Type, &listed) || !library_load(module)) return NULL;
  int count = (int)Py_MIN(PyTuple_Size(listed), INT_MAX);
  dlfft_step *steps = PyMem_Calloc(count, sizeof *steps);
  step_storage *storage = PyMem_Calloc(count, sizeof *storage);
  bool ok = (steps && storage) || PyErr_NoMemory();
  for (int i = 0; ok && i < count; i++) ok = read_step(PyTuple_GetItem(listed, i), &steps[i], &storage[i]);
  dlfft_chain chain;
  ok = ok && LIBRARY_CALL(library.chain_create(&chain, steps, count, axes.values, axes.count));
  PyMem_Free(storage);
  PyMem_Free(steps);
  return ok ? own_chain(chain) : NULL;
}

/* ---- A call's arguments. False declines the call, unless it leaves an exception. ---- */

enum { CHAIN, OUT, WORKERS, SOURCE, IS_BFLOAT16, OPERANDS, ARGUMENTS };

/* Room for an operand that is a plain number. */
typedef union number {
  float single[2];
  double wide[2];
} number;

typedef struct call {
  dlfft_chain chain;
  dlfft_options options;
  ndarray source, destination;
  int count;
  ndarray *operands;
  number *numbers;
  dlfft_named_operand *named;
} call;

static bool read_source(ndarray *source, PyObject *object, bool is_bfloat16) {
  if (!ndarray_check(object) || !ndarray_describe(source, object)) return false;
  if (source->narrow) source->tensor.dtype = is_bfloat16 ? BFLOAT16 : source->narrow;
  return source->tensor.dtype;
}

/* It declines a number that single precision could spoil, for Python to judge. */
static bool read_number(bare_tensor *tensor, number *room, PyObject *object, bool single) {
  bool has_parts = PyComplex_Check(object);
  if (!has_parts && !PyFloat_Check(object)) return false;
  double parts[2] = {PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)};
  for (int i = 0; i < 2; i++) {
    if (!single) {
      room->wide[i] = parts[i];
    } else if (parts[i] == 0 || (FLT_MIN <= fabs(parts[i]) && fabs(parts[i]) <= FLT_MAX)) {
      room->single[i] = (float)parts[i];
    } else {
      return false;
    }
  }
  dlfft_dtype real_dtype = single ? DLFFT_FLOAT32 : DLFFT_FLOAT64;
  dlfft_dtype complex_dtype = single ? DLFFT_COMPLEX64 : DLFFT_COMPLEX128;
  enum { CPU = 1 };
  *tensor = (bare_tensor){.data = room, .device_type = CPU, .dtype = has_parts ? complex_dtype : real_dtype};
  return true;
}

static bool read_array(ndarray *operand, PyObject *object, bool single) {
  if (!ndarray_check(object) || !ndarray_describe(operand, object)) return false;
  return operand->tensor.dtype && is_single(operand->tensor.dtype) == single;
}

static bool read_operands(call *c, PyObject *operands) {
  bool single = c->source.narrow || is_single(c->source.tensor.dtype);
  PyObject *name, *object;
  Py_ssize_t position = 0;
  for (int i = 0; i < c->count && PyDict_Next(operands, &position, &name, &object); i++) {
    ndarray *operand = &c->operands[i];
    if (!read_number(&operand->tensor, &c->numbers[i], object, single) && !read_array(operand, object, single)) return false;
    Py_ssize_t length;
    c->named[i] = (dlfft_named_operand){PyUnicode_AsUTF8AndSize(name, &length), dlfft_bare(&operand->tensor)};
    if (!c->named[i].name) return false;
    if (strlen(c->named[i].name) != (size_t)length) return PyErr_Format(PyExc_ValueError, "%R has a null character", name);
  }
  return true;
}

static PyObject *with_call(PyObject *const *args, Py_ssize_t count, double measure_seconds,
                           PyObject *(*use)(call *, PyObject *out)) {
  if (count != ARGUMENTS || !PyDict_Check(args[OPERANDS])) {
    return PyErr_Format(PyExc_TypeError, "a chain's call takes %d arguments, and the last is a dict", ARGUMENTS);
  }
  call c;
  c.options = library.defaults;
  c.options.measure_seconds = measure_seconds;
  c.options.workers = (int32_t)PyLong_AsLong(args[WORKERS]);
  if (PyErr_Occurred() || !parse_chain(args[CHAIN], &c.chain)) return NULL;
  c.count = (int)Py_MIN(PyDict_Size(args[OPERANDS]), INT_MAX);
  c.operands = PyMem_New(ndarray, c.count);
  c.numbers = PyMem_New(number, c.count);
  c.named = PyMem_New(dlfft_named_operand, c.count);
  bool ready = ((c.operands && c.numbers && c.named) || PyErr_NoMemory()) &&
               read_source(&c.source, args[SOURCE], args[IS_BFLOAT16] == Py_True) && read_operands(&c, args[OPERANDS]) &&
               (args[OUT] == Py_None || ndarray_check(args[OUT]));
  PyObject *outcome = ready ? use(&c, args[OUT]) : none_if(!PyErr_Occurred());
  PyMem_Free(c.named);
  PyMem_Free(c.numbers);
  PyMem_Free(c.operands);
  return outcome;
}

/* ---- The destination ---- */

/* It keeps the GIL, which may take longer to get back than this does. */
static bool ask_result(const call *c, dlfft_tensor_info *info) {
  info->size = sizeof *info;
  return library_check(library.chain_result(info, c->chain, dlfft_bare(&c->source.tensor), c->named, c->count));
}

static PyObject *new_destination(call *c) {
  dlfft_tensor_info info;
  if (!ask_result(c, &info)) return NULL;
  ndarray model;
  model.tensor.ndim = (int32_t)info.rank;
  model.row_major = c->source.row_major;
  model.column_major = c->source.column_major && info.rank == c->source.tensor.ndim;
  return ndarray_new(&c->destination, info.shape, info.dtype, ALIGNED, &model);
}

/* Gives a new reference to `out`, or to a new array if that is None. */
static PyObject *destination(call *c, PyObject *out) {
  if (out == Py_None) return new_destination(c);
  if (!ndarray_describe(&c->destination, out)) return NULL;
  if (!c->destination.writable) return PyErr_Format(PyExc_ValueError, "out is read-only");
  if (c->destination.tensor.dtype) return Py_NewRef(out);
  dlfft_tensor_info info;
  if (!ask_result(c, &info)) return NULL;
  PyObject *given = PyObject_GetAttrString(out, "dtype"), *needed = dtype_object(info.dtype);
  int differs = given ? PyObject_RichCompareBool(given, needed, Py_NE) : -1;
  if (differs > 0) PyErr_Format(PyExc_TypeError, "out has dtype %S, and the chain gives %S", given, needed);
  if (differs == 0) PyErr_Format(PyExc_ValueError, "out is misaligned: its address or a stride splits an element");
  Py_XDECREF(given);
  return NULL;
}

/* ---- Calls ---- */

static dlfft_operand source_of(const call *c) { return dlfft_bare(&c->source.tensor); }

/* The library reads a tensor only once if it is both. */
static dlfft_operand destination_of(const call *c) {
  return c->destination.object == c->source.object ? source_of(c) : dlfft_bare(&c->destination.tensor);
}

static PyObject *run(call *c, PyObject *out) {
  PyObject *result = destination(c, out);
  if (result && !LIBRARY_CALL(library.chain_run(c->chain, destination_of(c), source_of(c), c->named, c->count, &c->options))) {
    Py_CLEAR(result);
  }
  return result;
}

static PyObject *explain(call *c, PyObject *out) {
  PyObject *result = destination(c, out);
  const char *recipe;
  bool ok = result && LIBRARY_CALL(library.chain_explain(&recipe, c->chain, destination_of(c), source_of(c), c->named,
                                                         c->count, &c->options));
  PyObject *text = ok ? PyUnicode_FromString(recipe) : NULL;
  Py_XDECREF(result);
  return text;
}

static PyObject *describe(call *c, PyObject *Py_UNUSED(out)) {
  dlfft_tensor_info info;
  return ask_result(c, &info) ? Py_BuildValue("NO", tuple_of(info.shape, (int)info.rank), dtype_object(info.dtype)) : NULL;
}

PyObject *chain_run(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
  return with_call(args, count, 0, run);
}

PyObject *chain_explain(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
  return with_call(args, count, 0, explain);
}

/* It is chain_explain, with the time for measuring before the other arguments. */
PyObject *chain_measure(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
  if (count == 0) return PyErr_Format(PyExc_TypeError, "the time for measuring is missing");
  double seconds = PyFloat_AsDouble(args[0]);
  return PyErr_Occurred() ? NULL : with_call(args + 1, count - 1, seconds, explain);
}

PyObject *chain_result(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
  return with_call(args, count, 0, describe);
}
