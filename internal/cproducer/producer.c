//go:build cgo && unix

#include "producer.h"

#include <sys/mman.h>
#include <unistd.h>

// map_guarded returns the end of at least size bytes, where an unreadable page begins.
static char *map_guarded(size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size = (size + page - 1) / page * page;
  char *start = mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (start == MAP_FAILED || mprotect(start + size, page, PROT_NONE) != 0) return NULL;
  return start + size;
}

static void release(producer *p) {
  p->deleted_on = pthread_self();
  if (p->data && producer_deletes(p) == 0) munmap(p->data, p->data_bytes);
  __atomic_add_fetch(&p->deletes, 1, __ATOMIC_SEQ_CST);
}

static void delete_versioned(abi_versioned *handle) { release((producer *)handle->context); }
static void delete_legacy(abi_legacy *handle) { release((producer *)handle->context); }

static void make_legacy(producer *p, char *end, producer_options options) {
  abi_legacy *handle = (abi_legacy *)end - 1;
  handle->context = (uintptr_t)p;
  handle->deleter = options.null_deleter ? NULL : delete_legacy;
  p->handle = handle;
  p->tensor = &handle->tensor;
}

// A handle of an unknown major version ends at its deleter: reading further faults.
static void make_versioned(producer *p, char *end, producer_options options) {
  _Bool known = options.major == ABI_MAJOR;
  abi_versioned *handle = (abi_versioned *)(end - (known ? sizeof *handle : offsetof(abi_versioned, flags)));
  handle->major = options.major;
  handle->minor = options.minor;
  handle->context = (uintptr_t)p;
  handle->deleter = options.null_deleter ? NULL : delete_versioned;
  p->handle = handle;
  if (known) {
    handle->flags = options.flags;
    p->tensor = &handle->tensor;
  }
}

producer *producer_new(producer_options options) {
  char *end = map_guarded(sizeof(producer) + sizeof(abi_versioned));
  if (!end) return NULL;
  producer *p = (producer *)(end - sizeof(abi_versioned)) - 1;
  if (options.data_bytes > 0) {
    p->data_bytes = options.data_bytes;
    p->data = mmap(NULL, p->data_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (p->data == MAP_FAILED) return NULL;
  }
  (options.legacy ? make_legacy : make_versioned)(p, end, options);
  return p;
}

int producer_deletes(producer *p) { return __atomic_load_n(&p->deletes, __ATOMIC_SEQ_CST); }

_Bool producer_deleted_on_this_thread(producer *p) {
  return producer_deletes(p) > 0 && pthread_equal(p->deleted_on, pthread_self());
}
