package simd_test

// The elementary functions to about 150 bits, by their series. They share nothing with the kernels or their twins.

import (
	"math"
	"math/big"
	"sync"
)

const preciseBits = 192

type precise = *big.Float

// A preciseComplex is real if im is zero.
type preciseComplex struct{ re, im precise }

func newPrecise() precise      { return new(big.Float).SetPrec(preciseBits) }
func exact(x float64) precise  { return newPrecise().SetFloat64(x) }
func add(a, b precise) precise { return newPrecise().Add(a, b) }
func sub(a, b precise) precise { return newPrecise().Sub(a, b) }
func mul(a, b precise) precise { return newPrecise().Mul(a, b) }
func quo(a, b precise) precise { return newPrecise().Quo(a, b) }
func neg(a precise) precise    { return newPrecise().Neg(a) }

func ldexp(a precise, exponent int) precise { return newPrecise().SetMantExp(a, exponent) }

func rounded(a precise) float64 {
	x, _ := a.Float64()
	return x
}

// longPi has enough bits for the largest angle. It is Machin's formula, in fixed point.
var longPi = sync.OnceValue(func() precise {
	const bits = 1400
	arccot := func(n int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return sum
	}
	quarter := new(big.Int).Sub(new(big.Int).Lsh(arccot(5), 2), arccot(239))
	return new(big.Float).SetMantExp(new(big.Float).SetInt(quarter), 2-bits)
})

// taylor sums the terms xⁿ/n! in four groups, by n modulo 4.
func taylor(x precise) (sums [4]precise) {
	sums = [4]precise{exact(1), x, exact(0), exact(0)}
	for n, term := 2, x; term.Sign() != 0 && term.MantExp(nil) > x.MantExp(nil)-160; n++ {
		term = quo(mul(term, x), exact(float64(n)))
		sums[n%4] = add(sums[n%4], term)
	}
	return sums
}

// preciseHyperbolic halves its argument until the series is short, and doubles back.
func preciseHyperbolic(x precise) (sinh, cosh precise) {
	x = exactlyClamped(x, 3000)
	halvings := max(0, x.MantExp(nil)+8)
	sums := taylor(ldexp(x, -halvings))
	sinh, cosh = add(sums[1], sums[3]), add(sums[0], sums[2])
	for range halvings {
		sinh, cosh = ldexp(mul(sinh, cosh), 1), add(mul(cosh, cosh), mul(sinh, sinh))
	}
	return sinh, cosh
}

// exactlyClamped spares the work for results that are far out of range anyway.
func exactlyClamped(x precise, bound float64) precise {
	if math.Abs(rounded(x)) > bound {
		return exact(float64(x.Sign()) * bound)
	}
	return x
}

func preciseExp(x precise) precise {
	if x.Sign() < 0 {
		return quo(exact(1), preciseExp(neg(x)))
	}
	return add(preciseHyperbolic(x))
}

func preciseSincos(x precise) (sin, cos precise) {
	turns := new(big.Float).Quo(x, longPi())
	halfTurns, _ := turns.Int(nil)
	r := mul(turns.Sub(turns, new(big.Float).SetInt(halfTurns)), longPi())
	sums := taylor(r)
	sin, cos = sub(sums[1], sums[3]), sub(sums[0], sums[2])
	if halfTurns.Bit(0) == 1 {
		return neg(sin), neg(cos)
	}
	return sin, cos
}

// preciseLog corrects a guess by the start of the series of log(1 + d).
func preciseLog(x precise) precise {
	fraction := newPrecise()
	exponent := x.MantExp(fraction)
	guess := exact(math.Log(rounded(fraction)) + float64(exponent)*math.Ln2)
	d := sub(mul(x, preciseExp(neg(guess))), exact(1))
	return add(guess, sub(d, ldexp(mul(d, d), -1)))
}

// preciseAngle turns z back by a guess. The angle that is left is as good as its tangent.
func preciseAngle(z preciseComplex) precise {
	guess := exact(math.Copysign(math.Atan2(rounded(z.im), rounded(z.re)), rounded(z.im)))
	sin, cos := preciseSincos(guess)
	rest := z.times(preciseComplex{cos, neg(sin)})
	return add(guess, quo(rest.im, rest.re))
}

func preciseOf(z complex128) preciseComplex { return preciseComplex{exact(real(z)), exact(imag(z))} }

func (z preciseComplex) times(w preciseComplex) preciseComplex {
	return preciseComplex{sub(mul(z.re, w.re), mul(z.im, w.im)), add(mul(z.re, w.im), mul(z.im, w.re))}
}

func (z preciseComplex) squaredModulus() precise { return add(mul(z.re, z.re), mul(z.im, z.im)) }

func (z preciseComplex) over(w preciseComplex) preciseComplex {
	return z.times(preciseComplex{quo(w.re, w.squaredModulus()), neg(quo(w.im, w.squaredModulus()))})
}

func (z preciseComplex) exp() preciseComplex {
	sin, cos := preciseSincos(z.im)
	return preciseComplex{cos, sin}.times(preciseComplex{preciseExp(z.re), exact(0)})
}

func (z preciseComplex) log() preciseComplex {
	return preciseComplex{ldexp(preciseLog(z.squaredModulus()), -1), preciseAngle(z)}
}

func (z preciseComplex) raised(w preciseComplex) preciseComplex { return z.log().times(w).exp() }

func (z preciseComplex) sincos() (sin, cos preciseComplex) {
	s, c := preciseSincos(z.re)
	sinh, cosh := preciseHyperbolic(z.im)
	return preciseComplex{mul(s, cosh), mul(c, sinh)}, preciseComplex{mul(c, cosh), neg(mul(s, sinh))}
}
