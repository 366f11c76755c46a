package gridding

// A crowd is a bin with so many points that a cell's sum would lose the tolerance, as at the centre of a radial scan.
// Its sums are carried, now and then, into totals of their own. What a total cannot take stays in the cell, as in Kahan's summation.

import (
	"slices"
	"unsafe"
)

// termsPerCarry is how many terms a cell can add up within the tolerance, if they are equal, so that their roundings may all go one way.
func (d *Design) termsPerCarry() int {
	const fewest, most = 32, 1 << 30
	return int(min(max(fewest, 2*d.Tolerance/(d.gain*d.roundoff())), most))
}

// keepCrowds goes through a slab's bins of more than termsPerCarry points, and keeps only the true crowds.
// Points that are well spread give unequal terms, which round at random, so a cell can take about the square of that number.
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

// totalsBytes is the room for a total for each cell that one bin reaches.
func (d *Design) totalsBytes() int {
	bytes := d.elemBytes()
	for _, a := range d.axes {
		bytes *= min(a.bin+a.halo(), a.extent())
	}
	return bytes
}

// spreadCrowd moves what the cells hold into the totals, spreads the points in runs with a carry after each, and adds the totals back.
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
