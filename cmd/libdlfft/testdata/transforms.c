#include <math.h>

#include "check.h"

static array *planes(dlfft_dtype dtype) { return random_array(dtype, SHAPE(ITEMS, ROWS, COLUMNS)); }

TEST(complex_transforms_match_the_definition) {
  for (int i = 0; i < 4; i++) {
    bool centered = i & 1;
    const dlfft_options *options = OPTIONS(.flags = centered ? DLFFT_CENTERED : 0);
    array *src = planes(all_dtypes[2 + i / 2]), *dst = planes(src->dtype);
    OK(dlfft_forward(lend(dst), dlfft_bare(&src->legacy.dl_tensor), AXES(-2, -1), options));
    CHECK(close_to(dst, spectrum_of(src, COLUMNS, centered)));
    OK(dlfft_inverse(lend(dst), lend(dst), AXES(1, 2), options));
    CHECK(close_to(dst, src));
    CHECK(src->deleted == 0 && dst->deleted == 0);
  }
}

TEST(real_transforms_match_the_definition) {
  for (int i = 0; i < 2; i++) {
    array *src = planes(all_dtypes[i]), *back = planes(src->dtype);
    array *half = random_array(complex_of(src->dtype), SHAPE(ITEMS, ROWS, BINS));
    OK(dlfft_forward_real(lend(half), lend(src), AXES(-2, -1), NULL));
    CHECK(close_to(half, spectrum_of(src, BINS, false)));
    OK(dlfft_inverse_real(lend(back), lend(half), AXES(-2, -1), NULL));
    CHECK(close_to(back, src));
    FAILS(SHAPE, "axis", dlfft_forward_real(lend(planes(half->dtype)), lend(src), AXES(-1), NULL));
    FAILS(DTYPE, "float", dlfft_inverse_real(lend(back), lend(src), AXES(-1), NULL));
  }
}

TEST(norms_scale_by_all_axes) {
  const double n = ITEMS * PLANE, sums[] = {
      [DLFFT_NORM_BACKWARD] = n, [DLFFT_NORM_ORTHO] = sqrt(n), [DLFFT_NORM_FORWARD] = 1, [DLFFT_NORM_NONE] = n};
  for (int norm = 0; norm < 4; norm++) {
    array *ones = planes(DLFFT_COMPLEX128);
    for (int i = 0; i < ones->count; i++) set(ones, i, 1);
    const dlfft_options *options = OPTIONS(.norm = norm, .workers = 2, .simd = " Portable", .memory_limit = 1 << 24);
    OK(dlfft_forward(lend(ones), lend(ones), ALL_AXES, options));
    CHECK(cabs(get(ones, 0) - sums[norm]) < 1e-13);
    OK(dlfft_inverse(lend(ones), lend(ones), ALL_AXES, options));
    CHECK(cabs(get(ones, 1) - (norm == DLFFT_NORM_NONE ? n : 1)) < 1e-13);
  }
}

TEST(bad_tensors_are_told_apart_and_left_alone) {
  array *src = planes(DLFFT_COMPLEX64), *dst = planes(DLFFT_COMPLEX64), *before = copy_of(dst);
  DLManagedTensorVersioned bad;
#define REFUSED(status, words, change) \
  bad = dst->managed, bad.change, FAILS(status, words, dlfft_forward(dlfft_managed(&bad), lend(src), AXES(-1), NULL))
  REFUSED(VERSION, "dst: ", version.major = 2);
  REFUSED(READ_ONLY, "read-only", flags = DLPACK_FLAG_BITMASK_READ_ONLY);
  REFUSED(MALFORMED, "NULL", dl_tensor.data = NULL);
  REFUSED(MALFORMED, "NULL", dl_tensor.shape = NULL);
  REFUSED(DEVICE, "cuda", dl_tensor.device.device_type = kDLCUDA);
  REFUSED(DTYPE, "int64", dl_tensor.dtype.code = kDLInt);
  REFUSED(SHAPE, "rank", dl_tensor.ndim = 2);
  REFUSED(ALIGNMENT, "multiple of 4", dl_tensor.byte_offset = 2);
  REFUSED(OVERLAP, "overlap", dl_tensor.data = src->data + 1);
  FAILS(ARGUMENT, "dst: ", dlfft_forward(dlfft_managed(NULL), lend(src), AXES(-1), NULL));
  FAILS(ARGUMENT, "src: ", dlfft_inverse(lend(dst), dlfft_bare(NULL), AXES(-1), NULL));
  FAILS(ARGUMENT, "more than one", dlfft_forward((dlfft_operand){&bad, &bad, {0}}, lend(src), AXES(-1), NULL));
  CHECK(same_bits(dst, before) && dst->deleted == 0);

  src->managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  src->managed.version.minor = 99;
  OK(dlfft_forward(lend(dst), lend(src), AXES(-1), NULL));
}

TEST(bad_axes_are_refused) {
  dlfft_operand x = lend(planes(DLFFT_COMPLEX64));
  const int axes[] = {0};
  FAILS(AXES, "3", dlfft_forward(x, x, AXES(3), NULL));
  FAILS(AXES, "axis", dlfft_forward(x, x, AXES(2, -1), NULL));
  FAILS(AXES, "NULL means all", dlfft_forward(x, x, axes, 0, NULL));
  FAILS(AXES, "65", dlfft_forward(x, x, axes, 65, NULL));
  FAILS(ARGUMENT, "-1", dlfft_forward(x, x, axes, -1, NULL));
  FAILS(ARGUMENT, "axes is NULL", dlfft_forward(x, x, NULL, 1, NULL));
}

TEST(bad_options_are_refused) {
  dlfft_operand x = lend(planes(DLFFT_COMPLEX64));
  FAILS(OPTION, "norm", dlfft_forward(x, x, ALL_AXES, OPTIONS(.norm = 4)));
  FAILS(OPTION, "workers", dlfft_forward(x, x, ALL_AXES, OPTIONS(.workers = -1)));
  FAILS(OPTION, "limit", dlfft_forward(x, x, ALL_AXES, OPTIONS(.memory_limit = -1)));
  FAILS(OPTION, "bank is for", dlfft_forward(x, x, ALL_AXES, OPTIONS(.bank = 2)));
  FAILS(OPTION, "DLFFT_CORRELATION", dlfft_forward(x, x, ALL_AXES, OPTIONS(.flags = DLFFT_CORRELATION)));
  FAILS(OPTION, "0x4000", dlfft_forward(x, x, ALL_AXES, OPTIONS(.flags = 0x4000)));
  FAILS(SIMD, "mmx", dlfft_forward(x, x, ALL_AXES, OPTIONS(.simd = "mmx")));
  FAILS(TOO_LARGE, "limit", dlfft_forward(x, x, ALL_AXES, OPTIONS(.memory_limit = 1)));
}

TEST(options_can_grow) {
  dlfft_operand x = lend(planes(DLFFT_COMPLEX64));
  struct {
    dlfft_options known;
    int64_t later;
  } grown = {DLFFT_OPTIONS_INIT, 0};
  grown.known.size = sizeof grown;
  OK(dlfft_forward(x, x, ALL_AXES, &grown.known));
  grown.later = 1;
  FAILS(OPTION, DLFFT_VERSION, dlfft_forward(x, x, ALL_AXES, &grown.known));
  FAILS(ARGUMENT, "options->size is 0", dlfft_forward(x, x, ALL_AXES, &(dlfft_options){0}));
  FAILS(ARGUMENT, "options->size", dlfft_forward(x, x, ALL_AXES, &(dlfft_options){.size = SIZE_MAX}));
}

TEST(explain_gives_the_recipe_and_touches_nothing) {
  array *x = planes(DLFFT_COMPLEX64), *before = copy_of(x);
  const char *recipe = NULL;
  FAILS(AXES, "7", dlfft_explain(&recipe, lend(x), lend(x), AXES(7), NULL));
  FAILS(ARGUMENT, "NULL", dlfft_explain(NULL, lend(x), lend(x), AXES(1), NULL));
  CHECK(recipe == NULL);
  OK(dlfft_explain(&recipe, lend(x), lend(x), AXES(1), OPTIONS(.simd = "portable")));
  CHECK(recipe && strstr(recipe, "portable") && same_bits(x, before));
}
