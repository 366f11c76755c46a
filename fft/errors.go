package fft

import (
	"errors"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
)

// Errors wrap one of these values, for [errors.Is]. A level that cannot be
// used wraps simd.ErrLevel, and a nil or closed tensor dlpack.ErrClosed. Those
// that package dlpack has too match by either name.
var (
	// ErrAxes means that an axis is repeated or out of range, or that none is given.
	ErrAxes = errors.New("bad axes")
	// ErrShape means that lengths disagree, or that a transformed axis is empty.
	ErrShape = errors.New("bad shape")
	// ErrDType means that an element type is not one that the call takes, or that precisions differ.
	ErrDType = cause.DType.Named("unsupported dtype")
	// ErrDevice means that a tensor is not in memory that the CPU addresses.
	ErrDevice = cause.Device.Named("unsupported device")
	// ErrAlignment means that data is not aligned to the size of one real number.
	ErrAlignment = cause.Alignment.Named("misaligned data")
	// ErrReadOnly means that the destination may not be written.
	ErrReadOnly = cause.ReadOnly.Named("read-only destination")
	// ErrOverlap means that the destination may overlap itself, a response, or
	// the source in a way that the call does not allow.
	ErrOverlap = errors.New("overlapping memory")
	// ErrOption means that an option, DLFFT_WORKERS or DLFFT_MEASUREMENTS has a
	// bad value, or that an option has no meaning for the call.
	ErrOption = engine.ErrOption
	// ErrTooLarge means that a transform needs more memory than
	// [WithMemoryLimit] allows, than the system grants, or than can be addressed.
	ErrTooLarge = engine.ErrTooLarge
	// ErrFile means that a file of measurements is damaged, or cannot be read or
	// written. The system's error is wrapped too, such as fs.ErrNotExist.
	ErrFile = measurements.ErrFile
	// ErrInternal reports a recovered panic. The destination may be partly written.
	ErrInternal = engine.ErrInternal
)
