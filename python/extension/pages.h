/* Advice to the system about memory that another library allocated. */
#ifndef PAGES_H
#define PAGES_H

#include <Python.h>

/* For _core.advise_huge_pages. */
PyObject *advise_huge_pages(PyObject *module, PyObject *args);

#endif
