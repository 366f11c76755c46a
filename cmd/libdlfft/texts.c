//go:build unix

// The texts that callers read: static ones, and each thread's message and recipe.
#include <pthread.h>
#include <string.h>

#include "bridge.h"

// Keys rather than _Thread_local, so that a thread's texts are freed with it.
static pthread_key_t message_key, recipe_key;
static int have_keys;

__attribute__((constructor)) static void create_keys(void) {
  have_keys = pthread_key_create(&message_key, free) == 0 && pthread_key_create(&recipe_key, free) == 0;
}

static const char *keep(pthread_key_t key, const char *text, size_t length) {
  if (!have_keys) return NULL;
  char *previous = pthread_getspecific(key), *copy = strndup(text, length);
  if (pthread_setspecific(key, copy) != 0) {
    free(copy);
    return NULL;
  }
  free(previous);
  return copy;
}

void keep_message(const char *text, size_t length) { keep(message_key, text, length); }

const char *keep_recipe(const char *text, size_t length) { return keep(recipe_key, text, length); }

const char *library_version(void) { return DLFFT_VERSION; }

const char *keep_level(const char *text, size_t length) {
  static char name[32];
  return memcpy(name, text, length < sizeof name ? length : sizeof name - 1);
}

const char *last_message(void) {
  const char *message = have_keys ? pthread_getspecific(message_key) : NULL;
  return message ? message : "";
}

const char *dlfft_status_text(dlfft_status status) {
  switch (status) {
    case DLFFT_OK: return "success";
    case DLFFT_ERROR_ARGUMENT: return "bad argument";
    case DLFFT_ERROR_HANDLE: return "bad handle";
    case DLFFT_ERROR_MALFORMED: return "malformed tensor";
    case DLFFT_ERROR_VERSION: return "unsupported DLPack version";
    case DLFFT_ERROR_AXES: return "bad axes";
    case DLFFT_ERROR_SHAPE: return "bad shape";
    case DLFFT_ERROR_DTYPE: return "unsupported dtype";
    case DLFFT_ERROR_DEVICE: return "unsupported device";
    case DLFFT_ERROR_ALIGNMENT: return "misaligned data";
    case DLFFT_ERROR_READ_ONLY: return "read-only tensor";
    case DLFFT_ERROR_OVERLAP: return "overlapping memory";
    case DLFFT_ERROR_OPTION: return "bad option";
    case DLFFT_ERROR_SIMD: return "unusable SIMD level";
    case DLFFT_ERROR_TOO_LARGE: return "too large";
    case DLFFT_ERROR_FORKED: return "lost in a fork";
    case DLFFT_ERROR_INTERNAL: return "internal fault";
    case DLFFT_ERROR_FILE: return "unusable file of measurements";
  }
  return "unknown status";
}
