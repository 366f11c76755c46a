#include <math.h>

#include "check.h"

#define ITEM(...) .axes = (const dlfft_axis[]){__VA_ARGS__}, .naxes = sizeof((dlfft_axis[]){__VA_ARGS__}) / sizeof(dlfft_axis)
#define BATCH(...) .batch = (const dlfft_axis[]){__VA_ARGS__}, .nbatch = 1
#define LAYOUT(dst, src, ...) (&(dlfft_layout){.size = sizeof(dlfft_layout), .dst_dtype = dst, .src_dtype = src, __VA_ARGS__})
#define COMPLEX_LAYOUT(...) LAYOUT(DLFFT_COMPLEX64, DLFFT_COMPLEX64, __VA_ARGS__)

TEST(a_strided_plan_transposes_in_place_and_another_undoes_it) {
  for (int i = 0; i < 4; i++) {
    dlfft_dtype dtype = all_dtypes[i], spectrum = complex_of(dtype);
    int bins = is_real(dtype) ? BINS : COLUMNS;
    array *x = random_array(dtype, SHAPE(ITEMS, ROWS, COLUMNS)), *src = copy_of(x), *want = spectrum_of(x, bins, false);
    array *bits = copy_of(want), *got = copy_of(want);
    dlfft_plan forward, inverse;
    OK(dlfft_plan_create_strided(&forward, LAYOUT(spectrum, dtype, ITEM({ROWS, 1, COLUMNS}, {COLUMNS, ROWS, 1}),
                                                  BATCH({ITEMS, ROWS * bins, PLANE}), .flags = DLFFT_LAYOUT_IN_PLACE), NULL));
    OK(dlfft_plan_create_strided(&inverse, LAYOUT(dtype, spectrum, ITEM({ROWS, COLUMNS, 1}, {COLUMNS, 1, ROWS}),
                                                  BATCH({ITEMS, PLANE, ROWS * bins}), .flags = DLFFT_LAYOUT_INVERSE), NULL));
    OK(dlfft_plan_run(forward, x->data, x->data));
    memcpy(bits->data, x->data, sizeof x->data);
    for (int k = 0; k < want->count; k++) set(got, k, get(bits, (k / (ROWS * bins) * bins + k % bins) * ROWS + k / bins % ROWS));
    OK(dlfft_plan_run(inverse, x->data, bits->data));
    CHECK(close_to(got, want) && close_to(x, src));
    OK(dlfft_plan_release(forward));
  }
}

TEST(a_strided_plan_takes_split_parts_and_kinds) {
  float re[] = {0, 1, 0, 0}, im[4] = {0}, line[] = {1, 9, 1, 9, 1};
  dlfft_plan plan;
  const char *recipe = "";
  OK(dlfft_plan_create_strided(&plan, COMPLEX_LAYOUT(ITEM({4, 1, 1}), .flags = DLFFT_LAYOUT_SPLIT), OPTIONS(.norm = DLFFT_NORM_ORTHO)));
  OK(dlfft_plan_run_split(plan, re, im, re, im));
  OK(dlfft_plan_explain(&recipe, plan));
  CHECK(re[0] == 0.5f && im[1] == -0.5f && re[2] == -0.5f && im[3] == 0.5f && strstr(recipe, "join the parts"));
  OK(dlfft_plan_create_strided(&plan, LAYOUT(DLFFT_FLOAT32, DLFFT_FLOAT32, ITEM({3, -1, 2}), .kinds = (int[]){DLFFT_DCT2}), NULL));
  OK(dlfft_plan_run(plan, re + 2, line));
  CHECK(fabsf(re[2] - 6) + fabsf(re[1]) + fabsf(re[0]) < 1e-5);
}

TEST(a_strided_plan_takes_misaligned_arrays) {
  _Alignas(8) char bytes[1 + 2 * sizeof(float complex)];
  float complex pair[] = {3, 2 * I};
  dlfft_plan plan;
  memcpy(bytes + 1, pair, sizeof pair);
  OK(dlfft_plan_create_strided(&plan, COMPLEX_LAYOUT(ITEM({2, 1, 1})), NULL));
  OK(dlfft_plan_run(plan, bytes + 1, bytes + 1));
  memcpy(pair, bytes + 1, sizeof pair);
  CHECK(pair[0] == 3 + 2 * I && pair[1] == 3 - 2 * I);
}

TEST(bad_layouts_are_refused) {
  dlfft_plan plan = {7};
  const int dct1[] = {DLFFT_DCT1};
#define REFUSES(status, words, layout) FAILS(status, words, dlfft_plan_create_strided(&plan, layout, NULL))
  REFUSES(ARGUMENT, "layout is NULL", NULL);
  REFUSES(ARGUMENT, "layout->size", &(dlfft_layout){0});
  REFUSES(ARGUMENT, "axes is NULL", COMPLEX_LAYOUT(.axes = (void *)8, .naxes = 1));
  REFUSES(ARGUMENT, "batch has -1", COMPLEX_LAYOUT(.nbatch = -1));
  REFUSES(AXES, "65", COMPLEX_LAYOUT(.naxes = 65));
  REFUSES(DTYPE, "precision", LAYOUT(DLFFT_COMPLEX64, DLFFT_FLOAT64, ITEM({4, 1, 1})));
  REFUSES(DTYPE, "int32", LAYOUT(DLFFT_FLOAT32, DLFFT_DTYPE(kDLInt, 32, 1), ITEM({4, 1, 1})));
  REFUSES(SHAPE, "length 0", COMPLEX_LAYOUT(ITEM({0, 1, 1})));
  REFUSES(SHAPE, "negative", COMPLEX_LAYOUT(BATCH({-1, 1, 1})));
  REFUSES(SHAPE, "2 points", LAYOUT(DLFFT_FLOAT32, DLFFT_FLOAT32, ITEM({1, 1, 1}), .kinds = dct1));
  REFUSES(OVERLAP, "coincide", COMPLEX_LAYOUT(ITEM({4, 1, 1}), BATCH({2, 3, 4})));
  REFUSES(TOO_LARGE, "addressed", COMPLEX_LAYOUT(ITEM({4, 1, INT64_MIN})));
  REFUSES(TOO_LARGE, "", COMPLEX_LAYOUT(ITEM({INT64_C(1) << 40, 1, 1})));
  REFUSES(TOO_LARGE, "scratch", COMPLEX_LAYOUT(BATCH({INT64_C(1) << 40, 1, 2}), .flags = DLFFT_LAYOUT_IN_PLACE));
  REFUSES(OPTION, "needs a kind", LAYOUT(DLFFT_FLOAT32, DLFFT_FLOAT32, ITEM({4, 1, 1})));
  REFUSES(OPTION, "kinds are for", COMPLEX_LAYOUT(ITEM({4, 1, 1}), .kinds = dct1));
  REFUSES(OPTION, "no inverse", LAYOUT(DLFFT_COMPLEX64, DLFFT_FLOAT32, .flags = DLFFT_LAYOUT_INVERSE));
  REFUSES(OPTION, "split", LAYOUT(DLFFT_FLOAT32, DLFFT_FLOAT32, .flags = DLFFT_LAYOUT_SPLIT));
  REFUSES(OPTION, "does not have", COMPLEX_LAYOUT(.flags = 1 << 20));
  CHECK(plan.id == 7);
}

TEST(bad_runs_are_refused) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(8)), *before = copy_of(x);
  dlfft_plan strided, row_major, empty;
  OK(dlfft_plan_create_strided(&strided, LAYOUT(DLFFT_COMPLEX64, DLFFT_FLOAT32, ITEM({4, 1, 1})), NULL));
  OK(dlfft_plan_create_strided(&empty, COMPLEX_LAYOUT(ITEM({4, 0, 0}), BATCH({0, 0, 0})), NULL));
  OK(dlfft_plan_create(&row_major, x->dtype, SHAPE(4), ALL_AXES, NULL));
  OK(dlfft_plan_run(empty, NULL, NULL));
  FAILS(ARGUMENT, "destination is NULL", dlfft_plan_run(strided, NULL, x->data));
  FAILS(ARGUMENT, "source is real", dlfft_plan_run_split(strided, x->data, NULL, x->data, x->data + 4));
  FAILS(OVERLAP, "imaginary", dlfft_plan_run_split(strided, x->data, x->data, x->data + 4, NULL));
  FAILS(HANDLE, "dlfft_plan_run", dlfft_plan_forward(strided, x->data, x->data, 1));
  FAILS(HANDLE, "dlfft_plan_forward", dlfft_plan_run(row_major, x->data, x->data));
  CHECK(same_bits(x, before));
}

TEST(measurements_are_required_exported_forgotten_and_imported) {
  const dlfft_layout *any = COMPLEX_LAYOUT(ITEM({60, 1, 1})), *known = COMPLEX_LAYOUT(ITEM({60, 1, 1}), .flags = DLFFT_LAYOUT_IF_MEASURED);
  const dlfft_options *briefly = OPTIONS(.measure_seconds = 0.01);
  dlfft_plan plan;
  const char *text = "";
  int64_t loaded = 0;
  FAILS(OPTION, "not been measured", dlfft_plan_create_strided(&plan, known, briefly));
  OK(dlfft_plan_create_strided(&plan, any, briefly));
  OK(dlfft_measurements_export(&text));
  OK(dlfft_measurements_forget(DLFFT_FLOAT64));
  OK(dlfft_plan_create_strided(&plan, known, briefly));
  OK(dlfft_measurements_forget(DLFFT_FLOAT32));
  FAILS(OPTION, "not been measured", dlfft_plan_create_strided(&plan, known, briefly));
  OK(dlfft_measurements_import(&loaded, NULL, text));
  OK(dlfft_plan_create_strided(&plan, known, briefly));
  CHECK(loaded == 1);
  FAILS(FILE, "line 1", dlfft_measurements_import(NULL, NULL, "(wisdom)"));
  FAILS(ARGUMENT, "text is NULL", dlfft_measurements_import(NULL, NULL, NULL));
  FAILS(DTYPE, "", dlfft_measurements_forget(0));
}
