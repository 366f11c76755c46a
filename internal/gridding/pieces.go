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
	// mostTerms bounds a polynomial's coefficients.
	mostTerms = 6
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

// newWeigher lays out an axis's polynomials. Those of a row are in the kernels' own order, and the others in the natural one.
func newWeigher[F float](a *axis, set *gridkernel.Set, isRow, alternates bool) weigher {
	realsPerVector := 2 * set.Lanes
	vectors := (a.reach + realsPerVector - 1) / realsPerVector
	reals := vectors * realsPerVector
	terms := set.Degree + 1
	pieceBytes := terms * reals * int(unsafe.Sizeof(F(0)))
	memory := pages.FromHeap(a.phases * a.pieces * pieceBytes)
	table := unsafe.Slice((*F)(memory), a.phases*a.pieces*terms*reals)

	fit := newFitter(a.window, a.pieces, terms)
	for piece := range a.pieces {
		for step := range a.width {
			polynomial := fit.polynomial(piece, step)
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

// A fitter interpolates a window at Chebyshev's nodes between −½ and ½.
type fitter struct {
	window
	pieces int
	peak   float64
	nodes  []float64
}

func newFitter(w window, pieces, terms int) fitter {
	f := fitter{w, pieces, w.unscaled(0), make([]float64, terms)}
	for i := range f.nodes {
		f.nodes[i] = math.Cos(math.Pi*(float64(i)+0.5)/float64(terms)) / 2
	}
	return f
}

// polynomial gives the weight of the cell that is so many steps into the window of a point in a piece, constant term first.
// It takes Newton's divided differences, and then multiplies his form out.
func (f *fitter) polynomial(piece, step int) (c [mostTerms]float64) {
	middle := float64(step+1) - float64(f.width)/2 - (float64(piece)+0.5)/float64(f.pieces)
	for i, t := range f.nodes {
		c[i] = f.unscaled(middle-t/float64(f.pieces)) / f.peak
	}
	last := len(f.nodes) - 1
	for order := 1; order <= last; order++ {
		for i := last; i >= order; i-- {
			c[i] = (c[i] - c[i-1]) / (f.nodes[i] - f.nodes[i-order])
		}
	}
	for order := last - 1; order >= 0; order-- {
		for i := order; i < last; i++ {
			c[i] -= c[i+1] * f.nodes[order]
		}
	}
	return c
}
