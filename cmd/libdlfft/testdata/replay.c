// Short calls that keep coming are replayed without Go, which must change nothing but their speed.
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "../fitted.h"
#include "check.h"

enum { OFTEN = 150, REALS = 1 << 13, SEED = 19 };

static double src[REALS], dst[REALS];

static dlfft_status forward_tensor(void *to, void *from, int64_t n, const dlfft_options *options) {
  DLTensor result = {to, {kDLCPU, 0}, 1, {kDLComplex, 128, 1}, &n, NULL, 0}, source = result;
  source.data = from;
  return dlfft_forward(dlfft_bare(&result), dlfft_bare(&source), ALL_AXES, options);
}

// ---- The same bits ----

typedef struct {
  int function, rank, items, kind;
  bool in_place;
  dlfft_dtype dtype;
  int64_t shape[2];
  dlfft_plan plan;
  dlfft_filter filter;
} problem;

enum { PLAN_FORWARD, PLAN_INVERSE, STRIDED_PLAN, FILTER, FILTER_TENSORS, TENSORS, TRIG_TENSORS, FUNCTIONS };

static void fill(double *memory, dlfft_dtype dtype, unsigned seed) {
  bool is_single = complex_of(dtype) == DLFFT_COMPLEX64;
  for (int i = 0; i < REALS * (is_single ? 2 : 1); i++) {
    double value = rand_r(&seed) / (double)RAND_MAX - 0.5;
    if (is_single) {
      ((float *)memory)[i] = value;
    } else {
      memory[i] = value;
    }
  }
}

static problem random_problem(void) {
  static const int lengths[] = {1, 2, 3, 7, 8, 12, 16, 17, 30, 32, 37, 64, 100, 128, 256};
  problem p = {.function = rand() % FUNCTIONS, .rank = 1 + rand() % 2, .items = 1 + rand() % 2, .kind = DLFFT_DCT2 + rand() % 3};
  p.dtype = all_dtypes[rand() % (p.function == TRIG_TENSORS ? 2 : 4)];
  p.in_place = rand() % 2 && (!is_real(p.dtype) || p.function != TENSORS);
  p.shape[0] = lengths[rand() % 15];
  p.shape[1] = p.rank == 1 ? 1 : 1 + rand() % 4;
  if (p.function == FILTER || p.function == FILTER_TENSORS) {
    OK(dlfft_filter_create(&p.filter, p.dtype, src, p.shape, p.rank, NULL));
  } else if (p.function == STRIDED_PLAN) {
    int64_t step = p.in_place ? 1 : rand() % 2 ? -1 : 2;
    dlfft_axis line = {p.shape[0], 1, step}, batch = {p.shape[1], p.shape[0], p.shape[0] * llabs(step)};
    dlfft_layout layout = {.size = sizeof layout, .axes = &line, .naxes = 1, .batch = &batch, .nbatch = 1, .src_dtype = p.dtype};
    layout.dst_dtype = complex_of(p.dtype);
    batch.dst_stride += 1;
    layout.flags = p.in_place ? DLFFT_LAYOUT_IN_PLACE : 0;
    OK(dlfft_plan_create_strided(&p.plan, &layout, NULL));
  } else {
    OK(dlfft_plan_create(&p.plan, p.dtype, p.shape, p.rank, ALL_AXES, OPTIONS(.norm = DLFFT_NORM_ORTHO)));
  }
  return p;
}

static dlfft_status solve(problem *p, double *to, double *from) {
  if (p->in_place) from = to;
  if (p->function == PLAN_FORWARD) return dlfft_plan_forward(p->plan, to, from, p->items);
  if (p->function == PLAN_INVERSE) return dlfft_plan_inverse(p->plan, to, from, p->items);
  if (p->function == STRIDED_PLAN) return dlfft_plan_run(p->plan, to, from);
  if (p->function == FILTER) return dlfft_filter_apply(p->filter, to, from, p->items);
  DLTensor source = {from, {kDLCPU, 0}, p->rank, {p->dtype & 0xff, p->dtype >> 8 & 0xff, 1}, p->shape, NULL, 0}, result = source;
  result.data = to;
  if (p->function == FILTER_TENSORS) return dlfft_filter_apply_tensor(p->filter, dlfft_bare(&result), dlfft_bare(&source));
  if (p->function == TRIG_TENSORS) return dlfft_forward_trig(dlfft_bare(&result), dlfft_bare(&source), AXES(0), &p->kind, 1, NULL);
  if (!is_real(p->dtype)) return dlfft_inverse(dlfft_bare(&result), dlfft_bare(&source), ALL_AXES, NULL);
  result.dtype = (DLDataType){kDLComplex, 2 * source.dtype.bits, 1};
  result.shape = (int64_t[]){p->shape[0] / 2 + 1, p->shape[1]};
  return dlfft_forward_real(dlfft_bare(&result), dlfft_bare(&source), AXES(0), NULL);
}

// The first call goes through Go. The last has other addresses, and must touch the same bytes in the same way.
TEST(a_call_gives_the_same_bits_however_often_it_has_come) {
  enum { MIDDLE = 1024, SHIFT = 3 };
  static double first[2][REALS], last[2][REALS + SHIFT];
  srand(SEED);
  for (int round = 0; round < 300; round++) {
    fill(src, DLFFT_FLOAT32, round);
    problem p = random_problem();
    for (int i = 0; i < 2; i++) {
      fill(first[i], p.dtype, round + i);
      memcpy(last[i] + SHIFT, first[i], sizeof first[i]);
    }
    OK(solve(&p, first[0] + MIDDLE, first[1] + MIDDLE));
    for (int i = 0; i < OFTEN; i++) OK(solve(&p, dst + MIDDLE, src + MIDDLE));
    OK(solve(&p, last[0] + SHIFT + MIDDLE, last[1] + SHIFT + MIDDLE));
    bool same = memcmp(first[0], last[0] + SHIFT, sizeof first[0]) == 0 && memcmp(first[1], last[1] + SHIFT, sizeof first[1]) == 0;
    if (!same) fprintf(stderr, "seed %d, round %d\n", SEED, round);
    CHECK(same);
  }
}

// Go itself copies the tiles at the edges, which a script would leave out.
TEST(a_frequent_convolution_in_tiles_is_still_right) {
  enum { LENGTH = 500, TAPS = 9 };
  static const double delay[TAPS] = {[TAPS - 1] = 1};
  dlfft_filter filter;
  OK(dlfft_filter_create_convolution(&filter, DLFFT_FLOAT64, delay, (int64_t[]){TAPS}, SHAPE(LENGTH), DLFFT_MODE_FULL, NULL));
  for (int i = 0; i < OFTEN; i++) {
    src[LENGTH - 1] = i;
    OK(dlfft_filter_apply(filter, dst, src, 1));
    CHECK(fabs(dst[LENGTH + TAPS - 2] - i) < 1e-12);
  }
}

// ---- No system call ----

static void die_on_changing_the_signal_mask(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
}

TEST(a_short_call_that_keeps_coming_does_not_enter_go) {
  dlfft_plan plan, strided, tiny;
  dlfft_filter filter;
  dlfft_layout layout = {.size = sizeof layout, .axes = &(dlfft_axis){256, 1, 1}, .naxes = 1};
  layout.dst_dtype = layout.src_dtype = DLFFT_COMPLEX128;
  OK(dlfft_plan_create(&plan, DLFFT_COMPLEX128, SHAPE(256), ALL_AXES, NULL));
  OK(dlfft_plan_create_strided(&strided, &layout, NULL));
  OK(dlfft_plan_create(&tiny, DLFFT_FLOAT32, SHAPE(15), ALL_AXES, NULL));  // which has steps in Go
  OK(dlfft_filter_create(&filter, DLFFT_COMPLEX128, src, SHAPE(256), NULL));
  DLTensor line = {dst, {kDLCPU, 0}, 1, {kDLComplex, 128, 1}, (int64_t[]){256}, NULL, 0};
  for (int i = 0; i <= OFTEN; i++) {
    if (i == OFTEN) die_on_changing_the_signal_mask();
    OK(dlfft_plan_forward(plan, dst, src, 1));
    OK(dlfft_plan_inverse(plan, dst, dst, 2));
    OK(dlfft_plan_forward(tiny, dst, src, 1));
    OK(dlfft_plan_run_split(strided, dst, NULL, src, NULL));
    OK(dlfft_filter_apply(filter, dst, src, 1));
    OK(dlfft_filter_apply_tensor(filter, dlfft_bare(&line), dlfft_bare(&line)));
    OK(forward_tensor(dst, src, 256, OPTIONS(.workers = 1)));
  }
}

TEST(a_frequent_call_that_is_padded_or_mirrored_does_not_enter_go) {
  DLTensor reals = {src, {kDLCPU, 0}, 2, {kDLFloat, 64, 1}, (int64_t[]){5, 50}, NULL, 0};
  DLTensor whole = {dst, {kDLCPU, 0}, 2, {kDLComplex, 128, 1}, (int64_t[]){8, 64}, NULL, 0}, half = whole;
  half.shape = (int64_t[]){8, 33};
  for (int i = 0; i <= OFTEN; i++) {
    if (i == OFTEN) die_on_changing_the_signal_mask();
    src[0] = i;
    OK(dlfft_private_transform(FORWARD_REAL, dlfft_bare(&half), dlfft_bare(&reals), 64, AXES(0, 1), NULL, 0, OPTIONS(.workers = 1)));
    CHECK(dst[2 * (8 * 33 - 1)] == i);
    OK(dlfft_private_transform(INVERSE, dlfft_bare(&whole), dlfft_bare(&reals), 0, AXES(0, 1), NULL, 0, OPTIONS(.workers = 1)));
    CHECK(fabs(dst[2 * (8 * 64 - 1)] * 8 * 64 - i) < 1e-12);
    OK(dlfft_private_transform(FORWARD, dlfft_bare(&whole), dlfft_bare(&whole), 0, ALL_AXES, NULL, 0, OPTIONS(.workers = 1)));
    CHECK(fabs(dst[0] - i) < 1e-12);
  }
}

TEST(a_frequent_call_on_reversed_floats_or_five_axes_does_not_enter_go) {
  float *floats = (float *)src;
  DLTensor reversed = {floats + 15, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, (int64_t[]){16}, (int64_t[]){-1}, 0};
  DLTensor half = {dst, {kDLCPU, 0}, 1, {kDLComplex, 64, 1}, (int64_t[]){9}, NULL, 0};
  DLTensor five = {dst + 32, {kDLCPU, 0}, 5, {kDLComplex, 64, 1}, (int64_t[]){2, 2, 2, 2, 3}, NULL, 0};
  for (int i = 0; i <= OFTEN; i++) {
    if (i == OFTEN) die_on_changing_the_signal_mask();
    floats[15] = i;
    OK(dlfft_forward_real(dlfft_bare(&half), dlfft_bare(&reversed), ALL_AXES, OPTIONS(.workers = 1)));
    CHECK(((float *)dst)[2 * 8] == i);
    OK(dlfft_forward(dlfft_bare(&five), dlfft_bare(&five), AXES(3), OPTIONS(.workers = 1)));
  }
}

// ---- What a script must not hide ----

TEST(a_frequent_call_on_a_handle_is_still_checked) {
  dlfft_plan plan;
  dlfft_filter filter;
  OK(dlfft_plan_create(&plan, DLFFT_COMPLEX128, SHAPE(256), ALL_AXES, NULL));
  OK(dlfft_filter_create(&filter, DLFFT_COMPLEX128, src, SHAPE(256), NULL));
  for (int i = 0; i < OFTEN; i++) {
    OK(dlfft_plan_forward(plan, dst, src, 1));
    OK(dlfft_filter_apply(filter, dst, src, 1));
  }
  FAILS(OVERLAP, "", dlfft_plan_forward(plan, dst, dst + 511, 1));
  FAILS(OVERLAP, "", dlfft_plan_forward(plan, dst + 511, dst, 1));
  FAILS(ALIGNMENT, "", dlfft_plan_forward(plan, (char *)dst + 4, src, 1));
  FAILS(ARGUMENT, "NULL", dlfft_plan_forward(plan, dst, NULL, 1));
  FAILS(HANDLE, "", dlfft_plan_run(plan, dst, src));
  if (in_child()) {
    FAILS(FORKED, "", dlfft_plan_forward(plan, dst, src, 1));
    return;
  }
  OK(dlfft_plan_release(plan));
  OK(dlfft_filter_release(filter));
  FAILS(HANDLE, "released", dlfft_plan_forward(plan, dst, src, 1));
  FAILS(HANDLE, "released", dlfft_filter_apply(filter, dst, src, 1));
}

TEST(a_frequent_call_on_tensors_is_still_checked) {
  DLManagedTensorVersioned usual = {{1, 3}, NULL, NULL, 0, {dst, {kDLCPU, 0}, 1, {kDLComplex, 128, 1}, (int64_t[]){256}, NULL, 0}};
  for (int i = 0; i < OFTEN; i++) OK(dlfft_forward(dlfft_managed(&usual), dlfft_managed(&usual), ALL_AXES, NULL));
  DLManagedTensorVersioned m;
#define FAILS_AFTER(change, status) (m = usual, change, FAILS(status, "", dlfft_forward(dlfft_managed(&m), dlfft_managed(&m), ALL_AXES, NULL)))
  FAILS_AFTER(m.flags = DLPACK_FLAG_BITMASK_READ_ONLY, READ_ONLY);
  FAILS_AFTER(m.version.major = 2, VERSION);
  FAILS_AFTER(m.dl_tensor.device.device_type = kDLCUDA, DEVICE);
  FAILS_AFTER(m.dl_tensor.dtype.lanes = 2, DTYPE);
  FAILS_AFTER(m.dl_tensor.strides = (int64_t[]){0}, OVERLAP);
  FAILS_AFTER(m.dl_tensor.shape = NULL, MALFORMED);
  FAILS_AFTER(m.dl_tensor.byte_offset = sizeof(float), ALIGNMENT);
  dlfft_operand x = dlfft_managed(&usual);
  FAILS(AXES, "", dlfft_forward(x, x, (int[]){0}, 0, NULL));
  FAILS(OPTION, "", dlfft_forward(x, x, ALL_AXES, OPTIONS(.workers = -1)));
  FAILS(OPTION, "", dlfft_forward(x, x, ALL_AXES, OPTIONS(.bank = 2)));
  FAILS(SIMD, "", dlfft_forward(x, x, ALL_AXES, OPTIONS(.simd = "abacus")));
  FAILS(TOO_LARGE, "", dlfft_forward(x, x, ALL_AXES, OPTIONS(.memory_limit = 1)));
}

TEST(the_cache_counts_frequent_calls) {
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < OFTEN; i++) OK(forward_tensor(dst, src, 256, NULL));
    dlfft_cache_info cache = {.size = sizeof cache};
    OK(dlfft_cache_inspect(&cache));
    CHECK(cache.plans == 1 && cache.misses == 1 && cache.hits == OFTEN - 1);
    OK(dlfft_cache_clear());
  }
}

static _Atomic uint64_t newest_filter;
static atomic_bool has_finished;

static void *apply_newest_filter(void *unused) {
  double complex impulse[64] = {1}, result[64];
  while (!has_finished) {
    uint64_t id = newest_filter;
    dlfft_status status = dlfft_filter_apply((dlfft_filter){id}, result, impulse, 1);
    CHECK(status == DLFFT_ERROR_HANDLE || (status == DLFFT_OK && cabs(result[0] - 2) < 1e-14));
  }
  return unused;
}

TEST(a_handle_may_be_released_during_its_frequent_calls) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, apply_newest_filter, NULL) == 0);
  for (int round = 0; round < 100; round++) {
    dlfft_filter filter;
    OK(dlfft_filter_create(&filter, DLFFT_COMPLEX128, (double complex[64]){2}, SHAPE(64), NULL));
    newest_filter = filter.id;
    usleep(500);
    OK(dlfft_filter_release(filter));
  }
  has_finished = true;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

// ---- A handler that transforms, and returns ----

enum { POINTS = 48 * 48 };  // a line that needs scratch
static dlfft_plan shared_plan;
static atomic_int handled;

static void transform_impulse(double complex *line, double height) {
  memset(line, 0, POINTS * sizeof *line);
  line[0] = height;
  OK(dlfft_plan_forward(shared_plan, line, line, 1));
  bool is_flat = true;
  for (int i = 0; i < POINTS; i += 7) is_flat &= cabs(line[i] - height) < 1e-12;
  CHECK(is_flat);
}

static void transform_in_handler(int number) {
  static double complex line[POINTS];
  transform_impulse(line, number);
  handled++;
}

TEST(a_handler_may_run_the_plan_that_it_interrupted) {
  static double complex line[POINTS];
  OK(dlfft_plan_create(&shared_plan, DLFFT_COMPLEX128, SHAPE(POINTS), ALL_AXES, NULL));
  for (int i = 0; i < OFTEN; i++) transform_impulse(line, 1);
  signal(SIGALRM, transform_in_handler);
  while (handled < 300) {
    int before = handled;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, NULL);
    while (handled == before) transform_impulse(line, 1);
  }
}
