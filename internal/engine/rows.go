package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).rowStage)
	register((*emitter).wholeRows)
	register((*emitter).shortRows)
}

func (e *emitter) rowStage(r solver.RowStage) {
	along, others := solver.Cover(r.M, e.lanes), r.Radix-1
	e.reverseIf(r.Inverse)
	kind := map[bool]kernel.Kind{false: kernel.DIFTranspose, true: kernel.PaddedDIFTranspose}[r.Padded]
	s := e.newStatement(kind, r.Radix, r.Src.Place, r.M*r.Src.Elem, r.Dst.Place, r.Dst.Elem)
	s.table = e.twiddleTable(entriesInRows(fmt.Sprint("row ", r.M, r.Radix, r.Signs), along.Count(), others*e.lanes, func(vector int, to []complex128) {
		for lane := range e.lanes {
			j := e.laneIndex(vector, lane, r.M)
			for k := 1; k < r.Radix; k++ {
				to[(k-1)*e.lanes+lane] = signed(rootOfProduct(j, k, r.M*r.Radix), r.Signs, j, k)
			}
		}
	}))
	src, dst := solver.Overlapped(r.M, r.Src.Elem, e.lanes), solver.Overlapped(r.M, r.Dst.Elem, e.lanes)
	e.emitParts(s, parts(along, src, dst, along.Evenly(others*e.vectorBytes)), over(r.Rows, r.Src.Block, r.Dst.Block, 0))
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
	s.table = e.splitTable(fmt.Sprint("whole row ", n, r.Signs), n, func(i int) complex128 {
		j, k := i%lanes, i/lanes+1
		if k == n/lanes { // past the twiddles, the factors of the input
			return signed(1, r.Signs, j, 0)
		}
		return signed(rootOfProduct(j, k, n), r.Signs, 0, k)
	})
	e.emit(s, withoutTable(r.Around)...)
}

func (e *emitter) shortRows(r solver.ShortRows) {
	e.reverseIf(r.Inverse)
	s := e.newStatement(kernel.Rows, r.Len, r.Src.Place, r.Src.Vectors.Step/e.lanes, r.Dst.Place, r.Dst.Vectors.Step/e.lanes)
	if s.nest.SrcAhead = r.Src.Ahead; r.Scaled {
		s.scaled = e.kernels.Find(kernel.ScaledRows, r.Len)
	}
	e.emit(s, over(r.Vectors.Whole, r.Src.Vectors.Step, r.Dst.Vectors.Step, 0), over(r.Blocks, r.Src.Block, r.Dst.Block, 0))
}
