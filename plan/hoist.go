package plan

import (
	"maps"
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/solver"
)

// A part of a formula that reads only operands is the same for every item that they are broadcast over,
// as is the exponential in x * exp(-1j * dt * k**2). It is computed once for the call, into scratch.

const (
	leastHoistedCost = 20      // instructions for two vectors; less is as quick as reading the result
	leastRepeats     = 4       // of each element, to repay a sweep of its own
	maxHoistedBytes  = 8 << 20 // of all parts together
	maxHoisted       = 6       // parts, of which each takes a buffer

	// longFormula bounds the terms that are searched, which takes the square of their number.
	longFormula = 200
)

// A hoister has the parts so far, as further inputs, and the nodes that compute them.
type hoister struct {
	part
	nodes []node
	parts int
	taken float64 // bytes
}

// hoist gives steps that read such parts as inputs, a planner that has those, and the nodes that must run first.
func (p part) hoist(s steps, from shape) (steps, part, []node) {
	h := &hoister{part: p}
	h.inputs = maps.Clone(p.inputs)
	h.fillNumbers(s)
	s = slices.Clone(s)
	for i, shape := range s.shapes(from)[:len(s)] {
		f, isFormula := s[i].(Formula)
		if !isFormula || f.Len() > longFormula {
			continue
		}
		if factor, isProduct := f.Factor(); isProduct && h.repays(factor, shape) {
			f.Formula = f.Regrouped()
		}
		f.Formula = f.Extract(func(part formula.Formula) (int, bool) {
			if !h.repays(part, shape) {
				return 0, false
			}
			return h.compute(part, h.shapeOf(part, shape)), true
		})
		s[i] = f
	}
	return s, h.part, h.nodes
}

// fillNumbers repeats each operand that is one number into a whole vector, which spares every block of a formula that work.
func (h *hoister) fillNumbers(s steps) {
	formulas := slices.DeleteFunc(slices.Clone(s), func(step Step) bool { return !is[Formula](step) })
	var numbers []int
	for _, number := range formulas.reads() {
		a, isOperand := h.inputs[number]
		if isOperand && !slices.ContainsFunc(a.Strides, func(stride int) bool { return stride != 0 }) {
			numbers = append(numbers, number)
		}
	}
	if numbers == nil {
		return
	}
	at := h.Scratch(float64(len(numbers) * h.FilledBytes()))
	for i, number := range numbers {
		filled, fill := h.Fill(h.inputs[number], at.Plus(i*h.FilledBytes()))
		h.inputs[number] = filled
		h.nodes = append(h.nodes, fill)
	}
}

// shapeOf gives that of a part's values, in a formula on an array of some shape.
func (h *hoister) shapeOf(part formula.Formula, of shape) shape {
	s := Formula{Formula: part}.result(of)
	for d := range s.Lens {
		if !slices.ContainsFunc(part.Inputs(), func(number int) bool { return h.inputs[number].Strides[d] != 0 }) {
			s = s.With(d, 1)
		}
	}
	return s
}

func (h *hoister) repays(part formula.Formula, of shape) bool {
	isOperand := func(number int) bool { return 1 <= number && number <= MaxOperands }
	if h.parts == maxHoisted || slices.ContainsFunc(part.Inputs(), func(number int) bool { return !isOperand(number) }) {
		return false
	}
	s := h.shapeOf(part, of)
	elements := solver.Product(s.Lens)
	isRepeated := elements > 1 && solver.Product(of.Lens)/elements >= leastRepeats
	return isRepeated && h.taken+h.bytes(s) <= maxHoistedBytes && part.Program().Cost() >= leastHoistedCost
}

// compute plans a part, and gives the number of its input.
func (h *hoister) compute(part formula.Formula, s shape) (input int) {
	values := h.inScratch(s)
	for d, n := range s.Lens {
		if n == 1 {
			values.Strides[d] = 0
		}
	}
	h.nodes = append(h.nodes, h.Sequence(func() []node { return Formula{Formula: part}.plan(h.part, values, values) }))
	h.parts++
	h.taken += h.bytes(s)
	input = MaxOperands + MaxKept + h.parts
	h.inputs[input] = values.Array
	return input
}
