package dlpack

import "unsafe"

// Import takes ownership of p, a DLManagedTensorVersioned* of major version 1
// and any minor version. The shape and strides are copied; the elements are not.
//
// Import consumes the handle even when it fails with [ErrMalformed] or
// [ErrVersion]: the deleter has then already run. Only after [ErrNoCgo] does
// the caller still own it.
func Import(p unsafe.Pointer) (*Tensor, error) {
	return consume(p, readVersioned, deleteVersioned)
}

// ImportLegacy is like [Import] for a DLManagedTensor*. Such a handle cannot
// be marked read-only, so the caller vouches that its memory may be written.
func ImportLegacy(p unsafe.Pointer) (*Tensor, error) {
	return consume(p, readLegacy, deleteLegacy)
}

func consume(p unsafe.Pointer, read func(unsafe.Pointer) (description, error), free func(unsafe.Pointer)) (*Tensor, error) {
	if p == nil {
		return nil, malformed("the handle is NULL")
	}
	view, err := read(p)
	if err != nil {
		free(p)
		return nil, err
	}
	return &Tensor{view: view, claim: newClaim(newOwner(func() { free(p) }))}, nil
}
