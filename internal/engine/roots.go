package engine

import (
	"math"
	"math/bits"
)

// Every twiddle is a root of unity. The circle has a few anchors, known to more than double precision,
// and a root is the nearest anchor a, turned by a small angle δ:
//
//	a·exp(−iδ) = a + a·(cos δ − 1 − i·sin δ)
//
// The angle is reduced in integers, and the second term is so small that only the last sum's rounding shows.

// anchorCount keeps the anchors within the nearest cache, and δ within 0.0123.
const anchorCount = 256

// An anchor is rounded + rest.
type anchor struct{ rounded, rest complex128 }

var anchors = makeAnchors()

// root is exp(−2πi·k/n), for k from 0 up. It is exact where that lies on an axis.
func root(k, n int64) complex128 {
	spacing := 1 / float64(n)
	nearest := int64(float64(k)*anchorCount*spacing + 0.5)
	beyond := k*anchorCount - nearest*n // right even if both products wrap around
	angle := float64(beyond) * (2 * math.Pi / anchorCount * spacing)
	square := angle * angle
	cosMinusOne := square * (-1.0/2 + square*(1.0/24-square*(1.0/720)))
	sin := angle + angle*square*(-1.0/6+square*(1.0/120-square*(1.0/5040)))
	a := &anchors[nearest&(anchorCount-1)]
	return a.rounded + (a.rest + a.rounded*complex(cosMinusOne, -sin))
}

func rootOfProduct(j, k, n int) complex128 { return root(int64(j)*int64(k), int64(n)) }

// hasSpareDigits reports whether tables are in single precision. The error of a
// few dozen products in a row then does not show, and those are quicker than roots.
func (c *compiler) hasSpareDigits() bool { return c.elemBytes < complex128Bytes }

// writePowers writes w^k for k = first, first+step, …, with w the n-th root of unity, to every stride-th place.
func (c *compiler) writePowers(to []complex128, stride int, first, step, n int64) {
	const longestChain = 64
	if !c.hasSpareDigits() || len(to) > longestChain*stride {
		for i, k := 0, first; i < len(to); i, k = i+stride, k+step {
			to[i] = root(k, n)
		}
		return
	}
	ratio := root(step, n)
	w := ratio
	if first != step {
		w = root(first, n)
	}
	for i := 0; i < len(to); i += stride {
		to[i] = complex(withoutNoise(real(w)), withoutNoise(imag(w)))
		w *= ratio
	}
}

// withoutNoise rounds to a multiple of 2⁻⁴², so that a product on an axis has an exact zero, as a root does.
func withoutNoise(x float64) float64 {
	const shift = 1.5 * (1 << 10)
	return float64(x+shift) - shift
}

// makeAnchors sums the series for an eighth of the circle, and takes the others by symmetry.
func makeAnchors() (all [anchorCount]anchor) {
	const quarter = anchorCount / 4
	for i := range quarter/2 + 1 {
		cos, sin := fixedCosSin(uint64(i))
		all[i] = anchorAt(cos, sin)
		all[quarter-i] = anchorAt(sin, cos)
	}
	for i := quarter; i < anchorCount; i++ {
		before := all[i-quarter]
		all[i] = anchor{timesMinusI(before.rounded), timesMinusI(before.rest)}
	}
	return all
}

func timesMinusI(z complex128) complex128 { return complex(imag(z), -real(z)) }

// anchorAt is cos − i·sin.
func anchorAt(cos, sin fixed) anchor {
	cosRounded, cosRest := cos.split()
	sinRounded, sinRest := sin.split()
	return anchor{complex(cosRounded, -sinRounded), complex(cosRest, -sinRest)}
}

// A fixed is a number from 0 to 1, with 63 bits after the point.
type fixed uint64

const fixedOne = 1 << 63

func (x fixed) times(y fixed) fixed {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return fixed(high<<1 | low>>63)
}

// split gives the nearest float64, and what that leaves out.
func (x fixed) split() (rounded, rest float64) {
	rounded = float64(x)
	rest = float64(int64(x - fixed(rounded)))
	return rounded / fixedOne, rest / fixedOne
}

// fixedCosSin sums Taylor's series at the angle of anchor i, which is at most π/4.
func fixedCosSin(i uint64) (cos, sin fixed) {
	const (
		quarterPi = 0x6487ed5110b4611a // as a fixed
		lastPower = 20                 // beyond which the terms are below 2⁻⁶⁴
	)
	angle := fixed(quarterPi).times(fixed(i) * (fixedOne / (anchorCount / 8)))
	square := angle.times(angle)
	cos, sin = fixedOne, fixedOne
	for power := fixed(lastPower); power > 0; power -= 2 {
		cos = fixedOne - square.times(cos)/(power*(power-1))
		sin = fixedOne - square.times(sin)/(power*(power+1))
	}
	return cos, sin.times(angle)
}
