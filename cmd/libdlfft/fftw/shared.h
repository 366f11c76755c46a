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

typedef void thread_loop(void *(*work)(char *), char *jobs, size_t job_bytes, int job_count, void *data);

// FFTW has a library for each precision, and so keeps these for each.
typedef struct {
  const char *prefix, *system_wisdom;
  dlfft_dtype real, complex;
  size_t part_bytes;
  atomic_int threads;
  _Atomic double time_limit;  // negative if there is none
  thread_loop *_Atomic loop;  // the program's, or NULL
  void *_Atomic loop_data;
} precision;

// ---- library.c ----

typedef struct {
#define POINTER_TO(name) __typeof__(dlfft_##name) *name
  POINTER_TO(plan_create_strided);
  POINTER_TO(plan_run_split);
  POINTER_TO(lend_threads);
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

// Why the library could not be loaded, or else why this thread's last call to it failed.
const char *library_error(void);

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

// A request with its sizes. The axes are those of the transform, and then those of the batch.
typedef struct {
  request request;
  const dlfft_axis *axes;
  int rank, batch_rank, threads;
} problem;

static inline bool is_in_place(const arrays *a) { return a->in == a->out || (a->in_imag && a->in_imag == a->out_imag); }

// A forward transform of these arrays is a backward one of the given ones.
static inline arrays with_parts_exchanged(arrays a) { return (arrays){a.in_imag, a.in, a.out_imag, a.out}; }

static inline bool has_complex_input(const request *r) { return r->job == COMPLEX || r->job == C2R; }

static inline bool has_complex_output(const request *r) { return r->job == COMPLEX || r->job == R2C; }

// The product of some lengths.
double points_of(const dlfft_axis *axes, int count);

typedef enum { ESTIMATE, MEASURE, PATIENT, EXHAUSTIVE } rigour;

rigour rigour_of(unsigned flags);

// ---- log.c ----

const char *job_name(const request *r);

// Such as "fftw r2c 4x6, in place, 1 thread".
void print_problem(FILE *file, const problem *p);

// Under DLFFT_FFTW_LOG, each prints a line.
__attribute__((format(printf, 2, 3))) void log_problem(const problem *p, const char *format, ...);
void log_refusal(const request *r, const char *reason);

// Ends the process, for a call that has no way to report its failure.
_Noreturn void give_up(const char *reason);

// ---- plans.c ----

// Gives a plan of ours, one of the real FFTW's, or NULL.
void *make_plan(const problem *p);

// A plan of the real FFTW starts with an address on the heap, and one of ours with that of this.
extern const char our_mark;

// Whether a plan is the real FFTW's. The functions after it take only ours.
static inline bool is_foreign(const void *plan) { return plan && *(const char *const *)plan != &our_mark; }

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

// Of the arrays that FFTW's vector code runs on, in bytes.
enum { FFTW_ALIGNMENT = 16 };

// Whether FFTW is in the process, and the program was not linked with this library in its place.
bool has_fftw(void);

// The function of that FFTW whose name follows the precision's prefix, or NULL.
void *find_in_fftw(const precision *p, const char *name);

// The same for one of FFTW's own plans, which nothing else can run.
void *find_for_foreign_plan(const precision *p, const char *name);

// FFTW's function of that whole name if it is FFTW that is calling, and else NULL.
void *callers_function(void *return_address, const char *name);

// Each use of this remembers what it has found.
#define REMEMBERED(find, p, name)                                       \
  __extension__({                                                       \
    static void *_Atomic in_each_precision[2];                          \
    void *_Atomic *found = &in_each_precision[(p)->real == DLFFT_FLOAT64]; \
    void *address = *found;                                             \
    if (!address) *found = address = find(p, #name);                    \
    address;                                                            \
  })

// The precisions differ only in what their pointers point to, so the types of one serve for both.
#define FFTWS_TYPE(name) __typeof__(&fftw_##name)
#define FFTWS(p, name) (__extension__(FFTWS_TYPE(name)) REMEMBERED(find_in_fftw, p, name))

// Only FFTW's execution is safe from several threads, so all else is called with this lock.
void lock_fftw(void);
void unlock_fftw(void);

// Calls a function of FFTW's under the lock, if the process has it. Its arguments are in parentheses.
#define TELL_FFTW(p, name, arguments)                    \
  do {                                                   \
    FFTWS_TYPE(name) function = FFTWS(p, name);          \
    if (!function) break;                                \
    lock_fftw();                                         \
    function arguments;                                  \
    unlock_fftw();                                       \
  } while (0)

// ---- handover.c ----

// Why FFTW would be faster, or NULL. That may change the problem's threads to those that FFTW should use.
const char *fftws_advantage(problem *p);

// A plan of FFTW's, or NULL if it has none or is not there.
void *plan_with_fftw(const problem *p);

// Whether a plan of FFTW's for the problem may run on other arrays.
bool fftw_accepts(const problem *p, arrays a);

void execute_with_fftw(const problem *p, void *fftws_plan, arrays a);

// ---- settings.c ----

bool init_threads(precision *p);
void set_threads(precision *p, int threads);
void set_loop(precision *p, thread_loop *loop, void *data);

// Runs dlfft's workers in the loop of the precision that is its context.
dlfft_parallel_loop run_in_programs_loop;

void set_time_limit(precision *p, double seconds);
void clean_up(precision *p);
void clean_up_threads(precision *p);

// ---- lists.c ----

// Keeps a list in parentheses, and says whether it was whole, and either our notes or FFTW's wisdom in that precision.
bool keep_list(const precision *p, const char *text);
bool is_list_of_fftws(const char *text);
bool keeps_fftws_wisdom(const precision *p);

// Prints FFTW's lists in one precision and the notes of both, each followed by a separator.
void print_lists(FILE *file, const precision *p, const char *separator);
void forget_lists(const precision *p);

// Notes are what FFTW_WISDOM_ONLY asks for: which problems dlfft has planned, and with what rigour.
void note_problem(const problem *p);
bool is_noted(const problem *p);

// ---- wisdom.c ----

// The text is the caller's to free. It is NULL on a failure.
char *export_wisdom(precision *p);
bool export_wisdom_to_path(precision *p, const char *path);

bool import_wisdom(precision *p, fftw_read_char_func read_char, void *data);
bool import_wisdom_from_file(precision *p, FILE *file);
bool import_wisdom_from_text(precision *p, const char *text);
bool import_wisdom_from_path(precision *p, const char *path);
bool import_system_wisdom(precision *p);
void forget_wisdom(precision *p);

#pragma GCC visibility pop

#endif
