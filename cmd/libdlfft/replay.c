//go:build unix

#include "replay.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "float_mode.h"

// Fewer would write scripts that never repay their cost, and more would leave short loops slow.
enum { CALLS_BEFORE_SCRIPT = 64 };

static const script *_Atomic slots[SCRIPT_SLOTS];
static _Atomic unsigned calls_through_go[SCRIPT_SLOTS];
static _Atomic uint64_t cache_epoch;
static _Alignas(64) _Atomic int64_t hits;

void publish_script(unsigned slot, const script *published) { slots[slot] = published; }

void begin_cache_epoch(void) { cache_epoch++; }

void add_unseen_hits(int64_t count) { atomic_fetch_add_explicit(&hits, count, memory_order_relaxed); }

int64_t unseen_hits(void) { return hits; }

bool run_script(const script *s, uintptr_t dst, uintptr_t src, uintptr_t scratch) {
  if (!((bool (*)(void))s->can_call)()) return false;
  const uintptr_t bases[BASES] = {[BASE_DST] = dst, [BASE_SRC] = src, [BASE_SCRATCH] = scratch};
  float_mode hosts = use_default_float_mode();
  for (const script_step *step = s->steps; step < s->steps + s->step_count; step++) {
    uintptr_t words[8] = {[4] = step->nest, step->scale_bits, step->argument, step->entry};
    for (int i = 0; i < 4; i++) words[i] = bases[step->bases[i]] + step->offsets[i];
    ((void (*)(const uintptr_t *))s->call)(words);
  }
  restore_float_mode(hosts);
  return true;
}

static bool is_on_tensors(const call_key *key) { return key->function >= REPLAY_FILTER_APPLY_TENSOR; }

static bool keys_match(const call_key *a, const call_key *b) {
  if (memcmp(a, b, offsetof(call_key, cache_epoch)) != 0) return false;
  return !is_on_tensors(a) || memcmp(a, b, sizeof *a) == 0;
}

// Go judges any address that is misaligned, or near either end of the address space.
static bool is_plain(uintptr_t address, const array_reach *reach) {
  const uintptr_t margin = 2 * SHORT_CALL_BYTES;
  uintptr_t alignment = reach->alignment ? (uintptr_t)reach->alignment : sizeof(double);
  return (address & (alignment - 1)) == 0 && address >= margin && address <= UINTPTR_MAX - margin;
}

static bool serves_addresses(const script *s, uintptr_t dst, uintptr_t src) {
  bool are_apart = dst + s->dst.end <= src + s->src.begin || src + s->src.end <= dst + s->dst.begin;
  return is_plain(dst, &s->dst) && is_plain(src, &s->src) && (dst == src || are_apart);
}

// A handler may interrupt a replay, and call the library. That call goes through Go. If a handler has
// jumped out instead, the thread is replaying again once it calls from the same place on its stack.
bool replay(short_call *call) {
  call->needs_go = true;
  replayer *own = call->key.function == NOT_REPLAYABLE ? NULL : own_replayer();
  void *frame = __builtin_frame_address(0);
  if (!own || (own->frame && own->frame != frame)) return false;
  if (is_on_tensors(&call->key)) call->key.cache_epoch = cache_epoch;
  const script *s = slots[call->slot];
  call->needs_go = false;
  if (!s) return false;

  own->frame = frame;
  own->in_use = s;
  bool is_current = slots[call->slot] == s;  // or it may have been freed before in_use was seen
  bool matches = is_current && keys_match(&s->key, &call->key);
  bool serves = matches && s->step_count > 0 && serves_addresses(s, call->dst, call->src);
  bool has_run = serves && run_script(s, call->dst, call->src, (uintptr_t)own->scratch);
  atomic_store_explicit(&own->in_use, NULL, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);
  own->frame = NULL;

  call->needs_go = matches;
  if (has_run && is_on_tensors(&call->key)) add_unseen_hits(1);
  return has_run;
}

bool wants_script(const short_call *call) {
  return !call->needs_go && ++calls_through_go[call->slot] % CALLS_BEFORE_SCRIPT == 0;
}
