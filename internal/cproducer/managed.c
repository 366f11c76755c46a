//go:build cgo && unix

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "producer.h"

static long made, deleted;

long managed_made(void) { return __atomic_load_n(&made, __ATOMIC_SEQ_CST); }
long managed_deleted(void) { return __atomic_load_n(&deleted, __ATOMIC_SEQ_CST); }

static void count_and_free(void *handle) {
  free(handle);
  __atomic_add_fetch(&deleted, 1, __ATOMIC_SEQ_CST);
}

static void free_versioned(abi_versioned *handle) { count_and_free(handle); }
static void free_legacy(abi_legacy *handle) { count_and_free(handle); }

void *managed_malloc(producer_options options, size_t extra) {
  void *handle = calloc(1, sizeof(abi_versioned) + extra);
  if (!handle) return NULL;
  if (options.legacy) {
    *(abi_legacy *)handle = (abi_legacy){.deleter = free_legacy};
  } else {
    *(abi_versioned *)handle =
        (abi_versioned){.major = options.major, .minor = options.minor, .deleter = free_versioned, .flags = options.flags};
  }
  __atomic_add_fetch(&made, 1, __ATOMIC_SEQ_CST);
  return handle;
}

void managed_delete(void *handle, _Bool legacy) {
  if (legacy) {
    ((abi_legacy *)handle)->deleter(handle);
  } else {
    ((abi_versioned *)handle)->deleter(handle);
  }
}

typedef struct {
  void *handle;
  _Bool legacy;
} deletion;

static void *run_deletion(void *argument) {
  deletion *d = argument;
  managed_delete(d->handle, d->legacy);
  return NULL;
}

_Bool managed_delete_on_new_thread(void *handle, _Bool legacy) {
  deletion d = {handle, legacy};
  pthread_t thread;
  return pthread_create(&thread, NULL, run_deletion, &d) == 0 && pthread_join(thread, NULL) == 0;
}

_Bool managed_delete_in_child(void *handle, _Bool legacy, producer *untouched) {
  pid_t child = fork();
  if (child == 0) {
    signal(SIGALRM, SIG_DFL);
    alarm(30); // a child that enters Go may hang
    managed_delete(handle, legacy);
    _exit(producer_deletes(untouched));
  }
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

#if defined(__SANITIZE_ADDRESS__)
size_t __sanitizer_get_current_allocated_bytes(void);
size_t heap_in_use(void) { return __sanitizer_get_current_allocated_bytes(); }
#elif __GLIBC__ == 2 && __GLIBC_MINOR__ >= 33
#include <malloc.h>
size_t heap_in_use(void) { return mallinfo2().uordblks; }
#else
size_t heap_in_use(void) { return 0; }
#endif
