#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

TEST(plans_and_filters_are_measured_saved_and_loaded) {
  const dlfft_options *options = OPTIONS(.measure_seconds = 0.01);
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS)), *kernel = copy_of(x);
  array *want = spectrum_of(x, COLUMNS, false);
  dlfft_plan plan;
  dlfft_filter filter;
  OK(dlfft_plan_create(&plan, x->dtype, x->shape, 2, ALL_AXES, options));
  OK(dlfft_filter_create(&filter, x->dtype, kernel->data, x->shape, 2, options));
  OK(dlfft_cache_warm(DLFFT_FLOAT64, x->shape, 2, ALL_AXES, options));
  CHECK(same_bits(x, kernel));
  OK(dlfft_plan_forward(plan, x->data, x->data, 1));
  CHECK(close_to(x, want));

  char path[] = "/tmp/dlfft-measurements-XXXXXX";
  close(mkstemp(path));
  int64_t loaded = -1, skipped = -1;
  FAILS(FILE, "line 1", dlfft_measurements_load(&loaded, &skipped, path));
  CHECK(loaded == -1 && skipped == -1);
  OK(dlfft_measurements_save(path));
  OK(dlfft_measurements_load(&loaded, &skipped, path));
  CHECK(loaded == 4 && skipped == 0);
  OK(dlfft_measurements_load(NULL, NULL, path));
  remove(path);
  FAILS(FILE, path, dlfft_measurements_load(NULL, NULL, path));
}

TEST(chains_cosines_and_convolutions_are_measured) {
  const dlfft_options *options = OPTIONS(.measure_seconds = 0.01);
  array *x = random_array(DLFFT_FLOAT32, SHAPE(ROWS, COLUMNS)), *y = copy_of(x), *want = copy_of(x);
  const int kind = DLFFT_DCT2;
  const dlfft_step step = {.action = DLFFT_STEP_ABS};
  dlfft_chain chain;
  dlfft_filter filter;
  OK(dlfft_forward_trig(lend(want), lend(x), ALL_AXES, &kind, 1, NULL));
  OK(dlfft_forward_trig(lend(y), lend(x), ALL_AXES, &kind, 1, options));
  CHECK(close_to(y, want));
  OK(dlfft_chain_create(&chain, &step, 1, ALL_AXES));
  OK(dlfft_chain_run(chain, lend(y), lend(x), NULL, 0, options));
  OK(dlfft_filter_create_convolution(&filter, x->dtype, x->data, (int64_t[]){3}, SHAPE(50), DLFFT_MODE_FULL, options));

  const char *text;
  OK(dlfft_measurements_export(&text));
  CHECK(strstr(text, "Family: dct") && strstr(text, "abs(x)") && strstr(text, "DirectSum"));
}

TEST(bad_requests_to_measure_are_refused) {
  dlfft_operand x = lend(random_array(DLFFT_COMPLEX64, SHAPE(4)));
  FAILS(OPTION, "measure_seconds", dlfft_forward(x, x, ALL_AXES, OPTIONS(.measure_seconds = 1)));
  FAILS(OPTION, "-1", dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(4), ALL_AXES, OPTIONS(.measure_seconds = -1)));
  FAILS(OPTION, "NaN", dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(4), ALL_AXES, OPTIONS(.measure_seconds = NAN)));
  OK(dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(4), ALL_AXES, OPTIONS(.measure_seconds = INFINITY)));
  FAILS(ARGUMENT, "path is NULL", dlfft_measurements_save(NULL));
  FAILS(ARGUMENT, "path is NULL", dlfft_measurements_load(NULL, NULL, NULL));
}

TEST(options_from_before_measure_seconds_are_accepted) {
  dlfft_operand x = lend(random_array(DLFFT_COMPLEX64, SHAPE(4)));
  dlfft_options old = {.size = offsetof(dlfft_options, measure_seconds), .measure_seconds = -1};
  OK(dlfft_forward(x, x, ALL_AXES, &old));
  old.size--;
  FAILS(ARGUMENT, "options->size", dlfft_forward(x, x, ALL_AXES, &old));
}
