//go:build !dlfft_archive

// What a shared library finds through the loader. archive_linux.c has the same for a static one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "linux.h"

thread_creator *find_pthread_create(void) { return dlsym(RTLD_DEFAULT, "pthread_create"); }

static int note_openmp(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  const char *name = basename(library->dlpi_name);
  bool found = strncmp(name, "libgomp", 7) == 0 || strncmp(name, "libomp", 6) == 0 || strncmp(name, "libiomp", 7) == 0;
  if (found) *(const char **)path = library->dlpi_name;
  return found;
}

openmp find_openmp(void) {
  const char *path;
  void *library = dl_iterate_phdr(note_openmp, &path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library) return (openmp){0};
  openmp found = {dlsym(library, "omp_get_num_places"), dlsym(library, "omp_get_place_num_procs"),
                  dlsym(library, "omp_get_place_proc_ids")};
  dlclose(library);
  return found;
}
