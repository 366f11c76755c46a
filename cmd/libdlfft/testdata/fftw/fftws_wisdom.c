// Wisdom behaves as FFTW's, and none of FFTW's own is lost. These run on FFTW, under LD_PRELOAD, and linked with us alone.
#define _GNU_SOURCE
#include "../runner.h"
#include "support.h"

// One length is small enough for FFTW to keep under LD_PRELOAD, and one is not.
enum { SHORT = 16, LONG = 8192 };

static const unsigned known = FFTW_ESTIMATE | FFTW_WISDOM_ONLY;

static fftw_complex *x;
static void *fftw;

static void open_fftw(void) {
  fftw = dlopen("libfftw3.so.3", RTLD_NOW | RTLD_DEEPBIND);
  x = fftw_alloc_complex(4 * LONG);
}

static const char *file_of_fftws(int n) {
  const char *path = name_of(tmpfile());
  CHECK(THEIRS(fftw_plan_dft_1d)(n, x, x, FFTW_FORWARD, FFTW_ESTIMATE) && THEIRS(fftw_export_wisdom_to_filename)(path));
  THEIRS(fftw_forget_wisdom)();
  return path;
}

static bool fftw_finds(const char *path, int n) {
  THEIRS(fftw_forget_wisdom)();
  return THEIRS(fftw_import_wisdom_from_filename)(path) && THEIRS(fftw_plan_dft_1d)(n, x, x, FFTW_FORWARD, known);
}

static fftw_plan line(int n, unsigned flags) { return fftw_plan_dft_1d(n, x, x, FFTW_FORWARD, flags); }

TEST(two_files_are_merged) {
  open_fftw();
  const char *first = file_of_fftws(SHORT), *second = file_of_fftws(LONG), *both = name_of(tmpfile());
  CHECK(!fftw_finds(first, LONG) && !fftw_finds(second, SHORT));
  fftw_forget_wisdom();
  CHECK(fftw_import_wisdom_from_filename(first) && fftw_import_wisdom_from_filename(second));
  CHECK(fftw_export_wisdom_to_filename(both) && fftw_import_wisdom_from_filename(both));
  CHECK(strlen(fftw_export_wisdom_to_string()) == strlen(text_of(both)));  // nothing is there twice
  CHECK(fftw_finds(both, SHORT) && fftw_finds(both, LONG));
}

TEST(a_file_that_is_read_and_written_back_serves_both) {
  open_fftw();
  const char *path = file_of_fftws(LONG);
  if (!fftw_import_wisdom_from_filename(path)) fftw_forget_wisdom();
  CHECK(line(3 * LONG / 4, FFTW_ESTIMATE) && fftw_export_wisdom_to_filename(path));
  fftw_forget_wisdom();
  CHECK(!line(LONG, known) && !line(3 * LONG / 4, known));
  CHECK(fftw_import_wisdom_from_filename(path) && line(3 * LONG / 4, known));
  CHECK(fftw_finds(path, LONG));
}

TEST(fftws_wisdom_is_enough_for_a_plan) {
  open_fftw();
  CHECK(fftw_import_wisdom_from_filename(file_of_fftws(LONG)));
  fftw_plan plan = line(LONG, known);
  CHECK(works(plan, x, LONG, 3) && (!is_in_front_of_fftw() || is_dlffts(plan)));
}

TEST(a_damaged_tail_does_not_cost_fftws_part) {
  open_fftw();
  const char *path = file_of_fftws(LONG);
  char *text;
  CHECK(asprintf(&text, "%sdlfft measurements 1\ncpu", text_of(path)) > 0);
  if (!fftw_import_wisdom_from_string(text)) fftw_forget_wisdom();
  CHECK(fftw_export_wisdom_to_filename(path) && fftw_finds(path, LONG));
}

static int read_char(void *place) {
  const char **text = place;
  return **text ? *(*text)++ : EOF;
}

TEST(a_callback_is_not_asked_for_what_follows) {
  open_fftw();
  char *text;
  CHECK(asprintf(&text, "%sdata of the program's", text_of(file_of_fftws(SHORT))) > 0);
  CHECK(fftw_import_wisdom(read_char, &text) && strstr(text, "data of the program's"));
}

static bool plans(int which, int n, unsigned flags) {
  double *r = (double *)x;
  const fftw_iodim transposed[] = {{n / 2, 2, 1}, {2, 1, n / 2}};
  switch (which) {
    case 0: return line(n, flags);
    case 1: return fftw_plan_dft_r2c_1d(2 * n, r, x + 2 * n, flags);
    case 2: return fftw_plan_r2r_1d(n, r, r, FFTW_REDFT10, flags);
    case 3: return fftw_plan_guru_r2r(0, NULL, 2, transposed, r, r + n, NULL, flags);
    default: return fftwf_plan_dft_1d(n, (fftwf_complex *)x, (fftwf_complex *)x, FFTW_BACKWARD, flags);
  }
}

TEST(an_estimate_needs_wisdom_too_and_leaves_some) {
  x = fftw_alloc_complex(4 * LONG);
  for (int which = 0; which < 5; which++) {
    for (int n = SHORT; n <= LONG; n *= LONG / SHORT) {
      fftw_forget_wisdom();
      fftwf_forget_wisdom();
      CHECK(!plans(which, n, known) && !plans(which, n, known));
      CHECK(plans(which, n, FFTW_ESTIMATE) && plans(which, n, known));
      CHECK(!plans(which, n - 2, known) && !plans(which, n, FFTW_MEASURE | FFTW_WISDOM_ONLY));
      char *doubles = fftw_export_wisdom_to_string(), *singles = fftwf_export_wisdom_to_string();
      fftw_forget_wisdom();
      fftwf_forget_wisdom();
      CHECK(!plans(which, n, known));
      CHECK(fftw_import_wisdom_from_string(doubles) && fftwf_import_wisdom_from_string(singles) && plans(which, n, known));
    }
  }
}
