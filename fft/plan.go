package fft

import "github.com/dlfft/dlfft/plan"

// Plan transforms row-major items of one shape. It is immutable, so any number
// of goroutines may use it at once, and a warm call allocates nothing.
type Plan[T Complex] struct{ forward, inverse runner }

// NewPlan prepares the transform over some axes of an item of the given shape.
// A negative axis counts from the end; nil means all axes, and an empty list is
// an error. Neither slice is kept.
//
// A plan's arithmetic cannot depend on how many items a call brings. So for many lines whose length
// has a large prime factor, it is faster to put the batch in the shape: NewPlan[T]([]int{64, 1009},
// []int{1}).
func NewPlan[T Complex](shape, axes []int, opts ...Option) (*Plan[T], error) {
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	s, op, err := resolveTransform(opts, plan.ComplexChain)
	if err != nil {
		return nil, err
	}
	problem, err := rowMajor{shape: shape, axes: axes, double: doubleAs[T](plan.Complex)}.describe(op, nil)
	if err != nil {
		return nil, err
	}
	if err := measure(&problem, s, budget); err != nil {
		return nil, err
	}
	r, err := newRunner(&problem, s, forward)
	if err != nil {
		return nil, err
	}
	r.prepareReversal()
	p := &Plan[T]{r, r}
	p.inverse.call.Inverse, p.inverse.call.Scale = true, s.norm.scale(problem.Item, inverse)
	return p, nil
}

// Forward writes the transform of each item of src to dst, scaled as the
// plan's [Norm] says. The slices must have one length, a whole number of items,
// and be either the same or disjoint.
func (p *Plan[T]) Forward(dst, src []T) error {
	return orZero(p).forward.onSlices(untyped(dst), untyped(src), nil)
}

// Inverse is like [Plan.Forward], in the other direction.
func (p *Plan[T]) Inverse(dst, src []T) error {
	return orZero(p).inverse.onSlices(untyped(dst), untyped(src), nil)
}

// String gives the recipe that the plan runs. It is for people to read, and
// its form may change.
func (p *Plan[T]) String() string { return orZero(p).forward.String() }

// FFT returns the 1D transform of x in a new slice, unscaled unless [WithNorm]
// says otherwise. Its plan is cached. An empty x is an error.
func FFT[T Complex](x []T, opts ...Option) ([]T, error) { return transformLine(x, forward, opts) }

// IFFT is the inverse of [FFT]. By default it divides by len(x).
func IFFT[T Complex](x []T, opts ...Option) ([]T, error) { return transformLine(x, inverse, opts) }

func transformLine[T Complex](x []T, dir direction, opts []Option) ([]T, error) {
	r, err := itemRunner(rowMajor{shape: []int{len(x)}, double: doubleAs[T](plan.Complex)}, plan.ComplexChain, dir, opts)
	if err != nil {
		return nil, err
	}
	return runToNewSlice[T](&r, x)
}

// runToNewSlice takes an x that is one item of r.
func runToNewSlice[To, From Float | Complex](r *runner, x []From) ([]To, error) {
	result := make([]To, r.dstLen)
	if err := r.run(untyped(result).data, untyped(x).data, nil, 1); err != nil {
		return nil, err
	}
	return result, nil
}
