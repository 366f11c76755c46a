//go:build unix

// The public functions. A forked child has none of the Go runtime's threads,
// and Go code would hang there, so each function checks for that first.
#include <pthread.h>

#include "bridge.h"

#pragma GCC visibility push(hidden)
#include "_cgo_export.h"
#pragma GCC visibility pop

static int forked;

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void watch_for_fork(void) { pthread_atfork(NULL, NULL, note_fork); }

#define UNLESS_FORKED(call) (forked ? DLFFT_ERROR_FORKED : (call))

// Go aborts on finding a pointer into the first page on its stack, and Rust's
// empty slices have such addresses.
static void *array(const void *address) { return (uintptr_t)address < 4096 ? NULL : (void *)address; }

// An empty list of axes is an error, so it must not become NULL, which means all.
static const int *axis_list(const int *axes, int naxes) {
  static const int none[1];
  return axes && naxes == 0 ? none : array(axes);
}

const char *dlfft_last_error(void) {
  if (!forked) return last_message();
  return "this process was forked after dlfft was loaded, and its Go runtime does not survive fork: "
         "load dlfft after forking, or exec";
}

dlfft_status dlfft_forward(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options) {
  return UNLESS_FORKED(goForward(dst, src, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_inverse(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options) {
  return UNLESS_FORKED(goInverse(dst, src, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_forward_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options) {
  return UNLESS_FORKED(goForwardReal(dst, src, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_inverse_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options) {
  return UNLESS_FORKED(goInverseReal(dst, src, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_explain(const char **recipe, dlfft_operand dst, dlfft_operand src,
                           const int *axes, int naxes, const dlfft_options *options) {
  return UNLESS_FORKED(goExplain((char **)recipe, dst, src, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_plan_create(dlfft_plan *plan, dlfft_dtype dtype, const int64_t *shape, int rank,
                               const int *axes, int naxes, const dlfft_options *options) {
  return UNLESS_FORKED(goPlanCreate(plan, dtype, array(shape), rank, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_plan_forward(dlfft_plan plan, void *dst, const void *src, int64_t items) {
  return UNLESS_FORKED(goPlanForward(plan, array(dst), array(src), items));
}

dlfft_status dlfft_plan_inverse(dlfft_plan plan, void *dst, const void *src, int64_t items) {
  return UNLESS_FORKED(goPlanInverse(plan, array(dst), array(src), items));
}

dlfft_status dlfft_plan_explain(const char **recipe, dlfft_plan plan) {
  return UNLESS_FORKED(goPlanExplain((char **)recipe, plan));
}

dlfft_status dlfft_plan_release(dlfft_plan plan) { return UNLESS_FORKED(goPlanRelease(plan)); }

dlfft_status dlfft_filter_create(dlfft_filter *filter, dlfft_dtype dtype, const void *kernel,
                                 const int64_t *shape, int rank, const dlfft_options *options) {
  return UNLESS_FORKED(goFilterCreate(filter, dtype, array(kernel), array(shape), rank, options));
}

dlfft_status dlfft_filter_create_response(dlfft_filter *filter, dlfft_dtype dtype,
                                          const void *response, const int64_t *shape, int rank,
                                          const dlfft_options *options) {
  return UNLESS_FORKED(goFilterCreateResponse(filter, dtype, array(response), array(shape), rank, options));
}

dlfft_status dlfft_filter_apply(dlfft_filter filter, void *dst, const void *src, int64_t items) {
  return UNLESS_FORKED(goFilterApply(filter, array(dst), array(src), items));
}

dlfft_status dlfft_filter_apply_tensor(dlfft_filter filter, dlfft_operand dst, dlfft_operand src) {
  return UNLESS_FORKED(goFilterApplyTensor(filter, dst, src));
}

dlfft_status dlfft_filter_explain(const char **recipe, dlfft_filter filter) {
  return UNLESS_FORKED(goFilterExplain((char **)recipe, filter));
}

dlfft_status dlfft_filter_release(dlfft_filter filter) { return UNLESS_FORKED(goFilterRelease(filter)); }

dlfft_status dlfft_apply_response(dlfft_operand dst, dlfft_operand src, dlfft_operand response,
                                  const dlfft_options *options) {
  return UNLESS_FORKED(goApplyResponse(dst, src, response, options));
}

dlfft_status dlfft_convolve(dlfft_operand dst, dlfft_operand src, dlfft_operand kernel, int mode,
                            const dlfft_options *options) {
  return dlfft_convolve_axes(dst, src, kernel, NULL, 0, mode, options);
}

dlfft_status dlfft_convolved_shape(int64_t *dst_shape, const int64_t *shape, int rank,
                                   const int64_t *kernel_shape, int kernel_rank, int mode) {
  return dlfft_convolved_shape_axes(dst_shape, shape, rank, kernel_shape, kernel_rank, NULL, 0, mode);
}

dlfft_status dlfft_convolve_axes(dlfft_operand dst, dlfft_operand src, dlfft_operand kernel,
                                 const int *axes, int naxes, int mode,
                                 const dlfft_options *options) {
  return UNLESS_FORKED(goConvolve(dst, src, kernel, axis_list(axes, naxes), naxes, mode, options));
}

dlfft_status dlfft_convolved_shape_axes(int64_t *dst_shape, const int64_t *shape, int rank,
                                        const int64_t *kernel_shape, int kernel_rank,
                                        const int *axes, int naxes, int mode) {
  return UNLESS_FORKED(goConvolvedShape(array(dst_shape), array(shape), rank, array(kernel_shape), kernel_rank,
                                        axis_list(axes, naxes), naxes, mode));
}

dlfft_status dlfft_next_fast_len(int64_t *length, dlfft_dtype dtype, int64_t n) {
  return UNLESS_FORKED(goNextFastLen(length, dtype, n));
}

dlfft_status dlfft_tensor_import(dlfft_tensor *tensor, struct DLManagedTensorVersioned *managed) {
  abi_versioned *handle = (abi_versioned *)managed;
  if (forked && handle && handle->deleter) handle->deleter(handle);
  return UNLESS_FORKED(goTensorImport(tensor, handle));
}

dlfft_status dlfft_tensor_import_legacy(dlfft_tensor *tensor, struct DLManagedTensor *managed) {
  abi_legacy *handle = (abi_legacy *)managed;
  if (forked && handle && handle->deleter) handle->deleter(handle);
  return UNLESS_FORKED(goTensorImportLegacy(tensor, handle));
}

dlfft_status dlfft_tensor_allocate(dlfft_tensor *tensor, dlfft_dtype dtype, const int64_t *shape,
                                   int rank) {
  return UNLESS_FORKED(goTensorAllocate(tensor, dtype, array(shape), rank));
}

dlfft_status dlfft_tensor_inspect(dlfft_tensor_info *info, dlfft_tensor tensor) {
  return UNLESS_FORKED(goTensorInspect(info, tensor));
}

dlfft_status dlfft_tensor_share(dlfft_tensor *shared, dlfft_tensor tensor) {
  return UNLESS_FORKED(goTensorShare(shared, tensor));
}

dlfft_status dlfft_tensor_export(struct DLManagedTensorVersioned **managed, dlfft_tensor tensor) {
  return UNLESS_FORKED(goTensorExport((void **)managed, tensor));
}

dlfft_status dlfft_tensor_export_legacy(struct DLManagedTensor **managed, dlfft_tensor tensor) {
  return UNLESS_FORKED(goTensorExportLegacy((void **)managed, tensor));
}

dlfft_status dlfft_tensor_release(dlfft_tensor tensor) { return UNLESS_FORKED(goTensorRelease(tensor)); }

dlfft_status dlfft_version(const char **version) { return UNLESS_FORKED(goVersion((char **)version)); }

dlfft_status dlfft_simd_level(const char **name) { return UNLESS_FORKED(goSIMDLevel((char **)name)); }

dlfft_status dlfft_environment_workers(int32_t *workers) { return UNLESS_FORKED(goEnvironmentWorkers(workers)); }

dlfft_status dlfft_cache_inspect(dlfft_cache_info *info) { return UNLESS_FORKED(goCacheInspect(info)); }

dlfft_status dlfft_cache_set_limit(int64_t bytes) { return UNLESS_FORKED(goCacheSetLimit(bytes)); }

dlfft_status dlfft_cache_clear(void) { return UNLESS_FORKED(goCacheClear()); }

dlfft_status dlfft_cache_warm(dlfft_dtype dtype, const int64_t *shape, int rank, const int *axes,
                              int naxes, const dlfft_options *options) {
  return UNLESS_FORKED(goCacheWarm(dtype, array(shape), rank, axis_list(axes, naxes), naxes, options));
}

dlfft_status dlfft_measurements_save(const char *path) { return UNLESS_FORKED(goMeasurementsSave(array(path))); }

dlfft_status dlfft_measurements_load(int64_t *loaded, int64_t *skipped, const char *path) {
  return UNLESS_FORKED(goMeasurementsLoad(loaded, skipped, array(path)));
}
