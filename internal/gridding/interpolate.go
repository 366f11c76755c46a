package gridding

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

func (s *sorted[F, P]) Interpolate(values Values, memory unsafe.Pointer, workers int) error {
	defer runtime.KeepAlive(s) // for its points
	workers = WorkersFor(s.Cycles(), workers)
	if err := gridAt[F](s.Design, memory).fillHalos(workers); err != nil {
		return err
	}
	return engine.RunTasks(len(s.slabs), workers, s.program.scratchBytes(), func(slab int, scratch unsafe.Pointer) {
		b, left := s.program.blockAt(scratch, values), s.slabs[slab].span
		s.prefetchSlab(b, memory, min(slab+1, len(s.slabs)-1), left)
		for left.start < left.end {
			points := s.startBlock(b, &left, values)
			s.program.interpolate(b, memory, len(points))
			scatter(values, points, unsafe.Slice((*[2]F)(b.values), len(points)))
		}
	})
}

func scatter[F float, P places[F]](values Values, points []point[F, P], src [][2]F) {
	for i := range points {
		*(*[2]F)(unsafe.Add(values.Data, int(points[i].index)*values.Stride)) = src[i]
	}
}
