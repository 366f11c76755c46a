/* A request of the direct path, as dlfft._direct has ruled on it. */
#ifndef CALL_H
#define CALL_H

#include <stdbool.h>

#include "fitted.h"

typedef struct call {
  long style;
  int operation, kind, axis_count;
  uint32_t flags;
  int64_t length;                        /* of the signal, along the last of axes */
  uint64_t padded_axes;                  /* has bit i for axis i */
  dlfft_dtype input_dtype, result_dtype; /* that the library reads and writes */
  dlfft_dtype returned_dtype;            /* to which its result is rounded, if that is another */

  /* Only the first entries of these are set. The input's shape is that of the part which is read. */
  int axes[DLFFT_MAX_RANK];
  int64_t input_shape[DLFFT_MAX_RANK], result_shape[DLFFT_MAX_RANK];

  /* These two are no part of the ruling. */
  double late_scale; /* by which the library's result is multiplied */
  dlfft_options options;
} call;

#endif
