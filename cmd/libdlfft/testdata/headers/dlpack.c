#include <dlfft_dlpack.h>

#include "facts.h"

#if defined(OFFICIAL) != defined(DLPACK_DLPACK_H_)
#error "dlfft_dlpack.h must take dlpack.h if, and only if, that is on the path"
#endif

int main(void) {
  VALUE(DLPACK_MAJOR_VERSION), VALUE(DLPACK_MINOR_VERSION);
  VALUE(DLPACK_FLAG_BITMASK_READ_ONLY), VALUE(DLPACK_FLAG_BITMASK_IS_COPIED);
  VALUE(kDLCPU), VALUE(kDLInt), VALUE(kDLUInt), VALUE(kDLFloat), VALUE(kDLBfloat), VALUE(kDLComplex), VALUE(kDLBool);
  FIELD(DLPackVersion, major), FIELD(DLPackVersion, minor);
  FIELD(DLDevice, device_type), FIELD(DLDevice, device_id);
  FIELD(DLDataType, code), FIELD(DLDataType, bits), FIELD(DLDataType, lanes);
  FIELD(DLTensor, data), FIELD(DLTensor, device), FIELD(DLTensor, ndim), FIELD(DLTensor, dtype);
  FIELD(DLTensor, shape), FIELD(DLTensor, strides), FIELD(DLTensor, byte_offset);
  FIELD(DLManagedTensor, dl_tensor), FIELD(DLManagedTensor, manager_ctx), FIELD(DLManagedTensor, deleter);
  FIELD(DLManagedTensorVersioned, version), FIELD(DLManagedTensorVersioned, manager_ctx);
  FIELD(DLManagedTensorVersioned, deleter), FIELD(DLManagedTensorVersioned, flags);
  FIELD(DLManagedTensorVersioned, dl_tensor);
}
