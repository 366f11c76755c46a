package engine

import (
	"fmt"
	"math/cmplx"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// The maps of a cosine or sine transform, along a line. Neighbouring groups of a map have
// neighbouring places, so a kernel takes a run of them at once. The last run overlaps the one
// before it, and the few groups that break the pattern follow, a real at a time.

func init() { register((*emitter).rowMap) }

type rowMap struct {
	*emitter
	solver.RowMap
	sparseMap
}

func (e *emitter) rowMap(leaf solver.RowMap) {
	r := rowMap{e, leaf, mapOf(leaf.Map, leaf.Bins(leaf.N))}
	switch {
	case !leaf.InLanes:
		r.oneByOne(0, r.groups)
	case r.pattern == inOrder:
		w := e.newSweep(kernel.Multiply, solver.Sweep{Ports: leaf.Ports, Line: over(r.groups, e.elemBytes, e.elemBytes, 0), Around: withoutTable(leaf.Around)})
		w.table = e.factorTable(entriesOf(leaf.String(), 1, func(int) complex128 { return r.group(0).factor[0][0] }))
		e.sweep(w)
	case r.pattern == dealt:
		r.deal()
	case r.pattern == reflected:
		r.reflect()
	case r.pattern == crossed:
		r.cross()
	default:
		r.mirror()
	}
}

// runs emits a kernel for each run of width among count places. On both sides, its records count in reals.
func (r rowMap) runs(kind kernel.Kind, radix, count, width, recordBytes int, write func(first int, to tableRecord)) {
	runs := solver.Cover(count, width).Count()
	s := r.newStep(kind, radix, r.From, r.elemBytes/2, r.To, r.elemBytes/2)
	s.table = r.recordTable(fmt.Sprint(r.Map, " in runs"), runs, recordBytes, func(i int, to tableRecord) { write(min(i*width, count-width), to) })
	r.emit(s, slices.Insert(withoutTable(r.Around), 0, over(runs, 0, 0, recordBytes))...)
}

const dealBytes = 32

// setDealFactors takes them from two groups, of which the second falls.
func (r rowMap) setDealFactors(to tableRecord, rising, falling int) {
	to.setComplex(16, 0, complex(real(r.group(rising).factor[0][0]), real(r.group(falling).factor[0][0])))
}

func (r rowMap) deal() {
	kind, radix, bins := kernel.Deal, 2, r.groups
	if r.FromBins {
		kind, radix = kernel.Undeal, 1
	}
	r.runs(kind, radix, bins/2, r.lanes, dealBytes, func(first int, to tableRecord) {
		to.setPlaces(0, 4*first, 2*first, 2*(bins-first-r.lanes))
		r.setDealFactors(to, 0, bins-1)
	})
	r.oneByOne(bins/2, bins%2)
}

// reflect places the reals between the two axes of the symmetry.
func (r rowMap) reflect() {
	bins, width, shift := r.groups, 2*r.lanes, 2-r.group(1).reals[0]
	r.runs(kernel.Deal, 1, bins-1, width, dealBytes, func(first int, to tableRecord) {
		to.setPlaces(0, first+1-shift, first+1, 2*bins-first-width)
		r.setDealFactors(to, 1, bins-1)
	})
	r.oneByOne(0, 1)
	r.oneByOne(bins/2, 1)
}

// factorsStart is the byte at which a record's vectors begin.
func (r rowMap) factorsStart() int { return max(32, r.vectorBytes) }

// weights gives the factors of a bin's two parts for one real.
func (r rowMap) weights(g *group, bin, row int) complex128 {
	if r.FromBins {
		return cmplx.Conj(g.weight(bin, row, true))
	}
	return g.weight(bin, row, false)
}

func (r rowMap) cross() {
	kind, bins, start := map[bool]kernel.Kind{false: kernel.CrossToBins, true: kernel.CrossFromBins}[r.FromBins], r.groups, r.factorsStart()
	byParity := func(bin int) (even, odd complex128) {
		g := r.group(bin)
		return r.weights(&g, 0, g.reals[0]%2), r.weights(&g, 0, 1-g.reals[0]%2)
	}
	r.runs(kind, 1, bins, r.lanes, start+2*r.vectorBytes, func(first int, to tableRecord) {
		to.setPlaces(0, 2*first, 2*(bins-first-r.lanes), 2*first)
		for lane := range r.lanes {
			even, odd := byParity(first + lane)
			swapped := complex(real(odd), imag(even))
			if r.FromBins {
				_, odd = byParity(bins - 1 - first - lane)
				swapped = complex(imag(even), real(odd))
			}
			to.setComplex(start, lane, complex(real(even), imag(odd)))
			to.setComplex(start, r.lanes+lane, swapped)
		}
	})
}

func (r rowMap) mirror() {
	kind, width, start := map[bool]kernel.Kind{false: kernel.MirrorToBins, true: kernel.MirrorFromBins}[r.FromBins], 2*r.lanes, r.factorsStart()
	here, next, rows := r.group(1), r.group(2), []int{0, 1, 2, 3}
	slices.SortStableFunc(rows, func(a, b int) int { return next.reals[b] - here.reals[b] - (next.reals[a] - here.reals[a]) })
	r.runs(kind, 1, r.groups-1, width, start+16*r.vectorBytes, func(first int, to tableRecord) {
		low, high := r.group(1+first), r.group(first+width)
		to.setPlaces(0, low.reals[rows[0]], low.reals[rows[1]], high.reals[rows[2]], high.reals[rows[3]], 2*low.bins[0], 2*high.bins[1])
		for lane := range width {
			g := r.group(1 + first + lane)
			for i, row := range rows {
				for bin := range 2 {
					re, im, factor := 8*bin+i, 8*bin+4+i, r.weights(&g, bin, row)
					if r.FromBins {
						re, im = 4*i+2*bin, 4*i+2*bin+1
					}
					to.setReal(start, re*width+lane, real(factor))
					to.setReal(start, im*width+lane, imag(factor))
				}
			}
		}
	})
	r.oneByOne(0, 1)
}

// oneByOne emits some groups of each line, without vectors.
func (r rowMap) oneByOne(first, count int) {
	if count == 0 {
		return
	}
	table := r.recordTable(fmt.Sprint(r.Map, first, count), count, r.groupBytes(r.bins), func(i int, to tableRecord) {
		writeGroup(to, new(r.group(first+i)), r.bins, r.FromBins)
	})
	lines, outer := strided.Take(withoutTable(r.Around), 0)
	w := &groupWalk{count, r.bins, r.FromBins, r.Line.Src / 2, r.Line.Dst, lines}
	if r.FromBins {
		w.realStride, w.binStride = r.Line.Dst/2, r.Line.Src
	}
	walk := walkGroups[float64]
	if r.elemBytes == 8 {
		walk = walkGroups[float32]
	}
	r.repeat(moving(r.From, r.To, place{}), outer, func() {
		r.emit(freestandingStep(r.From, r.To, func(dst, src unsafe.Pointer) { walk(w, dst, src, table.data[0]) }))
	})
}

type groupWalk struct {
	groups, bins          int
	fromBins              bool
	realStride, binStride int
	lines                 axis
}

// walkGroups does for single reals what ToBins and FromBins do for vectors.
func walkGroups[F float32 | float64](w *groupWalk, dst, src, table unsafe.Pointer) {
	bins := w.bins
	if bins == 1 {
		walkSingleBins(w, dst, src, unsafe.Slice((*singleBin[F])(table), w.groups))
		return
	}
	for i := range w.groups {
		group := unsafe.Add(table, i*(rowsBytes(bins)+2*bins*bins*int(unsafe.Sizeof([2]F{}))))
		rows, factors := unsafe.Slice((*int32)(group), 3*bins), unsafe.Slice((*[2]F)(unsafe.Add(group, rowsBytes(bins))), 2*bins*bins)
		realRows, binRows := rows[:2*bins], rows[2*bins:]
		for line := range w.lines.Len {
			to, from := unsafe.Add(dst, line*w.lines.Dst), unsafe.Add(src, line*w.lines.Src)
			for b := 0; b < bins && !w.fromBins; b++ {
				var re, im F
				for j, row := range realRows {
					x, factor := *(*F)(unsafe.Add(from, int(row)*w.realStride)), factors[2*bins*b+j]
					re, im = re+x*factor[0], im+x*factor[1]
				}
				*(*[2]F)(unsafe.Add(to, int(binRows[b])*w.binStride)) = [2]F{re, im}
			}
			for j := 0; j < 2*bins && w.fromBins; j++ {
				var sum F
				for b, row := range binRows {
					z, factor := (*[2]F)(unsafe.Add(from, int(row)*w.binStride)), factors[2*bins*b+j]
					sum += z[0]*factor[0] + z[1]*factor[1]
				}
				*(*F)(unsafe.Add(to, int(realRows[j])*w.realStride)) = sum
			}
		}
	}
}

// A singleBin is the record of a group with one bin, as every group of an odd line is.
type singleBin[F float32 | float64] struct {
	reals   [2]int32
	bin, _  int32
	factors [2][2]F
}

func walkSingleBins[F float32 | float64](w *groupWalk, dst, src unsafe.Pointer, groups []singleBin[F]) {
	realStride, binStride := w.realStride, w.binStride
	for line := range w.lines.Len {
		reals, bins := unsafe.Add(src, line*w.lines.Src), unsafe.Add(dst, line*w.lines.Dst)
		if w.fromBins {
			reals, bins = bins, reals
		}
		for i := range groups {
			g := &groups[i]
			x, y := (*F)(unsafe.Add(reals, int(g.reals[0])*realStride)), (*F)(unsafe.Add(reals, int(g.reals[1])*realStride))
			z, a, b := (*[2]F)(unsafe.Add(bins, int(g.bin)*binStride)), &g.factors[0], &g.factors[1]
			if w.fromBins {
				*x, *y = z[0]*a[0]+z[1]*a[1], z[0]*b[0]+z[1]*b[1]
			} else {
				z[0], z[1] = *x*a[0]+*y*b[0], *x*a[1]+*y*b[1]
			}
		}
	}
}
