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

#define DEFINE_REFLECT(name, real)                                                               \
  static inline void name##_line(real *to, const real *from, sweep s) {                          \
    int64_t i = s.first, step = s.reflects ? -s.stride : s.stride;                               \
    if (i == 0) to[0] = from[0], to[1] = -from[1], i++;                                          \
    int64_t source = (s.reflects ? s.length - i : i) * s.stride;                                 \
    for (int64_t target = i * s.stride; i < s.length; i++, target += s.stride, source += step) { \
      real re = from[source], im = from[source + 1];                                             \
      to[target] = re, to[target + 1] = -im;                                                     \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  static void name(real *to, const real *from, const sweep *sweeps, int count) {                 \
    sweep s = sweeps[0], innermost = sweeps[count - 1];                                          \
    if (count == 1) name##_line(to, from, s);                                                    \
    for (int64_t i = s.first; count > 1 && i < s.length; i++) {                                  \
      const real *source = from + (s.reflects && i > 0 ? s.length - i : i) * s.stride;           \
      if (count == 2) {                                                                          \
        name##_line(to + i * s.stride, source, innermost);                                       \
      } else {                                                                                   \
        name(to + i * s.stride, source, sweeps + 1, count - 1);                                  \
      }                                                                                          \
    }                                                                                            \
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
