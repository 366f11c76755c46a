#include "pages.h"

#include <sys/mman.h>
#include <unistd.h>

PyObject *advise_huge_pages(PyObject *Py_UNUSED(module), PyObject *args) {
  unsigned long long address, size;
  if (!PyArg_ParseTuple(args, "KK", &address, &size)) return NULL;
#ifdef MADV_HUGEPAGE
  /* A system that has no huge pages refuses, which costs only speed. */
  uintptr_t into_page = address % (uintptr_t)sysconf(_SC_PAGESIZE);
  madvise((void *)(uintptr_t)(address - into_page), size + into_page, MADV_HUGEPAGE);
#endif
  return Py_NewRef(Py_None);
}
