// The C functions of one precision, but for the planners.

#define TEXT(name) #name
#define TEXT_OF(name) TEXT(name)
#define AS_TYPE_OF(name, address) __extension__((__typeof__(&X(name)))(address))
#define FOREIGN(name) AS_TYPE_OF(name, REMEMBERED(find_for_foreign_plan, &own, name))

// These define a function that does our work unless the real FFTW is calling. Parameters and arguments are in parentheses.
#define FUNCTION(type, name, parameters, arguments, ours)                           \
  type X(name) parameters {                                                         \
    void *theirs = callers_function(__builtin_return_address(0), TEXT_OF(X(name))); \
    return theirs ? AS_TYPE_OF(name, theirs) arguments : (ours);                    \
  }

#define PROCEDURE(name, parameters, arguments, ours)                                \
  void X(name) parameters {                                                         \
    void *theirs = callers_function(__builtin_return_address(0), TEXT_OF(X(name))); \
    theirs ? AS_TYPE_OF(name, theirs) arguments : (ours);                           \
  }

// A program may hold a copy of FFTW's version, of the size that it was linked with, so this is no longer than any.
const char X(version)[] = "fftw-3.3.10", X(cc)[] = "dlfft", X(codelet_optim)[] = "";

// ---- Using plans ----

void X(execute)(X(plan) plan) { is_foreign(plan) ? FOREIGN(execute)(plan) : execute_plan(plan); }

#define DEFINE_EXECUTE(name, source, result)                                     \
  void X(name)(X(plan) plan, source *in, result *out) {                          \
    is_foreign(plan) ? FOREIGN(name)(plan, in, out) : execute_on(plan, in, out); \
  }

DEFINE_EXECUTE(execute_dft, X(complex), X(complex))
DEFINE_EXECUTE(execute_dft_r2c, real, X(complex))
DEFINE_EXECUTE(execute_dft_c2r, X(complex), real)
DEFINE_EXECUTE(execute_r2r, real, real)

void X(execute_split_dft)(X(plan) plan, real *ri, real *ii, real *ro, real *io) {
  is_foreign(plan) ? FOREIGN(execute_split_dft)(plan, ri, ii, ro, io) : execute_split(plan, (arrays){ri, ii, ro, io});
}

void X(execute_split_dft_r2c)(X(plan) plan, real *in, real *ro, real *io) {
  is_foreign(plan) ? FOREIGN(execute_split_dft_r2c)(plan, in, ro, io) : execute_split(plan, (arrays){in, NULL, ro, io});
}

void X(execute_split_dft_c2r)(X(plan) plan, real *ri, real *ii, real *out) {
  is_foreign(plan) ? FOREIGN(execute_split_dft_c2r)(plan, ri, ii, out) : execute_split(plan, (arrays){ri, ii, out, NULL});
}

// FFTW has this from 3.3.11 on.
X(plan) X(copy_plan)(X(plan) plan) {
  if (!is_foreign(plan)) return share_plan(plan);
  X(plan) (*copy_plan)(X(plan)) = FOREIGN(copy_plan);
  lock_fftw();
  X(plan) copy = copy_plan(plan);
  unlock_fftw();
  return copy;
}

void X(destroy_plan)(X(plan) plan) {
  if (!is_foreign(plan)) {
    release_plan(plan);
    return;
  }
  void (*destroy_plan)(X(plan)) = FOREIGN(destroy_plan);
  lock_fftw();
  destroy_plan(plan);
  unlock_fftw();
}

char *X(sprint_plan)(X(plan) plan) { return is_foreign(plan) ? FOREIGN(sprint_plan)(plan) : describe_plan(plan); }

static void print_and_free(char *text, FILE *file) {
  if (text) fputs(text, file);
  free(text);
}

void X(fprint_plan)(X(plan) plan, FILE *file) { print_and_free(X(sprint_plan)(plan), file); }

void X(print_plan)(X(plan) plan) { X(fprint_plan)(plan, stdout); }

// The counts are the nominal ones of radix 2.
void X(flops)(X(plan) plan, double *add, double *mul, double *fmas) {
  if (is_foreign(plan)) {
    FOREIGN(flops)(plan, add, mul, fmas);
    return;
  }
  *add = 3 * plan_work(plan);
  *mul = 2 * plan_work(plan);
  *fmas = 0;
}

double X(estimate_cost)(X(plan) plan) { return is_foreign(plan) ? FOREIGN(estimate_cost)(plan) : 5 * plan_work(plan); }

double X(cost)(X(plan) plan) { return is_foreign(plan) ? FOREIGN(cost)(plan) : X(estimate_cost)(plan); }

// ---- Memory ----

// Either library can free what the other gave, since FFTW's comes from the C library too.
void *X(malloc)(size_t bytes) {
  enum { CACHE_LINE = 64 };
  void *memory;
  return posix_memalign(&memory, CACHE_LINE, bytes) == 0 ? memory : NULL;
}

real *X(alloc_real)(size_t n) { return n > SIZE_MAX / sizeof(real) ? NULL : X(malloc)(n * sizeof(real)); }

X(complex) *X(alloc_complex)(size_t n) { return n > SIZE_MAX / 2 ? NULL : (X(complex) *)X(alloc_real)(2 * n); }

void X(free)(void *memory) { free(memory); }

// Our plans run at any alignment. This is FFTW's answer, which its own plans may need.
int X(alignment_of)(real *address) { return (uintptr_t)address % FFTW_ALIGNMENT; }

// ---- Settings ----

PROCEDURE(plan_with_nthreads, (int threads), (threads), set_threads(&own, threads))
FUNCTION(int, planner_nthreads, (void), (), own.threads)
FUNCTION(int, init_threads, (void), (), init_threads(&own))
PROCEDURE(set_timelimit, (double seconds), (seconds), set_time_limit(&own, seconds))
PROCEDURE(cleanup, (void), (), clean_up(&own))
PROCEDURE(cleanup_threads, (void), (), clean_up_threads(&own))

// Ours always is, but FFTW's MPI planners do not come through here.
void X(make_planner_thread_safe)(void) { TELL_FFTW(&own, make_planner_thread_safe, ()); }

void X(threads_set_callback)(thread_loop *loop, void *data) { set_loop(&own, loop, data); }

// ---- Wisdom ----

static void write_and_free(char *text, X(write_char_func) write_char, void *data) {
  for (const char *c = text; c && *c; c++) write_char(*c, data);
  free(text);
}

PROCEDURE(export_wisdom, (X(write_char_func) write_char, void *data), (write_char, data),
          write_and_free(export_wisdom(&own), write_char, data))
PROCEDURE(export_wisdom_to_file, (FILE *file), (file), print_and_free(export_wisdom(&own), file))
FUNCTION(int, export_wisdom_to_filename, (const char *path), (path), export_wisdom_to_path(&own, path))
FUNCTION(char *, export_wisdom_to_string, (void), (), export_wisdom(&own))

FUNCTION(int, import_wisdom, (X(read_char_func) read_char, void *data), (read_char, data), import_wisdom(&own, read_char, data))
FUNCTION(int, import_wisdom_from_file, (FILE *file), (file), import_wisdom_from_file(&own, file))
FUNCTION(int, import_wisdom_from_filename, (const char *path), (path), import_wisdom_from_path(&own, path))
FUNCTION(int, import_wisdom_from_string, (const char *text), (text), import_wisdom_from_text(&own, text))
FUNCTION(int, import_system_wisdom, (void), (), import_system_wisdom(&own))

PROCEDURE(forget_wisdom, (void), (), forget_wisdom(&own))
