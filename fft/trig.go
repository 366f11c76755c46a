package fft

import (
	"fmt"
	"time"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// Kind is a transform of reals to reals, in cosines or sines. Unscaled, each is FFTW's and SciPy's.
type Kind int

// The kinds. DCT2 is "the DCT", and DCT3 its inverse.
const (
	DCT1 Kind = 1 + iota
	DCT2
	DCT3
	DCT4
	DST1
	DST2
	DST3
	DST4
	DHT  // the Hartley transform: each bin's real part less its imaginary part
	R2HC // the half spectrum in FFTW's halfcomplex order: real parts rising, and then imaginary parts falling
	HC2R // the inverse of that
)

var kindTable = [...]struct {
	name    string
	family  plan.Family
	variant int
	inverse Kind
}{
	DCT1: {"DCT1", plan.Cosine, 1, DCT1}, DST1: {"DST1", plan.Sine, 1, DST1},
	DCT2: {"DCT2", plan.Cosine, 2, DCT3}, DST2: {"DST2", plan.Sine, 2, DST3},
	DCT3: {"DCT3", plan.Cosine, 3, DCT2}, DST3: {"DST3", plan.Sine, 3, DST2},
	DCT4: {"DCT4", plan.Cosine, 4, DCT4}, DST4: {"DST4", plan.Sine, 4, DST4},
	DHT:  {"DHT", plan.Hartley, 2, DHT},
	R2HC: {"R2HC", plan.Halfcomplex, 2, HC2R}, HC2R: {"HC2R", plan.Halfcomplex, 3, R2HC},
}

// String gives the constant's name, such as "DCT2".
func (k Kind) String() string {
	if !k.valid() {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return kindTable[k].name
}

func (k Kind) valid() bool { return DCT1 <= k && k <= HC2R }

func (k Kind) unknown() error {
	return fmt.Errorf("%w: %v is not a cosine or sine transform, whose types are 1 to 4", ErrOption, k)
}

func (k Kind) basis(orthogonal bool, power float64) plan.Basis {
	return plan.Basis{Family: kindTable[k].family, Type: kindTable[k].variant, Orthogonal: orthogonal, Power: power}
}

// ForwardTrig writes the cosine or sine transform of src over the given axes to
// dst, unscaled unless [WithNorm] says otherwise. There is one kind for all of
// the axes, or one for each, in their order. A [DCT1] needs at least two points.
//
// The tensors have one shape and one dtype. If that is complex, each part is
// transformed. For axes, strides and overlap, see [Forward]; dst may be src.
// It takes [WithMeasuring], for this direction and norm.
//
// Type 1 takes twice the arithmetic of the others. So does a prime length along one axis; with more
// axes, lines go in pairs. Except in type 4, lines of up to 9 points, or of 16, are products with a
// matrix. In type 4, a lone line of odd length is reordered without SIMD.
func ForwardTrig(dst, src *dlpack.Tensor, axes []int, kinds []Kind, opts ...Option) error {
	return trigTensors(dst, src, axes, kinds, forward, opts)
}

// InverseTrig undoes [ForwardTrig] of the same kinds. By default it divides by each
// axis's logical length: 2(n−1) for a [DCT1], 2(n+1) for a [DST1], 2n for the
// other cosine and sine transforms, and n for the rest.
func InverseTrig(dst, src *dlpack.Tensor, axes []int, kinds []Kind, opts ...Option) error {
	return trigTensors(dst, src, axes, kinds, inverse, opts)
}

func trigTensors(dst, src *dlpack.Tensor, axes []int, kinds []Kind, dir direction, opts []Option) error {
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return err
	}
	s, err := resolve(opts, normOption|orthogonalOption)
	if err != nil {
		return err
	}
	return borrowBoth(dst, src, func(to, from dlpack.View) error {
		op := realToReal
		if from.DType().Code == dlpack.Complex {
			op = plan.ComplexChain
		}
		var buffer [usualRank + 1]axis
		problem, err := describeViews(to, from, axes, op, noBank, buffer[:0])
		if err != nil {
			return err
		}
		var r runner
		if err := r.planTrig(problem, trigAxes{from.Rank(), axes, kinds}, &s, dir, budget); err != nil {
			return err
		}
		return r.run(to.Data(), from.Data(), nil, 1)
	})
}

// TrigPlan is to [ForwardTrig] and [InverseTrig] what a [Plan] is to [Forward] and [Inverse].
type TrigPlan[T Float | Complex] struct{ forward, inverse runner }

// NewTrigPlan prepares the transforms over some axes of a row-major item of the given shape. No slice is kept.
func NewTrigPlan[T Float | Complex](shape, axes []int, kinds []Kind, opts ...Option) (*TrigPlan[T], error) {
	opts, budget, err := takeBudget(opts)
	if err != nil {
		return nil, err
	}
	s, err := resolve(opts, normOption|orthogonalOption)
	if err != nil {
		return nil, err
	}
	op := realToReal
	if isComplex[T]() {
		op = plan.ComplexChain
	}
	p := new(TrigPlan[T])
	for dir, r := range map[direction]*runner{forward: &p.forward, inverse: &p.inverse} {
		problem, err := rowMajor{shape: shape, axes: axes, double: doubleAs[T](op.Source)}.describe(op, nil)
		if err != nil {
			return nil, err
		}
		if err := r.planTrig(problem, trigAxes{len(shape), axes, kinds}, &s, dir, budget/2); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Forward writes the transform of each item of src to dst. The slices are as for [Plan.Forward].
func (p *TrigPlan[T]) Forward(dst, src []T) error {
	return orZero(p).forward.onSlices(untyped(dst), untyped(src), nil)
}

// Inverse is like [TrigPlan.Forward], in the other direction.
func (p *TrigPlan[T]) Inverse(dst, src []T) error {
	return orZero(p).inverse.onSlices(untyped(dst), untyped(src), nil)
}

// String gives the recipe of [TrigPlan.Forward]. It is for people to read, and its form may change.
func (p *TrigPlan[T]) String() string { return orZero(p).forward.String() }

// realToReal stands in for a chain of bases while the arrays are checked.
var realToReal = plan.NewChain(plan.Real, plan.Real)

// planTrig takes a problem of realToReal, or of complex numbers, whose axes it may change. It measures for that long first.
func (r *runner) planTrig(p plan.Problem, axes trigAxes, s *settings, dir direction, budget time.Duration) error {
	chain, err := axes.chain(&p, s, dir)
	if err != nil {
		return err
	}
	item := p.Repeat
	if p.Source == plan.Complex {
		for _, list := range [...][]axis{p.Item, p.Batch} {
			for i := range list {
				list[i] = list[i].Every(2, list[i].Len)
			}
		}
		p.Repeat, p.Batch = p.Repeat.Every(2, 0), append(p.Batch, axis{Len: 2, Src: 1, Dst: 1})
	}
	p.Chain = chain
	if err := measure(&p, *s, budget); err != nil {
		return err
	}
	err = r.plan(&p, s, dir)
	r.dstLen, r.srcLen, r.call.Scale = item.Dst, item.Src, 1 // the chain has the scale
	return err
}
