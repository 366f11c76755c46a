#include <pthread.h>
#include <stddef.h>

#include "abi.h"

// A producer and its handle are never freed, so that they can count a second
// call of the deleter, or one that comes after the test has ended.
typedef struct {
  void *data;
  size_t data_bytes;
  void *handle;
  abi_tensor *tensor; // inside handle; NULL for an unknown major version
  int deletes;
  pthread_t deleted_on;
} producer;

typedef struct {
  size_t data_bytes;
  uint32_t major, minor;
  uint64_t flags;
  _Bool legacy, null_deleter;
} producer_options;

// Returns NULL if memory runs out.
producer *producer_new(producer_options options);
int producer_deletes(producer *p);
_Bool producer_deleted_on_this_thread(producer *p);

// managed_malloc returns a handle followed by extra zeroed bytes, all of which
// its deleter frees; or NULL. The counts cover every such handle.
void *managed_malloc(producer_options options, size_t extra);
long managed_made(void);
long managed_deleted(void);

// Each calls the deleter of any handle, and the last two say if all went well.
void managed_delete(void *handle, _Bool legacy);
_Bool managed_delete_on_new_thread(void *handle, _Bool legacy);
_Bool managed_delete_in_child(void *handle, _Bool legacy, producer *untouched);

// Returns 0 where the C library does not tell.
size_t heap_in_use(void);
