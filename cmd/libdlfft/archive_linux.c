//go:build dlfft_archive

// In libdlfft.a, this takes the place of loader_linux.c and copy_linux.c, since a static program has no loader.
#define _GNU_SOURCE
#include "linux.h"
#include "runtime.h"

// The Makefile renames this to the C library's, once it has made ours local.
extern thread_creator linked_pthread_create;

thread_creator *find_pthread_create(void) { return linked_pthread_create; }

__attribute__((weak)) int omp_get_num_places(void), omp_get_place_num_procs(int);
__attribute__((weak)) void omp_get_place_proc_ids(int, int *);

openmp find_openmp(void) { return (openmp){omp_get_num_places, omp_get_place_num_procs, omp_get_place_proc_ids}; }

bool is_copy(void) { return false; }

const char *load_copy(uintptr_t *offset) {
  (void)offset;
  return "dlfft is linked statically";
}
