/*
 * Finds the pitch of a tone, through FFTW's interface. Nothing here names dlfft.
 *
 *   cc -std=c99 pitch.c $(pkg-config --cflags --libs dlfft_fftw3) -lm
 */
#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 44100, PITCH = 440 }; /* one second, so a bin is a hertz */

int main(void) {
  double *samples = fftw_alloc_real(RATE);
  fftw_complex *bins = fftw_alloc_complex(RATE / 2 + 1);
  fftw_plan plan = samples && bins ? fftw_plan_dft_r2c_1d(RATE, samples, bins, FFTW_MEASURE) : NULL;
  if (!plan) return EXIT_FAILURE;

  for (int i = 0; i < RATE; i++) samples[i] = sin(2 * acos(-1) * PITCH * i / RATE);
  fftw_execute(plan);
  int loudest = 0;
  for (int k = 1; k <= RATE / 2; k++) {
    if (cabs(bins[k]) > cabs(bins[loudest])) loudest = k;
  }
  printf("the pitch is %d Hz\n", loudest);

  fftw_destroy_plan(plan);
  fftw_free(bins);
  fftw_free(samples);
  return loudest == PITCH ? EXIT_SUCCESS : EXIT_FAILURE;
}
