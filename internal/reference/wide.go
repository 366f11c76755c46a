package reference

import "math"

// wide is a double-double number: the unevaluated sum hi + lo, good to about 32 digits.
type wide struct{ hi, lo float64 }

// normalised wants |hi| ≥ |lo|, or hi zero.
func normalised(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

// add has an error of about 1e-32 of the larger operand, which suits an L2 measure.
func (a wide) add(b wide) wide {
	sum := a.hi + b.hi
	fromB := sum - a.hi
	return normalised(sum, (a.hi-(sum-fromB))+(b.hi-fromB)+(a.lo+b.lo))
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

// times is left for add to normalise.
func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi) // the conversion stops the compiler from fusing it into a later sum
	return wide{product, math.FMA(a.hi, b.hi, -product) + (a.hi*b.lo + a.lo*b.hi)}
}

func (a wide) div(b float64) wide {
	quotient := a.hi / b
	return normalised(quotient, (math.FMA(-quotient, b, a.hi)+a.lo)/b)
}

type wideComplex struct{ re, im wide }

func widen(z complex128) wideComplex { return wideComplex{wide{hi: real(z)}, wide{hi: imag(z)}} }

func (a wideComplex) rounded() complex128 { return complex(a.re.hi, a.im.hi) }

func (a wideComplex) add(b wideComplex) wideComplex {
	return wideComplex{a.re.add(b.re), a.im.add(b.im)}
}

func (a wideComplex) sub(b wideComplex) wideComplex {
	return wideComplex{a.re.add(b.re.neg()), a.im.add(b.im.neg())}
}

func (a wideComplex) mul(b wideComplex) wideComplex {
	return wideComplex{a.re.times(b.re).add(a.im.times(b.im).neg()), a.re.times(b.im).add(a.im.times(b.re))}
}

func (a wideComplex) div(b float64) wideComplex { return wideComplex{a.re.div(b), a.im.div(b)} }

func (a wideComplex) conj() wideComplex { return wideComplex{a.re, a.im.neg()} }

// roots returns exp(−2πi·k/n) for k < n. Repeated multiplication loses about
// log10(n) digits, of the 16 that there are to spare.
func roots(n int) []wideComplex {
	const seriesTerms = 64 // (2π)^64/64! is below 1e-37
	twoPi := wide{2 * math.Pi, 2*math.Pi - 0x1.921fb54442d18p2}
	angle := wideComplex{im: twoPi.div(float64(n)).neg()}
	step := widen(1)
	for k := seriesTerms; k > 0; k-- {
		step = widen(1).add(step.mul(angle).div(float64(k)))
	}
	table := make([]wideComplex, n)
	table[0] = widen(1)
	for k := 1; k < n; k++ {
		table[k] = table[k-1].mul(step)
	}
	return table
}
