package gridding

// What spreading and interpolation share: the start of a block of points, and prefetching. The values
// are in the caller's order, and the grid is visited in short runs, so the hardware foresees neither.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/kernel"
)

// startBlock takes the first points of a span, and makes their tables. Those have the kernels prefetch the next block's values.
func (s *sorted[F, P]) startBlock(b block, left *span, values Values) []point[F, P] {
	count := min(left.end-left.start, s.program.blockPoints)
	points, next := s.points[left.start:][:count], s.points[left.start+count:][:count]
	left.start += count

	writeHeaders(b.planeTables, s.program.plane.tableBytes, points, next, int32(values.Stride/4))
	s.program.weigh(b, unsafe.Pointer(&points[0].places), count)
	return points
}

// writeHeaders lets the distance to a value overflow, which only wastes its prefetch.
func writeHeaders[F float, P places[F]](tables unsafe.Pointer, tableBytes int, points, next []point[F, P], stride int32) {
	next = next[:len(points)]
	for i := range points {
		*(*gridkernel.Header)(unsafe.Add(tables, i*tableBytes)) = gridkernel.Header{Cell: points[i].cell, Wanted: int32(next[i].index) * stride}
	}
}

// prefetchSlab has the kernels fetch the new cells of a slab, evenly over the points that come first.
func (s *sorted[F, P]) prefetchSlab(b block, grid unsafe.Pointer, slab int, meanwhile span) {
	// Where points are so sparse that each would fetch more than this, most cells would be fetched in vain.
	const largestShare = 2 * kernel.BurstBytes

	b.share = 0
	bodies := int64(meanwhile.end-meanwhile.start) * int64(s.program.planes)
	if bodies == 0 {
		return
	}
	wanted := s.lastPlaneReached(slab)
	runs := wanted.high[rows] - wanted.low[rows]
	run := roundUp((wanted.high[cells]-wanted.low[cells])*s.elemBytes(), kernel.BurstBytes)
	start := uintptr(grid) + uintptr(s.offset(wanted.low)*s.elemBytes())
	b.cells = kernel.Stream{Next: start, End: start + uintptr(run), More: runs - 1, Run: run, Stride: s.program.rowBytes}
	if share := int(int64(runs*run)/bodies) + 1; share <= largestShare {
		b.share = share
	}
}
