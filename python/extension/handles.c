#include "library.h"
#include "prepared.h"

static const char capsule_name[] = "dlfft.handle";

/* One handle is set. The library refuses the others, which are zero. */
typedef struct owned {
  dlfft_filter filter;
  dlfft_chain chain;
  dlfft_nufft nufft;
  long forks; /* library_forks, when it was made */
} owned;

static void release(owned handle) {
  if (handle.forks != library_forks) return;
  Py_BEGIN_ALLOW_THREADS
  if (handle.filter.id) library.filter_release(handle.filter);
  if (handle.chain.id) library.chain_release(handle.chain);
  if (handle.nufft.id) library.nufft_release(handle.nufft);
  Py_END_ALLOW_THREADS
}

static void destroy(PyObject *capsule) {
  owned *handle = PyCapsule_GetPointer(capsule, capsule_name);
  release(*handle);
  PyMem_Free(handle);
}

static PyObject *own(owned handle) {
  owned *kept = PyMem_Malloc(sizeof *kept);
  if (kept) *kept = handle;
  PyObject *capsule = kept ? PyCapsule_New(kept, capsule_name, destroy) : PyErr_NoMemory();
  if (!capsule) {
    release(handle);
    PyMem_Free(kept);
  }
  return capsule;
}

PyObject *own_filter(dlfft_filter filter) { return own((owned){.filter = filter, .forks = library_forks}); }

PyObject *own_chain(dlfft_chain chain) { return own((owned){.chain = chain, .forks = library_forks}); }

PyObject *own_nufft(dlfft_nufft nufft) { return own((owned){.nufft = nufft, .forks = library_forks}); }

int parse_filter(PyObject *capsule, void *result) {
  owned *handle = PyCapsule_GetPointer(capsule, capsule_name);
  if (handle) *(dlfft_filter *)result = handle->filter;
  return handle != NULL;
}

int parse_chain(PyObject *capsule, void *result) {
  owned *handle = PyCapsule_GetPointer(capsule, capsule_name);
  if (handle) *(dlfft_chain *)result = handle->chain;
  return handle != NULL;
}

int parse_nufft(PyObject *capsule, void *result) {
  owned *handle = PyCapsule_GetPointer(capsule, capsule_name);
  if (handle) *(dlfft_nufft *)result = handle->nufft;
  return handle != NULL;
}

PyObject *is_stale(PyObject *Py_UNUSED(module), PyObject *capsule) {
  owned *handle = PyCapsule_GetPointer(capsule, capsule_name);
  return handle ? PyBool_FromLong(handle->forks != library_forks) : NULL;
}
