// What FFTW's manual promises, beyond the values.
#define _GNU_SOURCE
#include <complex.h>
#include <dlfcn.h>
#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../runner.h"
#include "support.h"

static void *fresh_pages(size_t bytes, int protection) {
  void *pages = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return pages;
}

static fftw_plan plan_line(int n, fftw_complex *x) { return fftw_plan_dft_1d(n, x, x, FFTW_FORWARD, FFTW_MEASURE); }

TEST(no_runtime_starts_before_the_first_plan) {
  fftw_complex *x = fftw_alloc_complex(8);
  CHECK(fftw_init_threads() && fftwf_init_threads());
  fftw_make_planner_thread_safe();
  fftw_plan_with_nthreads(2);
  CHECK(fftw_import_wisdom_from_string("(fftw-3.3.10 fftw_wisdom)") && fftw_import_wisdom_from_string(fftw_export_wisdom_to_string()));
  fftw_destroy_plan(NULL);
  fftw_cleanup_threads();
  struct sigaction on_fault;
  CHECK(sigaction(SIGSEGV, NULL, &on_fault) == 0 && on_fault.sa_handler == SIG_DFL);
  CHECK(status_of("Threads:") == 1);
  CHECK(plan_line(8, x) && status_of("Threads:") > 1);
}

TEST(planning_never_touches_the_arrays) {
  const unsigned rigours[] = {FFTW_ESTIMATE, FFTW_MEASURE, FFTW_PATIENT, FFTW_EXHAUSTIVE};
  void *in = fresh_pages(1 << 20, PROT_NONE), *out = fresh_pages(1 << 20, PROT_NONE);
  fftw_set_timelimit(0.02);
  for (int i = 0; i < 4; i++) {
    CHECK(fftw_plan_dft_2d(48, 20 + i, in, in, FFTW_BACKWARD, rigours[i]));
    CHECK(fftw_plan_dft_c2r_2d(48, 20 + i, in, out, rigours[i]));
    CHECK(fftw_plan_r2r_1d(20 + i, in, out, FFTW_REDFT10, rigours[i]));
  }
}

// Whoever writes a fresh page takes its fault.
static bool caller_writes_everything(void) {
  enum { N = 1024, ITEMS = 512 };
  size_t bytes = N * ITEMS * sizeof(fftw_complex);
  fftw_complex *in = memset(fftw_malloc(bytes), 0, bytes), *out = fresh_pages(bytes, PROT_READ | PROT_WRITE);
  fftw_plan plan = fftw_plan_many_dft(1, (int[]){N}, ITEMS, in, NULL, 1, N, out, NULL, 1, N, FFTW_FORWARD, FFTW_MEASURE);
  struct rusage before, after;
  getrusage(RUSAGE_THREAD, &before);
  fftw_execute(plan);
  getrusage(RUSAGE_THREAD, &after);
  fftw_destroy_plan(plan), fftw_free(in), munmap(out, bytes);
  return after.ru_minflt - before.ru_minflt >= (long)bytes / getpagesize();
}

TEST(one_thread_until_the_program_asks) {
  setenv("DLFFT_WORKERS", "4", 1);
  fftwf_plan_with_nthreads(4);
  for (int i = 0; i < 5; i++) CHECK(caller_writes_everything());
  CHECK(fftw_planner_nthreads() == 1 && fftwf_planner_nthreads() == 4);
  fftw_plan_with_nthreads(2);
  cpu_set_t cpus;
  bool is_alone = sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1;
  for (int i = 0; i < 1000 && is_alone; i++) is_alone = caller_writes_everything();
  CHECK(!is_alone);
  fftw_cleanup_threads();
  CHECK(fftw_planner_nthreads() == 1);
}

enum { SHARED_POINTS = 10007, THREADS = 6 };  // a prime needs scratch

static void *share_and_plan(void *shared) {
  fftw_complex *x = fftw_alloc_complex(SHARED_POINTS);
  for (int i = 1; i <= 20; i++) {
    CHECK(works(shared, x, SHARED_POINTS, rand() % SHARED_POINTS));
    fftw_plan own = plan_line(7 * i, x);
    CHECK(works(own, x, 7 * i, i));
    fftw_destroy_plan(own);
  }
  fftw_free(x);
  return NULL;
}

static void run_in_threads(fftw_plan plan) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, share_and_plan, plan) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

TEST(many_threads_execute_and_plan) { run_in_threads(plan_line(SHARED_POINTS, fftw_alloc_complex(SHARED_POINTS))); }

TEST(plans_work_after_fork) {
  fftw_complex *x = fftw_alloc_complex(SHARED_POINTS);
  fftw_plan_with_nthreads(2);
  fftw_plan plan = plan_line(SHARED_POINTS, x), printed = plan_line(12, x), unused = plan_line(9, x);
  if (in_child()) {
    fftw_destroy_plan(unused);
    CHECK(status_of("Threads:") == 1);
    run_in_threads(plan);
    if (in_child()) CHECK(strstr(fftw_sprint_plan(printed), "12") && works(printed, x, 12, 5));
  }
  CHECK(works(plan, x, SHARED_POINTS, 3));
  fftw_destroy_plan(plan);
}

TEST(a_plan_secures_its_memory) {
  enum { PRIME = 1000003 };
  fftw_complex *x = fftw_alloc_complex(PRIME);
  fftw_plan plan = plan_line(PRIME, x);
  rlim_t most = (status_of("VmSize:") + 2048) * 1024;
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}) == 0);
  CHECK(works(plan, x, PRIME, 77));
  CHECK(!plan_line(10000019, x));
  CHECK(works(plan, x, PRIME, 5));
}

TEST(an_impossible_plan_is_null) {
  fftw_complex x[16], y[16];
  double *r = (double *)y;
  const ptrdiff_t huge = PTRDIFF_MAX / 2;
  CHECK(!plan_line(0, x) && !plan_line(-4, x));
  CHECK(!fftw_plan_dft(-1, (int[]){4}, x, y, FFTW_FORWARD, 0) && !fftw_plan_dft(2, NULL, x, y, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_dft_3d(INT_MAX, INT_MAX, INT_MAX, x, y, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_dft_r2c_2d(4, 0, r, x, 0) && !fftw_plan_dft_c2r_1d(-1, x, r, 0));
  CHECK(!fftw_plan_many_dft(1, (int[]){4}, -1, x, NULL, 1, 4, y, NULL, 1, 4, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_many_dft(1, (int[]){4}, 2, x, NULL, 1, 4, y, NULL, 1, 2, FFTW_FORWARD, 0));  // outputs coincide
  CHECK(!fftw_plan_guru_dft(1, &(fftw_iodim){4, 1, 1}, -1, NULL, x, y, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_guru64_dft(1, &(fftw_iodim64){4, huge, 1}, 0, NULL, x, y, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_guru64_dft(1, &(fftw_iodim64){huge, 1, 1}, 0, NULL, x, y, FFTW_FORWARD, 0));
  CHECK(!fftw_plan_r2r_1d(1, r, r, FFTW_REDFT00, 0) && !fftw_plan_r2r_1d(4, r, r, FFTW_RODFT11 + 1, 0));
  CHECK(!fftw_plan_r2r(1, (int[]){4}, r, r, NULL, 0));
  CHECK(works(plan_line(16, x), x, 16, 1));
}

// FFTW forbids these, but programs do them, and FFTW often gets them right.
TEST(new_arrays_may_differ_from_those_planned) {
  enum { N = 96 };
  fftw_complex *x = fftw_alloc_complex(N + 1), *y = fftw_alloc_complex(N);
  CHECK(works(fftw_plan_dft_1d(N, x, y, FFTW_FORWARD, 0), x, N, 7));
  CHECK(works(plan_line(N, NULL), (fftw_complex *)((double *)x + 1), N, 7));
}

// The part of a plan's description after its first line, which names the problem.
static const char *recipe_of(fftw_plan plan) { return strchr(fftw_sprint_plan(plan), '\n'); }

static bool have_one_recipe(fftw_plan a, fftw_plan b) { return strcmp(recipe_of(a), recipe_of(b)) == 0; }

TEST(parts_that_are_interleaved_are_planned_as_complex_numbers) {
  enum { N = 64 };
  const unsigned flags = FFTW_ESTIMATE;
  fftw_complex *x = fftw_alloc_complex(2 * N), *y = fftw_alloc_complex(2 * N);
  double *in = (double *)x, *out = (double *)y;
  const fftw_iodim both = {N, 2, 2}, to_bins = {N, 1, 2}, from_bins = {N, 2, 1}, odd = {N, 3, 3};
  fftw_plan forward = fftw_plan_dft_1d(N, x, y, FFTW_FORWARD, flags);
  CHECK(have_one_recipe(fftw_plan_guru_split_dft(1, &both, 0, NULL, in, in + 1, out, out + 1, flags), forward));
  CHECK(have_one_recipe(fftw_plan_guru_split_dft(1, &both, 0, NULL, in + 1, in, out + 1, out, flags),
                        fftw_plan_dft_1d(N, x, y, FFTW_BACKWARD, flags)));
  CHECK(have_one_recipe(fftw_plan_guru_split_dft_r2c(1, &to_bins, 0, NULL, in, out, out + 1, flags), fftw_plan_dft_r2c_1d(N, in, y, flags)));
  CHECK(have_one_recipe(fftw_plan_guru_split_dft_c2r(1, &from_bins, 0, NULL, in, in + 1, out, flags), fftw_plan_dft_c2r_1d(N, x, out, flags)));
  CHECK(!have_one_recipe(fftw_plan_guru_split_dft(1, &both, 0, NULL, in, in + 1, out, out + 2 * N, flags), forward));
  CHECK(!have_one_recipe(fftw_plan_guru_split_dft(1, &odd, 0, NULL, in, in + 1, out, out + 1, flags), forward));
}

TEST(a_copy_outlives_its_plan) {
  fftw_plan (*copy_plan)(fftw_plan) = __extension__(fftw_plan(*)(fftw_plan)) dlsym(RTLD_DEFAULT, "fftw_copy_plan");
  fftw_complex x[10];
  fftw_plan plan = plan_line(10, x), copy = copy_plan(plan);
  fftw_destroy_plan(plan);
  CHECK(works(copy, x, 10, 3));
  fftw_destroy_plan(copy);
}

TEST(allocation_is_aligned_or_null) {
  for (size_t n = 1; n < 1 << 20; n *= 5) {
    float *reals = fftwf_alloc_real(n);
    CHECK(reals && (uintptr_t)reals % 64 == 0 && fftwf_alignment_of(reals) == 0 && fftwf_alignment_of(reals + 1) != 0);
    fftwf_free(reals);
  }
  CHECK(!fftw_alloc_complex(SIZE_MAX / 16 + 2) && !fftw_alloc_complex(SIZE_MAX / 2 + 2) && !fftw_malloc(SIZE_MAX));
}

TEST(plans_are_printed_and_logged) {
  float x[64];
  char text[4096] = "";
  FILE *log = tmpfile();
  int errors = dup(STDERR_FILENO);
  dup2(fileno(log), STDERR_FILENO);
  unsetenv("DLFFT_FFTW_LOG");
  fftwf_plan plan = fftwf_plan_r2r_1d(8, x, x + 8, FFTW_DHT, 0);
  setenv("DLFFT_FFTW_LOG", "1", 1);
  fftwf_plan_dft_r2c_2d(4, 6, x, (fftwf_complex *)x, 0);
  fftwf_plan_r2r_1d(0, x, x, FFTW_DHT, 0);
  fftwf_fprint_plan(plan, stderr);
  dup2(errors, STDERR_FILENO);
  CHECK(pread(fileno(log), text, sizeof text - 1, 0) > 0);
  CHECK(strstr(text, "dlfft: fftwf r2c 4x6, in place, 1 thread: planned in ") == text);
  CHECK(strstr(text, "\ndlfft: fftwf r2r 0, in place, 1 thread: no plan: ") && strstr(text, "length 0"));
  CHECK(strstr(text, fftwf_sprint_plan(plan)) && strstr(text, "(dlfft: fftwf r2r 8, out of place"));
  double add, mul, fmas;
  fftwf_flops(plan, &add, &mul, &fmas);
  CHECK(add + mul + 2 * fmas == 2.5 * 8 * 3 && fftwf_cost(plan) > 0);
}

// This program was linked with our library alone, and may count on planning to leave its arrays.
TEST(another_librarys_fftw_takes_no_plan) {
  CHECK(dlopen("libfftw3.so.3", RTLD_NOW | RTLD_GLOBAL));
  CHECK(is_dlffts(plan_line(16, fresh_pages(4096, PROT_NONE))));
}

// Opened so, FFTW finds our functions before its own, as under LD_PRELOAD.
TEST(fftws_own_plans_go_back_to_it) {
  void *fftw = dlopen("libfftw3.so.3", RTLD_NOW);
  fftw_complex *x = fftw_alloc_complex(60);
  fftw_plan plan = THEIRS(fftw_plan_dft_1d)(60, x, x, FFTW_FORWARD, FFTW_MEASURE);
  CHECK(!is_dlffts(plan) && works(plan, x, 60, 7));
  THEIRS(fftw_execute)(plan);
  fftw_destroy_plan(plan);
  CHECK(status_of("Threads:") == 1);
}
