package dlpack

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/pages"
)

// Import takes ownership of p, a DLManagedTensorVersioned* of major version 1
// and any minor version. The shape and strides are copied; the elements are not.
//
// Import consumes the handle even when it fails with [ErrMalformed] or
// [ErrVersion]: the deleter has then already run. Only after [ErrNoCgo] does
// the caller still own it.
//
// NULL strides mean row-major, and the deleter may be NULL. These are an ErrMalformed: a NULL
// handle or shape, NULL data in a tensor that is not empty, a negative length, a rank over 64, and
// a size, stride or offset beyond the address space.
//
// A handle that this package exported is deleted at once and its memory shared, so any number of
// round trips holds no more than one.
func Import(p unsafe.Pointer) (*Tensor, error) {
	return consume(p, readVersioned, deleteVersioned, versionedOwner)
}

// ImportLegacy is like [Import] for a DLManagedTensor*. Such a handle cannot
// be marked read-only, so the caller vouches that its memory may be written.
func ImportLegacy(p unsafe.Pointer) (*Tensor, error) {
	return consume(p, readBare, deleteLegacy, legacyOwner)
}

// reader checks the C struct at p and fills d, with the shape and strides in room if they fit.
type reader func(p unsafe.Pointer, d *description, room []int) error

func consume(p unsafe.Pointer, read reader, free func(unsafe.Pointer), ownerOf func(unsafe.Pointer) *owner) (*Tensor, error) {
	if p == nil {
		return nil, malformed("the handle is NULL")
	}
	t := new(Tensor)
	if err := read(p, &t.view, nil); err != nil {
		free(p)
		return nil, err
	}
	// An export that comes back is exchanged for a claim. Keeping it would add a
	// nested deleter on every round trip, until releasing overflowed the C stack.
	if o := ownerOf(p); o != nil {
		t.claim = o.another()
		free(p)
		return t, nil
	}
	t.claim = newClaim(newOwner(pages.Adopt(t.view.spannedBytes(), func() { free(p) })))
	return t, nil
}
