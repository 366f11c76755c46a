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
		b, own := s.program.blockAt(scratch, memory, values), s.slabs[slab].span
		s.prefetchSlab(b, min(slab+1, len(s.slabs)-1), own)
		s.inBlocks(b, own, (*program).interpolate)
	})
}
