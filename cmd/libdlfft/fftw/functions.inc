// The C functions of one precision, but for the planners.

#define TEXT(name) #name
#define TEXT_OF(name) TEXT(name)
#define AS_TYPE_OF(name, address) __extension__((__typeof__(&X(name)))(address))
#define FFTWS(name) AS_TYPE_OF(name, fftws_function(&own, TEXT_OF(X(name))))

// A program may hold a copy of FFTW's version, of the size that it was linked with, so this is no longer than any.
const char X(version)[] = "fftw-3.3.10", X(cc)[] = "dlfft", X(codelet_optim)[] = "";

// ---- Using plans ----

void X(execute)(X(plan) plan) { is_foreign(plan) ? FFTWS(execute)(plan) : execute_plan(plan); }

#define DEFINE_EXECUTE(name, source, result)                                     \
  void X(name)(X(plan) plan, source *in, result *out) {                          \
    is_foreign(plan) ? FFTWS(name)(plan, in, out) : execute_on(plan, in, out);   \
  }

DEFINE_EXECUTE(execute_dft, X(complex), X(complex))
DEFINE_EXECUTE(execute_dft_r2c, real, X(complex))
DEFINE_EXECUTE(execute_dft_c2r, X(complex), real)
DEFINE_EXECUTE(execute_r2r, real, real)

void X(execute_split_dft)(X(plan) plan, real *ri, real *ii, real *ro, real *io) {
  is_foreign(plan) ? FFTWS(execute_split_dft)(plan, ri, ii, ro, io) : execute_split(plan, (arrays){ri, ii, ro, io});
}

void X(execute_split_dft_r2c)(X(plan) plan, real *in, real *ro, real *io) {
  is_foreign(plan) ? FFTWS(execute_split_dft_r2c)(plan, in, ro, io) : execute_split(plan, (arrays){in, NULL, ro, io});
}

void X(execute_split_dft_c2r)(X(plan) plan, real *ri, real *ii, real *out) {
  is_foreign(plan) ? FFTWS(execute_split_dft_c2r)(plan, ri, ii, out) : execute_split(plan, (arrays){ri, ii, out, NULL});
}

// FFTW has this from 3.3.11 on.
X(plan) X(copy_plan)(X(plan) plan);
X(plan) X(copy_plan)(X(plan) plan) { return is_foreign(plan) ? FFTWS(copy_plan)(plan) : share_plan(plan); }

void X(destroy_plan)(X(plan) plan) { is_foreign(plan) ? FFTWS(destroy_plan)(plan) : release_plan(plan); }

char *X(sprint_plan)(X(plan) plan) { return is_foreign(plan) ? FFTWS(sprint_plan)(plan) : describe_plan(plan); }

static void print_and_free(char *text, FILE *file) {
  if (text) fputs(text, file);
  free(text);
}

void X(fprint_plan)(X(plan) plan, FILE *file) { print_and_free(X(sprint_plan)(plan), file); }

void X(print_plan)(X(plan) plan) { X(fprint_plan)(plan, stdout); }

// The counts are the nominal ones of radix 2.
void X(flops)(X(plan) plan, double *add, double *mul, double *fmas) {
  if (is_foreign(plan)) {
    FFTWS(flops)(plan, add, mul, fmas);
    return;
  }
  *add = 3 * plan_work(plan);
  *mul = 2 * plan_work(plan);
  *fmas = 0;
}

double X(estimate_cost)(X(plan) plan) { return is_foreign(plan) ? FFTWS(estimate_cost)(plan) : 5 * plan_work(plan); }

double X(cost)(X(plan) plan) { return is_foreign(plan) ? FFTWS(cost)(plan) : X(estimate_cost)(plan); }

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
int X(alignment_of)(real *address) { return (uintptr_t)address % 16; }

// ---- Settings ----

int X(init_threads)(void) { return 1; }

void X(plan_with_nthreads)(int threads) { own.threads = threads > 1 ? threads : 1; }

int X(planner_nthreads)(void) { return own.threads; }

// It always is.
void X(make_planner_thread_safe)(void) {}

// dlfft's workers are Go's threads, so the program's loop is never called.
void X(threads_set_callback)(void (*loop)(void *(*)(char *), char *, size_t, int, void *), void *data) {
  (void)loop;
  (void)data;
}

void X(set_timelimit)(double seconds) { own.time_limit = seconds; }

void X(cleanup)(void) {
  own.threads = 1;
  own.time_limit = FFTW_NO_TIMELIMIT;
  forget_wisdom(&own);
  if (is_loaded()) dlfft.cache_clear();
}

void X(cleanup_threads)(void) { X(cleanup)(); }

// ---- Wisdom ----

void X(export_wisdom)(X(write_char_func) write_char, void *data) {
  char *text = export_wisdom(&own);
  for (const char *c = text; c && *c; c++) write_char(*c, data);
  free(text);
}

void X(export_wisdom_to_file)(FILE *file) { print_and_free(export_wisdom(&own), file); }

int X(export_wisdom_to_filename)(const char *path) { return export_wisdom_to_path(&own, path); }

char *X(export_wisdom_to_string)(void) { return export_wisdom(&own); }

int X(import_wisdom)(X(read_char_func) read_char, void *data) { return import_wisdom(&own, read_char, data); }

int X(import_wisdom_from_file)(FILE *file) { return import_wisdom_from_file(&own, file); }

int X(import_wisdom_from_filename)(const char *path) { return import_wisdom_from_path(&own, path); }

int X(import_wisdom_from_string)(const char *text) { return import_wisdom_from_text(&own, text); }

int X(import_system_wisdom)(void) { return import_system_wisdom(&own); }

void X(forget_wisdom)(void) { forget_wisdom(&own); }
