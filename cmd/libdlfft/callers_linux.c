// The host's threads that have called Go, and the library's thread that watches over them.
#define _GNU_SOURCE
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "linux.h"
#include "replay.h"

#pragma GCC visibility push(hidden)
#include "_cgo_export.h"
#pragma GCC visibility pop

enum {
  // Go gives a thread that has no signal stack one of 32 KiB. The host's handlers
  // with SA_ONSTACK would run on that, where they had the thread's whole stack before.
  SIGNAL_STACK_BYTES = 1 << 20,
  GUARD_BYTES = 64 << 10,
  // How late Ctrl-C may be, against how often the watcher wakes.
  WATCH_MICROSECONDS = 100 * 1000,
};

// Each is a mapping of its own, which is touched only where it is used.
typedef struct caller {
  char guard[GUARD_BYTES], signal_stack[SIGNAL_STACK_BYTES];
  replayer replayer;
  _Atomic signal_set delayed;  // what the running call holds back, and the host would not
  struct caller *next;
  pid_t process;
} caller;

// Its value is a caller, or the address of the key itself on a thread of the library's.
static pthread_key_t caller_key;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static caller *callers;
static atomic_int caller_count;

// ---- The watcher ----

static sem_t watcher_wakes;
static atomic_bool watcher_sleeps;

static void wake_watcher(void) {
  if (watcher_sleeps && atomic_exchange(&watcher_sleeps, false)) sem_post(&watcher_wakes);
}

static signal_set delayed_signals(void) {
  signal_set delayed = 0;
  pthread_mutex_lock(&lock);
  for (caller *c = callers; c; c = c->next) delayed |= c->delayed;
  pthread_mutex_unlock(&lock);
  return delayed;
}

// A main thread that has ended is still counted, as a zombie.
static bool host_has_ended(void) {
  int ours = count_library_threads();  // first, so that one that is just starting counts as the host's
  char text[1024] = "", state;
  int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const char *after_name = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
  close(file);
  int threads;
  const char *fields = ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d";
  return after_name && sscanf(after_name, fields, &state, &threads) == 2 && state == 'Z' && threads == ours + 1;
}

// During a call, a signal with no handler must still end or stop the process. And a process ends with
// its last thread, for which ours must not count. That cannot be due while any caller lives.
void *watch_callers(void *unused) {
  for (;;) {
    watcher_sleeps = true;
    if (caller_count == 0 || delayed_signals()) wake_watcher();
    while (sem_wait(&watcher_wakes) != 0) continue;
    usleep(WATCH_MICROSECONDS);
    signal_set waiting = waiting_signals();
    take_default_actions(waiting & delayed_signals());
    if (caller_count == 0 && host_has_ended()) exit(0);
  }
  return unused;
}

// ---- Callers ----

static void forget_caller(void *value) {
  caller *ending = value;
  if (value == &caller_key || ending->process != getpid()) return;  // a fork may have left the lock taken
  signal_set hosts = hold_signals();
  pthread_mutex_lock(&lock);
  caller **link = &callers;
  while (*link != ending) link = &(*link)->next;
  *link = ending->next;
  caller_count--;
  pthread_mutex_unlock(&lock);
  wake_watcher();

  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == ending->signal_stack) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  munmap(ending, sizeof *ending);
  restore_signals(hosts);
}

__attribute__((constructor)) static void prepare_for_callers(void) {
  pthread_key_create(&caller_key, forget_caller);
  sem_init(&watcher_wakes, 0, 0);
}

void mark_library_thread(void) { pthread_setspecific(caller_key, &caller_key); }

// It is NULL if no memory is left. The call then goes unwatched, and the next one tries again.
static caller *add_caller(void) {
  caller *added = mmap(NULL, sizeof *added, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (added == MAP_FAILED) return NULL;
  if (pthread_setspecific(caller_key, added) != 0) {
    munmap(added, sizeof *added);
    return NULL;
  }
  mprotect(added->guard, sizeof added->guard, PROT_NONE);
  stack_t stack;
  bool has_signal_stack = sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE);
  if (!has_signal_stack) sigaltstack(&(stack_t){.ss_sp = added->signal_stack, .ss_size = sizeof added->signal_stack}, NULL);

  added->process = getpid();
  pthread_mutex_lock(&lock);
  added->next = callers;
  callers = added;
  caller_count++;
  pthread_mutex_unlock(&lock);
  return added;
}

static caller *introduce_to_go(void) {
  caller *added = add_caller();
  keep_signals_held();
  goCountCallers(caller_count);
  stop_keeping_signals_held();
  return added;
}

replayer *own_replayer(void) {
  void *known = pthread_getspecific(caller_key);
  return known && known != &caller_key ? &((caller *)known)->replayer : NULL;
}

bool is_being_replayed(const script *s) {
  bool found = false;
  pthread_mutex_lock(&lock);
  for (caller *c = callers; c; c = c->next) found |= c->replayer.in_use == s;
  pthread_mutex_unlock(&lock);
  return found;
}

visit begin_visit(void) {
  visit v = {.hosts_signals = hold_signals(), .hosts_mode = use_default_float_mode()};
  void *known = pthread_getspecific(caller_key);
  if (known == &caller_key) return v;
  caller *own = known ? known : introduce_to_go();
  signal_set delayed = signals_held_beyond(v.hosts_signals);
  if (!own || !delayed) return v;  // as in a call from a deleter
  own->delayed = delayed;
  v.delayed = &own->delayed;
  wake_watcher();
  return v;
}

// Handlers run at the very end, where they may do as they like.
void end_visit(const visit *v) {
  if (v->delayed) atomic_store_explicit(v->delayed, 0, memory_order_relaxed);
  restore_float_mode(v->hosts_mode);
  restore_signals(v->hosts_signals);
}
