package fft

import (
	"fmt"
	"slices"
	"sync"

	"github.com/dlfft/dlfft/plan"
)

// RealPlan transforms row-major real items of one shape to their half spectra
// and back, as [ForwardReal] and [InverseReal] do. It is immutable, so any number
// of goroutines may use it at once, and a warm call allocates nothing while its
// scratch is within the cap that [CacheInfo] describes.
type RealPlan[F Float, C Complex] struct {
	forward, inverse realDirection
	spectrumShape    []int
}

// realDirection is one half of a [RealPlan].
type realDirection struct {
	outOfPlace runner
	// inPlace is planned on first use, since most plans never need it.
	inPlace func() (*runner, error)
}

// NewRealPlan prepares the transform over some axes of a real item of the given
// shape. The last of axes, as listed, is halved; for the rest, see [NewPlan].
// F and C must have one precision.
func NewRealPlan[F Float, C Complex](shape, axes []int, opts ...Option) (*RealPlan[F, C], error) {
	if err := checkPair[F, C](); err != nil {
		return nil, err
	}
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	items := rowMajor{shape: slices.Clone(shape), axes: slices.Clone(axes), double: doubleAs[F](plan.Real)}
	p, opts := &RealPlan[F, C]{spectrumShape: slices.Clone(shape)}, slices.Clone(opts)
	if err := measureReal(items, opts, budget); err != nil {
		return nil, err
	}
	// The inverse needs the more memory, so an oversized plan is refused before anything is built.
	if err := p.inverse.prepare(items, plan.RealInverseChain, inverse, opts); err != nil {
		return nil, err
	}
	if err := p.forward.prepare(items, plan.RealForwardChain, forward, opts); err != nil {
		return nil, err
	}
	p.spectrumShape[items.halved()] = shape[items.halved()]/2 + 1
	return p, nil
}

func checkPair[F Float, C Complex]() error {
	if doubleAs[F](plan.Real) != doubleAs[C](plan.Complex) {
		return fmt.Errorf("%w: precisions differ: %T and %T", ErrDType, F(0), C(0))
	}
	return nil
}

// halved takes items whose axes have been checked.
func (m rowMajor) halved() int {
	chosen, _ := selectFor(plan.RealForwardChain, m.axes, len(m.shape))
	return chosen.halved
}

func (d *realDirection) prepare(items rowMajor, op operation, dir direction, opts []Option) (err error) {
	d.outOfPlace, err = itemRunner(items, op, dir, opts)
	d.outOfPlace.apart, items.padded = realSlicesRule, true
	d.inPlace = sync.OnceValues(func() (*runner, error) {
		if items.halved() != len(items.shape)-1 {
			return nil, fmt.Errorf("%w: in place, the halved axis must be the last, not axis %d", ErrAxes, items.halved())
		}
		r, err := itemRunner(items, op, dir, opts)
		return &r, err
	})
	return err
}

// Forward writes the half spectrum of each item of src to dst, scaled as the
// plan's [Norm] says. The slices must be disjoint, and hold the same whole
// number of items.
func (p *RealPlan[F, C]) Forward(dst []C, src []F) error {
	return orZero(p).forward.outOfPlace.onSlices(untyped(dst), untyped(src), nil)
}

// Inverse is like [RealPlan.Forward], in the other direction. It leaves src
// as it is, which over several axes takes an item's spectrum of scratch per worker.
func (p *RealPlan[F, C]) Inverse(dst []F, src []C) error {
	return orZero(p).inverse.outOfPlace.onSlices(untyped(dst), untyped(src), nil)
}

// ForwardInPlace transforms items whose rows of n reals are each padded to
// 2·(n/2+1), as for FFTW, and returns the same memory as their half spectra.
// The padding's values are ignored. The halved axis must be the last of the shape.
func (p *RealPlan[F, C]) ForwardInPlace(padded []F) (spectrum []C, err error) {
	return runInPlace[C](&orZero(p).forward, padded)
}

// InverseInPlace undoes [RealPlan.ForwardInPlace], and returns the same memory
// as padded rows. The padding is left with unspecified values.
func (p *RealPlan[F, C]) InverseInPlace(spectrum []C) (padded []F, err error) {
	return runInPlace[F](&orZero(p).inverse, spectrum)
}

func runInPlace[To, From Float | Complex](d *realDirection, data []From) ([]To, error) {
	if !d.outOfPlace.made() {
		return nil, errUnmade
	}
	result := reinterpret[To](data)
	r, err := d.inPlace()
	if err == nil {
		err = r.onSlices(untyped(result), untyped(data), nil)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// SpectrumShape returns the shape of one item's half spectrum, in a new slice.
func (p *RealPlan[F, C]) SpectrumShape() []int { return slices.Clone(orZero(p).spectrumShape) }

// String gives the recipes of [RealPlan.Forward] and [RealPlan.Inverse]. They are
// for people to read, and their form may change.
func (p *RealPlan[F, C]) String() string {
	p = orZero(p)
	if p.forward.outOfPlace.transform == nil {
		return p.forward.outOfPlace.String()
	}
	return p.forward.outOfPlace.String() + "\n" + p.inverse.outOfPlace.String()
}
