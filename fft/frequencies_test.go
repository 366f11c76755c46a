package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

func TestFrequenciesAreInNumPysOrder(t *testing.T) {
	for _, test := range []struct {
		n           int
		spacing     float64
		whole, half []float64
	}{
		{1, 1, []float64{0}, []float64{0}},
		{2, 1, []float64{0, -0.5}, []float64{0, 0.5}},
		{4, 0.125, []float64{0, 2, -4, -2}, []float64{0, 2, 4}},
		{5, 0.2, []float64{0, 1, 2, -2, -1}, []float64{0, 1, 2}},
		{4, -0.25, []float64{0, -1, 2, 1}, []float64{0, -1, -2}},
	} {
		whole, err := fft.Frequencies(test.n, test.spacing)
		must(t, err)
		half, err := fft.RealFrequencies(test.n, test.spacing)
		must(t, err)
		if !slices.Equal(whole, test.whole) || !slices.Equal(half, test.half) {
			t.Errorf("%+v: got %v and %v", test, whole, half)
		}
	}
}

func TestAToneLandsWhereFrequenciesSays(t *testing.T) {
	random := newRandom(t)
	for range 30 {
		n, spacing := 1+random.IntN(40), random.ExpFloat64()
		frequencies, err := fft.Frequencies(n, spacing)
		must(t, err)
		bin, tone := random.IntN(n), make([]complex128, n)
		for i := range tone {
			tone[i] = cmplx.Rect(1, 2*math.Pi*frequencies[bin]*spacing*float64(i))
		}
		spectrum, err := fft.FFT(tone, fft.WithNorm(fft.NormForward))
		if must(t, err); cmplx.Abs(spectrum[bin]-1) > 1e-12 {
			t.Errorf("n %d, spacing %g: element %d is %v, want 1", n, spacing, bin, spectrum[bin])
		}
	}
}

func TestBadFrequenciesAreRefusedByName(t *testing.T) {
	for _, test := range []struct {
		n       int
		spacing float64
		want    error
		mention string
	}{
		{0, 1, fft.ErrShape, "not 0"},
		{-4, 1, fft.ErrShape, "not -4"},
		{math.MaxInt, 1, fft.ErrTooLarge, "bytes"},
		{4, 0, fft.ErrOption, "spacing of 0"},
		{4, math.NaN(), fft.ErrOption, "NaN"},
		{4, math.Inf(-1), fft.ErrOption, "-Inf"},
		{4, math.SmallestNonzeroFloat64, fft.ErrOption, "5e-324"},
	} {
		_, err := fft.Frequencies(test.n, test.spacing)
		checkError(t, "Frequencies", err, test.want, test.mention)
		_, err = fft.RealFrequencies(test.n, test.spacing)
		checkError(t, "RealFrequencies", err, test.want, test.mention)
	}
}
