// libdlfft is loaded at the first need. A process that never plans then has none of Go's signal
// handlers, and one that does has usually installed its own by then, which Go adapts to its stacks.
#include "shared.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

library dlfft;

static atomic_bool loaded;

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

static void load(void) {
  void *handle = open_libdlfft();
#define FIND(name) (dlfft.name = __extension__(__typeof__(dlfft.name)) dlsym(handle, "dlfft_" #name))
  loaded = handle && FIND(plan_create_strided) && FIND(plan_run_split) && FIND(plan_explain) && FIND(plan_release) &&
           FIND(measurements_export) && FIND(measurements_import) && FIND(measurements_forget) && FIND(cache_clear) &&
           FIND(last_error);
  if (!loaded) fprintf(stderr, "dlfft: no FFTW plan can be made: %s\n", dlerror());
}

bool is_loaded(void) { return loaded; }

bool load_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return loaded;
}

bool is_logging(void) {
  const char *setting = getenv("DLFFT_FFTW_LOG");
  return setting && *setting && strcmp(setting, "0") != 0;
}

void give_up(const char *reason) {
  fprintf(stderr, "dlfft: cannot use an FFTW plan: %s\n", reason);
  abort();
}
