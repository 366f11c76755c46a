package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).transpose)
	register((*emitter).twiddleTranspose)
	register((*emitter).interleave)
}

func (e *emitter) transpose(t solver.Transpose) {
	e.squares(e.newStatement(t.Kind, 1, t.Src.Place, t.SrcStride, t.Dst.Place, t.DstStride), t, t.Len, 0)
}

func (e *emitter) interleave(l solver.Interleave) {
	together, apart, size := kernel.Interleave, kernel.Deinterleave, e.elemBytes
	if l.Reals {
		together, apart, size = kernel.InterleaveReals, kernel.DeinterleaveReals, e.elemBytes/2
	}
	s := e.newStatement(together, l.Channels, l.From, l.Pitch, l.To, l.Channels*size)
	if l.Inverse {
		s = e.newStatement(apart, l.Channels, l.From, l.Channels*size, l.To, l.Pitch)
	}
	e.emit(s, append([]axis{l.Line}, l.Around...)...)
}

// squares runs a statement on each square block of a tile, whose lines it takes in periods.
// The statement's table has the blocks of one period for each vector, and each takes tableBytes.
func (e *emitter) squares(s statement, t solver.Transpose, period, tableBytes int) {
	s.nest.SrcAhead, s.nest.DstAhead = t.Src.Ahead, t.Dst.Ahead
	along, periods := solver.Cover(period, t.Side), over(t.Len/period, period*t.Src.Elem, period*t.Dst.Elem, 0)
	down := parts(along, solver.Overlapped(period, t.Src.Elem, t.Side), solver.Overlapped(period, t.Dst.Elem, t.Side), along.Evenly(tableBytes))
	for _, across := range parts(t.Vectors, t.Src.Vectors, t.Dst.Vectors, t.Vectors.Evenly(along.Count()*tableBytes)) {
		e.emitParts(s.after(across.start, 1), down, periods, across.loop, over(t.Blocks, t.Src.Block, t.Dst.Block, 0))
	}
}

// twiddleTranspose splits w^(jk) as w^(j·Period·a) · w^(j·b), for k = Period·a + b.
// The first factor is taken in the panel, and the second on the way out of it.
func (e *emitter) twiddleTranspose(t solver.TwiddleTranspose) {
	lanes, n, periods := e.lanes, t.N, t.Len/t.Period
	columns, down := solver.Cover(t.Columns, lanes).Count()*lanes, solver.Cover(t.Period, lanes).Count()
	name := fmt.Sprint(n, t.Len, t.Columns, t.Period, t.Signs)
	e.reverseIf(t.Inverse)
	if periods > 1 {
		second := t.Src.Plus(t.Period * t.Src.Elem)
		s := e.newStatement(kernel.MultiplyLanes, 1, second, 0, second, 0)
		s.with.Buffer, s.cursorBytes = t.Column, e.elemBytes
		s.table = e.factorTable(entriesOf("periods "+name, (periods-1)*columns, func(i int) complex128 {
			j, k := e.laneIndex(i%columns/lanes, i%lanes, t.Columns), (i/columns+1)*t.Period
			return signed(rootOfProduct(j, k, n), t.Signs, 0, k)
		}))
		vectors, rows := over(t.Vectors.Count(), e.vectorBytes, e.vectorBytes, e.vectorBytes), over(t.Period, t.Src.Elem, t.Src.Elem, 0)
		e.emit(s, vectors, rows, over(periods-1, t.Period*t.Src.Elem, t.Period*t.Src.Elem, columns*e.elemBytes))
	}
	s := e.newStatement(kernel.TwiddleTranspose, 1, t.Src.Place, t.SrcStride, t.Dst.Place, t.DstStride)
	s.with.Buffer, s.cursorBytes = t.Column, down*e.vectorBytes
	s.table = e.twiddleTable(entriesInRows("matrix "+name, columns/lanes*down, lanes*lanes, func(block int, to []complex128) {
		firstColumn := e.laneIndex(block/down, 0, t.Columns)
		firstRow := e.laneIndex(block%down, 0, t.Period)
		for row := range lanes {
			k := int64(firstRow + row)
			e.writePowers(to[row*lanes:][:lanes], 1, k*int64(firstColumn), k, int64(n))
		}
		giveSigns(to, t.Signs, func(i int) (input, output int) { return firstColumn + i%lanes, firstRow + i/lanes })
	}))
	e.squares(s, t.Transpose, t.Period, lanes*e.vectorBytes)
}
