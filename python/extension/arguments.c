#include "arguments.h"

int parse_integers(PyObject *object, void *result) {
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

int parse_axes(PyObject *object, void *result) {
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

int parse_dense_array(PyObject *object, void *result) {
  ndarray *array = result;
  if (!ndarray_describe(array, object)) return false;
  if (!array->row_major) PyErr_SetString(PyExc_ValueError, "the array is not row-major");
  return array->row_major;
}

bool operands_begin(operands *held, PyObject *dst, PyObject *src, int assume_writable) {
  if (!loan_begin(&held->dst, dst, assume_writable ? WRITE_UNMARKED : WRITE)) return false;
  if (src != dst) return loan_begin(&held->src, src, READ);
  held->src.operand = held->dst.operand;
  return true;
}

PyObject *none_if(bool ok) { return ok ? Py_NewRef(Py_None) : NULL; }

PyObject *operands_end(operands *held, bool ok) {
  loan_end(&held->src);
  loan_end(&held->dst);
  return none_if(ok);
}
