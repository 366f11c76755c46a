package fft

// The planner's steps for a chain's transforms and resizes.

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/plan"
)

// item gives the chain's dimensions in the order of a problem's item, and their lengths as axes.
func (l *lowering) item() (dimensions []int, axes []axis, err error) {
	if len(l.chosen) == 0 {
		return nil, nil, fmt.Errorf("%w: a sum has removed all of the chain's axes", ErrAxes)
	}
	last := l.chosen[len(l.chosen)-1]
	dimensions = slices.DeleteFunc(slices.Clone(l.visible), func(d int) bool { return d == last || !slices.Contains(l.chosen, d) })
	dimensions = append(dimensions, last)
	for _, d := range dimensions {
		axes = append(axes, axis{Len: l.lens[d]})
	}
	return dimensions, axes, nil
}

func (l *lowering) fourier(s settings, dir direction) error {
	dimensions, axes, err := l.item()
	if err != nil {
		return err
	}
	t := plan.Transform{Kind: plan.DFT, Along: dimensions, Inverse: dir == inverse, Scale: s.norm.scale(axes, dir)}
	if s.centered {
		t.Kind = plan.CenteredDFT
	}
	l.widen()
	l.steps = append(l.steps, t)
	return nil
}

func (l *lowering) halve(norm Norm) error {
	if l.format != plan.Real {
		return fmt.Errorf("%w: a real transform needs reals, and is given %v", ErrDType, dtypeOf(l.format, l.double))
	}
	dimensions, axes, err := l.item()
	if err != nil {
		return err
	}
	halved := dimensions[len(dimensions)-1]
	l.steps = append(l.steps, plan.Transform{Kind: plan.RealDFT, Along: dimensions, Scale: norm.scale(axes, forward)})
	l.format = plan.Complex
	l.lens[halved] = l.lens[halved]/2 + 1
	return nil
}

func (l *lowering) unhalve(n int, norm Norm) error {
	dimensions, axes, err := l.item()
	if err != nil {
		return err
	}
	last := len(axes) - 1
	l.widen()
	l.resizeOne(dimensions[last], n/2+1, AnchorStart)
	axes[last].Len = n
	l.steps = append(l.steps, plan.Transform{Kind: plan.InverseRealDFT, Along: dimensions, Scale: norm.scale(axes, inverse), Reals: n})
	l.format = plan.Real
	l.lens[dimensions[last]] = n
	return nil
}

func (l *lowering) trig(kinds []Kind, s settings, dir direction) error {
	dimensions, axes, err := l.item()
	if err != nil {
		return err
	}
	listed := trigAxes{rank: len(l.visible), kinds: kinds}
	for _, d := range l.chosen {
		listed.axes = append(listed.axes, slices.Index(l.visible, d))
	}
	chain, err := listed.chain(&plan.Problem{Chain: realToReal, Item: axes}, &s, dir)
	if err != nil {
		return err
	}
	t := chain.Steps[0].(plan.Transform)
	t.Along, t.Scale = dimensions, 1
	l.steps = append(l.steps, t)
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
		l.steps = append(l.steps, resizeStep(d, from, to, anchor))
		l.lens[d] = to
	}
}

func resizeStep(d, from, to int, anchor Anchor) plan.Resize {
	kept := min(from, to)
	pieces := []plan.Piece{{Len: kept}}
	if negative := kept / 2; anchor == AnchorCenter {
		pieces[0].From, pieces[0].To = from/2-kept/2, to/2-kept/2
	} else if anchor == AnchorModes && negative > 0 {
		pieces = []plan.Piece{{Len: kept - negative}, {Len: negative, From: from - negative, To: to - negative}}
	}
	return plan.Resize{Dimension: d, From: from, To: to, Kept: pieces}
}
