/* Hermitian symmetry, on a new complex array. Neither function needs the GIL. */
#ifndef SYMMETRY_H
#define SYMMETRY_H

#include "ndarray.h"

void conjugate(ndarray *dense);

/* Completes the spectrum of a real signal from its first n/2+1 along the last of axes: X[k] = conj(X[-k]). */
void complete_spectrum(ndarray *dense, const int *axes, int axis_count);

#endif
