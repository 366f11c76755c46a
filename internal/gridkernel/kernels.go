// Package gridkernel holds the generated kernels of the non-uniform FFT. They follow the contract of
// package kernel, with one point to a body, and use no scale.
//
// A point's footprint is some rows of whole, aligned vectors of the grid, with zero weights where its
// window does not reach. Aligned, no access splits a cache line, and a load can be served by the store of the point before.
//
// The table of Spread and Interpolate is in whole vectors, of L lanes:
//
//   - the first starts with a [Header];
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
	// Weigh writes one row of vectors of polynomials, at the real that starts the table. The lowest byte of
	// that real names the source row, which has the vectors of their constant terms, then of their linear ones, and so on.
	Weigh Kind = iota
	// Spread adds the source's one number, times its weights, to a footprint in the destination.
	Spread
	// Interpolate writes one number: the weighted sum of a footprint in the source.
	Interpolate
)

// Header starts a point's table. It fills the smallest vector.
type Header struct {
	Cell   uint32 // the vectors from the grid's base to the footprint
	Wanted int32  // on amd64, the body prefetches what lies this many units of four bytes from the constants argument
}

// Kernel is a generated function with the shape of its body.
type Kernel struct {
	Kind          Kind
	Rows, Vectors int
	Run           kernel.Func
}

// Set is the kernels of one level and precision.
type Set struct {
	Lanes        int // complex numbers per vector
	Degree       int // of Weigh's polynomials
	WidestWindow int // in cells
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

// Find returns a kernel, or nil if the set has none of that kind and shape.
func (s *Set) Find(kind Kind, rows, vectors int) kernel.Func {
	i := slices.IndexFunc(s.Kernels, func(k Kernel) bool { return k.Kind == kind && k.Rows == rows && k.Vectors == vectors })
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
