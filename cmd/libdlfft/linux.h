// What the files for Linux need from each other.
#ifndef DLFFT_LINUX_H
#define DLFFT_LINUX_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime.h"

#pragma GCC visibility push(hidden)

// ---- loader_linux.c or archive_linux.c ----

typedef __typeof__(pthread_create) thread_creator;

// The C library's, which ours hides.
thread_creator *find_pthread_create(void);

// OpenMP's functions about its places. They are NULL unless the process has them.
typedef struct {
  int (*count_places)(void);
  int (*count_ids)(int place);
  void (*get_ids)(int place, int *ids);
} openmp;

openmp find_openmp(void);

// ---- cpus_linux.c ----

// The CPUs that the process may use. It is false if the system does not say.
bool find_process_cpus(cpu_set_t *cpus);

// ---- signals_linux.c ----

#define SIGNAL(number) ((signal_set)1 << ((number) - 1))

// What hold_signals blocks, and that mask does not.
signal_set signals_held_beyond(signal_set mask);

// What has been sent, and waits because it is blocked.
signal_set waiting_signals(void);

// Lets in those of the signals that have no handler.
void take_default_actions(signal_set signals);

// Undoes what Go's constructor did to the actions of signals.
void restore_hosts_handlers(void);

// A thread that holds signals calls the first of these before Go first runs on it, and the second if Go returns.
void keep_signals_held(void);
void stop_keeping_signals_held(void);

// ---- start_linux.c ----

typedef void *thread_body(void *);

// Starts a detached thread on the process's CPUs. It holds signals.
bool create_thread(thread_body *body);

// ---- threads_linux.c ----

// It is false if there is no spare thread, and the system refuses another.
bool run_on_spare_thread(thread_body *body, void *argument);

// Ends them, if Go cannot start after all.
void dismiss_spare_threads(void);

// It is never more than are running.
int count_library_threads(void);

// ---- callers_linux.c ----

// The watcher's thread, which never ends.
thread_body watch_callers;

// Says that this thread is not the host's, even if a deleter on it calls the library.
void mark_library_thread(void);

// ---- reserve_linux.c ----

// Sets aside the address space in which Go will start and grow. Call end_start_reserve either way.
bool reserve_for_start(int cpus);

// Gives back what Go did not need for starting, or everything if it did not start.
void end_start_reserve(bool started);

// Frees room for a thread's stack. It is false if there was room, or once the reserve is empty.
bool make_room_for_thread(void);

#pragma GCC visibility pop

#endif
