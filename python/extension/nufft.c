#include "arguments.h"
#include "library.h"
#include "prepared.h"

enum { MOST_AXES = 3 };

PyObject *nufft_create(PyObject *module, PyObject *args) {
  PyObject *points;
  integers shape;
  dlfft_dtype dtype;
  double tolerance;
  int sign, fft_order;
  if (!library_load(module)) return NULL;
  dlfft_options options = library.defaults;
  if (!PyArg_ParseTuple(args, "O!IO&dipi", &PyTuple_Type, &points, &dtype, parse_integers, &shape, &tolerance, &sign,
                        &fft_order, &options.workers)) {
    return NULL;
  }
  if (shape.count > MOST_AXES || PyTuple_Size(points) != shape.count) {
    return PyErr_Format(PyExc_ValueError, "the modes and the points must both have 1, 2 or 3 axes");
  }
  loan held[MOST_AXES] = {0};
  dlfft_operand lent[MOST_AXES];
  bool ok = true;
  for (int axis = 0; ok && axis < shape.count; axis++) {
    ok = loan_begin(&held[axis], PyTuple_GetItem(points, axis), READ);
    lent[axis] = held[axis].operand;
  }
  dlfft_nufft nufft;
  ok = ok && LIBRARY_CALL(library.nufft_create(&nufft, dtype, shape.values, shape.count, lent, tolerance, sign, fft_order,
                                               &options));
  for (int axis = 0; axis < shape.count; axis++) loan_end(&held[axis]);
  return ok ? own_nufft(nufft) : NULL;
}

PyObject *nufft_run(PyObject *Py_UNUSED(module), PyObject *args) {
  dlfft_nufft nufft;
  PyObject *dst, *src;
  int is_adjoint;
  if (!PyArg_ParseTuple(args, "O&OOp", parse_nufft, &nufft, &dst, &src, &is_adjoint)) return NULL;
  __typeof__(dlfft_nufft_forward) *run = is_adjoint ? library.nufft_adjoint : library.nufft_forward;
  operands held = {0};
  bool ok = operands_begin(&held, dst, src, false) && LIBRARY_CALL(run(nufft, held.dst.operand, held.src.operand));
  return operands_end(&held, ok);
}

PyObject *nufft_explain(PyObject *Py_UNUSED(module), PyObject *capsule) {
  dlfft_nufft nufft;
  const char *recipe;
  bool ok = parse_nufft(capsule, &nufft) && LIBRARY_CALL(library.nufft_explain(&recipe, nufft));
  return ok ? PyUnicode_FromString(recipe) : NULL;
}
