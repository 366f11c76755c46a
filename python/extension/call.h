/* A request of the direct path, once its arguments have been read. */
#ifndef CALL_H
#define CALL_H

#include "dlfft.h"

#include <stdbool.h>

typedef struct call {
  long style;
  bool hermitian, whole_spectrum; /* the second: of a real input, which is completed from its half */
  int operation, kind, axis_count, axes[DLFFT_MAX_RANK];
  int64_t input_shape[DLFFT_MAX_RANK], result_shape[DLFFT_MAX_RANK];
  dlfft_dtype input_dtype, result_dtype; /* that the library reads and writes */
  dlfft_dtype returned_dtype;            /* to which its result is rounded, if that is another */
  double late_scale;                     /* by which its result is multiplied */
  dlfft_options options;
} call;

#endif
