package engine

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() {
	register((*emitter).binMap)
	register((*emitter).pairedMap)
	register((*emitter).innerStages)
}

// binStride divides the offset of every row of a panel.
func (e *emitter) binStride(leaf *solver.BinMap) int { return min(leaf.Bins.Elem, e.vectorBytes) }

// binRow counts strides. The transform reads its bins with the first stage's
// digit as the most significant, and writes them with it as the least.
func (e *emitter) binRow(leaf *solver.BinMap, bin int) int {
	offset := 0
	for i := range leaf.Radices {
		if !leaf.FromBins {
			i = len(leaf.Radices) - 1 - i
		}
		offset += bin % leaf.Radices[i] * leaf.Bins.Digits[i]
		bin /= leaf.Radices[i]
	}
	return offset / e.binStride(leaf)
}

// eachRecord runs a kernel on a tile for each record of its table. In the panel, a vector of reals takes binBytes.
func (e *emitter) eachRecord(leaf *solver.BinMap, kind kernel.Kind, radix, binBytes int, records axis, write func(i int, r tableRecord)) {
	s := e.newStatement(kind, radix, leaf.Reals.Place, leaf.Reals.Elem, leaf.Bins.Place, e.binStride(leaf))
	src, dst := leaf.Reals.Vectors, leaf.Vectors.Evenly(binBytes)
	blocks := over(leaf.Blocks, leaf.Reals.Block, leaf.Bins.Block, 0)
	if leaf.FromBins {
		s = e.newStatement(kind, radix, leaf.Bins.Place, e.binStride(leaf), leaf.Reals.Place, leaf.Reals.Elem)
		src, dst = dst, src
		blocks.Src, blocks.Dst = blocks.Dst, blocks.Src
	}
	name := fmt.Sprint(leaf.Map, kind, radix, leaf.Radices, leaf.Bins.Digits, e.binStride(leaf))
	s.table = e.recordTable(name, records.Len, records.Operand, write)
	run := leaf.Vectors
	if wide, count := e.wideKernel(kind, radix, run.Whole); wide != nil {
		vector, most := over(1, src.Step, dst.Step, 0), s
		most.kernel = wide
		e.emit(most, vector.Every(count, run.Whole/count), records, blocks)

		done := run.Whole / count * count
		s = s.after(vector, done)
		run.Whole -= done
		src.Last -= done * src.Step
		dst.Last -= done * dst.Step
		if run.Whole == 0 { // the tail alone is left, if any
			s = s.after(over(1, src.Last, dst.Last, 0), 1)
		}
	}
	if run.Count() > 0 {
		e.emitParts(s, parts(run, src, dst, noTable), records, blocks)
	}
}

func (e *emitter) binMap(leaf solver.BinMap) {
	kind := kernel.ToBins
	if leaf.FromBins {
		kind = kernel.FromBins
	}
	m := mapOf(leaf.Map, leaf.Basis.Bins(leaf.N))
	e.eachRecord(&leaf, kind, m.bins, 2*e.vectorBytes, over(m.groups, 0, 0, e.groupBytes(m.bins)), func(i int, r tableRecord) {
		g := m.group(i)
		for b, bin := range g.bins[:m.bins] {
			g.bins[b] = e.binRow(&leaf, bin)
		}
		writeGroup(r, &g, m.bins, leaf.FromBins)
	})
}

// pairedMap has a record for the butterfly on the bins t, t+span, …, together with that of their mirror images if it takes those.
func (e *emitter) pairedMap(leaf solver.PairedMap) {
	const factorsAlignment = 16
	n, radix := leaf.N, leaf.Radix
	m := mapOf(leaf.Map, n)
	span := n / radix
	mirror := span
	if leaf.Type == 4 { // its bins lie half a step on
		mirror--
	}
	records := span
	rows := radix
	weight := complex(1, 0)
	if leaf.Kind == kernel.MirrorGather || leaf.Kind == kernel.MirrorScatter {
		records = mirror/2 + 1
		rows = 2 * radix
		weight = 0.5 // a real part is half the sum with the conjugate
	}
	start := (2*rows*indexBytes + factorsAlignment - 1) / factorsAlignment * factorsAlignment
	e.reverseIf(leaf.Type == 3)
	e.eachRecord(&leaf.BinMap, leaf.Kind, radix, e.vectorBytes, over(records, 0, 0, start+2*rows*e.elemBytes), func(first int, r tableRecord) {
		for row := range rows {
			t := first
			if row >= radix {
				t = mirror - first
			}
			digit := row % radix
			g := m.group((t + digit*span) % n)
			from, to := g.reals[0], e.binRow(&leaf.BinMap, t%span+digit*span)
			if leaf.FromBins {
				from, to = to, from
			}
			r.setPlaces(row, from)
			r.setPlaces(rows+row, to)
			r.setComplex(start, row, weight*g.factor[0][0])
			r.setComplex(start, rows+row, m.directed(rootOfProduct(t, digit, n)))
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
			r.setComplex(rowsBytes(bins), 2*bins*b+row, g.weight(b, row, fromBins))
		}
	}
}
