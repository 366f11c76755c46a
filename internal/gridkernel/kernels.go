// Package gridkernel holds the generated kernels of the non-uniform FFT. They follow the contract of
// package kernel, with one point to a body, and use no scale.
//
// A point's footprint is some rows of whole, aligned vectors of the grid, with zero weights where its
// window does not reach. Aligned, no access splits a cache line, and a load can be served by the store of the point before.
//
// The table of Spread and Interpolate is in whole vectors, of L lanes:
//
//   - the first 32 bytes or more have a [Header];
//   - then come the weights of a row's cells. That of lane l in vector v is part v%2 of lane l in vector v/2;
//   - then, unless there is one row, come the weights of the rows, as reals in order.
package gridkernel

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/simd"
)

// Kind says what a kernel's body does.
type Kind int

// The kinds.
const (
	// Spread adds one number of the source, times its weights, to a footprint in the destination.
	Spread Kind = iota
	// Interpolate writes one number to the destination: the weighted sum of a footprint in the source.
	Interpolate

	// The next three write such a table, for the [Point] that starts their own. DstStride is that of the values, and SrcAhead
	// is the distance to the point whose value is wanted. Each vector of weights is polynomials in a place, whose lowest byte names
	// a source row. That has, axis by axis from the last and vector by vector, the constant terms, the linear ones, and so on.

	WeighLine
	WeighPlane
	WeighVolume // a table for each plane of the footprint, and then one for the line across the planes
)

// Point is followed by its place along each axis, as a real.
type Point struct {
	Cell  uint32 // where its footprint starts, in vectors from the grid's start
	Index uint32 // of its value
}

// Header has distances in bytes.
type Header struct {
	Cell, Value int64 // to the footprint and to the number, from where the source and the destination are
	Wanted      int64 // from the constants argument to what the body prefetches, on amd64
}

// Shape tells the kernels apart. Rows and Vectors are those of a footprint. For the kinds that weigh,
// they count vectors of weights: for each outer axis, and for the last one.
type Shape struct {
	Kind                  Kind
	Rows, Vectors, Degree int
}

// Kernel is a generated function.
type Kernel struct {
	Shape
	Run kernel.Func
}

// Set is the kernels of one level and precision.
type Set struct {
	Lanes        int   // complex numbers per vector
	Degrees      []int // of the polynomials, rising
	WidestWindow int   // in cells
	Kernels      []Kernel
}

type precisions struct{ single, double *Set }

// For returns the kernels of a level that [simd.Check] accepts.
func For(level simd.Level, double bool) *Set {
	sets := assemblySets[level]
	if level == simd.Portable {
		sets = precisions{&portableSingle, &portableDouble}
	}
	if double {
		return sets.double
	}
	return sets.single
}

// HeaderBytes is the room that a table has for its header.
func HeaderBytes(vectorBytes int) int { return max(32, vectorBytes) }

// Find returns a kernel, or nil if the set has none of that shape.
func (s *Set) Find(shape Shape) kernel.Func {
	i := slices.IndexFunc(s.Kernels, func(k Kernel) bool { return k.Shape == shape })
	if i < 0 {
		return nil
	}
	return s.Kernels[i].Run
}

// CellWeightIndex is where, among the reals for a row's cells, that of a cell lies.
func (s *Set) CellWeightIndex(cell int) int {
	vector, lane := cell/s.Lanes, cell%s.Lanes
	return 2*(vector/2*s.Lanes+lane) + vector%2
}
