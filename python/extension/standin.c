#include "standin.h"

#include <math.h>
#include <stdlib.h>

#include "direct.h"
#include "sweeps.h"

/* The norm under which the call's operation is not scaled. */
static int32_t unscaled_norm(const call *c) {
  bool is_inverse = c->operation % 2;
  return is_inverse ? DLFFT_NORM_FORWARD : DLFFT_NORM_BACKWARD;
}

void postpone_scale(call *c) {
  enum { MOST_POINTS_IN_A_SMALL_PLANE = 2048 };
  c->late_scale = 1;
  bool stands_in = c->style & (AS_NUMPY | AS_SCIPY) && !is_trig(c->style);
  if (!stands_in || c->options.norm == unscaled_norm(c)) return;
  double length = c->length;
  for (int i = 0; i < c->axis_count - 1; i++) length *= c->result_shape[c->axes[i]];
  if (c->axis_count > 1 && length > MOST_POINTS_IN_A_SMALL_PLANE) return;
  double divisor = c->options.norm == DLFFT_NORM_ORTHO ? sqrt(length) : length;
  int exponent;
  bool is_power_of_two = frexp(divisor, &exponent) == 0.5;
  if (is_power_of_two) return;
  c->late_scale = 1 / divisor;
  c->options.norm = unscaled_norm(c);
}

int extremes_for_numpy(call *c, const ndarray *src) {
  if (!(c->style & AS_NUMPY) || c->style & NUMPY_1) return 0;
  bare_tensor cropped = src->tensor;
  cropped.shape = c->input_shape;
  return find_extremes(&cropped, is_single(c->returned_dtype));
}

/* A cosine or sine transform down such columns leaves half of the library's lanes empty. The bounds are where the
 * speeds cross on an AMD EPYC. The group "scipy-declined" of bench_results/switch.py has such a case. */
static bool has_few_long_columns(const call *c, const ndarray *x) {
  enum { NARROWEST_BYTES = 16, WIDEST_BYTES = 24, SHORTEST = 1024, LONGEST = 20000 };
  if (!x->tensor.dtype) return false; /* so its strides are not known */
  int64_t row_bytes = llabs(x->strides[c->axes[0]]) * (is_single(x->values) ? sizeof(float) : sizeof(double));
  int64_t length = c->length;
  return row_bytes >= NARROWEST_BYTES && row_bytes <= WIDEST_BYTES && length >= SHORTEST && length <= LONGEST;
}

bool host_is_faster(const call *c, const ndarray *x) {
  bool has_reals = !is_complex(c->input_dtype) || !is_complex(c->result_dtype);
  bool is_trig_of_reals = is_trig(c->style) && has_reals;
  return c->style & MAY_DEFER && c->axis_count <= 1 && is_trig_of_reals && has_few_long_columns(c, x);
}

/* A line has a large offset if this many samples of it lie that many times further from zero than from each other.
 * A lower ratio would hand over ordinary images, and their speed, for a digit. */
enum { LINE_SAMPLES = 8, LARGE_OFFSET = 32 };

static bool line_has_large_offset(const float *line, int64_t length, int64_t stride) {
  int64_t step = (length + LINE_SAMPLES - 1) / LINE_SAMPLES;
  float low = line[0], high = line[0];
  for (int64_t i = step; i < length; i += step) {
    float value = line[i * stride];
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return fabsf(line[0]) > LARGE_OFFSET * (high - low);
}

/* It looks at the first, the middle and the last line along an axis of a source in single precision. */
static bool has_large_offset(const call *c, const ndarray *src, int axis) {
  int parts = is_complex(c->input_dtype) ? 2 : 1;
  for (int halves = 0; halves <= 2; halves++) {
    const float *line = src->tensor.data;
    for (int i = 0; i < src->tensor.ndim; i++) {
      if (i != axis) line += (c->input_shape[i] - 1) * halves / 2 * src->strides[i] * parts;
    }
    for (int part = 0; part < parts; part++) {
      if (line_has_large_offset(line + part, c->input_shape[axis], src->strides[axis] * parts)) return true;
    }
  }
  return false;
}

bool host_keeps_more_digits(const call *c, const ndarray *src) {
  if (!(c->style & MAY_DEFER) || !is_trig(c->style)) return false;
  /* SciPy's cosine and sine transforms start with sums and differences, which cancel an offset. The library's often
   * start with products, which round it. Double precision would mend that too, but takes longer than SciPy. */
  for (int i = 0; is_single(c->input_dtype) && i < c->axis_count; i++) {
    int axis = c->axes[i];
    bool ends_in_zeros = c->padded_axes >> axis & 1; /* so it has no offset */
    if (c->input_shape[axis] > 1 && !ends_in_zeros && has_large_offset(c, src, axis)) return true;
  }
  return false;
}
