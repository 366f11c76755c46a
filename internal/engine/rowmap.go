package engine

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

// The maps of a cosine or sine transform, with the lanes along a line. Neighbouring groups of a map
// have neighbouring places, so a kernel takes a run of them at once. The last run overlaps the one
// before it, and the few groups that break the pattern follow, a real at a time.

func init() { register((*emitter).rowMap) }

type rowMap struct {
	*emitter
	solver.RowMap
	*sparseMap
	name string // which starts those of its tables
}

func (e *emitter) rowMap(leaf solver.RowMap) {
	r := rowMap{e, leaf, mapOf(leaf.Map, leaf.Bins(leaf.N)), leaf.String()}
	if leaf.SmallTables && r.pattern == mirrored {
		r.besideUntangling(leaf.FromBins)
	}
	switch {
	case !leaf.InLanes || r.pattern == scattered:
		r.scalar()
	case r.pattern == inOrder:
		r.scale()
	case r.pattern == dealt:
		r.deal()
	case r.pattern == reflected:
		r.reflect()
	case r.pattern == folded:
		r.fold()
	case r.pattern == crossed && leaf.SmallTables:
		r.crossAndTurn()
	case r.pattern == crossed:
		r.cross(r.group, true)
	default:
		r.mirror()
	}
}

func (r rowMap) tableName(part string) string { return r.name + ", " + part }

// kind picks the kernel for the map's direction.
func (r rowMap) kind(toBins, fromBins kernel.Kind) kernel.Kind {
	if r.FromBins {
		return fromBins
	}
	return toBins
}

// A track is where a kernel's rows are on one side, in reals. Row 0 rises from first, by a step
// for each place. If the side has a row 1, that falls from before end in the same steps.
type track struct {
	first, step int
	end         int // 0 if it has none
}

// A trackKernel covers count places on two tracks, width at a time.
type trackKernel struct {
	kind         kernel.Kind
	radix        int
	count, width int
	src, dst     track
	table        *table
	tableStep    int // in bytes, from each run to the next
}

func (r rowMap) emitAlongTracks(k trackKernel) {
	realBytes := r.elemBytes / 2
	start := func(t track, first int) int { return (t.first + first*t.step) * realBytes }
	stride := func(t track, first int) int { return (t.end-(first+k.width)*t.step)*realBytes - start(t, first) }
	emit := func(first, runs, runsBefore int) {
		w := sweep{around: withoutTable(r.Around), mirrorSrc: k.src.end != 0, mirrorDst: k.dst.end != 0}
		w.statement = r.newStatement(k.kind, k.radix, r.From.Plus(start(k.src, first)), stride(k.src, first), r.To.Plus(start(k.dst, first)), stride(k.dst, first))
		w.table, w.with.Offset = k.table, runsBefore*k.tableStep
		w.line = over(runs, k.width*k.src.step*realBytes, k.width*k.dst.step*realBytes, k.tableStep)
		r.sweepWith(w.kernel, w)
	}
	whole := k.count / k.width
	emit(0, whole, 0)
	if k.count%k.width != 0 {
		emit(k.count-k.width, 1, whole)
	}
}

func (r rowMap) scale() {
	line := over(r.N/2, r.elemBytes, r.elemBytes, 0)
	w := r.newSweep(kernel.Multiply, solver.Sweep{Ports: r.Ports, Line: line, Around: withoutTable(r.Around)})
	w.table = r.factorTable(entriesOf(r.tableName("scale"), 1, func(int) complex128 { return r.group(0).factor[0][0] }))
	r.sweep(w)
	if r.N%2 == 1 {
		r.oneByOne(r.groups - 1)
	}
}

// dealFactors is the table of Deal or Undeal, with the factor of the rising reals and that of the falling ones.
func (r rowMap) dealFactors(rising, falling float64) *table {
	factors := complex(rising, falling)
	return r.factorTable(entriesOf(fmt.Sprint("factor ", factors), 1, func(int) complex128 { return factors }))
}

func (r rowMap) realFactor(group int) float64 { return real(r.group(group).factor[0][0]) }

// dealPairs takes count pairs of reals to a rising and a falling row, or back.
func (r rowMap) dealPairs(count int, pairs, rows track, toPairs bool, factors *table) {
	k := trackKernel{kind: kernel.Deal, radix: 2, count: count, width: 2 * r.lanes, src: pairs, dst: rows, table: factors}
	if toPairs {
		k.kind, k.radix = kernel.Undeal, 1
		k.src, k.dst = rows, pairs
	}
	r.emitAlongTracks(k)
}

func (r rowMap) deal() {
	bins := r.groups
	factors := r.dealFactors(r.realFactor(0), r.realFactor(bins-1))
	r.dealPairs(r.N/2, track{step: 2}, track{step: 1, end: r.N}, r.FromBins, factors)
	if r.N%2 == 1 { // the last real, which has no pair, lies in the middle
		r.oneByOne(r.N / 4)
	}
}

// reflect places the reals between the two axes of the symmetry.
func (r rowMap) reflect() {
	bins := r.groups
	firstReal := r.group(1).reals[0] - 1 // a sine transform has none on the first axis
	r.emitAlongTracks(trackKernel{
		kind: kernel.Deal, radix: 1, count: bins - 1, width: 2 * r.lanes,
		src: track{first: firstReal, step: 1}, dst: track{first: 1, step: 1, end: 2 * bins},
		table: r.dealFactors(r.realFactor(1), r.realFactor(bins-1)),
	})
	r.oneByOne(0, bins/2)
}

// fold takes the bins between the ends of a half spectrum. Once turned, the parts of each are its two reals.
func (r rowMap) fold() {
	count := r.groups - 2
	g := r.group(1)
	rising := 0
	sign := g.sign()
	if g.reals[0] > g.reals[1] {
		rising, sign = 1, -sign
	}
	if r.FromBins {
		sign = -sign
	}
	reals := track{first: g.reals[rising], step: 1, end: g.reals[1-rising] + 1}
	r.withTurn(1, count, rising, func() {
		r.dealPairs(count, track{first: 2, step: 2}, reals, !r.FromBins, r.dealFactors(1, sign))
	})
	r.oneByOne(0, r.groups-1)
}

func (r rowMap) crossAndTurn() {
	g := r.group(0)
	g.factor[0][0], g.factor[0][1] = 1, complex(0, g.sign())
	r.withTurn(0, r.groups, 0, func() { r.cross(func(int) group { return g }, false) })
}

// withTurn emits move, which leaves out the factors of one real of each group. The bins are multiplied by those in place.
func (r rowMap) withTurn(first, count, row int, move func()) {
	if r.FromBins {
		r.turnBins(r.From, first, count, row)
		move()
	} else {
		move()
		r.turnBins(r.To, first, count, row)
	}
}

// turnBins takes a long line, which must be the leaf's only one, a block at a time:
// times the turns within a block, and then times the factor at its start.
func (r rowMap) turnBins(bins place, first, count, row int) {
	const (
		blockBytes      = 8 << 10  // which stays in the nearest cache with its turns, and repays two calls
		wholeTableBytes = 64 << 10 // up to which a factor for each bin costs less than a second product
	)
	size := r.elemBytes
	if r.period == 0 || count <= wholeTableBytes/size {
		r.turnBinsAtOnce(bins.Plus(first*size), count, r.group(first).factor[0][row])
		return
	}
	block := min(blockBytes/size, count)
	starts := r.factorTable(entriesOf(r.tableName("blocks"), count/block+1, func(i int) complex128 {
		return r.group(first + min(i*block, count-1)).factor[0][row]
	}))
	multiply := func(firstBlock, length int) {
		at := bins.Plus((first + firstBlock*block) * size)
		w := r.newSweep(kernel.Multiply, solver.Sweep{Ports: solver.Ports{From: at, To: at}, Line: over(length, size, size, size)})
		w.table = r.factorTable(entriesOf(r.tableName("turns"), block, r.turn))
		r.sweep(w)
		w.line.Operand = 0
		w.table = starts
		w.with, w.cursorBytes = r.With.Plus(firstBlock*size), size
		r.sweep(w)
	}
	r.repeat(moving(bins, bins, r.With), []axis{over(count/block, block*size, block*size, 1)}, func() { multiply(0, block) })
	multiply(count/block, count%block)
}

func (r rowMap) turnBinsAtOnce(at place, count int, firstFactor complex128) {
	size := r.elemBytes
	s := solver.Sweep{Ports: solver.Ports{From: at, To: at}, Line: over(count, size, size, size)}
	for _, a := range r.Around {
		stride := a.Dst
		if r.FromBins {
			stride = a.Src
		}
		s.Around = append(s.Around, over(a.Len, stride, stride, 0))
	}
	factors := entries{name: r.tableName("factors"), n: count, width: usualRow, write: func(row int, to []complex128) {
		r.writePowers(to, 1, int64(row*usualRow), 1, r.period)
		for i, turn := range to {
			to[i] = firstFactor * r.directed(turn)
		}
	}}
	if r.period == 0 {
		factors = entriesOf(factors.name, 1, func(int) complex128 { return firstFactor })
		s.Line.Operand = 0
	}
	w := r.newSweep(kernel.Multiply, s)
	w.table = r.factorTable(factors)
	r.sweep(w)
}

// cross takes its factors from groupOf. Unless they vary, one run's serve for all.
func (r rowMap) cross(groupOf func(bin int) group, factorsVary bool) {
	bins := r.groups
	k := trackKernel{
		kind: r.kind(kernel.CrossToBins, kernel.CrossFromBins), radix: 1, count: bins, width: r.lanes,
		src: track{step: 2, end: 2 * bins}, dst: track{step: 2},
	}
	runs := 1
	if factorsVary {
		runs = solver.Cover(bins, r.lanes).Count()
		k.tableStep = 2 * r.vectorBytes
	}
	byParity := func(bin int) (even, odd complex128) {
		g := groupOf(bin)
		evenRow := g.reals[0] % 2
		return g.weight(0, evenRow, r.FromBins), g.weight(0, 1-evenRow, r.FromBins)
	}
	k.table = r.factorTable(entriesInRows(r.tableName("runs"), runs, 2*r.lanes, func(run int, to []complex128) {
		for lane := range r.lanes {
			bin := r.laneIndex(run, lane, bins)
			even, odd := byParity(bin)
			swapped := complex(real(odd), imag(even))
			if r.FromBins {
				_, odd = byParity(bins - 1 - bin)
				swapped = complex(imag(even), real(odd))
			}
			to[lane] = complex(real(even), imag(odd))
			to[r.lanes+lane] = swapped
		}
	}))
	r.emitAlongTracks(k)
}

// risingRowsFirst orders the four reals of a mirrored group.
func (r rowMap) risingRowsFirst() []int {
	here, next := r.group(1), r.group(2)
	step := func(row int) int { return next.reals[row] - here.reals[row] }
	rows := []int{0, 1, 2, 3}
	slices.SortStableFunc(rows, func(a, b int) int { return step(b) - step(a) })
	return rows
}

// mirror has a record for each run, with the places of its reals and bins and then their factors.
func (r rowMap) mirror() {
	const placesBytes = 32
	const factorVectors = 16 // for each part of two bins, with each of four reals
	count, width := r.groups-1, 2*r.lanes
	runs := solver.Cover(count, width).Count()
	start := max(placesBytes, r.vectorBytes)
	recordBytes := start + factorVectors*r.vectorBytes
	rows := r.risingRowsFirst()
	s := r.newStatement(r.kind(kernel.MirrorToBins, kernel.MirrorFromBins), 1, r.From, r.elemBytes/2, r.To, r.elemBytes/2)
	s.table = r.recordTable(r.tableName("runs"), runs, recordBytes, func(run int, to tableRecord) {
		first := min(run*width, count-width)
		for lane := range width {
			g := r.group(1 + first + lane)
			switch lane { // each run is placed by its lowest element
			case 0:
				to.setPlaces(0, g.reals[rows[0]], g.reals[rows[1]])
				to.setPlaces(4, 2*g.bins[0])
			case width - 1:
				to.setPlaces(2, g.reals[rows[2]], g.reals[rows[3]])
				to.setPlaces(5, 2*g.bins[1])
			}
			for i, row := range rows {
				for bin := range 2 {
					re, im := 8*bin+i, 8*bin+4+i
					if r.FromBins {
						re, im = 4*i+2*bin, 4*i+2*bin+1
					}
					factor := g.weight(bin, row, r.FromBins)
					to.setReal(start, re*width+lane, real(factor))
					to.setReal(start, im*width+lane, imag(factor))
				}
			}
		}
	})
	r.emit(s, slices.Insert(withoutTable(r.Around), 0, over(runs, 0, 0, recordBytes))...)
	r.oneByOne(0)
}
