// Handing a problem to the real FFTW: when that is better, and how.
//
// FFTW turns every request into one on separate real and imaginary parts, with strides that count reals,
// and goes backward by exchanging the parts. So its guru planners for split arrays can state any problem,
// they share wisdom with its other planners, and its other functions can execute their plans.
#include "shared.h"

// Entering Go costs as much as FFTW's whole transform of 512 points, and dlfft's kernels need more real numbers
// than these to win that back. They do so sooner on FFTW's slow paths: cosines, sines and large prime factors.
static const double small_call = 8192, small_call_on_slow_path = 1000;

// FFTW has one straight kernel for an item of fewer points, and is up to four times faster on a batch of them.
static const double short_item = 16;

// dlfft copies split arrays through an interleaved buffer. FFTW runs vector code on them
// if it can halve a line down to its kernels, and is then faster below this length.
static const double short_split_line = 4096;

static bool is_trig(const problem *p) {
  for (int i = 0; p->request.job == R2R && i < p->rank; i++) {
    if (p->request.kinds[i] >= FFTW_REDFT00) return true;
  }
  return false;
}

static bool has_large_prime_factor(const problem *p) {
  enum { FFTWS_LARGEST_PRIME = 13 };
  for (int i = 0; i < p->rank; i++) {
    int64_t n = p->axes[i].length;
    for (int factor = 2; factor <= FFTWS_LARGEST_PRIME; factor++) {
      while (n > 1 && n % factor == 0) n /= factor;
    }
    if (n > 1) return true;
  }
  return false;
}

// FFTW 3.3.10's planner can recurse without end on negative strides, and an r2r that
// it transposes in place can be wrong. No gain in speed is worth those.
static bool is_risky(const problem *p) {
  bool is_r2r_in_place = p->request.job == R2R && p->rank > 0 && is_in_place(&p->request.arrays);
  for (int i = 0; i < p->rank + p->batch_rank; i++) {
    dlfft_axis a = p->axes[i];
    if (a.length == 1) continue;
    if (a.src_stride < 0 || a.dst_stride < 0) return true;
    if (is_r2r_in_place && a.src_stride != a.dst_stride) return true;
  }
  return false;
}

static bool is_power_of_two(int64_t n) { return n > 0 && (n & (n - 1)) == 0; }

const char *fftws_advantage(problem *p) {
  if (is_risky(p)) return NULL;
  const request *r = &p->request;
  double item = points_of(p->axes, p->rank);
  double reals = points_of(p->axes, p->rank + p->batch_rank) * (r->job == COMPLEX ? 2 : 1);
  bool is_slow_in_fftw = is_trig(p) || has_large_prime_factor(p);
  if (reals <= (is_slow_in_fftw ? small_call_on_slow_path : small_call)) {
    p->threads = 1;  // waking another takes longer than the transform
    return "it is small";
  }
  if (item == 1) return "it only moves data";
  if (item < short_item && !is_trig(p)) return "its items are short";
  bool is_split_line = r->is_split && r->job == COMPLEX && p->rank == 1;
  if (is_split_line && item < short_split_line && is_power_of_two(p->axes[0].length)) return "its lines are split, and short";
  return NULL;
}

static arrays parts_of(const request *r, arrays a) {
  size_t part_bytes = r->precision->part_bytes;
  if (has_complex_input(r) && !a.in_imag) a.in_imag = (void *)((uintptr_t)a.in + part_bytes);
  if (has_complex_output(r) && !a.out_imag) a.out_imag = (void *)((uintptr_t)a.out + part_bytes);
  return r->is_backward ? (arrays){a.in_imag, a.in, a.out_imag, a.out} : a;
}

// It is false if a number does not fit.
static bool convert_axes(const problem *p, fftw_iodim64 *dims) {
  const request *r = &p->request;
  int in_parts = has_complex_input(r) && !r->is_split ? 2 : 1;
  int out_parts = has_complex_output(r) && !r->is_split ? 2 : 1;
  for (int i = 0; i < p->rank + p->batch_rank; i++) {
    dims[i].n = p->axes[i].length;
    if (__builtin_mul_overflow(p->axes[i].src_stride, in_parts, &dims[i].is)) return false;
    if (__builtin_mul_overflow(p->axes[i].dst_stride, out_parts, &dims[i].os)) return false;
  }
  return true;
}

void *plan_with_fftw(const problem *p) {
  const request *r = &p->request;
  precision *own = r->precision;
  // These are found before the lock is taken, since a thread that holds the loader's may be waiting for it.
  FFTWS_TYPE(plan_guru64_split_dft) plan_complex = FFTWS(own, plan_guru64_split_dft);
  FFTWS_TYPE(plan_guru64_split_dft_r2c) plan_r2c = FFTWS(own, plan_guru64_split_dft_r2c);
  FFTWS_TYPE(plan_guru64_split_dft_c2r) plan_c2r = FFTWS(own, plan_guru64_split_dft_c2r);
  FFTWS_TYPE(plan_guru64_r2r) plan_r2r = FFTWS(own, plan_guru64_r2r);
  FFTWS_TYPE(plan_with_nthreads) plan_with_nthreads = p->threads < own->threads ? FFTWS(own, plan_with_nthreads) : NULL;
  fftw_iodim64 dims[2 * DLFFT_MAX_RANK], *batch = dims + p->rank;
  if (!plan_complex || !plan_r2c || !plan_c2r || !plan_r2r || !convert_axes(p, dims)) return NULL;

  arrays a = parts_of(r, r->arrays);
  void *plan;
  lock_fftw();
  if (plan_with_nthreads) plan_with_nthreads(p->threads);
  switch (r->job) {
    case COMPLEX: plan = plan_complex(p->rank, dims, p->batch_rank, batch, a.in, a.in_imag, a.out, a.out_imag, r->flags); break;
    case R2C: plan = plan_r2c(p->rank, dims, p->batch_rank, batch, a.in, a.out, a.out_imag, r->flags); break;
    case C2R: plan = plan_c2r(p->rank, dims, p->batch_rank, batch, a.in, a.in_imag, a.out, r->flags); break;
    default: plan = plan_r2r(p->rank, dims, p->batch_rank, batch, a.in, a.out, r->kinds, r->flags);
  }
  if (plan_with_nthreads) plan_with_nthreads(own->threads);
  unlock_fftw();
  return plan;
}

static uintptr_t distance(const void *from, const void *to) { return (uintptr_t)to - (uintptr_t)from; }

// These are the conditions of FFTW's manual, under "New-array Execute Functions".
bool fftw_accepts(const problem *p, arrays given) {
  const request *r = &p->request;
  arrays a = parts_of(r, r->arrays), b = parts_of(r, given);
  return is_in_place(&a) == is_in_place(&b) &&
         distance(a.in, b.in) % FFTW_ALIGNMENT == 0 && distance(a.out, b.out) % FFTW_ALIGNMENT == 0 &&
         (!has_complex_input(r) || distance(a.in, a.in_imag) == distance(b.in, b.in_imag)) &&
         (!has_complex_output(r) || distance(a.out, a.out_imag) == distance(b.out, b.out_imag));
}

void execute_with_fftw(const problem *p, void *plan, arrays given) {
  const request *r = &p->request;
  arrays a = parts_of(r, given);
  switch (r->job) {
    case COMPLEX: FFTWS(r->precision, execute_split_dft)(plan, a.in, a.in_imag, a.out, a.out_imag); break;
    case R2C: FFTWS(r->precision, execute_split_dft_r2c)(plan, a.in, a.out, a.out_imag); break;
    case C2R: FFTWS(r->precision, execute_split_dft_c2r)(plan, a.in, a.in_imag, a.out); break;
    default: FFTWS(r->precision, execute_r2r)(plan, a.in, a.out);
  }
}
