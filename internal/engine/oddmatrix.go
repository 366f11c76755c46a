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
	s := solver.Sweep(leaf)
	reversing := e.kernels.Find(kernel.ReflectReversed, 1)
	reversesRows := s.Line.Src == -e.elemBytes && s.Line.Dst == e.elemBytes && s.Line.Len >= e.lanes
	if reversesRows && reversing != nil {
		s.From = s.From.Plus((e.lanes - 1) * s.Line.Src) // a vector starts at the element that comes last
		e.coverRows(reversing, e.lanes, s)
		return
	}
	w := e.newSweep(kernel.Reflect, s)
	w.keepsSource = true
	e.sweep(w)
}
