#include "subject.h"

#include <dlfft.h>
#include <stdlib.h>

#include "runner.h"

typedef struct {
  dlfft_plan plan;
  double complex *dst, *src;
} line;

void *plan_line(double complex *dst, double complex *src, int n) {
  line *made = malloc(sizeof *made);
  *made = (line){.dst = dst, .src = src};
  CHECK(dlfft_plan_create(&made->plan, DLFFT_COMPLEX128, (int64_t[]){n}, 1, NULL, 0, NULL) == DLFFT_OK);
  return made;
}

void run_line(void *plan) {
  line *l = plan;
  CHECK(dlfft_plan_forward(l->plan, l->dst, l->src, 1) == DLFFT_OK);
}

void destroy_line(void *plan) {
  CHECK(dlfft_plan_release(((line *)plan)->plan) == DLFFT_OK);
  free(plan);
}
