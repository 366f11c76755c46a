package fft

import (
	"fmt"
	"math"
)

// Norm says which direction is scaled. Below, n is the product of the
// transformed lengths; batch axes never count.
type Norm int

// The norms. The first three are NumPy's.
const (
	NormBackward Norm = iota // the inverse is divided by n
	NormOrtho                // both directions are divided by √n
	NormForward              // the forward transform is divided by n
	NormNone                 // neither is scaled, as in FFTW
)

// String gives "backward", "ortho", "forward" or "none".
func (n Norm) String() string {
	if !n.valid() {
		return fmt.Sprintf("Norm(%d)", int(n))
	}
	return [...]string{"backward", "ortho", "forward", "none"}[n]
}

func (n Norm) valid() bool { return NormBackward <= n && n <= NormNone }

type direction bool

const (
	forward direction = false
	inverse direction = true
)

// power is that of the length by which a direction is divided.
func (n Norm) power(dir direction) float64 {
	switch {
	case n == NormOrtho:
		return 0.5
	case n == NormBackward && dir == inverse, n == NormForward && dir == forward:
		return 1
	}
	return 0
}

func (n Norm) scale(axes []axis, dir direction) float64 {
	switch n.power(dir) {
	case 0:
		return 1
	case 1:
		return 1 / points(axes)
	}
	return 1 / math.Sqrt(points(axes))
}

func points(axes []axis) float64 {
	product := 1.0
	for _, a := range axes {
		product *= float64(a.Len)
	}
	return product
}
