package fft_test

// The methods that only the smallest items and the largest get by default.

import (
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

func TestValuesOfBatchesOfTinyItemsStayWithinTheirBuffers(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testTinyItems[float32, complex64], testTinyItems[float64, complex128])
}

func testTinyItems[F part, C element](t *testing.T) {
	random := newRandom(t)
	side := func() int { return 1 + random.IntN(9) }
	for i := range repeats(3, 30) {
		b := batch{8 + random.IntN(70), []problem{line(side()), planes(side(), side()), volume(2, side(), side())}[i%3]}
		for _, o := range everyOperation[F, C](t, random, b) {
			o.checkGuarded(t, random, o.apart())
			if o.runsInPlace() {
				o.checkGuarded(t, random, o.inPlaceAt(denseLayout(o.wider().shape)))
			}
		}
	}
}

// The complex transform, which other tests check at such sizes, is the reference here.
func TestLargeRealAndCentredTransformsMatchTheComplexOne(t *testing.T) {
	if testing.Short() {
		t.Skip("needs large problems")
	}
	t.Parallel()
	const bound = 6e-7 // the errors of two transforms
	random := newRandom(t)
	for _, shape := range [][]int{{1800, 2048}, {1, 3 << 20}} {
		h, w, half := shape[0], shape[1], shape[1]/2+1
		padded, whole := randomParts[float32](random, 2*h*half), make([]complex64, h*w)
		for i := range whole {
			whole[i] = complex(padded[i/w*2*half+i%w], 0)
		}
		at := func(i, rows, columns int) int { return (i/w+rows)%h*w + (i%w+columns)%w }
		centred, reals := make([]complex64, h*w), make([]complex128, h*w)
		for i, z := range whole {
			centred[at(i, h/2, w/2)], reals[i] = z, complex128(z)
		}
		must(t, fft.Forward2D(dense(t, whole, h, w)))
		check := func(name string, want []complex128, got func(i int) complex64) {
			values := make([]complex64, len(want))
			for i := range values {
				values[i] = got(i)
			}
			if miss := reference.RelativeError(values, want, 1); !(miss <= bound) {
				t.Errorf("%s of %v: error %.3g", name, shape, miss)
			}
		}
		spectrum := joinParts(recast[float32](whole), 2)

		must(t, fft.Forward2D(dense(t, centred, h, w), fft.WithCentered(), fft.WithWorkers(3)))
		check("centred", spectrum, func(i int) complex64 { return centred[at(i, h/2, w/2)] })

		plan := newRealPlan[float32, complex64](t, shape, nil, fft.WithWorkers(3))
		halves, err := plan.ForwardInPlace(padded)
		must(t, err)
		var want []complex128
		for row := range slices.Chunk(spectrum, w) {
			want = append(want, row[:half]...)
		}
		check("forward", want, func(i int) complex64 { return halves[i] })
		apart := make([]float32, h*w)
		must(t, plan.Inverse(apart, halves))
		check("inverse out of place", reals, func(i int) complex64 { return complex(apart[i], 0) })
		_, err = plan.InverseInPlace(halves)
		must(t, err)
		check("inverse", reals, func(i int) complex64 { return complex(padded[i/w*2*half+i%w], 0) })
	}
}
