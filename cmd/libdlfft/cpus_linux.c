// The CPUs that the process may use. Linux keeps a set only for each thread, and the thread that
// calls may be pinned, so this joins every set that the process is known to have been given.
// It never goes beyond those, and so stays within what taskset or mpirun chose.
#define _GNU_SOURCE
#include <dirent.h>
#include <stdlib.h>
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

// OpenMP pins the first thread before there is any other, and then only it knows the earlier set.
static void add_openmp_places(cpu_set_t *cpus, const cpu_set_t *callers) {
  bool pins = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
  openmp omp = pins ? find_openmp() : (openmp){0};
  if (!omp.count_places || !omp.count_ids || !omp.get_ids) return;
  for (int place = 0, places = omp.count_places(); place < places; place++) {
    int ids[CPU_SETSIZE], count = omp.count_ids(place);
    if (count > CPU_SETSIZE) continue;
    omp.get_ids(place, ids);
    for (int i = 0; i < count; i++) CPU_SET(ids[i], cpus);
  }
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
