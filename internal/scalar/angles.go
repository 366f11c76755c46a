package scalar

import (
	"math"
	"math/bits"
)

// Sin is the sine.
func Sin(x float64) float64 {
	sin, _ := Sincos(x)
	return sin
}

// Cos is the cosine.
func Cos(x float64) float64 {
	_, cos := Sincos(x)
	return cos
}

// Sincos is accurate near the zeros too, where the 100 bits of π in package math are too few,
// and for huge angles, of which that package rounds the remainder too soon.
func Sincos(x float64) (sin, cos float64) {
	sin, cos = math.Sincos(x)
	size := math.Abs(x)
	lostBits := size > 0x1p28 || size > 1 && min(math.Abs(sin), math.Abs(cos)) < size*0x1p-40
	if !lostBits || !isFinite(x) {
		return sin, cos
	}
	quarters, rest := quarterTurns(size)
	sin, cos = math.Sincos(rest)
	for range quarters {
		sin, cos = cos, -sin
	}
	return sin * math.Copysign(1, x), cos
}

// twoOverPi has the bits of 2/π. The binary point is after the first two words.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
	0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f,
	0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
	0x56033046fc7b6bab,
}

// quarterTurns writes a finite x > 1 as quarters·π/2 + rest, modulo 2π, with |rest| ≤ π/4. This is Payne and
// Hanek's method: of 2/π, the bits that are too high give whole turns, so 192 from there on are enough.
func quarterTurns(x float64) (quarters uint64, rest float64) {
	fraction, exponent := math.Frexp(x)
	mantissa := uint64(fraction * (1 << 53))
	first := uint(128 + exponent - 53 - 2) // the bit that, times the mantissa's last, is worth two quarters
	window := func(i uint) uint64 {
		word, shift := first/64+i, first%64
		return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
	}
	carried, _ := bits.Mul64(mantissa, window(2))
	high, low := bits.Mul64(mantissa, window(1))
	low, carry := bits.Add64(low, carried, 0)
	high += mantissa*window(0) + carry

	// The top two bits count quarters. The others, read with a sign, are the distance from the nearest.
	quarters = (high + 1<<61) >> 62
	high, low = high<<2|low>>62, low<<2
	distance := exactSum(float64(int64(high)>>32)*0x1p-32, float64(uint32(high))*0x1p-64).plus(pair{float64(low) * 0x1p-128, 0})
	return quarters, distance.times(pair{math.Pi / 2, math.Pi/2 - 0x1.921fb54442d18p0}).high
}

// Angle is the argument. It keeps the side of the cut where the quotient of the parts underflows.
func Angle(z complex128) float64 {
	return math.Copysign(math.Atan2(math.Abs(imag(z)), real(z)), imag(z))
}
