/* A DLPack producer's tensor, held for the length of one call. */
#ifndef LOAN_H
#define LOAN_H

#include <Python.h>
#include <stdbool.h>

#include "ndarray.h"

/* A zeroed loan holds nothing. */
typedef struct loan {
  dlfft_operand operand;
  struct DLManagedTensorVersioned *versioned;
  struct DLManagedTensor *legacy;
  ndarray array;
} loan;

typedef enum access_mode {
  READ,
  WRITE,
  WRITE_UNMARKED /* the caller vouches for a legacy capsule, which has no read-only flag */
} access_mode;

/* Call once, before any loan. */
bool loan_init(void);

/* Takes the tensor from producer.__dlpack__, or raises. End the loan either way. */
bool loan_begin(loan *loan, PyObject *producer, access_mode access);

/* Whether it came in a versioned capsule that is not read-only. */
bool loan_is_marked_writable(const loan *loan);

/* For _core.lend_bfloat16. The capsule stays unused, so it runs the deleter when it is dropped. */
PyObject *loan_bfloat16(PyObject *producer);

/* Runs the deleter, with the GIL held and any pending exception kept. */
void loan_end(loan *loan);

#endif
