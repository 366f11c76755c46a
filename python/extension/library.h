/* libdlfft, loaded on first use, so that importing dlfft costs the process nothing. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <Python.h>
#include <stdbool.h>

#include "fitted.h"

/* From Python 3.12's headers on, these take no reference, which would crash older versions. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

#define LIBRARY_FUNCTIONS(X)                                                          \
  X(last_error) X(simd_level) X(private_transform)                                    \
  X(plan_create) X(plan_explain) X(plan_release) X(filter_create)                     \
  X(filter_create_response) X(filter_apply_tensor) X(filter_explain) X(filter_release) \
  X(convolve_axes) X(convolved_shape_axes) X(next_fast_len) X(environment_workers)    \
  X(cache_inspect) X(cache_set_limit) X(cache_clear) X(cache_warm)                    \
  X(measurements_save) X(measurements_load) X(cpu_count)                              \
  X(filter_create_convolution) X(chain_create) X(chain_run) X(chain_result)           \
  X(chain_explain) X(chain_release) X(lend_threads) X(measurements_interrupt)         \
  X(nufft_create) X(nufft_forward) X(nufft_adjoint) X(nufft_explain) X(nufft_release)

/* Valid once library_open has succeeded. */
extern struct library {
#define DECLARE(name) __typeof__(dlfft_##name) *name;
  LIBRARY_FUNCTIONS(DECLARE)
#undef DECLARE
  dlfft_options defaults;
} library;

/* Call once, at import. It raises when it gives false. */
bool library_init(void);

/* Opens the libdlfft.so beside the module's file, or raises. That starts no thread. */
bool library_open(PyObject *module);

/* Opens it, and has it read the environment. */
bool library_load(PyObject *module);

/* DLFFT_WORKERS as it was when the library was loaded, or 0 if unset. Raises if it was bad. */
PyObject *library_environment_workers(void);

/* Whether that would not raise. */
bool library_environment_is_sound(void);

/* Whether this is a forked child in which the library cannot run. */
bool library_forked(void);

/* Finding that the library cannot start costs more than a small transform. So once library_note_refusal
 * has found that, library_is_down says so for up to a second, without asking again. */
void library_note_refusal(void);
bool library_is_down(void);

/* How many forks lie between the import and this process. A handle is good while that stays the same. */
extern long library_forks;

/* Raises the exception for a status other than DLFFT_OK. */
bool library_check(dlfft_status status);

/* Evaluates a call without the GIL. Gives true, or raises and gives false. */
#define LIBRARY_CALL(call)                      \
  __extension__({                               \
    PyThreadState *thread = PyEval_SaveThread(); \
    dlfft_status status = (call);               \
    PyEval_RestoreThread(thread);               \
    library_check(status);                      \
  })

#endif
