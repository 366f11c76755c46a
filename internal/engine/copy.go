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
	if c.Size == e.elemBytes {
		e.sweep(e.newSweep(kernel.Plain, c.Sweep))
		return
	}
	axes := slices.Concat([]axis{c.Line}, c.Around)
	e.emit(freestandingStatement(c.From, c.To, func(dst, src unsafe.Pointer) { strided.Copy(dst, src, axes, c.Size) }))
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
