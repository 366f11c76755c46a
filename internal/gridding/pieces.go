package gridding

// The kernels evaluate the window by polynomials. Each cell is cut into pieces, small enough for a low degree, and
// each piece has a polynomial for every cell of the footprint. Pieces go on over several cells, its phases,
// where the weights depend on the cell too: on its lane in a vector, or on its sign.

import (
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/pages"
)

const (
	// mostPieces is what a byte can count, over all phases.
	mostPieces = 256
)

// piecesPerCell is the least power of two that keeps the weights within a tolerance.
func (d *Design) piecesPerCell(w window, tolerance float64) int {
	// Interpolation at Chebyshev's nodes errs by 2·(h/4)ⁿ/n! times the n-th derivative, which is taken from the Gaussian nearest to φ.
	variance := float64(w.width*w.width) / (4 * w.beta)
	terms := d.kernels.Degree + 1
	fitting := 2.0
	for n := 2; n <= terms; n += 2 {
		fitting /= 16 * float64(n) * variance
	}
	// A point's place in its piece gives up a byte to the piece's number.
	placing := 64 * d.roundoff()

	pieces := 2
	for pieces < mostPieces/max(d.kernels.Lanes, 2) {
		h := 1 / float64(pieces)
		if fitting*math.Pow(h, float64(terms))+placing*h <= tolerance {
			break
		}
		pieces *= 2
	}
	return pieces
}

// A weigher has what the Weigh kernel needs for one axis.
type weigher struct {
	coefficients unsafe.Pointer
	pieceBytes   int
	vectors      int // of weights
}

func (a *axis) weightVectors(set *gridkernel.Set) int {
	return roundUp(a.reach, 2*set.Lanes) / (2 * set.Lanes)
}

// newWeigher lays out an axis's polynomials. Those of a row are in the kernels' own order, and the others in the natural one.
func newWeigher[F float](a *axis, set *gridkernel.Set, isRow, alternates bool) weigher {
	vectors := a.weightVectors(set)
	reals := vectors * 2 * set.Lanes
	terms := set.Degree + 1
	pieceBytes := terms * reals * int(unsafe.Sizeof(F(0)))
	memory := pages.FromHeap(a.phases * a.pieces * pieceBytes)
	table := unsafe.Slice((*F)(memory), a.phases*a.pieces*terms*reals)

	fit, peak := newFitter(terms), a.unscaled(0)
	for piece := range a.pieces {
		for step := range a.width {
			// This is for the cell that is so many steps into the window of a point in that piece.
			middle := float64(step+1) - float64(a.width)/2 - (float64(piece)+0.5)/float64(a.pieces)
			polynomial := fit.polynomial(func(t float64) float64 { return a.unscaled(middle-t/float64(a.pieces)) / peak })
			for phase := range a.phases {
				at := phase%a.alignment + step
				if isRow {
					at = set.CellWeightIndex(at)
				}
				sign := 1.0
				if alternates && (phase+step)%2 == 1 {
					sign = -1
				}
				first := (phase*a.pieces+piece)*terms*reals + at
				for k, c := range polynomial[:terms] {
					table[first+k*reals] = F(sign * c)
				}
			}
		}
	}
	return weigher{memory, pieceBytes, vectors}
}
