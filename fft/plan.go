package fft

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// Complex is the set of element types that complex transforms take.
type Complex interface{ ~complex64 | ~complex128 }

// Float is the set of element types that real transforms take.
type Float interface{ ~float32 | ~float64 }

// Plan transforms row-major items of one shape. It is immutable, so any number
// of goroutines may use it at once, and a warm call allocates nothing.
type Plan[T Complex] struct {
	transform    *engine.Transform // nil if an item is empty
	itemLen      int
	workers      int
	limit        int64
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
	s, err := resolve(opts, normOption)
	if err != nil {
		return err
	}
	transformed, err := selectAxes(axes, len(shape))
	if err != nil {
		return err
	}
	var allBuffer, splitBuffer [usualRank]plan.Axis
	all := allBuffer[:0]
	for _, n := range shape {
		all = append(all, plan.Axis{Len: n})
	}
	if empty, err := checkLengths(all, transformed); empty || err != nil {
		return err
	}
	size := sizeOf[T]()
	p.itemLen = 1
	for i, n := range slices.Backward(shape) {
		if n > math.MaxInt/size/p.itemLen {
			return fmt.Errorf("%w: an item of shape %v cannot be addressed", ErrTooLarge, slices.Clone(shape))
		}
		if n > 1 {
			all[i].Src, all[i].Dst = p.itemLen, p.itemLen
		}
		p.itemLen *= n
	}

	problem := plan.Problem{Double: size == complex128Size, Repeat: plan.Axis{Src: p.itemLen, Dst: p.itemLen}}
	problem.Transform, problem.Batch = splitAxes(all, transformed, splitBuffer[:0])
	p.workers, p.limit = s.workers, s.limit
	p.forwardScale = s.norm.scale(problem.Transform, forward)
	p.inverseScale = s.norm.scale(problem.Transform, inverse)
	p.transform, err = engine.Lookup(&problem, s.level, s.limit)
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
	if p == nil || p.transform == nil {
		return emptyRecipe
	}
	return p.transform.String()
}

func (p *Plan[T]) run(dst, src []T, dir direction) error {
	switch {
	case p == nil:
		return fmt.Errorf("%w: the plan is nil", ErrShape)
	case len(dst) != len(src):
		return fmt.Errorf("%w: the destination has %d elements and the source %d", ErrShape, len(dst), len(src))
	case len(src) == 0:
		return nil
	case p.itemLen == 0 || len(src)%p.itemLen != 0:
		return fmt.Errorf("%w: %d elements are no whole number of items of %d", ErrShape, len(src), p.itemLen)
	}
	call := engine.Call{
		Dst: unsafe.Pointer(&dst[0]), Src: unsafe.Pointer(&src[0]), Items: len(src) / p.itemLen,
		Inverse: dir == inverse, Scale: p.forwardScale, Workers: p.workers, Limit: p.limit,
	}
	if call.Inverse {
		call.Scale = p.inverseScale
	}
	to, from := uintptr(call.Dst), uintptr(call.Src)
	if to != from && max(to, from)-min(to, from) < uintptr(len(src))*uintptr(sizeOf[T]()) {
		return fmt.Errorf("%w: destination and source share memory but are not the same slice", ErrOverlap)
	}
	return p.transform.Run(call)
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

const (
	complex64Size  = 8
	complex128Size = 16
)

func sizeOf[T Complex]() int {
	var element T
	return int(unsafe.Sizeof(element))
}
