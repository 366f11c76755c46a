package fft

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/plan"
)

const maxSteps = 64

var errTooManyOperands = fmt.Errorf("%w: a chain reads at most %d operands", ErrTooLarge, plan.MaxOperands)

// Chain is a list of up to 64 steps, which each item goes through while it is in cache:
//
//	project := fft.NewChain([]int{-2, -1}).Multiply("probe").FFT().SetModulus("measured").IFFT()
//	err := project.Run(waves, patches, fft.Operands{"probe": probe, "measured": amplitudes})
//
// The result is that of the steps done one by one, with NumPy's broadcasting. A chain is
// immutable: each step's method returns a longer one, and any number of goroutines may run
// it at once. A bad step spoils the chain; [Chain.Err] and every call then report it.
//
// No result depends on the number of workers. A call has at most 64 operands.
//
// A formula shares a sweep of memory with the transform beside it, except at awkward lengths or on
// a very long real line's spectrum. A costly part that reads only operands is computed once for a
// batch of four or more, if it fits in 8 MiB. An uncentred transform, a complex formula and the
// inverse fuse into a filter; along one axis, the formula must be a product.
type Chain struct {
	axes  []int
	steps []chainStep
	names []string // of the operands, each once
	err   error

	bindings atomic.Pointer[[]*binding]
}

type chainStep struct {
	name  string
	lower func(*lowering) error

	reads  []string // operands and kept values
	keeps  string
	syntax *formula.Syntax // of a formula that the user wrote

	// halves is 1 if it makes a half spectrum, −1 if it takes one, and 0 if it is no real transform.
	halves      int
	isTransform bool
}

// at makes an error show where a user's formula has a name.
func (s chainStep) at(name string, err error) error {
	if s.syntax == nil {
		return err
	}
	return s.syntax.At(name, err)
}

// NewChain starts a chain that transforms and resizes the given axes of its source; nil means all.
// They stay the same axes when a sum or an operand changes the rank. The others are the batch.
func NewChain(axes []int) *Chain { return &Chain{axes: slices.Clone(axes)} }

// Err gives the first error among the steps that no tensor is needed to find.
func (c *Chain) Err() error { return orZero(c).err }

// String lists the steps. It is for people to read, and its form may change.
func (c *Chain) String() string {
	var names []string
	for _, step := range orZero(c).steps {
		names = append(names, step.name)
	}
	return strings.Join(names, ", ")
}

func (c *Chain) then(step chainStep, err error) *Chain {
	c = orZero(c)
	if c.err != nil {
		return c
	}
	longer := &Chain{axes: c.axes, steps: append(slices.Clip(c.steps), step), names: c.names}
	for _, name := range step.reads {
		isKept := slices.ContainsFunc(c.steps, func(earlier chainStep) bool { return earlier.keeps == name })
		if !isKept && !slices.Contains(longer.names, name) {
			longer.names = append(slices.Clip(longer.names), name)
		}
	}
	if len(longer.names) > plan.MaxOperands {
		longer.names, err = c.names, errTooManyOperands
	}
	if len(longer.steps) > maxSteps {
		err = fmt.Errorf("%w: a chain has at most %d steps", ErrTooLarge, maxSteps)
	}
	longer.err = longer.inStep(len(c.steps), err)
	return longer
}

// inStep makes an error name its step.
func (c *Chain) inStep(i int, err error) error {
	if err == nil {
		return nil
	}
	return stepError{cause: err, step: fmt.Sprintf("step %d (%s)", i+1, c.steps[i].name)}
}

type stepError struct {
	cause error
	step  string
}

func (e stepError) Unwrap() error { return e.cause }

// Error names the step before the lines that show a place in a formula, if there are any.
func (e stepError) Error() string {
	sentence, place, hasPlace := strings.Cut(e.cause.Error(), ":\n")
	if !hasPlace {
		return sentence + ", in " + e.step
	}
	return sentence + ", in " + e.step + ":\n" + place
}

// FFT adds a forward transform, which makes reals complex. Its options are [WithNorm] and [WithCentered].
func (c *Chain) FFT(opts ...Option) *Chain { return c.fourier("fft", forward, opts) }

// IFFT is like [Chain.FFT], in the other direction.
func (c *Chain) IFFT(opts ...Option) *Chain { return c.fourier("ifft", inverse, opts) }

func (c *Chain) fourier(name string, dir direction, opts []Option) *Chain {
	s, err := resolveStep(opts, normOption|centeredOption)
	return c.then(chainStep{name: name, isTransform: true, lower: func(l *lowering) error { return l.fourier(s, dir) }}, err)
}

// RFFT adds a transform of reals, which halves the last of the chain's axes as [ForwardReal] does. Its option is [WithNorm].
func (c *Chain) RFFT(opts ...Option) *Chain {
	s, err := resolveStep(opts, normOption)
	return c.then(chainStep{name: "rfft", halves: 1, isTransform: true, lower: func(l *lowering) error { return l.halve(s.norm) }}, err)
}

// IRFFT undoes [Chain.RFFT], to n reals along the last of the chain's axes. As in NumPy,
// it first crops that axis to n/2+1 elements, or pads it with zeros.
func (c *Chain) IRFFT(n int, opts ...Option) *Chain {
	s, err := resolveStep(opts, normOption)
	if err == nil {
		err = checkPositiveLen(n)
	}
	return c.then(chainStep{name: "irfft", halves: -1, isTransform: true, lower: func(l *lowering) error { return l.unhalve(n, s.norm) }}, err)
}

// Trig adds a cosine or sine transform, with the kinds of [ForwardTrig]. Its options are [WithNorm] and [WithOrthogonal].
func (c *Chain) Trig(kinds []Kind, opts ...Option) *Chain { return c.trig("", kinds, forward, opts) }

// InverseTrig undoes [Chain.Trig] of the same kinds.
func (c *Chain) InverseTrig(kinds []Kind, opts ...Option) *Chain {
	return c.trig("i", kinds, inverse, opts)
}

func (c *Chain) trig(prefix string, kinds []Kind, dir direction, opts []Option) *Chain {
	s, err := resolveStep(opts, normOption|orthogonalOption)
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return !k.valid() }); i >= 0 {
		err = kinds[i].unknown()
	}
	kinds, name := slices.Clone(kinds), prefix+strings.ToLower(strings.Trim(fmt.Sprint(kinds), "[]"))
	return c.then(chainStep{name: name, isTransform: true, lower: func(l *lowering) error { return l.trig(kinds, s, dir) }}, err)
}

// Anchor says what stays in place when an axis changes its length.
type Anchor int

// The anchors.
const (
	AnchorStart  Anchor = iota // index 0
	AnchorCenter               // index n/2, which stays the centre
	AnchorModes                // a spectrum's lowest frequencies, of both signs, but for the halved axis after an RFFT or before an IRFFT
)

// Resize crops the chain's axes to a shape, or pads them with zeros. A transform
// beside it skips the lines that are all zero or are dropped.
//
// Under AnchorModes, a halved axis is anchored at its start. The last of the chain's axes counts as
// halved if the nearest transform before the resize is an RFFT, or the nearest after it an IRFFT.
// An even length's Nyquist bin moves whole, where [Chain.Resample] splits or joins it.
func (c *Chain) Resize(shape []int, anchor Anchor) *Chain {
	shape = slices.Clone(shape)
	var err error
	if anchor < AnchorStart || anchor > AnchorModes {
		err = fmt.Errorf("%w: %d is not an anchor", ErrOption, anchor)
	} else if len(shape) > 0 {
		err = checkPositiveLen(slices.Min(shape))
	}
	return c.then(chainStep{name: fmt.Sprint("resize to ", shape), lower: func(l *lowering) error { return l.resize(shape, anchor) }}, err)
}

// Sum adds along an axis, which it removes. The axis is counted in the array that reaches this step.
//
// The terms are added in order, or in up to 32 parts if the sum is long and its result small. An
// empty sum is zero.
func (c *Chain) Sum(axis int) *Chain {
	return c.then(chainStep{name: fmt.Sprint("sum over axis ", axis), lower: func(l *lowering) error { return l.sum([]int{axis}, false) }}, nil)
}

// SumAxes is like [Chain.Sum] along several axes; nil means all. With keepDims they stay, with length 1.
// Otherwise any of the chain's own axes among them are gone for the transforms and resizes that follow.
func (c *Chain) SumAxes(axes []int, keepDims bool) *Chain {
	axes = slices.Clone(axes)
	return c.then(chainStep{name: fmt.Sprint("sum over axes ", axes), lower: func(l *lowering) error { return l.sum(axes, keepDims) }}, nil)
}

// isHalved reports whether a half spectrum reaches a step, going by the nearest transforms on both sides.
func (c *Chain) isHalved(step int) bool {
	halved := false
	for i, s := range c.steps {
		if s.isTransform && i > step {
			return halved || s.halves < 0
		} else if s.isTransform {
			halved = s.halves > 0
		}
	}
	return halved
}

// resolveStep takes only the options that change what a step computes.
func resolveStep(opts []Option, allowed optionKind) (s settings, err error) {
	for _, o := range opts {
		switch {
		case o.kind&commonOptions != 0:
			return s, fmt.Errorf("%w: workers, level and memory limit are for a call, not for a step", ErrOption)
		case o.kind&^allowed != 0:
			return s, o.kind.misplaced()
		}
		if err := s.apply(o); err != nil {
			return s, err
		}
	}
	return s, nil
}
