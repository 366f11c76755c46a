// The planner's settings. The real FFTW is given each of them too, for the plans that it makes.
#include "shared.h"

// FFTW's threads add solvers, and it reads only wisdom that was written with the same ones.
bool init_threads(precision *p) {
  int (*init)(void) = FFTWS(p, init_threads);
  if (!init) return true;
  lock_fftw();
  bool started = init();
  unlock_fftw();
  return started;
}

void set_threads(precision *p, int threads) {
  p->threads = threads > 1 ? threads : 1;
  TELL_FFTW(p, plan_with_nthreads, (threads));
}

void set_loop(precision *p, thread_loop *loop, void *data) {
  p->loop_data = data;
  p->loop = loop;
  TELL_FFTW(p, threads_set_callback, (loop, data));
}

typedef struct {
  void (*work)(void *job, int index);
  void *job;
  int index;
} worker;

static void *run_worker(char *record) {
  const worker *w = (const worker *)record;
  w->work(w->job, w->index);
  return NULL;
}

void run_in_programs_loop(void (*work)(void *, int), void *job, int count, void *context) {
  const precision *p = context;
  worker workers[count];  // no more than there are CPUs
  for (int i = 0; i < count; i++) workers[i] = (worker){work, job, i};
  p->loop(run_worker, (char *)workers, sizeof *workers, count, p->loop_data);
}

void set_time_limit(precision *p, double seconds) {
  p->time_limit = seconds;
  TELL_FFTW(p, set_timelimit, (seconds));
}

void clean_up(precision *p) {
  p->threads = 1;
  p->time_limit = FFTW_NO_TIMELIMIT;
  forget_wisdom(p);
  if (is_loaded()) dlfft.cache_clear();
  TELL_FFTW(p, cleanup, ());
}

void clean_up_threads(precision *p) {
  clean_up(p);
  TELL_FFTW(p, cleanup_threads, ());
}
