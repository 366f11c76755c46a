/* The GIL guards the table. Asking Python may release it, so no entry is held meanwhile. */
#include "rulings.h"

#include <stdlib.h>
#include <string.h>

#include "arguments.h"

/* ---- A question is a request in numbers, which are all that the rules see. ---- */

/* The words that each question starts with. Then come three lists, each as a count and its values: the input's
 * shape, the lengths and the axes. A convolution has its mode as NORM, its edge as TYPE, and its kernel's shape as
 * the lengths. */
enum { STYLE, DTYPE, IS_HALF, HAS_OUT, NORM, TYPE, ORTHOGONALIZE, LISTS };

/* The counts of what is not a sequence. Only the second has a value. */
enum { NONE = -2, BARE_INTEGER = -1 };

typedef struct question {
  int count;
  int64_t words[LISTS + 3 * (1 + DLFFT_MAX_RANK)];
} question;

static bool add_integer(question *q, PyObject *object) {
  if (PyBool_Check(object)) return false;
  int64_t value = PyNumber_AsSsize_t(object, PyExc_OverflowError);
  q->words[q->count++] = value;
  return value != -1 || !PyErr_Occurred();
}

/* An iterator is declined, since reading it would use it up. */
static bool add_list(question *q, PyObject *object, bool is_one) {
  int64_t *count = &q->words[q->count++];
  *count = NONE;
  if (object == Py_None) return true;
  *count = BARE_INTEGER;
  if (is_one || !PySequence_Check(object)) return add_integer(q, object);
  *count = PySequence_Size(object);
  if (*count < 0 || *count > DLFFT_MAX_RANK) return false;
  for (int i = 0; i < *count; i++) {
    PyObject *item = PySequence_GetItem(object, i);
    bool is_read = item && add_integer(q, item);
    Py_XDECREF(item);
    if (!is_read) return false;
  }
  return true;
}

/* Each list is in the order of its codes. */
static const char *const norms[] = {"backward", "ortho", "forward", NULL};
static const char *const modes[] = {"full", "same", "valid", NULL};
static const char *const edges[] = {"constant", "wrap", "reflect", "nearest", NULL};

static bool add_name(question *q, PyObject *name, const char *const *names) {
  if (!PyUnicode_Check(name)) return false;
  int code = 0;
  while (names[code] && PyUnicode_CompareWithASCIIString(name, names[code]) != 0) code++;
  q->words[q->count++] = code;
  return names[code];
}

static bool add_norm(question *q, PyObject *norm) {
  if (norm != Py_None) return add_name(q, norm, norms);
  q->words[q->count++] = DLFFT_NORM_BACKWARD;
  return true;
}

static void add_shape(question *q, const ndarray *x) {
  q->words[q->count++] = x->tensor.ndim;
  for (int i = 0; i < x->tensor.ndim; i++) q->words[q->count++] = x->shape[i];
}

static bool add_convolution(question *q, const request *r, const ndarray *x) {
  if (!add_name(q, r->mode, modes) || !add_name(q, r->edge, edges)) return false;
  q->words[q->count++] = NONE;
  add_shape(q, x);
  add_shape(q, r->kernel);
  return add_list(q, r->axes, false);
}

static bool add_trig_arguments(question *q, const request *r) {
  if (!is_trig(r->style)) {
    q->words[q->count++] = 0;
    q->words[q->count++] = NONE;
    return true;
  }
  if (!add_integer(q, r->type)) return false;
  q->words[q->count++] = r->orthogonalize == Py_None ? NONE : r->orthogonalize == Py_True;
  return r->orthogonalize == Py_None || PyBool_Check(r->orthogonalize);
}

static bool read_question(question *q, const request *r, const ndarray *x) {
  q->words[STYLE] = r->style;
  q->words[DTYPE] = x->values;
  q->words[IS_HALF] = x->is_half;
  q->words[HAS_OUT] = r->out != Py_None;
  q->count = NORM;
  if (r->style == CONVOLUTION) return add_convolution(q, r, x);
  if (!x->values || !add_norm(q, r->norm) || !add_trig_arguments(q, r)) return false;
  add_shape(q, x);
  return add_list(q, r->lengths, r->style & ONE_AXIS) && add_list(q, r->axes, r->style & ONE_AXIS);
}

/* ---- Asking ---- */

/* Gives the object for the list at *words, and steps past it. */
static PyObject *next_list(const int64_t **words) {
  int64_t count = *(*words)++;
  if (count == NONE) return Py_NewRef(Py_None);
  const int64_t *values = *words;
  *words += count == BARE_INTEGER ? 1 : count;
  return count == BARE_INTEGER ? PyLong_FromLongLong(*values) : tuple_of(values, (int)count);
}

static PyObject *ask(const question *q) {
  static PyObject *rules; /* which import this module, so they cannot be imported with it */
  if (!rules && !(rules = PyImport_ImportModule("dlfft._direct"))) return NULL;
  const int64_t *w = q->words, *lists = w + LISTS;
  PyObject *shape = next_list(&lists);
  PyObject *lengths = shape ? next_list(&lists) : NULL;
  PyObject *axes = lengths ? next_list(&lists) : NULL;
  PyObject *orthogonalize = w[ORTHOGONALIZE] == NONE ? Py_None : w[ORTHOGONALIZE] ? Py_True : Py_False;
  PyObject *answer = axes ? PyObject_CallMethod(rules, "rule_on", "lOOiOOiiLO", (long)w[STYLE], shape,
                                                dtype_object((dlfft_dtype)w[DTYPE]), (int)w[IS_HALF], lengths, axes,
                                                (int)w[NORM], (int)w[HAS_OUT], (long long)w[TYPE], orthogonalize)
                          : NULL;
  Py_XDECREF(shape);
  Py_XDECREF(lengths);
  Py_XDECREF(axes);
  return answer;
}

/* The fields are those of dlfft._direct.Ruling. */
static bool read_ruling(call *c, long style, PyObject *answer) {
  axis_list axes;
  integers input, result;
  long long length;
  unsigned long long padded_axes;
  if (!PyArg_ParseTuple(answer, "O&LKO&O&IIIiI", parse_axes, &axes, &length, &padded_axes, parse_integers, &input,
                        parse_integers, &result, &c->input_dtype, &c->result_dtype, &c->returned_dtype, &c->kind,
                        &c->flags)) {
    return false;
  }
  c->style = style;
  c->operation = style & OPERATION_BITS;
  c->length = length;
  c->padded_axes = padded_axes;
  c->axis_count = axes.count;
  memcpy(c->axes, axes.storage, axes.count * sizeof *c->axes);
  memcpy(c->input_shape, input.values, input.count * sizeof *input.values);
  memcpy(c->result_shape, result.values, result.count * sizeof *result.values);
  return true;
}

/* ---- Remembering ---- */

typedef struct entry {
  bool is_taken;
  call ruling;
  int count;
  int64_t words[];
} entry;

/* The table is emptied when it is half full, at under 2 MB. Asking again costs far less than planning does. */
enum { SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS };

static entry *slots[SLOTS];
static int entries;

static bool answers(const entry *e, const question *q) {
  return e->count == q->count && memcmp(e->words, q->words, q->count * sizeof *q->words) == 0;
}

/* The slot that has the question's entry, or else the empty one for it. */
static entry **slot_for(const question *q) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15; /* 2^64 over the golden ratio */
  uint64_t hash = 0;
  for (int i = 0; i < q->count; i++) hash = 33 * hash + (uint64_t)q->words[i];
  unsigned slot = hash * multiplier >> (64 - SLOT_BITS);
  while (slots[slot] && !answers(slots[slot], q)) slot = (slot + 1) % SLOTS;
  return &slots[slot];
}

static void forget_all(void) {
  for (int i = 0; i < SLOTS; i++) {
    free(slots[i]);
    slots[i] = NULL;
  }
  entries = 0;
}

static const entry *learn(const question *q) {
  PyObject *answer = ask(q);
  if (!answer) return NULL;
  entry *e = calloc(1, sizeof *e + q->count * sizeof *q->words);
  bool is_taken = answer != Py_None;
  bool is_read = e && (!is_taken || read_ruling(&e->ruling, (long)q->words[STYLE], answer));
  Py_DECREF(answer);
  if (!is_read) {
    free(e);
    return NULL;
  }
  e->is_taken = is_taken;
  e->count = q->count;
  memcpy(e->words, q->words, q->count * sizeof *q->words);
  if (entries >= SLOTS / 2) forget_all();
  entry **slot = slot_for(q);
  entries += !*slot;
  free(*slot); /* another thread's answer to the same question */
  *slot = e;
  return e;
}

bool find_ruling(call *c, int32_t *norm, const request *r, const ndarray *x) {
  question q;
  if (!read_question(&q, r, x)) return false;
  const entry *e = *slot_for(&q);
  if (!e) e = learn(&q);
  if (!e || !e->is_taken) return false;
  *norm = (int32_t)q.words[NORM];
  memcpy(c, &e->ruling, offsetof(call, axes));
  for (int i = 0; i < x->tensor.ndim; i++) {
    c->axes[i] = e->ruling.axes[i];
    c->input_shape[i] = e->ruling.input_shape[i];
    c->result_shape[i] = e->ruling.result_shape[i];
  }
  return true;
}
