#include <math.h>
#include <pthread.h>
#include <sched.h>

#include "check.h"

enum { POINTS = 11 };

static int mode_at(int index, int length, bool fft_order) {
  if (!fft_order) return index - length / 2;
  return index <= (length - 1) / 2 ? index : index - length;
}

// Points of either precision, several periods wide.
static array *random_points(dlfft_dtype dtype) {
  array *points = random_array(dtype, SHAPE(POINTS));
  for (int j = 0; j < POINTS; j++) set(points, j, 20 * get(points, j));
  return points;
}

static double relative_error(const array *got, const double complex *want) {
  double error = 0, size = 0;
  for (int i = 0; i < got->count; i++) {
    error += pow(cabs(get(got, i) - want[i]), 2);
    size += pow(cabs(want[i]), 2);
  }
  return sqrt(error / size);
}

static void check_sums(dlfft_dtype dtype, double tolerance, int sign, bool fft_order) {
  array *x = random_points(DLFFT_FLOAT64), *y = random_points(DLFFT_FLOAT32);
  array *modes = random_array(dtype, SHAPE(ITEMS, ROWS, COLUMNS)), *values = random_array(dtype, SHAPE(ITEMS, POINTS));
  double complex want_values[ITEMS * POINTS] = {0}, want_modes[ITEMS * PLANE] = {0};
  for (int k = 0; k < modes->count; k++) {
    int row = mode_at(k / COLUMNS % ROWS, ROWS, fft_order), column = mode_at(k % COLUMNS, COLUMNS, fft_order);
    for (int j = 0; j < POINTS; j++) {
      double complex wave = cexp(sign * I * (row * get(x, j) + column * get(y, j)));
      int value = k / PLANE * POINTS + j;
      want_values[value] += get(modes, k) * wave;
      want_modes[k] += get(values, value) * conj(wave);
    }
  }

  dlfft_nufft nufft;
  dlfft_operand points[] = {lend(x), dlfft_bare(&y->legacy.dl_tensor)};
  OK(dlfft_nufft_create(&nufft, dtype, SHAPE(ROWS, COLUMNS), points, tolerance, sign, fft_order, OPTIONS(.workers = 2)));
  memset(x->data, 0, sizeof x->data);
  array *got_values = copy_of(values), *got_modes = copy_of(modes);
  OK(dlfft_nufft_forward(nufft, lend(got_values), lend(modes)));
  OK(dlfft_nufft_adjoint(nufft, lend(got_modes), lend(values)));
  CHECK(relative_error(got_values, want_values) < 2 * tolerance);
  CHECK(relative_error(got_modes, want_modes) < 2 * tolerance);
  OK(dlfft_nufft_release(nufft));
  FAILS(HANDLE, "released", dlfft_nufft_forward(nufft, lend(got_values), lend(modes)));
}

TEST(non_uniform_ffts_match_their_sums) {
  for (int form = 0; form < 4; form++) {
    check_sums(DLFFT_COMPLEX64, 1e-5, form & 1 ? 1 : -1, form & 2);
    check_sums(DLFFT_COMPLEX128, 1e-11, form & 1 ? 1 : -1, form & 2);
  }
}

TEST(a_non_uniform_fft_of_no_points_gives_modes_of_zero) {
  dlfft_nufft nufft;
  dlfft_operand points = lend(random_array(DLFFT_FLOAT32, SHAPE(0)));
  array *modes = random_array(DLFFT_COMPLEX64, SHAPE(COLUMNS));
  OK(dlfft_nufft_create(&nufft, modes->dtype, SHAPE(COLUMNS), &points, 0, -1, 0, NULL));
  OK(dlfft_nufft_adjoint(nufft, lend(modes), lend(random_array(modes->dtype, SHAPE(0)))));
  for (int k = 0; k < COLUMNS; k++) CHECK(get(modes, k) == 0);
}

static dlfft_nufft shared;
static atomic_int calls_done;

static void *run_until_released(void *modes) {
  array *want = random_array(DLFFT_COMPLEX64, SHAPE(POINTS)), *got = copy_of(want);
  OK(dlfft_nufft_forward(shared, lend(want), lend(modes)));
  dlfft_status status;
  do {
    status = dlfft_nufft_forward(shared, lend(got), lend(modes));
    CHECK(same_bits(got, want));
  } while (status == DLFFT_OK && ++calls_done);
  CHECK(status == DLFFT_ERROR_HANDLE);
  return NULL;
}

TEST(a_non_uniform_fft_may_be_released_while_a_thread_uses_it) {
  dlfft_operand points = lend(random_points(DLFFT_FLOAT32));
  array *modes = random_array(DLFFT_COMPLEX64, SHAPE(CAPACITY));
  for (int round = 0; round < 20; round++) {
    pthread_t user;
    calls_done = 0;
    OK(dlfft_nufft_create(&shared, modes->dtype, SHAPE(CAPACITY), &points, 0, -1, 0, NULL));
    CHECK(pthread_create(&user, NULL, run_until_released, modes) == 0);
    while (calls_done == 0 && !any_check_failed()) sched_yield();
    OK(dlfft_nufft_release(shared));
    pthread_join(user, NULL);
  }
}

TEST(bad_non_uniform_ffts_are_refused) {
  const dlfft_dtype single = DLFFT_COMPLEX64;
  array *x = random_points(DLFFT_FLOAT32), *broken = copy_of(x);
  set(broken, 4, NAN);
  dlfft_operand good = lend(x), not_finite[] = {good, lend(broken)}, unset[] = {good, dlfft_bare(NULL)};
  dlfft_operand uneven[] = {good, lend(random_array(DLFFT_FLOAT32, SHAPE(2)))};
  dlfft_operand not_real = lend(random_array(single, SHAPE(POINTS)));
  dlfft_nufft nufft = {7};
  FAILS(ARGUMENT, "output", dlfft_nufft_create(NULL, single, SHAPE(4), &good, 0, -1, 0, NULL));
  FAILS(ARGUMENT, "points is NULL", dlfft_nufft_create(&nufft, single, SHAPE(4), NULL, 0, -1, 0, NULL));
  FAILS(ARGUMENT, "points[1]: ", dlfft_nufft_create(&nufft, single, SHAPE(4, 4), unset, 0, -1, 0, NULL));
  FAILS(ARGUMENT, "point 4 is NaN", dlfft_nufft_create(&nufft, single, SHAPE(4, 4), not_finite, 0, -1, 0, NULL));
  FAILS(SHAPE, "11 points", dlfft_nufft_create(&nufft, single, SHAPE(4, 4), uneven, 0, -1, 0, NULL));
  FAILS(SHAPE, "4 axes", dlfft_nufft_create(&nufft, single, SHAPE(4, 4, 4, 4), unset, 0, -1, 0, NULL));
  FAILS(SHAPE, "0 axes", dlfft_nufft_create(&nufft, single, NULL, 0, &good, 0, -1, 0, NULL));
  FAILS(DTYPE, "float32", dlfft_nufft_create(&nufft, DLFFT_FLOAT32, SHAPE(4), &good, 0, -1, 0, NULL));
  FAILS(DTYPE, "points", dlfft_nufft_create(&nufft, single, SHAPE(4), &not_real, 0, -1, 0, NULL));
  FAILS(OPTION, "least", dlfft_nufft_create(&nufft, single, SHAPE(4), &good, 1e-9, -1, 0, NULL));
  FAILS(OPTION, "sign", dlfft_nufft_create(&nufft, single, SHAPE(4), &good, 0, 2, 0, NULL));
  FAILS(OPTION, "DLFFT_CENTERED", dlfft_nufft_create(&nufft, single, SHAPE(4), &good, 0, -1, 0, OPTIONS(.flags = DLFFT_CENTERED)));
  FAILS(TOO_LARGE, "limit", dlfft_nufft_create(&nufft, single, SHAPE(1 << 20), &good, 0, -1, 0, OPTIONS(.memory_limit = 1 << 20)));
  CHECK(nufft.id == 7);

  OK(dlfft_nufft_create(&nufft, single, SHAPE(POINTS), &good, 0, -1, 0, OPTIONS(.simd = "portable")));
  array *dst = random_array(single, SHAPE(POINTS)), *before = copy_of(dst);
  FAILS(OVERLAP, "", dlfft_nufft_forward(nufft, lend(dst), lend(dst)));
  FAILS(SHAPE, "modes", dlfft_nufft_forward(nufft, lend(dst), lend(random_array(single, SHAPE(4)))));
  FAILS(DTYPE, "complex128", dlfft_nufft_adjoint(nufft, lend(dst), lend(random_array(DLFFT_COMPLEX128, SHAPE(POINTS)))));
  FAILS(ARGUMENT, "src: ", dlfft_nufft_adjoint(nufft, lend(dst), dlfft_bare(NULL)));
  FAILS(HANDLE, "never was", dlfft_chain_release((dlfft_chain){nufft.id}));
  CHECK(same_bits(dst, before));

  const char *recipe = "";
  OK(dlfft_nufft_explain(&recipe, nufft));
  CHECK(strstr(recipe, "portable"));
}
