/* The direct path: a whole call of numpy.fft or scipy.fft on a NumPy array, with no Python in between. */
#ifndef DIRECT_H
#define DIRECT_H

#include <Python.h>
#include <stdbool.h>

#include "fitted.h"

/* A call's style is an operation of fitted.h, and any of the flags below. _core.pyi describes them. */
enum { OPERATION_BITS = 7, SINE = 16, ONE_AXIS = 32, TWO_AXES = 64, OVERWRITE = 128 };
enum { AS_NUMPY = 256, NUMPY_1 = 512, AS_SCIPY = 1024, SKEWED_SINES = 2048, MAY_DEFER = 4096 };
enum { CONVOLUTION = 8192 }; /* a whole style, with no operation */

static inline bool is_trig(long style) { return (style & OPERATION_BITS) >= FORWARD_TRIG; }

/* The arguments of _core.direct, _core.direct_trig and _core.direct_convolve. */
typedef struct request {
  long style;
  PyObject *x, *lengths, *axes, *norm, *out, *workers, *count_workers;
  PyObject *type, *orthogonalize; /* only for cosine and sine transforms */
  PyObject *mode, *edge;          /* only for convolutions, as is the kernel */
  const struct ndarray *kernel;
} request;

/* Gives the result, or None if the call is declined, or raises. */
PyObject *direct_run(PyObject *module, const request *r);

/* Gives None and clears any error, unless that is something like Ctrl-C. */
PyObject *direct_decline(void);

PyObject *direct(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *direct_trig(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *direct_convolve(PyObject *module, PyObject *const *args, Py_ssize_t count);

/* Call scipy_init once, before scipy_call. */
bool scipy_init(void);
PyObject *scipy_call(PyObject *module, PyObject *const *args, Py_ssize_t count);

#endif
