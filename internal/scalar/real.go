// Package scalar has the functions of formulas for one number in double precision. It builds on packages math
// and cmplx, and mends them where they lose more than a few units in the last place, or differ from NumPy.
package scalar

import "math"

// Exp is the exponential. That of package math overflows too soon on some machines.
func Exp(x float64) float64 {
	if x > 709 && x < 710 {
		return expOfPair(pair{x, 0})
	}
	return math.Exp(x)
}

// Log is the natural logarithm. That of package math misreads denormals on some machines.
func Log(x float64) float64 {
	if x > 0 && x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// Pow is x to the power y. The error of math.Pow grows with y, so this keeps y·log x in two words.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	isWhole := y == math.Trunc(y)
	switch {
	case x == 0 && y == 0.5: // math.Pow would keep the sign
		return 0
	case x == 0 || size == 1 || !isFinite(x) || !isFinite(y) || x < 0 && !isWhole:
		return math.Pow(x, y)
	}
	const beyondRange = 0x1p70 // for any other size than 1
	result := expOfPair(logAsPair(size).times(pair{max(-beyondRange, min(y, beyondRange)), 0}))
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -result
	}
	return result
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// A pair is a sum of two words, of which the second is the first's rounding error.
type pair struct{ high, low float64 }

var (
	ln2       = pair{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	twoThirds = pair{2.0 / 3, 2.0/3 - 0x1.5555555555555p-1}
)

func exactSum(a, b float64) pair {
	sum := a + b
	fromB := sum - a
	return pair{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a pair) plus(b pair) pair {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a pair) times(b pair) pair {
	product := float64(a.high * b.high) // the conversion keeps it from being fused
	return exactSum(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

// logAsPair sums log m = 2s + 2s³/3 + …, where s = (m−1)/(m+1), for the m near 1 that is x over a power of two.
func logAsPair(x float64) pair {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	divisor := exactSum(m, 1)
	s := pair{high: (m - 1) / divisor.high}
	s.low = (math.FMA(-s.high, divisor.high, m-1) - s.high*divisor.low) / divisor.high
	square, tail := s.times(s), 0.0
	for n := 27.0; n >= 5; n -= 2 {
		tail = (tail + 2/n) * square.high
	}
	series := twoThirds.plus(pair{tail, 0}).times(square).plus(pair{2, 0}).times(s)
	return ln2.times(pair{float64(exponent), 0}).plus(series)
}

// expOfPair rounds little but once, so that a power which is a float64 comes out exactly.
func expOfPair(x pair) float64 {
	if math.Abs(x.high) > 750 {
		return math.Exp(x.high)
	}
	doublings := math.Round(x.high / math.Ln2)
	r, tail := x.plus(ln2.times(pair{-doublings, 0})), 0.0
	for n := 15.0; n >= 2; n-- {
		tail = (tail + 1) * (r.high / n)
	}
	return math.Ldexp(r.plus(r.times(pair{tail, 0})).plus(pair{1, 0}).high, int(doublings))
}
