package gridding

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/gridkernel"
)

// Points is a design's points, sorted. Any number of calls may share it.
type Points interface {
	// Spread overwrites a grid.
	Spread(grid unsafe.Pointer, values Values, workers int) error
	// Interpolate overwrites the values, and the grid's halos.
	Interpolate(values Values, grid unsafe.Pointer, workers int) error
	// Bytes is the memory that it holds.
	Bytes() int
	// Free gives that back without waiting for the collector. No call may be running, or follow.
	Free()
}

// Values is a complex number for each point, in the caller's order.
type Values struct {
	Data   unsafe.Pointer
	Stride int // in bytes
}

// places has a real for each axis, as withPiece makes it.
type places[F float] interface{ [1]F | [2]F | [3]F }

type point[F float, P places[F]] struct {
	gridkernel.Point
	places P
}

func (p *Problem) pointBytes() int { return 8 + len(p.Modes)*p.elemBytes()/2 }

type sorted[F float, P places[F]] struct {
	*Design
	points []point[F, P] // and then one more block, with any contents, which only prefetching reads
	memory engine.Loan   // that holds the points

	slabs   []slab    // tile by tile
	colours [][]int32 // the tiles of each colour
	program program
}

type slab struct {
	span
	crowds []span
}

// A span is the points from start up to end.
type span struct{ start, end int }

// NewPoints reads and sorts the points. It needs at least one.
func (d *Design) NewPoints(coordinates []Coordinates, workers int) (Points, error) {
	if d.Double {
		return pointsOf[float64](d, coordinates, workers)
	}
	return pointsOf[float32](d, coordinates, workers)
}

func pointsOf[F float](d *Design, coordinates []Coordinates, workers int) (Points, error) {
	switch len(coordinates) {
	case 1:
		return newSorted[F, [1]F](d, coordinates, workers)
	case 2:
		return newSorted[F, [2]F](d, coordinates, workers)
	}
	return newSorted[F, [3]F](d, coordinates, workers)
}

func newSorted[F float, P places[F]](d *Design, coordinates []Coordinates, workers int) (Points, error) {
	program := newProgram[F](d)
	padded := d.Points + program.blockPoints
	memory, err := engine.Borrow(padded*d.pointBytes(), "the points")
	if err != nil {
		return nil, err
	}
	s := &sorted[F, P]{Design: d, points: unsafe.Slice((*point[F, P])(memory.Data()), padded), memory: memory, program: program}
	if err := s.sort(coordinates, workers); err != nil {
		memory.Release()
		return nil, err
	}
	s.colours = d.tilesByColour()
	return s, nil
}

func (s *sorted[F, P]) Bytes() int { return len(s.points) * s.pointBytes() }

func (s *sorted[F, P]) Free() { s.memory.Release() }

// WorkersFor is how many of the workers a job of that many cycles can keep busy. It is at least 1.
func WorkersFor(cycles float64, workers int) int {
	const leastCycles = 100_000 // for each worker
	return int(max(1, min(float64(workers), cycles/leastCycles)))
}
