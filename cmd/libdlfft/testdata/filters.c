#include "check.h"

static void check_filter(dlfft_dtype dtype, bool from_response, bool correlate, int bank) {
  array *src = random_array(dtype, SHAPE(ITEMS, ROWS, COLUMNS));
  array *kernels = random_array(dtype, SHAPE(bank ? bank : 1, ROWS, COLUMNS)), *want = filtered(src, kernels, correlate);
  const dlfft_options *options = OPTIONS(.bank = bank, .flags = correlate ? DLFFT_CORRELATION : 0, .simd = "portable");
  dlfft_filter filter;
  if (from_response) {
    array *response = spectrum_of(kernels, is_real(dtype) ? BINS : COLUMNS, false);
    OK(dlfft_filter_create_response(&filter, dtype, response->data, SHAPE(ROWS, COLUMNS), options));
  } else {
    OK(dlfft_filter_create(&filter, dtype, kernels->data, SHAPE(ROWS, COLUMNS), options));
  }
  memset(kernels->data, 0, sizeof kernels->data);

  array *dst = random_array(dtype, want->shape, 4);
  OK(dlfft_filter_apply(filter, dst->data, src->data, ITEMS));
  CHECK(close_to(dst, want));
  dst = bank ? random_array(dtype, want->shape, 4) : src;
  OK(dlfft_filter_apply_tensor(filter, lend(dst), lend(src)));
  CHECK(close_to(dst, want));

  const char *recipe = "";
  OK(dlfft_filter_explain(&recipe, filter));
  CHECK(strstr(recipe, "portable"));
  OK(dlfft_filter_release(filter));
}

TEST(filters_of_every_form_match_the_definition) {
  for (int form = 0; form < 32; form++) check_filter(all_dtypes[form % 4], form & 4, form & 8, form & 16 ? 3 : 0);
}

TEST(a_response_can_be_given_with_each_call) {
  for (int i = 0; i < 4; i++) {
    array *x = random_array(all_dtypes[i], SHAPE(ITEMS, ROWS, COLUMNS)), *kernel = random_array(x->dtype, SHAPE(ROWS, COLUMNS));
    array *want = filtered(x, kernel, false), *response = spectrum_of(kernel, is_real(x->dtype) ? BINS : COLUMNS, false);
    DLTensor plane = response->legacy.dl_tensor;
    plane.ndim--, plane.shape++;
    FAILS(ARGUMENT, "response: ", dlfft_apply_response(lend(x), lend(x), dlfft_bare(NULL), NULL));
    FAILS(OPTION, "norm", dlfft_apply_response(lend(x), lend(x), dlfft_bare(&plane), OPTIONS(.norm = DLFFT_NORM_ORTHO)));
    OK(dlfft_apply_response(lend(x), lend(x), dlfft_bare(&plane), NULL));
    CHECK(close_to(x, want));
  }
}

TEST(bad_filters_are_refused) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(16)), *before = copy_of(x);
  const int64_t huge = INT64_C(1) << 40;
  dlfft_filter filter = {7};
  FAILS(ARGUMENT, "NULL", dlfft_filter_create(NULL, x->dtype, x->data, SHAPE(4), NULL));
  FAILS(ARGUMENT, "kernel is NULL", dlfft_filter_create(&filter, x->dtype, NULL, SHAPE(4), NULL));
  FAILS(ARGUMENT, "response is NULL", dlfft_filter_create_response(&filter, x->dtype, NULL, SHAPE(4), NULL));
  FAILS(DTYPE, "", dlfft_filter_create(&filter, 0, x->data, SHAPE(4), NULL));
  FAILS(SHAPE, "axis 0", dlfft_filter_create_response(&filter, DLFFT_FLOAT32, x->data, SHAPE(0), NULL));
  FAILS(AXES, "", dlfft_filter_create_response(&filter, DLFFT_FLOAT32, x->data, NULL, 0, NULL));
  FAILS(OPTION, "-1", dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), OPTIONS(.bank = -1)));
  FAILS(TOO_LARGE, "", dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(huge, huge), NULL));
  FAILS(TOO_LARGE, "limit", dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), OPTIONS(.memory_limit = 8)));
  CHECK(filter.id == 7);

  OK(dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), OPTIONS(.bank = 2)));
  FAILS(OVERLAP, "bank", dlfft_filter_apply(filter, x->data, x->data, 1));
  FAILS(ARGUMENT, "dst is NULL", dlfft_filter_apply(filter, NULL, x->data, 1));
  FAILS(SHAPE, "", dlfft_filter_apply_tensor(filter, lend(x), lend(before)));
  CHECK(same_bits(x, before));
}

static array *line_of(dlfft_dtype dtype, const int64_t *values, int64_t length) {
  array *line = random_array(dtype, &length, 1);
  for (int i = 0; i < length; i++) set(line, i, values[i]);
  return line;
}

static void check_convolution(int mode, uint32_t flags, const int64_t *values, int count) {
  int64_t length = 0;
  OK(dlfft_convolved_shape(&length, SHAPE(4), SHAPE(3), mode));
  for (int i = 0; i < 4; i++) {
    array *src = line_of(all_dtypes[i], SHAPE(1, 2, 3, 4)), *kernel = line_of(src->dtype, SHAPE(1, 0, 2));
    array *dst = random_array(src->dtype, &length, 1);
    OK(dlfft_convolve(lend(dst), lend(src), lend(kernel), mode, OPTIONS(.flags = flags)));
    array *want = line_of(src->dtype, values, count), *prepared = random_array(src->dtype, &length, 1);
    CHECK(close_to(dst, want));

    dlfft_filter filter;
    OK(dlfft_filter_create_convolution(&filter, src->dtype, kernel->data, kernel->shape, src->shape, 1, mode, OPTIONS(.flags = flags)));
    memset(kernel->data, 0, sizeof kernel->data);
    OK(dlfft_filter_apply_tensor(filter, lend(prepared), lend(src)));
    CHECK(close_to(prepared, want));
    OK(dlfft_filter_release(filter));
  }
}

TEST(convolution_has_three_modes) {
  check_convolution(DLFFT_MODE_FULL, 0, SHAPE(1, 2, 5, 8, 6, 8));
  check_convolution(DLFFT_MODE_SAME, 0, SHAPE(2, 5, 8, 6));
  check_convolution(DLFFT_MODE_VALID, 0, SHAPE(5, 8));
  check_convolution(DLFFT_MODE_VALID, DLFFT_CORRELATION, SHAPE(7, 10));
}

TEST(convolution_has_four_edges) {
  check_convolution(DLFFT_MODE_FULL, DLFFT_EDGE_WRAP, SHAPE(7, 10, 5, 8, 7, 10));
  check_convolution(DLFFT_MODE_FULL, DLFFT_EDGE_REFLECT, SHAPE(5, 4, 5, 8, 10, 11));
  check_convolution(DLFFT_MODE_FULL, DLFFT_EDGE_NEAREST, SHAPE(3, 4, 5, 8, 10, 12));
  check_convolution(DLFFT_MODE_SAME, DLFFT_EDGE_WRAP | DLFFT_CORRELATION, SHAPE(8, 7, 10, 5));
  check_convolution(DLFFT_MODE_VALID, DLFFT_EDGE_WRAP, SHAPE(5, 8));
}

TEST(a_prepared_convolution_takes_consecutive_items) {
  array *src = line_of(DLFFT_FLOAT32, SHAPE(1, 2, 3, 4, 5, 6)), *dst = random_array(src->dtype, SHAPE(8));
  const float taps[] = {1, 10};
  const char *recipe = "";
  dlfft_filter filter;
  OK(dlfft_filter_create_convolution(&filter, src->dtype, taps, (int64_t[]){2}, SHAPE(3), DLFFT_MODE_FULL, OPTIONS(.simd = "portable")));
  FAILS(OVERLAP, "", dlfft_filter_apply(filter, src->data, src->data, 2));
  OK(dlfft_filter_apply(filter, dst->data, src->data, 2));
  OK(dlfft_filter_explain(&recipe, filter));
  CHECK(close_to(dst, line_of(src->dtype, SHAPE(1, 12, 23, 30, 4, 45, 56, 60))) && strstr(recipe, "portable"));
}

TEST(bad_prepared_convolutions_and_edges_are_refused) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  const int mode = DLFFT_MODE_SAME;
  dlfft_filter filter = {7};
  FAILS(ARGUMENT, "kernel is NULL", dlfft_filter_create_convolution(&filter, x->dtype, NULL, x->shape, SHAPE(9), mode, NULL));
  FAILS(ARGUMENT, "kernel_shape is NULL", dlfft_filter_create_convolution(&filter, x->dtype, x->data, NULL, SHAPE(9), mode, NULL));
  FAILS(SHAPE, "axis 0", dlfft_filter_create_convolution(&filter, x->dtype, x->data, x->shape, SHAPE(0), mode, NULL));
  FAILS(OPTION, "mode", dlfft_filter_create_convolution(&filter, x->dtype, x->data, x->shape, SHAPE(9), 3, NULL));
  FAILS(OPTION, "bank", dlfft_filter_create_convolution(&filter, x->dtype, x->data, x->shape, SHAPE(9), mode, OPTIONS(.bank = 2)));
  FAILS(OPTION, "more than one", dlfft_convolve(lend(x), lend(x), lend(x), mode, OPTIONS(.flags = DLFFT_EDGE_WRAP | DLFFT_EDGE_NEAREST)));
  FAILS(OPTION, "a DLFFT_EDGE_ flag is for convolution", dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), OPTIONS(.flags = DLFFT_EDGE_WRAP)));
  CHECK(filter.id == 7);
}

TEST(bad_convolutions_are_refused) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4)), *dst = copy_of(x);
  int64_t shape[2] = {-7, -7};
  FAILS(SHAPE, "", dlfft_convolve(lend(dst), lend(x), lend(x), DLFFT_MODE_FULL, NULL));
  FAILS(OPTION, "mode", dlfft_convolve(lend(dst), lend(x), lend(x), 3, NULL));
  FAILS(ARGUMENT, "kernel: ", dlfft_convolve(lend(dst), lend(x), dlfft_managed(NULL), DLFFT_MODE_SAME, NULL));
  FAILS(SHAPE, "", dlfft_convolved_shape(shape, SHAPE(4), SHAPE(2, 2), DLFFT_MODE_FULL));
  FAILS(ARGUMENT, "kernel_shape", dlfft_convolved_shape(shape, SHAPE(4), NULL, 1, DLFFT_MODE_FULL));
  FAILS(ARGUMENT, "dst_shape", dlfft_convolved_shape(NULL, SHAPE(4), SHAPE(2), DLFFT_MODE_FULL));
  CHECK(same_bits(dst, x) && shape[0] == -7);
  OK(dlfft_convolved_shape(shape, SHAPE(9, 4), SHAPE(2), DLFFT_MODE_FULL));
  CHECK(shape[0] == 9 && shape[1] == 5);
}

// rows_of cuts the values into that many rows.
static array *rows_of(dlfft_dtype dtype, int rows, const int64_t *values, int count) {
  array *a = random_array(dtype, SHAPE(rows, count / rows));
  for (int i = 0; i < count; i++) set(a, i, values[i]);
  return a;
}

static void check_axes(array *src, array *kernels, const int *axes, int naxes, int mode, uint32_t flags, array *want) {
  int64_t shape[2];
  OK(dlfft_convolved_shape_axes(shape, src->shape, 2, kernels->shape, 2, axes, naxes, mode));
  CHECK(memcmp(shape, want->shape, sizeof shape) == 0);
  array *dst = random_array(src->dtype, want->shape, 2);
  OK(dlfft_convolve_axes(lend(dst), lend(src), lend(kernels), axes, naxes, mode, OPTIONS(.flags = flags)));
  CHECK(close_to(dst, want));
}

TEST(convolution_over_some_axes_broadcasts_the_others) {
  for (int i = 0; i < 4; i++) {
    dlfft_dtype dtype = all_dtypes[i];
    array *two = rows_of(dtype, 2, SHAPE(1, 2, 3, 4, 5, 6)), *one = rows_of(dtype, 1, SHAPE(1, 2, 3));
    array *kernels = rows_of(dtype, 2, SHAPE(1, 2, 3, 0));
    check_axes(two, kernels, AXES(-1), DLFFT_MODE_FULL, 0, rows_of(dtype, 2, SHAPE(1, 4, 7, 6, 12, 15, 18, 0)));
    check_axes(two, kernels, AXES(1), DLFFT_MODE_VALID, DLFFT_CORRELATION, rows_of(dtype, 2, SHAPE(5, 8, 12, 15)));
    check_axes(one, kernels, AXES(1), DLFFT_MODE_VALID, 0, rows_of(dtype, 2, SHAPE(4, 7, 6, 9)));
    check_axes(one, kernels, AXES(1), DLFFT_MODE_SAME, 0, rows_of(dtype, 1, SHAPE(1, 4, 7)));
    check_axes(two, kernels, ALL_AXES, DLFFT_MODE_VALID, 0, rows_of(dtype, 1, SHAPE(19, 25)));
  }
}

TEST(bad_axes_of_a_convolution_are_refused) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(3, 4)), *dst = copy_of(x), *kernels = random_array(x->dtype, SHAPE(2, 4));
  const int mode = DLFFT_MODE_SAME, none[1] = {0};
  int64_t shape[2] = {-7, -7};
  FAILS(SHAPE, "broadcast", dlfft_convolve_axes(lend(dst), lend(x), lend(kernels), AXES(1), mode, NULL));
  FAILS(AXES, "repeated", dlfft_convolve_axes(lend(dst), lend(x), lend(x), AXES(1, -1), mode, NULL));
  FAILS(AXES, "empty", dlfft_convolve_axes(lend(dst), lend(x), lend(x), none, 0, mode, NULL));
  FAILS(ARGUMENT, "axes is NULL", dlfft_convolve_axes(lend(dst), lend(x), lend(x), NULL, 1, mode, NULL));
  FAILS(SHAPE, "broadcast", dlfft_convolved_shape_axes(shape, SHAPE(3, 4), SHAPE(2, 4), AXES(1), mode));
  FAILS(AXES, "range", dlfft_convolved_shape_axes(shape, SHAPE(3, 4), SHAPE(4), AXES(2), mode));
  FAILS(AXES, "empty", dlfft_convolved_shape_axes(shape, SHAPE(3, 4), SHAPE(4), none, 0, mode));
  FAILS(ARGUMENT, "-1", dlfft_convolved_shape_axes(shape, SHAPE(3, 4), SHAPE(4), none, -1, mode));
  CHECK(same_bits(dst, x) && shape[0] == -7);
}
