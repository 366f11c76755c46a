#include "check.h"

TEST(plans_match_the_definition) {
  for (int i = 0; i < 4; i++) {
    array *src = random_array(all_dtypes[i], SHAPE(ITEMS, ROWS, COLUMNS)), *back = random_array(src->dtype, src->shape, 3);
    array *want = spectrum_of(src, is_real(src->dtype) ? BINS : COLUMNS, false);
    array *dst = random_array(want->dtype, want->shape, 3);
    dlfft_plan plan;
    const char *recipe = "";
    OK(dlfft_plan_create(&plan, src->dtype, SHAPE(ROWS, COLUMNS), ALL_AXES, OPTIONS(.simd = "portable")));
    OK(dlfft_plan_forward(plan, dst->data, src->data, ITEMS));
    OK(dlfft_plan_inverse(plan, back->data, dst->data, ITEMS));
    CHECK(close_to(dst, want) && close_to(back, src));
    OK(dlfft_plan_explain(&recipe, plan));
    CHECK(strstr(recipe, "portable"));
    OK(dlfft_plan_release(plan));
  }
}

TEST(a_plan_takes_axes_and_works_in_place) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(ITEMS, ROWS, COLUMNS)), *want = spectrum_of(x, COLUMNS, true);
  dlfft_plan plan;
  OK(dlfft_plan_create(&plan, x->dtype, x->shape, 3, AXES(1, -1), OPTIONS(.flags = DLFFT_CENTERED)));
  OK(dlfft_plan_forward(plan, x->data, x->data, 1));
  CHECK(close_to(x, want));
}

TEST(a_real_plan_works_in_place_on_padded_rows) {
  for (int i = 0; i < 2; i++) {
    array *src = random_array(all_dtypes[i], SHAPE(ITEMS, ROWS, COLUMNS)), *back = random_array(src->dtype, src->shape, 3);
    array *padded = random_array(src->dtype, SHAPE(ITEMS, ROWS, 2 * BINS));
    array *want = spectrum_of(src, BINS, false), *spectrum = copy_of(want);
    for (int k = 0; k < src->count; k++) set(padded, k / COLUMNS * 2 * BINS + k % COLUMNS, get(src, k));
    dlfft_plan plan;
    OK(dlfft_plan_create(&plan, src->dtype, SHAPE(ROWS, COLUMNS), ALL_AXES, NULL));
    OK(dlfft_plan_forward(plan, padded->data, padded->data, ITEMS));
    memcpy(spectrum->data, padded->data, sizeof padded->data);
    OK(dlfft_plan_inverse(plan, padded->data, padded->data, ITEMS));
    for (int k = 0; k < src->count; k++) set(back, k, get(padded, k / COLUMNS * 2 * BINS + k % COLUMNS));
    CHECK(close_to(spectrum, want) && close_to(back, src));

    FAILS(OVERLAP, "as both dst and src", dlfft_plan_forward(plan, padded->data + 2, padded->data, 1));
    FAILS(ARGUMENT, "dst is NULL", dlfft_plan_forward(plan, NULL, NULL, 1));
    OK(dlfft_plan_create(&plan, src->dtype, SHAPE(ROWS, COLUMNS), AXES(1, 0), NULL));
    FAILS(AXES, "must be the last", dlfft_plan_forward(plan, padded->data, padded->data, 1));
  }
}

TEST(many_plans_are_told_apart) {
  enum { PLANS = 1000 };
  static dlfft_plan plans[PLANS];
  for (int i = 0; i < PLANS; i++) OK(dlfft_plan_create(&plans[i], DLFFT_COMPLEX64, SHAPE(1 + i % 7), ALL_AXES, NULL));
  for (int i = 0; i < PLANS; i += 3) OK(dlfft_plan_release(plans[i]));
  for (int i = 0; i < PLANS; i++) {
    float complex ones[] = {1, 1, 1, 1, 1, 1, 1};
    dlfft_status status = dlfft_plan_forward(plans[i], ones, ones, 1);
    CHECK(i % 3 == 0 ? status == DLFFT_ERROR_HANDLE : status == DLFFT_OK && cabs(ones[0] - (1 + i % 7)) < 1e-5);
  }
}

TEST(bad_plans_are_refused) {
  dlfft_plan plan = {7};
  const int64_t huge = INT64_C(1) << 40;
  FAILS(ARGUMENT, "NULL", dlfft_plan_create(NULL, DLFFT_COMPLEX64, SHAPE(4), ALL_AXES, NULL));
  FAILS(ARGUMENT, "shape is NULL", dlfft_plan_create(&plan, DLFFT_COMPLEX64, NULL, 1, ALL_AXES, NULL));
  FAILS(DTYPE, "int32", dlfft_plan_create(&plan, DLFFT_DTYPE(kDLInt, 32, 1), SHAPE(4), ALL_AXES, NULL));
  FAILS(SHAPE, "negative", dlfft_plan_create(&plan, DLFFT_COMPLEX64, SHAPE(4, -4), ALL_AXES, NULL));
  FAILS(SHAPE, "axis 1", dlfft_plan_create(&plan, DLFFT_FLOAT32, SHAPE(4, 0), ALL_AXES, NULL));
  FAILS(SHAPE, "65", dlfft_plan_create(&plan, DLFFT_FLOAT32, &huge, 65, ALL_AXES, NULL));
  FAILS(AXES, "1", dlfft_plan_create(&plan, DLFFT_FLOAT64, SHAPE(4), AXES(1), NULL));
  FAILS(OPTION, "DLFFT_CENTERED", dlfft_plan_create(&plan, DLFFT_FLOAT64, SHAPE(4), ALL_AXES, OPTIONS(.flags = DLFFT_CENTERED)));
  FAILS(TOO_LARGE, "", dlfft_plan_create(&plan, DLFFT_COMPLEX64, SHAPE(huge), ALL_AXES, NULL));
  FAILS(TOO_LARGE, "", dlfft_plan_create(&plan, DLFFT_FLOAT32, SHAPE(huge, huge), ALL_AXES, NULL));
  CHECK(plan.id == 7);
}

TEST(bad_arrays_are_refused) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(16)), *before = copy_of(x);
  char *data = (char *)x->data;
  dlfft_plan plan;
  OK(dlfft_plan_create(&plan, x->dtype, SHAPE(8), ALL_AXES, NULL));
  FAILS(ARGUMENT, "dst is NULL", dlfft_plan_forward(plan, NULL, data, 1));
  FAILS(ARGUMENT, "src is NULL", dlfft_plan_inverse(plan, data, NULL, 1));
  FAILS(ARGUMENT, "-1", dlfft_plan_forward(plan, data, data, -1));
  FAILS(TOO_LARGE, "addressed", dlfft_plan_forward(plan, data, data, INT64_MAX));
  FAILS(ALIGNMENT, "multiple of 4", dlfft_plan_forward(plan, data + 1, data + 1, 1));
  FAILS(OVERLAP, "overlap", dlfft_plan_forward(plan, data + 8, data, 1));
  OK(dlfft_plan_forward(plan, NULL, (void *)4, 0));
  CHECK(same_bits(x, before));
}
