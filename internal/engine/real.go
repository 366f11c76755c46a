package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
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

func (e *emitter) pack() {
	packs := e.pass.Method == recipe.Pack
	w := e.newSweep(kernel.Pack, recipe.Sides{Src: packs, Dst: !packs})
	partner, stride := e.pass.Partner*e.elemBytes/2, &w.nest.SrcStride
	if !packs {
		w.kind, stride = kernel.Unpack, &w.nest.DstStride
	}
	*stride = partner
	if e.pass.Partner == 1 && w.line.src == e.elemBytes && w.line.dst == e.elemBytes {
		w.kind, w.unit = kernel.Plain, w.line // the reals already lie as complex numbers do
	}
	e.sweep(w)
}

func (e *emitter) untangle() {
	m := e.pass.Axis.Len
	w := e.newSweep(kernel.Untangle, recipe.Sides{})
	w.table, w.line.table = e.untangleFactors(m), e.elemBytes
	w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc, w.mirrorDst = m*w.line.src, m*w.line.dst, true, true
	e.sweep(w.part(1, m/2))

	edge := w.part(0, 1)
	if !e.pass.Opposite {
		edge.nest.SrcStride = 0 // Z[m] is Z[0]
		e.sweepWith(e.portable.Find(kernel.Untangle, 1), edge)
		return
	}
	// Z[0] = ½(1 − i)·(X[m] + i·X[0])
	edge.src, edge.nest.SrcStride = edge.src.plus(m*w.line.src), -m*w.line.src
	e.sweepWith(e.portable.Find(kernel.Pack, 1), edge)
	edge.src, edge.opposite = edge.dst, 0
	for i := range edge.around {
		edge.around[i].src = edge.around[i].dst
	}
	e.sweepWith(e.portable.Find(kernel.Multiply, 1), edge)
}

func (e *emitter) separate() {
	n, partner := e.pass.Axis.Len, e.pass.Partner*e.elemBytes
	w, edgeKind := e.newSweep(kernel.Separate, recipe.Sides{}), kernel.Separate
	w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc = 0, partner, true
	if e.pass.Opposite {
		w.kind, edgeKind = kernel.Combine, kernel.Pack
		w.nest.SrcStride, w.nest.DstStride, w.mirrorSrc, w.mirrorDst = partner, 0, false, true
	}
	e.sweepWith(e.portable.Find(edgeKind, 1), w.part(0, 1))
	w.nest.SrcStride -= n * w.drift().Src / 2
	w.nest.DstStride -= n * w.drift().Dst / 2
	e.sweep(w.part(1, n/2))
}

// untangleFactors holds ½(1 − i·w^k) for k ≤ m/2, with w the 2m-th root of unity.
func (c *compiler) untangleFactors(m int) *table {
	return c.complexTable(fmt.Sprint("untangle ", m), m/2+1, func(k int) complex128 {
		w := root(int64(k), 2*int64(m))
		return complex(1+imag(w), -real(w)) / 2
	})
}
