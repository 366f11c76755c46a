package plan

import (
	"maps"
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/solver"
)

// Formula is the step that computes each element by itself. Its input 0 is the
// value so far, and the others are the problem's operands and the values of [Keep] steps.
type Formula struct {
	formula.Formula

	readsDestination bool // some input is in that memory, which therefore holds no other value until this step is done
}

func (f Formula) result(s shape) shape {
	s.Format = Real
	if f.Complex() {
		s.Format = Complex
	}
	return s
}

func (Formula) spans(int) bool { return false }

func (f Formula) reads() []int { return f.Inputs() }

func (f Formula) worksInPlace(s shape) bool { return !f.readsDestination && f.result(s).Equals(s) }

func (f Formula) plan(p part, from, to array) []node {
	bound := p.bind(&f, from.Format)
	defer p.Follow(bound.Arrays()...)()
	return []node{p.Formula(bound, ports(from, to), p.axes(from, to))}
}

// bind gives a formula its arrays, but for the value so far and the result. A nil one stays nil.
func (p part) bind(f *Formula, value Format) *solver.Formula {
	if f == nil {
		return nil
	}
	bound := &solver.Formula{Formula: f.Formula, Inputs: map[int]solver.Array{}}
	for _, number := range f.Inputs() {
		bound.Inputs[number] = p.inputs[number]
	}
	bound.Inputs[0] = solver.Array{Shape: shape{Format: value}}
	return bound
}

// Keep is the step that lets later formulas read the value so far, as an input whose number is above [MaxOperands].
// If Dimensions is not nil, they see each dimension d of it as Dimensions[d], as broadcasting may ask after a sum.
type Keep struct {
	Input      int
	Dimensions []int
}

// MaxKept bounds the [Keep] steps of a problem.
const MaxKept = 8

func (Keep) result(s shape) shape { return s }

func (k Keep) spans(d int) bool {
	for own, seen := range k.Dimensions {
		if own != seen && (d == own || d == seen) {
			return true
		}
	}
	return false
}

// plan is for a value that nothing reads. Otherwise the router leaves it where it is, and calls record.
func (Keep) plan(p part, from, to array) []node { return []node{p.copied(from, to)} }

// record gives the value a buffer of its own, since loops move it in another way than the array that it is in.
func (k Keep) record(p part, value array) part {
	kept := solver.Array{Place: p.Alias(value.Place), Shape: value.Shape, Strides: make([]int, len(value.Lens))}
	for d, n := range value.Lens {
		seen := d
		if d < len(k.Dimensions) {
			seen = k.Dimensions[d]
		}
		if n > 1 {
			kept.Strides[seen] = value.Strides[d]
		}
	}
	p.inputs = maps.Clone(p.inputs)
	p.inputs[k.Input] = kept
	return p
}

// mergeFormulas makes one formula of neighbours, and drops those that change nothing.
// A value that is kept only for the formula just after it needs no array.
func mergeFormulas(s steps, from shape) (merged steps) {
	s = slices.Clone(s)
	for i := len(s) - 1; i >= 0; i-- {
		keep, isKeep := s[i].(Keep)
		if !isKeep {
			continue
		}
		s = slices.Concat(s[:i+1], joinFormulas(s[i+1:]))
		next := i + 1
		for next < len(s) && is[Keep](s[next]) {
			next++
		}
		if f, isFormula := lone[Formula](s[next:min(next+1, len(s))]); isFormula && keep.Dimensions == nil {
			value := formula.Input{Complex: s[:i].result(from).Format == Complex}
			s[next] = Formula{Formula: f.Substitute(keep.Input, formula.Of(value))}
		}
		if !slices.Contains(s[i+1:].reads(), keep.Input) {
			s = slices.Delete(s, i, i+1)
		}
	}
	for _, step := range joinFormulas(s) {
		f, isFormula := step.(Formula)
		if !isFormula || !f.isIdentity() || from.Format.IsNarrow() {
			merged = append(merged, step)
		}
		from = step.result(from)
	}
	return merged
}

func (f Formula) isIdentity() bool {
	number, isInput := f.IsInput()
	return isInput && number == 0
}

func joinFormulas(s steps) (joined steps) {
	for _, step := range s {
		second, isFormula := step.(Formula)
		last := len(joined) - 1
		if isFormula && last >= 0 && is[Formula](joined[last]) {
			joined[last] = Formula{Formula: second.Substitute(0, joined[last].(Formula).Formula)}
		} else {
			joined = append(joined, step)
		}
	}
	return joined
}

// noteDestination marks the formulas that read the destination's memory: as an operand, or as a source that was kept.
func (p part) noteDestination(s steps) steps {
	var shared []int
	for i, o := range p.problem.Operands {
		if o.IsDestination {
			shared = append(shared, i+1)
		}
	}
	s = slices.Clone(s)
	mayBeSource := p.problem.InPlace
	for i, step := range s {
		switch step := step.(type) {
		case Keep:
			if mayBeSource {
				shared = append(shared, step.Input)
			}
			continue
		case Formula:
			step.readsDestination = slices.ContainsFunc(shared, step.Reads)
			s[i] = step
		}
		mayBeSource = mayBeSource && is[viewer](step)
	}
	return s
}
