// A random request to FFTW's planners, which either library can be given.
#ifndef PROBLEM_H
#define PROBLEM_H

#define _GNU_SOURCE
#include <fftw3.h>
#include <stdbool.h>

enum { MOST_RANK = 4, MOST_AXES = MOST_RANK + 2, MOST_POINTS = 6000 };

typedef enum { COMPLEX, R2C, C2R, R2R, JOBS } job;
typedef enum { SMALL_RANK, ANY_RANK, MANY, GURU, GURU64, SPLIT, SPLIT64, INTERFACES } interface;

typedef struct {
  int lengths[MOST_AXES], strides[MOST_AXES];  // as the guru planners take them
  int unit;                                    // the reals that a stride counts
  bool is_complex;
  long real_at, imag_at;  // of element 0, in reals from the start of the memory
  int embedding[MOST_RANK], stride, distance;  // for MANY
  bool has_embedding;
} side;

typedef struct {
  job job;
  interface interface;
  bool is_single, is_fortran, is_in_place, has_new_arrays;
  int rank, batch_rank, n[MOST_AXES];  // the batch comes last
  int sign, threads;
  unsigned flags;
  fftw_r2r_kind kinds[MOST_RANK];
  side in, out;
  long reals;  // how much memory it needs
} problem;

problem random_problem(unsigned seed);

// Plans on one block of memory and, if that succeeds, runs on another, which is the same unless it has new arrays.
bool solve(void *library, const problem *p, char *planned, char *executed);

#endif
