// Which problems go to FFTW because it is faster, and what holds for them.
#define _GNU_SOURCE
#include <pthread.h>

#include "../../runner.h"
#include "../support.h"

enum { MOST_REALS = 1 << 17 };

typedef enum {
  COMPLEX, IN_PLACE, PLANE, R2C, REAL_PLANE, REAL_COLUMNS, SPLIT, INTERLEAVED, COSINE, HALFCOMPLEX,
  COPY, TRANSPOSITION, TRANSPOSITION_IN_PLACE, REVERSED
} shape;

static fftw_plan plan_lines(shape s, int count, int n) {
  double *in = fftw_alloc_real(MOST_REALS), *out = fftw_alloc_real(MOST_REALS);
  fftw_complex *x = (fftw_complex *)in, *y = (fftw_complex *)out;
  const fftw_iodim line = {n, 1, 1}, batch = {count, n, n}, swapped[] = {{count, n, 1}, {n, 1, count}};
  const unsigned flags = FFTW_ESTIMATE;
  switch (s) {
    case COMPLEX: return fftw_plan_guru_dft(1, &line, 1, &batch, x, y, FFTW_FORWARD, flags);
    case IN_PLACE: return fftw_plan_guru_dft(1, &line, 1, &batch, x, x, FFTW_FORWARD, flags);
    case PLANE: return fftw_plan_dft_2d(count, n, x, y, FFTW_FORWARD, flags);
    case REAL_PLANE: return fftw_plan_dft_r2c_2d(count, n, in, y, flags);
    case REAL_COLUMNS: return fftw_plan_many_dft_r2c(1, &n, count, in, NULL, count, 1, y, NULL, count, 1, flags);
    case HALFCOMPLEX: return fftw_plan_guru_r2r(1, &line, 1, &batch, in, out, &(fftw_r2r_kind){FFTW_R2HC}, flags);
    case COPY: return fftw_plan_guru_r2r(0, NULL, 2, (fftw_iodim[]){batch, line}, in, out, NULL, flags);
    case TRANSPOSITION_IN_PLACE: return fftw_plan_guru_r2r(0, NULL, 2, swapped, in, in, NULL, flags);
    case R2C: return fftw_plan_guru_dft_r2c(1, &line, 1, &batch, in, y, flags);
    case SPLIT: return fftw_plan_guru_split_dft(1, &line, 1, &batch, in, in + count * n, out, out + count * n, flags);
    case INTERLEAVED:
      return fftw_plan_guru_split_dft(1, &(fftw_iodim){n, 2, 2}, 1, &(fftw_iodim){count, 2 * n, 2 * n}, in, in + 1, out, out + 1, flags);
    case COSINE: return fftw_plan_guru_r2r(1, &line, 1, &batch, in, out, &(fftw_r2r_kind){FFTW_REDFT10}, flags);
    case TRANSPOSITION: return fftw_plan_guru_r2r(0, NULL, 2, swapped, in, out, NULL, flags);
    default: return fftw_plan_guru_dft(1, &(fftw_iodim){n, -1, 1}, 1, &batch, x + n, y, FFTW_FORWARD, flags);
  }
}

TEST(each_problem_goes_to_the_faster_library) {
  const struct {
    shape shape;
    int count, n;
    bool stays;
  } cases[] = {
      // Small calls.
      {COMPLEX, 1, 16, false}, {COMPLEX, 1, 2000, false}, {COMPLEX, 1, 2100, true}, {R2C, 1, 4096, false}, {R2C, 1, 4200, true},
      {SPLIT, 1, 4000, false}, {SPLIT, 1, 4200, true}, {COSINE, 1, 1000, false}, {COSINE, 1, 1024, true},
      {COMPLEX, 1, 257, false}, {COMPLEX, 1, 17 * 64, true}, {COMPLEX, 1, 13 * 64, false}, {REVERSED, 1, 16, true},
      // Short items and rows.
      {COMPLEX, 1024, 15, false}, {COMPLEX, 1024, 18, true}, {COMPLEX, 1024, 20, false}, {COSINE, 1024, 8, true},
      {PLANE, 2000, 3, false}, {PLANE, 2000, 4, true}, {REAL_PLANE, 2000, 15, false}, {REAL_PLANE, 2000, 16, true},
      // Odd numbers of reals.
      {HALFCOMPLEX, 100, 135, false}, {HALFCOMPLEX, 100, 130, true}, {REAL_COLUMNS, 3, 4096, false}, {REAL_COLUMNS, 2, 4096, true},
      // Powers of two.
      {COMPLEX, 16, 2048, false}, {IN_PLACE, 16, 2048, true}, {COMPLEX, 4, 4096, true}, {REAL_COLUMNS, 4, 2048, true},
      {SPLIT, 16, 2048, false}, {SPLIT, 16, 1000, true}, {SPLIT, 16, 4096, true}, {INTERLEAVED, 1, 4000, true},
      // Copies.
      {TRANSPOSITION, 200, 300, true}, {TRANSPOSITION, 3, 3000, false}, {TRANSPOSITION_IN_PLACE, 200, 300, false}, {COPY, 200, 300, false},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    bool is_ours = is_dlffts(plan_lines(cases[i].shape, cases[i].count, cases[i].n));
    bool is_right = is_ours == (is_in_front_of_fftw() && cases[i].stays);
    if (!is_right) fprintf(stderr, "case %zu\n", i);
    CHECK(is_right);
  }
}

TEST(small_plans_start_no_thread) {
  fftw_complex *x = fftw_alloc_complex(512);
  CHECK(fftw_init_threads());
  fftw_plan_with_nthreads(2);
  CHECK(works(fftw_plan_dft_1d(512, x, x, FFTW_FORWARD, FFTW_ESTIMATE), x, 512, 3) && fftw_export_wisdom_to_string());
  CHECK((status_of("Threads:") == 1) == is_in_front_of_fftw());
  CHECK(strstr(fftw_sprint_plan(plan_lines(COMPLEX, 4096, 8)), "-thr-"));
}

TEST(wisdom_for_more_threads_keeps_a_small_plan_on_fftw) {
  void *fftw = dlopen("libfftw3.so.3", RTLD_NOW);
  fftw_complex *x = fftw_alloc_complex(512);
  CHECK(fftw_init_threads());
  fftw_plan_with_nthreads(2);
  CHECK(THEIRS(fftw_plan_dft_1d)(512, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
  fftw_plan plan = fftw_plan_dft_1d(512, x, x, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_WISDOM_ONLY);
  CHECK(works(plan, x, 512, 3) && !is_dlffts(plan));
}

static void run_in_turn(void *(*work)(char *), char *jobs, size_t job_bytes, int count, void *total) {
  for (int i = 0; i < count; i++) work(jobs + i * job_bytes);
  *(int *)total += count;
}

TEST(both_libraries_use_the_programs_loop) {
  enum { N = 1 << 20 };
  int jobs = 0;
  fftw_complex *x = fftw_alloc_complex(N);
  CHECK(fftw_init_threads());
  fftw_plan_with_nthreads(2);
  fftw_threads_set_callback(run_in_turn, &jobs);
  fftw_plan plan = fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_ESTIMATE);
  CHECK(is_dlffts(plan) == is_in_front_of_fftw() && works(plan, x, N, 9) && jobs > 0);
  jobs = 0;
  fftw_execute(plan_lines(COMPLEX, 4096, 8));
  CHECK(jobs > 0);
}

static void *plan_many_times(void *first) {
  fftw_complex *x = fftw_alloc_complex(1024);
  for (int n = *(int *)first; n < 400; n += 2) {
    fftw_plan plan = fftw_plan_dft_1d(n, x, x, FFTW_FORWARD, FFTW_ESTIMATE);
    CHECK(works(plan, x, n, 1));
    fftw_destroy_plan(plan);
  }
  return NULL;
}

TEST(any_thread_may_plan) {
  if (!is_in_front_of_fftw()) fftw_make_planner_thread_safe();
  pthread_t threads[4];
  int firsts[] = {2, 3, 4, 5};
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, plan_many_times, &firsts[i]) == 0);
  if (is_in_front_of_fftw() && in_child()) {
    plan_many_times(&firsts[0]);
    return;
  }
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
