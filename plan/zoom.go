package plan

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// Zoom gives the steps that take n elements along a dimension to m values of their spectrum. With e(t) = exp(−2πi·t),
//
//	X[k] = Σj x[j]·e(j·(start + k·step))
//
// Since 2jk = j² + k² − (k−j)², that is a convolution, which zeros can pad to any length from n+m−1 up (Bluestein):
//
//	X[k] = e(k²·step/2) · Σj x[j]·e(j·start + j²·step/2) · e(−(k−j)²·step/2)
func Zoom(d, n, m int, start, step float64) []Step {
	padded := zoomLength(n + m - 1)
	s := steps{timesTable{d, Chirp{n, start, step}}}
	if padded > n {
		s = append(s, Resize{d, n, padded, []Piece{{Len: n}}})
	}
	s = append(s,
		Transform{Kind: DFT, Along: []int{d}, Scale: 1},
		timesTable{d, ChirpSpectrum{padded, n, m, step}},
		Transform{Kind: DFT, Along: []int{d}, Scale: 1, Inverse: true})
	if padded > m {
		s = append(s, Resize{d, padded, m, []Piece{{Len: m}}})
	}
	return append(s, timesTable{d, Chirp{m, 0, step}})
}

// zoomLength rounds up to 4, 5 or 6 times a power of two. Those are fast at every level, which steps cannot depend on.
func zoomLength(least int) int {
	for power := 1; ; power *= 2 {
		for _, factor := range [...]int{4, 5, 6} {
			if factor*power >= least {
				return factor * power
			}
		}
	}
}

// A Chirp is the table of e(j·Start + j²·Step/2), for j below Len.
type Chirp struct {
	Len         int
	Start, Step float64
}

func (c Chirp) String() string { return fmt.Sprint("zoom chirp ", c.Len, c.Start, c.Step) }

// A ChirpSpectrum is the table that convolves a line of Len with e(−i²·Step/2), for −From < i < To. It is divided by Len.
type ChirpSpectrum struct {
	Len, From, To int
	Step          float64
}

func (c ChirpSpectrum) String() string {
	return fmt.Sprint("zoom spectrum ", c.Len, c.From, c.To, c.Step)
}

// timesTable is the step that multiplies each line along a dimension by a table of complex numbers.
type timesTable struct {
	dimension int
	table     recipe.Table
}

func (t timesTable) spans(d int) bool { return d == t.dimension }

func (timesTable) result(s shape) shape { return shape{Format: Complex, Lens: s.Lens} }

func (timesTable) worksInPlace(s shape) bool { return s.Format == Complex }

func (t timesTable) plan(p part, from, to array) []node {
	factors := solver.Array{Place: p.Table(t.table), Shape: shape{Format: Complex}, Strides: make([]int, len(from.Lens))}
	factors.Strides[t.dimension] = p.SizeOf(Complex)
	p.inputs = map[int]solver.Array{1: factors}
	return timesFirstInput(from.Format).plan(p, from, to)
}
