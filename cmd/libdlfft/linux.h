// What start_linux.c needs from the files beside it.
#ifndef DLFFT_LINUX_H
#define DLFFT_LINUX_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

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
