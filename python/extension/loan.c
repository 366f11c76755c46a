#include "loan.h"

/* The parts of the DLPack 1.3 ABI that the extension needs. */

struct DLManagedTensor {
  bare_tensor tensor;
  void *context;
  void (*deleter)(struct DLManagedTensor *);
};

struct DLManagedTensorVersioned {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct DLManagedTensorVersioned *);
  uint64_t flags;
  bare_tensor tensor;
};

enum { MAJOR_VERSION = 1, MINOR_VERSION = 3, FLAG_READ_ONLY = 1, FLAG_IS_COPIED = 2 };

static PyObject *method_name, *no_arguments, *version_keyword;

bool loan_init(void) {
  return (method_name = PyUnicode_InternFromString("__dlpack__")) &&
         (no_arguments = PyTuple_New(0)) &&
         (version_keyword = Py_BuildValue("{N(ii)}", PyUnicode_InternFromString("max_version"),
                                          MAJOR_VERSION, MINOR_VERSION));
}

static bool refuse(PyObject *exception, PyObject *producer, const char *reason) {
  PyErr_Format(exception, "%R %s", (PyObject *)Py_TYPE(producer), reason);
  return false;
}

static PyObject *request_capsule(PyObject *producer) {
  PyObject *method = PyObject_GetAttr(producer, method_name);
  if (!method) {
    if (PyErr_ExceptionMatches(PyExc_AttributeError)) {
      PyErr_Clear();
      refuse(PyExc_TypeError, producer, "is not a DLPack producer: it has no __dlpack__");
    }
    return NULL;
  }
  PyObject *capsule = PyObject_Call(method, no_arguments, version_keyword);
  if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) { /* it predates max_version */
    PyErr_Clear();
    capsule = PyObject_CallNoArgs(method);
  }
  Py_DECREF(method);
  return capsule;
}

/* Renaming a capsule tells its destructor that the deleter is now ours to run. */
static void *consume(PyObject *capsule, const char *name, const char *used_name) {
  if (!PyCapsule_IsValid(capsule, name)) return NULL;
  void *managed = PyCapsule_GetPointer(capsule, name);
  PyCapsule_SetName(capsule, used_name);
  return managed;
}

/* An ordinary NumPy array is quicker to read than to export. */
static bool lend_ndarray(loan *loan, access_mode access) {
  loan->operand = dlfft_bare(&loan->array.tensor);
  return loan->array.tensor.dtype && (access == READ || loan->array.writable);
}

bool loan_begin(loan *loan, PyObject *producer, access_mode access) {
  if (ndarray_check_subclass(producer)) {
    if (!ndarray_describe(&loan->array, producer)) return false;
    if (ndarray_check(producer) && lend_ndarray(loan, access)) return true;
    /* Before NumPy 2.1 its capsule is a legacy one, which would not say. */
    if (access != READ && !loan->array.writable) return refuse(PyExc_ValueError, producer, "is read-only");
    if (access == WRITE) access = WRITE_UNMARKED;
  }
  PyObject *capsule = request_capsule(producer);
  if (!capsule) return false;
  loan->versioned = consume(capsule, "dltensor_versioned", "used_dltensor_versioned");
  loan->legacy = consume(capsule, "dltensor", "used_dltensor");
  Py_DECREF(capsule);

  if (loan->versioned) {
    loan->operand = dlfft_managed(loan->versioned);
    if (access != READ && loan->versioned->major == MAJOR_VERSION &&
        loan->versioned->flags & FLAG_IS_COPIED) {
      return refuse(PyExc_BufferError, producer, "exported a copy, so a write would be lost");
    }
    return true;
  }
  if (!loan->legacy) {
    return refuse(PyExc_BufferError, producer, "did not give an unused DLPack capsule");
  }
  loan->operand = dlfft_bare(&loan->legacy->tensor);
  if (access == WRITE) {
    return refuse(PyExc_BufferError, producer,
                  "exports a legacy DLPack capsule, whose memory may be immutable; "
                  "pass assume_writable=True if it is not");
  }
  return true;
}

bool loan_is_marked_writable(const loan *loan) {
  return loan->versioned && loan->versioned->major == MAJOR_VERSION && !(loan->versioned->flags & FLAG_READ_ONLY);
}

/* NULL if it is no unused capsule of a known version. */
static const bare_tensor *peek(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, "dltensor")) return PyCapsule_GetPointer(capsule, "dltensor");
  if (!PyCapsule_IsValid(capsule, "dltensor_versioned")) return NULL;
  const struct DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  return managed->major == MAJOR_VERSION ? &managed->tensor : NULL;
}

PyObject *loan_bfloat16(PyObject *producer) {
  PyObject *capsule = request_capsule(producer);
  if (!capsule) return NULL;
  const bare_tensor *t = peek(capsule);
  if (!t || t->dtype != BFLOAT16 || t->ndim < 0 || t->ndim > DLFFT_MAX_RANK || (t->ndim && !t->shape)) {
    Py_DECREF(capsule);
    return Py_NewRef(Py_None);
  }
  unsigned long long address = t->data ? (uintptr_t)t->data + t->byte_offset : 0;
  return Py_BuildValue("NiKNN", capsule, t->device_type, address, tuple_of(t->shape, t->ndim),
                       t->strides ? tuple_of(t->strides, t->ndim) : Py_NewRef(Py_None));
}

void loan_end(loan *loan) {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback); /* a deleter may run Python code */
  if (loan->versioned && loan->versioned->deleter) loan->versioned->deleter(loan->versioned);
  if (loan->legacy && loan->legacy->deleter) loan->legacy->deleter(loan->legacy);
  PyErr_Restore(type, value, traceback);
}
