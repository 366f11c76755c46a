// Short calls without Go. Entering it takes two system calls, to hold signals back, and those cost more than
// a short transform. So Go writes down the kernel calls of a call that keeps coming, as a script, and from
// then on C makes them on the caller's own stack, where a handler may do what it could to any C code.
#ifndef DLFFT_REPLAY_H
#define DLFFT_REPLAY_H

#include <stdbool.h>
#include <stdint.h>

#include "bridge.h"

enum {
  SCRIPT_SLOTS = 256,
  // A call with more than this, in its arrays or its scratch, is long enough to pay for entering Go.
  SHORT_CALL_BYTES = 256 << 10,
  SHORT_CALL_RANK = 6,
};

// The functions that can be replayed. Those on tensors come last, with the transforms in the order of transformCall.
enum {
  NOT_REPLAYABLE,
  REPLAY_PLAN_FORWARD,
  REPLAY_PLAN_INVERSE,
  REPLAY_PLAN_RUN,
  REPLAY_FILTER_APPLY,
  REPLAY_FILTER_APPLY_TENSOR,
  REPLAY_FORWARD,
  REPLAY_INVERSE,
  REPLAY_FORWARD_REAL,
  REPLAY_INVERSE_REAL,
  REPLAY_FORWARD_TRIG,
  REPLAY_INVERSE_TRIG,
  REPLAY_FITTED,  // plus an operation of fitted.h
};

typedef struct {
  uint8_t code, bits;
  uint16_t lanes;
  int32_t rank, device_type, is_read_only;
  int64_t shape[SHORT_CALL_RANK], strides[SHORT_CALL_RANK];
} tensor_key;

// Everything about a call but its two addresses. Keys are compared as bytes, so this has no padding.
typedef struct {
  int32_t function, is_in_place;
  uint64_t handle;
  int64_t items;  // or the reals of a fitted transform

  // The rest is only for calls on tensors.
  uint64_t cache_epoch;
  int64_t memory_limit;
  int32_t norm, workers, flags, naxes, nkinds, lists_axes;
  int32_t axes[SHORT_CALL_RANK], kinds[SHORT_CALL_RANK];
  tensor_key dst, src;
} call_key;

typedef struct {
  uintptr_t dst, src;
  unsigned slot;
  bool needs_go;  // set by replay, if a new script would not help
  call_key key;
} short_call;

// An address in a script is an offset from one of these.
enum { BASE_ZERO, BASE_DST, BASE_SRC, BASE_SCRATCH, BASES };

// A kernel call: its dst, src, table and constants, and then the rest of what kernel.EntriesForC describes.
typedef struct {
  uintptr_t offsets[4];
  uint8_t bases[4];
  uintptr_t nest, argument, entry;
  uint64_t scale_bits;
} script_step;

// The bytes that an array covers, from its address: begin is at most 0.
typedef struct {
  intptr_t begin, end;
  intptr_t alignment;  // a power of two that the address is a multiple of, or 0 for that of a double
} array_reach;

// It never changes once it is in a slot. With no steps, it says that the call needs Go.
typedef struct {
  call_key key;
  array_reach dst, src;
  uintptr_t can_call, call;  // from kernel.EntriesForC
  script_step *steps;
  int step_count;
} script;

// What each calling thread has for replaying.
typedef struct {
  _Alignas(64) char scratch[SHORT_CALL_BYTES];
  const script *_Atomic in_use;  // which must not be freed
  void *volatile frame;          // of the replay that has the scratch, or NULL
} replayer;

#pragma GCC visibility push(hidden)

// ---- keys.c ----

void describe_array_call(short_call *call, int function, uint64_t handle, void *dst, const void *src, int64_t items);

void describe_tensor_call(short_call *call, int function, const dlfft_operand *dst, const dlfft_operand *src,
                          const int *axes, int naxes, const int *kinds, int nkinds, const dlfft_options *options);

// Adds to a tensor call what only a fitted transform has.
void describe_reals(short_call *call, int64_t reals);

void describe_filter_call(short_call *call, uint64_t handle, const dlfft_operand *dst, const dlfft_operand *src);

// ---- replay.c ----

// It is true if it has made the call.
bool replay(short_call *call);

// Counts a call that went through Go. It is true when a script for it is worth writing.
bool wants_script(const short_call *call);

// Puts a script, or NULL, in a slot. The one that was there may be freed once no thread is replaying it.
void publish_script(unsigned slot, const script *published);

// It is false, and has done nothing, if this stack cannot run kernels.
bool run_script(const script *s, uintptr_t dst, uintptr_t src, uintptr_t scratch);

// Retires the scripts of calls on tensors, whose recipes may now be others.
void begin_cache_epoch(void);

// The cache's hits that it has not seen: those of replays, less those of writing scripts.
void add_unseen_hits(int64_t hits);
int64_t unseen_hits(void);

// ---- For each system ----

// The calling thread's, or NULL if it has none yet.
replayer *own_replayer(void);

bool is_being_replayed(const script *s);

#pragma GCC visibility pop

#endif
