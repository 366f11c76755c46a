package plan

import (
	"maps"
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// Sum is the step that adds along a dimension. The order of its terms does not depend on the workers.
type Sum struct{ Dimension int }

func (m Sum) spans(d int) bool { return d == m.Dimension }

func (m Sum) result(s shape) shape { return s.With(m.Dimension, 1) }

func (m Sum) gathers() int { return m.Dimension }

func (m Sum) plan(p part, from, to array) []node { return m.planAfter(p, nil, from, to) }

// planAfter takes each term through some steps, and adds it while it is in cache.
func (m Sum) planAfter(p part, before steps, from, to array) []node {
	const (
		longSum = 256 // terms, from which adding in order loses digits
		parts   = 32
	)
	d, n := m.Dimension, from.Lens[m.Dimension]
	isCachedRow := len(before) == 0 && p.isRow(from, d) && float64(n*p.SizeOf(from.Format)) <= p.idealBytes()
	partsStayInCache := parts*p.bytes(to.Shape) <= float64(2*p.L2())
	if n > longSum && partsStayInCache && !isCachedRow {
		return m.inParts(p, before, solver.CeilDiv(n, parts), from, to)
	}
	total, _ := Spread{d, n}.view(to)
	return []node{p.cleared(to), p.inChunks(append(slices.Clone(before), accumulate{d}), from, total)}
}

func (p part) isRow(a array, d int) bool { return a.Strides[d] == p.SizeOf(a.Format) }

// inParts adds that many terms at a time, and then those sums. That loses fewer digits, and workers can share it.
func (m Sum) inParts(p part, before steps, terms int, from, to array) []node {
	d, n := m.Dimension, from.Lens[m.Dimension]
	whole, parts := n/terms, solver.CeilDiv(n, terms)
	strides, bytes := p.layOut(to.Shape)
	strides[d] = solver.SpreadPitch(int(bytes))
	sums := array{Array: solver.Array{Place: p.Scratch(float64(parts * strides[d])), Shape: to.Shape, Strides: strides}}

	defer p.follow(before)()
	along := p.axes(from, sums)[d].Every(terms, whole)
	along.Dst = strides[d]
	nodes := []node{p.Loop(ports(from, sums), solver.CutInto(1, []strided.Axis{along}), func(int) []node {
		return m.planAfter(p, before, from.narrowed(d, 0, terms), sums)
	})}
	if done := whole * terms; done < n {
		nodes = append(nodes, p.Sequence(func() []node {
			return m.planAfter(p.from(d, done), before, from.narrowed(d, done, n-done), sums.narrowed(d, whole, 1))
		}))
	}
	return append(nodes, m.plan(p, sums.narrowed(d, 0, parts), to)...)
}

// from has the inputs start at a place along a dimension.
func (p part) from(d, first int) part {
	p.inputs = maps.Clone(p.inputs)
	for number, a := range p.inputs {
		a.Place = a.Plus(first * a.Strides[d])
		p.inputs[number] = a
	}
	return p
}

// accumulate is the step that adds to its result, whose stride is 0 along the dimension of a sum.
type accumulate struct{ dimension int }

func (accumulate) result(s shape) shape { return s }

func (accumulate) spans(int) bool { return false }

// plan first folds a row of terms in half, again and again, until too few are left for vectors.
func (a accumulate) plan(p part, from, to array) (nodes []node) {
	d := a.dimension
	vector := 2 * p.Lanes() * p.SizeOf(Real) / p.SizeOf(from.Format)
	var halves array
	for p.isRow(from, d) && from.Lens[d] >= 2*vector {
		n := from.Lens[d]
		half := n / 2 / vector * vector
		if halves.Strides == nil {
			halves = p.withRowsAlong(d).inScratch(from.With(d, half))
		}
		halves = halves.narrowed(d, 0, half)
		if n > 2*half {
			nodes = append(nodes, p.added(from.narrowed(d, 2*half, n-2*half), to, to))
		}
		nodes = append(nodes, p.added(from.narrowed(d, 0, half), from.narrowed(d, half, half), halves))
		from = halves
	}
	return append(nodes, p.added(from, to, to))
}

func (p part) withRowsAlong(d int) part {
	p.order = slices.Insert(slices.DeleteFunc(slices.Clone(p.order), func(other int) bool { return other == d }), 0, d)
	return p
}

// added has the lengths of the first array.
func (p part) added(first, second, sum array) node {
	defer p.Follow()()
	axes := p.axes(first, sum)
	for d, stride := range second.Strides {
		axes[d].Operand = stride
	}
	parts := p.partsOf(first.Format)
	parts.Operand = parts.Src
	return p.Add(solver.Ports{From: first.Place, To: sum.Place, With: second.Place}, append(axes, parts))
}
