//go:build unix && !linux

// Off Linux, the runtime starts as the library is loaded, and a forked child cannot have another.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "replay.h"
#include "runtime.h"

static sigset_t hosts_mask;
static float_mode hosts_mode;

// Go's threads inherit from the thread that loads the library. With an empty signal mask they would
// receive, and die of, a signal that the host later blocks for sigwait. Go unblocks what it needs.
// A priority puts this before Go's constructor.
__attribute__((constructor(101))) static void before_go_starts(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
  hosts_mode = use_default_float_mode();
}

// This follows Go's constructor, whose object file is linked first.
__attribute__((constructor)) static void after_go_starts(void) {
  restore_float_mode(hosts_mode);
  pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL);
}

// With no thread to watch for Ctrl-C meanwhile, signals are not held.
signal_set hold_signals(void) { return 0; }

void restore_signals(signal_set mask) { (void)mask; }

visit begin_visit(void) { return (visit){.hosts_mode = use_default_float_mode()}; }

void end_visit(const visit *v) { restore_float_mode(v->hosts_mode); }

replayer *own_replayer(void) { return NULL; }

bool is_being_replayed(const script *s) {
  (void)s;
  return false;
}

int secure_processors(int wanted) { return wanted; }

bool is_copy(void) { return false; }

const char *load_copy(uintptr_t *offset) {
  (void)offset;
  return "that works only on Linux";
}

bool go_has_started(void) { return true; }

bool start_go(void (*first_call)(void)) {
  first_call();
  return true;
}

bool go_has_room(void) { return true; }

void discard_dead_runtime(void) {}

int count_cpus(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }
