// What the Go and C halves of the library share. It is not installed.
#ifndef DLFFT_BRIDGE_H
#define DLFFT_BRIDGE_H

#include <stdbool.h>
#include <stdlib.h>

#include "../../dlpack/abi.h"
#include "dlfft.h"

// An exported Go function can only spell const through a typedef.
typedef const int *int_list;
typedef const int64_t *length_list;
typedef const char *text_in;
typedef const dlfft_options *options_in;
typedef const dlfft_layout *layout_in;
typedef const dlfft_step *step_list;
typedef const dlfft_named_operand *operand_list;
typedef const dlfft_operand *tensor_list;

#pragma GCC visibility push(hidden)

// These copy a text for the calling thread, replacing its previous one.
// keep_recipe returns the copy, or NULL if memory has run out.
void keep_message(const char *text, size_t length);
const char *keep_recipe(const char *text, size_t length);

// These return static texts, so that a host's leak checker has nothing to
// report. keep_level copies its text, and is called once.
const char *library_version(void);
const char *keep_level(const char *text, size_t length);

// last_message returns what keep_message kept, or "".
const char *last_message(void);

// The text of a file of measurements, in a list that starts at the latest.
typedef struct measurements_text {
  struct measurements_text *earlier;
  char *text;
} measurements_text;

// These keep a copy of something for the runtime of a forked child. Each is called by one thread at a time.
void pass_on_cache_limit(int64_t bytes);
void pass_on_measurements(const char *text, size_t length, bool replaces);

// Makes sure of the threads that Go needs for that many processors, or for as many as it returns.
int secure_processors(int wanted);

#pragma GCC visibility pop

#endif
