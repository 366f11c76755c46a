// Each TEST runs in a process of its own.
#ifndef RUNNER_H
#define RUNNER_H

#include <stdbool.h>

#define TEST(name)                                                                  \
  static void name(void);                                                           \
  __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); } \
  static void name(void)

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

void add_test(const char *name, void (*run)(void));
void check(bool holds, const char *condition, const char *file, int line);
bool any_check_failed(void);

// in_child forks, and returns in both processes: in the parent, once the child has ended with no failure.
bool in_child(void);

#endif
