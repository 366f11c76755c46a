package fft

import (
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/planner"
)

// Plan transforms row-major items of one shape. It is immutable, so any number
// of goroutines may use it at once, and a warm call allocates nothing.
type Plan[T Complex] struct {
	runner       runner
	forwardScale float64
	inverseScale float64
}

// NewPlan prepares the transform over some axes of an item of the given shape.
// A negative axis counts from the end; nil means all axes, and an empty list is
// an error. Neither slice is kept.
func NewPlan[T Complex](shape, axes []int, opts ...Option) (*Plan[T], error) {
	p := new(Plan[T])
	if err := p.prepare(shape, axes, opts); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan[T]) prepare(shape, axes []int, opts []Option) error {
	s, op, err := resolveTransform(opts, planner.ComplexChain)
	if err != nil {
		return err
	}
	var buffer [usualRank]axis
	problem, err := describeItems(shape, axes, op, doubleAs[T](planner.Complex), buffer[:0])
	if err != nil {
		return err
	}
	p.forwardScale = s.norm.scale(problem.Item, forward)
	p.inverseScale = s.norm.scale(problem.Item, inverse)
	p.runner, err = newRunner(&problem, s)
	return err
}

// Forward writes the transform of each item of src to dst, scaled as the
// plan's [Norm] says. The slices must have one length, a whole number of items,
// and be either the same or disjoint.
func (p *Plan[T]) Forward(dst, src []T) error { return p.run(dst, src, forward) }

// Inverse is like [Plan.Forward], in the other direction.
func (p *Plan[T]) Inverse(dst, src []T) error { return p.run(dst, src, inverse) }

// String gives the recipe that the plan runs. It is for people to read, and
// its form may change.
func (p *Plan[T]) String() string {
	if p == nil {
		return unmade
	}
	return p.runner.recipe()
}

func (p *Plan[T]) run(dst, src []T, dir direction) error {
	if p == nil {
		return errUnmade
	}
	call := &engine.Call{Inverse: dir == inverse, Scale: p.forwardScale}
	if call.Inverse {
		call.Scale = p.inverseScale
	}
	return p.runner.run(spanOf(dst), spanOf(src), call)
}

// FFT returns the 1D transform of x in a new slice, unscaled unless [WithNorm]
// says otherwise. Its plan is cached. An empty x is an error.
func FFT[T Complex](x []T, opts ...Option) ([]T, error) { return transformLine(x, forward, opts) }

// IFFT is the inverse of [FFT]. By default it divides by len(x).
func IFFT[T Complex](x []T, opts ...Option) ([]T, error) { return transformLine(x, inverse, opts) }

func transformLine[T Complex](x []T, dir direction, opts []Option) ([]T, error) {
	var p Plan[T]
	if err := p.prepare([]int{len(x)}, nil, opts); err != nil {
		return nil, err
	}
	result := make([]T, len(x))
	if err := p.run(result, x, dir); err != nil {
		return nil, err
	}
	return result, nil
}
