//go:build unix

// Starting a Go runtime at the first call of a process, and again at the first call of each forked child.
#include "runtime.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "../../dlpack/export.h"

#pragma GCC visibility push(hidden)
#include "_cgo_export.h"
#pragma GCC visibility pop

atomic_uintptr_t twin_offset;

// What a runtime passes on to the next. It is in C's memory, since a child cannot ask its parent's Go.
static struct settings {
  int generation;               // how many runtimes came before
  _Atomic int64_t cache_limit;  // or -1 if none was set
  measurements_text *_Atomic measurements;
} inherited = {0, -1, NULL};

void pass_on_cache_limit(int64_t bytes) { inherited.cache_limit = bytes; }

// Another thread may fork at any point, so the list changes in one store.
void pass_on_measurements(const char *text, size_t length, bool replaces) {
  measurements_text *latest = calloc(1, sizeof *latest + length + 1);
  if (!latest) return;
  measurements_text *earlier = inherited.measurements;
  latest->text = memcpy(latest + 1, text, length);
  latest->earlier = replaces ? NULL : earlier;
  inherited.measurements = latest;
  while (replaces && earlier) {
    measurements_text *unwanted = earlier;
    earlier = unwanted->earlier;
    free(unwanted);
  }
}

static void enter_for_deleter(void (*go_function)(uintptr_t), uintptr_t argument) {
  visit v = begin_visit();
  go_function(argument);
  end_visit(&v);
}

static void inherit(void) {
  dlpack_go_enter = enter_for_deleter;
  visit v = begin_visit();
  goInherit(inherited.generation, inherited.cache_limit, inherited.measurements);
  end_visit(&v);
}

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool running;
static bool orphaned;  // the newest runtime's threads are in another process

// A fork waits for a start, so that no child finds the loader half way through a copy.
static void before_fork(void) { pthread_mutex_lock(&starting); }

static void in_parent(void) { pthread_mutex_unlock(&starting); }

static void in_child(void) {
  running = false;
  orphaned = TWIN(go_has_started)();
  if (orphaned) TWIN(discard_dead_runtime)();
  pthread_mutex_unlock(&starting);
}

__attribute__((constructor)) static void watch_for_fork(void) {
  if (!is_copy()) pthread_atfork(before_fork, in_parent, in_child);
}

static dlfft_status refuse(dlfft_status status, const char *message) {
  TWIN(keep_message)(message, strlen(message));
  return status;
}

static dlfft_status replace_runtime(void) {
  uintptr_t offset;
  const char *obstacle = load_copy(&offset);
  if (obstacle) {
    char message[512];
    snprintf(message, sizeof message,
             "this process was forked after dlfft was used, and cannot load the copy of it that a child needs: %s",
             obstacle);
    return refuse(DLFFT_ERROR_FORKED, message);
  }
  struct settings *parents = TWIN(inherited);
  twin_offset = offset;
  *TWIN(inherited) = (struct settings){parents->generation + 1, parents->cache_limit, parents->measurements};
  orphaned = false;
  return DLFFT_OK;
}

static dlfft_status start_runtime(void) {
  dlfft_status status = orphaned ? replace_runtime() : DLFFT_OK;
  if (status != DLFFT_OK) return status;
  running = TWIN(start_go)(TWIN(inherit));
  if (running) return DLFFT_OK;
  return refuse(DLFFT_ERROR_TOO_LARGE,
                "too large: dlfft needs nine threads and about 1.7 GB of address space to start, "
                "which the limits of this process (ulimit -v, -d or -u) do not leave");
}

dlfft_status prepare_runtime_to_free(void) {
  if (running) return DLFFT_OK;
  signal_set hosts_signals = hold_signals();
  float_mode hosts_mode = use_default_float_mode();
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&starting);
  dlfft_status status = running ? DLFFT_OK : start_runtime();
  pthread_mutex_unlock(&starting);
  pthread_setcancelstate(cancel_state, NULL);
  restore_float_mode(hosts_mode);
  restore_signals(hosts_signals);
  return status;
}

dlfft_status prepare_runtime(void) {
  dlfft_status status = running ? DLFFT_OK : prepare_runtime_to_free();
  if (status != DLFFT_OK || TWIN(go_has_room)()) return status;
  return refuse(DLFFT_ERROR_TOO_LARGE, "too large: this process has used all the memory that ulimit -v or -d allows");
}
