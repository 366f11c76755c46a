// Finding the real FFTW. Under LD_PRELOAD it is in the process too, and its calls to its own
// public functions come here. Those must go back to it, and it must never be handed a plan of ours.
#include "shared.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

// FFTW's serial and threaded libraries, in any version, and the renamed copies that packages bundle.
// Its MPI library counts as part of the program, so that the wisdom it sends to other ranks includes ours.
static bool is_fftw(const char *path) { return starts_with(basename(path), "libfftw3") && !strstr(basename(path), "_mpi"); }

static bool is_here(void *address) {
  Dl_info own, other;
  return dladdr(&dlfft, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

// A library that has the function is never closed, since its address is remembered.
static void *function_in(const char *loaded_library, const char *name) {
  void *handle = dlopen(loaded_library, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return NULL;
  void *function = dlsym(handle, name);
  if (function && !is_here(function)) return function;
  dlclose(handle);
  return NULL;
}

// Whether an object names a library among those that it was linked with.
static bool needs(const struct dl_phdr_info *object, const char *library) {
  const ElfW(Dyn) *dynamic = NULL;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC) dynamic = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  }
  uintptr_t names = 0;
  for (const ElfW(Dyn) *d = dynamic; d && d->d_tag != DT_NULL; d++) {
    if (d->d_tag == DT_STRTAB) names = d->d_un.d_ptr;
  }
  if (names < object->dlpi_addr) names += object->dlpi_addr;  // the loader relocates only a section that it may write
  for (const ElfW(Dyn) *d = dynamic; d && d->d_tag != DT_NULL; d++) {
    if (d->d_tag == DT_NEEDED && starts_with(basename((const char *)(names + d->d_un.d_val)), library)) return true;
  }
  return false;
}

static int needs_us_alone(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  (void)data;
  bool needs_fftw = needs(object, "libfftw3.") || needs(object, "libfftw3_") || needs(object, "libfftw3f");
  return needs(object, "libdlfft_fftw3.") && !needs_fftw;
}

static bool is_linked_alone;

static void inspect_program(void) { is_linked_alone = dl_iterate_phdr(needs_us_alone, NULL); }

// A program that was linked with this library alone may count on more than FFTW promises, such as
// that planning leaves its arrays as they are. That must hold even if another library brings FFTW in.
static bool expects_fftw(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, inspect_program);
  return !is_linked_alone;
}

typedef struct {
  int to_skip;
  char path[PATH_MAX];
} search;

// The loader holds a lock during this, so the library is opened afterwards.
static int copy_fftws_path(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  search *s = data;
  if (!is_fftw(library->dlpi_name) || s->to_skip-- > 0) return false;
  snprintf(s->path, sizeof s->path, "%s", library->dlpi_name);
  return true;
}

bool has_fftw(void) { return expects_fftw() && dl_iterate_phdr(copy_fftws_path, &(search){0}); }

// It looks in each loaded library, since the names of a plug-in's FFTW are not global.
static void *find_symbol(const char *symbol) {
  for (int tried = 0;; tried++) {
    search s = {.to_skip = tried};
    if (!dl_iterate_phdr(copy_fftws_path, &s)) return NULL;
    void *function = function_in(s.path, symbol);
    if (function) return function;
  }
}

enum { SYMBOL_BYTES = 64 };

void *find_in_fftw(const precision *p, const char *name) {
  if (!expects_fftw()) return NULL;
  char symbol[SYMBOL_BYTES];
  snprintf(symbol, sizeof symbol, "%s_%s", p->prefix, name);
  return find_symbol(symbol);
}

void *find_for_foreign_plan(const precision *p, const char *name) {
  char symbol[SYMBOL_BYTES];
  snprintf(symbol, sizeof symbol, "%s_%s", p->prefix, name);
  void *function = find_symbol(symbol);
  if (!function) function = dlsym(RTLD_NEXT, symbol);  // in a library that holds FFTW and its MPI planners
  if (!function) give_up("it was not made by a planner, or has been destroyed");
  return function;
}

// A program that opens FFTW with dlopen calls it directly, and its simple functions call the general ones.
void *callers_function(void *return_address, const char *name) {
  enum { PLACES = 61 };
  static void *_Atomic others[PLACES];  // known callers, since dladdr takes longer than a warm plan
  void *_Atomic *known = &others[(uintptr_t)return_address % PLACES];
  if (*known == return_address) return NULL;
  Dl_info caller;
  bool is_from_fftw = dladdr(return_address, &caller) && is_fftw(caller.dli_fname);
  void *function = is_from_fftw ? function_in(caller.dli_fname, name) : NULL;
  if (!function) *known = return_address;
  return function;
}

// It is recursive, since a signal handler may exit during planning, and destroy plans as it does.
static pthread_mutex_t planning = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void lock_fftw(void) { pthread_mutex_lock(&planning); }

void unlock_fftw(void) { pthread_mutex_unlock(&planning); }

// A child's thread has a new id, and so is not the owner.
static void renew_lock(void) { planning = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; }

// No child must find FFTW's planner half way through its work.
__attribute__((constructor)) static void watch_for_fork(void) { pthread_atfork(lock_fftw, unlock_fftw, renew_lock); }
