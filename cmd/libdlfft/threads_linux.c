// The library's threads. Go ends the process when the system refuses it one, as under ulimit -u. So
// it has only as many processors as there are threads for, and those are made before it needs them.
#define _GNU_SOURCE
#include "linux.h"

enum {
  // Beside one for each processor, Go has a monitor and a maker of threads, and ours is the watcher.
  STANDING_THREADS = 3,
  // Go asks for more while others wait in the kernel, or have given up a processor and are not yet idle.
  // These are kept for when the system refuses.
  LAST_RESORT_THREADS = 4,
};

// All is guarded by the lock. A spare thread waits until there is a job for it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_offered = PTHREAD_COND_INITIALIZER, job_taken = PTHREAD_COND_INITIALIZER;
static int threads, spares;
static thread_body *offered_body;
static void *offered_argument;

// Those that are known to be running.
static atomic_int running_threads;

int count_library_threads(void) { return running_threads; }

static void *end_thread(void *unused) { return unused; }

static void *serve(void *unused) {
  mark_library_thread();
  running_threads++;
  pthread_mutex_lock(&lock);
  while (!offered_body) pthread_cond_wait(&job_offered, &lock);
  thread_body *body = offered_body;
  void *argument = offered_argument;
  offered_body = NULL;
  pthread_cond_broadcast(&job_taken);
  pthread_mutex_unlock(&lock);
  bool runs_go = body != watch_callers && body != end_thread;
  if (runs_go) keep_signals_held();
  body(argument);
  running_threads--;
  return unused;
}

static bool add_spare(void) {
  if (!create_thread(serve)) return false;
  threads++;
  spares++;
  return true;
}

static void offer(thread_body *body, void *argument) {
  spares--;
  while (offered_body) pthread_cond_wait(&job_taken, &lock);
  offered_body = body;
  offered_argument = argument;
  pthread_cond_signal(&job_offered);
}

bool run_on_spare_thread(thread_body *body, void *argument) {
  pthread_mutex_lock(&lock);
  if (spares <= LAST_RESORT_THREADS) add_spare();
  bool has_spare = spares > 0;
  if (has_spare) offer(body, argument);
  pthread_mutex_unlock(&lock);
  return has_spare;
}

int secure_processors(int wanted) {
  const int others = STANDING_THREADS + LAST_RESORT_THREADS;
  pthread_mutex_lock(&lock);
  while (threads < wanted + others && add_spare()) continue;
  int secured = threads - others;
  pthread_mutex_unlock(&lock);
  return secured < wanted ? secured : wanted;
}

void dismiss_spare_threads(void) {
  pthread_mutex_lock(&lock);
  threads -= spares;
  while (spares > 0) offer(end_thread, NULL);
  while (offered_body) pthread_cond_wait(&job_taken, &lock);
  pthread_mutex_unlock(&lock);
  while (running_threads > 0) sched_yield();  // or a forked child would count them
}
