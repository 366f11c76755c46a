#define _GNU_SOURCE
#include <complex.h>
#include <math.h>

#include "support.h"

bool is_in_front_of_fftw(void) {
  const char *compiler = dlsym(RTLD_DEFAULT, "fftw_cc");
  return compiler && strcmp(compiler, "dlfft") == 0 && dlsym(RTLD_DEFAULT, "fftw_the_planner");
}

long status_of(const char *field) { return atol(strstr(text_of("/proc/self/status"), field) + strlen(field)); }

const char *name_of(FILE *file) {
  char *name;
  return asprintf(&name, "/proc/self/fd/%d", fileno(file)) < 0 ? NULL : name;
}

char *text_of(const char *path) {
  char *text = NULL;
  size_t room = 0;
  FILE *file = fopen(path, "r");
  bool has_text = getdelim(&text, &room, 0, file) > 0;
  fclose(file);
  return has_text ? text : "";
}

bool works_through(void (*execute)(fftw_plan, fftw_complex *, fftw_complex *), fftw_plan plan, fftw_complex *x, int n, int impulse) {
  if (!plan) return false;
  memset(x, 0, n * sizeof *x);
  x[impulse] = 1;
  execute(plan, x, x);
  bool right = true;
  for (long k = 0; k < n; k += 1 + n / 50) right &= cabs(x[k] - cexp(-2 * I * M_PI * (k * impulse % n) / n)) < 1e-13;
  return right;
}
