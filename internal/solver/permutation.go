package solver

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// The pass over the rows that goes with streamed columns. It takes one row at a
// time through all that is done within a row, and puts it where the other side wants it.

// maxSavedBytes bounds the rows that are saved so that workers can share a permutation.
const maxSavedBytes = 1 << 20

// SaveRows is the leaf that prepares an order's segments.
type SaveRows struct{ recipe.Order }

func (SaveRows) String() string { return "save the rows at which segments meet" }

// permuted runs body on each row of a stream's column, of rowBytes in the source, and changes their order on the way.
func (p *Solver) permuted(ps pass, s stream, rowBytes int, body func(pass) []node) node {
	const leastRows = 16 // of a segment
	rows := s.column.Len
	order := recipe.Order{Radices: s.radices, Undo: s.dif, From: recipe.Span{Place: ps.From, Bytes: rowBytes}, Stride: s.column.Src}
	order.Segments = max(2, min(rows/leastRows, maxSavedBytes/2/rowBytes))
	if ps.Output {
		order.Rotation = rows / 2 // which alternates the signs of the columns' output
	}
	return p.Sequence(func() []node {
		pitch := float64(CeilDiv(rowBytes, kernel.LineBytes) * kernel.LineBytes)
		saved, segment := p.Scratch(2*float64(order.Segments)*pitch), p.Cursor()
		order.Saved = saved.Buffer
		return []node{
			p.Leaf(SaveRows{order}, ps.From, saved, rowBytes/p.elemBytes, elementwiseCost, 0),
			p.Loop(Ports{With: segment}, CutInto(1, []axis{{Len: order.Segments, Operand: 1}}), func(int) []node {
				n := &recipe.Permutation{Order: order, To: recipe.Move{Buffer: ps.To.Buffer, Bytes: s.column.Dst}, Segment: segment.Buffer, Spare: p.Scratch(pitch).Buffer}
				ps.From = p.Cursor()
				p.isPrefetched = true
				n.Row = ps.From.Buffer
				n.Body = p.Sequence(func() []node { return body(ps) })
				n.Cost = n.Body.Needs()
				n.Instructions *= float64(rows) / float64(order.Segments)
				return []node{n}
			}),
		}
	})
}

// goesAlone reports whether a row with these axes is about as cheap by itself as with others in its lanes.
func (p *Solver) goesAlone(axes []axis, signs Signs) bool {
	const streamingGain = 8
	if len(axes) > 1 || p.lanes == 1 {
		return true
	}
	n := axes[0].Len
	row, alone := axis{Len: n, Src: p.elemBytes, Dst: p.elemBytes}, p.rowMethods(n, signs)
	return len(alone) > 0 && p.rowFits(n) && alone[0].cost < p.methods(row, []axis{row.Every(n, p.lanes)}, signs)[0].cost+streamingGain
}

// streamedBlock plans a complex transform along some axes, of which the last is streamed and the others make its rows. It may return nil.
func (p *Solver) streamedBlock(ps pass, block, others []axis) node {
	last := len(block) - 1
	row := block[:last]
	if !p.goesAlone(row, ps.Signs) {
		return nil
	}
	s := p.stream(ps.after(last), block[last], row)
	if s.radices == nil {
		return nil
	}
	return p.rowsThenColumns(ps, s, last, s.width*p.elemBytes, others, func(ps pass) []node { return p.transforms(ps, row, nil) })
}

// rowsThenColumns takes each row through body into digit-reversed order, and then streams the columns.
func (p *Solver) rowsThenColumns(ps pass, s stream, rowRank, rowBytes int, others []axis, body func(pass) []node) node {
	return p.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node {
		rows := p.permuted(ps, s, rowBytes, body)
		s.column.Src = s.column.Dst
		return append([]node{rows}, p.streamedColumns(ps.after(rowRank), s)...)
	})
}
