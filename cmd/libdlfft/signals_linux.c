// Go code never meets a signal. A handler would run on a goroutine's small stack, and one that jumped
// out or called exit would leave the runtime half way through something. So a thread holds signals
// back while it runs Go, and Go's own handlers are taken out again. Goroutines still yield when
// they call a function, which is all the preemption that they get.
#define _GNU_SOURCE
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "linux.h"

// The C library's sigaction. A sanitizer wraps the usual name, and would put off our handler.
int __sigaction(int, const struct sigaction *, struct sigaction *);

enum { LAST_SIGNAL = 64 };

// ---- Masks ----

// A fault cannot wait, and the C library needs the first two real-time signals for itself.
static const signal_set held = ~(SIGNAL(SIGSEGV) | SIGNAL(SIGBUS) | SIGNAL(SIGFPE) | SIGNAL(SIGILL) | SIGNAL(SIGTRAP) |
                                 SIGNAL(SIGSYS) | SIGNAL(__SIGRTMIN) | SIGNAL(__SIGRTMIN + 1));

static signal_set change_mask(int how, signal_set signals) {
  signal_set before = 0;
  syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
  return before;
}

signal_set hold_signals(void) { return change_mask(SIG_SETMASK, held); }

void restore_signals(signal_set mask) { syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask); }

signal_set signals_held_beyond(signal_set mask) { return held & ~mask & ~(SIGNAL(SIGKILL) | SIGNAL(SIGSTOP)); }

signal_set waiting_signals(void) {
  signal_set waiting = 0;
  syscall(SYS_rt_sigpending, &waiting, sizeof waiting);
  return waiting;
}

void take_default_actions(signal_set signals) {
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    struct sigaction action;
    bool is_unhandled = (signals & SIGNAL(number)) && __sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
    if (is_unhandled) restore_signals(change_mask(SIG_UNBLOCK, SIGNAL(number)));
  }
}

// ---- The host's handlers ----

static struct sigaction hosts_actions[LAST_SIGNAL + 1];

// A priority puts this before Go's constructor.
__attribute__((constructor(101))) static void note_hosts_handlers(void) {
  for (int number = 1; number <= LAST_SIGNAL; number++) __sigaction(number, NULL, &hosts_actions[number]);
}

void restore_hosts_handlers(void) {
  const signal_set replaced = SIGNAL(SIGSEGV) | SIGNAL(SIGBUS) | SIGNAL(SIGFPE) | SIGNAL(SIGPIPE) | SIGNAL(SIGURG);
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    const struct sigaction *hosts = &hosts_actions[number];
    bool has_handler = hosts->sa_handler != SIG_DFL && hosts->sa_handler != SIG_IGN;
    bool moved_to_signal_stack = has_handler && !(hosts->sa_flags & SA_ONSTACK);
    if ((replaced & SIGNAL(number)) || moved_to_signal_stack) __sigaction(number, hosts, NULL);
  }
}

// ---- Threads that are new to Go ----
//
// Go unblocks SIGCHLD, SIGPROF, SIGURG and SIGRTMIN on each thread that it meets, by a system call
// of its own. So the thread first sends itself a SIGURG. The kernel delivers that before any signal
// of the process, at the moment when Go unblocks it, and its handler blocks them all again.

static _Thread_local bool awaits_unblocking;

// The handler is in place only while some thread awaits it. Whoever has the lock holds signals.
static atomic_flag lock = ATOMIC_FLAG_INIT;
static int awaiting_threads;
static struct sigaction displaced;

static void block_again(int number, siginfo_t *info, void *context) {
  if (awaits_unblocking) {
    __builtin_memcpy(&((ucontext_t *)context)->uc_sigmask, &held, sizeof held);
    stop_keeping_signals_held();
  } else if (displaced.sa_handler == SIG_DFL || displaced.sa_handler == SIG_IGN) {
    return;
  } else if (displaced.sa_flags & SA_SIGINFO) {
    displaced.sa_sigaction(number, info, context);
  } else {
    displaced.sa_handler(number);
  }
}

static void count_awaiting_threads(int change) {
  struct sigaction ours = {.sa_sigaction = block_again, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&ours.sa_mask);
  while (atomic_flag_test_and_set(&lock)) sched_yield();
  if (awaiting_threads == 0) __sigaction(SIGURG, &ours, &displaced);
  awaiting_threads += change;
  if (awaiting_threads == 0) __sigaction(SIGURG, &displaced, NULL);
  atomic_flag_clear(&lock);
}

void keep_signals_held(void) {
  count_awaiting_threads(+1);
  awaits_unblocking = true;
  syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), SIGURG);
}

void stop_keeping_signals_held(void) {
  if (!awaits_unblocking) return;
  awaits_unblocking = false;
  count_awaiting_threads(-1);
}
