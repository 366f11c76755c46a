package engine

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// The maps of a cosine or sine transform along a line, a real at a time. Any group can go by a record
// of its own. But groups of one bin come in runs, which need no places, and whose factors are
//
//	f[a·block + b] = f[a·block] + f[a·block]·(w^b − 1)
//
// So their tables grow only with the root of the length.

// A lineWalk is what a walk needs to know of its lines, in bytes.
type lineWalk struct {
	fromBins              bool
	realStride, binStride int
	lines                 axis
}

// line gives the reals and the bins of one.
func (w *lineWalk) line(i int, dst, src unsafe.Pointer) (reals, bins unsafe.Pointer) {
	dst = unsafe.Add(dst, i*w.lines.Dst)
	src = unsafe.Add(src, i*w.lines.Src)
	if w.fromBins {
		return dst, src
	}
	return src, dst
}

func (r rowMap) lineWalk() lineWalk {
	lines, _ := strided.Take(r.Around, 0)
	if r.FromBins {
		return lineWalk{true, r.Line.Dst / 2, r.Line.Src, lines}
	}
	return lineWalk{false, r.Line.Src / 2, r.Line.Dst, lines}
}

// emitWalk repeats a walk over the axes beyond that of its lines.
func (r rowMap) emitWalk(walk func(dst, src unsafe.Pointer)) {
	_, outer := strided.Take(withoutTable(r.Around), 0)
	r.repeat(moving(r.From, r.To, place{}), outer, func() { r.emit(freestandingStatement(r.From, r.To, walk)) })
}

// scalar emits the whole map.
func (r rowMap) scalar() {
	const leastForRuns = 8 // groups, which leaves each run two
	hasRuns := r.bins == 1 && (r.Type != 4 || r.Matrix.Rows == 0)
	if !hasRuns || r.groups < leastForRuns {
		r.byRecords("all", r.groups, func(i int) int { return i })
		return
	}
	middle, last := r.groups/2, r.groups-1
	r.byRun(1, middle)
	r.byRun(middle+1, last)
	r.oneByOne(0, middle, last)
}

// oneByOne emits a few groups of each line.
func (r rowMap) oneByOne(groups ...int) {
	r.byRecords(fmt.Sprint(groups), len(groups), func(i int) int { return groups[i] })
}

func (r rowMap) byRecords(name string, count int, index func(record int) int) {
	table := r.recordTable(r.tableName("groups "+name), count, r.groupBytes(r.bins), func(i int, to tableRecord) {
		g := r.group(index(i))
		writeGroup(to, &g, r.bins, r.FromBins)
	})
	w := &groupWalk{r.lineWalk(), count, r.bins}
	walk := walkGroups[float64]
	if r.elemBytes == 8 {
		walk = walkGroups[float32]
	}
	r.emitWalk(func(dst, src unsafe.Pointer) { walk(w, dst, src, table.data[0]) })
}

type groupWalk struct {
	lineWalk
	groups, bins int
}

// walkGroups does for single reals what ToBins and FromBins do for vectors.
func walkGroups[F float32 | float64](w *groupWalk, dst, src, table unsafe.Pointer) {
	if w.bins == 1 {
		walkSingleBins[F](w, dst, src, table)
		return
	}
	reals, factors := 2*w.bins, 2*w.bins*w.bins
	recordBytes := rowsBytes(w.bins) + factors*int(unsafe.Sizeof([2]F{}))
	for i := range w.groups {
		record := unsafe.Add(table, i*recordBytes)
		rows := unsafe.Slice((*int32)(record), reals+w.bins)
		realRows, binRows := rows[:reals], rows[reals:]
		factor := unsafe.Slice((*[2]F)(unsafe.Add(record, rowsBytes(w.bins))), factors)
		for line := range w.lines.Len {
			x, z := w.line(line, dst, src)
			if w.fromBins {
				for j, realRow := range realRows {
					var sum F
					for b, binRow := range binRows {
						bin := (*[2]F)(unsafe.Add(z, int(binRow)*w.binStride))
						sum += bin[0]*factor[reals*b+j][0] + bin[1]*factor[reals*b+j][1]
					}
					*(*F)(unsafe.Add(x, int(realRow)*w.realStride)) = sum
				}
				continue
			}
			for b, binRow := range binRows {
				var re, im F
				for j, realRow := range realRows {
					value := *(*F)(unsafe.Add(x, int(realRow)*w.realStride))
					re += value * factor[reals*b+j][0]
					im += value * factor[reals*b+j][1]
				}
				*(*[2]F)(unsafe.Add(z, int(binRow)*w.binStride)) = [2]F{re, im}
			}
		}
	}
}

// walkSingleBins is walkGroups for groups of one bin, without its inner loops.
func walkSingleBins[F float32 | float64](w *groupWalk, dst, src, table unsafe.Pointer) {
	type record struct {
		x, y, z, _ int32
		f, g       [2]F // the factors of x and y
	}
	records := unsafe.Slice((*record)(table), w.groups)
	realStride, binStride := w.realStride, w.binStride
	for line := range w.lines.Len {
		reals, bins := w.line(line, dst, src)
		for i := range records {
			r := &records[i]
			x := (*F)(unsafe.Add(reals, int(r.x)*realStride))
			y := (*F)(unsafe.Add(reals, int(r.y)*realStride))
			z := (*[2]F)(unsafe.Add(bins, int(r.z)*binStride))
			if w.fromBins {
				re, im := z[0], z[1]
				*x = re*r.f[0] + im*r.f[1]
				*y = re*r.g[0] + im*r.g[1]
			} else {
				a, b := *x, *y
				z[0] = a*r.f[0] + b*r.g[0]
				z[1] = a*r.f[1] + b*r.g[1]
			}
		}
	}
}

// A runWalk takes each bin z with two reals x and y, whose factors are f and i·sign·f.
// Its table has w^b − 1 for each place in a block, if the factors turn, and then f for each block.
type runWalk struct {
	lineWalk
	count, block int
	turns        int // the entries of the first kind
	x, y, z      progression
	sign         float64 // 0 where y is x
}

// A progression is byte offsets.
type progression struct{ first, step int }

func (p progression) at(i int) int { return p.first + i*p.step }

// byRun emits the groups from first to before end.
func (r rowMap) byRun(first, end int) {
	const leastBlock = 256 // repays the start of a loop
	g, next := r.group(first), r.group(first+1)
	w := &runWalk{lineWalk: r.lineWalk(), count: end - first, block: end - first}
	w.x = progression{g.reals[0] * w.realStride, (next.reals[0] - g.reals[0]) * w.realStride}
	w.y = progression{g.reals[1] * w.realStride, (next.reals[1] - g.reals[1]) * w.realStride}
	w.z = progression{g.bins[0] * w.binStride, w.binStride}
	w.sign = g.sign()
	if r.period != 0 {
		w.block = blockOfRun(w.count, leastBlock)
		w.turns = w.block
	}
	blocks := (w.count + w.block - 1) / w.block
	table := r.factorTable(entriesOf(r.tableName(fmt.Sprint("run ", first)), w.turns+blocks, func(i int) complex128 {
		if i < w.turns {
			return r.turnMinusOne(i)
		}
		return r.group(first + (i-w.turns)*w.block).factor[0][0]
	}))
	walk := walkRun[float64]
	if r.elemBytes == 8 {
		walk = walkRun[float32]
	}
	r.emitWalk(func(dst, src unsafe.Pointer) { walk(w, dst, src, table.data[0]) })
}

// blockOfRun balances the two tables of a run, and keeps the turn within a block small.
func blockOfRun(count, least int) int {
	const leastBlocks = 4
	return max(int(math.Sqrt(float64(count))), min(least, count/leastBlocks))
}

func walkRun[F float32 | float64](w *runWalk, dst, src, table unsafe.Pointer) {
	blocks := (w.count + w.block - 1) / w.block
	entries := unsafe.Slice((*[2]F)(table), w.turns+blocks)
	for line := range w.lines.Len {
		reals, bins := w.line(line, dst, src)
		for block, f := range entries[w.turns:] {
			first := block * w.block
			count := min(w.block, w.count-first)
			turns := entries[:min(w.turns, count)]
			x := unsafe.Add(reals, w.x.at(first))
			y := unsafe.Add(reals, w.y.at(first))
			z := unsafe.Add(bins, w.z.at(first))
			if w.fromBins {
				blockFromBins(w, count, x, y, z, f, turns)
			} else {
				blockToBins(w, count, x, y, z, f, turns)
			}
		}
	}
}

// blockToBins is z = (x + i·sign·y)·f.
func blockToBins[F float32 | float64](w *runWalk, count int, x, y, z unsafe.Pointer, f [2]F, turns [][2]F) {
	xStep, yStep, zStep := w.x.step, w.y.step, w.z.step
	fRe, fIm := f[0], f[1]
	sign := F(w.sign)
	if len(turns) == 0 && fIm == 0 {
		yFactor := sign * fRe
		for i := range count {
			bin := (*[2]F)(unsafe.Add(z, i*zStep))
			bin[0] = *(*F)(unsafe.Add(x, i*xStep)) * fRe
			bin[1] = *(*F)(unsafe.Add(y, i*yStep)) * yFactor
		}
		return
	}
	for i := range count {
		re, im := fRe, fIm
		if i < len(turns) {
			re += fRe*turns[i][0] - fIm*turns[i][1]
			im += fRe*turns[i][1] + fIm*turns[i][0]
		}
		a := *(*F)(unsafe.Add(x, i*xStep))
		b := *(*F)(unsafe.Add(y, i*yStep)) * sign
		bin := (*[2]F)(unsafe.Add(z, i*zStep))
		bin[0] = a*re - b*im
		bin[1] = a*im + b*re
	}
}

// blockFromBins is x = Re(f·z) and y = Re(i·sign·f·z). It writes x last, as the two may be one.
func blockFromBins[F float32 | float64](w *runWalk, count int, x, y, z unsafe.Pointer, f [2]F, turns [][2]F) {
	xStep, yStep, zStep := w.x.step, w.y.step, w.z.step
	fRe, fIm := f[0], f[1]
	sign := F(-w.sign)
	if len(turns) == 0 && fIm == 0 {
		yFactor := sign * fRe
		for i := range count {
			bin := (*[2]F)(unsafe.Add(z, i*zStep))
			*(*F)(unsafe.Add(y, i*yStep)) = bin[1] * yFactor
			*(*F)(unsafe.Add(x, i*xStep)) = bin[0] * fRe
		}
		return
	}
	for i := range count {
		re, im := fRe, fIm
		if i < len(turns) {
			re += fRe*turns[i][0] - fIm*turns[i][1]
			im += fRe*turns[i][1] + fIm*turns[i][0]
		}
		bin := (*[2]F)(unsafe.Add(z, i*zStep))
		a, b := bin[0], bin[1]
		*(*F)(unsafe.Add(y, i*yStep)) = (a*im + b*re) * sign
		*(*F)(unsafe.Add(x, i*xStep)) = a*re - b*im
	}
}
