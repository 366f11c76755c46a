// What the tests of FFTW's interface share.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <dlfcn.h>
#include <fftw3.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// A function of the library that the variable fftw has opened.
#define THEIRS(name) (__extension__(__typeof__(&name)) dlsym(fftw, #name))

// Whether the program was built for FFTW, and its calls reach our library.
bool is_in_front_of_fftw(void);

// A number from /proc/self/status.
long status_of(const char *field);

// The name of a file that goes when the process does.
const char *name_of(FILE *file);

char *text_of(const char *path);

// Runs a forward plan for n points in place, on an impulse.
bool works_through(void (*execute)(fftw_plan, fftw_complex *, fftw_complex *), fftw_plan plan, fftw_complex *x, int n, int impulse);

// These are macros, since one program is linked with no FFTW.
#define works(...) works_through(fftw_execute_dft, __VA_ARGS__)
#define is_dlffts(plan) (strstr(fftw_sprint_plan(plan), "dlfft") != NULL)

#endif
