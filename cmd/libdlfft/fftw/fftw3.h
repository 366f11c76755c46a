/*
 * The interface of FFTW 3. libdlfft_fftw3 has its double and single precisions; the others are
 * declared for headers such as Eigen's that name them, and a program that calls them links FFTW's.
 * FFTW's manual describes the functions, and dlfft's docs/fftw.md what differs.
 * A program that was compiled with FFTW's own header works as well.
 *
 * These details are not on that page:
 *  - Ranks go from 0 to 64, and all eleven r2r kinds and split arrays are supported.
 *  - A plan is NULL for a length, rank or kind that is not valid, for outputs that would
 *    coincide, and for want of memory. It secures its tables and scratch when it is made,
 *    and dlfft's usual memory limit does not apply.
 *  - New arrays that are misaligned, or overlap in an unusual way, go through a copy.
 *  - With no FFTW in the process, execution aborts if a split output's parts overlap, if there
 *    is no memory for a copy, or if a forked child cannot plan again at its first use of a plan.
 *  - Every problem goes to FFTW if ulimit -v, or mlockall without privilege, leaves under
 *    16 GB when dlfft is first needed.
 *  - FFTW is given the program's threads, time limit and wisdom. A small problem gets one thread.
 *  - A plan with several threads runs its workers in the loop from fftw_threads_set_callback, if any.
 *  - Wisdom that fftw-wisdom writes under LD_PRELOAD is a file that DLFFT_MEASUREMENTS can name.
 *  - Wisdom also notes each problem that dlfft has planned, for FFTW_WISDOM_ONLY. FFTW has no
 *    wisdom for those. Only FFTW can tell which problems its own entries cover, so once a program
 *    with no FFTW has imported some, FFTW_WISDOM_ONLY always gives a plan.
 *  - fftw_flops and the two costs are the nominal 5 N log2(N), or half of that for real data.
 *  - fftw_print_plan prints dlfft's recipe. fftw_version is "fftw-3.3.10", and fftw_cc "dlfft".
 */
#ifndef FFTW3_H
#define FFTW3_H

#include <stddef.h>
#include <stdio.h>

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD 1
#define FFTW_NO_TIMELIMIT (-1.0)

#define FFTW_MEASURE 0x0u
#define FFTW_DESTROY_INPUT 0x1u
#define FFTW_UNALIGNED 0x2u
#define FFTW_CONSERVE_MEMORY 0x4u
#define FFTW_EXHAUSTIVE 0x8u
#define FFTW_PRESERVE_INPUT 0x10u
#define FFTW_PATIENT 0x20u
#define FFTW_ESTIMATE 0x40u
#define FFTW_WISDOM_ONLY 0x200000u

/* These steer FFTW's own planner, and its manual leaves them out. */
#define FFTW_ESTIMATE_PATIENT 0x80u
#define FFTW_BELIEVE_PCOST 0x100u
#define FFTW_NO_DFT_R2HC 0x200u
#define FFTW_NO_NONTHREADED 0x400u
#define FFTW_NO_BUFFERING 0x800u
#define FFTW_NO_INDIRECT_OP 0x1000u
#define FFTW_ALLOW_LARGE_GENERIC 0x2000u
#define FFTW_NO_RANK_SPLITS 0x4000u
#define FFTW_NO_VRANK_SPLITS 0x8000u
#define FFTW_NO_VRECURSE 0x10000u
#define FFTW_NO_SIMD 0x20000u
#define FFTW_NO_SLOW 0x40000u
#define FFTW_NO_FIXED_RADIX_LARGE_N 0x80000u
#define FFTW_ALLOW_PRUNING 0x100000u

/* Other headers, such as fftw3-mpi.h, build their names with these. */
#define FFTW_CONCAT(first, second) first##second
#define FFTW_MANGLE_DOUBLE(name) FFTW_CONCAT(fftw_, name)
#define FFTW_MANGLE_FLOAT(name) FFTW_CONCAT(fftwf_, name)
#define FFTW_MANGLE_LONG_DOUBLE(name) FFTW_CONCAT(fftwl_, name)
#define FFTW_MANGLE_QUAD(name) FFTW_CONCAT(fftwq_, name)
#define FFTW_EXTERN extern
#define FFTW_CDECL

#ifdef __cplusplus
extern "C" {
#endif

/* The tags are FFTW's, since C++ puts them in the names of functions that take these types. */
enum fftw_r2r_kind_do_not_use_me {
  FFTW_R2HC, FFTW_HC2R, FFTW_DHT,
  FFTW_REDFT00, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11,
  FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11
};

struct fftw_iodim_do_not_use_me { int n, is, os; };
struct fftw_iodim64_do_not_use_me { ptrdiff_t n, is, os; };
typedef void (*fftw_write_char_func_do_not_use_me)(char, void *);
typedef int (*fftw_read_char_func_do_not_use_me)(void *);

/* The type is C's own if complex.h came first. */
#if defined(_Complex_I) && defined(complex) && defined(I) && !defined(__cplusplus) && !defined(FFTW_NO_Complex)
#define FFTW_DEFINE_COMPLEX(real, name) typedef real _Complex name
#define DLFFT_FFTW_QUAD_COMPLEX typedef _Complex float __attribute__((mode(TC))) fftwq_complex
#else
#define FFTW_DEFINE_COMPLEX(real, name) typedef real name[2]
#define DLFFT_FFTW_QUAD_COMPLEX FFTW_DEFINE_COMPLEX(__float128, fftwq_complex)
#endif

/* The basic and advanced planners from one type to another, and their last parameters. */
#define DLFFT_FFTW_PLANNERS(p, name, source, result, ...)                                              \
  p##plan p##plan_##name##_1d(int n, source *in, result *out, __VA_ARGS__);                            \
  p##plan p##plan_##name##_2d(int n0, int n1, source *in, result *out, __VA_ARGS__);                   \
  p##plan p##plan_##name##_3d(int n0, int n1, int n2, source *in, result *out, __VA_ARGS__);           \
  DLFFT_FFTW_ANY_RANK(p, name, source, result, __VA_ARGS__)

#define DLFFT_FFTW_ANY_RANK(p, name, source, result, ...)                                              \
  p##plan p##plan_##name(int rank, const int *n, source *in, result *out, __VA_ARGS__);                \
  p##plan p##plan_many_##name(int rank, const int *n, int howmany, source *in, const int *inembed,     \
                              int istride, int idist, result *out, const int *onembed, int ostride,    \
                              int odist, __VA_ARGS__);                                                 \
  DLFFT_FFTW_GURUS(p, name, source *in, result *out, __VA_ARGS__);                                     \
  void p##execute_##name(p##plan plan, source *in, result *out)

#define DLFFT_FFTW_GURUS(p, name, ...)                                                                 \
  p##plan p##plan_guru_##name(int rank, const p##iodim *dims, int howmany_rank,                        \
                              const p##iodim *howmany_dims, __VA_ARGS__);                              \
  p##plan p##plan_guru64_##name(int rank, const p##iodim64 *dims, int howmany_rank,                    \
                                const p##iodim64 *howmany_dims, __VA_ARGS__)

#define DLFFT_FFTW_SPLIT(p, name, ...)                                                                 \
  DLFFT_FFTW_GURUS(p, split_##name, __VA_ARGS__, unsigned flags);                                      \
  void p##execute_split_##name(p##plan plan, __VA_ARGS__)

#define DLFFT_FFTW_PRECISION(p, real)                                                                  \
  typedef struct p##plan_s *p##plan;                                                                   \
  typedef enum fftw_r2r_kind_do_not_use_me p##r2r_kind;                                                \
  typedef struct fftw_iodim_do_not_use_me p##iodim;                                                    \
  typedef struct fftw_iodim64_do_not_use_me p##iodim64;                                                \
  typedef fftw_write_char_func_do_not_use_me p##write_char_func;                                       \
  typedef fftw_read_char_func_do_not_use_me p##read_char_func;                                         \
                                                                                                       \
  DLFFT_FFTW_PLANNERS(p, dft, p##complex, p##complex, int sign, unsigned flags);                       \
  DLFFT_FFTW_PLANNERS(p, dft_r2c, real, p##complex, unsigned flags);                                   \
  DLFFT_FFTW_PLANNERS(p, dft_c2r, p##complex, real, unsigned flags);                                   \
  DLFFT_FFTW_ANY_RANK(p, r2r, real, real, const p##r2r_kind *kinds, unsigned flags);                   \
  p##plan p##plan_r2r_1d(int n, real *in, real *out, p##r2r_kind kind, unsigned flags);                \
  p##plan p##plan_r2r_2d(int n0, int n1, real *in, real *out, p##r2r_kind kind0, p##r2r_kind kind1,    \
                         unsigned flags);                                                              \
  p##plan p##plan_r2r_3d(int n0, int n1, int n2, real *in, real *out, p##r2r_kind kind0,               \
                         p##r2r_kind kind1, p##r2r_kind kind2, unsigned flags);                        \
  DLFFT_FFTW_SPLIT(p, dft, real *ri, real *ii, real *ro, real *io);                                    \
  DLFFT_FFTW_SPLIT(p, dft_r2c, real *in, real *ro, real *io);                                          \
  DLFFT_FFTW_SPLIT(p, dft_c2r, real *ri, real *ii, real *out);                                         \
                                                                                                       \
  void p##execute(p##plan plan);                                                                       \
  p##plan p##copy_plan(p##plan plan);                                                                  \
  void p##destroy_plan(p##plan plan);                                                                  \
  void p##print_plan(p##plan plan);                                                                    \
  void p##fprint_plan(p##plan plan, FILE *file);                                                       \
  char *p##sprint_plan(p##plan plan);                                                                  \
  void p##flops(p##plan plan, double *add, double *mul, double *fmas);                                 \
  double p##cost(p##plan plan);                                                                        \
  double p##estimate_cost(p##plan plan);                                                               \
                                                                                                       \
  void *p##malloc(size_t bytes);                                                                       \
  real *p##alloc_real(size_t n);                                                                       \
  p##complex *p##alloc_complex(size_t n);                                                              \
  void p##free(void *memory);                                                                          \
  int p##alignment_of(real *address);                                                                  \
                                                                                                       \
  int p##init_threads(void);                                                                           \
  void p##plan_with_nthreads(int threads);                                                             \
  int p##planner_nthreads(void);                                                                       \
  void p##make_planner_thread_safe(void);                                                              \
  void p##threads_set_callback(void (*loop)(void *(*work)(char *), char *jobs, size_t job_bytes,       \
                                            int job_count, void *data), void *data);                   \
  void p##set_timelimit(double seconds);                                                               \
  void p##cleanup(void);                                                                               \
  void p##cleanup_threads(void);                                                                       \
                                                                                                       \
  void p##export_wisdom(p##write_char_func write_char, void *data);                                    \
  void p##export_wisdom_to_file(FILE *file);                                                           \
  int p##export_wisdom_to_filename(const char *path);                                                  \
  char *p##export_wisdom_to_string(void);                                                              \
  int p##import_wisdom(p##read_char_func read_char, void *data);                                       \
  int p##import_wisdom_from_file(FILE *file);                                                          \
  int p##import_wisdom_from_filename(const char *path);                                                \
  int p##import_wisdom_from_string(const char *text);                                                  \
  int p##import_system_wisdom(void);                                                                   \
  void p##forget_wisdom(void);                                                                         \
                                                                                                       \
  extern const char p##version[], p##cc[], p##codelet_optim[]

FFTW_DEFINE_COMPLEX(double, fftw_complex);
FFTW_DEFINE_COMPLEX(float, fftwf_complex);
FFTW_DEFINE_COMPLEX(long double, fftwl_complex);
DLFFT_FFTW_PRECISION(fftw_, double);
DLFFT_FFTW_PRECISION(fftwf_, float);
DLFFT_FFTW_PRECISION(fftwl_, long double);

#if defined(__SIZEOF_FLOAT128__) && (defined(__x86_64__) || defined(__i386__)) && !defined(__CUDACC__)
DLFFT_FFTW_QUAD_COMPLEX;
DLFFT_FFTW_PRECISION(fftwq_, __float128);
#endif

#undef DLFFT_FFTW_QUAD_COMPLEX
#undef DLFFT_FFTW_PLANNERS
#undef DLFFT_FFTW_ANY_RANK
#undef DLFFT_FFTW_GURUS
#undef DLFFT_FFTW_SPLIT
#undef DLFFT_FFTW_PRECISION

#ifdef __cplusplus
}
#endif

#endif
