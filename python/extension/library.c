#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct library library;

/* Guarded by the GIL, which loading does not release. */
static bool loaded;

/* DLFFT_WORKERS, or what is wrong with it. It is kept here because a forked child cannot ask. */
static int32_t environment_workers;
static char environment_error[256];

static void *open_beside(const char *file) {
  static const char name[] = "libdlfft.so";
  const char *slash = strrchr(file, '/');
  size_t folder = slash ? (size_t)(slash + 1 - file) : 0;
  char *path = PyMem_Malloc(folder + sizeof name);
  if (!path) return PyErr_NoMemory();
  memcpy(path, file, folder);
  memcpy(path + folder, name, sizeof name);
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  PyMem_Free(path);
  return handle ? handle : PyErr_Format(PyExc_OSError, "cannot load libdlfft: %s", dlerror());
}

/* The system promises more than it has, so a call may ask for half of what it can have. */
static int64_t memory_limit(void) {
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < bytes) bytes = limit.rlim_cur;
  if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur < bytes) bytes = limit.rlim_cur;
  return (int64_t)(bytes / 2);
}

bool library_load(PyObject *module) {
  if (loaded) return true;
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
  library.defaults.memory_limit = memory_limit();
  if (library.environment_workers(&environment_workers) != DLFFT_OK) {
    snprintf(environment_error, sizeof environment_error, "%s", library.last_error());
  }
  loaded = true;
  return true;
}

PyObject *library_environment_workers(void) {
  if (environment_error[0]) return PyErr_Format(PyExc_ValueError, "%s", environment_error);
  return PyLong_FromLong(environment_workers);
}

bool library_forked(void) {
  if (!loaded) return false;
  const char *level;
  PyThreadState *thread = PyEval_SaveThread();
  dlfft_status status = library.simd_level(&level);
  PyEval_RestoreThread(thread);
  return status == DLFFT_ERROR_FORKED;
}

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
  case DLFFT_ERROR_INTERNAL:
    return PyExc_RuntimeError;
  default:
    return PyExc_ValueError;
  }
}

bool library_check(dlfft_status status) {
  if (status == DLFFT_OK) return true;
  if (status == DLFFT_ERROR_FORKED) {
    PyErr_SetString(PyExc_RuntimeError,
                    "dlfft cannot run in a process forked after its first use; "
                    "start workers with the spawn or forkserver method");
  } else {
    PyErr_Format(exception_for(status), "%s", library.last_error());
  }
  return false;
}
