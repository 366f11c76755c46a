// Preloaded before an FFTW library, this adds up the time in its planners and in execution, and prints both at exit.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static _Atomic long planning, execution;
static _Thread_local int depth;  // FFTW's planners call each other

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000000000L + t.tv_nsec;
}

// No function has more than these 13 arguments, and each is an integer or a pointer.
#define WORDS(t) t a, t b, t c, t d, t e, t f, t g, t h, t i, t j, t k, t l, t m

#define TIME(name, total)                          \
  long name(WORDS(long)) {                         \
    static long (*next)(WORDS(long));              \
    if (!next) next = dlsym(RTLD_NEXT, #name);     \
    long start = now();                            \
    depth++;                                       \
    long result = next(WORDS());                   \
    if (--depth == 0) total += now() - start;      \
    return result;                                 \
  }

#define PLANNER(name) TIME(fftw_plan_##name, planning) TIME(fftwf_plan_##name, planning)
#define EXECUTOR(name) TIME(fftw_##name, execution) TIME(fftwf_##name, execution)
#define JOB(job)                                                          \
  PLANNER(job) PLANNER(job##_1d) PLANNER(job##_2d) PLANNER(job##_3d)      \
  PLANNER(many_##job) PLANNER(guru_##job) PLANNER(guru64_##job) EXECUTOR(execute_##job)

JOB(dft) JOB(dft_r2c) JOB(dft_c2r) JOB(r2r) EXECUTOR(execute)

__attribute__((destructor)) static void report(void) {
  if (planning) fprintf(stderr, "fftw_clock: %ld %ld\n", planning, execution);
}
