package engine

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).twiddleHalfRows)
	register((*emitter).mirrorImages)
}

func (e *emitter) twiddleHalfRows(t solver.TwiddleHalfRows) {
	m, n := t.Columns, int64(t.Rows)*int64(t.Columns)
	write := func(row int, to []complex128) {
		for first := row * usualRow; len(to) > 0; {
			k, j := int64(first/m+1), first%m
			count := min(len(to), m-j)
			e.writePowers(to[:count], 1, k*int64(j), k, n)
			to, first = to[count:], first+count
		}
	}
	e.reverseIf(t.Inverse)
	w := e.newSweep(kernel.Multiply, t.Sweep)
	w.table = e.factorTable(entries{name: fmt.Sprint("half rows ", t.OddMatrix), n: (t.HalfRows() - 1) * m, width: usualRow, write: write})
	w.line.Operand = e.elemBytes
	w.around = slices.Clone(w.around)
	w.around[0].Operand = m * e.elemBytes
	e.sweep(w)
}

func (e *emitter) mirrorImages(leaf solver.Mirror) {
	w := e.newSweep(kernel.Mirror, solver.Sweep(leaf))
	w.keepsSource = true
	if w.line.Src < 0 {
		w.statement = w.after(w.line, w.line.Len-1)
		w.line = w.line.Every(-1, w.line.Len)
	}
	reversesRows := w.line.Src == e.elemBytes && w.line.Dst == -e.elemBytes && w.line.Len >= e.lanes
	if !reversesRows || e.lanes == 1 {
		e.sweep(w)
		return
	}
	w.dst = w.dst.Plus((e.lanes - 1) * w.line.Dst) // a vector starts at the image of its last lane
	reversing := e.kernels.Find(kernel.MirrorLanes, 1)
	rest := e.sweepVectors(reversing, 1, w)
	if rest.line.Len > 0 {
		e.sweepVectors(reversing, 1, w.part(w.line.Len-e.lanes, e.lanes))
	}
}
