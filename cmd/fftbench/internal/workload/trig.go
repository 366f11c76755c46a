package workload

// The cosine and sine transforms: their lengths, and their right answers.

import (
	"math"
	"math/cmplx"
)

// IsSine reports whether the operation is a sine transform.
func (op Op) IsSine() bool { return DST1 <= op && op <= DST4 }

// TrigType gives the type of a cosine or sine transform, from 1 to 4.
func (op Op) TrigType() int { return int(op-DCT1)%4 + 1 }

// excess is how much longer a line is than half of its period.
func (op Op) excess() int {
	switch op {
	case DCT1:
		return 1
	case DST1:
		return -1
	}
	return 0
}

// NaturalSides gives the lengths at which the operation has the factors of sides.
func (op Op) NaturalSides(sides []int) (natural []int) {
	for _, n := range sides {
		natural = append(natural, n+op.excess())
	}
	return natural
}

// lengths bounds the sides that the operation takes.
func (op Op) lengths() (shortest, longest int) {
	if !op.IsTrig() {
		return 1, maxLength
	}
	return max(1, 1+op.excess()), maxLength/2 + op.excess() // the reference transforms a whole period
}

// trigonometric sums 2·x[j]·exp(−πi(j+a)(k+b)/m) with a DFT of the period 2m.
// The real part is a cosine transform, and minus the imaginary part a sine transform.
func trigonometric(x []complex128, op Op) []complex128 {
	whole := 0.0
	if op.IsSine() {
		whole = 1
	}
	shifts := [...][2]float64{{whole, whole}, {0.5, whole}, {whole, 0.5}, {0.5, 0.5}}[op.TrigType()-1]
	a, b, m := shifts[0], shifts[1], len(x)-op.excess()
	period := make([]complex128, 2*m)
	for j, value := range x {
		if place := float64(j) + a; place != 0 && place != float64(m) { // a point on an axis of the symmetry has no image
			value *= 2
		}
		period[j] = value * cmplx.Rect(1, -math.Pi*float64(j)*b/float64(m))
	}
	y := dft(period)[:len(x)]
	for k := range y {
		sum := y[k] * cmplx.Rect(1, -math.Pi*a*(float64(k)+b)/float64(m))
		if y[k] = complex(real(sum), 0); op.IsSine() {
			y[k] = complex(-imag(sum), 0)
		}
	}
	return y
}
