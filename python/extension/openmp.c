#include "openmp.h"

#include <dlfcn.h>

#include "arguments.h"
#include "library.h"

/* GCC's, LLVM's and Intel's runtimes all export the call that GCC makes for a parallel region. */
static struct {
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
  int (*thread_number)(void);
  int (*thread_count)(void);
} openmp;

/* PyTorch puts its runtime in the global scope, where one that was preloaded comes first for both of us. */
static bool find_openmp(void) {
  if (!openmp.parallel) {
    openmp.thread_number = dlsym(RTLD_DEFAULT, "omp_get_thread_num");
    openmp.thread_count = dlsym(RTLD_DEFAULT, "omp_get_num_threads");
    openmp.parallel = dlsym(RTLD_DEFAULT, "GOMP_parallel");
  }
  return openmp.parallel != NULL;
}

typedef struct region {
  void (*work)(void *job, int index);
  void *job;
  int count;
} region;

static void run_share(void *data) {
  const region *r = data;
  for (int i = openmp.thread_number(); i < r->count; i += openmp.thread_count()) r->work(r->job, i);
}

/* The region has the default number of threads however few have work, as PyTorch's own do.
 * GCC's runtime would otherwise end the others, and start them again for the next region. */
static void parallel_loop(void (*work)(void *, int), void *job, int count, void *Py_UNUSED(context)) {
  region r = {work, job, count};
  openmp.parallel(run_share, &r, 0, 0);
}

PyObject *lend_openmp_threads(PyObject *module, PyObject *lend) {
  /* In a forked child, GCC's runtime waits for ever for the threads of the parent. */
  bool lends = lend == Py_True && library_forks == 0 && find_openmp();
  return none_if(library_load(module) && library_check(library.lend_threads(lends ? parallel_loop : NULL, NULL)));
}
