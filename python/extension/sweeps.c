#include "sweeps.h"

#include <stdlib.h>

/* ---- A tensor's reals as nested loops, in the order of memory ---- */

typedef struct loop {
  int64_t length, stride; /* in reals */
} loop;

typedef struct nest {
  int depth, real_bytes;
  loop loops[DLFFT_MAX_RANK + 1]; /* the innermost first, and its stride is 1 */
} nest;

static void nest_loops(nest *n, const bare_tensor *tensor) {
  int parts = is_complex(tensor->dtype) ? 2 : 1, count = 0;
  loop sorted[DLFFT_MAX_RANK];
  for (int axis = 0; axis < tensor->ndim; axis++) {
    loop next = {tensor->shape[axis], parts * tensor->strides[axis]};
    if (next.length == 1 || next.stride == 0) continue;
    int at = count++;
    for (; at > 0 && llabs(sorted[at - 1].stride) > llabs(next.stride); at--) sorted[at] = sorted[at - 1];
    sorted[at] = next;
  }
  n->real_bytes = is_single(tensor->dtype) ? sizeof(float) : sizeof(double);
  n->loops[0] = (loop){parts, 1};
  n->depth = 1;
  for (int i = 0; i < count; i++) {
    loop *last = &n->loops[n->depth - 1];
    if (sorted[i].stride == last->length * last->stride) {
      last->length *= sorted[i].length;
    } else {
      n->loops[n->depth++] = sorted[i];
    }
  }
}

/* It works on `outer.length` runs of `length` adjacent reals. */
typedef void visitor(void *data, int64_t length, loop outer, void *state);

static void visit_from(const nest *n, int level, char *data, visitor *visit, void *state) {
  if (level <= 1) {
    visit(data, n->loops[0].length, level == 1 ? n->loops[1] : (loop){1, 0}, state);
    return;
  }
  for (int64_t i = 0; i < n->loops[level].length; i++) {
    visit_from(n, level - 1, data + i * n->loops[level].stride * n->real_bytes, visit, state);
  }
}

static void sweep(const bare_tensor *tensor, visitor *singles, visitor *doubles, void *state) {
  nest n;
  nest_loops(&n, tensor);
  visit_from(&n, n.depth - 1, tensor->data, is_single(tensor->dtype) ? singles : doubles, state);
}

/* ---- The passes. Compilers do not vectorise them at -O2, so they use vectors of the size that every CPU has. ---- */

enum { VECTOR_BYTES = 16 };

typedef int32_t bits __attribute__((vector_size(VECTOR_BYTES)));

static inline bool any(bits mask) { return mask[0] | mask[1] | mask[2] | mask[3]; }

typedef struct search {
  double tiny, huge;
  int found;
} search;

#define DEFINE_PASSES(real, magnitude)                                                     \
  typedef real real##s __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));  \
  enum { real##_lanes = VECTOR_BYTES / sizeof(real) };                                     \
                                                                                           \
  static void search_##real##s(void *data, int64_t length, loop outer, void *state) {      \
    search *s = state;                                                                     \
    const real tiny = (real)s->tiny, huge = (real)s->huge;                                 \
    const bits sign = (bits)(-(real##s){0});                                               \
    bits below = {0}, above = {0};                                                         \
    bool is_below = false, is_above = false;                                               \
    for (int64_t run = 0; run < outer.length; run++) {                                     \
      const real *x = (const real *)data + run * outer.stride;                             \
      int64_t i = 0;                                                                       \
      for (; i + real##_lanes <= length; i += real##_lanes) {                              \
        real##s size = (real##s)((bits)(*(const real##s *)(x + i)) & ~sign);               \
        below |= (bits)(size < tiny) & (bits)(size > 0);                                   \
        above |= (bits)(size > huge);                                                      \
      }                                                                                    \
      for (; i < length; i++) {                                                            \
        real size = magnitude(x[i]);                                                       \
        is_below |= size < tiny && size > 0;                                               \
        is_above |= size > huge;                                                           \
      }                                                                                    \
    }                                                                                      \
    if (is_below || any(below)) s->found |= HAS_TINY;                                      \
    if (is_above || any(above)) s->found |= HAS_HUGE;                                      \
  }                                                                                        \
                                                                                           \
  static void square_##real##s(void *data, int64_t length, loop outer, void *state) {      \
    real##s even = {0}, odd = {0}; /* two sums, so that an addition need not wait */       \
    real rest = 0;                                                                         \
    for (int64_t run = 0; run < outer.length; run++) {                                     \
      const real *x = (const real *)data + run * outer.stride;                             \
      int64_t i = 0;                                                                       \
      for (; i + 2 * real##_lanes <= length; i += 2 * real##_lanes) {                      \
        const real##s *pair = (const real##s *)(x + i);                                    \
        even += pair[0] * pair[0];                                                         \
        odd += pair[1] * pair[1];                                                          \
      }                                                                                    \
      for (; i < length; i++) rest += x[i] * x[i];                                         \
    }                                                                                      \
    for (int i = 0; i < real##_lanes; i++) rest += even[i] + odd[i];                       \
    *(double *)state += rest;                                                              \
  }                                                                                        \
                                                                                           \
  static void scale_##real##s(void *data, int64_t length, loop outer, void *state) {       \
    const real factor = (real)(*(const double *)state);                                    \
    for (int64_t run = 0; run < outer.length; run++) {                                     \
      real *x = (real *)data + run * outer.stride;                                         \
      int64_t i = 0;                                                                       \
      for (; i + real##_lanes <= length; i += real##_lanes) *(real##s *)(x + i) *= factor; \
      for (; i < length; i++) x[i] *= factor;                                              \
    }                                                                                      \
  }

DEFINE_PASSES(float, __builtin_fabsf)
DEFINE_PASSES(double, __builtin_fabs)

int find_extremes(const bare_tensor *tensor, bool for_single) {
  search s = for_single ? (search){0x1p-60, 0x1p60, 0} : (search){0x1p-500, 0x1p500, 0};
  sweep(tensor, search_floats, search_doubles, &s);
  return s.found;
}

double sum_squares(const bare_tensor *tensor) {
  double sum = 0;
  sweep(tensor, square_floats, square_doubles, &sum);
  return sum;
}

void scale(const bare_tensor *tensor, double factor) { sweep(tensor, scale_floats, scale_doubles, &factor); }
