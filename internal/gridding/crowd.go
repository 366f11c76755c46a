package gridding

// A crowd is a bin with so many points that a cell's sum would lose the tolerance, as at the centre of a radial scan.
// Its sums are carried, now and then, into totals of their own. What a total cannot take stays in the cell, as in Kahan's summation.

import (
	"slices"
	"unsafe"
)

// termsPerCarry is how many equal terms a cell can take. Their roundings may all go one way.
func (d *Design) termsPerCarry() int {
	const fewest, most = 32, 1 << 30
	return int(min(max(fewest, 2*d.Tolerance/(d.gain*d.roundoff())), most))
}

// keepCrowds drops the full bins whose points are well spread. Unlike terms round at random, so a cell can take the square of their number.
func (s *sorted[F, P]) keepCrowds(own *slab) {
	terms := s.termsPerCarry()
	own.crowds = slices.DeleteFunc(own.crowds, func(bin span) bool {
		points := s.points[bin.start:bin.end]
		return len(points)/terms < terms/4 && mostInOneCell(points) <= terms
	})
}

// mostInOneCell counts by a hash of the cell, so it may overestimate.
func mostInOneCell[F float, P places[F]](points []point[F, P]) int {
	const goldenRatio = 0x9e3779b1
	var counts [256]int32
	for i := range points {
		counts[points[i].Cell*goldenRatio>>24]++
	}
	return int(slices.Max(counts[:]))
}

func (d *Design) totalsBytes() int {
	bytes := d.elemBytes()
	for _, a := range d.axes {
		bytes *= min(a.bin+a.halo(), a.extent())
	}
	return bytes
}

func (w *spreader[F, P]) spreadCrowd(crowd span) {
	reached := w.reachedByBin(int(w.points[crowd.start].Cell) * w.kernels.Lanes)
	withTotals := func(visit func(sums, totals []F)) {
		done := 0
		w.grid.eachRow(reached, func(sums []F) {
			visit(sums, unsafe.Slice((*F)(w.totals), done+len(sums))[done:])
			done += len(sums)
		})
	}
	terms := w.termsPerCarry()
	for start := crowd.start; start < crowd.end; start += min(terms, crowd.end-start) {
		if start == crowd.start {
			withTotals(move)
		} else {
			withTotals(carry)
		}
		w.spreadSpan(span{start, start + min(terms, crowd.end-start)})
	}
	withTotals(add)
}

func move[F float](sums, totals []F) {
	copy(totals, sums)
	clear(sums)
}

func carry[F float](sums, totals []F) {
	totals = totals[:len(sums)]
	for i, sum := range sums {
		total := totals[i] + sum
		sums[i] = sum - (total - totals[i])
		totals[i] = total
	}
}
