package engine

import (
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

func init() {
	register((*emitter).copy)
	register((*emitter).transposingCopy)
}

func (e *emitter) copy(c solver.Copy) {
	switch reverser := e.reverserFor(c); {
	case reverser != nil:
		each := e.vectorBytes / c.Size
		c.From = c.From.Plus((each - 1) * c.Line.Src) // a vector starts at the element that comes last
		e.coverRows(reverser, each, c.Sweep)
	case c.Line.Src == c.Size && e.isShortRow(c.Line, c.Size):
		e.coverShortRows(kernel.Plain, c.Sweep, c.Size)
	case c.Size == e.elemBytes:
		e.sweep(e.newSweep(kernel.Plain, c.Sweep))
	default:
		axes := slices.Concat([]axis{c.Line}, c.Around)
		e.emit(freestandingStatement(c.From, c.To, func(dst, src unsafe.Pointer) { strided.Copy(dst, src, axes, c.Size) }))
	}
}

// reverserFor gives nil unless a copy turns its rows round, and a kernel can do that.
func (e *emitter) reverserFor(c solver.Copy) *kernel.Kernel {
	switch {
	case c.Line.Src != -c.Size || c.Line.Dst != c.Size || c.Line.Len*c.Size < e.vectorBytes:
		return nil
	case c.Size == e.elemBytes:
		return e.kernels.Find(kernel.Reverse, 1)
	case c.Size == e.elemBytes/2:
		return e.kernels.Find(kernel.ReverseReals, 1)
	}
	return nil
}

// isShortRow reports whether a line of reals or complex numbers is contiguous in the destination,
// holds a complex number, and costs less than a call of copy or clear.
func (e *emitter) isShortRow(line axis, size int) bool {
	const shortRow = 32 // vectors
	holdsNumbers := size == e.elemBytes || size == e.elemBytes/2
	return holdsNumbers && line.Dst == size && line.Len >= e.elemBytes/size && line.Len <= shortRow*e.vectorBytes/size
}

// coverShortRows runs a kind that only moves bits: on vectors if a row holds one, or else on complex numbers.
func (e *emitter) coverShortRows(kind kernel.Kind, s solver.Sweep, size int) {
	set := e.kernels
	if s.Line.Len*size < e.vectorBytes {
		set = e.portable
	}
	e.coverRows(set.Find(kind, 1), set.VectorBytes()/size, s)
}

// coverRows runs a kernel that takes each elements at a time. It ends a ragged row with some that it has done already.
func (e *emitter) coverRows(k *kernel.Kernel, each int, s solver.Sweep) {
	if strided.Volume(s.Around) == 0 {
		return
	}
	n := s.Line.Len
	row := parts(solver.Cover(n, each), solver.Overlapped(n, s.Line.Src, each), solver.Overlapped(n, s.Line.Dst, each), noTable)
	e.emitParts(statement{kernel: k, src: s.From, dst: s.To}, row, withoutTable(s.Around)...)
}

// transposingCopy ends a ragged side with a block that overlaps the one before.
func (e *emitter) transposingCopy(c solver.TransposingCopy) {
	blocksAlong := func(a axis) []part {
		return parts(solver.Cover(a.Len, c.Side), solver.Overlapped(a.Len, a.Src, c.Side), solver.Overlapped(a.Len, a.Dst, c.Side), noTable)
	}
	s := e.newStatement(c.Kind, 1, c.From, c.Line.Src, c.To, c.Column.Dst)
	for _, down := range blocksAlong(c.Column) {
		e.emitParts(s.after(down.start, 1), blocksAlong(c.Line), slices.Concat([]axis{down.loop}, c.Around)...)
	}
}
