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

// FFTW's split planners can describe interleaved arrays, and exchange the parts to go backward.
// Planned as what they are, those need no copy.
static void recognize_interleaved(request *r, dlfft_axis *axes, int count) {
  arrays a = r->arrays;
  if (r->job == COMPLEX && follows(r, a.in_imag, a.in) && follows(r, a.out_imag, a.out)) {
    r->arrays = a = (arrays){a.in_imag, a.in, a.out_imag, a.out};
    r->is_backward = true;
  }
  int in_parts = r->job == R2C ? 1 : 2, out_parts = r->job == C2R ? 1 : 2;
  if ((in_parts == 2 && !follows(r, a.in, a.in_imag)) || (out_parts == 2 && !follows(r, a.out, a.out_imag))) return;
  for (int i = 0; i < count; i++) {
    if (axes[i].length > 1 && (axes[i].src_stride % in_parts || axes[i].dst_stride % out_parts)) return;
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

// How many elements a row has in memory, unless an embedding says otherwise.
static int64_t usual_row(const request *r, bool is_complex, int64_t n) {
  if (r->job == COMPLEX || r->job == R2R) return n;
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
    src = times(src, in.embedding ? in.embedding[i] : i < rank - 1 ? n[i] : usual_row(&r, r.job == C2R, n[i]));
    dst = times(dst, out.embedding ? out.embedding[i] : i < rank - 1 ? n[i] : usual_row(&r, r.job == R2C, n[i]));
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
