#include "arguments.h"
#include "library.h"
#include "prepared.h"

PyObject *filter_create(PyObject *module, PyObject *args) {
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
  __typeof__(dlfft_filter_create) *create = is_response ? library.filter_create_response : library.filter_create;
  dlfft_filter filter;
  bool ok = LIBRARY_CALL(create(&filter, dtype, weights.tensor.data, shape.values, shape.count, &options));
  return ok ? own_filter(filter) : NULL;
}

PyObject *convolver_create(PyObject *module, PyObject *args) {
  ndarray kernel;
  integers shape;
  int mode;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "O&O&iIid", parse_dense_array, &kernel, parse_integers, &shape, &mode, &options.flags,
                        &options.workers, &options.measure_seconds)) {
    return NULL;
  }
  if (kernel.tensor.ndim != shape.count) return PyErr_Format(PyExc_ValueError, "the kernel and the item differ in rank");
  dlfft_filter filter;
  bool ok = LIBRARY_CALL(library.filter_create_convolution(&filter, kernel.tensor.dtype, kernel.tensor.data, kernel.shape,
                                                           shape.values, shape.count, mode, &options));
  return ok ? own_filter(filter) : NULL;
}

PyObject *filter_apply(PyObject *Py_UNUSED(module), PyObject *args) {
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

PyObject *filter_explain(PyObject *Py_UNUSED(module), PyObject *capsule) {
  dlfft_filter filter;
  const char *recipe;
  bool ok = parse_filter(capsule, &filter) && LIBRARY_CALL(library.filter_explain(&recipe, filter));
  return ok ? PyUnicode_FromString(recipe) : NULL;
}
