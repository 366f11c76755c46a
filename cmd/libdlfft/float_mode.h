// Go code assumes the default floating-point mode: round to nearest, keep subnormals, never trap.
// A host may have set another, and new threads inherit it.
#ifndef DLFFT_FLOAT_MODE_H
#define DLFFT_FLOAT_MODE_H

#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned float_mode;

enum { DEFAULT_MXCSR = 0x1f80, MXCSR_STATUS_FLAGS = 0x3f };

static inline int is_default_mode(float_mode mode) { return (mode & ~MXCSR_STATUS_FLAGS) == DEFAULT_MXCSR; }

static inline float_mode use_default_float_mode(void) {
  float_mode hosts = _mm_getcsr();
  if (!is_default_mode(hosts)) _mm_setcsr(DEFAULT_MXCSR);
  return hosts;
}

static inline void restore_float_mode(float_mode hosts) {
  if (!is_default_mode(hosts)) _mm_setcsr(hosts);
}

#elif defined(__aarch64__)
#include <stdint.h>

typedef uint64_t float_mode;

static inline float_mode use_default_float_mode(void) {
  float_mode hosts;
  __asm__ volatile("mrs %0, fpcr" : "=r"(hosts));
  if (hosts) __asm__ volatile("msr fpcr, xzr" ::: "memory");
  return hosts;
}

static inline void restore_float_mode(float_mode hosts) {
  if (hosts) __asm__ volatile("msr fpcr, %0" ::"r"(hosts) : "memory");
}

#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode use_default_float_mode(void) {
  float_mode hosts;
  fegetenv(&hosts);
  fesetenv(FE_DFL_ENV);
  return hosts;
}

static inline void restore_float_mode(float_mode hosts) { fesetenv(&hosts); }

#endif
#endif
