// A program that opens FFTW with dlopen stays on it, though FFTW's calls to itself find our functions first.
#define _GNU_SOURCE
#include "../../runner.h"
#include "../support.h"

enum { N = 8192 };

static const unsigned known = FFTW_ESTIMATE | FFTW_WISDOM_ONLY;

static fftw_complex x[N];

static fftw_plan line(void *fftw, unsigned flags) { return THEIRS(fftw_plan_dft_1d)(N, x, x, FFTW_FORWARD, flags); }

TEST(wisdom_goes_to_and_from_a_named_file) {
  void *fftw = dlopen("libfftw3.so.3", RTLD_NOW);
  const char *path = name_of(tmpfile());
  CHECK(line(fftw, FFTW_ESTIMATE) && THEIRS(fftw_export_wisdom_to_filename)(path));
  CHECK(strcmp(text_of(path), THEIRS(fftw_export_wisdom_to_string)()) == 0);
  THEIRS(fftw_forget_wisdom)();
  CHECK(!line(fftw, known) && THEIRS(fftw_import_wisdom_from_filename)(path));
  CHECK(works_through(THEIRS(fftw_execute_dft), line(fftw, known), x, N, 5));
  CHECK(status_of("Threads:") == 1);
}

TEST(threads_start_and_end) {
  void *fftw = dlopen("libfftw3_threads.so.3", RTLD_NOW);
  THEIRS(fftw_plan_with_nthreads)(2);  // which calls fftw_init_threads
  fftw_plan plan = line(fftw, FFTW_ESTIMATE);
  CHECK(strstr(THEIRS(fftw_sprint_plan)(plan), "-thr-"));
  THEIRS(fftw_destroy_plan)(plan);
  THEIRS(fftw_cleanup_threads)();  // which calls fftw_cleanup
  CHECK(!line(fftw, known));
}

// These end by jumping to the C function, which then cannot tell who called.
TEST(fortran_subroutines_reach_fftw) {
  void *fftw = dlopen("libfftw3_threads.so.3", RTLD_NOW);
  void (*plan_with_nthreads)(int *) = __extension__(void (*)(int *)) dlsym(fftw, "dfftw_plan_with_nthreads_");
  void (*forget_wisdom)(void) = __extension__(void (*)(void)) dlsym(fftw, "dfftw_forget_wisdom_");
  plan_with_nthreads(&(int){2});
  CHECK(THEIRS(fftw_planner_nthreads)() == 2 && line(fftw, FFTW_ESTIMATE));
  forget_wisdom();
  CHECK(!line(fftw, known));
}
