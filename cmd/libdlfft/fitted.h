// The one function behind every transform of the Python package, which ships with its own copy of the library.
// This header is not installed, and may change in any version.
#ifndef DLFFT_FITTED_H
#define DLFFT_FITTED_H

#include "dlfft.h"

// In the order of internal/fitted's. Each inverse is the odd number after its transform.
enum {
  FORWARD,
  INVERSE,
  FORWARD_REAL,
  INVERSE_REAL,
  FORWARD_HERMITIAN,
  INVERSE_HERMITIAN,
  FORWARD_TRIG,
  INVERSE_TRIG,
  OPERATIONS
};

// A transform whose lengths are those of dst: src is cropped, padded and widened to fit. If dst is a half
// spectrum, reals is the signal's length along the last of axes. The rest is as for dlfft_forward_trig.
dlfft_status dlfft_private_transform(int operation, dlfft_operand dst, dlfft_operand src, int64_t reals,
                                     const int *axes, int naxes, const int *kinds, int nkinds,
                                     const dlfft_options *options);

#endif
