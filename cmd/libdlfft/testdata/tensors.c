#include "check.h"

static dlfft_tensor_info inspect(dlfft_tensor tensor) {
  dlfft_tensor_info info = {.size = sizeof info};
  OK(dlfft_tensor_inspect(&info, tensor));
  return info;
}

TEST(the_deleter_runs_after_the_last_holder_in_any_order) {
  for (int first = 0; first < 4; first++) {
    array *x = random_array(DLFFT_COMPLEX64, SHAPE(ROWS, COLUMNS)), *want = spectrum_of(x, COLUMNS, false);
    dlfft_tensor tensor, shared;
    DLManagedTensorVersioned *managed;
    DLManagedTensor *legacy;
    OK(first % 2 ? dlfft_tensor_import_legacy(&tensor, &x->legacy) : dlfft_tensor_import(&tensor, &x->managed));
    OK(dlfft_tensor_share(&shared, tensor));
    OK(dlfft_forward(dlfft_handle(tensor), dlfft_handle(shared), ALL_AXES, NULL));
    OK(dlfft_tensor_export(&managed, tensor));
    OK(dlfft_tensor_export_legacy(&legacy, shared));
    CHECK(close_to(x, want) && managed->dl_tensor.data == x->data && legacy->dl_tensor.data == x->data);
    CHECK(managed->version.major == 1 && managed->dl_tensor.strides[0] == COLUMNS);
    for (int turn = first; turn < first + 4; turn++) {
      CHECK(x->deleted == 0);
      if (turn % 4 == 0) OK(dlfft_tensor_release(tensor));
      if (turn % 4 == 1) managed->deleter(managed);
      if (turn % 4 == 2) OK(dlfft_tensor_release(shared));
      if (turn % 4 == 3) legacy->deleter(legacy);
    }
    CHECK(x->deleted == 1);
  }
}

TEST(a_failed_import_consumes) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  dlfft_tensor tensor = {7};
  FAILS(ARGUMENT, "NULL", dlfft_tensor_import(NULL, &x->managed));
  FAILS(ARGUMENT, "NULL", dlfft_tensor_import_legacy(NULL, &x->legacy));
  x->managed.version.major = 2;
  FAILS(VERSION, "2", dlfft_tensor_import(&tensor, &x->managed));
  x->shape[0] = -1;
  FAILS(MALFORMED, "-1", dlfft_tensor_import_legacy(&tensor, &x->legacy));
  FAILS(ARGUMENT, "managed is NULL", dlfft_tensor_import(&tensor, NULL));
  FAILS(ARGUMENT, "managed is NULL", dlfft_tensor_import_legacy(&tensor, NULL));
  CHECK(x->deleted == 4 && tensor.id == 7);
}

TEST(read_only_device_tensors_pass_through) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  x->managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  x->managed.dl_tensor.device = (DLDevice){kDLCUDA, 3};
  x->managed.dl_tensor.dtype = (DLDataType){kDLBfloat, 16, 2};
  dlfft_tensor tensor;
  OK(dlfft_tensor_import(&tensor, &x->managed));
  dlfft_tensor_info info = inspect(tensor);
  CHECK(info.read_only && !info.data && info.device_type == kDLCUDA && info.device_id == 3);
  CHECK(info.dtype == DLFFT_DTYPE(kDLBfloat, 16, 2));

  DLManagedTensor *legacy = NULL;
  DLManagedTensorVersioned *managed;
  FAILS(READ_ONLY, "read-only", dlfft_tensor_export_legacy(&legacy, tensor));
  FAILS(ARGUMENT, "NULL", dlfft_tensor_export(NULL, tensor));
  FAILS(ARGUMENT, "NULL", dlfft_tensor_share(NULL, tensor));
  OK(dlfft_tensor_export(&managed, tensor));
  CHECK(!legacy && managed->flags == DLPACK_FLAG_BITMASK_READ_ONLY && managed->dl_tensor.data == x->data);
  managed->deleter(managed);
  OK(dlfft_tensor_release(tensor));
  CHECK(x->deleted == 1);
}

TEST(allocated_memory_is_aligned_zero_and_stays_put) {
  dlfft_tensor kept, other;
  OK(dlfft_tensor_allocate(&kept, DLFFT_FLOAT64, SHAPE(2, 3)));
  dlfft_tensor_info info = inspect(kept);
  double *data = info.data;
  CHECK((uintptr_t)data % 64 == 0 && data[5] == 0 && info.size == sizeof info && info.dtype == DLFFT_FLOAT64);
  CHECK(info.rank == 2 && info.shape[1] == 3 && info.strides[0] == 3 && info.device_type == kDLCPU && !info.read_only);
  data[5] = 42;
  for (int i = 0; i < 64; i++) {  // enough garbage for several collections
    OK(dlfft_tensor_allocate(&other, DLFFT_DTYPE(kDLUInt, 8, 1), SHAPE(1 << 20)));
    OK(dlfft_tensor_release(other));
  }
  CHECK(inspect(kept).data == data && data[5] == 42);

  OK(dlfft_tensor_allocate(&other, DLFFT_FLOAT32, SHAPE(0, 4)));
  CHECK(inspect(other).data == NULL);
  OK(dlfft_tensor_allocate(&other, DLFFT_FLOAT32, NULL, 0));
  CHECK(inspect(other).data && inspect(other).rank == 0);
  FAILS(TOO_LARGE, "TiB", dlfft_tensor_allocate(&other, DLFFT_FLOAT32, SHAPE(INT64_C(1) << 50)));
  FAILS(SHAPE, "negative", dlfft_tensor_allocate(&other, DLFFT_FLOAT32, SHAPE(-1)));
  FAILS(ARGUMENT, "NULL", dlfft_tensor_allocate(NULL, DLFFT_FLOAT32, SHAPE(1)));
  FAILS(ARGUMENT, "info is NULL", dlfft_tensor_inspect(NULL, kept));
  FAILS(ARGUMENT, "info->size", dlfft_tensor_inspect(&(dlfft_tensor_info){0}, kept));
}

static void check_dead(uint64_t tensor_id, uint64_t plan_id, uint64_t filter_id) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(4));
  dlfft_tensor tensor = {tensor_id}, shared;
  dlfft_plan plan = {plan_id};
  dlfft_filter filter = {filter_id};
  DLManagedTensorVersioned *managed;
  DLManagedTensor *legacy;
  const char *recipe;
  FAILS(HANDLE, "tensor", dlfft_tensor_inspect(&(dlfft_tensor_info){.size = sizeof(dlfft_tensor_info)}, tensor));
  FAILS(HANDLE, "tensor", dlfft_tensor_share(&shared, tensor));
  FAILS(HANDLE, "tensor", dlfft_tensor_export(&managed, tensor));
  FAILS(HANDLE, "tensor", dlfft_tensor_export_legacy(&legacy, tensor));
  FAILS(HANDLE, "tensor", dlfft_tensor_release(tensor));
  if (tensor_id) FAILS(HANDLE, "src: ", dlfft_forward(lend(x), dlfft_handle(tensor), ALL_AXES, NULL));
  FAILS(HANDLE, "plan", dlfft_plan_forward(plan, x->data, x->data, 1));
  FAILS(HANDLE, "plan", dlfft_plan_inverse(plan, x->data, x->data, 1));
  FAILS(HANDLE, "plan", dlfft_plan_explain(&recipe, plan));
  FAILS(HANDLE, "plan", dlfft_plan_release(plan));
  FAILS(HANDLE, "filter", dlfft_filter_apply(filter, x->data, x->data, 1));
  FAILS(HANDLE, "filter", dlfft_filter_apply_tensor(filter, lend(x), lend(x)));
  FAILS(HANDLE, "filter", dlfft_filter_explain(&recipe, filter));
  FAILS(HANDLE, "filter", dlfft_filter_release(filter));
}

TEST(zero_invented_mixed_up_and_stale_handles_are_errors) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(4));
  dlfft_tensor tensor;
  dlfft_plan plan;
  dlfft_filter filter;
  OK(dlfft_tensor_import(&tensor, &x->managed));
  OK(dlfft_plan_create(&plan, x->dtype, SHAPE(4), ALL_AXES, NULL));
  OK(dlfft_filter_create(&filter, x->dtype, x->data, SHAPE(4), NULL));
  check_dead(0, 0, 0);
  check_dead(UINT64_MAX, UINT64_MAX, UINT64_MAX);
  check_dead(plan.id, filter.id, tensor.id);
  OK(dlfft_tensor_release(tensor));
  OK(dlfft_plan_release(plan));
  OK(dlfft_filter_release(filter));
  check_dead(tensor.id, plan.id, filter.id);
  CHECK(x->deleted == 1);
}

// A deleter for each round, each calling the one before, would overflow the stack.
TEST(an_export_can_be_imported_again_and_again) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  DLManagedTensorVersioned *managed = &x->managed;
  for (int i = 0; i < 100000; i++) {
    dlfft_tensor tensor;
    OK(dlfft_tensor_import(&tensor, managed));
    OK(dlfft_tensor_export(&managed, tensor));
    OK(dlfft_tensor_release(tensor));
  }
  CHECK(x->deleted == 0 && managed->dl_tensor.data == x->data);
  managed->deleter(managed);
  CHECK(x->deleted == 1);
}
