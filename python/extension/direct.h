/* The direct path: a whole call of numpy.fft or scipy.fft on a NumPy array, with no Python in between. */
#ifndef DIRECT_H
#define DIRECT_H

#include <Python.h>
#include <stdbool.h>

/* A call's style is an operation, and any of the flags below. _core.pyi describes them. */
enum { FORWARD, INVERSE, FORWARD_REAL, INVERSE_REAL, OPERATION_BITS = 3 };
enum { HERMITIAN = 4, ONE_AXIS = 8, TWO_AXES = 16, AS_NUMPY = 32, AS_SCIPY = 64, IN_DOUBLE = 128, OVERWRITE = 256 };

/* The arguments of _core.direct. */
typedef struct request {
  long style;
  PyObject *x, *lengths, *axes, *norm, *out, *workers, *count_workers;
} request;

/* Gives the result, or None if the call is declined, or raises. */
PyObject *direct_run(PyObject *module, const request *r);

/* Gives None and clears any error, unless that is something like Ctrl-C. */
PyObject *direct_decline(void);

PyObject *direct(PyObject *module, PyObject *const *args, Py_ssize_t count);

/* Call scipy_init once, before scipy_call. */
bool scipy_init(void);
PyObject *scipy_call(PyObject *module, PyObject *const *args, Py_ssize_t count);

#endif
