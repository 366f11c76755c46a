// What the library says on standard error.
#include "shared.h"

#include <inttypes.h>
#include <stdarg.h>

static bool is_logging(void) {
  const char *setting = getenv("DLFFT_FFTW_LOG");
  return setting && *setting && strcmp(setting, "0") != 0;
}

const char *job_name(const request *r) {
  static const char *const names[] = {[COMPLEX] = "forward", [R2C] = "r2c", [C2R] = "c2r", [R2R] = "r2r"};
  return r->is_backward ? "backward" : names[r->job];
}

static void print_lengths(FILE *file, const char *before, const dlfft_axis *axes, int count, bool omits_ones) {
  for (int i = 0; i < count; i++) {
    if (omits_ones && axes[i].length == 1) continue;
    fprintf(file, "%s%" PRId64, before, axes[i].length);
    before = "x";
  }
}

void print_problem(FILE *file, const problem *p) {
  const request *r = &p->request;
  fprintf(file, "%s %s%s", r->precision->prefix, r->is_split ? "split " : "", job_name(r));
  print_lengths(file, " ", p->axes, p->rank, false);
  if (p->rank == 0) fputs(" of rank 0", file);
  print_lengths(file, ", batch ", p->axes + p->rank, p->batch_rank, true);
  fprintf(file, ", %s place, %d thread%s", is_in_place(&r->arrays) ? "in" : "out of", p->threads, p->threads == 1 ? "" : "s");
}

// A line goes out in one write, so that those of several processes do not mix.
void log_problem(const problem *p, const char *format, ...) {
  if (!is_logging()) return;
  char line[4096] = "";
  FILE *text = fmemopen(line, sizeof line - 1, "w");
  if (!text) return;
  print_problem(text, p);
  fputs(": ", text);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(text, format, arguments);
  va_end(arguments);
  fclose(text);
  fprintf(stderr, "dlfft: %s\n", line);
}

void log_refusal(const request *r, const char *reason) {
  if (!is_logging()) return;
  fprintf(stderr, "dlfft: %s %s%s: no plan: %s\n", r->precision->prefix, r->is_split ? "split " : "", job_name(r), reason);
}

void give_up(const char *reason) {
  fprintf(stderr, "dlfft: cannot use an FFTW plan: %s\n", reason);
  abort();
}
