#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "check.h"

enum { THREADS = 8, ROUNDS = 500 };

// on_threads passes each thread its number.
static void on_threads(void *(*run)(void *)) {
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static dlfft_plan plan;

static void *cycle(void *number) {
  array *src = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS)), *x = copy_of(src), *want = spectrum_of(src, COLUMNS, false);
  int own_axis = 100 + (int)(intptr_t)number;
  char own_words[16];
  snprintf(own_words, sizeof own_words, "%d", own_axis);
  CHECK(strcmp(dlfft_last_error(), "") == 0);
  for (int round = 0; round < ROUNDS; round++) {
    dlfft_tensor tensor;
    DLManagedTensorVersioned *managed;
    OK(dlfft_tensor_import(&tensor, &x->managed));
    FAILS(AXES, own_words, dlfft_forward(dlfft_handle(tensor), lend(src), AXES(own_axis), NULL));
    OK(dlfft_plan_forward(plan, x->data, src->data, 1));
    CHECK(close_to(x, want));
    OK(dlfft_tensor_export(&managed, tensor));
    OK(dlfft_tensor_release(tensor));
    OK(dlfft_inverse(dlfft_managed(managed), dlfft_managed(managed), ALL_AXES, NULL));
    managed->deleter(managed);
    if (round % 100 == 0) OK(dlfft_cache_clear());
    CHECK(close_to(x, src) && x->deleted == round + 1 && strstr(dlfft_last_error(), own_words));
  }
  return NULL;
}

TEST(threads_share_a_plan_and_keep_their_own_messages) {
  OK(dlfft_plan_create(&plan, DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS), ALL_AXES, NULL));
  on_threads(cycle);
}

static array *source;
static dlfft_tensor tensor;
static atomic_int calls, releases;

// A call that read the elements after this would give a wrong result.
static void spoil(DLManagedTensorVersioned *self) {
  memset(self->dl_tensor.data, 0xff, sizeof source->data);
  source->deleted++;
}

static array *expected, *results[THREADS];

static void *use_or_release(void *number) {
  array *dst = results[(intptr_t)number];
  if ((intptr_t)number >= THREADS - 2) {
    while (calls < 50) sched_yield();
    releases += (dlfft_tensor_release(tensor) == DLFFT_OK) + (dlfft_plan_release(plan) == DLFFT_OK);
    return NULL;
  }
  for (;; calls++) {
    dlfft_status status = dlfft_plan_inverse(plan, dst->data, dst->data, 1);
    if (status == DLFFT_OK) status = dlfft_forward(lend(dst), dlfft_handle(tensor), ALL_AXES, NULL);
    if (status != DLFFT_OK) {
      FAILS(HANDLE, "", status);
      return NULL;
    }
    CHECK(close_to(dst, expected));
  }
}

TEST(handles_can_be_released_while_other_threads_use_them) {
  for (int i = 0; i < THREADS; i++) results[i] = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS));
  for (int round = 0; round < 30; round++) {
    source = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS));
    source->managed.deleter = spoil;
    expected = spectrum_of(source, COLUMNS, false);
    calls = releases = 0;
    OK(dlfft_tensor_import(&tensor, &source->managed));
    OK(dlfft_plan_create(&plan, source->dtype, source->shape, 2, ALL_AXES, NULL));
    on_threads(use_or_release);
    CHECK(releases == 2 && source->deleted == 1);
  }
}

static void release_tensor(DLManagedTensor *self) {
  OK(dlfft_tensor_release(tensor));
  ((array *)self->manager_ctx)->deleted++;
}

TEST(a_deleter_may_call_the_library) {
  array *inner = random_array(DLFFT_FLOAT32, SHAPE(4)), *outer = copy_of(inner);
  dlfft_tensor holder;
  outer->legacy.deleter = release_tensor;
  OK(dlfft_tensor_import(&tensor, &inner->managed));
  OK(dlfft_tensor_import_legacy(&holder, &outer->legacy));
  OK(dlfft_tensor_release(holder));
  CHECK(inner->deleted == 1 && outer->deleted == 1);
}
