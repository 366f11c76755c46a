/* Passes over the real numbers of a tensor of one of the library's dtypes, with any strides. They need no GIL. */
#ifndef SWEEPS_H
#define SWEEPS_H

#include "ndarray.h"

/* Between these two, no sum or product in a transform leaves the normal numbers. Zeros and NaNs are neither. */
enum {
  HAS_TINY = 1, /* below about the square root of the smallest normal number */
  HAS_HUGE = 2  /* above about the square root of the largest number, as an infinity is */
};

/* Which of those the tensor has, for a result in single precision or in double. */
int find_extremes(const bare_tensor *tensor, bool for_single);

/* The sum of the squares, roughly: it is added up in the tensor's own precision, and a broadcast value counts once.
 * It is not finite if any value is not. */
double sum_squares(const bare_tensor *tensor);

void scale(const bare_tensor *tensor, double factor);

#endif
