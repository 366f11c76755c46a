// Runs the test that its argument names, or lists them all.
#include "runner.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  const char *name;
  void (*run)(void);
} tests[128];
static int test_count;
static atomic_int failures;

void add_test(const char *name, void (*run)(void)) {
  if (test_count == sizeof tests / sizeof *tests) abort();
  tests[test_count].name = name;
  tests[test_count++].run = run;
}

int main(int argc, char **argv) {
  for (int i = 0; i < test_count; i++) {
    if (argc == 1) {
      puts(tests[i].name);
    } else if (strcmp(argv[1], tests[i].name) == 0) {
      tests[i].run();
      return failures > 0;
    }
  }
  return argc > 1;
}

void check(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  if (++failures > 20) exit(1);
}

bool any_check_failed(void) { return failures > 0; }

bool in_child(void) {
  pid_t child = fork();
  if (child == 0) {
    alarm(120);  // ends a child that hangs
    return true;
  }
  int status = -1;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
  return false;
}
