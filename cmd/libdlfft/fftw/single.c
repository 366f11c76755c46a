#include "shared.h"

#define X(name) fftwf_##name
#define FORTRAN_NAME(name) sfftw_##name

typedef float real;

static precision own = {
    "fftwf", "/etc/fftw/wisdomf", DLFFT_FLOAT32, DLFFT_COMPLEX64, sizeof(real), 1, FFTW_NO_TIMELIMIT, NULL, NULL,
};

#include "functions.inc"
#include "planners.inc"
#include "fortran.inc"
