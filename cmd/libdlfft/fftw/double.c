#include "shared.h"

#define X(name) fftw_##name
#define FORTRAN_NAME(name) dfftw_##name

typedef double real;

static precision own = {
    "fftw", "/etc/fftw/wisdom", DLFFT_FLOAT64, DLFFT_COMPLEX128, sizeof(real), 1, FFTW_NO_TIMELIMIT, NULL, NULL,
};

#include "functions.inc"
#include "planners.inc"
#include "fortran.inc"
