// Package gridding is the part of a non-uniform FFT that is no FFT. It chooses a fine grid and a window φ,
// sorts the points, and moves values between the two. With u a point's place in cells, along each axis,
//
//	Spread:       grid[l] = Σ values[j]·φ(l − u[j])
//	Interpolate:  values[j] = Σ grid[l]·φ(l − u[j])
//
// The grid's spectrum is then that of the points times the window's, which [Design.Correction] divides out.
//
// A point's footprint is the cells that its window reaches. Footprints do not wrap around: each axis
// has a halo of further cells, which stand for its first ones.
//
// It trusts its callers to have checked that the memory is there.
package gridding

type float interface{ float32 | float64 }

// Every grid has three axes. One of lower rank has a single cell along the first.
const (
	planes = iota
	rows
	cells
	axisCount
)
