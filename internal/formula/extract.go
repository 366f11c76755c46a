package formula

import "slices"

// Extract takes out the largest parts that accepts wants, and gives the formula that reads them as inputs.
// Each is offered once, before any part of its own, and accepts gives the number of its input.
func (f Formula) Extract(accepts func(part Formula) (input int, ok bool)) Formula {
	var whole, rest builder
	original := whole.include(f)
	places := make([]int, f.Len())
	isPlaced := make([]bool, f.Len())
	var place func(i int)
	place = func(i int) {
		if isPlaced[i] {
			return
		}
		isPlaced[i] = true
		t := f.Terms[i]
		if input, ok := accepts(whole.formula(original[i])); ok {
			places[i] = rest.include(Of(Input{input, t.Complex}))[0]
			return
		}
		for _, arg := range t.args() {
			place(arg)
		}
		places[i] = rest.copy(t, places)
	}
	place(f.Len() - 1)
	return rest.formula(places[f.Len()-1])
}

// Regrouped writes a product with x as x times all of its other factors, which then make one part.
func (f Formula) Regrouped() Formula {
	factor, isProduct := f.Factor()
	if !isProduct {
		return f
	}
	var b builder
	places := b.include(f)
	x := places[slices.IndexFunc(f.Terms, func(t Term) bool { return t.isInput(0) })]
	return b.formula(b.apply(opMultiply, x, b.include(factor)[factor.Len()-1]))
}

// Cost is about the machine instructions for a kernel's 2L elements.
func (p Program) Cost() (cost float64) {
	for _, instruction := range p {
		cost += instruction.Cost
	}
	return cost
}
