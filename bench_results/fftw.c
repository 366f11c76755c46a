// Times libdlfft_fftw3 beside FFTW, through the same calls: FFTW_MEASURE, one thread. See remake.sh.
//
//   fftw LIBRARY JOB CASE...
//   fftw LIBRARY sweep SEED COUNT
//
// The jobs are listed below. A CASE is a batch and its sides, such as 16x64x64; the word double changes the
// precision of those after it. A sweep draws jobs, cases and precisions at random, and ends with the worst.
//
// The library hands some problems to FFTW, unless this program was linked with it. Nearly all of the time
// goes to FFTW's planner, so if WISDOM names a folder, FFTW's wisdom is kept there for the next run.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fftw3.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DLFFT, FFTW, ROUNDS = 9, MOST_AXES = 4 };

typedef enum { COMPLEX, R2C, C2R, R2R } family;

typedef struct {
  const char *name;
  family family;
  bool is_in_place, is_split, has_batch_innermost, transposes;
  fftw_r2r_kind kind;
} job;

static const job jobs[] = {
    {"complex", COMPLEX, .is_in_place = true},
    {"apart", COMPLEX, .is_in_place = false},
    {"columns", COMPLEX, .has_batch_innermost = true},
    {"split", COMPLEX, .is_split = true},
    {"r2c", R2C, .is_split = false},
    {"c2r", C2R, .is_split = false},
    {"split-r2c", R2C, .is_split = true},
    {"split-c2r", C2R, .is_split = true},
    {"r2c-columns", R2C, .has_batch_innermost = true},
    {"transpose", R2R, .transposes = true},
    {"transpose-in", R2R, .transposes = true, .is_in_place = true},
    {"transpose-c", COMPLEX, .transposes = true},
    {"r2hc", R2R, .kind = FFTW_R2HC},
    {"hc2r", R2R, .kind = FFTW_HC2R},
    {"dht", R2R, .kind = FFTW_DHT},
    {"dct1", R2R, .kind = FFTW_REDFT00},
    {"dct2", R2R, .kind = FFTW_REDFT10},
    {"dct3", R2R, .kind = FFTW_REDFT01},
    {"dct4", R2R, .kind = FFTW_REDFT11},
    {"dst1", R2R, .kind = FFTW_RODFT00},
};
enum { JOBS = sizeof jobs / sizeof *jobs };

typedef struct {
  const job *job;
  bool is_double;
  int rank, n[MOST_AXES];  // the batch, and then the sides

  bool is_kept;  // by dlfft
  double seconds[2], planning[2];
  double ratio;  // the median of FFTW's time over ours, in rounds that alternate
} trial;

static void *ours, *theirs[2];  // FFTW has a library for each precision

static void die(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  exit(1);
}

// The precisions differ only in what their pointers point to.
static void *find(int library, bool is_double, const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "fftw%s_%s", is_double ? "" : "f", name);
  void *found = dlsym(library == DLFFT ? ours : theirs[is_double], symbol);
  if (!found) die(dlerror());
  return found;
}

#define CALL(library, is_double, name) ((__typeof__(&fftw_##name))find(library, is_double, #name))

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static void lay_out(const trial *t, fftw_iodim *dims) {
  const job *j = t->job;
  int first = j->has_batch_innermost ? t->n[0] : 1;
  int in_stride = first, out_stride = first;
  for (int i = t->rank; i >= 0; i--) {
    int n = t->n[i];
    dims[i] = (fftw_iodim){n, in_stride, out_stride};
    in_stride *= i == t->rank && j->family == C2R ? n / 2 + 1 : n;
    out_stride *= i == t->rank && j->family == R2C ? n / 2 + 1 : n;
  }
  if (j->has_batch_innermost) dims[0] = (fftw_iodim){t->n[0], 1, 1};
  if (j->transposes) {
    if (t->rank != 2) die("a transposition has two sides");
    dims[1].os = 1;
    dims[2].os = t->n[1];
  }
}

// Each array has two halves of that many bytes, which are the parts if it is split.
static fftw_plan plan(int library, const trial *t, void *in, void *out, size_t half) {
#define PLAN(planner, ...) CALL(library, t->is_double, plan_guru_##planner)(rank, dims + 1, t->rank + 1 - rank, dims, __VA_ARGS__, FFTW_MEASURE)
  fftw_iodim dims[MOST_AXES];
  lay_out(t, dims);
  const job *j = t->job;
  const fftw_r2r_kind kinds[] = {j->kind, j->kind, j->kind};
  int rank = j->transposes ? 0 : t->rank;
  if (j->is_in_place) out = in;
  switch (j->family) {
    case COMPLEX: return j->is_split ? PLAN(split_dft, in, in + half, out, out + half) : PLAN(dft, in, out, FFTW_FORWARD);
    case R2C: return j->is_split ? PLAN(split_dft_r2c, in, out, out + half) : PLAN(dft_r2c, in, out);
    case C2R: return j->is_split ? PLAN(split_dft_c2r, in, in + half, out) : PLAN(dft_c2r, in, out);
    default: return PLAN(r2r, in, out, kinds);
  }
}

static int compare(double a, double b) { return (a > b) - (a < b); }

static int by_value(const void *a, const void *b) { return compare(*(const double *)a, *(const double *)b); }

static double median(double *values) {
  qsort(values, ROUNDS, sizeof *values, by_value);
  return values[ROUNDS / 2];
}

static double seconds_per_call(int library, const trial *t, fftw_plan p, long calls) {
  void (*execute)(fftw_plan) = CALL(library, t->is_double, execute);
  double start = now();
  for (long i = 0; i < calls; i++) execute(p);
  return (now() - start) / calls;
}

static size_t points_of(const trial *t) {
  size_t points = 1;
  for (int i = 0; i <= t->rank; i++) points *= t->n[i];
  return points;
}

static void *random_reals(size_t count, bool is_double) {
  void *data = malloc(count * sizeof(double));
  unsigned short state[3] = {0};
  for (size_t i = 0; data && i < count; i++) {
    double value = erand48(state) - 0.5;
    if (is_double) ((double *)data)[i] = value;
    if (!is_double) ((float *)data)[i] = value;
  }
  return data;
}

static void run(trial *t, double round_seconds) {
  // A short call is replayed once it has been made some times.
  const double short_call = 100e-6;
  const long calls_until_replay = 130;

  size_t half = points_of(t) * (t->is_double ? sizeof(double) : sizeof(float));
  void *data = random_reals(2 * points_of(t), t->is_double);
  void *in = CALL(DLFFT, t->is_double, malloc)(2 * half);
  void *out = CALL(DLFFT, t->is_double, malloc)(2 * half);
  if (!data || !in || !out) die("out of memory");

  fftw_plan plans[2];
  for (int library = DLFFT; library <= FFTW; library++) {
    double start = now();
    plans[library] = plan(library, t, in, out, half);
    t->planning[library] = now() - start;
    if (!plans[library]) die("no plan");
  }
  char *description = CALL(DLFFT, t->is_double, sprint_plan)(plans[DLFFT]);
  t->is_kept = strstr(description, "(dlfft") == description;
  free(description);

  memcpy(in, data, 2 * half);
  seconds_per_call(DLFFT, t, plans[DLFFT], 1);
  double estimate = seconds_per_call(DLFFT, t, plans[DLFFT], 1);
  if (estimate < short_call) {
    seconds_per_call(DLFFT, t, plans[DLFFT], calls_until_replay);
    estimate = seconds_per_call(DLFFT, t, plans[DLFFT], 10);
  }
  long calls = ceil(round_seconds / estimate);
  double times[2][ROUNDS], ratios[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    for (int library = DLFFT; library <= FFTW; library++) {
      memcpy(in, data, 2 * half);
      times[library][round] = seconds_per_call(library, t, plans[library], calls);
    }
    ratios[round] = times[FFTW][round] / times[DLFFT][round];
  }
  t->ratio = median(ratios);
  for (int library = DLFFT; library <= FFTW; library++) {
    t->seconds[library] = median(times[library]);
    CALL(library, t->is_double, destroy_plan)(plans[library]);
  }
  free(data);
  free(in);
  free(out);
}

static const double long_round = 0.005, short_round = 0.0003;

static void print_heading(const char *title) {
  printf("%s, against %s. Times are of execution in us and of planning in ms.\n", title, (char *)find(FFTW, false, "version"));
  printf("%-34s %-5s %11s %11s %7s %10s %10s\n", "case", "on", "dlfft", "FFTW", "ratio", "dlfft", "FFTW");
}

static void print_row(const trial *t) {
  char sides[64];
  int length = sprintf(sides, "%d", t->n[0]);
  for (int i = 1; i <= t->rank; i++) length += sprintf(sides + length, "x%d", t->n[i]);
  printf("%-12s %-14s %-6s %-5s %11.3f %11.3f %6.2fx %10.2f %10.2f\n", t->job->name, sides, t->is_double ? "double" : "single",
         t->is_kept ? "dlfft" : "FFTW", t->seconds[DLFFT] * 1e6, t->seconds[FFTW] * 1e6, t->ratio, t->planning[DLFFT] * 1e3,
         t->planning[FFTW] * 1e3);
  fflush(stdout);
}

static void run_cases(const char *name, char **cases) {
  trial t = {.job = jobs};
  while (strcmp(t.job->name, name) != 0) {
    if (++t.job == jobs + JOBS) die("there is no such job");
  }
  print_heading(name);
  double logs = 0, worst = INFINITY;
  int count = 0;
  for (; *cases; cases++) {
    if (strcmp(*cases, "double") == 0) {
      t.is_double = true;
      continue;
    }
    t.rank = sscanf(*cases, "%dx%dx%dx%d", t.n, t.n + 1, t.n + 2, t.n + 3) - 1;
    if (t.rank < 1) die("a case is a batch and its sides, such as 1x1024");
    run(&t, long_round);
    print_row(&t);
    logs += log(t.ratio);
    worst = fmin(worst, t.ratio);
    count++;
  }
  printf("geometric mean %.2fx, worst %.2fx\n\n", exp(logs / count), worst);
}

static int log_uniform(double least, double most) { return least * pow(most / least, drand48()); }

static bool is_smooth(int n) {
  for (int factor = 2; factor <= 7; factor++) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

// Two in five are powers of two, as many have no factor above 7, and the rest are any number.
static int random_length(double most) {
  int n = log_uniform(2, fmax(most, 3));
  double sort = drand48();
  if (sort < 0.4) return 1 << (int)round(log2(n));
  while (sort < 0.8 && !is_smooth(n)) n++;
  return n;
}

static trial random_trial(void) {
  const double most_points = 1 << 17;
  trial t = {.job = &jobs[lrand48() % JOBS]};
  if (t.job->family == R2R) t.job = &jobs[lrand48() % JOBS];  // or the many kinds would crowd out the rest
  t.is_double = lrand48() % 2;
  t.rank = t.job->transposes ? 2 : (int[]){1, 1, 1, 1, 2, 2, 3}[lrand48() % 7];
  t.n[0] = 1;
  for (int i = 1; i <= t.rank; i++) t.n[i] = random_length(pow(most_points, 1.0 / t.rank));
  bool is_batch = t.job->has_batch_innermost || lrand48() % 2;
  if (is_batch) t.n[0] = log_uniform(2, fmax(3, most_points / points_of(&t)));
  return t;
}

// A plan may take 10% and 10 ns longer than FFTW's. Above 1, it does not.
static double margin(const trial *t) { return 1.1 * t->ratio + 10e-9 / t->seconds[DLFFT]; }

static int by_margin(const void *a, const void *b) { return compare(margin(a), margin(b)); }

static void sweep(long seed, int count) {
  enum { SHOWN = 8 };
  trial *trials = calloc(count, sizeof *trials);
  if (!trials) die("out of memory");
  srand48(seed);
  print_heading("sweep");
  double kept_logs = 0;
  int kept = 0, slower = 0;
  for (trial *t = trials; t < trials + count; t++) {
    *t = random_trial();
    run(t, short_round);
    if (margin(t) < 1) run(t, 3 * short_round);  // once more, in case that was noise
    print_row(t);
    kept += t->is_kept;
    kept_logs += t->is_kept ? log(t->ratio) : 0;
    slower += margin(t) < 1;
  }
  printf("\nOf %d plans from seed %ld, dlfft kept %d, with a geometric mean of %.2fx.\n", count, seed, kept, exp(kept_logs / kept));
  printf("%d are slower than FFTW's by more than 10%% and 10 ns.\n", slower);
  print_heading("The worst");
  qsort(trials, count, sizeof *trials, by_margin);
  for (int i = 0; i < count && i < SHOWN; i++) print_row(&trials[i]);
  free(trials);
}

static void *open_library(const char *name) {
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!library) die(dlerror());
  return library;
}

// With a file's name, FFTW's import and its export have one signature.
static void on_wisdom(const char *function) {
  const char *folder = getenv("WISDOM");
  for (int is_double = 0; folder && is_double <= 1; is_double++) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, is_double ? "double" : "single");
    ((int (*)(const char *))find(FFTW, is_double, function))(path);
  }
}

int main(int argc, char **argv) {
  bool is_sweep = argc == 5 && strcmp(argv[2], "sweep") == 0;
  if (argc < 4) die("usage: fftw LIBRARY JOB CASE..., or fftw LIBRARY sweep SEED COUNT");
  ours = open_library(argv[1]);
  theirs[0] = open_library("libfftw3f.so.3");
  theirs[1] = open_library("libfftw3.so.3");
  on_wisdom("import_wisdom_from_filename");
  if (is_sweep) {
    sweep(atol(argv[3]), atoi(argv[4]));
  } else {
    run_cases(argv[2], argv + 3);
  }
  on_wisdom("export_wisdom_to_filename");
}
