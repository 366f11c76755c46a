//go:build unix

// Reading a call's arguments into a key. Nothing is checked here: a key has a script only if Go has
// accepted a call with that key, and whatever is unusual has no key.
#include "replay.h"

static bool can_read(const void *address) { return (uintptr_t)address >= 4096; }

// A handle's two directions are neighbours, as are the handles that were made one after another.
void describe_array_call(short_call *call, int function, uint64_t handle, void *dst, const void *src, int64_t items) {
  call->dst = (uintptr_t)dst;
  call->src = (uintptr_t)src;
  call->key.function = function;
  call->key.is_in_place = dst == src;
  call->key.handle = handle;
  call->key.items = items;
  call->slot = (2 * handle + (function == REPLAY_PLAN_INVERSE) + 101 * (dst == src) + 37 * (uint64_t)items) % SCRIPT_SLOTS;
}

static bool read_tensor(tensor_key *key, uintptr_t *address, const dlfft_operand *operand) {
  const abi_versioned *managed = (const abi_versioned *)operand->managed;
  const abi_tensor *t = operand->bare;
  if (operand->handle.id || (managed && t)) return false;
  if (can_read(managed) && managed->major == ABI_MAJOR) {
    t = &managed->tensor;
    key->is_read_only = managed->flags & ABI_READ_ONLY;
  }
  if (!can_read(t) || t->ndim < 1 || t->ndim > SHORT_CALL_RANK || !can_read(t->shape)) return false;
  if (!can_read((void *)t->data) || t->byte_offset > INT32_MAX || (t->strides && !can_read(t->strides))) return false;
  *address = t->data + t->byte_offset;
  key->code = t->code;
  key->bits = t->bits;
  key->lanes = t->lanes;
  key->rank = t->ndim;
  key->device_type = t->device_type;
  uint64_t row_major = 1;
  for (int axis = t->ndim - 1; axis >= 0; axis--) {
    key->shape[axis] = t->shape[axis];
    key->strides[axis] = t->strides ? t->strides[axis] : (int64_t)row_major;
    row_major *= t->shape[axis];
  }
  return true;
}

static bool read_list(int32_t *list, const int *given, int count) {
  if (count < 0 || count > SHORT_CALL_RANK || (count > 0 && !can_read(given))) return false;
  for (int i = 0; i < count; i++) list[i] = given[i];
  return true;
}

static bool read_options(call_key *key, const dlfft_options *o) {
  if (!o) return true;
  if (!can_read(o) || o->size != sizeof *o || o->simd || o->bank || o->measure_seconds != 0) return false;
  key->memory_limit = o->memory_limit;
  key->norm = o->norm;
  key->workers = o->workers;
  key->flags = o->flags;
  return true;
}

static unsigned slot_of(const call_key *key) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
  uint64_t hash = key->function | key->is_in_place << 5 | key->src.bits << 6 | (uint32_t)key->norm << 14 | key->flags * 0x10000u;
  for (int i = 0; i < key->src.rank; i++) {
    hash = hash * multiplier + key->src.shape[i] + ((uint64_t)key->src.strides[i] << 16) + ((uint64_t)key->axes[i] << 32) +
           ((uint64_t)key->kinds[i] << 40);
  }
  return (hash * multiplier >> 56) % SCRIPT_SLOTS;
}

void describe_tensor_call(short_call *call, int function, const dlfft_operand *dst, const dlfft_operand *src,
                          const int *axes, int naxes, const int *kinds, int nkinds, const dlfft_options *options) {
  call_key *key = &call->key;
  call->slot = 0;
  *key = (call_key){.naxes = naxes, .nkinds = nkinds, .lists_axes = axes != NULL};
  bool is_usual = read_tensor(&key->dst, &call->dst, dst) && read_tensor(&key->src, &call->src, src) &&
                  read_list(key->axes, axes, naxes) && read_list(key->kinds, kinds, nkinds) && read_options(key, options);
  if (!is_usual) return;
  key->function = function;
  key->is_in_place = call->dst == call->src;
  call->slot = slot_of(key);
}

// One source may be fitted to many lengths.
void describe_reals(short_call *call, int64_t reals) {
  uint64_t hash = reals;
  for (int i = 0; i < call->key.dst.rank; i++) hash = 37 * hash + call->key.dst.shape[i];
  call->key.items = reals;
  call->slot = (call->slot + hash % (SCRIPT_SLOTS - 5)) % SCRIPT_SLOTS;  // a prime, since lengths are often powers of two
}

void describe_filter_call(short_call *call, uint64_t handle, const dlfft_operand *dst, const dlfft_operand *src) {
  describe_tensor_call(call, REPLAY_FILTER_APPLY_TENSOR, dst, src, NULL, 0, NULL, 0, NULL);
  call->key.handle = handle;
  call->slot = (call->slot + handle) % SCRIPT_SLOTS;
}
