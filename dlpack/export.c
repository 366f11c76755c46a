//go:build cgo

// Exported handles and their deleters. These are C because they must not enter
// Go in a forked child, where the runtime's other threads are gone.

#include "export.h"

#include <stdbool.h>
#include <stdlib.h>

#include "_cgo_export.h"

static bool in_forked_child;

#ifdef _WIN32
static bool watch_for_fork(void) { return true; }
#else
#include <pthread.h>

static bool watching;

static void mark_child(void) { in_forked_child = true; }
static void start_watching(void) { watching = pthread_atfork(NULL, NULL, mark_child) == 0; }

static bool watch_for_fork(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return pthread_once(&once, start_watching) == 0 && watching;
}
#endif

// A handle comes first in its block, so freeing it frees its axes too.
typedef struct {
  union {
    abi_versioned versioned;
    abi_legacy legacy;
  } handle;
  int64_t axes[];
} block;

static block *new_block(int32_t ndim) {
  return watch_for_fork() ? calloc(1, sizeof(block) + 2 * (size_t)ndim * sizeof(int64_t)) : NULL;
}

static void attach_axes(abi_tensor *tensor, block *b, int32_t ndim) {
  tensor->ndim = ndim;
  tensor->shape = b->axes;
  tensor->strides = b->axes + ndim;
}

void (*dlpack_go_enter)(void (*go_function)(uintptr_t), uintptr_t argument);

static void release(void *handle, uintptr_t context) {
  if (in_forked_child) return;
  free(handle);
  if (dlpack_go_enter) {
    dlpack_go_enter(dlpack_go_release, context);
  } else {
    dlpack_go_release(context);
  }
}

static void delete_versioned(abi_versioned *handle) {
  if (handle) release(handle, handle->context);
}

static void delete_legacy(abi_legacy *handle) {
  if (handle) release(handle, handle->context);
}

abi_versioned *dlpack_go_new_versioned(int32_t ndim) {
  block *b = new_block(ndim);
  if (!b) return NULL;
  b->handle.versioned.deleter = delete_versioned;
  attach_axes(&b->handle.versioned.tensor, b, ndim);
  return &b->handle.versioned;
}

abi_legacy *dlpack_go_new_legacy(int32_t ndim) {
  block *b = new_block(ndim);
  if (!b) return NULL;
  b->handle.legacy.deleter = delete_legacy;
  attach_axes(&b->handle.legacy.tensor, b, ndim);
  return &b->handle.legacy;
}

uintptr_t dlpack_go_versioned_context(const abi_versioned *handle) {
  return handle->deleter == delete_versioned ? handle->context : 0;
}

uintptr_t dlpack_go_legacy_context(const abi_legacy *handle) {
  return handle->deleter == delete_legacy ? handle->context : 0;
}
