package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).fold) }

func (e *emitter) fold(f solver.Fold) {
	const r = solver.FoldRadix
	rows, panel := f.Rows, f.Panel
	twiddleBytes := (r - 1) * e.elemBytes
	e.reverseIf(f.Inverse)
	s := e.newStatement(kernel.DIF, r, rows.Place, rows.Elem, panel.Place, panel.Elem)
	s.table = e.twiddles(f.Height/r, r, solver.Signs{})
	s.with.Buffer = f.Group
	s.cursorBytes = r * twiddleBytes
	e.emitParts(s, parts(f.Vectors, rows.Vectors, panel.Vectors, noTable), over(r, rows.Block, panel.Block, twiddleBytes))
	copyBack := e.newStatement(kernel.Plain, 1, panel.Place, 0, rows.Place, 0)
	e.emitParts(copyBack, parts(f.Vectors, panel.Vectors, rows.Vectors, noTable),
		over(r, panel.Block, rows.Elem, 0), over(r, panel.Elem, rows.Block, 0))
}
