//go:build !dlfft_archive

// Loading a second copy of the library. The loader would recognize the file, so the copy is a memfd.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime.h"

// The loader also recognizes a name, so each copy's has one more slash than the last,
// and more than one that the host would write.
static const char copy_prefix[] = "/proc/self/fd//";
enum { MOST_COPIES = 200 };

// The start of the file, with its headers and build id, is loaded as it is.
enum { IDENTIFYING_BYTES = 4096 };

// The library's file is mapped as soon as it is loaded. By the time of a fork,
// it may have been upgraded, or be out of reach.
static const char *image;
static size_t image_bytes;

static Dl_info locate_library(void) {
  Dl_info library;
  return dladdr(&image, &library) ? library : (Dl_info){.dli_fname = ""};
}

bool is_copy(void) { return strncmp(locate_library().dli_fname, copy_prefix, strlen(copy_prefix)) == 0; }

__attribute__((constructor)) static void map_image(void) {
  Dl_info library = locate_library();
  int file = is_copy() ? -1 : open(library.dli_fname, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct stat status;
  bool is_whole = fstat(file, &status) == 0 && status.st_size >= IDENTIFYING_BYTES;
  void *mapped = is_whole ? mmap64(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (mapped == MAP_FAILED) return;
  if (memcmp(mapped, library.dli_fbase, IDENTIFYING_BYTES) != 0) {
    munmap(mapped, status.st_size);
    return;
  }
  image = mapped;
  image_bytes = status.st_size;
}

static const char *write_image(int file) {
  struct rlimit limit;  // a write past it would raise SIGXFSZ
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < image_bytes) return "ulimit -f is too low";
  for (size_t done = 0; done < image_bytes;) {
    ssize_t written = write(file, image + done, image_bytes - done);
    if (written < 0 && errno != EINTR) return strerror(errno);
    if (written > 0) done += written;
  }
  return NULL;
}

// Writing a copy takes milliseconds, so the loader's refusal stands for the rest of the process.
static char refusal[256];
static pid_t refused_in;

static const char *load_file(int file, uintptr_t *offset) {
  static int copies;
  if (copies == MOST_COPIES) return "forks are nested too deeply";
  char slashes[MOST_COPIES] = "", name[sizeof copy_prefix + MOST_COPIES + 16];
  memset(slashes, '/', copies++);
  snprintf(name, sizeof name, "%s%s%d", copy_prefix, slashes, file);
  void *copy = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  Dl_info loaded;
  if (copy && dladdr(dlsym(copy, "dlfft_version"), &loaded)) {
    *offset = (uintptr_t)loaded.dli_fbase - (uintptr_t)locate_library().dli_fbase;
    return NULL;
  }
  snprintf(refusal, sizeof refusal, "%s", dlerror());
  refused_in = getpid();
  return refusal;
}

const char *load_copy(uintptr_t *offset) {
  if (!image) return "its file could not be read";
  if (refused_in == getpid()) return refusal;
  int file = syscall(SYS_memfd_create, "libdlfft", MFD_CLOEXEC);
  if (file < 0) return strerror(errno);
  const char *obstacle = write_image(file);
  if (!obstacle) obstacle = load_file(file, offset);
  close(file);
  return obstacle;
}
