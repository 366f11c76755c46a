package scalar

import (
	"math"
	"math/cmplx"
)

func largerPart(z complex128) float64 { return max(math.Abs(real(z)), math.Abs(imag(z))) }

func timesPowerOfTwo(z complex128, exponent int) complex128 {
	return complex(math.Ldexp(real(z), exponent), math.Ldexp(imag(z), exponent))
}

// Quotient is z/w. It overflows or underflows only if the result does.
func Quotient(z, w complex128) complex128 {
	top, bottom := largerPart(z), largerPart(w)
	moderate := min(top, bottom) > 0x1p-500 && max(top, bottom) < 0x1p500
	switch {
	case w == 0:
		return complex(real(z)/bottom, imag(z)/bottom)
	case moderate || !isFinite(top) || !isFinite(bottom):
		return smith(z, w)
	}
	_, up := math.Frexp(top)
	_, down := math.Frexp(bottom)
	return timesPowerOfTwo(smith(timesPowerOfTwo(z, -up), timesPowerOfTwo(w, -down)), up-down)
}

// smith divides by Smith's method. Like NumPy, and unlike Go's operator, it leaves the NaNs that infinities cause.
func smith(z, w complex128) complex128 {
	if math.Abs(real(w)) < math.Abs(imag(w)) {
		z, w = complex(imag(z), -real(z)), complex(imag(w), -real(w))
	}
	ratio := imag(w) / real(w)
	divisor := real(w) + imag(w)*ratio
	return complex((real(z)+imag(z)*ratio)/divisor, (imag(z)-real(z)*ratio)/divisor)
}

// ComplexSqrt is the principal root. It keeps the side of the cut for a denormal imaginary part, which cmplx.Sqrt can lose.
func ComplexSqrt(z complex128) complex128 {
	root := cmplx.Sqrt(z)
	if math.IsNaN(real(root)) && !math.IsInf(imag(root), 0) {
		return cmplx.NaN()
	}
	return complex(real(root), math.Copysign(imag(root), imag(z)))
}

// nearOverflow is an x beyond which exp x has to be applied in pieces.
const nearOverflow = 700

// timesExp is (a + ib)·exp x.
func timesExp(a, b, x float64) complex128 {
	if x > nearOverflow {
		half := min(x/2, nearOverflow)
		root, rest := expOfPair(pair{half, 0}), Exp(min(x-2*half, nearOverflow))
		return complex(a*root*root*rest, b*root*root*rest)
	}
	size := Exp(x)
	return complex(a*size, b*size)
}

// ComplexExp is the exponential.
func ComplexExp(z complex128) complex128 {
	if imag(z) == 0 {
		return complex(Exp(real(z)), imag(z))
	}
	if !isFinite(largerPart(z)) {
		return cmplx.Exp(z)
	}
	sin, cos := Sincos(imag(z))
	return timesExp(cos, sin, real(z))
}

// ComplexLog is the principal logarithm.
func ComplexLog(z complex128) complex128 {
	large, small := largerPart(z), min(math.Abs(real(z)), math.Abs(imag(z)))
	var logModulus float64
	switch {
	case large > 0.5 && large < 2: // the modulus would round away a small logarithm
		logModulus = math.Log1p((large-1)*(large+1)+small*small) / 2
	case large > 0 && isFinite(large):
		ratio := small / large
		logModulus = Log(large) + math.Log1p(ratio*ratio)/2
	default:
		logModulus = Log(cmplx.Abs(z))
	}
	return complex(logModulus, Angle(z))
}

// ComplexSin is the sine.
func ComplexSin(z complex128) complex128 {
	if !isFinite(largerPart(z)) {
		return cmplx.Sin(z)
	}
	sin, cos := Sincos(real(z))
	return timesHyperbolic(sin, cos, imag(z))
}

// ComplexCos is the cosine.
func ComplexCos(z complex128) complex128 {
	if !isFinite(largerPart(z)) {
		return cmplx.Cos(z)
	}
	sin, cos := Sincos(real(z))
	return timesHyperbolic(cos, -sin, imag(z))
}

// timesHyperbolic is a·cosh y + i·b·sinh y.
func timesHyperbolic(a, b, y float64) complex128 {
	if math.Abs(y) > nearOverflow {
		return timesExp(a/2, b*math.Copysign(0.5, y), math.Abs(y))
	}
	return complex(a*math.Cosh(y), b*math.Sinh(y))
}

// ComplexPow is exp(w·log z), with NumPy's values where either is zero.
func ComplexPow(z, w complex128) complex128 {
	switch {
	case w == 0:
		return 1
	case z == 0 && real(w) > 0:
		return 0
	case z == 0:
		return cmplx.NaN()
	}
	return ComplexExp(w * ComplexLog(z))
}
