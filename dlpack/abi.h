// The memory layout of DLPack 1.x handles. It is declared in C because Go
// aligns 64-bit fields differently from C on some 32-bit targets.
#ifndef DLFFT_DLPACK_ABI_H
#define DLFFT_DLPACK_ABI_H

#include <stdint.h>

enum { ABI_MAJOR = 1, ABI_MINOR = 3 };
enum { ABI_READ_ONLY = 1, ABI_COPIED = 2, ABI_PADDED = 4 };

typedef struct {
  // An integer, since a device's address or token need not be a pointer that
  // Go's collector can tolerate.
  uintptr_t data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  int64_t *shape;
  int64_t *strides;
  uint64_t byte_offset;
} abi_tensor;

typedef struct abi_legacy {
  abi_tensor tensor;
  uintptr_t context;
  void (*deleter)(struct abi_legacy *);
} abi_legacy;

// Only the fields up to deleter keep their place in other major versions.
typedef struct abi_versioned {
  uint32_t major;
  uint32_t minor;
  uintptr_t context;
  void (*deleter)(struct abi_versioned *);
  uint64_t flags;
  abi_tensor tensor;
} abi_versioned;

#endif
