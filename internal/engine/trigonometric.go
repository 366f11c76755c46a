package engine

import (
	"fmt"
	"math/cmplx"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/planner"
)

func init() { register((*emitter).binMap) }

func (e *emitter) binMap(leaf planner.BinMap) {
	m, out := mapsOf(leaf.Basis, leaf.N)
	if leaf.FromBins {
		m = out
	}
	binStride := min(leaf.Bins.Elem, e.vectorBytes) // which divides every row's offset
	table := e.groupTable(leaf, m, binStride)
	s := e.newStep(kernel.ToBins, m.bins, leaf.Reals.Place, leaf.Reals.Elem, leaf.Bins.Place, binStride)
	reals, bins := leaf.Reals.Vectors, leaf.Vectors.Evenly(2*e.vectorBytes)
	blocks := over(leaf.Blocks, leaf.Reals.Block, leaf.Bins.Block, 0)
	if leaf.FromBins {
		s = e.newStep(kernel.FromBins, m.bins, leaf.Bins.Place, binStride, leaf.Reals.Place, leaf.Reals.Elem)
		reals, bins, blocks.Src, blocks.Dst = bins, reals, blocks.Dst, blocks.Src
	}
	if leaf.Vectors.Count() > 0 {
		s.table = table
		e.emitParts(s, parts(leaf.Vectors, reals, bins, noTable), over(m.groups, 0, 0, e.groupBytes(m.bins)), blocks)
		return
	}
	run := mapLine[float64]
	if e.elemBytes == 8 {
		run = mapLine[float32]
	}
	e.emit(goStep(s.src, s.dst, func(dst, src unsafe.Pointer) { run(dst, src, table.data[0], &leaf, m.groups, m.bins) }))
}

// rowsBytes is the room for the rows of a group of that many bins, before its factors.
func rowsBytes(bins int) int { return 16 * bins }

func (c *compiler) groupBytes(bins int) int { return rowsBytes(bins) + 2*bins*bins*c.elemBytes }

// groupTable holds a map as its kernel reads it.
func (c *compiler) groupTable(leaf planner.BinMap, m sparseMap, binStride int) *table {
	// The transform reads its bins with the first stage's digit as the most significant, and writes them with it as the least.
	binRow := func(bin int) int32 {
		offset := 0
		for i := range leaf.Radices {
			if !leaf.FromBins {
				i = len(leaf.Radices) - 1 - i
			}
			offset, bin = offset+bin%leaf.Radices[i]*leaf.Bins.Digits[i], bin/leaf.Radices[i]
		}
		return int32(offset / binStride)
	}
	size := c.groupBytes(m.bins)
	t := &table{bytes: wholeLines(int64(m.groups) * int64(size))}
	t.fill = func(at unsafe.Pointer) error {
		t.data = [2]unsafe.Pointer{at, at}
		for i := range m.groups {
			g, rows := m.group(i), unsafe.Slice((*int32)(unsafe.Add(at, i*size)), 3*m.bins)
			for row, real := range g.reals[:2*m.bins] {
				rows[row] = int32(real)
				for b, bin := range g.bins[:m.bins] {
					factor, isRepeat := g.factor[b][row], slices.Contains(g.reals[:row], real)
					if leaf.FromBins {
						factor, isRepeat = cmplx.Conj(factor), slices.Contains(g.bins[:b], bin)
					}
					if isRepeat { // what is read twice counts once
						factor = 0
					}
					rows[2*m.bins+b] = binRow(bin)
					c.setEntry(unsafe.Add(at, i*size+rowsBytes(m.bins)), 2*m.bins*b+row, factor)
				}
			}
		}
		return nil
	}
	return c.declare(fmt.Sprint(leaf, leaf.Radices, leaf.Bins.Digits, binStride), t)
}

func (c *compiler) setEntry(entries unsafe.Pointer, i int, z complex128) {
	if at := unsafe.Add(entries, i*c.elemBytes); c.elemBytes == 8 {
		*(*complex64)(at) = complex64(z)
	} else {
		*(*complex128)(at) = z
	}
}

// mapLine does for one line what the kernels do for a vector of them.
func mapLine[F float32 | float64](dst, src, table unsafe.Pointer, leaf *planner.BinMap, groups, bins int) {
	reals, spectrum := src, dst
	if leaf.FromBins {
		reals, spectrum = dst, src
	}
	size := int(unsafe.Sizeof([2]F{}))
	realAt := func(row int32) *F { return (*F)(unsafe.Add(reals, int(row)*leaf.Reals.Elem)) }
	binAt := func(row int32) *[2]F { return (*[2]F)(unsafe.Add(spectrum, int(row)*size)) }
	for i := range groups {
		group := unsafe.Add(table, i*(rowsBytes(bins)+2*bins*bins*size))
		rows, factors := unsafe.Slice((*int32)(group), 3*bins), unsafe.Slice((*[2]F)(unsafe.Add(group, rowsBytes(bins))), 2*bins*bins)
		realRows, binRows := rows[:2*bins], rows[2*bins:]
		for b := 0; b < bins && !leaf.FromBins; b++ {
			var re, im F
			for j, row := range realRows {
				x, factor := *realAt(row), factors[2*bins*b+j]
				re, im = re+x*factor[0], im+x*factor[1]
			}
			*binAt(binRows[b]) = [2]F{re, im}
		}
		for j := 0; j < 2*bins && leaf.FromBins; j++ {
			var sum F
			for b, row := range binRows {
				z, factor := binAt(row), factors[2*bins*b+j]
				sum += z[0]*factor[0] + z[1]*factor[1]
			}
			*realAt(realRows[j]) = sum
		}
	}
}
