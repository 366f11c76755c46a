// A static program has no loader to give a child a new runtime. The child must be told so, and not hang.
#include <dlfft.h>
#include <string.h>

#include "../runner.h"

TEST(a_child_works_only_if_its_parent_made_no_call) {
  const char *version;
  if (in_child()) {
    CHECK(dlfft_version(&version) == DLFFT_OK);
    return;
  }
  CHECK(dlfft_version(&version) == DLFFT_OK);
  if (in_child()) CHECK(dlfft_version(&version) == DLFFT_ERROR_FORKED && strstr(dlfft_last_error(), "linked statically"));
}
