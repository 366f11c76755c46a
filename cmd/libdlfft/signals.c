//go:build unix

// Go's threads inherit the signal mask of the thread that loads the library. If
// that were empty, they would receive, and die of, a signal that the host later
// blocks in its own threads for sigwait or signalfd. So all are blocked while
// the runtime starts, and it unblocks those that it needs.
#include <pthread.h>
#include <signal.h>

static sigset_t hosts_mask;

// A priority puts this before Go's constructor.
__attribute__((constructor(101))) static void block_signals(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &hosts_mask);
}

// This follows Go's constructor, whose object file is linked first.
__attribute__((constructor)) static void restore_signals(void) { pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL); }
