// Package dlpack holds tensors whose memory belongs to someone else: a
// program that hands over a DLPack 1.x handle, or a Go slice. It never copies
// elements.
//
// [Import] and [ImportLegacy] take a handle from C, [FromSlice] and
// [FromStrided] wrap Go memory, [Tensor.Borrow] gives access to the elements,
// and [Tensor.Close] gives the memory back.
//
// Only malformed tensors are rejected here. Whether a device, a type, an
// alignment or an overlap is acceptable is for the borrower to decide. DLPack
// carries no allocation size, so a producer that overstates its shape or
// strides cannot be caught.
package dlpack

import "errors"

var (
	// ErrMalformed means that a handle, shape or set of strides cannot describe memory.
	ErrMalformed = errors.New("dlpack: malformed tensor")
	// ErrVersion means that a handle's major version is not 1.
	ErrVersion = errors.New("dlpack: unsupported version")
	// ErrClosed means that a tensor is closed, nil or the zero value.
	ErrClosed = errors.New("dlpack: tensor is closed")
	// ErrNoCgo means that the build cannot call a C deleter. It is the only
	// import error after which the caller still owns the handle.
	ErrNoCgo = errors.New("dlpack: exchanging handles with C needs a build with CGO_ENABLED=1")
)
