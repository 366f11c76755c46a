package fft

import (
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/planner"
)

// ForwardReal writes the transform of the real tensor src to the complex tensor
// dst, as NumPy's rfftn does. The last of axes, as listed, is halved: where src
// has n elements, dst has the first n/2+1 of the spectrum. The other lengths,
// and the precisions, must agree. For axes, scaling and strides, see [Forward].
//
// The tensors must be disjoint, with one exception. The transform runs in place
// if both are contiguous along the halved axis and each row of dst starts where
// that of src does, as when rows are padded to 2·(n/2+1) reals for FFTW.
func ForwardReal(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, planner.RealForwardChain, forward, opts)
}

// InverseReal undoes [ForwardReal], as NumPy's irfftn does. The shape of dst
// gives n, and by default the result is divided by the product of its
// transformed lengths. Any part of src that no real array's spectrum could have
// is ignored.
//
// Out of place, src keeps its values. In place, the padding of each row is left
// with unspecified values.
func InverseReal(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, planner.RealInverseChain, inverse, opts)
}
