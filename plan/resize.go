package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// Resize is the step that takes a dimension From one length To another. It keeps some pieces, and fills the rest with zeros.
type Resize struct {
	Dimension, From, To int
	Kept                []Piece // in rising order
}

// A Piece is Len neighbours, and the index of the first on each side.
type Piece struct{ Len, From, To int }

func (r Resize) spans(d int) bool { return d == r.Dimension }

func (r Resize) result(s shape) shape { return s.With(r.Dimension, r.To) }

// padsEnd reports whether all that it does is add zeros at the end.
func (r Resize) padsEnd() bool { return slices.Equal(r.Kept, []Piece{{Len: r.From}}) }

// view crops to one piece.
func (r Resize) view(a array) (array, bool) {
	return a.narrowed(r.Dimension, r.Kept[0].From, r.To), r.Kept[0].Len == r.To
}

func (r Resize) plan(p part, from, to array) (nodes []node) {
	d, done := r.Dimension, 0
	clearsAll := r.clearsAll(p, from, to)
	if clearsAll {
		nodes = append(nodes, p.cleared(to))
	}
	for _, piece := range append(slices.Clone(r.Kept), Piece{To: r.To}) {
		if piece.To > done && !clearsAll {
			nodes = append(nodes, p.cleared(to.narrowed(d, done, piece.To-done)))
		}
		isThere := from.Place == to.Place && piece.From == piece.To
		if piece.Len > 0 && !isThere {
			nodes = append(nodes, p.copied(from.narrowed(d, piece.From, piece.Len), to.narrowed(d, piece.To, piece.Len)))
		}
		done = piece.To + piece.Len
	}
	return nodes
}

// clearsAll reports whether the zeros lie in such short runs that it is quicker to clear all of some scratch first.
func (r Resize) clearsAll(p part, from, to array) bool {
	const shortLine = 256 // bytes
	isOtherScratch := to.Buffer >= recipe.FirstScratch && to.Buffer != from.Buffer
	return isOtherScratch && r.To > r.From && r.To*abs(to.Strides[r.Dimension]) < shortLine && p.bytes(to.Shape) <= 2*p.idealBytes()
}

func onlyPadsEnd(run steps) bool {
	r, isResize := lone[Resize](run)
	return isResize && r.padsEnd()
}

// roomFor gives the shape to lay out scratch for. It is larger than an array's own if the runs
// that follow work on it in place and then pad it, unless they pad it into their last array.
func roomFor(s shape, runs []steps, prefersLast bool) shape {
	next := slices.IndexFunc(runs, func(run steps) bool { return !run.worksInPlace(s) })
	if next < 0 || !onlyPadsEnd(runs[next]) {
		return s
	}
	padded, rest := runs[next].result(s), steps(slices.Concat(runs[next+1:]...))
	if len(rest) == 0 || prefersLast && rest.worksInPlace(padded) {
		return s
	}
	return padded
}
