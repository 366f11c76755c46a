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
	realBytes, reals, twiddles := e.elemBytes/2, 2*e.lanes, 2*r.Width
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
	pairs := r.M / 2
	w := e.newSweep(kernel.Unfold, solver.Sweep{Ports: r.Ports, Around: []axis{r.Rows}})
	if r.Inverse {
		w.kind, w.line = kernel.Fold, over(pairs, r.Radix*e.elemBytes, r.Pitch, 0)
		w.mirrorDst, w.nest.DstStride = true, (r.M-1)*r.Pitch
	} else {
		w.line = over(pairs, r.Pitch, r.Radix*e.elemBytes, 0)
		w.mirrorSrc, w.nest.SrcStride = true, (r.M-1)*r.Pitch
	}
	e.sweepWith(e.kernels.Find(w.kind, r.Radix), w)

	e.copyMiddle(r, solver.Ports{From: r.From.Plus(pairs * w.line.Src), To: r.To.Plus(pairs * w.line.Dst)})
}

// copyMiddle copies the bins up to R/2 of one half row. They end the spectrum, so a vector must not pass them.
func (e *emitter) copyMiddle(r solver.Unfold, at solver.Ports) {
	bins := (r.Radix + 1) / 2
	if bins < e.lanes {
		e.sweep(e.newSweep(kernel.Plain, solver.Sweep{Ports: at, Line: over(bins, e.elemBytes, e.elemBytes, 0), Around: []axis{r.Rows}}))
		return
	}
	vectors := solver.Cover(bins, e.lanes)
	src, dst := vectors.Evenly(e.vectorBytes), solver.Overlapped(bins, e.elemBytes, e.lanes)
	if r.Inverse {
		src, dst = dst, src
	}
	e.emitParts(e.newStatement(kernel.Plain, 1, at.From, 0, at.To, 0), parts(vectors, src, dst, noTable), r.Rows)
}
