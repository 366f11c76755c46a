/*
 * Transforms a batch of planes in place, in the program's own buffer, and checks
 * that each plane's tone lands in one bin.
 *
 *   cc -std=c99 tones.c $(pkg-config --cflags --libs dlfft) -lm
 */
#include <complex.h>
#include <dlfft_dlpack.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The rows are padded, as an image library's often are. */
enum { PLANES = 3, ROWS = 48, COLUMNS = 60, PITCH = 64 };

static float complex planes[PLANES][ROWS][PITCH];

static void check(dlfft_status status) {
  if (status == DLFFT_OK) return;
  fprintf(stderr, "dlfft: %s\n", dlfft_last_error());
  exit(EXIT_FAILURE);
}

/* Plane p has p+1 cycles down and twice as many across. */
static double complex tone(int p, int y, int x) {
  return cexp(2 * acos(-1) * I * (p + 1) * ((double)y / ROWS + 2.0 * x / COLUMNS));
}

static double complex peak(int p, int y, int x) { return y == p + 1 && x == 2 * (p + 1); }

static void expect(const char *what, double complex (*want)(int, int, int)) {
  for (int p = 0; p < PLANES; p++)
    for (int y = 0; y < ROWS; y++)
      for (int x = 0; x < COLUMNS; x++) {
        if (cabs(planes[p][y][x] - want(p, y, x)) < 1e-5) continue;
        fprintf(stderr, "wrong %s at [%d][%d][%d]\n", what, p, y, x);
        exit(EXIT_FAILURE);
      }
  printf("the %s are right\n", what);
}

int main(void) {
  for (int p = 0; p < PLANES; p++)
    for (int y = 0; y < ROWS; y++)
      for (int x = 0; x < COLUMNS; x++) planes[p][y][x] = tone(p, y, x);

  int64_t shape[] = {PLANES, ROWS, COLUMNS}, strides[] = {ROWS * PITCH, PITCH, 1};
  DLTensor tensor = {
      .data = planes,
      .device = {kDLCPU, 0},
      .ndim = 3,
      .dtype = {kDLComplex, 64, 1},
      .shape = shape,
      .strides = strides,
  };
  dlfft_operand batch = dlfft_bare(&tensor);
  const int axes[] = {-2, -1};
  dlfft_options options = DLFFT_OPTIONS_INIT;
  options.norm = DLFFT_NORM_FORWARD; /* so that a tone's peak is 1 */

  check(dlfft_forward(batch, batch, axes, 2, &options));
  expect("peaks", peak);
  check(dlfft_inverse(batch, batch, axes, 2, &options));
  expect("tones", tone);
  return EXIT_SUCCESS;
}
