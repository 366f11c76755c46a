package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/plan"
)

// RFFT returns the first len(x)/2+1 bins of the 1D transform of a real x, in a
// new slice. It is otherwise like [FFT].
//
// Go cannot infer a result's type, so name it: RFFT[complex64](x) for float32,
// and RFFT[complex128](x) for float64. The other precision is an [ErrDType].
func RFFT[C Complex, F Float](x []F, opts ...Option) ([]C, error) {
	r, err := realLineRunner[F, C](len(x), plan.RealForwardChain, forward, opts)
	if err != nil {
		return nil, err
	}
	return runToNewSlice[C](&r, x)
}

// IRFFT is the inverse of [RFFT], called as IRFFT[float32](spectrum, n). It
// returns n reals, which by default it divides by n, and leaves spectrum as it is.
//
// The spectrum must have n/2+1 bins: it is neither cut nor padded. As in NumPy,
// the imaginary part of bin 0 is ignored, and for an even n that of the last.
func IRFFT[F Float, C Complex](spectrum []C, n int, opts ...Option) ([]F, error) {
	if n > 0 && len(spectrum) != n/2+1 {
		return nil, fmt.Errorf("%w: the spectrum has %d bins, but that of %d reals has %d", ErrShape, len(spectrum), n, n/2+1)
	}
	r, err := realLineRunner[F, C](n, plan.RealInverseChain, inverse, opts)
	if err != nil {
		return nil, err
	}
	return runToNewSlice[F](&r, spectrum)
}

func realLineRunner[F Float, C Complex](n int, op operation, dir direction, opts []Option) (runner, error) {
	if err := checkPair[F, C](); err != nil {
		return runner{}, err
	}
	return itemRunner(rowMajor{shape: []int{n}, double: doubleAs[F](plan.Real)}, op, dir, opts)
}
