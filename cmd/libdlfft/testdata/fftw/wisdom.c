// Wisdom: ours in each of its forms, and FFTW's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../runner.h"

static fftw_complex x[40 * 48];

static bool plans(unsigned flags) {
  fftw_plan plan = fftw_plan_dft_2d(40, 48, x, x, FFTW_FORWARD, flags);
  fftw_destroy_plan(plan);
  return plan;
}

static bool is_wise(void) { return plans(FFTW_WISDOM_ONLY); }

static bool forgets(void) {
  bool was_wise = is_wise();
  fftw_forget_wisdom();
  return was_wise && !is_wise();
}

static void write_char(char c, void *file) { fputc(c, file); }

static int read_char(void *file) { return fgetc(file); }

// The name of a file that goes when the process does.
static const char *name_of(FILE *file) {
  static char name[32];
  snprintf(name, sizeof name, "/proc/self/fd/%d", fileno(file));
  return name;
}

TEST(wisdom_comes_back_in_every_form) {
  CHECK(plans(FFTW_ESTIMATE) && !is_wise());
  CHECK(plans(FFTW_MEASURE) && !plans(FFTW_WISDOM_ONLY | FFTW_PATIENT));
  char *text = fftw_export_wisdom_to_string();
  FILE *file = tmpfile(), *named = tmpfile();
  fftw_export_wisdom_to_file(file);
  fftw_export_wisdom(write_char, file);
  rewind(file);
  CHECK(fftw_export_wisdom_to_filename(name_of(named)) && !fftw_export_wisdom_to_filename("/"));
  CHECK(forgets() && fftw_import_wisdom_from_string(text));
  CHECK(forgets() && fftw_import_wisdom_from_file(file));
  CHECK(forgets() && fftw_import_wisdom(read_char, file));
  CHECK(forgets() && fftw_import_wisdom_from_filename(name_of(named)));
  fftwf_forget_wisdom();
  CHECK(forgets());
  text[strlen(text) - strlen("end\n")] = 0;
  CHECK(!fftw_import_wisdom_from_string(text) && !fftw_import_wisdom_from_string("") && !is_wise());
  CHECK(!fftw_import_wisdom_from_filename("/") && !fftw_import_wisdom_from_filename("/dev/zero"));
}

TEST(patience_is_remembered) {
  fftw_set_timelimit(0.05);
  CHECK(plans(FFTW_PATIENT));
  char *text = fftw_export_wisdom_to_string();
  CHECK(forgets() && fftw_import_wisdom_from_string(text) && plans(FFTW_WISDOM_ONLY | FFTW_PATIENT));
}

TEST(fftws_wisdom_is_declined_and_survives) {
  void *fftw = dlopen("libfftw3.so.3", RTLD_NOW | RTLD_DEEPBIND);
#define THEIRS(name) (__extension__(__typeof__(&name)) dlsym(fftw, #name))
  const char *path = name_of(tmpfile());
  CHECK(THEIRS(fftw_plan_dft_1d)(16, x, x, FFTW_FORWARD, FFTW_MEASURE) && THEIRS(fftw_export_wisdom_to_filename)(path));
  THEIRS(fftw_forget_wisdom)();

  CHECK(!fftw_import_wisdom_from_filename(path) && plans(FFTW_MEASURE) && fftw_export_wisdom_to_filename(path));
  CHECK(forgets() && fftw_import_wisdom_from_filename(path) && is_wise());
  CHECK(THEIRS(fftw_import_wisdom_from_filename)(path) && THEIRS(fftw_plan_dft_1d)(16, x, x, FFTW_FORWARD, FFTW_WISDOM_ONLY));
}
