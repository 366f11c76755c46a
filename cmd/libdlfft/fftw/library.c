// libdlfft is loaded at the first need. A process that never plans then has none of Go's signal
// handlers, and one that does has usually installed its own by then, which Go adapts to its stacks.
#include "shared.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>

library dlfft;

static atomic_bool loaded;
static char load_error[512];

// Our run path names our own folder. The loader ignores it if dlopen is wrapped, as by a sanitizer.
static void *open_libdlfft(void) {
  static const char name[] = "libdlfft.so.0";
  void *handle = dlopen(name, RTLD_NOW);
  Dl_info own;
  if (handle || !dladdr(&dlfft, &own)) return handle;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s%s", (int)(basename(own.dli_fname) - own.dli_fname), own.dli_fname, name);
  return dlopen(path, RTLD_NOW);
}

// The runtime takes 1.7 GB of address space, and even the library's own pages cannot be given back. Under ulimit -v, or after
// mlockall without privilege, the program may need those itself. So this asks for about ten times as much, for a moment.
static bool has_room_to_spare(void) {
  size_t bytes = sizeof(void *) == 8 ? 16e9 : 1e9;
  void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room != MAP_FAILED) munmap(room, bytes);
  return room != MAP_FAILED;
}

static void load(void) {
  if (has_fftw() && !has_room_to_spare()) {
    snprintf(load_error, sizeof load_error, "dlfft would take too much of what ulimit -v or -l allows");
    return;
  }
  void *handle = open_libdlfft();
#define FIND(name) (dlfft.name = __extension__(__typeof__(dlfft.name)) dlsym(handle, "dlfft_" #name))
  loaded = handle && FIND(plan_create_strided) && FIND(plan_run_split) && FIND(plan_explain) && FIND(plan_release) &&
           FIND(measurements_export) && FIND(measurements_import) && FIND(measurements_forget) && FIND(cache_clear) &&
           FIND(last_error) && FIND(lend_threads);
  if (!loaded) snprintf(load_error, sizeof load_error, "%s", dlerror());
}

bool is_loaded(void) { return loaded; }

bool load_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return loaded;
}

const char *library_error(void) { return loaded ? dlfft.last_error() : load_error; }
