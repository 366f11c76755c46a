// The legacy Fortran interface of one precision. Every argument is an address, a result is the first
// argument, and dimensions come in the opposite order, except to the guru planners.

// Compilers add one underscore to a name, or two.
#define SUBROUTINE(name, ...)                                                                        \
  void FORTRAN_NAME(name##__)(__VA_ARGS__) __attribute__((alias(TEXT_OF(FORTRAN_NAME(name##_)))));   \
  void FORTRAN_NAME(name##_)(__VA_ARGS__)

// These fill no more than their room. The planner refuses a higher rank.
#define REVERSED(list) reverse((int[DLFFT_MAX_RANK]){0}, *rank, list)
#define KINDS(list) ((const X(r2r_kind) *)REVERSED(list))
#define IODIMS(rank, n, is, os) *rank, join((X(iodim)[DLFFT_MAX_RANK]){{0}}, *rank, n, is, os)

_Static_assert(sizeof(X(r2r_kind)) == sizeof(int), "Fortran passes kinds as integers");

static const int *reverse(int *room, int rank, const int *list) {
  for (int i = 0; i < rank && rank <= DLFFT_MAX_RANK; i++) room[i] = list[rank - 1 - i];
  return room;
}

static const X(iodim) *join(X(iodim) *room, int rank, const int *n, const int *is, const int *os) {
  for (int i = 0; i < rank && rank <= DLFFT_MAX_RANK; i++) room[i] = (X(iodim)){n[i], is[i], os[i]};
  return room;
}

// ---- Planners ----

#define FORTRAN_SMALL_RANKS(name, last, arguments)                                                                     \
  SUBROUTINE(plan_##name##_1d, X(plan) *plan, int *n, void *in, void *out, LIST last) {                                \
    *plan = X(plan_##name##_1d)(*n, in, out, LIST arguments);                                                          \
  }                                                                                                                    \
  SUBROUTINE(plan_##name##_2d, X(plan) *plan, int *nx, int *ny, void *in, void *out, LIST last) {                      \
    *plan = X(plan_##name##_2d)(*ny, *nx, in, out, LIST arguments);                                                    \
  }                                                                                                                    \
  SUBROUTINE(plan_##name##_3d, X(plan) *plan, int *nx, int *ny, int *nz, void *in, void *out, LIST last) {             \
    *plan = X(plan_##name##_3d)(*nz, *ny, *nx, in, out, LIST arguments);                                               \
  }

#define FORTRAN_ANY_RANK(name, last, arguments)                                                                        \
  SUBROUTINE(plan_##name, X(plan) *plan, int *rank, int *n, void *in, void *out, LIST last) {                          \
    *plan = X(plan_##name)(*rank, REVERSED(n), in, out, LIST arguments);                                               \
  }                                                                                                                    \
  SUBROUTINE(plan_many_##name, X(plan) *plan, int *rank, int *n, int *howmany, void *in, int *inembed, int *istride,   \
             int *idist, void *out, int *onembed, int *ostride, int *odist, LIST last) {                               \
    *plan = X(plan_many_##name)(*rank, REVERSED(n), *howmany, in, REVERSED(inembed), *istride, *idist, out,            \
                                REVERSED(onembed), *ostride, *odist, LIST arguments);                                  \
  }                                                                                                                    \
  FORTRAN_GURU(name, (void *in, void *out, LIST last), (in, out, LIST arguments))                                      \
  SUBROUTINE(execute_##name, X(plan) *plan, void *in, void *out) { X(execute_##name)(*plan, in, out); }

#define FORTRAN_GURU(name, last, arguments)                                                                            \
  SUBROUTINE(plan_guru_##name, X(plan) *plan, int *rank, int *n, int *is, int *os, int *batch_rank, int *batch_n,      \
             int *batch_is, int *batch_os, LIST last) {                                                                \
    *plan = X(plan_guru_##name)(IODIMS(rank, n, is, os), IODIMS(batch_rank, batch_n, batch_is, batch_os), LIST arguments); \
  }

#define FORTRAN_EVERY_RANK(...) FORTRAN_SMALL_RANKS(__VA_ARGS__) FORTRAN_ANY_RANK(__VA_ARGS__)

#define FORTRAN_SPLIT(name, parameters, arguments)                                 \
  FORTRAN_GURU(name, (LIST parameters, int *flags), (LIST arguments, *flags))      \
  SUBROUTINE(execute_##name, X(plan) *plan, LIST parameters) { X(execute_##name)(*plan, LIST arguments); }

FORTRAN_EVERY_RANK(dft, (int *sign, int *flags), (*sign, *flags))
FORTRAN_EVERY_RANK(dft_r2c, (int *flags), (*flags))
FORTRAN_EVERY_RANK(dft_c2r, (int *flags), (*flags))
// The guru planner reverses its kinds too, which FFTW's manual calls a bug that it keeps.
FORTRAN_ANY_RANK(r2r, (int *kinds, int *flags), (KINDS(kinds), *flags))

SUBROUTINE(plan_r2r_1d, X(plan) *plan, int *n, real *in, real *out, int *kind, int *flags) {
  *plan = X(plan_r2r_1d)(*n, in, out, *kind, *flags);
}

SUBROUTINE(plan_r2r_2d, X(plan) *plan, int *nx, int *ny, real *in, real *out, int *kindx, int *kindy, int *flags) {
  *plan = X(plan_r2r_2d)(*ny, *nx, in, out, *kindy, *kindx, *flags);
}

SUBROUTINE(plan_r2r_3d, X(plan) *plan, int *nx, int *ny, int *nz, real *in, real *out, int *kindx, int *kindy,
           int *kindz, int *flags) {
  *plan = X(plan_r2r_3d)(*nz, *ny, *nx, in, out, *kindz, *kindy, *kindx, *flags);
}

FORTRAN_SPLIT(split_dft, (real *ri, real *ii, real *ro, real *io), (ri, ii, ro, io))
FORTRAN_SPLIT(split_dft_r2c, (real *in, real *ro, real *io), (in, ro, io))
FORTRAN_SPLIT(split_dft_c2r, (real *ri, real *ii, real *out), (ri, ii, out))

// ---- Using plans, and settings ----

SUBROUTINE(execute, X(plan) *plan) { X(execute)(*plan); }
SUBROUTINE(destroy_plan, X(plan) *plan) { X(destroy_plan)(*plan); }
SUBROUTINE(flops, X(plan) *plan, double *add, double *mul, double *fmas) { X(flops)(*plan, add, mul, fmas); }
SUBROUTINE(cost, double *cost, X(plan) *plan) { *cost = X(cost)(*plan); }
SUBROUTINE(estimate_cost, double *cost, X(plan) *plan) { *cost = X(estimate_cost)(*plan); }
SUBROUTINE(init_threads, int *started) { *started = X(init_threads)(); }
SUBROUTINE(plan_with_nthreads, int *threads) { X(plan_with_nthreads)(*threads); }
SUBROUTINE(planner_nthreads, int *threads) { *threads = X(planner_nthreads)(); }
SUBROUTINE(set_timelimit, double *seconds) { X(set_timelimit)(*seconds); }
SUBROUTINE(cleanup, void) { X(cleanup)(); }
SUBROUTINE(cleanup_threads, void) { X(cleanup_threads)(); }

// Fortran's own output does not go through stdout's buffer.
SUBROUTINE(print_plan, X(plan) *plan) {
  X(print_plan)(*plan);
  fflush(stdout);
}

// ---- Wisdom ----

typedef struct {
  void (*write_char)(char *, void *);
  void (*read_char)(int *, void *);
  void *data;
} callback;

static void write_through(char c, void *to) { ((callback *)to)->write_char(&c, ((callback *)to)->data); }

static int read_through(void *from) {
  int c = EOF;
  ((callback *)from)->read_char(&c, ((callback *)from)->data);
  return c < 0 ? EOF : c;
}

SUBROUTINE(export_wisdom, void (*write_char)(char *, void *), void *data) {
  X(export_wisdom)(write_through, &(callback){.write_char = write_char, .data = data});
}

SUBROUTINE(import_wisdom, int *imported, void (*read_char)(int *, void *), void *data) {
  *imported = X(import_wisdom)(read_through, &(callback){.read_char = read_char, .data = data});
}

SUBROUTINE(import_system_wisdom, int *imported) { *imported = X(import_system_wisdom)(); }
SUBROUTINE(forget_wisdom, void) { X(forget_wisdom)(); }
