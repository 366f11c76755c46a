// What the tests of dlfft.h share.
#ifndef CHECK_H
#define CHECK_H

#include <complex.h>
#include <dlfft.h>
#include <dlpack/dlpack.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

#define OK(call) check_status(call, DLFFT_OK, "", __FILE__, __LINE__)
// FAILS expects DLFFT_ERROR_<status>, with words in its message.
#define FAILS(status, words, call) check_status(call, DLFFT_ERROR_##status, words, __FILE__, __LINE__)

#define SHAPE(...) (const int64_t[]){__VA_ARGS__}, (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
#define AXES(...) (const int[]){__VA_ARGS__}, (int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int))
#define KINDS AXES
#define ALL_AXES NULL, 0
#define OPTIONS(...) (&(dlfft_options){.size = sizeof(dlfft_options), __VA_ARGS__})

// Most tests use two planes of 3 by 5. Odd lengths show up wrong shifts and halves.
enum { ITEMS = 2, ROWS = 3, COLUMNS = 5, BINS = COLUMNS / 2 + 1, PLANE = ROWS * COLUMNS, CAPACITY = 128 };

// A producer's row-major tensor, whose deleter only counts.
typedef struct {
  DLManagedTensorVersioned managed;
  DLManagedTensor legacy;
  dlfft_dtype dtype;
  int count;
  int64_t shape[4];
  atomic_int deleted;
  double data[2 * CAPACITY];
} array;

extern const dlfft_dtype all_dtypes[4];

void check_status(dlfft_status got, dlfft_status want, const char *words, const char *file, int line);

// transforms_correctly checks a plane that is large enough for two workers. Any thread may call it.
bool transforms_correctly(void);

bool is_real(dlfft_dtype dtype);
dlfft_dtype complex_of(dlfft_dtype dtype);

// Arrays last until the test ends.
array *random_array(dlfft_dtype dtype, const int64_t *shape, int rank);
array *copy_of(const array *a);
dlfft_operand lend(array *a);
double complex get(const array *a, int index);
void set(array *a, int index, double complex value);

bool same_bits(const array *a, const array *b);
// close_to allows the rounding of a few transforms in got's precision.
bool close_to(const array *got, const array *want);

// The references sum the definitions in double precision, over planes of ROWS by COLUMNS.
// A spectrum keeps that many columns; centred, its origin and the source's are the middle.
array *spectrum_of(const array *src, int columns, bool centered);
array *filtered(const array *src, const array *kernels, bool correlate);

#endif
