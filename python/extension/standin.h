/* What it takes to be no worse than the call of numpy.fft or scipy.fft that the direct path stands in for. */
#ifndef STANDIN_H
#define STANDIN_H

#include "call.h"
#include "ndarray.h"

/* The library scales its input, which rounds it. NumPy and SciPy scale a line's result, so an offset that their first
 * sums cancel exactly, as that of a sensor's counts, costs them no digits. In their place an inexact scale comes last
 * too. With more axes they round before the second one, so only on a small plane, where that may leave exact zeros, is
 * it worth the extra pass. */
void postpone_scale(call *c);

/* NumPy 2 reports overflow, underflow and invalid operations as numpy.errstate says, and the library cannot. So an
 * input that could cause a report is found beforehand, while `out` is still untouched, and is left to NumPy. */
int extremes_for_numpy(call *c, const ndarray *src);

/* The switch leaves NumPy or SciPy the calls for which either of these is true, although the library could run them. */
bool host_is_faster(const call *c, const ndarray *x);
bool host_keeps_more_digits(const call *c, const ndarray *src);

#endif
