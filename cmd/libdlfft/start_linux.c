// How Go's threads start. Go calls the pthread_create below, which is hidden, so the host's calls are
// untouched. It holds back the thread that would start the runtime as the library is loaded, and
// keeps every later one from inheriting the state of whichever of the host's happens to make it.
// threads_linux.c keeps the threads that it hands to Go.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "linux.h"
#include "runtime.h"

static thread_creator *system_pthread_create;

// A priority puts this before Go's constructor.
__attribute__((constructor(101))) static void note_pthread_create(void) {
  system_pthread_create = find_pthread_create();
}

static thread_body *held_back;

// Go's first thread never ends. The others take its CPUs, and so follow a later taskset -a.
static _Atomic pid_t first_thread, started_in;

static bool find_go_cpus(cpu_set_t *cpus) {
  if (started_in != getpid()) return find_process_cpus(cpus);
  return sched_getaffinity(first_thread, sizeof *cpus, cpus) == 0;
}

int count_cpus(void) {
  cpu_set_t cpus;
  return find_go_cpus(&cpus) ? CPU_COUNT(&cpus) : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

// A thread starts with the CPUs, signal mask and floating-point mode of its maker, which therefore takes them on for a moment.
bool create_thread(thread_body *body) {
  cpu_set_t cpus, own;
  bool is_pinned = find_go_cpus(&cpus) && sched_getaffinity(0, sizeof own, &own) == 0 && !CPU_EQUAL(&cpus, &own);
  if (is_pinned) sched_setaffinity(0, sizeof cpus, &cpus);
  signal_set mask = hold_signals();
  float_mode mode = use_default_float_mode();
  pthread_t thread;
  int error;
  do {
    error = system_pthread_create(&thread, NULL, body, NULL);
  } while (error == EAGAIN && make_room_for_thread());
  if (!error) pthread_detach(thread);
  restore_float_mode(mode);
  restore_signals(mask);
  if (is_pinned) sched_setaffinity(0, sizeof own, &own);
  return !error;
}

__attribute__((visibility("hidden"))) thread_creator create_for_go __asm__("pthread_create");

// Go asks for detached threads of the default size, and has no use for their ids.
int create_for_go(pthread_t *thread, const pthread_attr_t *attributes, thread_body *body, void *argument) {
  // A library's first thread has no argument. A program, such as this package's tests, has no such thread.
  static bool is_library;
  if (!argument) {
    is_library = true;
    held_back = body;
    restore_hosts_handlers();
    return 0;
  }
  if (!is_library) return system_pthread_create(thread, attributes, body, argument);
  return run_on_spare_thread(body, argument) ? 0 : EAGAIN;
}

bool go_has_started(void) { return !held_back; }

static void *run_first_thread(void *body) {
  first_thread = syscall(SYS_gettid);
  started_in = getpid();
  return ((thread_body *)body)(NULL);
}

static bool create_first_threads(void) {
  const int processors = 2;  // for the first caller and the collector
  if (secure_processors(processors) == processors) {
    return run_on_spare_thread(run_first_thread, held_back) && run_on_spare_thread(watch_callers, NULL);
  }
  dismiss_spare_threads();
  return false;
}

// As it starts, Go raises the soft limit on open files to one below the hard one.
static void restore_file_limit(const struct rlimit *before) {
  struct rlimit now;
  bool raised = getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_max == before->rlim_max &&
                now.rlim_cur == now.rlim_max - 1 && now.rlim_cur > before->rlim_cur;
  if (raised) setrlimit(RLIMIT_NOFILE, before);
}

bool start_go(void (*first_call)(void)) {
  struct rlimit files = {0, 0};
  getrlimit(RLIMIT_NOFILE, &files);
  if (held_back && reserve_for_start(count_cpus()) && create_first_threads()) held_back = NULL;
  if (go_has_started()) first_call();
  end_start_reserve(go_has_started());
  restore_file_limit(&files);
  return go_has_started();
}
