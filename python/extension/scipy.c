/* A backend for scipy.fft. It is C so that a small call which it passes on is not noticeably slower. */
#include "direct.h"

static PyObject *name_attribute, *last_axis, *last_two_axes, *default_type;

bool scipy_init(void) {
  return (name_attribute = PyUnicode_InternFromString("__name__")) && (last_axis = PyLong_FromLong(-1)) &&
         (last_two_axes = Py_BuildValue("(ii)", -2, -1)) && (default_type = PyLong_FromLong(2));
}

static bool read_fourier(request *r, int *overwrite, PyObject *args, PyObject *kwargs) {
  static char *one_axis[] = {"x", "n", "axis", "norm", "overwrite_x", "workers", "plan", NULL};
  static char *many_axes[] = {"x", "s", "axes", "norm", "overwrite_x", "workers", "plan", NULL};
  PyObject *plan = Py_None;
  return PyArg_ParseTupleAndKeywords(args, kwargs, "O|OOOpO$O", r->style & ONE_AXIS ? one_axis : many_axes, &r->x,
                                     &r->lengths, &r->axes, &r->norm, overwrite, &r->workers, &plan) &&
         plan == Py_None;
}

static bool read_trig(request *r, int *overwrite, PyObject *args, PyObject *kwargs) {
  static char *one_axis[] = {"x", "type", "n", "axis", "norm", "overwrite_x", "workers", "orthogonalize", NULL};
  static char *many_axes[] = {"x", "type", "s", "axes", "norm", "overwrite_x", "workers", "orthogonalize", NULL};
  return PyArg_ParseTupleAndKeywords(args, kwargs, "O|OOOOpOO", r->style & ONE_AXIS ? one_axis : many_axes, &r->x, &r->type,
                                     &r->lengths, &r->axes, &r->norm, overwrite, &r->workers, &r->orthogonalize);
}

static PyObject *try_direct(PyObject *module, long style, PyObject *count_workers, PyObject *args, PyObject *kwargs) {
  PyObject *axes = style & ONE_AXIS ? last_axis : style & TWO_AXES ? last_two_axes : Py_None;
  request r = {.style = style, NULL, Py_None, axes, Py_None, Py_None, Py_None, count_workers, default_type, Py_None};
  int overwrite = false;
  if (!(is_trig(style) ? read_trig : read_fourier)(&r, &overwrite, args, kwargs)) return direct_decline();
  if (overwrite) r.style |= OVERWRITE;
  return direct_run(module, &r);
}

PyObject *scipy_call(PyObject *module, PyObject *const *given, Py_ssize_t count) {
  enum { STYLES, COUNT_WORKERS, SHORTCUTS, OTHERWISE, METHOD, ARGS, KWARGS, ARGUMENTS };
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "scipy_call takes %d arguments", ARGUMENTS);
  if (!PyTuple_Check(given[ARGS]) || !PyDict_Check(given[KWARGS])) {
    return PyErr_Format(PyExc_TypeError, "a backend takes a tuple of arguments and a dict of keywords");
  }
  PyObject *name = PyObject_GetAttr(given[METHOD], name_attribute);
  if (!name) return NULL;
  PyObject *style = PyDict_GetItem(given[STYLES], name), *shortcut = PyDict_GetItem(given[SHORTCUTS], name);
  Py_DECREF(name);
  if (style) {
    PyObject *result = try_direct(module, PyLong_AsLong(style), given[COUNT_WORKERS], given[ARGS], given[KWARGS]);
    if (result != Py_None) return result;
    Py_DECREF(result);
  }
  if (shortcut) return PyObject_Call(shortcut, given[ARGS], given[KWARGS]);
  return PyObject_CallFunctionObjArgs(given[OTHERWISE], given[METHOD], given[ARGS], given[KWARGS], NULL);
}
