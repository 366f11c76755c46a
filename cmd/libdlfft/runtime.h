// The life of the Go runtime, which only the C half of the library sees.
//
// A forked child has none of Go's threads, so it loads a second copy of the library, byte for byte
// the same, which has a runtime of its own. The host goes on calling the first copy, and that calls
// each function's twin in the newest.
#ifndef DLFFT_RUNTIME_H
#define DLFFT_RUNTIME_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "bridge.h"
#include "float_mode.h"

#pragma GCC visibility push(hidden)

// ---- runtime.c ----

// How far the newest copy lies from this one.
extern atomic_uintptr_t twin_offset;

// The address of a function or variable in the newest copy.
#define TWIN(name) ((__typeof__(&name))((uintptr_t)&name + atomic_load(&twin_offset)))

// Makes sure that Go can be called, or leaves a message and says why not.
dlfft_status prepare_runtime(void);

// The same for a call that gives memory back, which may run when there is little left.
dlfft_status prepare_runtime_to_free(void);

// ---- For each system ----

// Bit n-1 is signal n.
typedef uint64_t signal_set;

// Blocks every signal that can wait, and gives the thread's mask as it was.
signal_set hold_signals(void);
void restore_signals(signal_set mask);

// A thread's stay in Go, during which it holds signals and has the default floating-point mode.
typedef struct {
  signal_set hosts_signals;
  float_mode hosts_mode;
  _Atomic signal_set *delayed;  // where the watcher sees it, or NULL
} visit;

// Every call into Go lies between these two.
visit begin_visit(void);
void end_visit(const visit *v);

// Whether this copy was loaded by load_copy.
bool is_copy(void);

// Loads another copy and gives its offset, or else gives the reason why not.
const char *load_copy(uintptr_t *offset);

// Whether this copy's runtime has started, here or in an ancestor of this process.
bool go_has_started(void);

// Starts this copy's runtime, and runs first_call once it may call Go. It is false,
// and may be tried again, if the system lacks the memory or the threads.
bool start_go(void (*first_call)(void));

// Whether Go can grow without ending the process for want of address space.
bool go_has_room(void);

// In a forked child, frees most of the address space of the parent's runtime. Its heap stays, for exported tensors.
void discard_dead_runtime(void);

// How many CPUs this copy's threads run on, or would if they started now.
int count_cpus(void);

#pragma GCC visibility pop

#endif
