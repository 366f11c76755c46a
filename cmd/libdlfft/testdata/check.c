#include "check.h"

#include <math.h>
#include <stdio.h>

void check_status(dlfft_status got, dlfft_status want, const char *words, const char *file, int line) {
  if (got == want && strstr(dlfft_last_error(), words)) return;
  fprintf(stderr, "got %s (%s), want %s (%s)\n", dlfft_status_text(got), dlfft_last_error(),
          dlfft_status_text(want), words);
  check(false, "the expected status", file, line);
}

bool transforms_correctly(void) {
  enum { SIDE = 512 };
  float complex *plane = calloc(SIDE * SIDE, sizeof *plane);
  DLTensor tensor = {plane, {kDLCPU, 0}, 2, {kDLComplex, 64, 1}, (int64_t[]){SIDE, SIDE}, NULL, 0};
  plane[SIDE + 2] = 1;
  OK(dlfft_forward(dlfft_bare(&tensor), dlfft_bare(&tensor), ALL_AXES, OPTIONS(.workers = 2)));
  bool right = true;
  for (int k = 0; k < SIDE * SIDE; k += 1009) {
    right &= cabs(plane[k] - cexp(-2 * I * M_PI * (k / SIDE + 2 * (k % SIDE)) / SIDE)) < 1e-6;
  }
  free(plane);
  return right;
}

const dlfft_dtype all_dtypes[4] = {DLFFT_FLOAT32, DLFFT_FLOAT64, DLFFT_COMPLEX64, DLFFT_COMPLEX128};

bool is_real(dlfft_dtype dtype) { return dtype == DLFFT_FLOAT32 || dtype == DLFFT_FLOAT64; }

static bool is_single(dlfft_dtype dtype) { return dtype == DLFFT_FLOAT32 || dtype == DLFFT_COMPLEX64; }

dlfft_dtype complex_of(dlfft_dtype dtype) { return is_single(dtype) ? DLFFT_COMPLEX64 : DLFFT_COMPLEX128; }

static void count_versioned(DLManagedTensorVersioned *self) { ((array *)self->manager_ctx)->deleted++; }

static void count_legacy(DLManagedTensor *self) { ((array *)self->manager_ctx)->deleted++; }

static double random_part(void) { return 2.0 * rand() / RAND_MAX - 1; }

array *random_array(dlfft_dtype dtype, const int64_t *shape, int rank) {
  static array pool[512];
  static atomic_int used;
  int index = used++;
  if (index >= 512) abort();
  array *a = &pool[index];
  a->dtype = dtype;
  a->count = 1;
  for (int i = 0; i < rank; i++) a->count *= a->shape[i] = shape[i];
  if (a->count > CAPACITY) abort();
  DLTensor tensor = {a->data, {kDLCPU, 0}, rank, {dtype & 0xff, dtype >> 8 & 0xff, 1}, a->shape, NULL, 0};
  a->managed = (DLManagedTensorVersioned){{1, 3}, a, count_versioned, 0, tensor};
  a->legacy = (DLManagedTensor){tensor, a, count_legacy};
  for (int i = 0; i < a->count; i++) set(a, i, random_part() + I * random_part());
  return a;
}

array *copy_of(const array *a) {
  array *copy = random_array(a->dtype, a->shape, a->legacy.dl_tensor.ndim);
  memcpy(copy->data, a->data, sizeof a->data);
  return copy;
}

dlfft_operand lend(array *a) { return dlfft_managed(&a->managed); }

double complex get(const array *a, int index) {
  switch (a->dtype) {
    case DLFFT_FLOAT32: return ((const float *)a->data)[index];
    case DLFFT_FLOAT64: return a->data[index];
    case DLFFT_COMPLEX64: return ((const float complex *)a->data)[index];
    default: return ((const double complex *)a->data)[index];
  }
}

void set(array *a, int index, double complex value) {
  switch (a->dtype) {
    case DLFFT_FLOAT32: ((float *)a->data)[index] = creal(value); break;
    case DLFFT_FLOAT64: a->data[index] = creal(value); break;
    case DLFFT_COMPLEX64: ((float complex *)a->data)[index] = value; break;
    default: ((double complex *)a->data)[index] = value;
  }
}

bool same_bits(const array *a, const array *b) { return memcmp(a->data, b->data, sizeof a->data) == 0; }

bool close_to(const array *got, const array *want) {
  double error = 0, norm = 0;
  for (int i = 0; i < want->count; i++) {
    error = hypot(error, cabs(get(got, i) - get(want, i)));
    norm = hypot(norm, cabs(get(want, i)));
  }
  return got->count == want->count && error <= norm * (is_single(got->dtype) ? 1e-6 : 4e-15);
}

array *spectrum_of(const array *src, int columns, bool centered) {
  int items = src->count / PLANE, top = centered ? ROWS / 2 : 0, left = centered ? COLUMNS / 2 : 0;
  array *dst = random_array(complex_of(src->dtype), SHAPE(items, ROWS, columns));
  for (int k = 0; k < dst->count; k++) {
    int item = k / (ROWS * columns), row = k / columns % ROWS - top, column = k % columns - left;
    double complex sum = 0;
    for (int j = 0; j < PLANE; j++) {
      int steps = (row * (j / COLUMNS - top) * COLUMNS + column * (j % COLUMNS - left) * ROWS) % PLANE;
      sum += get(src, item * PLANE + j) * cexp(-2 * I * M_PI * steps / PLANE);
    }
    set(dst, k, sum);
  }
  return dst;
}

array *filtered(const array *src, const array *kernels, bool correlate) {
  int bank = kernels->count / PLANE, sign = correlate ? 1 : -1;
  array *dst = random_array(src->dtype, SHAPE(src->count / PLANE, bank, ROWS, COLUMNS));
  for (int i = 0; i < dst->count; i++) {
    double complex sum = 0;
    for (int j = 0; j < PLANE; j++) {
      int row = (i / COLUMNS + sign * (j / COLUMNS) + ROWS) % ROWS, column = (i + sign * j + PLANE) % COLUMNS;
      double complex weight = get(kernels, i / PLANE % bank * PLANE + j);
      sum += (correlate ? conj(weight) : weight) * get(src, i / PLANE / bank * PLANE + row * COLUMNS + column);
    }
    set(dst, i, sum);
  }
  return dst;
}
