#include "library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

struct library library;

/* Guarded by the GIL, which loading does not release. */
static bool loaded;

/* DLFFT_WORKERS, or what is wrong with it. It is kept here so that a forked child has the same. */
static bool environment_is_read;
static int32_t environment_workers;
static char environment_error[256];

long library_forks;

static void count_fork(void) { library_forks++; }

#ifdef __linux__
static cpu_set_t cpus_at_import;
#endif

static PyObject *memory_module;

bool library_init(void) {
  pthread_atfork(NULL, NULL, count_fork);
#ifdef __linux__
  sched_getaffinity(0, sizeof cpus_at_import, &cpus_at_import);
#endif
  memory_module = PyImport_ImportModule("dlfft._memory");
  return memory_module;
}

/* The library counts the CPUs of the thread that loads it among the process's,
 * and this one may have been pinned since the import. */
static void *open_as_at_import(const char *path) {
#ifdef __linux__
  cpu_set_t own, both;
  bool widens = library_forks == 0 && sched_getaffinity(0, sizeof own, &own) == 0;
  if (widens) CPU_OR(&both, &own, &cpus_at_import);
  widens = widens && !CPU_EQUAL(&both, &own) && sched_setaffinity(0, sizeof both, &both) == 0;
#endif
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#ifdef __linux__
  if (widens) sched_setaffinity(0, sizeof own, &own);
#endif
  return handle;
}

/* The loader gives its reason only in words. */
static PyObject *exception_for_loading(void) {
  const size_t library_bytes = 64 << 20;
  void *room = mmap(NULL, library_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return PyExc_MemoryError;
  munmap(room, library_bytes);
  return PyExc_OSError;
}

static void *open_beside(const char *file) {
  static const char name[] = "libdlfft.so";
  const char *slash = strrchr(file, '/');
  size_t folder = slash ? (size_t)(slash + 1 - file) : 0;
  char *path = PyMem_Malloc(folder + sizeof name);
  if (!path) return PyErr_NoMemory();
  memcpy(path, file, folder);
  memcpy(path + folder, name, sizeof name);
  void *handle = open_as_at_import(path);
  PyMem_Free(path);
  return handle ? handle : PyErr_Format(exception_for_loading(), "cannot load libdlfft: %s", dlerror());
}

/* Raises and gives -1 on failure. Other threads may run meanwhile. */
static int64_t memory_limit(void) {
  PyObject *bytes = PyObject_CallMethod(memory_module, "call_limit", NULL);
  int64_t limit = bytes ? PyLong_AsLongLong(bytes) : -1;
  Py_XDECREF(bytes);
  return limit;
}

bool library_open(PyObject *module) {
  if (loaded) return true;
  int64_t limit = memory_limit();
  if (limit < 0) return false;
  if (loaded) return true; /* by another thread */
  PyObject *name = PyModule_GetFilenameObject(module);
  PyObject *file = name ? PyUnicode_EncodeFSDefault(name) : NULL;
  void *handle = file ? open_beside(PyBytes_AsString(file)) : NULL;
  Py_XDECREF(name);
  Py_XDECREF(file);
  if (!handle) return false;

#define RESOLVE(name)                                             \
  if (!(library.name = dlsym(handle, "dlfft_" #name))) {          \
    PyErr_SetString(PyExc_OSError, "libdlfft lacks dlfft_" #name); \
    return false;                                                 \
  }
  LIBRARY_FUNCTIONS(RESOLVE)
#undef RESOLVE
  library.defaults = (dlfft_options)DLFFT_OPTIONS_INIT;
  library.defaults.memory_limit = limit;
  loaded = true;
  return true;
}

/* The library sees os.environ only if this is its first call. If it cannot start, the caller's own call will say so. */
static void read_environment(void) {
  dlfft_status status = library.environment_workers(&environment_workers);
  environment_is_read = status == DLFFT_OK || status == DLFFT_ERROR_OPTION;
  if (status == DLFFT_ERROR_OPTION) snprintf(environment_error, sizeof environment_error, "%s", library.last_error());
}

bool library_load(PyObject *module) {
  if (!library_open(module)) return false;
  if (!environment_is_read) read_environment();
  return true;
}

PyObject *library_environment_workers(void) {
  if (environment_error[0]) return PyErr_Format(PyExc_ValueError, "%s", environment_error);
  return PyLong_FromLong(environment_workers);
}

bool library_environment_is_sound(void) { return !environment_error[0]; }

bool library_forked(void) {
  if (!loaded) return false;
  const char *level;
  PyThreadState *thread = PyEval_SaveThread();
  dlfft_status status = library.simd_level(&level);
  PyEval_RestoreThread(thread);
  return status == DLFFT_ERROR_FORKED;
}

static time_t down_at;

void library_note_refusal(void) {
  const char *level;
  if (!loaded || library.simd_level(&level) != DLFFT_OK) down_at = time(NULL);
}

bool library_is_down(void) { return down_at && down_at == time(NULL); }

static PyObject *exception_for(dlfft_status status) {
  switch (status) {
  case DLFFT_ERROR_DTYPE:
    return PyExc_TypeError;
  case DLFFT_ERROR_MALFORMED:
  case DLFFT_ERROR_VERSION:
  case DLFFT_ERROR_DEVICE:
    return PyExc_BufferError;
  case DLFFT_ERROR_TOO_LARGE:
    return PyExc_MemoryError;
  case DLFFT_ERROR_FILE:
    return PyExc_OSError;
  case DLFFT_ERROR_FORKED:
  case DLFFT_ERROR_INTERNAL:
    return PyExc_RuntimeError;
  default:
    return PyExc_ValueError;
  }
}

bool library_check(dlfft_status status) {
  if (status == DLFFT_OK) return true;
  const char *advice = status == DLFFT_ERROR_FORKED ? "; start workers with the spawn or forkserver method" : "";
  PyErr_Format(exception_for(status), "%s%s", library.last_error(), advice);
  return false;
}
