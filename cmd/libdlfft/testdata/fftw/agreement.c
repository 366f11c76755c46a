// Seeded random plans of every interface, beside the real FFTW. Under LD_PRELOAD, many are handed over to it.
#include "problem.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../runner.h"
#include "support.h"

enum { PROBLEMS = 1200 };

// Where each real of a side lies, in the order of their indices.
typedef struct {
  long count, at[2 * MOST_POINTS];
} places;

static void walk(places *list, const problem *p, const side *s, int axis, long offset) {
  if (axis == 0) list->count = 0;
  if (axis < p->rank + p->batch_rank) {
    for (long i = 0; i < s->lengths[axis]; i++) walk(list, p, s, axis + 1, offset + i * s->strides[axis] * s->unit);
    return;
  }
  list->at[list->count++] = s->real_at + offset;
  if (s->is_complex) list->at[list->count++] = s->imag_at + offset;
}

static double get(const problem *p, const void *memory, long i) {
  return p->is_single ? ((const float *)memory)[i] : ((const double *)memory)[i];
}

static void set(const problem *p, void *memory, long i, double value) {
  p->is_single ? (((float *)memory)[i] = value) : (((double *)memory)[i] = value);
}

static places inputs, outputs, fftws;

static bool feed_fftw(void *fftw, const problem *p, const char *before, char *memory) {
  walk(&fftws, p, &p->in, 0, 0);
  for (long i = 0; i < inputs.count; i++) set(p, memory, fftws.at[i], get(p, before, inputs.at[i]));
  walk(&fftws, p, &p->out, 0, 0);
  return solve(fftw, p, memory, memory);
}

// FFTW gets positive strides, since its planner can recurse without end on others. If it has no
// plan for a guru layout in place, it gets that out of place, for which its memory is twice as long.
static bool solve_with_fftw(void *fftw, problem p, const char *before, char *memory) {
  p.flags |= FFTW_ESTIMATE;
  for (int i = 0; i < MOST_AXES; i++) p.in.strides[i] = abs(p.in.strides[i]), p.out.strides[i] = abs(p.out.strides[i]);
  // Transposing an r2r in place, FFTW 3.3.10 can disagree with its own result out of place (seed 2638).
  bool is_doubtful = p.job == R2R && p.interface > MANY && memcmp(p.in.strides, p.out.strides, sizeof p.in.strides) != 0;
  if (!is_doubtful && feed_fftw(fftw, &p, before, memory)) return true;
  p.in.real_at += p.reals, p.in.imag_at += p.reals;
  return p.interface > MANY && feed_fftw(fftw, &p, before, memory);
}

// A few outputs can all cancel, so their norm counts as at least that of as many ones.
static bool agrees(const problem *p, const char *got, const char *want) {
  double error = 0, norm = 0;
  for (long i = 0; i < outputs.count; i++) {
    error += pow(get(p, got, outputs.at[i]) - get(p, want, fftws.at[i]), 2);
    norm += pow(get(p, want, fftws.at[i]), 2);
  }
  return sqrt(error) <= sqrt(fmax(norm, outputs.count)) * (p->is_single ? 1e-6 : 4e-15);
}

static void restore(const problem *p, char *memory, const char *before, const places *list) {
  for (long i = 0; i < list->count; i++) set(p, memory, list->at[i], get(p, before, list->at[i]));
}

static bool may_destroy_input(const problem *p) { return p->job == C2R || p->flags & FFTW_DESTROY_INPUT; }

// It says whether FFTW had a plan to compare with.
static bool try_problem(void *fftw, const problem *p) {
  size_t bytes = p->reals * (p->is_single ? sizeof(float) : sizeof(double));
  char *before = malloc(bytes), *got = fftw_malloc(bytes), *want = fftw_malloc(2 * bytes), *unused = fftw_malloc(bytes);
  walk(&inputs, p, &p->in, 0, 0), walk(&outputs, p, &p->out, 0, 0);
  memset(before, 0x7f, bytes);  // huge, in either precision
  for (long i = 0; i < inputs.count; i++) set(p, before, inputs.at[i], 2.0 * rand() / RAND_MAX - 1);
  memcpy(got, before, bytes);
  p->is_single ? fftwf_plan_with_nthreads(p->threads) : fftw_plan_with_nthreads(p->threads);
  CHECK(solve(RTLD_DEFAULT, p, p->has_new_arrays ? unused : got, got));
  bool is_solved = solve_with_fftw(fftw, *p, before, want);
  CHECK(!is_solved || agrees(p, got, want));

  restore(p, got, before, &outputs);
  if (p->is_in_place) restore(p, got, before, &inputs);
  if (is_in_front_of_fftw() && may_destroy_input(p)) restore(p, got, before, &inputs);
  bool nothing_else_was_written = memcmp(got, before, bytes) == 0;
  CHECK(nothing_else_was_written);
  free(before), fftw_free(got), fftw_free(want), fftw_free(unused);
  return is_solved;
}

// DLFFT_TEST_PROBLEMS sets how many seeds are tried.
TEST(random_plans_agree_with_fftw) {
  // With RTLD_DEEPBIND, FFTW's calls to itself never reach us.
  void *fftw[] = {dlopen("libfftw3.so.3", RTLD_NOW | RTLD_DEEPBIND), dlopen("libfftw3f.so.3", RTLD_NOW | RTLD_DEEPBIND)};
  CHECK(fftw[0] && fftw[1]);
  const char *setting = getenv("DLFFT_TEST_PROBLEMS");
  int problems = setting ? atoi(setting) : PROBLEMS, compared[JOBS][INTERFACES] = {{0}}, total = 0;
  for (int seed = 1; seed <= problems && !any_check_failed(); seed++) {
    problem p = random_problem(seed);
    if (is_in_front_of_fftw()) p.flags |= FFTW_ESTIMATE;  // or else a plan that goes to FFTW overwrites the data
    bool was_compared = try_problem(fftw[p.is_single], &p);
    compared[p.job][p.interface] += was_compared, total += was_compared;
    if (!any_check_failed()) continue;
    fprintf(stderr, "seed %d: job %d, interface %d, Fortran %d, in place %d, rank %d\n", seed, p.job, p.interface,
            p.is_fortran, p.is_in_place, p.rank);
    for (int i = 0; i < p.rank + p.batch_rank; i++) fprintf(stderr, "  n %d, is %d, os %d\n", p.n[i], p.in.strides[i], p.out.strides[i]);
    return;
  }
  printf("%d of %d problems were compared; FFTW had no plan for the rest\n", total, problems);
  for (job j = 0; j < JOBS; j++) {
    for (interface i = 0; i < (j == R2R ? SPLIT : INTERFACES); i++) CHECK(compared[j][i] >= 20);
  }
}
