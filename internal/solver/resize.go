package solver

import (
	"fmt"
	"slices"
)

// The links that only move elements.

// Resize is the link that takes a dimension From one length To another. It keeps some pieces, and fills the rest with zeros.
type Resize struct {
	Dimension, From, To int
	Kept                []Piece // in rising order
}

// A Piece is Len neighbours, and the index of the first on each side.
type Piece struct{ Len, From, To int }

func (r Resize) String() string { return fmt.Sprint("resize ", r.Dimension, r.From, r.To, r.Kept) }

func (r Resize) spans(d int) bool { return d == r.Dimension }

func (r Resize) result(s shape) shape { return s.with(r.Dimension, r.To) }

func (r Resize) plan(s slab, from, to array) (nodes []node) {
	done := 0
	for _, piece := range append(slices.Clone(r.Kept), Piece{To: r.To}) {
		if piece.To > done {
			nodes = append(nodes, s.cleared(to.part(r.Dimension, done, piece.To-done)))
		}
		if done = piece.To + piece.Len; piece.Len > 0 {
			nodes = append(nodes, s.copied(from.part(r.Dimension, piece.From, piece.Len), to.part(r.Dimension, piece.To, piece.Len)))
		}
	}
	return nodes
}

func (a array) part(d, first, count int) array {
	a.place, a.shape = a.Plus(first*a.strides[d]), a.with(d, count)
	return a
}

// Spread is the link that repeats a dimension of length 1, to broadcast it against an operand.
type Spread struct{ Dimension, Len int }

func (r Spread) String() string { return fmt.Sprint("spread ", r.Dimension, r.Len) }

func (r Spread) spans(d int) bool { return d == r.Dimension }

func (r Spread) result(s shape) shape { return s.with(r.Dimension, r.Len) }

func (r Spread) plan(s slab, from, to array) []node {
	return []node{s.copied(spreadView(from, r.Dimension, r.Len), to)}
}

func spreadView(a array, d, n int) array {
	a.shape, a.strides = a.with(d, n), slices.Clone(a.strides)
	a.strides[d] = 0
	return a
}

// viewOf gives the result of a run that need not move anything.
func viewOf(run Linked, a array) (array, bool) {
	for _, link := range run {
		if r, ok := link.(Resize); ok && r.Kept[0].Len == r.To {
			a = a.part(r.Dimension, r.Kept[0].From, r.To)
		} else if r, ok := link.(Spread); ok {
			a = spreadView(a, r.Dimension, r.Len)
		} else {
			return a, false
		}
	}
	return a, true
}

// Deliver is the link that copies the result, so that no other writes the destination. A chain that runs in place
// and moves elements ends with it. It spans the Dimensions along which the source and the destination differ.
type Deliver struct {
	sameShape
	Dimensions []int
}

func (l Deliver) String() string { return fmt.Sprint("deliver ", l.Dimensions) }

func (l Deliver) spans(d int) bool { return slices.Contains(l.Dimensions, d) }

func (Deliver) plan(s slab, from, to array) []node { return []node{s.copied(from, to)} }
