package fft

import (
	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Forward2D transforms t in place over its last two axes. The axes before them
// are the batch. See [Forward].
func Forward2D(t *dlpack.Tensor, opts ...Option) error { return Forward(t, t, []int{-2, -1}, opts...) }

// Inverse2D is like [Forward2D], in the other direction. By default it divides
// by the size of a plane.
func Inverse2D(t *dlpack.Tensor, opts ...Option) error { return Inverse(t, t, []int{-2, -1}, opts...) }

// Forward writes the transform of src over the given axes to dst, unscaled
// unless [WithNorm] says otherwise. A negative axis counts from the end; nil
// means all axes, and an empty list is an error. The other axes are the batch,
// which may be empty.
//
// The tensors must be in CPU memory, with one shape and one complex dtype; their
// strides may differ. They must be either the same view or disjoint, and no two
// elements of dst may coincide. Only the elements of dst are written.
func Forward(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, plan.ComplexChain, forward, opts)
}

// Inverse is like [Forward], in the other direction. By default it divides by
// the product of the transformed lengths.
func Inverse(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, plan.ComplexChain, inverse, opts)
}

// Explain returns the recipe that [Forward] would run with these arguments, or
// its error, and touches no element. If just one tensor is real, it explains
// [ForwardReal] or [InverseReal] instead. The recipe is for people to read, and
// its form may change.
func Explain(dst, src *dlpack.Tensor, axes []int, opts ...Option) (string, error) {
	var recipe string
	err := borrowBoth(dst, src, func(to, from dlpack.View) error {
		op := plan.ComplexChain
		switch realDst, realSrc := isReal(to), isReal(from); {
		case realSrc && !realDst:
			op = plan.RealForwardChain
		case realDst && !realSrc:
			op = plan.RealInverseChain
		}
		var r runner
		err := r.planViews(to, from, axes, op, forward, opts)
		if err == nil {
			recipe = r.String()
		}
		return err
	})
	return recipe, err
}

func transformTensors(dst, src *dlpack.Tensor, axes []int, op operation, dir direction, opts []Option) error {
	return borrowBoth(dst, src, func(to, from dlpack.View) error {
		var r runner
		if err := r.planViews(to, from, axes, op, dir, opts); err != nil {
			return err
		}
		return r.run(to.Data(), from.Data(), nil, 1)
	})
}

func borrowBoth(dst, src *dlpack.Tensor, use func(dst, src dlpack.View) error) error {
	return dst.Borrow(func(to dlpack.View) error {
		if dst == src {
			return use(to, to)
		}
		return src.Borrow(func(from dlpack.View) error { return use(to, from) })
	})
}

func (r *runner) planViews(dst, src dlpack.View, axes []int, op operation, dir direction, opts []Option) error {
	s, op, err := resolveTransform(opts, op)
	if err != nil {
		return err
	}
	var buffer [usualRank]axis
	problem, err := describeViews(dst, src, axes, op, noBank, buffer[:0])
	if err != nil {
		return err
	}
	return r.planTransform(&problem, &s, dir)
}

// ForwardReal writes the transform of the real tensor src to the complex tensor
// dst, as NumPy's rfftn does. The last of axes, as listed, is halved: where src
// has n elements, dst has the first n/2+1 of the spectrum. The other lengths,
// and the precisions, must agree. For axes, scaling and strides, see [Forward].
//
// The tensors must be disjoint, with one exception. The transform runs in place
// if both are contiguous along the halved axis and each row of dst starts where
// that of src does, as when rows are padded to 2·(n/2+1) reals for FFTW.
func ForwardReal(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, plan.RealForwardChain, forward, opts)
}

// InverseReal undoes [ForwardReal], as NumPy's irfftn does. The shape of dst
// gives n, and by default the result is divided by the product of its
// transformed lengths. Any part of src that no real array's spectrum could have
// is ignored.
//
// Out of place, src keeps its values. In place, the padding of each row is left
// with unspecified values.
func InverseReal(dst, src *dlpack.Tensor, axes []int, opts ...Option) error {
	return transformTensors(dst, src, axes, plan.RealInverseChain, inverse, opts)
}
