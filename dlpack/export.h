#ifndef DLFFT_DLPACK_EXPORT_H
#define DLFFT_DLPACK_EXPORT_H

#include "abi.h"

// Each returns a zeroed handle with its deleter set, and with shape and
// strides that have room for ndim axes; or NULL if memory runs out.
abi_versioned *dlpack_go_new_versioned(int32_t ndim);
abi_legacy *dlpack_go_new_legacy(int32_t ndim);

// Each returns the context of a handle made above, or 0 for anyone else's.
uintptr_t dlpack_go_versioned_context(const abi_versioned *handle);
uintptr_t dlpack_go_legacy_context(const abi_legacy *handle);

// If this is set, deleters call Go through it. The C library has to ready its host's threads first.
extern void (*dlpack_go_enter)(void (*go_function)(uintptr_t), uintptr_t argument);

#endif
