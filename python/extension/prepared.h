/* Filters, chains and non-uniform FFTs, as capsules that own a handle. _core.pyi describes the functions. */
#ifndef PREPARED_H
#define PREPARED_H

#include <Python.h>

#include "dlfft.h"

/* ---- handles.c ---- */

/* These take the handle, and release it if they fail. */
PyObject *own_filter(dlfft_filter filter);
PyObject *own_chain(dlfft_chain chain);
PyObject *own_nufft(dlfft_nufft nufft);

/* Converters for PyArg_ParseTuple, to a dlfft_filter, a dlfft_chain and a dlfft_nufft. */
int parse_filter(PyObject *capsule, void *result);
int parse_chain(PyObject *capsule, void *result);
int parse_nufft(PyObject *capsule, void *result);

PyObject *is_stale(PyObject *module, PyObject *capsule);

/* ---- filters.c ---- */

PyObject *filter_create(PyObject *module, PyObject *args);
PyObject *convolver_create(PyObject *module, PyObject *args);
PyObject *filter_apply(PyObject *module, PyObject *args);
PyObject *filter_explain(PyObject *module, PyObject *capsule);

/* ---- chains.c ---- */

PyObject *chain_create(PyObject *module, PyObject *args);
PyObject *chain_run(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *chain_measure(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *chain_explain(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *chain_result(PyObject *module, PyObject *const *args, Py_ssize_t count);

/* ---- nufft.c ---- */

PyObject *nufft_create(PyObject *module, PyObject *args);
PyObject *nufft_run(PyObject *module, PyObject *args);
PyObject *nufft_explain(PyObject *module, PyObject *capsule);

#endif
