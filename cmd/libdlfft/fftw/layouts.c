// FFTW's three ways of giving sizes and strides, as dlfft's axes.
#include "shared.h"

typedef dlfft_axis axis_list[2 * DLFFT_MAX_RANK];

static bool is_list(int count, const void *list) { return count == 0 || (count > 0 && count <= DLFFT_MAX_RANK && list); }

static void *refuse_plan(const request *r, const char *reason) {
  log_refusal(r, reason);
  return NULL;
}

static void *refuse_rank(const request *r) { return refuse_plan(r, "a rank is negative or above 64, or its list is NULL"); }

double points_of(const dlfft_axis *axes, int count) {
  double points = 1;
  for (int i = 0; i < count; i++) points *= axes[i].length;
  return points;
}

rigour rigour_of(unsigned flags) {
  if (flags & FFTW_ESTIMATE) return ESTIMATE;
  if (flags & FFTW_EXHAUSTIVE) return EXHAUSTIVE;
  return flags & FFTW_PATIENT ? PATIENT : MEASURE;
}

static bool follows(const request *r, const void *first, const void *second) {
  return (uintptr_t)second - (uintptr_t)first == r->precision->part_bytes;
}

static bool is_interleaved(const request *r, arrays a) {
  bool input_is = !has_complex_input(r) || follows(r, a.in, a.in_imag);
  bool output_is = !has_complex_output(r) || follows(r, a.out, a.out_imag);
  return input_is && output_is;
}

// FFTW's split planners can describe interleaved arrays, and exchange the parts to go backward.
// Planned as what they are, those need no copy.
static void recognize_interleaved(request *r, dlfft_axis *axes, int count) {
  if (r->job == COMPLEX && is_interleaved(r, with_parts_exchanged(r->arrays))) {
    r->arrays = with_parts_exchanged(r->arrays);
    r->is_backward = true;
  }
  if (!is_interleaved(r, r->arrays)) return;
  int in_parts = has_complex_input(r) ? 2 : 1;
  int out_parts = has_complex_output(r) ? 2 : 1;
  for (int i = 0; i < count; i++) {
    bool counts_whole_elements = axes[i].src_stride % in_parts == 0 && axes[i].dst_stride % out_parts == 0;
    if (axes[i].length > 1 && !counts_whole_elements) return;
  }
  for (int i = 0; i < count; i++) {
    axes[i].src_stride /= in_parts;
    axes[i].dst_stride /= out_parts;
  }
  r->is_split = false;
}

static void *plan_axes(request r, dlfft_axis *axes, int rank, int batch_rank) {
  if (r.job == R2R && !is_list(rank, r.kinds)) return refuse_plan(&r, "its kinds are NULL");
  for (int i = 0; r.job == R2R && i < rank; i++) {
    if ((unsigned)r.kinds[i] > FFTW_RODFT11) return refuse_plan(&r, "a kind is unknown");
  }
  if (r.is_split) recognize_interleaved(&r, axes, rank + batch_rank);
  return make_plan(&(problem){r, axes, rank, batch_rank, r.precision->threads});
}

// How many elements an axis has in memory, unless an embedding says otherwise.
static int64_t usual_room(const request *r, bool is_complex, bool is_last, int64_t n) {
  if (!is_last || r->job == COMPLEX || r->job == R2R) return n;
  if (is_complex) return n / 2 + 1;
  return r->arrays.in == r->arrays.out ? 2 * (n / 2 + 1) : n;
}

// An overflow gives a stride that dlfft refuses.
static int64_t times(int64_t stride, int64_t n) { return __builtin_mul_overflow(stride, n, &stride) ? INT64_MAX : stride; }

void *plan_many(request r, int rank, const int *n, int howmany, spacing in, spacing out) {
  if (!is_list(rank, n)) return refuse_rank(&r);
  axis_list axes;
  int64_t src = in.stride, dst = out.stride;
  for (int i = rank - 1; i >= 0; i--) {
    axes[i] = (dlfft_axis){n[i], dst, src};
    bool is_last = i == rank - 1;
    src = times(src, in.embedding ? in.embedding[i] : usual_room(&r, has_complex_input(&r), is_last, n[i]));
    dst = times(dst, out.embedding ? out.embedding[i] : usual_room(&r, has_complex_output(&r), is_last, n[i]));
  }
  axes[rank] = (dlfft_axis){howmany, out.distance, in.distance};
  return plan_axes(r, axes, rank, howmany != 1);
}

void *plan_basic(request r, int rank, const int *n) {
  const spacing dense = {NULL, 1, 0};
  return plan_many(r, rank, n, 1, dense, dense);
}

#define DEFINE_GURU(name, iodim)                                                           \
  void *name(request r, int rank, const iodim *dims, int batch_rank, const iodim *batch) { \
    if (!is_list(rank, dims) || !is_list(batch_rank, batch)) return refuse_rank(&r);       \
    axis_list axes;                                                                        \
    for (int i = 0; i < rank + batch_rank; i++) {                                          \
      iodim d = i < rank ? dims[i] : batch[i - rank];                                      \
      axes[i] = (dlfft_axis){d.n, d.os, d.is};                                             \
    }                                                                                      \
    return plan_axes(r, axes, rank, batch_rank);                                           \
  }

DEFINE_GURU(plan_guru, fftw_iodim)
DEFINE_GURU(plan_guru64, fftw_iodim64)
