// Package npy reads, writes and maps NumPy's .npy files as tensors.
//
// [Load] and [Read] copy an array into a new tensor, and [Map] and [MapWritable]
// make a tensor of the file itself. The caller closes it. [Save] and [Write]
// take a tensor with any strides.
//
// The dtypes are bool, integers of 8 to 64 bits, float16, float32, float64,
// complex64 and complex128. Any other is a [dlpack.ErrDType], and a shape that
// cannot be addressed or allocated is a [dlpack.ErrTooLarge]. Format versions
// 1.0, 2.0 and 3.0 are read. An array in Fortran order keeps its shape and its
// layout, so its tensor has column-major strides.
//
// A header may spell its dtype by any of NumPy's names. The package needs no cgo.
package npy

import (
	"errors"
	"fmt"
	"io"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/internal/regular"
)

// ErrFormat means that the input is not in the .npy format, or is damaged. If
// it ends too soon, the error wraps [io.ErrUnexpectedEOF] too.
var ErrFormat = errors.New("bad .npy file")

// These match the errors of packages dlpack and fft.
var (
	errDType    = cause.DType.Named("unsupported dtype")
	errDevice   = cause.Device.Named("unsupported device")
	errTooLarge = cause.TooLarge.Named("array too large")
)

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, args...))
}

func truncated(part string, have, want int64) error {
	return fmt.Errorf("%w: %w after %d of the %d bytes of %s", ErrFormat, io.ErrUnexpectedEOF, have, want, part)
}

func nameFile(err *error, verb, path string) {
	if *err != nil {
		*err = fmt.Errorf("cannot %s %q: %w", verb, path, regular.WithoutPath(*err))
	}
}
