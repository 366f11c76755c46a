package gridding

// What spreading and interpolation share: the loop over blocks of points, and the prefetching of cells.
// The grid is visited in short runs, which the hardware's own prefetcher does not foresee.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// inBlocks weighs the points of a span, a block at a time, and visits their footprints.
func (s *sorted[F, P]) inBlocks(b block, left span, visit func(p *program, b block, count int)) {
	for left.start < left.end {
		count := min(left.end-left.start, s.program.blockPoints)
		s.program.weigh(b, unsafe.Pointer(&s.points[left.start]), count)
		visit(&s.program, b, count)
		left.start += count
	}
}

// prefetchSlab has the kernels fetch the cells that a slab is the first to reach. Each point that they visit meanwhile fetches an equal share.
func (s *sorted[F, P]) prefetchSlab(b block, slab int, meanwhile span) {
	// Where points are so sparse that each would fetch more than this, most cells would be fetched in vain.
	const largestShare = 2 * kernel.BurstBytes

	b.share = 0
	bodies := int64(meanwhile.end-meanwhile.start) * int64(s.program.planes)
	// The hardware follows a line by itself, and a small grid is in cache already.
	if bodies == 0 || len(s.Modes) == 1 || s.GridBytes() <= slabBytes {
		return
	}
	wanted := s.lastPlaneReached(slab)
	runs := wanted.high[rows] - wanted.low[rows]
	run := roundUp((wanted.high[cells]-wanted.low[cells])*s.elemBytes(), kernel.BurstBytes)
	start := uintptr(b.grid) + uintptr(s.offset(wanted.low)*s.elemBytes())
	b.cells = kernel.Stream{Next: start, End: start + uintptr(run), More: runs - 1, Run: run, Stride: s.program.rowBytes}
	if share := int(int64(runs*run)/bodies) + 1; share <= largestShare {
		b.share = share
	}
}
