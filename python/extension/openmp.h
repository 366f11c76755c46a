/* Lending libdlfft the threads of the process's OpenMP runtime, which are PyTorch's. */
#ifndef OPENMP_H
#define OPENMP_H

#include <Python.h>

/* For _core.lend_openmp_threads. */
PyObject *lend_openmp_threads(PyObject *module, PyObject *lend);

#endif
