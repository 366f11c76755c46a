/* NumPy arrays, without NumPy's headers, so that one build serves every version. */
#ifndef NDARRAY_H
#define NDARRAY_H

#include <Python.h>
#include <stdbool.h>

#include "dlfft.h"

/* DLTensor, of DLPack 1.3. */
typedef struct bare_tensor {
  void *data;
  int32_t device_type, device_id, ndim;
  dlfft_dtype dtype;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} bare_tensor;

/* An array and its description. It points into itself, so it cannot be moved. */
typedef struct ndarray {
  PyObject *object;   /* borrowed */
  bare_tensor tensor; /* its dtype is 0 unless the library can use the memory as it lies */
  dlfft_dtype values; /* the library's dtype that holds its values as numpy.fft would, or 0 */
  dlfft_dtype narrow; /* its dtype, if that has 8 or 16 bits and a chain can read the memory as it lies, or 0 */
  int64_t count;
  bool is_half, writable, row_major, column_major;
  int64_t shape[DLFFT_MAX_RANK], strides[DLFFT_MAX_RANK];
} ndarray;

enum { BFLOAT16 = DLFFT_DTYPE(4, 16, 1) };

typedef enum layout {
  ROW_MAJOR,
  SAME_ORDER, /* of axes in memory as the model has */
  ALIGNED     /* to a cache line, as a view of a larger buffer; column-major if only that fits the model */
} layout;

static inline bool is_complex(dlfft_dtype dtype) { return dtype == DLFFT_COMPLEX64 || dtype == DLFFT_COMPLEX128; }

static inline bool is_single(dlfft_dtype dtype) { return dtype == DLFFT_FLOAT32 || dtype == DLFFT_COMPLEX64; }

/* Call once, before the rest. */
bool ndarray_init(void);

/* Whether it is an ndarray, and of no subclass. */
bool ndarray_check(PyObject *object);

bool ndarray_check_subclass(PyObject *object);

/* A quick test of an ndarray, for the one common dtype that the library lacks. It may miss it. */
bool ndarray_is_long_double(PyObject *array);

/* numpy.asarray. */
PyObject *ndarray_from(PyObject *object);

/* Whether numpy.errstate says to ignore underflow. If it cannot tell, it is false and leaves an exception. */
bool numpy_ignores_underflow(void);

/* The numpy.dtype for one of the library's four, as a borrowed reference. */
PyObject *dtype_object(dlfft_dtype dtype);

/* The functions below raise when they give false or NULL. */

PyObject *tuple_of(const int64_t *values, int count);

bool ndarray_describe(ndarray *array, PyObject *object);

/* Describes a new dense array of the model's rank, whose reference is the caller's. */
PyObject *ndarray_new(ndarray *array, const int64_t *shape, dlfft_dtype dtype, layout layout, const ndarray *model);

/* Fills an array from another, which is converted, and cropped if it is longer. */
bool ndarray_fill(ndarray *array, const ndarray *source);

#endif
