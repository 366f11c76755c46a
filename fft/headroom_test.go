package fft_test

import (
	"math"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

// NumPy scales after each axis, so its sums reach the length of one axis times the input, or else the result.
func TestValuesOverflowNoSoonerThanInNumPy(t *testing.T) {
	for _, shape := range sized([][]int{{37, 37}, {12, 10, 8}}, []int{257, 257}, []int{256, 256}, []int{100003}, []int{1 << 18}, []int{8, 9, 10, 11}) {
		n, longest := float64(count(shape)), 0.0
		for _, side := range shape {
			longest = max(longest, float64(side))
		}
		for norm, gains := range map[fft.Norm][2]float64{fft.NormBackward: {n, 1}, fft.NormOrtho: {math.Sqrt(n), math.Sqrt(n)}, fft.NormForward: {1, n}} {
			for _, level := range testedLevels() {
				opts := []fft.Option{fft.WithNorm(norm), fft.WithSIMD(level)}
				plain, centred := newPlan[complex64](t, shape, nil, opts...), newPlan[complex64](t, shape, nil, append(opts, fft.WithCentered())...)
				reals := newRealPlan[float32, complex64](t, shape, nil, opts...)
				half := count(reals.SpectrumShape())
				for direction, gain := range gains {
					x := float32(math.MaxFloat32 / 2.5 / max(gain, longest))
					check := func(name string, result []float32, err error) {
						t.Helper()
						peak := 0.0
						for _, v := range result {
							peak = max(peak, math.Abs(float64(v)))
						}
						if want := gain * float64(x); err != nil || !(math.Abs(peak-want) < 1e-4*want) {
							t.Errorf("%s %v, %v, %v, direction %d: the peak is %g, want %g (%v)", name, shape, norm, level, direction, peak, want, err)
						}
					}
					for name, p := range map[string]*fft.Plan[complex64]{"complex": plain, "centred": centred} {
						data := filled[complex64](count(shape), complex(float64(x), 0))
						check(name, recast[float32](data), [...]func(dst, src []complex64) error{p.Forward, p.Inverse}[direction](data, data))
					}
					signal, spectrum := make([]float32, count(shape)), filled[complex64](half, complex(float64(x), 0))
					if direction == 1 {
						check("real", signal, reals.Inverse(signal, spectrum))
						continue
					}
					for i := range signal {
						signal[i] = x
					}
					check("real", recast[float32](spectrum), reals.Forward(spectrum, signal))
				}
			}
		}
	}
}

// An impulse has a flat spectrum, whose inverse sums all of it.
func TestValuesOfAFilterOverflowNoSoonerThanInNumPy(t *testing.T) {
	for _, shape := range [][]int{{64, 64}, {37, 41}, {16, 16, 16}} {
		const x = math.MaxFloat32 / 200
		data := make([]complex64, count(shape))
		data[0] = x
		must(t, fft.ApplyResponse(data, data, filled[complex64](len(data), 1), shape))
		if got := float64(real(data[0])); !(math.Abs(got-x) < 1e-5*x) {
			t.Errorf("%v: got %g, want %g", shape, got, x)
		}
	}
}
