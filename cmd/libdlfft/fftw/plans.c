// A plan is a handle of dlfft's, with all that it takes to make that again in a forked child.
// A problem that FFTW serves better, or that dlfft cannot plan, gets a plan of FFTW's instead.
#include "shared.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

// How long dlfft times other recipes.
static const double budgets[] = {[PATIENT] = 1, [EXHAUSTIVE] = 10};

// Any saved measurement has had this long.
static const double least_budget = 1e-9;

const char our_mark;

typedef struct {
  const char *mark;
  _Atomic uint64_t id;
  _Atomic pid_t made_in;
  atomic_long owners;
  void *_Atomic substitute;  // a plan of FFTW's, once dlfft has failed to run this one
  problem problem;
  dlfft_axis axes[];  // and then the kinds
} plan;

static double budget_for(const request *r) {
  double seconds = budgets[rigour_of(r->flags)];
  double limit = r->precision->time_limit;
  return limit >= 0 ? fmin(seconds, limit) : seconds;
}

static int kind_of(fftw_r2r_kind kind) {
  static const int kinds[] = {
      [FFTW_REDFT00] = DLFFT_DCT1, [FFTW_REDFT10] = DLFFT_DCT2, [FFTW_REDFT01] = DLFFT_DCT3, [FFTW_REDFT11] = DLFFT_DCT4,
      [FFTW_RODFT00] = DLFFT_DST1, [FFTW_RODFT10] = DLFFT_DST2, [FFTW_RODFT01] = DLFFT_DST3, [FFTW_RODFT11] = DLFFT_DST4,
      [FFTW_DHT] = DLFFT_DHT,      [FFTW_R2HC] = DLFFT_R2HC,    [FFTW_HC2R] = DLFFT_HC2R,
  };
  return kinds[kind];
}

// After a failure, library_error says why.
static bool create(const problem *p, dlfft_plan *handle, double budget, unsigned more_flags) {
  const request *r = &p->request;
  int kinds[DLFFT_MAX_RANK];
  for (int i = 0; r->job == R2R && i < p->rank; i++) kinds[i] = kind_of(r->kinds[i]);
  const dlfft_layout layout = {
      .size = sizeof layout,
      .axes = p->axes,
      .naxes = p->rank,
      .batch = p->axes + p->rank,
      .nbatch = p->batch_rank,
      .kinds = r->job == R2R ? kinds : NULL,
      .dst_dtype = has_complex_output(r) ? r->precision->complex : r->precision->real,
      .src_dtype = has_complex_input(r) ? r->precision->complex : r->precision->real,
      .flags = (r->is_backward ? DLFFT_LAYOUT_INVERSE : 0) | (is_in_place(&r->arrays) ? DLFFT_LAYOUT_IN_PLACE : 0) |
               (r->is_split ? DLFFT_LAYOUT_SPLIT : 0) | more_flags,
  };
  dlfft_options options = DLFFT_OPTIONS_INIT;
  options.memory_limit = INT64_MAX;
  options.norm = DLFFT_NORM_NONE;
  options.workers = p->threads;
  options.measure_seconds = budget;
  return load_library() && dlfft.plan_create_strided(handle, &layout, &options) == DLFFT_OK;
}

static bool is_measured(const problem *p) {
  bool can_be_timed = points_of(p->axes + p->rank, p->batch_rank) > 0;
  dlfft_plan handle;
  if (!can_be_timed || !create(p, &handle, fmax(least_budget, budget_for(&p->request)), DLFFT_LAYOUT_IF_MEASURED)) return false;
  dlfft.plan_release(handle);
  return true;
}

// Only FFTW can tell what its wisdom covers. Where it cannot be asked, a plan does less harm than NULL.
static bool is_known_to_fftw(const problem *p) {
  precision *own = p->request.precision;
  void *theirs = plan_with_fftw(p);
  if (theirs) TELL_FFTW(own, destroy_plan, (theirs));
  return theirs || keeps_fftws_wisdom(own);
}

static double now_in_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static plan *new_plan(const problem *given) {
  int count = given->rank + given->batch_rank;
  size_t axis_bytes = count * sizeof *given->axes;
  size_t kind_bytes = given->request.job == R2R ? given->rank * sizeof *given->request.kinds : 0;
  plan *p = malloc(sizeof *p + axis_bytes + kind_bytes);
  if (!p) return NULL;
  *p = (plan){.mark = &our_mark, .made_in = getpid(), .owners = 1, .problem = *given};
  p->problem.axes = memcpy(p->axes, given->axes, axis_bytes);
  if (kind_bytes > 0) p->problem.request.kinds = memcpy(p->axes + count, given->request.kinds, kind_bytes);
  return p;
}

static plan *plan_with_dlfft(const problem *given, const char **obstacle) {
  double start = now_in_milliseconds();
  plan *p = new_plan(given);
  dlfft_plan handle;
  double budget = given->request.flags & FFTW_WISDOM_ONLY ? 0 : budget_for(&given->request);
  if (!p || !create(given, &handle, budget, 0)) {
    *obstacle = p ? library_error() : "out of memory";
    free(p);
    return NULL;
  }
  p->id = handle.id;
  if (!(given->request.flags & FFTW_WISDOM_ONLY)) note_problem(given);
  log_problem(given, "planned in %.3f ms", now_in_milliseconds() - start);
  return p;
}

static void *leave_to_fftw(const problem *p, const char *reason) {
  void *theirs = plan_with_fftw(p);
  if (theirs) log_problem(p, "left to FFTW: %s", reason);
  return theirs;
}

// FFTW then leaves the arrays alone, and still follows any wisdom that it has.
static problem untimed(problem p) {
  p.request.flags = (p.request.flags | FFTW_ESTIMATE) & ~FFTW_WISDOM_ONLY;
  return p;
}

void *make_plan(const problem *p) {
  problem for_fftw = *p;
  const char *reason = fftws_advantage(&for_fftw);
  void *made = reason ? leave_to_fftw(&for_fftw, reason) : NULL;
  if (made) return made;

  bool needs_wisdom = p->request.flags & FFTW_WISDOM_ONLY;
  if (needs_wisdom && !is_noted(p) && !is_known_to_fftw(p) && !is_measured(p)) {
    log_problem(p, "no plan: there is no wisdom for it");
    return NULL;
  }
  if (needs_wisdom && reason) {  // the wisdom is dlfft's, or is for more threads
    for_fftw = untimed(for_fftw);
    made = leave_to_fftw(&for_fftw, reason);
  }
  if (!made) made = plan_with_dlfft(p, &reason);
  if (made) return made;

  for_fftw = needs_wisdom ? untimed(*p) : *p;
  made = leave_to_fftw(&for_fftw, reason);
  if (made) return made;
  // A broken installation is worth a word even without the log.
  if (!is_loaded() && !has_fftw()) fprintf(stderr, "dlfft: no FFTW plan can be made: %s\n", reason);
  log_problem(p, "no plan: %s", reason);
  return NULL;
}

// Replaces a handle that a fork has ended. Threads may race, since a lock could be held at the next fork.
static bool revive(plan *p, dlfft_plan *handle) {
  dlfft_plan fresh;
  if (!create(&p->problem, &fresh, 0, 0)) return false;
  if (atomic_compare_exchange_strong(&p->id, &handle->id, fresh.id)) {
    p->made_in = getpid();
  } else {
    dlfft.plan_release(fresh);
  }
  handle->id = p->id;
  return true;
}

static plan *required(const void *p) {
  if (!p) give_up("it is NULL; DLFFT_FFTW_LOG=1 shows why a plan was not made");
  return (plan *)p;
}

// The arrays hold data by now, so FFTW must time nothing. Its threads would not survive a fork either.
static void run_with_fftw(plan *p, const arrays *a, const char *reason) {
  problem for_fftw = untimed(p->problem);
  for_fftw.request.arrays = *a;
  for_fftw.threads = 1;
  void *theirs = leave_to_fftw(&for_fftw, reason);
  if (!theirs) give_up(reason);
  execute_with_fftw(&for_fftw, theirs, *a);
  void *none = NULL;
  bool is_kept = fftw_accepts(&p->problem, *a) && atomic_compare_exchange_strong(&p->substitute, &none, theirs);
  if (!is_kept) TELL_FFTW(for_fftw.request.precision, destroy_plan, (theirs));
}

static dlfft_status run_with_dlfft(const problem *p, dlfft_plan handle, const arrays *a) {
  precision *own = p->request.precision;
  bool uses_programs_loop = p->threads > 1 && own->loop;
  dlfft_status status = uses_programs_loop ? dlfft.lend_threads(run_in_programs_loop, own) : DLFFT_OK;
  if (status != DLFFT_OK) return status;
  status = dlfft.plan_run_split(handle, a->out, a->out_imag, a->in, a->in_imag);
  if (uses_programs_loop) dlfft.lend_threads(NULL, NULL);
  return status;
}

static void run(plan *p, const arrays *a) {
  if (p->substitute && fftw_accepts(&p->problem, *a)) {
    execute_with_fftw(&p->problem, p->substitute, *a);
    return;
  }
  dlfft_plan handle = {p->id};
  dlfft_status status = run_with_dlfft(&p->problem, handle, a);
  if (status == DLFFT_ERROR_FORKED && revive(p, &handle)) status = run_with_dlfft(&p->problem, handle, a);
  if (status == DLFFT_OK) return;
  // After an internal fault, the input may be gone.
  if (!a->in || !a->out || status == DLFFT_ERROR_INTERNAL) give_up(library_error());
  run_with_fftw(p, a, library_error());
}

void execute_plan(void *p) { run(p, &required(p)->problem.request.arrays); }

void execute_on(void *p, void *in, void *out) { run(required(p), &(arrays){.in = in, .out = out}); }

// A split transform is always forward, which is backward with the parts exchanged.
void execute_split(void *p, arrays a) {
  if (required(p)->problem.request.is_backward) a = with_parts_exchanged(a);
  run(p, &a);
}

void *share_plan(void *p) {
  if (p) ((plan *)p)->owners++;
  return p;
}

void release_plan(void *released) {
  plan *p = released;
  if (!p) return;
  bool was_last_owner = --p->owners == 0;
  if (!was_last_owner) return;
  if (p->made_in == getpid()) dlfft.plan_release((dlfft_plan){p->id});  // a child would start a runtime for nothing
  if (p->substitute) TELL_FFTW(p->problem.request.precision, destroy_plan, (p->substitute));
  free(p);
}

char *describe_plan(void *described) {
  plan *p = required(described);
  const char *recipe = "";
  dlfft_plan handle = {p->id};
  if (dlfft.plan_explain(&recipe, handle) == DLFFT_ERROR_FORKED && revive(p, &handle)) dlfft.plan_explain(&recipe, handle);
  char *text = NULL;
  size_t length;
  FILE *file = open_memstream(&text, &length);
  if (!file) return NULL;
  fputs("(dlfft: ", file);
  print_problem(file, &p->problem);
  fprintf(file, "\n%s)", recipe);
  fclose(file);
  return text;
}

double plan_work(const void *counted) {
  const problem *p = &required(counted)->problem;
  double all = points_of(p->axes, p->rank + p->batch_rank);
  return all * log2(points_of(p->axes, p->rank)) / (p->request.job == COMPLEX ? 1 : 2);
}
