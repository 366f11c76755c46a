#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static array *x;
static dlfft_tensor tensor;
static dlfft_plan plan;
static dlfft_filter filter;
static DLManagedTensorVersioned *managed;
static DLManagedTensor *legacy;

#define REFUSED(call) FAILS(FORKED, "fork", call)

static void call_everything(void) {
  array *before = copy_of(x), *other = copy_of(x);
  dlfft_operand t = lend(x);
  const char *text;
  int64_t length;
  REFUSED(dlfft_forward(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_inverse(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_forward_real(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_inverse_real(t, t, ALL_AXES, NULL));
  REFUSED(dlfft_explain(&text, t, t, ALL_AXES, NULL));
  REFUSED(dlfft_plan_create(&plan, x->dtype, SHAPE(4), ALL_AXES, NULL));
  REFUSED(dlfft_plan_forward(plan, x->data, x->data, 1));
  REFUSED(dlfft_plan_inverse(plan, x->data, x->data, 1));
  REFUSED(dlfft_plan_explain(&text, plan));
  REFUSED(dlfft_plan_release(plan));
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
  REFUSED(dlfft_cache_inspect(&(dlfft_cache_info){.size = sizeof(dlfft_cache_info)}));
  REFUSED(dlfft_cache_set_limit(0));
  REFUSED(dlfft_cache_clear());
  REFUSED(dlfft_cache_warm(x->dtype, SHAPE(4), ALL_AXES, NULL));
  REFUSED(dlfft_measurements_save(""));
  REFUSED(dlfft_measurements_load(NULL, NULL, ""));
  CHECK(same_bits(x, before) && other->deleted == 2);
}

static void delete_exports(void) {
  managed->deleter(managed);
  legacy->deleter(legacy);
}

// in_child returns in both processes, so the child's failures decide its exit status.
static bool in_child(void) {
  pid_t child = fork();
  if (child == 0) {
    alarm(60);  // ends a child that hangs
    return true;
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  return false;
}

TEST(a_child_forked_before_any_call_is_refused) {
  x = random_array(DLFFT_COMPLEX64, SHAPE(4));
  if (in_child()) call_everything();
}

TEST(a_forked_child_is_refused_and_the_parent_goes_on) {
  x = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS));
  array *want = spectrum_of(x, COLUMNS, false);
  OK(dlfft_plan_create(&plan, x->dtype, x->shape, 2, ALL_AXES, NULL));
  OK(dlfft_filter_create(&filter, x->dtype, x->data, x->shape, 2, NULL));
  OK(dlfft_tensor_import(&tensor, &x->managed));
  OK(dlfft_tensor_export(&managed, tensor));
  OK(dlfft_tensor_export_legacy(&legacy, tensor));
  OK(dlfft_tensor_release(tensor));
  if (in_child()) {
    call_everything();
    delete_exports();
    CHECK(x->deleted == 0);
    return;
  }
  OK(dlfft_plan_forward(plan, x->data, x->data, 1));
  delete_exports();
  CHECK(close_to(x, want) && x->deleted == 1);
}
