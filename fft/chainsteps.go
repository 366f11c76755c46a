package fft

// The links for each step of a chain.

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

// item gives the chain's dimensions in the order of a problem's item, and their lengths as axes.
func (l *lowering) item() (dimensions []int, axes []axis) {
	last := l.chosen[len(l.chosen)-1]
	dimensions = append(slices.DeleteFunc(slices.Clone(l.visible), func(d int) bool { return d == last || !slices.Contains(l.chosen, d) }), last)
	for _, d := range dimensions {
		axes = append(axes, axis{Len: l.lens[d]})
	}
	return dimensions, axes
}

func (l *lowering) fourier(s settings, dir direction) error {
	l.widen()
	dimensions, axes := l.item()
	t := solver.Transform{Chain: solver.ComplexChain, Dimensions: dimensions, Inverse: dir == inverse, Scale: s.norm.scale(axes, dir)}
	if s.centered {
		t.Chain = solver.CenteredChain
	}
	l.links = append(l.links, t)
	return nil
}

func (l *lowering) halve(norm Norm) error {
	if l.format != solver.Real {
		return fmt.Errorf("%w: a real transform needs reals, and is given %v", ErrDType, dtypeOf(l.format, l.double))
	}
	dimensions, axes := l.item()
	n := axes[len(axes)-1].Len
	l.links = append(l.links, solver.Transform{Chain: solver.RealForwardChain, Dimensions: dimensions, Scale: norm.scale(axes, forward), Reals: n})
	l.format, l.lens[dimensions[len(axes)-1]] = solver.Complex, n/2+1
	return nil
}

func (l *lowering) unhalve(n int, norm Norm) error {
	l.widen()
	dimensions, axes := l.item()
	last := len(axes) - 1
	l.resizeOne(dimensions[last], n/2+1, AnchorStart)
	axes[last].Len, l.lens[dimensions[last]], l.format = n, n, solver.Real
	l.links = append(l.links, solver.Transform{Chain: solver.RealInverseChain, Dimensions: dimensions, Scale: norm.scale(axes, inverse), Reals: n})
	return nil
}

func (l *lowering) trig(kinds []Kind, s settings, dir direction) error {
	dimensions, axes := l.item()
	listed := trigAxes{rank: len(l.visible), kinds: kinds}
	for _, d := range l.chosen {
		listed.axes = append(listed.axes, slices.Index(l.visible, d))
	}
	chain, err := listed.chain(&solver.Problem{Chain: *realToReal, Item: axes}, &s, dir)
	l.links = append(l.links, solver.Transform{Chain: chain, Dimensions: dimensions, Scale: 1})
	return err
}

// widen makes reals complex. It does so before any padding, which then stays beside a transform.
func (l *lowering) widen() {
	if l.format == solver.Complex {
		return
	}
	at := len(l.links)
	for ; at > 0; at-- {
		if r, ok := l.links[at-1].(solver.Resize); !ok || r.To < r.From {
			break
		}
	}
	l.links, l.format = slices.Insert(l.links, at, solver.Link(solver.Elementwise{Kind: kernel.Widen})), solver.Complex
}

func (l *lowering) multiply(name string, conjugate bool) error {
	o, err := l.operand(name)
	product := solver.Elementwise{Kind: kernel.RealProduct, Operand: o}
	if o.Format == solver.Complex {
		l.widen()
		product.Kind, product.Conjugate = kernel.Multiply, conjugate
	} else if l.format == solver.Complex {
		product.Kind = kernel.Weight
	}
	l.links = append(l.links, product)
	return err
}

func (l *lowering) setModulus(name string) (err error) {
	link, wasReal := solver.Elementwise{Kind: kernel.Phase}, l.format == solver.Real
	if name != "" {
		link.Kind = kernel.SetModulus
		link.Operand, err = l.operand(name)
	}
	l.widen()
	if l.links = append(l.links, link); wasReal {
		l.toReals(kernel.TakeReal, kernel.TakeReal)
	}
	return err
}

// toReals adds the kind that suits the array in hand.
func (l *lowering) toReals(ofComplex, ofReal kernel.Kind) {
	if l.format == solver.Complex {
		ofReal = ofComplex
	}
	l.links, l.format = append(l.links, solver.Elementwise{Kind: ofReal}), solver.Real
}

func (l *lowering) abs() error {
	l.toReals(kernel.Modulus, kernel.RealModulus)
	return nil
}

func (l *lowering) abs2() error {
	l.toReals(kernel.Power, kernel.RealPower)
	return nil
}

func (l *lowering) real() error {
	if l.format == solver.Complex {
		l.toReals(kernel.TakeReal, kernel.TakeReal)
	}
	return nil
}

// resize crops before it pads, which puts each beside the transform that it spares work.
func (l *lowering) resize(shape []int, anchor Anchor) error {
	if len(shape) != len(l.chosen) {
		return fmt.Errorf("%w: %d lengths for the chain's %d axes", ErrShape, len(shape), len(l.chosen))
	}
	for _, pads := range []bool{false, true} {
		for i, d := range l.chosen {
			own := anchor
			if anchor == AnchorModes && i == len(shape)-1 && l.chain.isHalved(l.step) {
				own = AnchorStart
			}
			if pads || shape[i] < l.lens[d] {
				l.resizeOne(d, shape[i], own)
			}
		}
	}
	return nil
}

func (l *lowering) resizeOne(d, to int, anchor Anchor) {
	if from := l.lens[d]; from != to {
		l.links, l.lens[d] = append(l.links, resizeLink(d, from, to, anchor)), to
	}
}

func resizeLink(d, from, to int, anchor Anchor) solver.Resize {
	kept := min(from, to)
	pieces := []solver.Piece{{Len: kept}}
	if negative := kept / 2; anchor == AnchorCenter {
		pieces[0].From, pieces[0].To = from/2-kept/2, to/2-kept/2
	} else if anchor == AnchorModes && negative > 0 {
		pieces = []solver.Piece{{Len: kept - negative}, {Len: negative, From: from - negative, To: to - negative}}
	}
	return solver.Resize{Dimension: d, From: from, To: to, Kept: pieces}
}
