#include <math.h>

#include "check.h"

static array *planes(dlfft_dtype dtype) { return random_array(dtype, SHAPE(ITEMS, ROWS, COLUMNS)); }

// What point j of n adds to point k, unscaled.
static double weight(int kind, int n, int j, int k) {
  switch (kind) {
    case DLFFT_DCT1: return (j == 0 || j == n - 1 ? 1 : 2) * cos(M_PI * j * k / (n - 1));
    case DLFFT_DCT2: return 2 * cos(M_PI * (j + 0.5) * k / n);
    case DLFFT_DCT3: return (j == 0 ? 1 : 2) * cos(M_PI * j * (k + 0.5) / n);
    case DLFFT_DCT4: return 2 * cos(M_PI * (j + 0.5) * (k + 0.5) / n);
    case DLFFT_DST1: return 2 * sin(M_PI * (j + 1) * (k + 1) / (n + 1));
    case DLFFT_DST2: return 2 * sin(M_PI * (j + 0.5) * (k + 1) / n);
    case DLFFT_DST3: return (j == n - 1 ? 1 : 2) * sin(M_PI * (j + 1) * (k + 0.5) / n);
    default: return 2 * sin(M_PI * (j + 0.5) * (k + 0.5) / n);
  }
}

static array *summed(const array *src, int down, int across) {
  array *dst = planes(src->dtype);
  for (int k = 0; k < dst->count; k++) {
    double complex sum = 0;
    for (int j = 0; j < PLANE; j++) {
      sum += get(src, k / PLANE * PLANE + j) * weight(down, ROWS, j / COLUMNS, k / COLUMNS % ROWS) *
             weight(across, COLUMNS, j % COLUMNS, k % COLUMNS);
    }
    set(dst, k, sum);
  }
  return dst;
}

TEST(cosine_and_sine_transforms_match_the_definition) {
  for (int i = 0; i < 4; i++) {
    for (int kind = DLFFT_DCT1; kind <= DLFFT_DST4; kind++) {
      int other = DLFFT_DCT1 + (kind + i) % DLFFT_DST4;
      array *src = planes(all_dtypes[i]), *dst = planes(src->dtype);
      OK(dlfft_forward_trig(lend(dst), lend(src), AXES(1, 2), KINDS(kind), NULL));
      CHECK(close_to(dst, summed(src, kind, kind)));
      OK(dlfft_forward_trig(lend(dst), lend(src), AXES(-1, -2), KINDS(kind, other), NULL));
      CHECK(close_to(dst, summed(src, other, kind)));
      OK(dlfft_inverse_trig(lend(dst), lend(dst), AXES(1, 2), KINDS(other, kind), NULL));
      CHECK(close_to(dst, src));
    }
  }
}

TEST(flags_turn_orthogonal_weighting_on_or_off) {
  const double sum = 2 * COLUMNS;  // of a row of ones, and its logical length
  const struct {
    int norm;
    uint32_t flags;
    double first;
  } cases[] = {
      {DLFFT_NORM_BACKWARD, 0, sum},
      {DLFFT_NORM_BACKWARD, DLFFT_ORTHOGONAL, sum / M_SQRT2},
      {DLFFT_NORM_ORTHO, 0, sqrt(sum) / M_SQRT2},
      {DLFFT_NORM_ORTHO, DLFFT_NOT_ORTHOGONAL, sqrt(sum)},
  };
  for (int i = 0; i < 4; i++) {
    array *ones = random_array(DLFFT_FLOAT64, SHAPE(COLUMNS));
    for (int j = 0; j < COLUMNS; j++) set(ones, j, 1);
    const dlfft_options *options = OPTIONS(.norm = cases[i].norm, .flags = cases[i].flags);
    OK(dlfft_forward_trig(lend(ones), lend(ones), ALL_AXES, KINDS(DLFFT_DCT2), options));
    CHECK(cabs(get(ones, 0) - cases[i].first) < 1e-14);
  }
}

TEST(bad_cosine_and_sine_transforms_are_named_and_write_nothing) {
  array *row = random_array(DLFFT_FLOAT32, SHAPE(1, COLUMNS)), *before = copy_of(row);
  dlfft_operand x = lend(row), z = lend(planes(DLFFT_COMPLEX64));
  const int kinds[] = {DLFFT_DCT2};
  FAILS(SHAPE, "at least 2 points", dlfft_forward_trig(x, x, ALL_AXES, KINDS(DLFFT_DCT1), NULL));
  FAILS(OPTION, "99", dlfft_inverse_trig(x, x, ALL_AXES, KINDS(DLFFT_DST2, 99), NULL));
  FAILS(OPTION, "-1", dlfft_forward_trig(x, x, ALL_AXES, KINDS(-1), NULL));
  FAILS(AXES, "2 kinds", dlfft_forward_trig(x, x, AXES(1), KINDS(DLFFT_DCT2, DLFFT_DCT2), NULL));
  FAILS(AXES, "0 kinds", dlfft_forward_trig(x, x, ALL_AXES, NULL, 0, NULL));
  FAILS(AXES, "kinds has 65", dlfft_forward_trig(x, x, ALL_AXES, kinds, 65, NULL));
  FAILS(AXES, "NULL means all", dlfft_forward_trig(x, x, kinds, 0, kinds, 1, NULL));
  FAILS(ARGUMENT, "kinds has -1", dlfft_forward_trig(x, x, ALL_AXES, kinds, -1, NULL));
  FAILS(ARGUMENT, "kinds is NULL", dlfft_inverse_trig(x, x, ALL_AXES, NULL, 1, NULL));
  FAILS(OPTION, "DLFFT_CENTERED is for", dlfft_forward_trig(x, x, ALL_AXES, kinds, 1, OPTIONS(.flags = DLFFT_CENTERED)));
  FAILS(OPTION, "both", dlfft_forward_trig(x, x, ALL_AXES, kinds, 1, OPTIONS(.flags = DLFFT_ORTHOGONAL | DLFFT_NOT_ORTHOGONAL)));
  FAILS(OPTION, "DLFFT_NOT_ORTHOGONAL is for", dlfft_forward(z, z, ALL_AXES, OPTIONS(.flags = DLFFT_NOT_ORTHOGONAL)));
  CHECK(same_bits(row, before));
}
