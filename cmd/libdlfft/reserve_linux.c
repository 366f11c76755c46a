// Go ends the process when the system refuses it address space, as under ulimit -v or -d. So some
// is set aside, which gives way when Go is refused. Until it is whole again, calls fail instead.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "linux.h"
#include "runtime.h"

enum {
  MIB = 1 << 20,
  // Go's maps of a 48-bit address space, its first arena, and its first
  // threads, for each of which malloc also takes an arena of 64 MiB.
  START_MIB = sizeof(void *) == 8 ? 1472 : 0,
  // Another arena of 64 MiB, and the collector's records.
  GROWTH_MIB = 80,
  // Beyond one for each CPU.
  SPARE_THREADS = 4,
  // Only Go's two largest maps are this large.
  LARGE_MAP_MIB = 256,
  LARGE_MAPS = 2,
};

typedef struct {
  char *start;
  size_t bytes;
} region;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static region for_start, for_growth, large_maps[LARGE_MAPS];
static size_t growth_bytes;
static int growth_protection;
static atomic_bool is_short;

static bool grow(region *r, size_t bytes, int protection) {
  if (r->bytes == bytes) return true;
  void *start = r->bytes ? mremap(r->start, r->bytes, bytes, MREMAP_MAYMOVE)
                         : mmap64(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start != MAP_FAILED) *r = (region){start, bytes};
  return start != MAP_FAILED;
}

static size_t whole_mib(size_t bytes) { return (bytes + MIB - 1) / MIB * MIB; }

// shrink is false if the region is empty already.
static bool shrink(region *r, size_t bytes) {
  if (r->bytes == 0) return false;
  bytes = bytes < r->bytes ? whole_mib(bytes) : r->bytes;
  r->bytes -= bytes;
  munmap(r->start + r->bytes, bytes);
  return true;
}

static bool make_room(size_t bytes) {
  pthread_mutex_lock(&lock);
  bool made = shrink(&for_start, bytes) || shrink(&for_growth, bytes);
  is_short = for_growth.bytes < growth_bytes;
  pthread_mutex_unlock(&lock);
  return made;
}

static size_t stack_bytes(void) {
  pthread_attr_t defaults;
  size_t bytes;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return whole_mib(bytes) + MIB;  // for the guard
}

// The system gives the same error when it is threads that have run out, and then the reserve must stay.
bool make_room_for_thread(void) {
  size_t bytes = stack_bytes();
  void *probe = mmap64(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) return make_room(bytes);
  munmap(probe, bytes);
  return false;
}

bool reserve_for_start(int cpus) {
  struct rlimit data;  // counts only what is writable
  bool limits_data = getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY;
  growth_protection = limits_data ? PROT_READ | PROT_WRITE : PROT_NONE;
  growth_bytes = (size_t)GROWTH_MIB * MIB + (cpus + SPARE_THREADS) * stack_bytes();
  return grow(&for_start, (size_t)START_MIB * MIB, PROT_NONE) && grow(&for_growth, growth_bytes, growth_protection);
}

void end_start_reserve(bool started) {
  pthread_mutex_lock(&lock);
  shrink(&for_start, for_start.bytes);
  if (!started) shrink(&for_growth, for_growth.bytes);
  pthread_mutex_unlock(&lock);
}

bool go_has_room(void) {
  if (!is_short) return true;
  signal_set hosts = hold_signals();
  pthread_mutex_lock(&lock);
  bool is_whole = grow(&for_growth, growth_bytes, growth_protection);
  is_short = !is_whole;
  pthread_mutex_unlock(&lock);
  restore_signals(hosts);
  return is_whole;
}

void discard_dead_runtime(void) {
  if (pthread_mutex_trylock(&lock) != 0) return;  // the regions were changing at the fork
  shrink(&for_growth, for_growth.bytes);
  for (int i = 0; i < LARGE_MAPS; i++) shrink(&large_maps[i], large_maps[i].bytes);
  pthread_mutex_unlock(&lock);
}

static void note_large_map(region map) {
  pthread_mutex_lock(&lock);
  for (int i = 0; i < LARGE_MAPS && for_start.bytes > 0; i++) {
    if (large_maps[i].bytes > 0) continue;
    large_maps[i] = map;
    break;
  }
  pthread_mutex_unlock(&lock);
}

// This is the mmap that Go's runtime calls. It is hidden, so the host's calls are untouched. Tables
// and scratch do not come through here, since the engine makes its own system calls and can be refused.
__attribute__((visibility("hidden"))) void *map_for_go(void *, size_t, int, int, int, long) __asm__("mmap");

void *map_for_go(void *address, size_t bytes, int protection, int flags, int file, long offset) {
  for (;;) {
    void *mapped = mmap64(address, bytes, protection, flags, file, offset);
    if (mapped != MAP_FAILED && bytes >= LARGE_MAP_MIB * MIB) note_large_map((region){mapped, bytes});
    if (mapped != MAP_FAILED || errno != ENOMEM || !make_room(bytes)) return mapped;
  }
}

// Likewise the malloc with which Go starts a thread.
__attribute__((visibility("hidden"))) void *allocate_for_go(size_t) __asm__("malloc");

void *allocate_for_go(size_t bytes) {
  for (;;) {
    void *allocated = calloc(1, bytes);
    if (allocated || bytes == 0 || !make_room(bytes)) return allocated;
  }
}
