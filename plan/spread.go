package plan

import "slices"

// Spread is the step that repeats a dimension of length 1, to broadcast it against a formula's other inputs.
type Spread struct{ Dimension, Len int }

func (r Spread) spans(d int) bool { return d == r.Dimension }

func (r Spread) result(s shape) shape { return s.With(r.Dimension, r.Len) }

func (Spread) repeats() {}

func (r Spread) view(a array) (array, bool) {
	a.Shape = r.result(a.Shape)
	a.Strides = slices.Clone(a.Strides)
	a.Strides[r.Dimension] = 0
	return a, true
}

func (r Spread) plan(p part, from, to array) []node {
	repeated, _ := r.view(from)
	return []node{p.copied(repeated, to)}
}
