package gridding

// The correction is 1/φ̂ at each mode: a product of one factor for each axis.

import (
	"math"
	"slices"
	"unsafe"
)

// CorrectionBytes is the size of a real for each mode.
func (d *Design) CorrectionBytes() int {
	return d.axes[planes].modes * d.axes[rows].modes * d.axes[cells].modes * (d.elemBytes() / 2)
}

// Correction fills in the reals by which the modes are to be multiplied, in the modes' own order.
func (d *Design) Correction(dst unsafe.Pointer) {
	if d.Double {
		correct(d, unsafe.Slice((*float64)(dst), d.CorrectionBytes()/8))
	} else {
		correct(d, unsafe.Slice((*float32)(dst), d.CorrectionBytes()/4))
	}
}

// correct fills the first row, then makes a plane of that, and then a volume.
func correct[F float](d *Design, factors []F) {
	done := d.axes[cells].modes
	correctAxis(d, &d.axes[cells], factors[:done])
	for i := rows; i >= d.firstAxis(); i-- {
		outer := make([]F, d.axes[i].modes)
		correctAxis(d, &d.axes[i], outer)
		for j, factor := range slices.Backward(outer) {
			scale(factors[j*done:], factors[:done], factor)
		}
		done *= len(outer)
	}
}

func scale[F float](dst, src []F, factor F) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = factor * x
	}
}

func correctAxis[F float](d *Design, a *axis, factors []F) {
	zero, afterNegatives := 0, a.modes
	if d.Centered {
		zero, afterNegatives = a.modes/2, a.modes/2
	}
	set := func(k int, factor float64) {
		if k > 0 {
			factors[afterNegatives-k] = F(factor)
		}
		if 2*k < a.modes {
			factors[zero+k] = F(factor)
		}
	}
	area := a.area()
	exact := func(k float64) float64 { return a.falloff(k/float64(a.length)) / area }

	// A long axis is cut into runs, each with a polynomial. With this many, the steepest errs by under a hundredth of the tolerance.
	runs := int(8 * math.Pow(d.Tolerance, -1.0/mostTerms))
	count := a.modes/2 + 1
	run, k := count/runs, 0
	if run > mostTerms {
		fit := newFitter(mostTerms)
		for ; k+run <= count; k += run {
			first, last := float64(k), float64(run-1)
			p := fit.polynomial(func(t float64) float64 { return exact(first + (t+0.5)*last) })
			step := 1 / last
			for i := range run {
				set(k+i, p.at(float64(i)*step-0.5))
			}
		}
	}
	for ; k < count; k++ {
		set(k, exact(float64(k)))
	}
}
