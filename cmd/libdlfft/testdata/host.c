// The state of a host's process and threads, which must neither change results nor be changed.
#define _GNU_SOURCE
#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

enum { MIB = 1 << 20 };

// count_threads gives how many there are, or how many may use exactly these CPUs.
static int count_threads(const cpu_set_t *cpus) {
  DIR *threads = opendir("/proc/self/task");
  int count = 0;
  for (struct dirent *thread; (thread = readdir(threads));) {
    cpu_set_t own;
    int id = atoi(thread->d_name);
    count += id > 0 && (!cpus || (sched_getaffinity(id, sizeof own, &own) == 0 && CPU_EQUAL(&own, cpus)));
  }
  closedir(threads);
  return count;
}

TEST(loading_starts_no_thread) {
  usleep(20000);
  CHECK(count_threads(NULL) == 1 && transforms_correctly() && count_threads(NULL) > 1);
}

TEST(the_limit_on_open_files_is_unchanged) {
  struct rlimit limit, after;
  CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  limit.rlim_cur = limit.rlim_max / 2;
  CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
  for (int depth = 0; depth == 0 || (depth == 1 && in_child()); depth++) {
    CHECK(transforms_correctly() && getrlimit(RLIMIT_NOFILE, &after) == 0 && after.rlim_cur == limit.rlim_cur);
  }
}

// ---- Floating-point modes ----

static void flush_subnormals(void) {
#if defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0" ::"r"(UINT64_C(1) << 24));
#else
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
}

static void round_toward_zero(void) { fesetround(FE_TOWARDZERO); }

static void trap_underflow(void) { feenableexcept(FE_UNDERFLOW | FE_INEXACT); }

static uint64_t control_bits(void) {
#if defined(__aarch64__)
  uint64_t bits;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
#else
  return __builtin_ia32_stmxcsr() & ~0x3fu;
#endif
}

enum { SIDE = 509, PLANES = 2 };  // a prime, whose tables come from a transform
typedef float planes[PLANES][SIDE * SIDE * 2];

static void transform_planes(planes dst, planes src, int workers) {
  dlfft_plan plan;
  OK(dlfft_plan_create(&plan, DLFFT_COMPLEX64, SHAPE(SIDE, SIDE), ALL_AXES, OPTIONS(.workers = workers)));
  OK(dlfft_plan_forward(plan, dst, src, PLANES));
}

TEST(the_hosts_floating_point_mode_changes_no_bit_and_is_kept) {
  static planes src, got;
  for (int i = 0; i < SIDE * SIDE * 2; i++) {
    src[0][i] = 2.0f * rand() / (float)RAND_MAX - 1;
    src[1][i] = src[0][i] * FLT_MIN;
  }
  float(*want)[SIDE * SIDE * 2] = mmap(NULL, sizeof src, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (in_child()) {
    transform_planes(want, src, 1);
    return;
  }
  void (*modes[])(void) = {flush_subnormals, round_toward_zero, trap_underflow};
  for (int i = 0; i < 3; i++) {
    if (!in_child()) continue;
    modes[i]();  // before the first call, which starts the threads and fills the tables
    uint64_t before = control_bits();
    for (int workers = 1; workers <= 2; workers++) {
      transform_planes(got, src, workers);
      CHECK(memcmp(got, want, sizeof got) == 0 && control_bits() == before);
    }
    return;
  }
}

// ---- Pinned threads ----

static cpu_set_t all_cpus, one_cpu;

static void pin_this_thread(void) {
  CHECK(sched_getaffinity(0, sizeof all_cpus, &all_cpus) == 0);
  CPU_SET(sched_getcpu(), &one_cpu);
  CHECK(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
}

static void check_that_only_the_caller_is_pinned(void) {
  int32_t before = 0, after = 0;
  cpu_set_t own;
  OK(dlfft_cpu_count(&before));
  CHECK(transforms_correctly());
  OK(dlfft_cpu_count(&after));
  CHECK(before == CPU_COUNT(&all_cpus) && after == before);
  CHECK(sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &one_cpu));
  CHECK(CPU_COUNT(&all_cpus) == 1 || count_threads(&one_cpu) == 1);
}

TEST(a_pinned_first_thread_does_not_confine_the_workers) {
  pin_this_thread();
  check_that_only_the_caller_is_pinned();
}

static void *call_while_pinned(void *unused) {
  pin_this_thread();
  check_that_only_the_caller_is_pinned();
  return unused;
}

TEST(a_pinned_thread_of_a_child_does_not_confine_the_workers) {
  CHECK(transforms_correctly());
  pthread_t thread;
  if (in_child()) CHECK(pthread_create(&thread, NULL, call_while_pinned, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

TEST(workers_stay_on_the_cpus_of_a_confined_process) {
  pin_this_thread();
  if (!in_child()) return;
  int32_t count = 0;
  OK(dlfft_cpu_count(&count));
  CHECK(count == 1 && transforms_correctly() && (CPU_COUNT(&all_cpus) == 1 || count_threads(&all_cpus) == 0));
  FAILS(ARGUMENT, "NULL", dlfft_cpu_count(NULL));
}

// ---- Limits on memory ----

static void limit_memory(int resource, int64_t mib) {
  struct rlimit limit;
  CHECK(getrlimit(resource, &limit) == 0);
  limit.rlim_cur = mib * MIB;
  CHECK(setrlimit(resource, &limit) == 0);
}

// Under a limit, each call is right or is refused. It is true if all were right.
static bool transform_under_a_limit(void) {
  enum { PRIME = 100003 };
  static double complex line[PRIME] = {[1] = 1};
  dlfft_plan plan;
  dlfft_status status = dlfft_plan_create(&plan, DLFFT_COMPLEX128, SHAPE(PRIME), ALL_AXES, NULL);
  if (status == DLFFT_OK) status = dlfft_plan_forward(plan, line, line, 1);
  if (status != DLFFT_OK) {
    FAILS(TOO_LARGE, "", status);
    CHECK(line[0] == 0 && line[1] == 1);
    return false;
  }
  CHECK(cabs(line[12345] - cexp(-2 * I * 3.14159265358979323846 * 12345 / PRIME)) < 1e-13);
  return true;
}

TEST(a_limit_on_memory_is_never_fatal) {
  for (int mib = 100; mib <= 2000; mib += 50) {
    if (in_child()) {
      limit_memory(RLIMIT_AS, mib);
      CHECK(!transform_under_a_limit() || mib > 1000);
      return;
    }
    if (in_child()) {
      limit_memory(RLIMIT_DATA, mib / 4);
      transform_under_a_limit();
      return;
    }
  }
}

TEST(a_child_has_the_room_of_its_parents_runtime) {
  char pages[32] = "";
  CHECK(transforms_correctly());
  FILE *status = fopen("/proc/self/statm", "r");
  CHECK(status && fgets(pages, sizeof pages, status));
  limit_memory(RLIMIT_AS, atoll(pages) * sysconf(_SC_PAGESIZE) / MIB + 1000);  // too little for a second
  if (in_child()) CHECK(transforms_correctly());
}

TEST(a_refused_start_is_tried_again) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  dlfft_tensor tensor;
  limit_memory(RLIMIT_AS, 500);
  FAILS(TOO_LARGE, "ulimit -v", dlfft_tensor_import(&tensor, &x->managed));
  CHECK(x->deleted == 1);
  limit_memory(RLIMIT_AS, 1 << 20);
  CHECK(transform_under_a_limit());
}

TEST(go_outlives_a_host_that_uses_all_the_address_space) {
  enum { MOST = 1 << 16 };
  static dlfft_tensor tensors[MOST];
  static void *taken[MOST];
  limit_memory(RLIMIT_AS, 8000);
  CHECK(transforms_correctly());
  int pieces = 0, made = 0;
  while ((taken[pieces] = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED) pieces++;
  while (mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) continue;

  dlfft_status status;  // small tensors lie in Go's heap, which has to grow
  while ((status = dlfft_tensor_allocate(&tensors[made], DLFFT_FLOAT32, SHAPE(1 << 15))) == DLFFT_OK) made++;
  FAILS(TOO_LARGE, "", status);
  while (made > 0) OK(dlfft_tensor_release(tensors[--made]));
  while (pieces > 0) munmap(taken[--pieces], MIB);
  CHECK(transforms_correctly());
}

// ---- Limits on threads ----

// Go reads the list that the process started with, where setenv would make a new one.
static void pretend_to_have_16_cpus(void) { environ[0] = "GOMAXPROCS=16"; }

static void limit_threads(rlim_t threads) {
  const uid_t user_with_no_processes = 54321;  // the limit does not hold for root
  if (getuid() == 0) CHECK(setuid(user_with_no_processes) == 0);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_NPROC, &limit) == 0);
  limit.rlim_cur = threads;
  CHECK(setrlimit(RLIMIT_NPROC, &limit) == 0);
}

static dlfft_status transform_on(int workers) {
  enum { LENGTH = 1024, LINES = 1024 };
  static float complex lines[LINES][LENGTH];
  memset(lines, 0, sizeof lines);
  lines[LINES - 1][0] = 1;
  DLTensor tensor = {lines, {kDLCPU, 0}, 2, {kDLComplex, 64, 1}, (int64_t[]){LINES, LENGTH}, NULL, 0};
  dlfft_status status = dlfft_forward(dlfft_bare(&tensor), dlfft_bare(&tensor), AXES(1), OPTIONS(.workers = workers));
  CHECK(status != DLFFT_OK || cabsf(lines[LINES - 1][77] - 1) < 1e-6);
  return status;
}

// A collection sets every processor to work.
static void collect_and_share_work(void) {
  for (int i = 0; i < 100; i++) {
    dlfft_tensor tensor;
    OK(dlfft_tensor_allocate(&tensor, DLFFT_FLOAT32, SHAPE(1 << 18)));
    OK(dlfft_tensor_release(tensor));
  }
  OK(transform_on(16));
}

TEST(threads_grow_with_the_workers) {
  pretend_to_have_16_cpus();
  OK(transform_on(1));
  CHECK(count_threads(NULL) < 16);
  OK(transform_on(0));
  CHECK(count_threads(NULL) >= 24);
}

TEST(a_limit_on_threads_is_never_fatal) {
  pretend_to_have_16_cpus();
  for (int threads = 1; threads <= 22; threads += 3) {
    if (!in_child()) continue;
    limit_threads(threads);
    dlfft_status status = transform_on(1);
    if (status == DLFFT_OK) {
      collect_and_share_work();
    } else {
      FAILS(TOO_LARGE, "-u", status);
    }
    return;
  }
}

TEST(calls_finish_once_no_more_threads_can_be_had) {
  pretend_to_have_16_cpus();
  OK(transform_on(1));
  limit_threads(1);
  collect_and_share_work();
}

TEST(a_start_that_was_refused_threads_is_tried_again) {
  struct rlimit before;
  CHECK(getrlimit(RLIMIT_NPROC, &before) == 0);
  limit_threads(4);
  FAILS(TOO_LARGE, "-u", transform_on(1));
  limit_threads(before.rlim_cur);
  OK(transform_on(1));
}
