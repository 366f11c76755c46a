// The library that signals.c tests: dlfft's own interface in subject.c, or FFTW's in peer/subject.c.
#ifndef SUBJECT_H
#define SUBJECT_H

#include <complex.h>

// A plan of the forward transform from one array to another. Any thread may call these.
void *plan_line(double complex *dst, double complex *src, int n);
void run_line(void *plan);
void destroy_line(void *plan);

#endif
