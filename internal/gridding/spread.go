package gridding

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

func (s *sorted[F, P]) Spread(memory unsafe.Pointer, values Values, workers int) error {
	defer runtime.KeepAlive(s) // for its points
	workers = workersFor(s.Cycles()/float64(len(s.colours)), workers)
	g := gridAt[F](s.Design, memory)
	blockBytes := s.program.scratchBytes()
	for _, tiles := range s.colours {
		err := engine.RunTasks(len(tiles), workers, blockBytes+s.totalsBytes(), func(task int, scratch unsafe.Pointer) {
			w := spreader[F, P]{s, g, values, s.program.blockAt(scratch, values), unsafe.Add(scratch, blockBytes)}
			w.spreadTile(int(tiles[task]), int(tiles[min(task+1, len(tiles)-1)]))
		})
		if err != nil {
			return err
		}
	}
	return g.foldHalos(workers)
}

// A spreader is one worker's part in a call.
type spreader[F float, P places[F]] struct {
	*sorted[F, P]
	grid   grid[F]
	values Values
	block  block
	totals unsafe.Pointer // for a crowd
}

func (w *spreader[F, P]) spreadTile(tile, nextTile int) {
	perTile := w.slabsPerTile()
	uncleared := w.firstReached(tile)
	for i := range perTile {
		slab := tile*perTile + i
		due, next := uncleared, nextTile*perTile
		if i < perTile-1 {
			due.high[planes], next = min(due.high[planes], w.lastPlaneReached(slab).high[planes]), slab+1
		}
		w.grid.eachRow(due, func(reals []F) { clear(reals) })
		uncleared.low[planes] = max(uncleared.low[planes], due.high[planes])

		w.prefetchSlab(w.block, unsafe.Pointer(&w.grid.reals[0]), next, w.slabs[slab].span)
		w.spreadSlab(&w.slabs[slab])
	}
}

func (w *spreader[F, P]) spreadSlab(s *slab) {
	left := s.span
	for _, crowd := range s.crowds {
		w.spreadSpan(span{left.start, crowd.start})
		w.spreadCrowd(crowd)
		left.start = crowd.end
	}
	w.spreadSpan(left)
}

func (w *spreader[F, P]) spreadSpan(left span) {
	for left.start < left.end {
		points := w.startBlock(w.block, &left, w.values)
		gather(unsafe.Slice((*[2]F)(w.block.values), len(points)), points, w.values)
		w.program.spread(unsafe.Pointer(&w.grid.reals[0]), w.block, len(points))
	}
}

func gather[F float, P places[F]](dst [][2]F, points []point[F, P], values Values) {
	for i := range points {
		dst[i] = *(*[2]F)(unsafe.Add(values.Data, int(points[i].index)*values.Stride))
	}
}

// A crowd is a bin with so many points that a cell's sum would lose the tolerance, as at the centre of a radial scan.
// Its sums are carried, now and then, into totals of their own. What a total cannot take stays in the cell, as in Kahan's summation.

// termsPerCarry is how many equal terms a cell can take. Their roundings may all go one way.
func (d *Design) termsPerCarry() int {
	const fewest, most = 32, 1 << 30
	return int(min(max(fewest, 2*d.Tolerance/(d.gain*d.roundoff())), most))
}

func (d *Design) totalsBytes() int {
	bytes := d.elemBytes()
	for _, a := range d.axes {
		bytes *= min(a.bin+a.halo(), a.extent())
	}
	return bytes
}

func (w *spreader[F, P]) spreadCrowd(crowd span) {
	reached := w.reachedByBin(int(w.points[crowd.start].cell) * w.kernels.Lanes)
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
