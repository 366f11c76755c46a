#include "symmetry.h"

void conjugate(ndarray *dense) {
  float *singles = dense->tensor.data;
  double *doubles = dense->tensor.data;
  if (is_single(dense->values)) {
    for (int64_t i = 0; i < dense->count; i++) singles[2 * i + 1] = -singles[2 * i + 1];
  } else {
    for (int64_t i = 0; i < dense->count; i++) doubles[2 * i + 1] = -doubles[2 * i + 1];
  }
}

/* Along one axis, indices from first to length are written. Each is read from itself, or from its negative. */
typedef struct sweep {
  int64_t first, length, stride; /* in reals */
  bool reflects;
} sweep;

#define DEFINE_REFLECT(name, real)                                                        \
  static void name(real *to, const real *from, const sweep *s, int axes_left) {           \
    for (int64_t i = s->first; i < s->length; i++) {                                      \
      real *target = to + i * s->stride;                                                  \
      const real *source = from + (s->reflects && i > 0 ? s->length - i : i) * s->stride; \
      if (axes_left > 1) {                                                                \
        name(target, source, s + 1, axes_left - 1);                                       \
      } else {                                                                            \
        target[0] = source[0], target[1] = -source[1];                                    \
      }                                                                                   \
    }                                                                                     \
  }

DEFINE_REFLECT(reflect_singles, float)
DEFINE_REFLECT(reflect_doubles, double)

void complete_spectrum(ndarray *dense, const int *axes, int axis_count) {
  int rank = dense->tensor.ndim;
  sweep sweeps[DLFFT_MAX_RANK]; /* the widest stride first */
  for (int axis = 0; axis < rank; axis++) {
    sweep s = {0, dense->shape[axis], 2 * dense->strides[axis], false};
    for (int i = 0; i < axis_count; i++) s.reflects |= axes[i] == axis;
    if (axis == axes[axis_count - 1]) s.first = s.length / 2 + 1;
    int at = axis;
    for (; at > 0 && sweeps[at - 1].stride < s.stride; at--) sweeps[at] = sweeps[at - 1];
    sweeps[at] = s;
  }
  if (is_single(dense->values)) {
    reflect_singles(dense->tensor.data, dense->tensor.data, sweeps, rank);
  } else {
    reflect_doubles(dense->tensor.data, dense->tensor.data, sweeps, rank);
  }
}
