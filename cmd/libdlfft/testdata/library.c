#include "check.h"

TEST(the_library_describes_itself) {
  const char *version = "", *level = "";
  OK(dlfft_version(&version));
  OK(dlfft_simd_level(&level));
  CHECK(strcmp(version, DLFFT_VERSION) == 0);
  OK(dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(4), ALL_AXES, OPTIONS(.simd = level)));
  CHECK(strcmp(dlfft_last_error(), "") == 0);
  FAILS(ARGUMENT, "NULL", dlfft_version(NULL));
  FAILS(ARGUMENT, "NULL", dlfft_simd_level(NULL));
}

TEST(the_workers_variable_is_read_once_as_the_host_has_set_it) {
  int32_t workers = -1;
  setenv("DLFFT_WORKERS", " 3 ", 1);
  OK(dlfft_environment_workers(&workers));
  CHECK(workers == 3);
  setenv("DLFFT_WORKERS", "4", 1);
  OK(dlfft_environment_workers(&workers));
  CHECK(workers == 3);
  FAILS(ARGUMENT, "NULL", dlfft_environment_workers(NULL));
}

TEST(an_unset_workers_variable_gives_zero) {
  int32_t workers = -1;
  unsetenv("DLFFT_WORKERS");
  OK(dlfft_environment_workers(&workers));
  CHECK(workers == 0);
}

TEST(a_bad_workers_variable_is_named) {
  int32_t workers = -1;
  setenv("DLFFT_WORKERS", "all", 1);
  FAILS(OPTION, "DLFFT_WORKERS", dlfft_environment_workers(&workers));
  CHECK(workers == -1);
}

TEST(every_status_has_its_own_text) {
  for (int a = DLFFT_OK; a <= DLFFT_ERROR_FILE; a++) {
    for (int b = -1; b < a; b++) CHECK(strcmp(dlfft_status_text(a), dlfft_status_text(b)) != 0);
  }
}

TEST(fast_lengths_are_found) {
  int64_t length = 0;
  for (int i = 0; i < 4; i++) {
    OK(dlfft_next_fast_len(&length, all_dtypes[i], 1021));
    CHECK(length == 1024);
  }
  FAILS(SHAPE, "-1", dlfft_next_fast_len(&length, DLFFT_FLOAT32, -1));
  FAILS(TOO_LARGE, "", dlfft_next_fast_len(&length, DLFFT_COMPLEX64, INT64_MAX));
  FAILS(DTYPE, "", dlfft_next_fast_len(&length, 0, 8));
  FAILS(ARGUMENT, "NULL", dlfft_next_fast_len(NULL, DLFFT_FLOAT32, 8));
  CHECK(length == 1024);
}

static dlfft_cache_info cache(void) {
  dlfft_cache_info info = {.size = sizeof info};
  OK(dlfft_cache_inspect(&info));
  return info;
}

TEST(the_cache_can_be_warmed_capped_and_cleared) {
  for (int i = 0; i < 4; i++) {
    array *x = random_array(all_dtypes[i], SHAPE(ROWS, COLUMNS));
    OK(dlfft_cache_clear());
    CHECK(cache().plans == 0);
    OK(dlfft_cache_warm(x->dtype, x->shape, 2, AXES(-1), NULL));
    dlfft_cache_info warm = cache();
    if (is_real(x->dtype)) {
      OK(dlfft_forward_real(lend(random_array(complex_of(x->dtype), SHAPE(ROWS, BINS))), lend(x), AXES(-1), NULL));
    } else {
      OK(dlfft_forward(lend(x), lend(x), AXES(-1), NULL));
    }
    CHECK(warm.plans > 0 && warm.bytes > 0 && cache().misses == warm.misses && cache().hits > warm.hits);
  }
  OK(dlfft_cache_set_limit(1));
  CHECK(cache().plans == 0 && cache().limit == 1);
  FAILS(OPTION, "-1", dlfft_cache_set_limit(-1));
  FAILS(AXES, "2", dlfft_cache_warm(DLFFT_COMPLEX64, SHAPE(4), AXES(2), NULL));
  FAILS(ARGUMENT, "info is NULL", dlfft_cache_inspect(NULL));
}

TEST(info_structs_can_grow) {
  struct {
    dlfft_cache_info known;
    int64_t later;
  } grown = {{.size = sizeof grown}, -1};
  OK(dlfft_cache_inspect(&grown.known));
  CHECK(grown.known.size == sizeof grown && grown.known.limit > 0 && grown.later == 0);
}
