// A plan is a handle of dlfft's, with all that it takes to make that again in a forked child.
#include "shared.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

// How long dlfft times other recipes. The first is too short for a trial, so
// FFTW_MEASURE only records the planner's own choices, for FFTW_WISDOM_ONLY to find.
static const double measure_seconds = 1e-9, patient_seconds = 1, exhaustive_seconds = 10;

// A plan of the real FFTW starts with an address on the heap, so never with that of this.
static const char our_mark;

typedef struct {
  const char *mark;
  _Atomic uint64_t id;
  _Atomic pid_t made_in;
  atomic_long owners;
  request request;
  int workers;
  dlfft_layout layout;
  dlfft_axis axes[];  // and then the kinds
} plan;

bool is_foreign(const void *p) { return p && ((const plan *)p)->mark != &our_mark; }

static double budget_for(const request *r) {
  if (r->flags & FFTW_ESTIMATE) return 0;
  double seconds = r->flags & FFTW_EXHAUSTIVE ? exhaustive_seconds : r->flags & FFTW_PATIENT ? patient_seconds : 0;
  double limit = r->precision->time_limit;
  return fmax(measure_seconds, limit >= 0 ? fmin(seconds, limit) : seconds);
}

static dlfft_status create(const plan *p, dlfft_plan *handle, double budget, bool needs_wisdom) {
  dlfft_options options = DLFFT_OPTIONS_INIT;
  options.memory_limit = INT64_MAX;
  options.norm = DLFFT_NORM_NONE;
  options.workers = p->workers;
  options.measure_seconds = budget;
  dlfft_layout layout = p->layout;
  if (needs_wisdom) layout.flags |= DLFFT_LAYOUT_IF_MEASURED;
  return dlfft.plan_create_strided(handle, &layout, &options);
}

static void print_job(FILE *file, const request *r) {
  static const char *const names[] = {[COMPLEX] = "forward", [R2C] = "r2c", [C2R] = "c2r", [R2R] = "r2r"};
  fprintf(file, "%s %s%s", r->precision->prefix, r->is_split ? "split " : "", r->is_backward ? "backward" : names[r->job]);
}

static void print_lengths(FILE *file, const char *before, const dlfft_axis *axes, int count, bool omits_ones) {
  for (int i = 0; i < count; i++) {
    if (omits_ones && axes[i].length == 1) continue;
    fprintf(file, "%s%" PRId64, before, axes[i].length);
    before = "x";
  }
}

static void print_summary(FILE *file, const plan *p) {
  print_job(file, &p->request);
  print_lengths(file, " ", p->layout.axes, p->layout.naxes, false);
  if (p->layout.naxes == 0) fputs(" of rank 0", file);
  print_lengths(file, ", batch ", p->layout.batch, p->layout.nbatch, true);
  fprintf(file, ", %s place, %d thread%s", p->layout.flags & DLFFT_LAYOUT_IN_PLACE ? "in" : "out of", p->workers,
          p->workers == 1 ? "" : "s");
}

// A line goes out in one write, so that those of several processes do not mix.
static void log_plan(const request *r, const plan *p, const char *refusal, double milliseconds) {
  char line[4096] = "";
  FILE *text = is_logging() ? fmemopen(line, sizeof line - 1, "w") : NULL;
  if (!text) return;
  if (p) {
    print_summary(text, p);
  } else {
    print_job(text, r);
  }
  if (refusal) {
    fprintf(text, ": no plan: %s", refusal);
  } else {
    fprintf(text, ": planned in %.3f ms", milliseconds);
  }
  fclose(text);
  fprintf(stderr, "dlfft: %s\n", line);
}

void *refuse_plan(const request *r, const char *reason) {
  log_plan(r, NULL, reason, 0);
  return NULL;
}

static double now_in_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static dlfft_layout layout_of(const request *r, const dlfft_axis *axes, int rank, int batch_rank, const int *kinds) {
  const arrays *a = &r->arrays;
  bool is_in_place = a->in == a->out || (a->in_imag && a->in_imag == a->out_imag);
  return (dlfft_layout){
      .size = sizeof(dlfft_layout),
      .axes = axes,
      .naxes = rank,
      .batch = axes + rank,
      .nbatch = batch_rank,
      .kinds = kinds,
      .dst_dtype = r->job == COMPLEX || r->job == R2C ? r->precision->complex : r->precision->real,
      .src_dtype = r->job == COMPLEX || r->job == C2R ? r->precision->complex : r->precision->real,
      .flags = (r->is_backward ? DLFFT_LAYOUT_INVERSE : 0) | (is_in_place ? DLFFT_LAYOUT_IN_PLACE : 0) |
               (r->is_split ? DLFFT_LAYOUT_SPLIT : 0),
  };
}

void *make_plan(const request *r, const dlfft_axis *axes, int rank, int batch_rank, const int *kinds) {
  double start = now_in_milliseconds();
  if (!load_library()) return NULL;
  size_t axis_bytes = (rank + batch_rank) * sizeof *axes, kind_bytes = kinds ? rank * sizeof *kinds : 0;
  plan *p = malloc(sizeof *p + axis_bytes + kind_bytes);
  if (!p) return refuse_plan(r, "out of memory");
  *p = (plan){.mark = &our_mark, .made_in = getpid(), .owners = 1, .request = *r, .workers = r->precision->threads};
  memcpy(p->axes, axes, axis_bytes);
  if (kinds) kinds = memcpy(p->axes + rank + batch_rank, kinds, kind_bytes);
  p->layout = layout_of(r, p->axes, rank, batch_rank, kinds);

  dlfft_plan handle;
  double budget = budget_for(r);
  if (create(p, &handle, budget, budget > 0 && r->flags & FFTW_WISDOM_ONLY) != DLFFT_OK) {
    log_plan(r, p, dlfft.last_error(), 0);
    free(p);
    return NULL;
  }
  p->id = handle.id;
  log_plan(r, p, NULL, now_in_milliseconds() - start);
  return p;
}

// Replaces a handle that a fork has ended. Threads may race, since a lock could be held at the next fork.
static dlfft_plan revive(plan *p, dlfft_plan stale) {
  dlfft_plan fresh;
  if (create(p, &fresh, 0, false) != DLFFT_OK) give_up(dlfft.last_error());
  if (atomic_compare_exchange_strong(&p->id, &stale.id, fresh.id)) {
    p->made_in = getpid();
  } else {
    dlfft.plan_release(fresh);
  }
  return (dlfft_plan){p->id};
}

static plan *required(const void *p) {
  if (!p) give_up("it is NULL; DLFFT_FFTW_LOG=1 shows why a plan was not made");
  return (plan *)p;
}

static void run(plan *p, const arrays *a) {
  dlfft_plan handle = {p->id};
  dlfft_status status = dlfft.plan_run_split(handle, a->out, a->out_imag, a->in, a->in_imag);
  if (status == DLFFT_ERROR_FORKED) status = dlfft.plan_run_split(revive(p, handle), a->out, a->out_imag, a->in, a->in_imag);
  if (status != DLFFT_OK) give_up(dlfft.last_error());
}

void execute_plan(void *p) { run(p, &required(p)->request.arrays); }

void execute_on(void *p, void *in, void *out) { run(required(p), &(arrays){.in = in, .out = out}); }

// A split transform is always forward, which is backward with the parts exchanged.
void execute_split(void *p, arrays a) {
  run(p, required(p)->request.is_backward ? &(arrays){a.in_imag, a.in, a.out_imag, a.out} : &a);
}

void *share_plan(void *p) {
  if (p) ((plan *)p)->owners++;
  return p;
}

void release_plan(void *released) {
  plan *p = released;
  if (!p || --p->owners > 0) return;
  if (p->made_in == getpid()) dlfft.plan_release((dlfft_plan){p->id});  // a child would start a runtime for nothing
  free(p);
}

char *describe_plan(void *described) {
  plan *p = required(described);
  const char *recipe = "";
  dlfft_plan handle = {p->id};
  if (dlfft.plan_explain(&recipe, handle) == DLFFT_ERROR_FORKED) dlfft.plan_explain(&recipe, revive(p, handle));
  char *text = NULL;
  size_t length;
  FILE *file = open_memstream(&text, &length);
  if (!file) return NULL;
  fputs("(dlfft: ", file);
  print_summary(file, p);
  fprintf(file, "\n%s)", recipe);
  fclose(file);
  return text;
}

double plan_work(const void *counted) {
  const plan *p = required(counted);
  double points = 1, items = 1;
  for (int i = 0; i < p->layout.naxes; i++) points *= p->layout.axes[i].length;
  for (int i = 0; i < p->layout.nbatch; i++) items *= p->layout.batch[i].length;
  return items * points * log2(points) / (p->request.job == COMPLEX ? 1 : 2);
}
