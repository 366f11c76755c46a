// What ordinary programs do with signals and threads. FFTW passes these tests too.
#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"
#include "subject.h"

enum { LONGEST = 1 << 14, WORKERS = 2 };

// A worker's source is an impulse at 1.
typedef struct {
  _Alignas(64) double complex src[LONGEST], dst[LONGEST];
  void *plan;
  pthread_t thread;
  sigjmp_buf out_of_transform;
  volatile sig_atomic_t is_transforming;
  atomic_int jumps, checked;
} worker;

static worker workers[WORKERS];
static _Thread_local worker *own;

static void check_spectrum(worker *w, int n) {
  for (int k = 0; k < n; k += 1 + n / 3) {
    CHECK(cabs(w->dst[k] - cexp(-2 * I * M_PI * k / n)) < 1e-14);
    w->dst[k] = 0;
  }
  w->checked++;
}

static void transform_once(void) {
  worker *w = &workers[0];
  w->src[1] = 1;
  void *plan = plan_line(w->dst, w->src, LONGEST);
  run_line(plan);
  check_spectrum(w, LONGEST);
  destroy_line(plan);
}

static void handle(int number, void (*handler)(int), int flags) {
  CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) == 0);
}

static sigset_t block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  CHECK(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0);
  return set;
}

// ---- Handlers ----

static void transform_unless_interrupted(worker *w, int n) {
  if (sigsetjmp(w->out_of_transform, 1)) return;
  w->is_transforming = true;
  run_line(w->plan);
  w->is_transforming = false;
  check_spectrum(w, n);
}

// Each length takes about as long in all, so that short and long calls are both interrupted.
static void *plan_and_transform(void *w) {
  own = w;
  own->src[1] = 1;
  for (int n = 16;; n = n < LONGEST ? n * 4 : 16) {
    own->plan = plan_line(own->dst, own->src, n);
    for (int i = 0; i < 16 * LONGEST / n; i++) transform_unless_interrupted(own, n);
    destroy_line(own->plan);
  }
  return NULL;
}

static void use_a_large_stack(void) {
  volatile char array[64 << 10];
  stack_t stack;
  sigaltstack(NULL, &stack);
  CHECK(!(stack.ss_flags & SS_ONSTACK) || (char *)array >= (char *)stack.ss_sp);
  for (size_t i = 0; i < sizeof array; i += 8) array[i] = -1;
}

static atomic_int handled;
static int signals_before_exit;
static atomic_flag is_exiting = ATOMIC_FLAG_INIT;

static void misbehave(int number) {
  (void)number;
  use_a_large_stack();
  int count = ++handled;
  worker *w = own;
  if (!w || !w->is_transforming) return;
  bool has_seen_enough = count >= signals_before_exit && w->jumps > 0 && w->checked > 0;
  if (has_seen_enough && !atomic_flag_test_and_set(&is_exiting)) {
    w->is_transforming = false;
    exit(0);
  }
  if (count % 3 == 0) return;
  w->is_transforming = false;
  w->jumps++;
  siglongjmp(w->out_of_transform, 1);
}

static void destroy_the_plan(void) {
  destroy_line(own->plan);
  if (any_check_failed()) _exit(1);
}

static void install_handlers(void) {
  handle(SIGUSR1, misbehave, 0);
  handle(SIGUSR2, misbehave, SA_ONSTACK);
  handle(SIGCHLD, misbehave, 0);
}

// It ends by a handler's exit.
static void bombard(int signals, bool handlers_come_first) {
  alarm(240);
  signals_before_exit = signals;
  atexit(destroy_the_plan);
  if (handlers_come_first) install_handlers();
  for (int i = 0; i < WORKERS; i++) CHECK(pthread_create(&workers[i].thread, NULL, plan_and_transform, &workers[i]) == 0);
  while (!workers[0].checked || !workers[1].checked) usleep(100);
  if (!handlers_come_first) install_handlers();
  block(SIGCHLD);  // so that any other thread of the process may take it
  for (int round = 0;; round++) {
    pthread_kill(workers[round % WORKERS].thread, SIGUSR1);
    pthread_kill(workers[(round + 1) % WORKERS].thread, SIGUSR2);
    kill(getpid(), SIGCHLD);
    usleep(20);
  }
}

TEST(ten_thousand_signals_reach_handlers_from_before_the_first_plan) { bombard(10000, true); }

TEST(ten_thousand_signals_reach_handlers_from_after_the_first_plan) { bombard(10000, false); }

TEST(a_handler_may_exit_at_any_point_of_a_transform) {
  for (int i = 0; i < 20; i++) {
    if (in_child()) bombard(5 * i, i % 2);
  }
}

static void only_use_a_large_stack(int number) {
  (void)number;
  use_a_large_stack();
  handled++;
}

TEST(a_handler_has_a_large_stack_between_calls) {
  handle(SIGUSR1, only_use_a_large_stack, 0);
  transform_once();
  handle(SIGUSR2, only_use_a_large_stack, SA_ONSTACK);
  CHECK(raise(SIGUSR1) == 0 && raise(SIGUSR2) == 0 && handled == 2);
  transform_once();
}

// ---- Actions and masks ----

TEST(every_signal_keeps_its_action_and_its_place_in_the_mask) {
  const int numbers[] = {SIGINT, SIGSEGV, SIGBUS, SIGFPE, SIGPIPE, SIGURG, SIGCHLD, SIGPROF, SIGRTMIN};
  handle(SIGINT, only_use_a_large_stack, 0);
  for (int i = 4; i < 9; i++) block(numbers[i]);
  transform_once();
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  for (int i = 0; i < 9; i++) {
    struct sigaction action;
    CHECK(sigaction(numbers[i], NULL, &action) == 0 && !(action.sa_flags & SA_ONSTACK));
    CHECK(action.sa_handler == (i == 0 ? only_use_a_large_stack : SIG_DFL) || (i == 4 && action.sa_handler == SIG_IGN));
    CHECK(sigismember(&mask, numbers[i]) == (i >= 4));
  }
}

// The first of each waits from before the first plan.
TEST(blocked_signals_wait_for_sigtimedwait) {
  const int numbers[] = {SIGCHLD, SIGPROF, SIGRTMIN, SIGTERM};
  for (int i = 0; i < 4; i++) block(numbers[i]);
  for (int round = 0; round < 20; round++) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    CHECK(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
    for (int i = 1; i < 4; i++) kill(getpid(), numbers[i]);
    transform_once();
    for (int i = 0; i < 4; i++) {
      sigset_t wanted = block(numbers[i]);
      CHECK(sigtimedwait(&wanted, NULL, &(struct timespec){0}) == numbers[i]);
    }
    waitpid(child, NULL, 0);
  }
}

// This is before the library's constructors, and so as if the program's parent had ignored it.
static void ignore_sigpipe(int argc, char **argv) {
  if (argc > 1 && strstr(argv[1], "sigpipe")) signal(SIGPIPE, SIG_IGN);
}

__attribute__((section(".preinit_array"), used)) static void (*const before_libraries)(int, char **) = ignore_sigpipe;

// Exec keeps an ignored signal ignored, and resets one that has a handler.
TEST(an_ignored_sigpipe_is_still_ignored_for_exec) {
  transform_once();
  struct sigaction action;
  CHECK(sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_IGN);
}

// ---- The end of the process ----

static void *outlive_main(void *plans) {
  if (plans) transform_once();
  usleep(300 * 1000);
  handled++;
  return NULL;
}

static int threads_to_outlive_main;

static void check_that_the_threads_finished(void) {
  if (handled != threads_to_outlive_main || any_check_failed()) _exit(1);
}

TEST(the_process_ends_with_its_own_last_thread) {
  enum { ONLY_MAIN, MAIN_PLANS, ANOTHER_PLANS };
  for (int who = ONLY_MAIN; who <= ANOTHER_PLANS; who++) {
    if (!in_child()) continue;
    threads_to_outlive_main = who != ONLY_MAIN;
    atexit(check_that_the_threads_finished);
    if (who != ANOTHER_PLANS) transform_once();
    pthread_t thread;
    if (who != ONLY_MAIN) CHECK(pthread_create(&thread, NULL, outlive_main, who == ANOTHER_PLANS ? &thread : NULL) == 0);
    pthread_exit(NULL);
  }
}
