/*
 * The interface of FFTW 3 in double and single precision, as libdlfft_fftw3 has it.
 * FFTW's manual describes the functions, and dlfft's docs/fftw.md what differs.
 * A program that was compiled with FFTW's own header works as well.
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

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  FFTW_R2HC, FFTW_HC2R, FFTW_DHT,
  FFTW_REDFT00, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11,
  FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11
} fftw_r2r_kind, fftwf_r2r_kind;

typedef struct { int n, is, os; } fftw_iodim, fftwf_iodim;
typedef struct { ptrdiff_t n, is, os; } fftw_iodim64, fftwf_iodim64;
typedef struct fftw_plan_s *fftw_plan;
typedef struct fftwf_plan_s *fftwf_plan;
typedef void (*fftw_write_char_func)(char, void *), (*fftwf_write_char_func)(char, void *);
typedef int (*fftw_read_char_func)(void *), (*fftwf_read_char_func)(void *);

/* The type is C's own if complex.h came first. */
#if defined(_Complex_I) && defined(complex) && defined(I) && !defined(__cplusplus) && !defined(FFTW_NO_Complex)
typedef double _Complex fftw_complex;
typedef float _Complex fftwf_complex;
#else
typedef double fftw_complex[2];
typedef float fftwf_complex[2];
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

DLFFT_FFTW_PRECISION(fftw_, double);
DLFFT_FFTW_PRECISION(fftwf_, float);

#undef DLFFT_FFTW_PLANNERS
#undef DLFFT_FFTW_ANY_RANK
#undef DLFFT_FFTW_GURUS
#undef DLFFT_FFTW_SPLIT
#undef DLFFT_FFTW_PRECISION

#ifdef __cplusplus
}
#endif

#endif
