package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).halveColumns)
	register((*emitter).unfold)
}

// halveColumns has twiddles that also finish the separation of two columns: by 1/2 and 1/2i, or going back by 1 and i.
func (e *emitter) halveColumns(r solver.HalveColumns) {
	realBytes, reals, twiddles := e.elemBytes/2, 2*e.lanes, r.Radix+1
	along := solver.Cover(r.M, reals)
	src, dst := solver.Overlapped(r.M, realBytes, reals), solver.Overlapped(r.M, r.Pitch, reals)
	s := e.newStatement(kernel.HalveColumns, r.Radix, r.From, r.M*realBytes, r.To, r.Pitch)
	factors := [2]complex128{0.5, -0.5i}
	if r.Inverse {
		e.reverseIf(true)
		src, dst = dst, src
		s = e.newStatement(kernel.UnhalveColumns, r.Radix, r.From, r.Pitch, r.To, r.M*realBytes)
		factors = [2]complex128{1, -1i}
	}
	name := fmt.Sprint("odd row ", r.M, r.Radix, r.Inverse)
	s.table = e.splitTable(entriesInRows(name, along.Count(), twiddles*e.lanes, func(vector int, to []complex128) {
		start := min(vector*reals, r.M-reals)
		for twiddle := range twiddles {
			k, parity := twiddle/2, twiddle%2
			for lane := range e.lanes {
				to[twiddle*e.lanes+lane] = factors[parity] * rootOfProduct(start+2*lane+parity, k, r.M*r.Radix)
			}
		}
	}))
	e.emitParts(s, parts(along, src, dst, along.Evenly(twiddles*e.splitBytes())), r.Rows)
}

// unfold takes each half row of the first half with its mirror image. The middle one is its own, and is only copied.
// Going forward each pair writes one bin too many, which the next mends.
func (e *emitter) unfold(r solver.Unfold) {
	half, pairs := (r.Radix+1)/2, r.M/2
	vectors := solver.Cover(half, e.lanes)
	src, dst := vectors.Evenly(e.vectorBytes), solver.Overlapped(half, e.elemBytes, e.lanes)

	w := e.newSweep(kernel.Unfold, solver.Sweep{Ports: r.Ports, Around: []axis{r.Rows}})
	if r.Inverse {
		src, dst = dst, src
		w.kind, w.line = kernel.Fold, over(pairs, r.Radix*e.elemBytes, r.Pitch, 0)
		w.mirrorDst, w.nest.DstStride = true, (r.M-1)*r.Pitch
	} else {
		w.line = over(pairs, r.Pitch, r.Radix*e.elemBytes, 0)
		w.mirrorSrc, w.nest.SrcStride = true, (r.M-1)*r.Pitch
	}
	e.sweepWith(e.kernels.Find(w.kind, r.Radix), w)

	middle := e.newStatement(kernel.Plain, 1, r.From, 0, r.To, 0).after(w.line, pairs)
	e.emitParts(middle, parts(vectors, src, dst, noTable), r.Rows)
}
