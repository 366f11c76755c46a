package fft

import (
	"fmt"
	"slices"
	"sync"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/planner"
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
	scale float64
	apart runner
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
	s, err := resolve(opts, normOption)
	if err != nil {
		return nil, err
	}
	p, double := new(RealPlan[F, C]), doubleAs[F](planner.Real)
	shape, axes = slices.Clone(shape), slices.Clone(axes)
	// The inverse needs the more memory, so an oversized plan is refused before anything is built.
	if p.inverse, err = newRealDirection(shape, axes, inverse, double, s); err != nil {
		return nil, err
	}
	if p.forward, err = newRealDirection(shape, axes, forward, double, s); err != nil {
		return nil, err
	}
	p.spectrumShape = halvedShape(shape, lastListed(axes, len(shape)))
	return p, nil
}

func checkPair[F Float, C Complex]() error {
	if doubleAs[F](planner.Real) != doubleAs[C](planner.Complex) {
		return fmt.Errorf("%w: precisions differ: %T and %T", ErrDType, F(0), C(0))
	}
	return nil
}

func halvedShape(shape []int, halved int) []int {
	shape = slices.Clone(shape)
	shape[halved] = planner.HalfSpectrum.Length(shape[halved], true)
	return shape
}

func newRealDirection(shape, axes []int, dir direction, double bool, s settings) (realDirection, error) {
	op := planner.RealForwardChain
	if dir == inverse {
		op = planner.RealInverseChain
	}
	problem, err := describeItems(shape, axes, op, double, nil)
	if err != nil {
		return realDirection{}, err
	}
	d := realDirection{scale: s.norm.scale(problem.Item, dir)}
	d.apart, err = newRunner(&problem, s)
	d.apart.sharingRule, d.apart.mustBeApart = realSlicesRule, true
	d.inPlace = sync.OnceValues(func() (*runner, error) {
		if halved := lastListed(axes, len(shape)); halved != len(shape)-1 {
			return nil, fmt.Errorf("%w: in place, the halved axis must be the last, not axis %d", ErrAxes, halved)
		}
		padded := withPaddedRows(problem, dir)
		r, err := newRunner(&padded, s)
		return &r, err
	})
	return d, err
}

// withPaddedRows moves each real row of a problem to where its spectrum is.
func withPaddedRows(p planner.Problem, dir direction) planner.Problem {
	p.Overwrite = dir == inverse
	pad := func(a *axis) {
		if p.Overwrite {
			a.Dst = 2 * a.Src
		} else {
			a.Src = 2 * a.Dst
		}
	}
	p.Item, p.Batch = slices.Clone(p.Item), slices.Clone(p.Batch)
	for _, outer := range [][]axis{p.Item[:len(p.Item)-1], p.Batch} {
		for i := range outer {
			pad(&outer[i])
		}
	}
	pad(&p.Repeat)
	return p
}

// Forward writes the half spectrum of each item of src to dst, scaled as the
// plan's [Norm] says. The slices must be disjoint, and hold the same whole
// number of items.
func (p *RealPlan[F, C]) Forward(dst []C, src []F) error {
	if p == nil {
		return errUnmade
	}
	return p.forward.apart.run(spanOf(dst), spanOf(src), &engine.Call{Scale: p.forward.scale})
}

// Inverse is like [RealPlan.Forward], in the other direction. It leaves src
// as it is, which over several axes takes an item's spectrum of scratch per worker.
func (p *RealPlan[F, C]) Inverse(dst []F, src []C) error {
	if p == nil {
		return errUnmade
	}
	return p.inverse.apart.run(spanOf(dst), spanOf(src), &engine.Call{Scale: p.inverse.scale})
}

// ForwardInPlace transforms items whose rows of n reals are each padded to
// 2·(n/2+1), as for FFTW, and returns the same memory as their half spectra.
// The padding's values are ignored. The halved axis must be the last of the shape.
func (p *RealPlan[F, C]) ForwardInPlace(padded []F) (spectrum []C, err error) {
	if p == nil {
		return nil, errUnmade
	}
	spectrum = reinterpret[C](padded)
	if err := p.forward.runInPlace(spanOf(spectrum), spanOf(padded)); err != nil {
		return nil, err
	}
	return spectrum, nil
}

// InverseInPlace undoes [RealPlan.ForwardInPlace], and returns the same memory
// as padded rows. The padding is left with unspecified values.
func (p *RealPlan[F, C]) InverseInPlace(spectrum []C) (padded []F, err error) {
	if p == nil {
		return nil, errUnmade
	}
	padded = reinterpret[F](spectrum)
	if err := p.inverse.runInPlace(spanOf(padded), spanOf(spectrum)); err != nil {
		return nil, err
	}
	return padded, nil
}

func (d *realDirection) runInPlace(dst, src span) error {
	if !d.apart.made() {
		return errUnmade
	}
	r, err := d.inPlace()
	if err != nil {
		return err
	}
	return r.run(dst, src, &engine.Call{Scale: d.scale})
}

// SpectrumShape returns the shape of one item's half spectrum, in a new slice.
func (p *RealPlan[F, C]) SpectrumShape() []int {
	if p == nil {
		return nil
	}
	return slices.Clone(p.spectrumShape)
}

// String gives the recipes of [RealPlan.Forward] and [RealPlan.Inverse]. They are
// for people to read, and their form may change.
func (p *RealPlan[F, C]) String() string {
	switch {
	case p == nil:
		return unmade
	case p.forward.apart.transform == nil:
		return p.forward.apart.recipe()
	}
	return p.forward.apart.recipe() + "\n" + p.inverse.apart.recipe()
}
