// libdlfft_fftw3 translates FFTW's calls into those of libdlfft. The .inc files hold the public
// functions, once for both precisions, and this header is what lies behind them. It is not installed.
#ifndef DLFFT_FFTW_SHARED_H
#define DLFFT_FFTW_SHARED_H

#define _GNU_SOURCE
#include <fftw3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "../dlfft.h"

#pragma GCC visibility push(hidden)

// FFTW has a library for each precision, and so keeps these for each.
typedef struct {
  const char *prefix, *fftw_soname, *system_wisdom;
  dlfft_dtype real, complex;
  size_t part_bytes;
  atomic_int threads;
  _Atomic double time_limit;  // negative if there is none
  char *fftws_wisdom;         // the last that was declined
} precision;

// ---- library.c ----

typedef struct {
#define POINTER_TO(name) __typeof__(dlfft_##name) *name
  POINTER_TO(plan_create_strided);
  POINTER_TO(plan_run_split);
  POINTER_TO(plan_explain);
  POINTER_TO(plan_release);
  POINTER_TO(measurements_export);
  POINTER_TO(measurements_import);
  POINTER_TO(measurements_forget);
  POINTER_TO(cache_clear);
  POINTER_TO(last_error);
} library;

// It may be used once is_loaded or load_library has been true.
extern library dlfft;

bool is_loaded(void);
bool load_library(void);
bool is_logging(void);

// Ends the process, for a call that has no way to report its failure.
_Noreturn void give_up(const char *reason);

// ---- layouts.c ----

typedef enum { COMPLEX, R2C, C2R, R2R } job;

// The imaginary addresses are NULL unless the arrays are split.
typedef struct {
  void *in, *in_imag, *out, *out_imag;
} arrays;

// What every planner is told, apart from sizes and strides.
typedef struct {
  precision *precision;
  job job;
  arrays arrays;
  unsigned flags;
  bool is_split, is_backward;
  const fftw_r2r_kind *kinds;
} request;

// One array of the advanced interface.
typedef struct {
  const int *embedding;
  int stride, distance;
} spacing;

// Each gives a plan, or NULL.
void *plan_basic(request r, int rank, const int *n);
void *plan_many(request r, int rank, const int *n, int howmany, spacing in, spacing out);
void *plan_guru(request r, int rank, const fftw_iodim *dims, int batch_rank, const fftw_iodim *batch);
void *plan_guru64(request r, int rank, const fftw_iodim64 *dims, int batch_rank, const fftw_iodim64 *batch);

// ---- plans.c ----

// The axes are those of the transform, and then those of the batch. The kinds are dlfft's.
void *make_plan(const request *r, const dlfft_axis *axes, int rank, int batch_rank, const int *kinds);

// Logs a request that cannot be put to dlfft, and gives NULL.
void *refuse_plan(const request *r, const char *reason);

// Whether a plan is the real FFTW's. The functions after it take only ours.
bool is_foreign(const void *plan);

void execute_plan(void *plan);
void execute_on(void *plan, void *in, void *out);
void execute_split(void *plan, arrays a);
void *share_plan(void *plan);
void release_plan(void *plan);

// The text is the caller's to free. It is NULL if memory has run out.
char *describe_plan(void *plan);

// N·log₂N for each complex transform, and half of that for a real one.
double plan_work(const void *plan);

// ---- foreign.c ----

// The real FFTW's function of that name, for one of its own plans.
void *fftws_function(const precision *p, const char *name);

// The same if it is the real FFTW that is calling, and else NULL.
void *callers_function(void *return_address, const char *name);

// ---- wisdom.c ----

// The text is the caller's to free. It is NULL on a failure.
char *export_wisdom(precision *p);
bool export_wisdom_to_path(precision *p, const char *path);

bool import_wisdom(precision *p, fftw_read_char_func read_char, void *data);
bool import_wisdom_from_file(precision *p, FILE *file);
bool import_wisdom_from_text(precision *p, const char *text);
bool import_wisdom_from_path(precision *p, const char *path);
bool import_system_wisdom(const precision *p);
void forget_wisdom(precision *p);

#pragma GCC visibility pop

#endif
