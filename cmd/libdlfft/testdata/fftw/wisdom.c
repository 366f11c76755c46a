// Our own wisdom, in each of its forms.
#define _GNU_SOURCE
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../runner.h"
#include "support.h"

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

TEST(damaged_wisdom_of_fftws_is_refused) {
  const char *texts[] = {"(", "()", "(fftw-", "(fftw-3.3.10 fftwf_wisdom #x1 #x2 #x3 #x4)", "(dlfft-1 fftw_wisdom (a (b)))+",
                         "(fftw-3.3.10 fftw_wisdom #x1 #x2 #x3 #x4 (fftw_dft_nop_register 0 #x1))"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) CHECK(!fftw_import_wisdom_from_string(texts[i]));
  CHECK(!strstr(fftw_export_wisdom_to_string(), "(fftw-"));
}

TEST(patience_is_remembered) {
  fftw_set_timelimit(0.05);
  CHECK(plans(FFTW_PATIENT));
  char *text = fftw_export_wisdom_to_string();
  CHECK(forgets() && fftw_import_wisdom_from_string(text) && plans(FFTW_WISDOM_ONLY | FFTW_PATIENT));
}

static bool plans_cosines(unsigned flags) {
  fftw_plan plan = fftw_plan_r2r_2d(40, 48, *x, *x, FFTW_REDFT10, FFTW_RODFT10, flags);
  fftw_destroy_plan(plan);
  return plan;
}

TEST(patience_measures_cosines_too) {
  fftw_set_timelimit(0.05);
  CHECK(plans_cosines(FFTW_PATIENT));
  char *measurements = strstr(fftw_export_wisdom_to_string(), "dlfft measurements");
  fftw_forget_wisdom();
  CHECK(!plans_cosines(FFTW_WISDOM_ONLY));
  CHECK(fftw_import_wisdom_from_string(measurements) && plans_cosines(FFTW_WISDOM_ONLY | FFTW_PATIENT));
}

// As an export was before it had notes.
TEST(measurements_alone_are_wisdom) {
  fftw_set_timelimit(0.05);
  CHECK(plans(FFTW_PATIENT));
  char *measurements = strstr(fftw_export_wisdom_to_string(), "dlfft measurements");
  CHECK(forgets() && fftw_import_wisdom_from_string(measurements));
  CHECK(plans(FFTW_WISDOM_ONLY | FFTW_PATIENT) && plans(FFTW_WISDOM_ONLY | FFTW_ESTIMATE));
}

TEST(measurements_survive_a_process_that_has_no_runtime) {
  const char *path = name_of(tmpfile());
  fftw_set_timelimit(0.05);
  if (in_child()) {
    CHECK(plans(FFTW_PATIENT) && fftw_export_wisdom_to_filename(path));
    return;
  }
  if (in_child()) {
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) == 0 && !plans(FFTW_ESTIMATE));
    CHECK(fftw_import_wisdom_from_filename(path) && fftw_export_wisdom_to_filename(path));
    return;
  }
  CHECK(fftw_import_wisdom_from_filename(path) && strstr(fftw_export_wisdom_to_string(), "problem complex double"));
}

TEST(measurements_of_the_first_version_survive_with_or_without_a_runtime) {
  const char *old = "dlfft measurements 1\ncpu Other family 1 model 1 level avx2 l1 1 l2 1\nproblem complex double\n"
                    "axis 8 src 1 dst 1 operand 0\nchoose step 2 axis 0 tile = 4\nend\n";
  const char *path = name_of(tmpfile());
  if (in_child()) {
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) == 0 && !plans(FFTW_ESTIMATE));
    CHECK(fftw_import_wisdom_from_string(old) && fftw_export_wisdom_to_filename(path));
    return;
  }
  CHECK(fftw_import_wisdom_from_filename(path));
  const char *text = fftw_export_wisdom_to_string();
  CHECK(strstr(text, "dlfft measurements 2") && strstr(text, "choose forward axis 0 tile = 4"));
}

TEST(an_export_serves_as_a_file_of_measurements) {
  fftw_set_timelimit(0.05);
  if (getenv("DLFFT_MEASUREMENTS")) {  // the second run
    CHECK(plans(FFTW_WISDOM_ONLY | FFTW_PATIENT));
    return;
  }
  const char *path = name_of(tmpfile());
  CHECK(fftw_import_wisdom_from_string("(fftw-3.3.10 fftw_wisdom #x1 #x2 #x3 #x4)"));
  CHECK(plans(FFTW_PATIENT) && fftw_export_wisdom_to_filename(path));
  setenv("DLFFT_MEASUREMENTS", path, 1);
  if (!any_check_failed()) CHECK(execl("/proc/self/exe", "check", __func__, NULL) == 0);
}
