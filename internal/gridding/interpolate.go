package gridding

import (
	"runtime"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

// blocksPerTask is enough to hide what a task costs. Points write nothing in common, so tasks need not follow the tiles.
const blocksPerTask = 16

func (s *sorted[F, P]) Interpolate(values Values, memory unsafe.Pointer, workers int) error {
	defer runtime.KeepAlive(s) // for its points
	workers = workersFor(s.Cycles(), workers)
	if err := gridAt[F](s.Design, memory).fillHalos(workers); err != nil {
		return err
	}
	perTask := blocksPerTask * s.program.blockPoints
	return engine.RunTasks((s.Points-1)/perTask+1, workers, s.program.scratchBytes(), func(task int, scratch unsafe.Pointer) {
		left := s.points[task*perTask:]
		s.interpolatePoints(values, memory, left[:min(len(left), perTask)], s.program.blockAt(scratch))
	})
}

func (s *sorted[F, P]) interpolatePoints(values Values, grid unsafe.Pointer, left []point[F, P], b block) {
	p := &s.program
	for len(left) > 0 {
		points := left[:min(len(left), p.blockPoints)]
		left = left[len(points):]

		tableBytes := p.plane.tableBytes
		for i := range points {
			*(*uint32)(unsafe.Add(b.planeTables, i*tableBytes)) = points[i].cell
		}
		p.weigh(b, unsafe.Pointer(&points[0].places), len(points))
		p.interpolate(b, grid, len(points))
		for i, value := range unsafe.Slice((*[2]F)(b.values), len(points)) {
			*(*[2]F)(unsafe.Add(values.Data, int(points[i].index)*values.Stride)) = value
		}
	}
}
