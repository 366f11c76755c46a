package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

// Real transforms, as complex ones of half the data. With * the conjugate, an
// even line of n = 2m is read as z[j] = x[2j] + i·x[2j+1], and then
//
//	X[k] = Z*[m−k] + ½(1 − i·w_n^k)·(Z[k] − Z*[m−k])
//
// The same formula with the conjugate factor leads back from X to Z. Odd lines
// go in twos, z = a + i·b, and are told apart by their symmetry:
//
//	A[k] = (Z[k] + Z*[n−k])/2    B[k] = (Z[k] − Z*[n−k])/2i
//
// Bin 0 is its own mirror image, and goes alone. On the way back its imaginary
// part, like that of bin m, is never read.

func init() {
	register((*emitter).pack)
	register((*emitter).untangle)
	register((*emitter).separate)
	register((*emitter).wholeRealRows)
}

func (e *emitter) pack(leaf solver.Pack) {
	w := e.newSweep(kernel.Pack, leaf.Sweep)
	stride, unit := &w.nest.SrcStride, &w.unit.Src
	if leaf.Inverse {
		w.kind, stride, unit = kernel.Unpack, &w.nest.DstStride, &w.unit.Dst
	}
	*stride, *unit = leaf.Partner, e.elemBytes/2
	e.sweep(w)
}

func (e *emitter) untangle(leaf solver.Untangle) {
	m := leaf.Line.Len
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Untangle, leaf.Sweep)
	w.table, w.line.Operand = e.untangleFactors(m), e.elemBytes
	w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc, w.mirrorDst = m*w.line.Src, m*w.line.Dst, true, true
	e.sweep(w.part(1, m/2))

	edge := w.part(0, 1)
	if !leaf.Inverse {
		edge.nest.SrcStride = 0 // Z[m] is Z[0]
		e.sweep(edge)
		return
	}
	// Z[0] = ½(1 − i)·(X[m] + i·X[0])
	edge.kind, edge.src, edge.nest.SrcStride = kernel.RealParts, edge.src.Plus(m*w.line.Src), -m*w.line.Src
	e.sweep(edge)
	edge.kind, edge.src, edge.inverse, edge.around = kernel.Multiply, edge.dst, 0, nil
	for _, a := range w.around {
		edge.around = append(edge.around, over(a.Len, a.Dst, a.Dst, 0))
	}
	e.sweep(edge)
}

func (e *emitter) separate(leaf solver.Separate) {
	n := leaf.Line.Len
	w, edgeKind := e.newSweep(kernel.Separate, leaf.Sweep), kernel.Separate
	w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc = 0, leaf.Partner, true
	if leaf.Inverse {
		w.kind, edgeKind = kernel.Combine, kernel.RealParts
		w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc, w.mirrorDst = leaf.Partner, 0, false, true
	}
	edge := w.part(0, 1)
	edge.kind = edgeKind
	e.sweep(edge)
	w.nest.SrcStride -= n * w.strideStep(1).Src / 2
	w.nest.DstStride -= n * w.strideStep(1).Dst / 2
	e.sweep(w.part(1, n/2))
}

func (e *emitter) wholeRealRows(r solver.WholeRealRows) {
	m, lanes := r.Line.Len, e.lanes
	s := e.newStatement(kernel.WholeRealRow, m/lanes, r.From, 0, r.To, 0)
	if r.Scaled {
		s.scaled = s.kernel
	}
	s.table = e.splitTable(fmt.Sprint("whole real row ", m), m-lanes+m/2, func(i int) complex128 {
		if k := i - (m - lanes); k >= 0 {
			return untangleFactor(k, m)
		}
		return rootOfProduct(i%lanes, i/lanes+1, m)
	})
	e.emit(s, withoutTable(r.Around)...)
}

// untangleFactor is ½(1 − i·w^k), with w the 2m-th root of unity.
func untangleFactor(k, m int) complex128 {
	w := root(int64(k), 2*int64(m))
	return complex((1+imag(w))/2, -real(w)/2)
}

func (c *compiler) untangleFactors(m int) *table {
	return c.factorTable(entriesOf(fmt.Sprint("untangle ", m), m/2+1, func(k int) complex128 { return untangleFactor(k, m) }))
}
