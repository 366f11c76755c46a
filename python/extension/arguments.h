/* The arguments that several of the module's functions take. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "loan.h"

typedef struct integers {
  int count;
  int64_t values[DLFFT_MAX_RANK];
} integers;

typedef struct axis_list {
  const int *values; /* NULL for all axes */
  int count;
  int storage[DLFFT_MAX_RANK];
} axis_list;

/* The loans of one call. In place, the producer is asked once. */
typedef struct operands {
  loan dst, src;
} operands;

/* Converters for PyArg_ParseTuple, to integers, an axis_list and an ndarray. */
int parse_integers(PyObject *object, void *result);
int parse_axes(PyObject *object, void *result);
int parse_dense_array(PyObject *object, void *result);

/* End the loans whether or not they began. That gives none_if(ok). */
bool operands_begin(operands *held, PyObject *dst, PyObject *src, int assume_writable);
PyObject *operands_end(operands *held, bool ok);

/* None, or else NULL for an exception that has been raised. */
PyObject *none_if(bool ok);

#endif
