// Where dlfft's runtime cannot start, FFTW runs the plans, and the log says so.
#define _GNU_SOURCE
#include <linux/capability.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../runner.h"
#include "../support.h"

enum { N = 10240, MIB = 1 << 20 };

static void set_limit(int resource, rlim_t most) { CHECK(setrlimit(resource, &(struct rlimit){most, most}) == 0); }

static FILE *log_file;
static int errors;

static void start_log(void) {
  setenv("DLFFT_FFTW_LOG", "1", 1);
  log_file = tmpfile();
  errors = dup(STDERR_FILENO);
  dup2(fileno(log_file), STDERR_FILENO);
}

static int handovers_logged(void) {
  dup2(errors, STDERR_FILENO);
  char *text = text_of(name_of(log_file));
  fputs(text, stderr);
  int count = 0;
  for (const char *found = text; (found = strstr(found, ": left to FFTW: ")); found++) count++;
  return count;
}

static void check_that_fftw_plans(void) {
  fftw_complex *x = fftw_alloc_complex(N);
  start_log();
  CHECK(works(fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_ESTIMATE), x, N, 7));
  CHECK(handovers_logged() == is_in_front_of_fftw());
  char *wisdom = fftw_export_wisdom_to_string();
  fftw_forget_wisdom();
  CHECK(fftw_import_wisdom_from_string(wisdom) && fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_WISDOM_ONLY));
}

TEST(under_a_limit_on_address_space) {
  set_limit(RLIMIT_AS, 1500000L * 1024);
  check_that_fftw_plans();
}

TEST(the_program_keeps_its_address_space) {
  set_limit(RLIMIT_AS, 3000L * MIB);
  check_that_fftw_plans();
  CHECK(mmap(NULL, 2500L * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

TEST(under_a_limit_on_data) {
  set_limit(RLIMIT_DATA, 32 * MIB);
  check_that_fftw_plans();
}

TEST(with_memory_locked_and_no_privilege) {
  struct __user_cap_data_struct none[2] = {{0}};
  CHECK(syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, none) == 0);
  struct rlimit locked;
  CHECK(getrlimit(RLIMIT_MEMLOCK, &locked) == 0);
  set_limit(RLIMIT_MEMLOCK, locked.rlim_max < 64 * MIB ? locked.rlim_max : 64 * MIB);
  CHECK(mlockall(MCL_FUTURE) == 0);
  check_that_fftw_plans();
  CHECK(status_of("VmLck:") < 4096);  // KiB, and less than the library would take
}

TEST(wisdom_from_a_run_without_the_limit_gives_a_plan) {
  fftw_complex *x = fftw_alloc_complex(N);
  const char *path = name_of(tmpfile());
  if (in_child()) {
    CHECK(fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_ESTIMATE) && fftw_export_wisdom_to_filename(path));
    return;
  }
  set_limit(RLIMIT_AS, 1000L * MIB);
  CHECK(fftw_import_wisdom_from_filename(path));
  CHECK(works(fftw_plan_dft_1d(N, x, x, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_WISDOM_ONLY), x, N, 7));
}

enum { JOBS = 6, REALS = 2 * N + 2 };

static fftw_plan plan_job(int job, double *in, double *out) {
  const fftw_iodim line = {N, 1, 1};
  switch (job) {
    case 0: return fftw_plan_dft_1d(N, (fftw_complex *)in, (fftw_complex *)out, FFTW_FORWARD, FFTW_ESTIMATE);
    case 1: return fftw_plan_dft_2d(N / 64, 64, (fftw_complex *)in, (fftw_complex *)out, FFTW_BACKWARD, FFTW_MEASURE);
    case 2: return fftw_plan_dft_r2c_1d(N, in, (fftw_complex *)out, FFTW_ESTIMATE);
    case 3: return fftw_plan_dft_c2r_1d(N, (fftw_complex *)in, out, FFTW_ESTIMATE);
    case 4: return fftw_plan_r2r_1d(N, in, out, FFTW_RODFT01, FFTW_ESTIMATE);
    default: return fftw_plan_guru_split_dft(1, &line, 0, NULL, in, in + N, out, out + N, FFTW_ESTIMATE);
  }
}

static void run_on_noise(fftw_plan plan, double *in, double *out) {
  srand48(1);
  for (int i = 0; i < REALS; i++) in[i] = drand48() - 0.5;
  memset(out, 0, REALS * sizeof *out);
  fftw_execute(plan);
}

TEST(in_a_child_that_cannot_load_a_runtime) {
  static double want[JOBS][REALS];
  double *in = fftw_alloc_real(REALS), *out = fftw_alloc_real(REALS);
  fftw_plan plans[JOBS];
  for (int job = 0; job < JOBS; job++) {
    plans[job] = plan_job(job, in, out);
    CHECK(is_dlffts(plans[job]) == is_in_front_of_fftw());
    run_on_noise(plans[job], in, out);
    memcpy(want[job], out, sizeof want[job]);
  }
  fftw_complex *x = fftw_alloc_complex(N);
  fftw_plan for_new_arrays = fftw_plan_dft_1d(N, (fftw_complex *)in, (fftw_complex *)in, FFTW_FORWARD, FFTW_UNALIGNED | FFTW_ESTIMATE);
  if (!in_child()) return;

  set_limit(RLIMIT_FSIZE, MIB);  // too little for a copy of the library
  start_log();
  for (int i = 0; i < 2 * JOBS; i++) {
    run_on_noise(plans[i % JOBS], in, out);
    double error = 0;
    for (int k = 0; k < REALS; k++) error += fabs(out[k] - want[i % JOBS][k]);
    CHECK(error / REALS < 1e-12);
  }
  CHECK(handovers_logged() == (is_in_front_of_fftw() ? JOBS : 0));  // FFTW planned each once
  CHECK(works(for_new_arrays, x, N, 3) && works(for_new_arrays, (fftw_complex *)(out + 1), N, 5));
  if (is_in_front_of_fftw()) CHECK(works(plans[0], x, N, 3));  // in place, as only a plan of ours allows
  CHECK(fftw_sprint_plan(plans[0]));
  for (int job = 0; job < JOBS; job++) fftw_destroy_plan(plans[job]);
  check_that_fftw_plans();
}
