// Putting a problem to a library. The two precisions differ only in what their pointers point to, so one body calls both.
#include "problem.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef struct {
  void *library;
  const problem *p;
  void *in, *in_imag, *out, *out_imag;
} call;

static void *find(const call *c, const char *format, const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, format, c->p->is_single ? (c->p->is_fortran ? "s" : "f") : (c->p->is_fortran ? "d" : ""), name);
  void *function = dlsym(c->library, symbol);
  if (!function) fprintf(stderr, "%s\n", dlerror()), exit(1);
  return function;
}

#define C(name) (__extension__(__typeof__(&fftw_##name)) find(c, "fftw%s_%s", #name))
#define FORTRAN(name) (__extension__(void (*)(void *, ...)) find(c, "%sfftw_%s_", #name))

#define C_PLANNERS(name, ...)                                                                                 \
  switch (p->interface) {                                                                                     \
    case ANY_RANK: return C(plan_##name)(p->rank, n, c->in, c->out, __VA_ARGS__);                             \
    case MANY:                                                                                                \
      return C(plan_many_##name)(p->rank, n, n[p->rank], c->in, p->in.has_embedding ? p->in.embedding : NULL, \
                                 p->in.stride, p->in.distance, c->out,                                        \
                                 p->out.has_embedding ? p->out.embedding : NULL, p->out.stride,               \
                                 p->out.distance, __VA_ARGS__);                                               \
    default: return C_GURU(name, c->in, c->out, __VA_ARGS__);                                                 \
  }

#define C_GURU(name, ...)                                                                   \
  (p->interface == GURU || p->interface == SPLIT                                            \
       ? C(plan_guru_##name)(p->rank, dims, p->batch_rank, dims + p->rank, __VA_ARGS__)     \
       : C(plan_guru64_##name)(p->rank, wide, p->batch_rank, wide + p->rank, __VA_ARGS__))

#define C_SMALL(name, ...)                                                     \
  (p->rank == 1   ? C(plan_##name##_1d)(n[0], c->in, c->out, __VA_ARGS__)       \
   : p->rank == 2 ? C(plan_##name##_2d)(n[0], n[1], c->in, c->out, __VA_ARGS__) \
                  : C(plan_##name##_3d)(n[0], n[1], n[2], c->in, c->out, __VA_ARGS__))

static fftw_plan plan_in_c(const call *c, unsigned flags) {
  const problem *p = c->p;
  const int *n = p->n;
  const fftw_r2r_kind *k = p->kinds;
  fftw_iodim dims[MOST_AXES];
  fftw_iodim64 wide[MOST_AXES];
  for (int i = 0; i < MOST_AXES; i++) {
    dims[i] = (fftw_iodim){n[i], p->in.strides[i], p->out.strides[i]};
    wide[i] = (fftw_iodim64){n[i], p->in.strides[i], p->out.strides[i]};
  }
  bool is_small = p->interface == SMALL_RANK, is_split = p->interface >= SPLIT;
  switch (p->job) {
    case COMPLEX:
      if (is_small) return C_SMALL(dft, p->sign, flags);
      if (is_split) return C_GURU(split_dft, c->in, c->in_imag, c->out, c->out_imag, flags);
      C_PLANNERS(dft, p->sign, flags)
    case R2C:
      if (is_small) return C_SMALL(dft_r2c, flags);
      if (is_split) return C_GURU(split_dft_r2c, c->in, c->out, c->out_imag, flags);
      C_PLANNERS(dft_r2c, flags)
    case C2R:
      if (is_small) return C_SMALL(dft_c2r, flags);
      if (is_split) return C_GURU(split_dft_c2r, c->in, c->in_imag, c->out, flags);
      C_PLANNERS(dft_c2r, flags)
    default:
      if (is_small && p->rank == 1) return C(plan_r2r_1d)(n[0], c->in, c->out, k[0], flags);
      if (is_small && p->rank == 2) return C(plan_r2r_2d)(n[0], n[1], c->in, c->out, k[0], k[1], flags);
      if (is_small) return C(plan_r2r_3d)(n[0], n[1], n[2], c->in, c->out, k[0], k[1], k[2], flags);
      C_PLANNERS(r2r, k, flags)
  }
}

#define FORTRAN_GURU(name, ...)                                                                      \
  FORTRAN(plan_guru_##name)(&plan, &p->rank, p->n, p->in.strides, p->out.strides, &p->batch_rank,    \
                            p->n + p->rank, p->in.strides + p->rank, p->out.strides + p->rank, __VA_ARGS__)

#define FORTRAN_PLANNERS(name, ...)                                                                                   \
  if (p->interface == GURU) FORTRAN_GURU(name, c->in, c->out, __VA_ARGS__);                                           \
  if (p->interface == ANY_RANK) FORTRAN(plan_##name)(&plan, &p->rank, n, c->in, c->out, __VA_ARGS__);                 \
  if (p->interface == MANY)                                                                                           \
    FORTRAN(plan_many_##name)(&plan, &p->rank, n, p->n + p->rank, c->in, in_embedding, &p->in.stride, &p->in.distance, \
                              c->out, out_embedding, &p->out.stride, &p->out.distance, __VA_ARGS__)

#define FORTRAN_SMALL(name, ...)                                                           \
  if (small == 1) FORTRAN(plan_##name##_1d)(&plan, n, c->in, c->out, __VA_ARGS__);         \
  if (small == 2) FORTRAN(plan_##name##_2d)(&plan, n, n + 1, c->in, c->out, __VA_ARGS__);  \
  if (small == 3) FORTRAN(plan_##name##_3d)(&plan, n, n + 1, n + 2, c->in, c->out, __VA_ARGS__)

static fftw_plan plan_in_fortran(const call *c, unsigned flags) {
  const problem *p = c->p;
  int n[MOST_RANK], k[MOST_RANK], in_embedding[MOST_RANK], out_embedding[MOST_RANK];
  for (int i = 0, j = p->rank - 1; j >= 0; i++, j--) {
    n[i] = p->n[j], k[i] = p->kinds[j], in_embedding[i] = p->in.embedding[j], out_embedding[i] = p->out.embedding[j];
  }
  int small = p->interface == SMALL_RANK ? p->rank : 0;
  fftw_plan plan = NULL;
  if (p->job == COMPLEX) {
    FORTRAN_SMALL(dft, &p->sign, &flags);
    FORTRAN_PLANNERS(dft, &p->sign, &flags);
    if (p->interface == SPLIT) FORTRAN_GURU(split_dft, c->in, c->in_imag, c->out, c->out_imag, &flags);
  } else if (p->job == R2C) {
    FORTRAN_SMALL(dft_r2c, &flags);
    FORTRAN_PLANNERS(dft_r2c, &flags);
    if (p->interface == SPLIT) FORTRAN_GURU(split_dft_r2c, c->in, c->out, c->out_imag, &flags);
  } else if (p->job == C2R) {
    FORTRAN_SMALL(dft_c2r, &flags);
    FORTRAN_PLANNERS(dft_c2r, &flags);
    if (p->interface == SPLIT) FORTRAN_GURU(split_dft_c2r, c->in, c->in_imag, c->out, &flags);
  } else {
    if (small == 1) FORTRAN(plan_r2r_1d)(&plan, n, c->in, c->out, k, &flags);
    if (small == 2) FORTRAN(plan_r2r_2d)(&plan, n, n + 1, c->in, c->out, k, k + 1, &flags);
    if (small == 3) FORTRAN(plan_r2r_3d)(&plan, n, n + 1, n + 2, c->in, c->out, k, k + 1, k + 2, &flags);
    FORTRAN_PLANNERS(r2r, k, &flags);
  }
  return plan;
}

#define USE(name, ...) (c->p->is_fortran ? FORTRAN(name)(&plan, __VA_ARGS__) : C(name)(plan, __VA_ARGS__))
#define USE_ALONE(name) (c->p->is_fortran ? FORTRAN(name)(&plan) : C(name)(plan))

static void execute_on(const call *c, fftw_plan plan) {
  bool is_split = c->p->interface >= SPLIT;
  switch (c->p->job) {
    case COMPLEX: is_split ? USE(execute_split_dft, c->in, c->in_imag, c->out, c->out_imag) : USE(execute_dft, c->in, c->out); break;
    case R2C: is_split ? USE(execute_split_dft_r2c, c->in, c->out, c->out_imag) : USE(execute_dft_r2c, c->in, c->out); break;
    case C2R: is_split ? USE(execute_split_dft_c2r, c->in, c->in_imag, c->out) : USE(execute_dft_c2r, c->in, c->out); break;
    default: USE(execute_r2r, c->in, c->out);
  }
}

static call call_on(void *library, const problem *p, char *memory) {
  long bytes = p->is_single ? sizeof(float) : sizeof(double);
  return (call){library, p, memory + p->in.real_at * bytes, memory + p->in.imag_at * bytes,
                memory + p->out.real_at * bytes, memory + p->out.imag_at * bytes};
}

bool solve(void *library, const problem *p, char *planned, char *executed) {
  call first = call_on(library, p, planned), second = call_on(library, p, executed), *c = &first;
  fftw_plan plan = (p->is_fortran ? plan_in_fortran : plan_in_c)(c, p->flags);
  if (!plan) return false;
  p->has_new_arrays ? execute_on(&second, plan) : USE_ALONE(execute);
  USE_ALONE(destroy_plan);
  return true;
}
