package gridding

// The kernels evaluate the window by polynomials. Each cell is cut into pieces, small enough for a low degree, and
// each piece has a polynomial for every cell of the footprint. Pieces go on over several cells, its phases,
// where the weights depend on the cell too: on its lane in a vector, or on its sign.

import (
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/pages"
)

const (
	// mostPieces is what a byte can count, over all phases.
	mostPieces = 256
	// coefficientBytes is how much of the first-level cache a lower degree may take with its smaller pieces.
	coefficientBytes = 10 << 10
)

// choosePieces takes the lowest degree that meets the tolerance with pieces that stay in cache, or else the highest.
func (d *Design) choosePieces() {
	for _, d.degree = range d.kernels.Degrees {
		for i := d.firstAxis(); i < axisCount; i++ {
			a := &d.axes[i]
			a.phases = a.alignment
			if d.Centered {
				a.phases = max(a.phases, 2)
			}
			a.pieces = 2
			for !d.fitsWell(a) && a.pieces < mostPieces/max(d.kernels.Lanes, 2) {
				a.pieces *= 2
			}
		}
		along := &d.axes[cells]
		bytes := along.phases * along.pieces * (d.degree + 1) * along.weightVectors(d.kernels) * d.vectorBytes()
		allFit := !slices.ContainsFunc(d.axes[d.firstAxis():], func(a axis) bool { return !d.fitsWell(&a) })
		if allFit && bytes <= coefficientBytes {
			return
		}
	}
}

// fitsWell reports whether the weights' errors, which are magnified like roundings, are a small part of the tolerance.
func (d *Design) fitsWell(a *axis) bool {
	// With n terms, interpolation at Chebyshev's nodes errs by 2·(h/4)ⁿ/n! times the n-th derivative.
	// For the Gaussian nearest to φ, that is at most √((n−1)!)·1.4/deviationⁿ.
	n, h, deviation := float64(d.degree+1), 1/float64(a.pieces), float64(a.width)/(2*math.Sqrt(a.beta))
	fitting := 2.8 * math.Pow(h/(4*deviation), n) / (n * math.Sqrt(math.Gamma(n)))
	// A point's place in its piece gives up its lowest byte to the piece's number, which moves it by about this many cells.
	placing := 64 * d.roundoff() * h
	return (fitting+placing)*max(1, a.gain) <= d.Tolerance/6
}

func (d *Design) vectorBytes() int { return d.kernels.Lanes * d.elemBytes() }

func (a *axis) weightVectors(set *gridkernel.Set) int {
	return roundUp(a.reach, 2*set.Lanes) / (2 * set.Lanes)
}

// newCoefficients lays out the polynomials as the kernels that weigh want them. It also gives the bytes of a row.
func newCoefficients[F float](d *Design) (memory unsafe.Pointer, rowBytes int) {
	terms, vector := d.degree+1, 2*d.kernels.Lanes
	count, reals := 0, 0
	for _, a := range d.axes[d.firstAxis():] {
		count = max(count, a.phases*a.pieces)
		reals += a.weightVectors(d.kernels) * terms * vector
	}
	rowBytes = reals * d.elemBytes() / 2
	memory = pages.FromHeap(count * rowBytes)
	table := unsafe.Slice((*F)(memory), count*reals)

	for i := cells; i >= d.firstAxis(); i-- {
		a := &d.axes[i]
		for j, p := range a.polynomials(terms) {
			piece, step := j/a.width, j%a.width
			for phase := range a.phases {
				at := phase%a.alignment + step
				if i != rows {
					at = d.kernels.CellWeightIndex(at)
				}
				sign := 1.0
				if d.Centered && (phase+step)%2 == 1 {
					sign = -1
				}
				first := (phase*a.pieces+piece)*reals + at/vector*terms*vector + at%vector
				for k, c := range p[:terms] {
					table[first+k*vector] = F(sign * c)
				}
			}
		}
		table = table[a.weightVectors(d.kernels)*terms*vector:]
	}
	return memory, rowBytes
}

// polynomials has, for a point in each piece, the weight of each cell under its window.
func (a *axis) polynomials(terms int) []polynomial {
	fit, peak := newFitter(terms), a.unscaled(0)
	all := make([]polynomial, a.pieces*a.width)
	for j := range len(all) / 2 {
		piece, step := j/a.width, j%a.width
		middle := float64(step+1) - float64(a.width)/2 - (float64(piece)+0.5)/float64(a.pieces)
		p := fit.polynomial(func(t float64) float64 { return a.unscaled(middle-t/float64(a.pieces)) / peak })
		all[j] = p
		all[len(all)-1-j] = polynomial{p[0], -p[1], p[2], -p[3], p[4], -p[5]} // the window is even
	}
	return all
}
