// Handing a problem to the real FFTW: when that is better, and how.
//
// FFTW turns every request into one on separate real and imaginary parts, with strides that count reals,
// and goes backward by exchanging the parts. So its guru planners for split arrays can state any problem,
// they share wisdom with its other planners, and its other functions can execute their plans.
#include "shared.h"

// The limits here come from the sweep in bench_results/fftw.c. Where the two libraries are level, FFTW gets the problem.

// dlfft needs more real numbers than these to win back the cost of a call. Its first few calls enter Go, and on split
// arrays all do. It wins sooner on FFTW's slow paths: cosines, sines and large prime factors.
static const double small_call = 4096, small_split_call = 8192, small_call_on_slow_path = 1000;

// FFTW is up to four times faster on a batch of items with fewer points.
static const double short_item = 16;

// Up to this length, FFTW takes a power of two through two of its largest kernels.
static const int64_t short_line = 2048;

// dlfft transposes square blocks, whose side is at most this.
static const int64_t block_side = 16;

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

static bool is_double(const problem *p) { return p->request.precision->part_bytes == sizeof(double); }

// Whether FFTW has one straight-line kernel for each of an item's sides.
static bool has_straight_kernels(const problem *p) {
  for (int i = 0; i < p->rank; i++) {
    int64_t n = p->axes[i].length;
    bool has_one = n <= 16 || n == 20 || n == 25 || n == 32 || n == 64 || n == 128;
    if (!has_one) return false;
  }
  return true;
}

// How many items lie side by side in the source, as columns do.
static int64_t columns_of(const problem *p) {
  for (int i = p->rank; i < p->rank + p->batch_rank; i++) {
    if (p->axes[i].src_stride == 1 && p->axes[i].length > 1) return p->axes[i].length;
  }
  return 1;
}

// In place, dlfft would take a copy of it all. Its blocks of double-precision complex numbers are too small to gain.
static bool is_transposed_in_blocks(const problem *p) {
  const request *r = &p->request;
  bool has_blocks = r->job == R2R || (r->job == COMPLEX && !r->is_split && !is_double(p));
  if (!has_blocks || is_in_place(&r->arrays) || p->rank > 0) return false;
  bool has_rows = false, has_columns = false;
  for (int i = 0; i < p->batch_rank; i++) {
    dlfft_axis a = p->axes[i];
    has_rows |= a.length >= block_side && a.dst_stride == 1 && a.src_stride != 1;
    has_columns |= a.length >= block_side && a.src_stride == 1 && a.dst_stride != 1;
  }
  return has_rows && has_columns;
}

static bool is_small(const problem *p) {
  const request *r = &p->request;
  double reals = points_of(p->axes, p->rank + p->batch_rank) * (r->job == COMPLEX ? 2 : 1);
  if (is_trig(p) || has_large_prime_factor(p)) return reals <= small_call_on_slow_path;
  return reals <= (r->is_split ? small_split_call : small_call);
}

// dlfft gains on straight kernels by its wider vectors, unless those hold few numbers or the parts must first be joined.
static bool has_short_items(const problem *p) {
  if (points_of(p->axes, p->rank) < short_item) return true;
  bool takes_one_kernel_a_side = p->rank == 1 || columns_of(p) > 1 || p->request.job == R2R;
  return (is_double(p) || p->request.is_split) && takes_one_kernel_a_side && has_straight_kernels(p);
}

// The columns of such an item, or of its half spectrum, do not fill dlfft's vectors.
static bool has_short_rows(const problem *p) {
  enum { SHORT_COMPLEX_ROW = 4, SHORT_REAL_ROW = 16 };
  if (p->rank < 2) return false;
  return p->axes[p->rank - 1].length < (p->request.job == COMPLEX ? SHORT_COMPLEX_ROW : SHORT_REAL_ROW);
}

// dlfft takes reals in twos, as complex numbers. In double precision it loses where a line, or a few columns, are odd.
static bool has_unpaired_reals(const problem *p) {
  enum { FEW_COLUMNS = 8 };
  if (p->rank != 1 || p->request.job == COMPLEX || !is_double(p)) return false;
  if (p->request.job == R2R) return p->axes[0].length % 2 == 1;
  int64_t columns = columns_of(p);
  return columns > 1 && columns < FEW_COLUMNS && columns % 2 == 1;
}

// FFTW is at its best on those out of place, and has vector code for split ones.
static bool has_short_powers_of_two(const problem *p) {
  const request *r = &p->request;
  if (p->rank != 1 || r->job == R2R) return false;
  dlfft_axis line = p->axes[0];
  if (!is_power_of_two(line.length) || line.length > short_line) return false;
  if (r->is_split) return r->job == COMPLEX;
  bool is_row_or_few_columns = line.src_stride <= 3;
  return is_row_or_few_columns && !is_in_place(&r->arrays) && (is_double(p) || r->job == COMPLEX);
}

const char *fftws_advantage(problem *p) {
  if (is_risky(p)) return NULL;
  if (is_small(p)) {
    p->threads = 1;  // waking another takes longer than the transform
    return "it is small";
  }
  if (points_of(p->axes, p->rank) == 1) return is_transposed_in_blocks(p) ? NULL : "it only moves data";
  if (is_trig(p)) return NULL;
  if (has_short_items(p)) return "its items are short";
  if (has_short_rows(p)) return "its rows are short";
  if (has_unpaired_reals(p)) return "its reals do not pair up";
  if (has_short_powers_of_two(p)) return "its lines are short powers of two";
  return NULL;
}

static arrays parts_of(const request *r, arrays a) {
  size_t part_bytes = r->precision->part_bytes;
  if (has_complex_input(r) && !a.in_imag) a.in_imag = (void *)((uintptr_t)a.in + part_bytes);
  if (has_complex_output(r) && !a.out_imag) a.out_imag = (void *)((uintptr_t)a.out + part_bytes);
  return r->is_backward ? with_parts_exchanged(a) : a;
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
