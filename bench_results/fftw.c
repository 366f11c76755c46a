// Times libdlfft_fftw3 beside FFTW, through the same calls: FFTW_MEASURE, one thread. See remake.sh.
//
//   fftw LIBRARY JOB CASE...
//
// JOB is complex (in place), or r2c, c2r, r2hc, dct2, split or transpose (out of place). A CASE is a batch
// and its sides, such as 16x64x64; the word double changes the precision of those after it.
//
// The library hands some problems to FFTW, unless this program was linked with it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fftw3.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DLFFT, FFTW, ROUNDS = 9, MOST_AXES = 4 };
static const double round_seconds = 0.005;

static void *libraries[2];
static const char *job;
static bool is_double;

static void die(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  exit(1);
}

// The precisions differ only in what their pointers point to.
static void *find(int library, const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "fftw%s_%s", is_double ? "" : "f", name);
  return dlsym(libraries[library], symbol) ?: (die(dlerror()), NULL);
}

#define CALL(library, name) ((__typeof__(&fftw_##name))find(library, #name))

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static bool is_job(const char *name) { return strcmp(job, name) == 0; }

// Each array has two halves of that many bytes, which are the parts if it is split.
static fftw_plan plan(int library, int rank, const int *n, void *in, void *out, size_t half) {
  fftw_iodim d[MOST_AXES];
  for (int i = rank, is = 1, os = 1; i >= 0; i--) {
    d[i] = (fftw_iodim){n[i], is, os};
    is *= i == rank && is_job("c2r") ? n[i] / 2 + 1 : n[i];
    os *= i == rank && is_job("r2c") ? n[i] / 2 + 1 : n[i];
  }
  const fftw_r2r_kind kinds[] = {FFTW_REDFT10, FFTW_REDFT10, FFTW_REDFT10};
  if (is_job("complex")) return CALL(library, plan_guru_dft)(rank, d + 1, 1, d, in, in, FFTW_FORWARD, FFTW_MEASURE);
  if (is_job("r2c")) return CALL(library, plan_guru_dft_r2c)(rank, d + 1, 1, d, in, out, FFTW_MEASURE);
  if (is_job("c2r")) return CALL(library, plan_guru_dft_c2r)(rank, d + 1, 1, d, in, out, FFTW_MEASURE);
  if (is_job("dct2")) return CALL(library, plan_guru_r2r)(rank, d + 1, 1, d, in, out, kinds, FFTW_MEASURE);
  const fftw_r2r_kind halfcomplex[] = {FFTW_R2HC, FFTW_R2HC, FFTW_R2HC};
  if (is_job("r2hc")) return CALL(library, plan_guru_r2r)(rank, d + 1, 1, d, in, out, halfcomplex, FFTW_MEASURE);
  if (is_job("transpose") && rank == 2) {
    d[1].os = 1, d[2].os = n[1];
    return CALL(library, plan_guru_r2r)(0, NULL, 3, d, in, out, NULL, FFTW_MEASURE);
  }
  if (is_job("split")) return CALL(library, plan_guru_split_dft)(rank, d + 1, 1, d, in, in + half, out, out + half, FFTW_MEASURE);
  return NULL;
}

static int by_value(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static double median(double *values) {
  qsort(values, ROUNDS, sizeof *values, by_value);
  return values[ROUNDS / 2];
}

static double seconds_per_call(int library, fftw_plan p, long calls) {
  void (*execute)(fftw_plan) = CALL(library, execute);
  double start = now();
  for (long i = 0; i < calls; i++) execute(p);
  return (now() - start) / calls;
}

// Prints a row, and gives the median of FFTW's time over ours, in rounds that alternate.
static double compare(const char *name) {
  int n[MOST_AXES], rank = sscanf(name, "%dx%dx%dx%d", n, n + 1, n + 2, n + 3) - 1;
  if (rank < 1) die("a case is a batch and its sides, such as 1x1024");
  size_t points = 1;
  for (int i = 0; i <= rank; i++) points *= n[i];
  size_t half = points * (is_double ? sizeof(double) : sizeof(float));
  void *data = malloc(2 * half), *in = CALL(DLFFT, malloc)(2 * half), *out = CALL(DLFFT, malloc)(2 * half);
  if (!data || !in || !out) die("out of memory");
  for (size_t i = 0; i < 2 * points; i++) is_double ? (((double *)data)[i] = drand48() - 0.5) : (((float *)data)[i] = drand48() - 0.5);

  fftw_plan plans[2];
  double planning[2], times[2][ROUNDS], ratios[ROUNDS];
  for (int library = DLFFT; library <= FFTW; library++) {
    double start = now();
    if (!(plans[library] = plan(library, rank, n, in, out, half))) die("no plan");
    planning[library] = now() - start;
  }
  memcpy(in, data, 2 * half);
  seconds_per_call(DLFFT, plans[DLFFT], 1);
  long calls = ceil(round_seconds / seconds_per_call(DLFFT, plans[DLFFT], 1));
  for (int round = 0; round < ROUNDS; round++) {
    for (int library = DLFFT; library <= FFTW; library++) {
      memcpy(in, data, 2 * half);
      times[library][round] = seconds_per_call(library, plans[library], calls);
    }
    ratios[round] = times[FFTW][round] / times[DLFFT][round];
  }
  printf("%-14s %-6s %11.2f %11.2f %6.2fx %10.2f %10.2f\n", name, is_double ? "double" : "single", median(times[DLFFT]) * 1e6,
         median(times[FFTW]) * 1e6, median(ratios), planning[DLFFT] * 1e3, planning[FFTW] * 1e3);
  for (int library = DLFFT; library <= FFTW; library++) CALL(library, destroy_plan)(plans[library]);
  free(data), free(in), free(out);
  return median(ratios);
}

static void *open_library(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL) ?: (die(dlerror()), NULL); }

int main(int argc, char **argv) {
  if (argc < 4) die("usage: fftw LIBRARY JOB CASE...");
  libraries[DLFFT] = open_library(argv[1]), libraries[FFTW] = open_library("libfftw3f.so.3");
  job = argv[2];
  printf("%s, against %s. Times are of execution in us and of planning in ms.\n", job, (char *)find(FFTW, "version"));
  printf("%-21s %11s %11s %7s %10s %10s\n", "case", "dlfft", "FFTW", "ratio", "dlfft", "FFTW");
  double logs = 0, worst = INFINITY;
  int count = 0;
  for (int i = 3; i < argc; i++) {
    if (strcmp(argv[i], "double") == 0) {
      is_double = true, libraries[FFTW] = open_library("libfftw3.so.3");
      continue;
    }
    double ratio = compare(argv[i]);
    logs += log(ratio), worst = fmin(worst, ratio), count++;
    fflush(stdout);
  }
  printf("geometric mean %.2fx, worst %.2fx\n\n", exp(logs / count), worst);
}
