#include <fenv.h>
#include <pthread.h>

#include "check.h"

typedef struct {
  void (*work)(void *, int);
  void *job;
  int index;
} share;

// A pool's threads may be in any floating-point mode.
static void *run_share(void *argument) {
  const share *s = argument;
  fesetround(FE_UPWARD);
  s->work(s->job, s->index);
  CHECK(fegetround() == FE_UPWARD);
  return NULL;
}

// Each loop counts its calls in its context.
static void on_new_threads(void (*work)(void *, int), void *job, int count, void *calls) {
  enum { MOST = 8 };
  pthread_t threads[MOST];
  share shares[MOST];
  CHECK(count >= 1 && count <= MOST);
  for (int i = 0; i < count; i++) {
    shares[i] = (share){work, job, i};
    CHECK(pthread_create(&threads[i], NULL, run_share, &shares[i]) == 0);
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  ++*(int *)calls;
}

static void backwards_on_this_thread(void (*work)(void *, int), void *job, int count, void *calls) {
  for (int i = count - 1; i >= 0; i--) work(job, i);
  ++*(int *)calls;
}

enum { PLANES = 24, SIDE = 96, ELEMENTS = PLANES * SIDE * SIDE };

static void transform_stack(float complex *stack, int workers) {
  DLTensor tensor = {stack, {kDLCPU, 0}, 3, {kDLComplex, 64, 1}, (int64_t[]){PLANES, SIDE, SIDE}, NULL, 0};
  for (int i = 0; i < ELEMENTS; i++) stack[i] = i % 97 + I * (i % 89);
  OK(dlfft_forward(dlfft_bare(&tensor), dlfft_bare(&tensor), AXES(1, 2), OPTIONS(.workers = workers)));
}

TEST(lent_threads_do_the_work_and_change_no_bits) {
  static float complex want[ELEMENTS], got[ELEMENTS];
  dlfft_parallel_loop *const loops[] = {on_new_threads, backwards_on_this_thread};
  transform_stack(want, 1);
  for (int i = 0; i < 2; i++) {
    for (int workers = 1; workers <= 4; workers++) {
      int calls = 0;
      OK(dlfft_lend_threads(loops[i], &calls));
      transform_stack(got, workers);
      CHECK((calls > 0) == (workers > 1) && memcmp(got, want, sizeof got) == 0);
    }
  }
}

static void *check_a_transform(void *unused) {
  CHECK(transforms_correctly());
  return unused;
}

TEST(a_loop_serves_only_the_thread_that_lent_it_until_it_is_taken_back) {
  int calls = 0;
  OK(dlfft_lend_threads(on_new_threads, &calls));
  pthread_t other;
  CHECK(pthread_create(&other, NULL, check_a_transform, NULL) == 0);
  pthread_join(other, NULL);
  CHECK(calls == 0);
  if (in_child()) {
    CHECK(transforms_correctly() && calls == 0);
    return;
  }
  CHECK(transforms_correctly() && calls > 0);
  calls = 0;
  OK(dlfft_lend_threads(NULL, NULL));
  CHECK(transforms_correctly() && calls == 0);
}
