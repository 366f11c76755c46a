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
	w, realBytes := e.newSweep(kernel.Pack, leaf.Sweep), e.elemBytes/2
	w.keepsSource = e.areApart(leaf.Ports)
	if leaf.Inverse {
		w.kind = kernel.Unpack
		w.nest.DstStride, w.unit.Dst = leaf.Partner, realBytes
	} else {
		w.nest.SrcStride, w.unit.Src = leaf.Partner, realBytes
	}
	e.sweep(w)
}

func (e *emitter) untangle(leaf solver.Untangle) {
	m := leaf.Line.Len
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Untangle, leaf.Sweep)
	w.mirrorSrc, w.mirrorDst = true, true
	w.keepsSource = e.areApart(leaf.Ports)
	w.nest.SrcStride, w.nest.DstStride = m*w.line.Src, m*w.line.Dst

	first := 1
	if leaf.Split {
		first += e.untangleSplit(w.part(1, m/2), m)
	}
	rest := w.part(first, m/2+1-first)
	rest.table, rest.line.Operand = e.factorTable(e.untangleEntries(m, first, rest.line.Len)), e.elemBytes
	e.sweep(rest)

	edge := w.part(0, 1)
	edge.table = e.factorTable(e.untangleEntries(m, 0, 1))
	if leaf.Inverse {
		e.tangleEdge(edge, m)
		return
	}
	edge.nest.SrcStride = 0 // Z[m] is Z[0]
	e.sweep(edge)
}

// untangleSplit takes as many whole runs of vectors as there are from bin 1 on, and counts their bins.
func (e *emitter) untangleSplit(w sweep, m int) int {
	k := e.kernels.Find(kernel.SplitUntangleRun, kernel.RunVectors)
	run := k.Radix * e.lanes
	count := w.line.Len / run * run
	if count > 0 {
		w.table = e.splitTable(e.untangleEntries(m, 1, count))
		w.line.Operand = e.splitBytes() / e.lanes
		e.sweepVectors(k, k.Radix, w)
	}
	return count
}

// tangleEdge gives Z[0] = ½(1 − i)·(X[m] + i·X[0]), from the real parts alone.
func (e *emitter) tangleEdge(edge sweep, m int) {
	parts := edge
	parts.kind = kernel.RealParts
	parts.src, parts.nest.SrcStride = edge.src.Plus(m*edge.line.Src), -m*edge.line.Src
	e.sweep(parts)

	product := edge
	product.kind = kernel.Multiply
	product.src = edge.dst
	product.keepsSource = false
	product.inverse = 0
	product.around = nil
	for _, a := range edge.around {
		product.around = append(product.around, over(a.Len, a.Dst, a.Dst, 0))
	}
	e.sweep(product)
}

func (e *emitter) separate(leaf solver.Separate) {
	n := leaf.Line.Len
	w := e.newSweep(kernel.Separate, leaf.Sweep)
	w.keepsSource = e.areApart(leaf.Ports)
	edgeKind := kernel.Separate
	if leaf.Inverse {
		w.kind, edgeKind = kernel.Combine, kernel.RealParts
		w.nest.SrcStride = leaf.Partner
		w.mirrorDst = true
	} else {
		w.nest.DstStride = leaf.Partner
		w.mirrorSrc = true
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
	s.table = e.splitTable(entriesOf(fmt.Sprint("whole real row ", m), m-lanes+m/2, func(i int) complex128 {
		if k := i - (m - lanes); k >= 0 {
			return untangleFactor(k, m)
		}
		return rootOfProduct(i%lanes, i/lanes+1, m)
	}))
	e.emit(s, withoutTable(r.Around)...)
}

// untangleFactor is ½(1 − i·w^k), with w the 2m-th root of unity.
func untangleFactor(k, m int) complex128 { return untangleFactorOf(root(int64(k), 2*int64(m))) }

func untangleFactorOf(w complex128) complex128 { return complex((1+imag(w))/2, -real(w)/2) }

// untangleEntries has count of those, from k = first on.
func (c *compiler) untangleEntries(m, first, count int) entries {
	write := func(row int, to []complex128) {
		c.writePowers(to, 1, int64(first+row*usualRow), 1, 2*int64(m))
		for i, w := range to {
			to[i] = untangleFactorOf(w)
		}
	}
	return entries{name: fmt.Sprint("untangle ", m, first, count), n: count, width: usualRow, write: write}
}
