package engine

import (
	"fmt"
	"math/cmplx"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).binMap)
	register((*emitter).pairedMap)
	register((*emitter).innerStages)
}

// binStride divides the offset of every row of a panel.
func (e *emitter) binStride(leaf solver.BinMap) int { return min(leaf.Bins.Elem, e.vectorBytes) }

// binRow counts strides. The transform reads its bins with the first stage's
// digit as the most significant, and writes them with it as the least.
func (e *emitter) binRow(leaf solver.BinMap, bin int) int {
	offset := 0
	for i := range leaf.Radices {
		if !leaf.FromBins {
			i = len(leaf.Radices) - 1 - i
		}
		offset, bin = offset+bin%leaf.Radices[i]*leaf.Bins.Digits[i], bin/leaf.Radices[i]
	}
	return offset / e.binStride(leaf)
}

// eachRecord runs a kernel on a tile for each record of its table. In the panel, a vector of reals takes binBytes.
func (e *emitter) eachRecord(leaf solver.BinMap, kind kernel.Kind, radix, binBytes int, records axis, write func(i int, r tableRecord)) {
	s := e.newStep(kind, radix, leaf.Reals.Place, leaf.Reals.Elem, leaf.Bins.Place, e.binStride(leaf))
	src, dst, blocks := leaf.Reals.Vectors, leaf.Vectors.Evenly(binBytes), over(leaf.Blocks, leaf.Reals.Block, leaf.Bins.Block, 0)
	if leaf.FromBins {
		s = e.newStep(kind, radix, leaf.Bins.Place, e.binStride(leaf), leaf.Reals.Place, leaf.Reals.Elem)
		src, dst, blocks.Src, blocks.Dst = dst, src, blocks.Dst, blocks.Src
	}
	s.table = e.recordTable(fmt.Sprint(leaf, kind, radix, leaf.Radices, leaf.Bins.Digits, e.binStride(leaf)), records.Len, records.Operand, write)
	e.emitParts(s, parts(leaf.Vectors, src, dst, noTable), records, blocks)
}

func (e *emitter) binMap(leaf solver.BinMap) {
	m, kind := mapOf(leaf.Map, leaf.Basis.Bins(leaf.N)), map[bool]kernel.Kind{false: kernel.ToBins, true: kernel.FromBins}[leaf.FromBins]
	e.eachRecord(leaf, kind, m.bins, 2*e.vectorBytes, over(m.groups, 0, 0, e.groupBytes(m.bins)), func(i int, r tableRecord) {
		g := m.group(i)
		for b, bin := range g.bins[:m.bins] {
			g.bins[b] = e.binRow(leaf, bin)
		}
		writeGroup(r, &g, m.bins, leaf.FromBins)
	})
}

// pairedMap has a record for the butterfly on the bins t, t+span, …, together with that of their mirror images if it takes those.
func (e *emitter) pairedMap(leaf solver.PairedMap) {
	n, radix, m := leaf.N, leaf.Radix, mapOf(leaf.Map, leaf.N)
	span, rows, weight := n/radix, radix, complex(1, 0)
	records, mirror := span, span-leaf.Type/4 // the bins of type 4 lie half a step on
	if leaf.Kind == kernel.MirrorGather || leaf.Kind == kernel.MirrorScatter {
		records, rows, weight = mirror/2+1, 2*radix, 0.5 // a real part is half the sum with the conjugate
	}
	start := (2*rows*indexBytes + 15) &^ 15
	e.reverseIf(leaf.Type == 3)
	e.eachRecord(leaf.BinMap, leaf.Kind, radix, e.vectorBytes, over(records, 0, 0, start+2*rows*e.elemBytes), func(first int, r tableRecord) {
		for row := range rows {
			t, digit := [...]int{first, mirror - first}[row/radix], row%radix
			g, twiddle := m.group((t+digit*span)%n), rootOfProduct(t, digit, n)
			from, to := g.reals[0], e.binRow(leaf.BinMap, t%span+digit*span)
			if leaf.FromBins {
				from, to = to, from
			}
			if leaf.Type == 3 {
				twiddle = cmplx.Conj(twiddle)
			}
			r.setPlaces(row, from)
			r.setPlaces(rows+row, to)
			r.setComplex(start, row, weight*g.factor[0][0])
			r.setComplex(start, rows+row, twiddle)
		}
	})
}

func (e *emitter) innerStages(s solver.InnerStages) {
	e.reverseIf(s.Inverse)
	for i := s.First; i < s.End; i++ {
		e.stage(&s.Columns, kernel.DIT, i, len(s.Radices)-1, s.Work, s.Work)
	}
}

// rowsBytes is the room for the rows of a group of that many bins, before its factors.
func rowsBytes(bins int) int { return 16 * bins }

func (c *compiler) groupBytes(bins int) int { return rowsBytes(bins) + 2*bins*bins*c.elemBytes }

// writeGroup writes it as ToBins and FromBins read it.
func writeGroup(r tableRecord, g *group, bins int, fromBins bool) {
	r.setPlaces(0, g.reals[:2*bins]...)
	r.setPlaces(2*bins, g.bins[:bins]...)
	for b := range bins {
		for row := range 2 * bins {
			factor := g.weight(b, row, fromBins)
			if fromBins {
				factor = cmplx.Conj(factor)
			}
			r.setComplex(rowsBytes(bins), 2*bins*b+row, factor)
		}
	}
}
