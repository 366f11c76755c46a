//go:build unix

#include "lending.h"

// Each copy of the library has its own, so a forked child, which lacks the lent threads, starts with none.
static _Thread_local struct {
  dlfft_parallel_loop *loop;
  void *context;
} lent;

void keep_lent_loop(dlfft_parallel_loop *loop, void *context) {
  lent.loop = loop;
  lent.context = context;
}

bool run_lent_loop(uintptr_t team, int workers) {
  if (!lent.loop) return false;
  lent.loop(work_in_team, (void *)team, workers, lent.context);
  return true;
}
