//go:build unix

// The public functions. Each makes sure that there is a Go runtime, and calls its Go half there.
#include <string.h>

#include "fitted.h"
#include "lending.h"
#include "replay.h"
#include "runtime.h"

#pragma GCC visibility push(hidden)
#include "_cgo_export.h"
#pragma GCC visibility pop

#define RUN(function, ...)                              \
  __extension__({                                       \
    visit in_go = TWIN(begin_visit)();                  \
    dlfft_status outcome = TWIN(function)(__VA_ARGS__); \
    end_visit(&in_go);                                  \
    outcome;                                            \
  })

#define RUN_AFTER(prepare, ...)                         \
  __extension__({                                       \
    dlfft_status obstacle = prepare();                  \
    obstacle != DLFFT_OK ? obstacle : RUN(__VA_ARGS__); \
  })

#define CALL(...) RUN_AFTER(prepare_runtime, __VA_ARGS__)
#define CALL_TO_FREE(...) RUN_AFTER(prepare_runtime_to_free, __VA_ARGS__)

// The same for a short_call, which may have a script.
#define REPLAY_AFTER(prepare, call, ...)                                     \
  __extension__({                                                            \
    dlfft_status status = prepare();                                         \
    if (status == DLFFT_OK && !TWIN(replay)(&call)) {                        \
      status = RUN(__VA_ARGS__);                                             \
      bool is_frequent = status == DLFFT_OK && TWIN(wants_script)(&call);    \
      if (is_frequent && TWIN(go_has_room)()) RUN(goWriteScript, &call);     \
    }                                                                        \
    status;                                                                  \
  })

#define REPLAY_OR_CALL(...) REPLAY_AFTER(prepare_runtime, __VA_ARGS__)
// A call that has its memory already need not be refused when little is left.
#define REPLAY_OR_CALL_SECURED(...) REPLAY_AFTER(prepare_runtime_to_free, __VA_ARGS__)

// Go aborts on finding a pointer into the first page on its stack, and Rust's
// empty slices have such addresses.
static void *array(const void *address) { return (uintptr_t)address < 4096 ? NULL : (void *)address; }

// An empty list of axes is an error, so it must not become NULL, which means all.
static const int *axis_list(const int *axes, int naxes) {
  static const int none[1];
  return axes && naxes == 0 ? none : array(axes);
}

const char *dlfft_last_error(void) { return TWIN(last_message)(); }

dlfft_status dlfft_forward(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_FORWARD, &dst, &src, axes, naxes, NULL, 0, options);
  return REPLAY_OR_CALL(call, goForward, dst, src, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_inverse(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                           const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_INVERSE, &dst, &src, axes, naxes, NULL, 0, options);
  return REPLAY_OR_CALL(call, goInverse, dst, src, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_forward_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_FORWARD_REAL, &dst, &src, axes, naxes, NULL, 0, options);
  return REPLAY_OR_CALL(call, goForwardReal, dst, src, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_inverse_real(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_INVERSE_REAL, &dst, &src, axes, naxes, NULL, 0, options);
  return REPLAY_OR_CALL(call, goInverseReal, dst, src, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_forward_trig(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const int *kinds, int nkinds, const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_FORWARD_TRIG, &dst, &src, axes, naxes, kinds, nkinds, options);
  return REPLAY_OR_CALL(call, goForwardTrig, dst, src, axis_list(axes, naxes), naxes, array(kinds), nkinds, options);
}

dlfft_status dlfft_inverse_trig(dlfft_operand dst, dlfft_operand src, const int *axes, int naxes,
                                const int *kinds, int nkinds, const dlfft_options *options) {
  short_call call;
  describe_tensor_call(&call, REPLAY_INVERSE_TRIG, &dst, &src, axes, naxes, kinds, nkinds, options);
  return REPLAY_OR_CALL(call, goInverseTrig, dst, src, axis_list(axes, naxes), naxes, array(kinds), nkinds, options);
}

dlfft_status dlfft_private_transform(int operation, dlfft_operand dst, dlfft_operand src, int64_t reals,
                                     const int *axes, int naxes, const int *kinds, int nkinds,
                                     const dlfft_options *options) {
  short_call call;
  int function = operation >= 0 && operation < OPERATIONS ? REPLAY_FITTED + operation : NOT_REPLAYABLE;
  describe_tensor_call(&call, function, &dst, &src, axes, naxes, kinds, nkinds, options);
  describe_reals(&call, reals);
  return REPLAY_OR_CALL(call, goPrivateTransform, operation, dst, src, reals, axis_list(axes, naxes), naxes,
                        array(kinds), nkinds, options);
}

dlfft_status dlfft_explain(const char **recipe, dlfft_operand dst, dlfft_operand src,
                           const int *axes, int naxes, const dlfft_options *options) {
  return CALL(goExplain, (char **)recipe, dst, src, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_plan_create(dlfft_plan *plan, dlfft_dtype dtype, const int64_t *shape, int rank,
                               const int *axes, int naxes, const dlfft_options *options) {
  return CALL(goPlanCreate, plan, dtype, array(shape), rank, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_plan_forward(dlfft_plan plan, void *dst, const void *src, int64_t items) {
  short_call call;
  describe_array_call(&call, REPLAY_PLAN_FORWARD, plan.id, dst, src, items);
  return REPLAY_OR_CALL(call, goPlanForward, plan, array(dst), array(src), items);
}

dlfft_status dlfft_plan_inverse(dlfft_plan plan, void *dst, const void *src, int64_t items) {
  short_call call;
  describe_array_call(&call, REPLAY_PLAN_INVERSE, plan.id, dst, src, items);
  return REPLAY_OR_CALL(call, goPlanInverse, plan, array(dst), array(src), items);
}

dlfft_status dlfft_plan_explain(const char **recipe, dlfft_plan plan) {
  return CALL(goPlanExplain, (char **)recipe, plan);
}

dlfft_status dlfft_plan_release(dlfft_plan plan) { return CALL_TO_FREE(goPlanRelease, plan); }

dlfft_status dlfft_plan_create_strided(dlfft_plan *plan, const dlfft_layout *layout,
                                       const dlfft_options *options) {
  return CALL(goPlanCreateStrided, plan, layout, options);
}

dlfft_status dlfft_plan_run(dlfft_plan plan, void *dst, const void *src) {
  short_call call;
  describe_array_call(&call, REPLAY_PLAN_RUN, plan.id, dst, src, 1);
  return REPLAY_OR_CALL_SECURED(call, goPlanRun, plan, array(dst), NULL, array(src), NULL);
}

dlfft_status dlfft_plan_run_split(dlfft_plan plan, void *dst_real, void *dst_imag,
                                  const void *src_real, const void *src_imag) {
  short_call call;
  describe_array_call(&call, dst_imag || src_imag ? NOT_REPLAYABLE : REPLAY_PLAN_RUN, plan.id, dst_real, src_real, 1);
  return REPLAY_OR_CALL_SECURED(call, goPlanRun, plan, array(dst_real), array(dst_imag), array(src_real), array(src_imag));
}

dlfft_status dlfft_filter_create(dlfft_filter *filter, dlfft_dtype dtype, const void *kernel,
                                 const int64_t *shape, int rank, const dlfft_options *options) {
  return CALL(goFilterCreate, filter, dtype, array(kernel), array(shape), rank, options);
}

dlfft_status dlfft_filter_create_response(dlfft_filter *filter, dlfft_dtype dtype,
                                          const void *response, const int64_t *shape, int rank,
                                          const dlfft_options *options) {
  return CALL(goFilterCreateResponse, filter, dtype, array(response), array(shape), rank, options);
}

dlfft_status dlfft_filter_apply(dlfft_filter filter, void *dst, const void *src, int64_t items) {
  short_call call;
  describe_array_call(&call, REPLAY_FILTER_APPLY, filter.id, dst, src, items);
  return REPLAY_OR_CALL(call, goFilterApply, filter, array(dst), array(src), items);
}

dlfft_status dlfft_filter_apply_tensor(dlfft_filter filter, dlfft_operand dst, dlfft_operand src) {
  short_call call;
  describe_filter_call(&call, filter.id, &dst, &src);
  return REPLAY_OR_CALL(call, goFilterApplyTensor, filter, dst, src);
}

dlfft_status dlfft_filter_explain(const char **recipe, dlfft_filter filter) {
  return CALL(goFilterExplain, (char **)recipe, filter);
}

dlfft_status dlfft_filter_release(dlfft_filter filter) { return CALL_TO_FREE(goFilterRelease, filter); }

dlfft_status dlfft_apply_response(dlfft_operand dst, dlfft_operand src, dlfft_operand response,
                                  const dlfft_options *options) {
  return CALL(goApplyResponse, dst, src, response, options);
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
  return CALL(goConvolve, dst, src, kernel, axis_list(axes, naxes), naxes, mode, options);
}

dlfft_status dlfft_convolved_shape_axes(int64_t *dst_shape, const int64_t *shape, int rank,
                                        const int64_t *kernel_shape, int kernel_rank,
                                        const int *axes, int naxes, int mode) {
  return CALL(goConvolvedShape, array(dst_shape), array(shape), rank, array(kernel_shape), kernel_rank,
              axis_list(axes, naxes), naxes, mode);
}

dlfft_status dlfft_filter_create_convolution(dlfft_filter *filter, dlfft_dtype dtype,
                                             const void *kernel, const int64_t *kernel_shape,
                                             const int64_t *shape, int rank, int mode,
                                             const dlfft_options *options) {
  return CALL(goFilterCreateConvolution, filter, dtype, array(kernel), array(kernel_shape), array(shape), rank, mode,
              options);
}

dlfft_status dlfft_next_fast_len(int64_t *length, dlfft_dtype dtype, int64_t n) {
  return CALL(goNextFastLen, length, dtype, n);
}

dlfft_status dlfft_tensor_import(dlfft_tensor *tensor, struct DLManagedTensorVersioned *managed) {
  abi_versioned *handle = (abi_versioned *)managed;
  dlfft_status status = prepare_runtime();
  if (status == DLFFT_OK) return RUN(goTensorImport, tensor, handle);
  if (handle && handle->deleter) handle->deleter(handle);
  return status;
}

dlfft_status dlfft_tensor_import_legacy(dlfft_tensor *tensor, struct DLManagedTensor *managed) {
  abi_legacy *handle = (abi_legacy *)managed;
  dlfft_status status = prepare_runtime();
  if (status == DLFFT_OK) return RUN(goTensorImportLegacy, tensor, handle);
  if (handle && handle->deleter) handle->deleter(handle);
  return status;
}

dlfft_status dlfft_tensor_allocate(dlfft_tensor *tensor, dlfft_dtype dtype, const int64_t *shape,
                                   int rank) {
  return CALL(goTensorAllocate, tensor, dtype, array(shape), rank);
}

dlfft_status dlfft_tensor_inspect(dlfft_tensor_info *info, dlfft_tensor tensor) {
  return CALL(goTensorInspect, info, tensor);
}

dlfft_status dlfft_tensor_share(dlfft_tensor *shared, dlfft_tensor tensor) {
  return CALL(goTensorShare, shared, tensor);
}

dlfft_status dlfft_tensor_export(struct DLManagedTensorVersioned **managed, dlfft_tensor tensor) {
  return CALL(goTensorExport, (void **)managed, tensor);
}

dlfft_status dlfft_tensor_export_legacy(struct DLManagedTensor **managed, dlfft_tensor tensor) {
  return CALL(goTensorExportLegacy, (void **)managed, tensor);
}

dlfft_status dlfft_tensor_release(dlfft_tensor tensor) { return CALL_TO_FREE(goTensorRelease, tensor); }

dlfft_status dlfft_chain_create(dlfft_chain *chain, const dlfft_step *steps, int nsteps,
                                const int *axes, int naxes) {
  return CALL(goChainCreate, chain, array(steps), nsteps, axis_list(axes, naxes), naxes);
}

dlfft_status dlfft_chain_run(dlfft_chain chain, dlfft_operand dst, dlfft_operand src,
                             const dlfft_named_operand *operands, int noperands,
                             const dlfft_options *options) {
  return CALL(goChainRun, chain, dst, src, array(operands), noperands, options);
}

dlfft_status dlfft_chain_result(dlfft_tensor_info *info, dlfft_chain chain, dlfft_operand src,
                                const dlfft_named_operand *operands, int noperands) {
  return CALL(goChainResult, info, chain, src, array(operands), noperands);
}

dlfft_status dlfft_chain_explain(const char **recipe, dlfft_chain chain, dlfft_operand dst,
                                 dlfft_operand src, const dlfft_named_operand *operands,
                                 int noperands, const dlfft_options *options) {
  return CALL(goChainExplain, (char **)recipe, chain, dst, src, array(operands), noperands, options);
}

dlfft_status dlfft_chain_release(dlfft_chain chain) { return CALL_TO_FREE(goChainRelease, chain); }

dlfft_status dlfft_nufft_create(dlfft_nufft *nufft, dlfft_dtype dtype, const int64_t *shape, int rank,
                                const dlfft_operand *points, double tolerance, int sign,
                                int fft_order, const dlfft_options *options) {
  return CALL(goNUFFTCreate, nufft, dtype, array(shape), rank, array(points), tolerance, sign, fft_order, options);
}

dlfft_status dlfft_nufft_forward(dlfft_nufft nufft, dlfft_operand dst, dlfft_operand src) {
  return CALL(goNUFFTForward, nufft, dst, src);
}

dlfft_status dlfft_nufft_adjoint(dlfft_nufft nufft, dlfft_operand dst, dlfft_operand src) {
  return CALL(goNUFFTAdjoint, nufft, dst, src);
}

dlfft_status dlfft_nufft_explain(const char **recipe, dlfft_nufft nufft) {
  return CALL(goNUFFTExplain, (char **)recipe, nufft);
}

dlfft_status dlfft_nufft_release(dlfft_nufft nufft) { return CALL_TO_FREE(goNUFFTRelease, nufft); }

dlfft_status dlfft_version(const char **version) { return CALL(goVersion, (char **)version); }

dlfft_status dlfft_simd_level(const char **name) { return CALL(goSIMDLevel, (char **)name); }

dlfft_status dlfft_environment_workers(int32_t *workers) { return CALL(goEnvironmentWorkers, workers); }

dlfft_status dlfft_cpu_count(int32_t *count) {
  static const char complaint[] = "bad argument: the output pointer is NULL";
  if (!count) {
    TWIN(keep_message)(complaint, strlen(complaint));
    return DLFFT_ERROR_ARGUMENT;
  }
  *count = TWIN(count_cpus)();
  return DLFFT_OK;
}

dlfft_status dlfft_lend_threads(dlfft_parallel_loop *loop, void *context) {
  dlfft_status status = prepare_runtime_to_free();
  if (status == DLFFT_OK) TWIN(keep_lent_loop)(loop, context);
  return status;
}

void work_in_team(void *team, int worker) { (void)RUN(goWorkInTeam, team, worker); }

dlfft_status dlfft_cache_inspect(dlfft_cache_info *info) { return CALL(goCacheInspect, info); }

dlfft_status dlfft_cache_set_limit(int64_t bytes) { return CALL_TO_FREE(goCacheSetLimit, bytes); }

dlfft_status dlfft_cache_clear(void) { return CALL_TO_FREE(goCacheClear, ); }

dlfft_status dlfft_cache_warm(dlfft_dtype dtype, const int64_t *shape, int rank, const int *axes,
                              int naxes, const dlfft_options *options) {
  return CALL(goCacheWarm, dtype, array(shape), rank, axis_list(axes, naxes), naxes, options);
}

dlfft_status dlfft_measurements_save(const char *path) { return CALL(goMeasurementsSave, array(path)); }

dlfft_status dlfft_measurements_load(int64_t *loaded, int64_t *skipped, const char *path) {
  return CALL(goMeasurementsLoad, loaded, skipped, array(path));
}

dlfft_status dlfft_measurements_export(const char **text) { return CALL(goMeasurementsExport, (char **)text); }

dlfft_status dlfft_measurements_import(int64_t *loaded, int64_t *skipped, const char *text) {
  return CALL(goMeasurementsImport, loaded, skipped, array(text));
}

dlfft_status dlfft_measurements_forget(dlfft_dtype dtype) { return CALL_TO_FREE(goMeasurementsForget, dtype); }

dlfft_status dlfft_measurements_interrupt(void) { return CALL_TO_FREE(goMeasurementsInterrupt, ); }
