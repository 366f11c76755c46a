#include "../subject.h"

#include <fftw3.h>
#include <pthread.h>

// Only FFTW's execution is safe on several threads.
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

// A buffered plan calls malloc as it runs, and no handler may jump out of that.
void *plan_line(double complex *dst, double complex *src, int n) {
  pthread_mutex_lock(&planner);
  fftw_plan plan = fftw_plan_dft_1d(n, src, dst, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_NO_BUFFERING);
  pthread_mutex_unlock(&planner);
  return plan;
}

void run_line(void *plan) { fftw_execute(plan); }

void destroy_line(void *plan) {
  pthread_mutex_lock(&planner);
  fftw_destroy_plan(plan);
  pthread_mutex_unlock(&planner);
}
