// Under LD_PRELOAD the real FFTW is in the process too, and its calls to its own public functions
// come here. Its plans must go back to it, and it must never be handed one of ours.
#include "shared.h"

#include <dlfcn.h>

static bool is_here(const Dl_info *found) {
  Dl_info own;
  return dladdr(&dlfft, &own) && own.dli_fbase == found->dli_fbase;
}

static void *function_in(const char *loaded_library, const char *name) {
  void *handle = dlopen(loaded_library, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return NULL;
  void *function = dlsym(handle, name);
  dlclose(handle);
  Dl_info found;
  return function && dladdr(function, &found) && !is_here(&found) ? function : NULL;
}

// FFTW's MPI library makes its plans itself, and the program then executes and destroys them through us.
void *fftws_function(const precision *p, const char *name) {
  void *function = dlsym(RTLD_NEXT, name);
  if (!function) function = function_in(p->fftw_soname, name);  // a plug-in's, whose names are not global
  if (!function) give_up("it was not made by a planner, or has been destroyed");
  return function;
}

// A program that opens FFTW with dlopen calls it directly, and its simple planners call the general ones.
void *callers_function(void *return_address, const char *name) {
  enum { PLACES = 61 };
  static void *_Atomic others[PLACES];  // known callers, since dladdr takes longer than a warm plan
  void *_Atomic *known = &others[(uintptr_t)return_address % PLACES];
  if (*known == return_address) return NULL;
  Dl_info caller;
  bool is_fftw = dladdr(return_address, &caller) && strncmp(basename(caller.dli_fname), "libfftw3", 8) == 0;
  void *function = is_fftw ? function_in(caller.dli_fname, name) : NULL;
  if (!function) *known = return_address;
  return function;
}
