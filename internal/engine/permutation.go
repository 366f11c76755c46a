package engine

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// Rows are permuted in place by following each cycle: its first row is set aside,
// each row is made from the one that belongs in its place, and the last from
// the one set aside. A cycle that crosses segments is cut there, and the first row
// of each piece is saved before any segment starts.

// A rowMove makes row to from another, which if negative is the spare row or a saved one.
type rowMove struct{ from, to int32 }

const (
	spareRow      = -1 // as a move's to, it sets a row aside
	firstSavedRow = -2 // and downwards
	noRow         = -1
)

// An orderTable holds where each segment's moves start and the last one's end, the rows to save, and the moves.
func (c *compiler) orderTable(o recipe.Order) *table {
	rows := solver.Product(o.Radices)
	return c.indexTable(fmt.Sprint("order ", o.Radices, o.Undo, o.Rotation, o.Segments), 3*o.Segments+1+2*(rows+rows/2), func(words []int32) {
		starts, saved, moves := splitOrder(o, unsafe.Pointer(&words[0]))
		fillOrder(o, starts, saved, moves[:0])
	})
}

func splitOrder(o recipe.Order, data unsafe.Pointer) (starts, saved []int32, moves []rowMove) {
	rows := solver.Product(o.Radices)
	movesAt := 3*o.Segments + 1
	words := unsafe.Slice((*int32)(data), movesAt+1)
	starts = words[:o.Segments+1]
	saved = words[o.Segments+1 : movesAt]
	moves = unsafe.Slice((*rowMove)(unsafe.Pointer(&words[movesAt])), rows+rows/2)
	return starts, saved, moves
}

// sourceRow gives the row that belongs at a place.
func sourceRow(o recipe.Order, place int) (row int) {
	for i := range o.Radices {
		radix := o.Radices[i]
		if o.Undo {
			radix = o.Radices[len(o.Radices)-1-i]
		}
		row = row*radix + place%radix
		place /= radix
	}
	return (row + o.Rotation) % solver.Product(o.Radices)
}

// markCycle marks the rows of a cycle as seen, and counts those that were not.
func markCycle(o recipe.Order, first int, seen []bool) (length int) {
	for row := first; !seen[row]; row = sourceRow(o, row) {
		seen[row] = true
		length++
	}
	return length
}

// fillOrder gives each segment two slots for saved rows: one for the row at which it takes
// over a cycle, and one for the first row of a cycle that it starts and does not finish.
func fillOrder(o recipe.Order, starts, saved []int32, moves []rowMove) {
	rows := solver.Product(o.Radices)
	perSegment := (rows + o.Segments - 1) / o.Segments
	seen := make([]bool, rows)
	done := 0
	for i := range saved {
		saved[i] = noRow
	}
	save := func(slot, row int) int32 {
		saved[slot] = int32(row)
		return int32(firstSavedRow - slot)
	}
	for first := range rows {
		length := markCycle(o, first, seen)
		closing := int32(first) // what the cycle's last row is made from
		leavesSegment := length > perSegment-done%perSegment
		if leavesSegment {
			closing = save(2*(done/perSegment)+1, first)
		} else if length > 1 {
			moves = append(moves, rowMove{int32(first), spareRow})
			closing = spareRow
		}
		row := first
		for i := range length {
			next := sourceRow(o, row)
			move := rowMove{int32(next), int32(row)}
			done++
			if i == length-1 {
				move.from = closing
			} else if done%perSegment == 0 {
				move.from = save(2*(done/perSegment), next)
			}
			moves = append(moves, move)
			starts[(done+perSegment-1)/perSegment] = int32(len(moves))
			row = next
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] = max(starts[i], starts[i-1]) // a segment that no row is left for
	}
}

func init() { register((*emitter).saveRows) }

func (e *emitter) saveRows(leaf solver.SaveRows) {
	order := e.orderTable(leaf.Order)
	e.emit(goStatement(leaf.From.Place, place{Buffer: leaf.Saved}, func(dst, src unsafe.Pointer) {
		_, saved, _ := splitOrder(leaf.Order, order.data[0])
		for slot, row := range saved {
			if row != noRow {
				copyRow(unsafe.Add(dst, slot*savedPitch(leaf.Order)), unsafe.Add(src, int(row)*leaf.Stride), leaf.From.Bytes)
			}
		}
	}))
}

func savedPitch(o recipe.Order) int {
	return (o.From.Bytes + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1)
}

func copyRow(dst, src unsafe.Pointer, bytes int) {
	strided.Copy(dst, src, []axis{over(bytes, 1, 1, 0)}, 1)
}

type permutation struct {
	*recipe.Permutation
	order *table
	body  node
}

func (p *permutation) visit(times float64, see func(*statement, float64)) {
	rows := float64(solver.Product(p.Radices)) / float64(p.Segments)
	p.body.visit(times*rows, see)
}

func (p *permutation) run(f *frame, workers int) {
	starts, _, moves := splitOrder(p.Order, p.order.data[0])
	segment := f.offsets[p.Segment]
	to := f.offsets[p.To.Buffer]
	moves = moves[starts[segment]:starts[segment+1]]
	written := recipe.Span{Place: place{Buffer: p.To.Buffer}, Bytes: p.From.Bytes}
	inPlace := f.at(written.Place, 0) == f.at(p.From.Place, 0) // then each row is written just after it was read
	streams := f.streams.count
	for i, m := range moves {
		row := f.at(place{Buffer: p.Spare}, 0)
		if m.from >= 0 {
			row = f.at(p.From.Place, int(m.from)*p.Stride)
		} else if m.from != spareRow {
			row = f.at(place{Buffer: p.Saved}, int(firstSavedRow-m.from)*savedPitch(p.Order))
		}
		if m.to == spareRow {
			copyRow(f.at(place{Buffer: p.Spare}, 0), row, p.From.Bytes)
			continue
		}
		if i+1 < len(moves) && moves[i+1].from >= 0 {
			f.prefetch(&p.From, int(moves[i+1].from)*p.Stride)
			if !inPlace && moves[i+1].to >= 0 {
				f.prefetch(&written, int(moves[i+1].to)*p.To.Bytes)
			}
		}
		f.bases[p.Row] = row
		f.offsets[p.To.Buffer] = to + int(m.to)*p.To.Bytes
		p.body.run(f, workers)
		f.offsets[p.To.Buffer] = to
		f.streams.keep(streams)
	}
	f.bases[p.Row] = nil // lets go of the caller's memory
}
