package engine

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).rowStage)
	register((*emitter).rowEnd)
	register((*emitter).wholeRows)
	register((*emitter).shortRows)
}

func (e *emitter) rowStage(r solver.RowStage) {
	e.reverseIf(r.Inverse)
	kind := kernel.DIFTranspose
	if r.Padded {
		kind = kernel.PaddedDIFTranspose
	}
	along, others := solver.Cover(r.Run, e.lanes), r.Radix-1
	perVector := others * e.splitBytes()
	perRun := along.Count() * perVector

	s := e.newStatement(kind, r.Radix, r.From, r.Stride, r.To, r.Pitch)
	if r.Run < r.M {
		s.with.Buffer, s.cursorBytes = r.With.Buffer, perRun
	}
	name, runs := fmt.Sprint("row ", r.Run, r.Tail, r.Deferred), r.M/r.Deferred/r.Run
	s.table = e.splitTable(e.laneEntries(name, runs*along.Count(), r.Radix, r.M*r.Radix, r.Signs, func(vector int) int {
		kept := e.vectorStart(vector, r.Run)
		return kept%r.Tail + kept/r.Tail*r.Tail*r.Deferred
	}))

	around := slices.Clone(r.Around)
	for i := range around {
		around[i].Operand *= perRun
	}
	src, dst := solver.Overlapped(r.Run, e.elemBytes, e.lanes), solver.Overlapped(r.Run, r.Pitch, e.lanes)
	e.emitParts(s, parts(along, src, dst, along.Evenly(perVector)), around...)
}

func (e *emitter) rowEnd(r solver.RowEnd) {
	e.reverseIf(r.Inverse)
	along := solver.Cover(r.M, e.lanes)
	s := e.newStatement(kernel.TransposeDIT, r.Radix, r.From, r.Pitch, r.To, r.M*e.elemBytes)
	s.table = e.splitTable(e.joiningEntries(r.M, 1, r.Radix))
	src, dst := solver.Overlapped(r.M, r.Pitch, e.lanes), solver.Overlapped(r.M, e.elemBytes, e.lanes)
	e.emitParts(s, parts(along, src, dst, along.Evenly((r.Radix-1)*e.splitBytes())), r.Rows)
}

func (e *emitter) wholeRows(r solver.WholeRows) {
	n, lanes := r.Line.Len, e.lanes
	e.reverseIf(r.Inverse)
	s := e.newStatement(kernel.WholeRow, n/lanes, r.From, 0, r.To, 0)
	if r.Input {
		s.kernel = e.kernels.Find(kernel.ScaledWholeRow, n/lanes)
	}
	if r.Scaled {
		s.scaled = e.kernels.Find(kernel.ScaledWholeRow, n/lanes)
	}
	if r.Padded {
		s.kernel = e.kernels.Find(kernel.PaddedWholeRow, n/lanes)
		s.scaled = s.kernel
	}
	s.table = e.splitTable(entriesOf(fmt.Sprint("whole row ", n, r.Signs), n, func(i int) complex128 {
		j, k := i%lanes, i/lanes+1
		if k == n/lanes { // past the twiddles, the factors of the input
			return signed(1, r.Signs, j, 0)
		}
		return signed(rootOfProduct(j, k, n), r.Signs, 0, k)
	}))
	e.emit(s, withoutTable(r.Around)...)
}

func (e *emitter) shortRows(r solver.ShortRows) {
	e.reverseIf(r.Inverse)
	s := e.newStatement(kernel.Rows, r.Len, r.Src.Place, r.Src.Vectors.Step/e.lanes, r.Dst.Place, r.Dst.Vectors.Step/e.lanes)
	s.nest.SrcAhead = r.Src.Ahead
	if r.Scaled {
		s.scaled = e.kernels.Find(kernel.ScaledRows, r.Len)
	}
	e.emit(s, over(r.Vectors.Whole, r.Src.Vectors.Step, r.Dst.Vectors.Step, 0), over(r.Blocks, r.Src.Block, r.Dst.Block, 0))
}
