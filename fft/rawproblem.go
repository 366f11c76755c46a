package fft

// The problem of a plan on bare addresses. It is the transform, with a step before and after it where the arrays need one.

import (
	"slices"

	"github.com/dlfft/dlfft/plan"
)

// A rawForm is how the arrays of a call lie, beyond their strides.
type rawForm struct {
	splitSrc, splitDst bool // it is two arrays of reals
	overlapping        bool // they may share memory in any way
	misaligned         bool // only a copy may touch them
}

// The operands are the imaginary parts of the source and of the destination, whether or not those are split.
const srcImagOperand, dstImagOperand = 0, 1

// problem takes the steps of the layout's transform, of which a copy has none.
func (l *rawLayout) problem(transform []plan.Step, form rawForm) *plan.Problem {
	p := &plan.Problem{Double: isDoubleType(l.Src), Item: slices.Clone(l.Item), Batch: slices.Clone(l.Batch)}
	source, result := l.op.Source, l.op.Result
	takesRealParts := len(transform) == 0 && !l.dst.isComplex()
	if form.splitSrc || takesRealParts {
		source = plan.Real
	}
	if form.splitDst {
		result = plan.Real
	}
	if len(transform) == 0 {
		p.Item = []axis{{Len: 1}}
	}
	srcStrides := l.src.strides(source, len(p.Item)-len(l.Item))
	dstStrides := l.dst.strides(result, len(p.Item)-len(l.Item))
	var dimensions []int
	for _, axes := range [...][]axis{p.Item, p.Batch} {
		for i := range axes {
			d := len(dimensions)
			axes[i].Src, axes[i].Dst = srcStrides[d], dstStrides[d]
			dimensions = append(dimensions, d)
		}
	}
	if form.splitSrc || form.splitDst {
		p.Operands = []plan.Operand{
			srcImagOperand: {Format: plan.Real, Strides: srcStrides},
			dstImagOperand: {Format: plan.Real, Strides: dstStrides},
		}
	}

	if form.splitSrc && len(transform) > 0 {
		// A problem that starts from reals does not say how many a half spectrum stands for, and no call reverses it.
		last := len(p.Item) - 1
		t := transform[0].(plan.Transform)
		t.Along = dimensions[:last+1]
		t.Reals = p.Item[last].Len
		t.Inverse = l.Inverse && !l.invertsReals()
		transform = []plan.Step{t}
		p.Item[last].Len = l.src.extents[last].len
	}

	steps := slices.Concat(l.firstStep(form), transform)
	p.Chain = plan.NewChain(source, result, append(steps, lastStep(form, dimensions)...)...)
	p.Overwrite = l.overwrites(form)
	return p
}

// strides counts elements of a format, after some axes that have none.
func (s *rawSide) strides(f plan.Format, skipped int) []int {
	strides := make([]int, skipped)
	for _, e := range s.extents {
		strides = append(strides, e.stride/f.ElementSize(s.partBytes == 8))
	}
	return strides
}

// firstStep brings the source to the format that the transform takes, or that a copy gives. There may be no need.
func (l *rawLayout) firstStep(form rawForm) []plan.Step {
	isCopy := len(l.Item) == 0
	needsComplex := !isCopy || l.dst.isComplex()
	switch {
	case form.splitSrc && needsComplex:
		return []plan.Step{plan.Join}
	case isCopy && needsComplex && !l.src.isComplex():
		return []plan.Step{plan.Widen}
	case form.misaligned, isCopy && form.overlapping:
		return []plan.Step{plan.Copy{}}
	}
	return nil
}

// lastStep writes the destination, unless the step before may. For arrays that overlap, it waits until all has been read.
func lastStep(form rawForm, dimensions []int) []plan.Step {
	var along []int
	if form.overlapping {
		along = dimensions
	}
	switch {
	case form.splitDst:
		return []plan.Step{plan.Split{Imaginary: dstImagOperand + 1, Along: along}}
	case form.overlapping:
		return []plan.Step{plan.Copy{Along: along}}
	}
	return nil
}

// overwrites reports whether the problem is an inverse real transform in place, which has a recipe of its own.
func (l *rawLayout) overwrites(form rawForm) bool {
	return l.invertsReals() && l.InPlace && form == rawForm{}
}

func (l *rawLayout) invertsReals() bool { return l.op == plan.RealInverseChain && len(l.Item) > 0 }
