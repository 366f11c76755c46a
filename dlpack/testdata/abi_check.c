// Compiles only if abi.h lays handles out as the official header does.
#include <dlpack/dlpack.h>
#include <stddef.h>

#include "abi.h"

#define SAME_SIZE(ours, theirs) \
  _Static_assert(sizeof(ours) == sizeof(theirs) && _Alignof(ours) == _Alignof(theirs), #theirs)
#define SAME_FIELD(ours, our_field, theirs, their_field)                              \
  _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field) &&        \
                     sizeof(((ours *)0)->our_field) == sizeof(((theirs *)0)->their_field), \
                 #theirs "." #their_field)

SAME_SIZE(abi_tensor, DLTensor);
SAME_FIELD(abi_tensor, data, DLTensor, data);
SAME_FIELD(abi_tensor, device_type, DLTensor, device.device_type);
SAME_FIELD(abi_tensor, device_id, DLTensor, device.device_id);
SAME_FIELD(abi_tensor, ndim, DLTensor, ndim);
SAME_FIELD(abi_tensor, code, DLTensor, dtype.code);
SAME_FIELD(abi_tensor, bits, DLTensor, dtype.bits);
SAME_FIELD(abi_tensor, lanes, DLTensor, dtype.lanes);
SAME_FIELD(abi_tensor, shape, DLTensor, shape);
SAME_FIELD(abi_tensor, strides, DLTensor, strides);
SAME_FIELD(abi_tensor, byte_offset, DLTensor, byte_offset);

SAME_SIZE(abi_legacy, DLManagedTensor);
SAME_FIELD(abi_legacy, tensor, DLManagedTensor, dl_tensor);
SAME_FIELD(abi_legacy, context, DLManagedTensor, manager_ctx);
SAME_FIELD(abi_legacy, deleter, DLManagedTensor, deleter);

SAME_SIZE(abi_versioned, DLManagedTensorVersioned);
SAME_FIELD(abi_versioned, major, DLManagedTensorVersioned, version.major);
SAME_FIELD(abi_versioned, minor, DLManagedTensorVersioned, version.minor);
SAME_FIELD(abi_versioned, context, DLManagedTensorVersioned, manager_ctx);
SAME_FIELD(abi_versioned, deleter, DLManagedTensorVersioned, deleter);
SAME_FIELD(abi_versioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(abi_versioned, tensor, DLManagedTensorVersioned, dl_tensor);

_Static_assert(ABI_MAJOR == DLPACK_MAJOR_VERSION, "major version");
_Static_assert(ABI_READ_ONLY == DLPACK_FLAG_BITMASK_READ_ONLY, "read-only flag");
_Static_assert(ABI_COPIED == DLPACK_FLAG_BITMASK_IS_COPIED, "copied flag");
_Static_assert(ABI_PADDED == DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED, "padded flag");
_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(abi_tensor) == 48 && sizeof(abi_legacy) == 64 && sizeof(abi_versioned) == 80),
               "sizes on 64-bit targets");
