// How Go's threads start. Go calls the pthread_create below, which is hidden, so the host's calls are
// untouched. It holds back the thread that would start the runtime as the library is loaded, and
// keeps every later one from inheriting the state of whichever of the host's happens to make it.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "float_mode.h"
#include "linux.h"
#include "runtime.h"

typedef void *thread_body(void *);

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

// A thread starts with the CPUs and floating-point mode of its maker, which therefore takes them on for a moment.
static int create_thread(pthread_t *thread, const pthread_attr_t *attributes, thread_body *body, void *argument) {
  cpu_set_t cpus, own;
  bool is_pinned = find_go_cpus(&cpus) && sched_getaffinity(0, sizeof own, &own) == 0 && !CPU_EQUAL(&cpus, &own);
  if (is_pinned) sched_setaffinity(0, sizeof cpus, &cpus);
  float_mode mode = use_default_float_mode();
  int error;
  do {
    error = system_pthread_create(thread, attributes, body, argument);
  } while (error == EAGAIN && make_room_for_thread());
  restore_float_mode(mode);
  if (is_pinned) sched_setaffinity(0, sizeof own, &own);
  return error;
}

__attribute__((visibility("hidden"))) thread_creator create_for_go __asm__("pthread_create");

int create_for_go(pthread_t *thread, const pthread_attr_t *attributes, thread_body *body, void *argument) {
  // A library's first thread has no argument. In a program, such as this package's tests, none is held back.
  static atomic_bool any_before;
  if (atomic_exchange(&any_before, true) || argument) return create_thread(thread, attributes, body, argument);
  held_back = body;
  return 0;
}

bool go_has_started(void) { return !held_back; }

static void *run_first_thread(void *body) {
  first_thread = syscall(SYS_gettid);
  started_in = getpid();
  return ((thread_body *)body)(NULL);
}

// All of Go's threads take the signal mask of the first. If that were empty, they would receive, and die
// of, a signal that the host blocks in its own threads for sigwait or signalfd. Go unblocks what it needs.
static bool create_first_thread(void) {
  sigset_t all, hosts;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts);
  pthread_t thread;
  bool created = create_thread(&thread, NULL, run_first_thread, held_back) == 0;
  pthread_sigmask(SIG_SETMASK, &hosts, NULL);
  if (created) pthread_detach(thread);
  return created;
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
  if (held_back && reserve_for_start(count_cpus()) && create_first_thread()) held_back = NULL;
  if (go_has_started()) first_call();
  end_start_reserve(go_has_started());
  restore_file_limit(&files);
  return go_has_started();
}
