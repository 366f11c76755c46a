#include <pthread.h>

#include "check.h"

#define LIST(type, ...) (const type[]){__VA_ARGS__}, (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define STEPS(...) LIST(dlfft_step, __VA_ARGS__)
#define OPERANDS(...) LIST(dlfft_named_operand, __VA_ARGS__)
#define NO_OPERANDS NULL, 0
#define STEP(name, ...) {.action = DLFFT_STEP_##name, __VA_ARGS__}
#define RESIZE(to, ...) STEP(RESIZE, .shape = (const int64_t[]){to}, .count = 1, __VA_ARGS__)

static dlfft_chain chain_of(const dlfft_step *steps, int nsteps, const int *axes, int naxes) {
  dlfft_chain chain = {0};
  OK(dlfft_chain_create(&chain, steps, nsteps, axes, naxes));
  return chain;
}

// run makes the destination that the chain asks for.
static array *run(dlfft_chain chain, array *src, const dlfft_named_operand *operands, int noperands) {
  dlfft_tensor_info info = {.size = sizeof info};
  OK(dlfft_chain_result(&info, chain, lend(src), operands, noperands));
  array *dst = random_array(info.dtype, info.shape, (int)info.rank);
  OK(dlfft_chain_run(chain, lend(dst), lend(src), operands, noperands, NULL));
  return dst;
}

TEST(a_chain_of_transforms_and_a_product_is_a_filter) {
  for (int form = 0; form < 8; form++) {
    array *x = random_array(all_dtypes[form % 4], SHAPE(ITEMS, ROWS, COLUMNS)), *kernel = random_array(x->dtype, SHAPE(ROWS, COLUMNS));
    bool real = is_real(x->dtype), correlate = form & 4;
    dlfft_step steps[] = {STEP(FFT, ), STEP(MULTIPLY, .operand = "response"), STEP(IFFT, )};
    if (real) steps[0] = (dlfft_step)STEP(RFFT, ), steps[2] = (dlfft_step)STEP(IRFFT, .length = COLUMNS);
    if (correlate) steps[1].action = DLFFT_STEP_MULTIPLY_CONJUGATE;
    dlfft_chain chain = chain_of(steps, 3, AXES(-2, -1));
    array *want = filtered(x, kernel, correlate), *response = spectrum_of(kernel, real ? BINS : COLUMNS, false);
    CHECK(close_to(run(chain, x, OPERANDS({"response", lend(response)})), want));
    OK(dlfft_chain_run(chain, lend(x), lend(x), OPERANDS({"response", lend(response)}), OPTIONS(.simd = "portable", .workers = 2)));
    CHECK(close_to(x, want) && x->deleted == 0 && response->deleted == 0);
    OK(dlfft_chain_release(chain));
  }
}

TEST(steps_take_their_options) {
  array *x = random_array(DLFFT_FLOAT64, SHAPE(ITEMS, ROWS, COLUMNS)), *want = copy_of(x);
  dlfft_chain centred = chain_of(STEPS(STEP(FFT, .options = OPTIONS(.flags = DLFFT_CENTERED))), AXES(1, 2));
  CHECK(close_to(run(centred, x, NO_OPERANDS), spectrum_of(x, COLUMNS, true)));

  const int kinds[] = {DLFFT_DST3, DLFFT_DCT1};
  const dlfft_options *options = OPTIONS(.norm = DLFFT_NORM_ORTHO, .flags = DLFFT_NOT_ORTHOGONAL);
  dlfft_step trig = STEP(TRIG, .kinds = kinds, .count = 2, .options = options);
  OK(dlfft_forward_trig(lend(want), lend(x), AXES(2, 1), kinds, 2, options));
  CHECK(close_to(run(chain_of(&trig, 1, AXES(2, 1)), x, NO_OPERANDS), want));
  trig.action = DLFFT_STEP_INVERSE_TRIG;
  CHECK(close_to(run(chain_of(&trig, 1, AXES(2, 1)), want, NO_OPERANDS), x));
}

static array *line(const double complex *values, int64_t count) {
  array *a = random_array(DLFFT_COMPLEX128, &count, 1);
  for (int i = 0; i < count; i++) set(a, i, values[i]);
  return a;
}

#define LINE(...) line(LIST(double complex, __VA_ARGS__))

TEST(a_formula_reads_operands_kept_values_and_sums) {
  array *x = LINE(1, 2 * I, 3, -4), *gain = LINE(2);
  const int last[] = {-1};
  dlfft_chain chain = chain_of(STEPS(STEP(KEEP, .operand = "first"), STEP(SUM_AXES, .kinds = last, .count = 1, .length = 1),
                                     STEP(MAP, .operand = "gain * first - x")),
                               AXES(0));
  CHECK(close_to(run(chain, x, OPERANDS({"gain", lend(gain)})), LINE(2 - 2 * I, 2 * I, 6 - 2 * I, -8 - 2 * I)));
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(MAP, .operand = "x ^ 2")), NULL, 0) == DLFFT_ERROR_OPTION);
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(MAP, )), NULL, 0) == DLFFT_ERROR_OPTION);
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(SUM_AXES, .length = 2)), NULL, 0) == DLFFT_ERROR_OPTION);
}

TEST(each_other_step_does_what_its_name_says) {
  array *x = LINE(3 + 4 * I, 0, -2, I), *modulus = LINE(10, 1, -3, 2 * I);
  struct {
    dlfft_step step;
    array *want;
  } cases[] = {
      {STEP(ABS, ), LINE(5, 0, 2, 1)},
      {STEP(ABS2, ), LINE(25, 0, 4, 1)},
      {STEP(REAL, ), LINE(3, 0, -2, 0)},
      {STEP(SET_MODULUS, ), LINE(0.6 + 0.8 * I, 1, -1, I)},
      {STEP(SET_MODULUS, .operand = "m"), LINE(6 + 8 * I, 1, -3, 2 * I)},
      {RESIZE(2, ), LINE(3 + 4 * I, 0)},
      {RESIZE(2, .anchor = DLFFT_ANCHOR_CENTER), LINE(0, -2)},
      {RESIZE(5, .anchor = DLFFT_ANCHOR_MODES), LINE(3 + 4 * I, 0, 0, -2, I)},
      {STEP(RESAMPLE, .shape = (const int64_t[]){1}, .count = 1), LINE(0.25 + 1.25 * I)},
      {STEP(ZOOM, .shape = &(const dlfft_zoom_axis[]){{2, 0.5, -0.25}}->length, .count = 1), LINE(1 + 3 * I, 4 + 4 * I)},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    dlfft_named_operand operand = {"m", lend(modulus)};
    CHECK(close_to(run(chain_of(&cases[i].step, 1, ALL_AXES), x, &operand, cases[i].step.operand != NULL), cases[i].want));
  }
}

TEST(frames_are_cut_and_added_up) {
  dlfft_step frames = STEP(FRAMES, .shape = (const int64_t[]){3}, .count = 1, .length = 2);
  dlfft_chain chain = chain_of(STEPS(frames, STEP(OVERLAP_ADD, .length = 1)), ALL_AXES);
  CHECK(close_to(run(chain, LINE(1, 2, 30, 400, I, 9), NO_OPERANDS), LINE(1, 32, 430, I)));
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(FRAMES, .length = 2)), NULL, 0) == DLFFT_ERROR_SHAPE);
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(ZOOM, )), NULL, 0) == DLFFT_ERROR_SHAPE);
  CHECK(dlfft_chain_create(&chain, STEPS(STEP(ZOOM, .count = 1)), NULL, 0) == DLFFT_ERROR_ARGUMENT);
}

TEST(overlapping_frames_of_bytes_are_summed_in_single_precision) {
  uint8_t signal[] = {1, 2, 3, 200, 255};
  DLTensor frames = {signal, {kDLCPU, 0}, 2, {kDLUInt, 8, 1}, (int64_t[]){3, 3}, (int64_t[]){1, 1}, 0};
  array *sum = random_array(DLFFT_FLOAT32, SHAPE(3));
  OK(dlfft_chain_run(chain_of(STEPS(STEP(SUM, .axis = -2)), AXES(1)), lend(sum), dlfft_bare(&frames), NO_OPERANDS, NULL));
  CHECK(close_to(sum, LINE(6, 205, 458)));
}

TEST(a_chain_tells_its_result_and_recipe_and_keeps_no_argument) {
  char name[] = "w";
  int64_t shape[] = {8};
  dlfft_chain chain = chain_of(STEPS(STEP(MULTIPLY, .operand = name), STEP(RESIZE, .shape = shape, .count = 1), STEP(RFFT, )), AXES(-1));
  name[0] = shape[0] = 0;
  array *x = random_array(DLFFT_FLOAT32, SHAPE(3, 4)), *w = random_array(x->dtype, SHAPE(2, 1, 4));
  dlfft_tensor_info info = {.size = sizeof info, .data = x};
  OK(dlfft_chain_result(&info, chain, lend(x), OPERANDS({"w", lend(w)})));
  CHECK(info.dtype == DLFFT_COMPLEX64 && info.rank == 3 && !info.data && info.device_type == kDLCPU);
  CHECK(!memcmp(info.shape, (int64_t[]){2, 3, 5}, 24) && !memcmp(info.strides, (int64_t[]){15, 5, 1}, 24));

  array *dst = random_array(info.dtype, info.shape, 3), *before = copy_of(dst);
  const char *recipe = "";
  OK(dlfft_chain_explain(&recipe, chain, lend(dst), lend(x), OPERANDS({"w", lend(w)}), OPTIONS(.simd = "portable")));
  CHECK(strstr(recipe, "portable") && same_bits(dst, before));
}

static dlfft_chain refused = {7};

#define BAD_STEP(status, words, ...) FAILS(status, words, dlfft_chain_create(&refused, STEPS(STEP(ABS, ), __VA_ARGS__), ALL_AXES))

TEST(a_bad_step_is_refused_by_its_number) {
  BAD_STEP(OPTION, "0 is not an action, in step 2", {0});
  BAD_STEP(OPTION, "99 is not an action", {.action = 99});
  BAD_STEP(OPTION, "operand is set, and has no meaning for this action, in step 2", STEP(FFT, .operand = "w"));
  BAD_STEP(OPTION, "options is set", STEP(ABS, .options = OPTIONS(.norm = DLFFT_NORM_ORTHO)));
  BAD_STEP(OPTION, "axis is set", STEP(RFFT, .axis = 1));
  BAD_STEP(OPTION, "length is set", STEP(RFFT, .length = 8));
  BAD_STEP(OPTION, "needs a name, in step 2", STEP(MULTIPLY, ));
  BAD_STEP(OPTION, "DLFFT_CENTERED is for complex transforms", STEP(RFFT, .options = OPTIONS(.flags = DLFFT_CENTERED)));
  BAD_STEP(OPTION, "not for a step, in step 2 (fft)", STEP(FFT, .options = OPTIONS(.workers = 2)));
  BAD_STEP(ARGUMENT, "size", STEP(FFT, .options = &(dlfft_options){0}));
  BAD_STEP(SHAPE, "in step 2 (irfft)", STEP(IRFFT, ));
  BAD_STEP(OPTION, "in step 2", STEP(TRIG, .kinds = (const int[]){99}, .count = 1));
  BAD_STEP(ARGUMENT, "kinds is NULL, in step 2", STEP(TRIG, .count = 1));
  BAD_STEP(ARGUMENT, "shape is NULL", STEP(RESIZE, .shape = (const int64_t *)8, .count = 1));
  BAD_STEP(ARGUMENT, "-1 entries", STEP(RESIZE, .count = -1));
  BAD_STEP(OPTION, "3 is not an anchor", RESIZE(4, .anchor = 3));

  dlfft_step many[65];
  for (int i = 0; i < 65; i++) many[i] = (dlfft_step)STEP(ABS, );
  FAILS(TOO_LARGE, "64 steps, in step 65", dlfft_chain_create(&refused, many, 65, ALL_AXES));
  FAILS(ARGUMENT, "-1 entries", dlfft_chain_create(&refused, many, -1, ALL_AXES));
  FAILS(ARGUMENT, "steps is NULL", dlfft_chain_create(&refused, NULL, 1, ALL_AXES));
  FAILS(ARGUMENT, "NULL", dlfft_chain_create(NULL, many, 1, ALL_AXES));
  CHECK(refused.id == 7 && chain_of(many, 64, ALL_AXES).id);
}

TEST(a_bad_call_of_a_chain_writes_nothing) {
  dlfft_chain chain = chain_of(STEPS(STEP(FFT, ), STEP(MULTIPLY, .operand = "w")), ALL_AXES);
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(4)), *before = copy_of(x);
  dlfft_operand t = lend(x), w = lend(before), longer = lend(random_array(x->dtype, SHAPE(5)));
  FAILS(OPTION, "missing, in step 2", dlfft_chain_run(chain, t, t, NO_OPERANDS, NULL));
  FAILS(OPTION, "\"v\" is unused", dlfft_chain_run(chain, t, t, OPERANDS({"w", w}, {"v", w}), NULL));
  FAILS(OPTION, "twice", dlfft_chain_run(chain, t, t, OPERANDS({"w", w}, {"w", w}), NULL));
  FAILS(ARGUMENT, "name is NULL", dlfft_chain_run(chain, t, t, OPERANDS({NULL, w}), NULL));
  FAILS(ARGUMENT, "w: ", dlfft_chain_run(chain, t, t, OPERANDS({"w", dlfft_bare(NULL)}), NULL));
  FAILS(ARGUMENT, "operands is NULL", dlfft_chain_run(chain, t, t, NULL, 1, NULL));
  FAILS(ARGUMENT, "-1 entries", dlfft_chain_run(chain, t, t, NULL, -1, NULL));
  FAILS(SHAPE, "in step 2", dlfft_chain_run(chain, t, t, OPERANDS({"w", longer}), NULL));
  FAILS(DTYPE, "in step 2", dlfft_chain_run(chain, t, t, OPERANDS({"w", lend(LINE(1))}), NULL));
  DLTensor shifted = x->managed.dl_tensor;
  shifted.data = x->data + 1;
  FAILS(OVERLAP, "in step 2", dlfft_chain_run(chain, t, t, OPERANDS({"w", dlfft_bare(&shifted)}), NULL));
  FAILS(SHAPE, "destination", dlfft_chain_run(chain, longer, t, OPERANDS({"w", w}), NULL));
  FAILS(OPTION, "norm", dlfft_chain_run(chain, t, t, OPERANDS({"w", w}), OPTIONS(.norm = DLFFT_NORM_ORTHO)));

  dlfft_tensor_info info = {.size = sizeof info, .rank = -7};
  const char *recipe = NULL;
  FAILS(SHAPE, "in step 2", dlfft_chain_result(&info, chain, t, OPERANDS({"w", longer})));
  FAILS(ARGUMENT, "info is NULL", dlfft_chain_result(NULL, chain, t, OPERANDS({"w", w})));
  FAILS(OPTION, "missing", dlfft_chain_explain(&recipe, chain, t, t, NO_OPERANDS, NULL));
  FAILS(HANDLE, "never was a filter", dlfft_filter_release((dlfft_filter){chain.id}));
  OK(dlfft_chain_release(chain));
  FAILS(HANDLE, "released", dlfft_chain_run(chain, t, t, OPERANDS({"w", w}), NULL));
  FAILS(HANDLE, "released", dlfft_chain_release(chain));
  CHECK(same_bits(x, before) && info.rank == -7 && !recipe);
}

static dlfft_chain shared;
static atomic_int shared_calls;

static void *run_until_released(void *source) {
  array *x = source, *dst = copy_of(x), *want = spectrum_of(x, COLUMNS, false);
  dlfft_status status;
  while ((status = dlfft_chain_run(shared, lend(dst), lend(x), NO_OPERANDS, NULL)) == DLFFT_OK) {
    CHECK(close_to(dst, want));
    shared_calls++;
  }
  FAILS(HANDLE, "released", status);
  return NULL;
}

TEST(threads_share_a_chain_until_it_is_released) {
  shared = chain_of(STEPS(STEP(FFT, )), AXES(-2, -1));
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) {
    CHECK(pthread_create(&threads[i], NULL, run_until_released, random_array(DLFFT_COMPLEX64, SHAPE(i + 1, ROWS, COLUMNS))) == 0);
  }
  while (shared_calls < 2000 && !any_check_failed()) sched_yield();
  OK(dlfft_chain_release(shared));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
