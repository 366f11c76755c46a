// Ordinary C habits that a Go runtime in the process could punish.
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

// Goroutine stacks start small, so the first call on a thread has to move its own.
static void on_a_new_thread(void *(*run)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

// An empty Rust vector is at the address of its alignment.
static void *pass_empty_vectors(void *unused) {
  array *x = random_array(DLFFT_COMPLEX64, SHAPE(4)), *scalar = random_array(x->dtype, NULL, 0);
  const int *axes = (const int *)sizeof(int);
  scalar->managed.dl_tensor.shape = scalar->managed.dl_tensor.strides = (int64_t *)sizeof(int64_t);
  dlfft_plan plan;
  dlfft_tensor tensor;
  FAILS(AXES, "", dlfft_plan_create(&plan, x->dtype, SHAPE(4), axes, 0, NULL));
  FAILS(AXES, "", dlfft_forward(lend(x), lend(x), axes, 0, NULL));
  FAILS(ARGUMENT, "axes is NULL", dlfft_forward(lend(x), lend(x), axes, 1, NULL));
  OK(dlfft_tensor_import(&tensor, &scalar->managed));
  OK(dlfft_tensor_release(tensor));
  return unused;
}

TEST(empty_lists_may_have_any_address) { on_a_new_thread(pass_empty_vectors); }

static atomic_bool collected_enough;

static void *make_garbage(void *unused) {
  for (int i = 0; i < 2000; i++) {
    dlfft_tensor tensor;
    OK(dlfft_tensor_allocate(&tensor, DLFFT_FLOAT32, SHAPE(1 << 18)));
    OK(dlfft_tensor_release(tensor));
  }
  collected_enough = true;
  return unused;
}

// An output that was never set can hold any address that was once on the stack.
TEST(outputs_may_hold_stale_addresses) {
  dlfft_tensor freed, tensor;
  dlfft_tensor_info info = {.size = sizeof info};
  OK(dlfft_tensor_allocate(&freed, DLFFT_FLOAT32, SHAPE(1 << 22)));
  OK(dlfft_tensor_inspect(&info, freed));
  OK(dlfft_tensor_release(freed));
  OK(dlfft_tensor_allocate(&tensor, DLFFT_FLOAT32, SHAPE(1)));
  char *stale = (char *)info.data + (15 << 20);

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, make_garbage, NULL) == 0);
  while (!collected_enough) {
    const char *text = stale;
    DLManagedTensorVersioned *managed = (void *)stale;
    info.data = stale;
    OK(dlfft_version(&text));
    OK(dlfft_tensor_inspect(&info, tensor));
    OK(dlfft_tensor_export(&managed, tensor));
    managed->deleter(managed);
  }
  pthread_join(thread, NULL);
}

// ---- Signals during a call, which a deleter makes last as long as a test likes ----

static void release_with(void (*deleter)(DLManagedTensor *)) {
  array *x = random_array(DLFFT_FLOAT32, SHAPE(4));
  x->legacy.deleter = deleter;
  dlfft_tensor tensor;
  DLManagedTensor *exported;
  OK(dlfft_tensor_import_legacy(&tensor, &x->legacy));
  OK(dlfft_tensor_export_legacy(&exported, tensor));
  OK(dlfft_tensor_release(tensor));
  exported->deleter(exported);
}

static void terminate_and_wait(DLManagedTensor *unused) {
  (void)unused;
  kill(getpid(), SIGTERM);
  sleep(60);
  _exit(0);
}

TEST(a_signal_with_no_handler_ends_the_process_during_a_call) {
  pid_t child = fork();
  if (child == 0) release_with(terminate_and_wait);
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

static atomic_int handled;

static void count(int number) { handled += number == SIGUSR1; }

static void signal_and_linger(DLManagedTensor *unused) {
  (void)unused;
  kill(getpid(), SIGTERM);
  kill(getpid(), SIGUSR1);
  usleep(300 * 1000);
  CHECK(handled == 0);
}

TEST(a_signal_that_is_handled_or_blocked_waits_during_a_call) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  CHECK(pthread_sigmask(SIG_BLOCK, &blocked, NULL) == 0 && signal(SIGUSR1, count) != SIG_ERR);
  release_with(signal_and_linger);
  CHECK(handled == 1 && sigtimedwait(&blocked, NULL, &(struct timespec){0}) == SIGTERM);
}
