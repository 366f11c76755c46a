#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

static array *x;
static dlfft_tensor tensor;
static dlfft_plan plan;
static dlfft_filter filter;
static dlfft_chain chain;
static dlfft_nufft nufft;
static DLManagedTensorVersioned *managed;
static DLManagedTensor *legacy;

#define REFUSED(call) FAILS(FORKED, "ulimit -f", call)

static void call_everything(void) {
  array *before = copy_of(x), *other = copy_of(x);
  dlfft_operand t = lend(x);
  const char *text;
  int64_t length;
  REFUSED(dlfft_forward(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_inverse(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_forward_real(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_inverse_real(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_forward_trig(t, t, ALL_AXES, KINDS(DLFFT_DCT2), NULL));
  REFUSED(dlfft_inverse_trig(t, t, ALL_AXES, KINDS(DLFFT_DCT2), NULL));
  REFUSED(dlfft_explain(&text, t, t, ALL_AXES, NULL));
  REFUSED(dlfft_plan_create(&plan, x->dtype, SHAPE(4), ALL_AXES, NULL));
  REFUSED(dlfft_plan_forward(plan, x->data, x->data, 1));
  REFUSED(dlfft_plan_inverse(plan, x->data, x->data, 1));
  REFUSED(dlfft_plan_explain(&text, plan));
  REFUSED(dlfft_plan_release(plan));
  REFUSED(dlfft_plan_create_strided(&plan, NULL, NULL));
  REFUSED(dlfft_plan_run(plan, x->data, x->data));
  REFUSED(dlfft_plan_run_split(plan, x->data, NULL, x->data, NULL));
  REFUSED(dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), NULL));
  REFUSED(dlfft_filter_create_response(&filter, x->dtype, x->data, SHAPE(4), NULL));
  REFUSED(dlfft_filter_apply(filter, x->data, x->data, 1));
  REFUSED(dlfft_filter_apply_tensor(filter, t, t));
  REFUSED(dlfft_filter_explain(&text, filter));
  REFUSED(dlfft_filter_release(filter));
  REFUSED(dlfft_apply_response(t, t, lend(other), NULL));
  REFUSED(dlfft_convolve(t, t, lend(other), DLFFT_MODE_SAME, NULL));
  REFUSED(dlfft_convolved_shape(&length, SHAPE(4), SHAPE(4), DLFFT_MODE_SAME));
  REFUSED(dlfft_convolve_axes(t, t, lend(other), AXES(0), DLFFT_MODE_SAME, NULL));
  REFUSED(dlfft_convolved_shape_axes(&length, SHAPE(4), SHAPE(4), AXES(0), DLFFT_MODE_SAME));
  REFUSED(dlfft_filter_create_convolution(&filter, x->dtype, x->data, x->shape, SHAPE(4), DLFFT_MODE_SAME, NULL));
  REFUSED(dlfft_chain_create(&chain, NULL, 0, ALL_AXES));
  REFUSED(dlfft_chain_run(chain, t, t, NULL, 0, NULL));
  REFUSED(dlfft_chain_result(&(dlfft_tensor_info){.size = sizeof(dlfft_tensor_info)}, chain, t, NULL, 0));
  REFUSED(dlfft_chain_explain(&text, chain, t, t, NULL, 0, NULL));
  REFUSED(dlfft_chain_release(chain));
  REFUSED(dlfft_nufft_create(&nufft, x->dtype, SHAPE(4), &t, 0, -1, 0, NULL));
  REFUSED(dlfft_nufft_forward(nufft, t, lend(other)));
  REFUSED(dlfft_nufft_adjoint(nufft, t, lend(other)));
  REFUSED(dlfft_nufft_explain(&text, nufft));
  REFUSED(dlfft_nufft_release(nufft));
  REFUSED(dlfft_next_fast_len(&length, x->dtype, 4));
  REFUSED(dlfft_tensor_import(&tensor, &other->managed));
  REFUSED(dlfft_tensor_import_legacy(&tensor, &other->legacy));
  REFUSED(dlfft_tensor_import(&tensor, NULL));
  REFUSED(dlfft_tensor_allocate(&tensor, x->dtype, SHAPE(4)));
  REFUSED(dlfft_tensor_inspect(&(dlfft_tensor_info){.size = sizeof(dlfft_tensor_info)}, tensor));
  REFUSED(dlfft_tensor_share(&tensor, tensor));
  REFUSED(dlfft_tensor_export(&managed, tensor));
  REFUSED(dlfft_tensor_export_legacy(&legacy, tensor));
  REFUSED(dlfft_tensor_release(tensor));
  REFUSED(dlfft_version(&text));
  REFUSED(dlfft_simd_level(&text));
  REFUSED(dlfft_environment_workers(&(int32_t){0}));
  REFUSED(dlfft_lend_threads(NULL, NULL));
  REFUSED(dlfft_cache_inspect(&(dlfft_cache_info){.size = sizeof(dlfft_cache_info)}));
  REFUSED(dlfft_cache_set_limit(0));
  REFUSED(dlfft_cache_clear());
  REFUSED(dlfft_cache_warm(x->dtype, SHAPE(4), ALL_AXES, NULL));
  REFUSED(dlfft_measurements_save(""));
  REFUSED(dlfft_measurements_load(NULL, NULL, ""));
  REFUSED(dlfft_measurements_export(&text));
  REFUSED(dlfft_measurements_import(NULL, NULL, ""));
  REFUSED(dlfft_measurements_forget(x->dtype));
  REFUSED(dlfft_measurements_interrupt());
  CHECK(same_bits(x, before) && other->deleted == 2);
}

static void delete_exports(void) {
  managed->deleter(managed);
  legacy->deleter(legacy);
}

static void make_handles(void) {
  x = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS));
  OK(dlfft_plan_create(&plan, x->dtype, x->shape, 2, ALL_AXES, NULL));
  OK(dlfft_filter_create(&filter, x->dtype, x->data, x->shape, 2, NULL));
  OK(dlfft_chain_create(&chain, NULL, 0, ALL_AXES));
  dlfft_operand points = lend(random_array(DLFFT_FLOAT32, SHAPE(COLUMNS)));
  OK(dlfft_nufft_create(&nufft, x->dtype, SHAPE(COLUMNS), &points, 0, -1, 0, NULL));
  OK(dlfft_tensor_import(&tensor, &x->managed));
  OK(dlfft_tensor_export(&managed, tensor));
  OK(dlfft_tensor_export_legacy(&legacy, tensor));
}

// With no room for a file, a child cannot copy the library.
static struct rlimit forbid_copies(void) {
  struct rlimit before;
  CHECK(getrlimit(RLIMIT_FSIZE, &before) == 0 && setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, before.rlim_max}) == 0);
  return before;
}

TEST(a_child_forked_before_any_call_needs_no_copy) {
  forbid_copies();
  if (in_child()) CHECK(transforms_correctly());
}

TEST(a_child_that_cannot_copy_the_library_is_refused_until_it_can) {
  make_handles();
  if (!in_child()) return;
  struct rlimit before = forbid_copies();
  call_everything();
  CHECK(setrlimit(RLIMIT_FSIZE, &before) == 0 && transforms_correctly());
}

TEST(a_child_makes_its_own_handles_and_the_parent_keeps_its_own) {
  make_handles();
  array *want = spectrum_of(x, COLUMNS, false);
  dlfft_plan parents_plan = plan;
  dlfft_filter parents_filter = filter;
  dlfft_chain parents_chain = chain;
  dlfft_nufft parents_nufft = nufft;
  dlfft_tensor parents_tensor = tensor;
  if (in_child()) {
    array *parents = x;
    delete_exports();
    make_handles();  // in the same order, so that ids would collide if they could
    FAILS(FORKED, "plan was made before", dlfft_plan_forward(parents_plan, x->data, x->data, 1));
    FAILS(FORKED, "filter was made before", dlfft_filter_release(parents_filter));
    FAILS(FORKED, "chain was made before", dlfft_chain_run(parents_chain, lend(x), lend(x), NULL, 0, NULL));
    FAILS(FORKED, "FFT was made before", dlfft_nufft_forward(parents_nufft, lend(copy_of(x)), lend(x)));
    FAILS(FORKED, "tensor was made before", dlfft_forward(lend(x), dlfft_handle(parents_tensor), ALL_AXES, NULL));
    CHECK(parents->deleted == 0);
    want = spectrum_of(x, COLUMNS, false);
  }
  OK(dlfft_plan_forward(plan, x->data, x->data, 1));
  OK(dlfft_chain_run(chain, lend(x), lend(x), NULL, 0, NULL));
  OK(dlfft_nufft_forward(nufft, lend(copy_of(x)), lend(x)));
  OK(dlfft_tensor_release(tensor));
  FAILS(HANDLE, "released", dlfft_tensor_release(tensor));
  delete_exports();
  CHECK(close_to(x, want) && x->deleted == 1);
}

TEST(descendants_keep_the_cache_limit_and_measurements) {
  char path[] = "/tmp/dlfft-measurements-XXXXXX";
  close(mkstemp(path));
  OK(dlfft_cache_set_limit(123456));
  OK(dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(6, 10), ALL_AXES, OPTIONS(.measure_seconds = 0.01)));
  for (int depth = 1; depth <= 3 && in_child(); depth++) {
    dlfft_cache_info cache = {.size = sizeof cache};
    int64_t loaded = 0;
    OK(dlfft_cache_inspect(&cache));
    OK(dlfft_measurements_save(path));
    OK(dlfft_measurements_load(&loaded, NULL, path));
    CHECK(cache.limit == 123456 && loaded == depth);
    OK(dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(6, 10 + depth), ALL_AXES, OPTIONS(.measure_seconds = 0.01)));
  }
  remove(path);
}

TEST(a_child_does_not_need_the_librarys_file) {
  Dl_info library;
  CHECK(dladdr(dlfft_status_text(DLFFT_OK), &library) && transforms_correctly());
  char elsewhere[4096];
  snprintf(elsewhere, sizeof elsewhere, "%s.moved", library.dli_fname);
  CHECK(rename(library.dli_fname, elsewhere) == 0);
  if (in_child()) {
    CHECK(transforms_correctly());
  } else {
    CHECK(rename(elsewhere, library.dli_fname) == 0);
  }
}

static void *transform_for_ever(void *unused) {
  for (;;) CHECK(transforms_correctly());
  return unused;
}

// Each process forks at once, so some forks meet a runtime that is just starting.
static void fork_while_busy(int children, int depth) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, transform_for_ever, NULL) == 0);
  for (int i = 0; i < children; i++) {
    usleep(rand() % 3000);
    if (in_child()) {
      if (depth > 1) fork_while_busy(1, depth - 1);
      _exit(!transforms_correctly() || any_check_failed());
    }
  }
}

TEST(forks_three_deep_work_while_other_threads_transform) { fork_while_busy(20, 3); }
