// Running a call's workers on threads of the host; see dlfft_lend_threads.
#ifndef DLFFT_LENDING_H
#define DLFFT_LENDING_H

#include <stdbool.h>
#include <stdint.h>

#include "bridge.h"

#pragma GCC visibility push(hidden)

// Replaces the calling thread's loop.
void keep_lent_loop(dlfft_parallel_loop *loop, void *context);

// Has that loop call work_in_team for each worker. It is false if the thread has lent none.
bool run_lent_loop(uintptr_t team, int workers);

// Enters Go as a public function does, so it is in entry.c.
void work_in_team(void *team, int worker);

#pragma GCC visibility pop

#endif
