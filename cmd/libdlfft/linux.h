// What start_linux.c needs from the files beside it.
#ifndef DLFFT_LINUX_H
#define DLFFT_LINUX_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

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

// ---- reserve_linux.c ----

// Sets aside the address space in which Go will start and grow. Call end_start_reserve either way.
bool reserve_for_start(int cpus);

// Gives back what Go did not need for starting, or everything if it did not start.
void end_start_reserve(bool started);

// Frees room for a thread's stack. It is false once the reserve is empty.
bool make_room_for_thread(void);

#pragma GCC visibility pop

#endif
