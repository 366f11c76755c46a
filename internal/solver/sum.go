package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// Sum is the link that adds along a dimension. The order of its terms follows from the shape alone.
type Sum struct{ Dimension int }

func (m Sum) String() string { return fmt.Sprint("sum ", m.Dimension) }

func (m Sum) spans(d int) bool { return d == m.Dimension }

func (m Sum) result(s shape) shape { return s.with(m.Dimension, 1) }

func (m Sum) plan(s slab, from, to array) []node { return s.summed(nil, m.Dimension, from, to) }

// summed takes each term through some links, and adds it while it is in cache.
func (s slab) summed(links Linked, d int, from, to array) []node {
	const (
		longSum = 256
		parts   = 32
	)
	if n := from.lens[d]; n > longSum && parts*s.bytes(to.shape) <= float64(2*s.l2) {
		return s.summedInParts(links, d, ceilDiv(n, parts), from, to)
	}
	return append([]node{s.cleared(to)}, s.plan(append(slices.Clone(links), accumulate{}), from, spreadView(to, d, from.lens[d]))...)
}

// summedInParts adds that many terms at a time, and then those sums. That loses fewer digits, and workers can share it.
func (s slab) summedInParts(links Linked, d, terms int, from, to array) (nodes []node) {
	n := from.lens[d]
	strides, bytes := s.layOut(to.shape)
	strides[d] = spreadPitch(int(bytes))
	parts := ceilDiv(n, terms)
	sums := array{place: s.Scratch(float64(parts * strides[d])), shape: to.shape, strides: strides}

	whole := CutInto(1, []axis{{Len: n / terms, Src: terms * from.strides[d], Dst: strides[d]}})
	from.shape = from.with(d, terms)
	nodes = append(nodes, s.loopAlong(links, Ports{From: from.place, To: sums.place}, whole, d, terms, func(int) []node { return s.summed(links, d, from, sums) }))
	if done := n / terms * terms; done < n {
		rest, last := s, sums
		rest.start = slices.Clone(s.start)
		rest.start[d] += done
		from.place, from.shape, last.place = from.Plus(done*from.strides[d]), from.with(d, n-done), sums.Plus(n/terms*strides[d])
		nodes = append(nodes, s.Sequence(func() []node { return rest.summed(links, d, from, last) }))
	}
	sums.shape = sums.with(d, parts)
	return append(nodes, s.summed(nil, d, sums, to)...)
}

// accumulate is the link that adds to its result, whose stride is 0 along the sum.
type accumulate struct{ sameShape }

func (accumulate) String() string { return "accumulate" }

func (accumulate) spans(int) bool { return false }

func (accumulate) plan(s slab, from, to array) []node {
	parts := s.partsOf(from.format)
	from.format, to.format = Real, Real
	return []node{s.mapped(kernel.RealSum, from, to, to, parts)}
}
