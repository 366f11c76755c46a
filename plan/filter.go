package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/solver"
)

// filterSteps counts a filter's transform, formula and inverse.
const filterSteps = 3

// fuseFilters makes one filter of a transform, a formula and the inverse. Its spectrum is then never whole in memory.
func (p part) fuseFilters(s steps, from shape) steps {
	for i := 0; i+filterSteps <= len(s); i++ {
		if filter, fuses := p.asFilter(s[i:i+filterSteps], s[:i].result(from)); fuses && !isPruned(filter, s[:i], s[i+filterSteps:]) {
			s = slices.Concat(s[:i], steps{filter}, s[i+filterSteps:])
		}
	}
	return s
}

// isPruned reports whether a transform is padded before or cropped after. Its passes then gain more by skipping lines.
func isPruned(t Transform, before, after steps) bool {
	return len(before) > 0 && t.isPaddedBy(before[len(before)-1]) || len(after) > 0 && t.isCroppedBy(after[0])
}

func (p part) asFilter(three steps, from shape) (filter Transform, fuses bool) {
	there, isTransform := three[0].(Transform)
	middle, isFormula := three[1].(Formula)
	back, isTransformToo := three[2].(Transform)
	if !isTransform || !isFormula || !isTransformToo || !middle.Complex() || middle.readsDestination {
		return filter, false
	}
	isComplexPair := there.Kind == DFT && !there.Inverse && back.Kind == DFT && back.Inverse
	isRealPair := there.Kind == RealDFT && back.Kind == InverseRealDFT && back.Reals == from.Lens[there.last()]
	if !isComplexPair && !isRealPair || !slices.Equal(there.Along, back.Along) || there.Scale == 0 {
		return filter, false
	}
	filter = Transform{Kind: solver.Filter, Along: there.Along, Scale: back.Scale, middle: &middle}
	if isRealPair {
		filter.Kind = solver.RealFilter
	}

	// A filter has one scale, on its way back. The forward one can pass through a product, and otherwise joins the formula.
	if _, isProduct := middle.Factor(); isProduct && back.Scale != 0 {
		filter.Scale *= there.Scale
	} else {
		middle.Formula = middle.Substitute(0, formula.Of(formula.Input{Complex: true}).Times(there.Scale))
	}

	// A line has no columns to fuse. A product still gains by its own kernel, unless it could ride on a long line's trips.
	if len(filter.Along) == 1 {
		_, hasResponse := filter.responseInput()
		_, ridesAfter := p.MayCarry(DFT, filter.lens(from))
		prefersBuffering := isComplexPair && ridesAfter
		return filter, hasResponse && !prefersBuffering
	}
	return filter, true
}

// responseInput gives the complex input that a filter multiplies by, if that is all it does.
func (t Transform) responseInput() (number int, ok bool) {
	if t.middle == nil {
		return 0, false
	}
	factor, isProduct := t.middle.Factor()
	if !isProduct || !factor.Complex() {
		return 0, false
	}
	return factor.IsInput()
}

// response gives that input's array. Such a product has kernels of its own.
func (t Transform) response(p part) (solver.Array, bool) {
	number, ok := t.responseInput()
	return p.inputs[number], ok
}
