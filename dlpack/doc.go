// Package dlpack exchanges tensors with other programs through DLPack 1.x
// handles, without copying their elements.
//
// A [Tensor] comes from C by [Import] or [ImportLegacy], from existing memory
// by [FromSlice], [FromStrided] or [Wrap], or from [New]. It goes to C by
// [Tensor.Export] or [Tensor.ExportLegacy]. Views such as [Tensor.Slice] and
// exports share its memory, which is released after the last of them in any
// order. [Read], [Write] and [Tensor.Borrow] give access to the elements.
//
// Any well-formed dtype on any device can be imported, described and exported. DLPack
// carries no allocation size, so a producer that overstates its shape or
// strides cannot be caught.
package dlpack

import (
	"errors"

	"github.com/dlfft/dlfft/internal/cause"
)

// Errors wrap one of these values, for [errors.Is]. Those that package fft has
// too match by either name.
var (
	// ErrMalformed means that a handle, shape or set of strides cannot describe memory.
	ErrMalformed = errors.New("dlpack: malformed tensor")
	// ErrVersion means that a handle's major version is not 1.
	ErrVersion = errors.New("dlpack: unsupported version")
	// ErrClosed means that a tensor is closed, nil or the zero value.
	ErrClosed = errors.New("dlpack: tensor is closed")
	// ErrNoCgo means that the build cannot call C or be called by it. It is
	// the only import error after which the caller still owns the handle.
	ErrNoCgo = errors.New("dlpack: exchanging handles with C needs a build with CGO_ENABLED=1")
	// ErrBorrowed means that memory lent for one call cannot be exported.
	ErrBorrowed = errors.New("dlpack: tensor is only borrowed")
	// ErrLayout means that an axis, index or shape does not fit the tensor, or
	// that its strides do not allow the result without a copy.
	ErrLayout = errors.New("dlpack: impossible layout")
	// ErrDType means that the element type does not suit the call.
	ErrDType = cause.DType.Named("dlpack: wrong dtype")
	// ErrDevice means that the call needs memory that the CPU addresses.
	ErrDevice = cause.Device.Named("dlpack: not in host memory")
	// ErrAlignment means that the elements are not aligned as their Go type needs.
	ErrAlignment = cause.Alignment.Named("dlpack: misaligned data")
	// ErrReadOnly means that the call would allow writing to a read-only tensor.
	ErrReadOnly = cause.ReadOnly.Named("dlpack: tensor is read-only")
	// ErrTooLarge means that memory for a new tensor or handle cannot be had.
	ErrTooLarge = cause.TooLarge.Named("dlpack: cannot allocate")
)
