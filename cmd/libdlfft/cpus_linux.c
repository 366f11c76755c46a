// The CPUs that the process may use. Linux keeps a set only for each thread, and the thread that
// calls may be pinned, so this joins every set that the process is known to have been given.
// It never goes beyond those, and so stays within what taskset or mpirun chose.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "linux.h"

static cpu_set_t cpus_at_load;
static pid_t loaded_in;

__attribute__((constructor)) static void note_cpus(void) {
  if (sched_getaffinity(0, sizeof cpus_at_load, &cpus_at_load) == 0) loaded_in = getpid();
}

static void add_every_thread(cpu_set_t *cpus) {
  DIR *threads = opendir("/proc/self/task");
  if (!threads) return;
  for (struct dirent *thread; (thread = readdir(threads));) {
    cpu_set_t own;
    if (sched_getaffinity(atoi(thread->d_name), sizeof own, &own) == 0) CPU_OR(cpus, cpus, &own);
  }
  closedir(threads);
}

static int find_openmp(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  const char *name = basename(library->dlpi_name);
  bool found = strncmp(name, "libgomp", 7) == 0 || strncmp(name, "libomp", 6) == 0 || strncmp(name, "libiomp", 7) == 0;
  if (found) *(const char **)path = library->dlpi_name;
  return found;
}

static void add_places(cpu_set_t *cpus, void *openmp) {
  int (*count_places)(void) = dlsym(openmp, "omp_get_num_places");
  int (*count_ids)(int) = dlsym(openmp, "omp_get_place_num_procs");
  void (*get_ids)(int, int *) = dlsym(openmp, "omp_get_place_proc_ids");
  int places = count_places && count_ids && get_ids ? count_places() : 0;
  for (int place = 0; place < places; place++) {
    int ids[CPU_SETSIZE], count = count_ids(place);
    if (count > CPU_SETSIZE) continue;
    get_ids(place, ids);
    for (int i = 0; i < count; i++) CPU_SET(ids[i], cpus);
  }
}

// OpenMP pins the first thread before there is any other, and then only it knows the earlier set.
static void add_openmp_places(cpu_set_t *cpus, const cpu_set_t *callers) {
  const char *path;
  bool pins = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
  void *openmp = pins && dl_iterate_phdr(find_openmp, &path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!openmp) return;
  add_places(cpus, openmp);
  dlclose(openmp);
  sched_setaffinity(0, sizeof *callers, callers);  // LLVM's pins a thread that asks
}

bool find_process_cpus(cpu_set_t *cpus) {
  cpu_set_t callers;
  if (sched_getaffinity(0, sizeof callers, &callers) != 0) return false;
  *cpus = callers;
  if (loaded_in == getpid()) CPU_OR(cpus, cpus, &cpus_at_load);
  add_every_thread(cpus);
  add_openmp_places(cpus, &callers);
  return true;
}
