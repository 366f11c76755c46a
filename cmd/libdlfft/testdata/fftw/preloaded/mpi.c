// FFTW's MPI library makes its plans itself, but takes its threads and wisdom from functions that we replace.
#define _GNU_SOURCE
#include <fftw3-mpi.h>

#include "../../runner.h"
#include "../support.h"

enum { SIDE = 128, SERIAL = 8192 };

static fftw_complex *x;

static fftw_plan distributed(unsigned flags) { return fftw_mpi_plan_dft_2d(SIDE, SIDE, x, x, MPI_COMM_WORLD, FFTW_FORWARD, flags); }

static fftw_plan serial(unsigned flags) { return fftw_plan_dft_1d(SERIAL, x, x, FFTW_FORWARD, flags); }

// The transform of ones is an impulse.
static bool transforms(fftw_plan plan, int rank) {
  ptrdiff_t rows, first;
  fftw_mpi_local_size_2d(SIDE, SIDE, MPI_COMM_WORLD, &rows, &first);
  for (int i = 0; i < rows * SIDE; i++) x[i][0] = 1, x[i][1] = 0;
  fftw_execute(plan);
  return x[0][0] == (rank == 0 ? SIDE * SIDE : 0) && x[1][0] == 0;
}

TEST(plans_keep_their_threads_and_wisdom) {
  int provided, rank;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  CHECK(fftw_init_threads());
  fftw_mpi_init();
  fftw_plan_with_nthreads(2);
  x = fftw_alloc_complex(SIDE * SIDE);
  const unsigned known = FFTW_ESTIMATE | FFTW_WISDOM_ONLY;

  fftw_plan plan = distributed(FFTW_ESTIMATE);
  CHECK(strstr(fftw_sprint_plan(plan), "-thr-") && transforms(plan, rank));
  fftw_destroy_plan(plan);
  if (rank == 1) CHECK(is_dlffts(serial(FFTW_ESTIMATE)) == is_in_front_of_fftw());

  fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
  char *saved = fftw_export_wisdom_to_string();
  fftw_forget_wisdom();
  CHECK(!distributed(known) && !serial(known));
  if (rank == 0) CHECK(fftw_import_wisdom_from_string(saved));
  fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);
  plan = distributed(known);
  CHECK(plan && transforms(plan, rank) && serial(known));
  fftw_destroy_plan(plan);
  MPI_Finalize();
}
