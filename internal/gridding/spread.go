package gridding

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

func (s *sorted[F, P]) Spread(memory unsafe.Pointer, values Values, workers int) error {
	defer runtime.KeepAlive(s) // for its points
	workers = WorkersFor(s.Cycles()/float64(len(s.colours)), workers)
	g := gridAt[F](s.Design, memory)
	blockBytes := s.program.scratchBytes()
	for _, tiles := range s.colours {
		err := engine.RunTasks(len(tiles), workers, blockBytes+s.totalsBytes(), func(task int, scratch unsafe.Pointer) {
			w := spreader[F, P]{s, g, s.program.blockAt(scratch, memory, values), unsafe.Add(scratch, blockBytes)}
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
	block  block
	totals unsafe.Pointer // for a crowd
}

// spreadTile clears the cells that the tile is the first to reach, each plane just before the first slab that needs it, and spreads the slabs.
// It prefetches for the tile that this worker is likely to take next.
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

		w.prefetchSlab(w.block, next, w.slabs[slab].span)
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

func (w *spreader[F, P]) spreadSpan(points span) { w.inBlocks(w.block, points, (*program).spread) }
