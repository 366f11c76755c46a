package fft_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

func TestOneCallRealTransformsMatchAPlan(t *testing.T) {
	bothPrecisions(t, testRealLines[float32, complex64], testRealLines[float64, complex128])
}

func testRealLines[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, n := range []int{1, 2, 3, 4, 7, 16, 34, 101, 1000} {
		for _, norm := range norms {
			plan := newRealPlan[F, C](t, []int{n}, nil, fft.WithNorm(norm))
			// The bins are not Hermitian at their ends.
			bins, wantBins, wantReals := randomData[C](random, n/2+1), make([]C, n/2+1), make([]F, n)
			must(t, plan.Inverse(wantReals, bins))
			must(t, plan.Forward(wantBins, wantReals))

			source := slices.Clone(bins)
			reals, err := fft.IRFFT[F](source, n, fft.WithNorm(norm))
			must(t, err)
			spectrum, err := fft.RFFT[C](reals, fft.WithNorm(norm))
			must(t, err)
			if !sameBits(source, bins) || !sameBits(reals, wantReals) || !sameBits(spectrum, wantBins) {
				t.Errorf("length %d, %v: a result differs from the plan's, or a source changed", n, norm)
			}
		}
	}
}

func TestOneCallRealTransformsTakeNamedTypes(t *testing.T) {
	type (
		volts float32
		bin   complex64
	)
	spectrum, err := fft.RFFT[bin]([]volts{3, 1})
	must(t, err)
	signal, err := fft.IRFFT[volts](spectrum, 2)
	must(t, err)
	if !slices.Equal(spectrum, []bin{4, 2}) || !slices.Equal(signal, []volts{3, 1}) {
		t.Errorf("got %v, and then %v", spectrum, signal)
	}
}

func TestOneCallRealTransformsRefuseBadInput(t *testing.T) {
	reals, bins := make([]float32, 4), make([]complex64, 3)
	refusal := func(_ any, err error) error { return err }
	for _, test := range []struct {
		got, want error
		mention   string
	}{
		{refusal(fft.RFFT[complex64](reals[:0])), fft.ErrShape, "length 0"},
		{refusal(fft.RFFT[complex128](reals)), fft.ErrDType, "float32 and complex128"},
		{refusal(fft.RFFT[complex64](reals, fft.WithCentered())), fft.ErrOption, "WithCentered"},
		{refusal(fft.IRFFT[float64](bins, 4)), fft.ErrDType, "float64 and complex64"},
		{refusal(fft.IRFFT[float32](bins, 3)), fft.ErrShape, "has 3 bins, but that of 3 reals has 2"},
		{refusal(fft.IRFFT[float32](bins, 6)), fft.ErrShape, "has 3 bins, but that of 6 reals has 4"},
		{refusal(fft.IRFFT[float32](bins[:0], 1)), fft.ErrShape, "has 0 bins"},
		{refusal(fft.IRFFT[float32](bins, math.MaxInt)), fft.ErrShape, "has 3 bins"},
		{refusal(fft.IRFFT[float32](bins[:1], 0)), fft.ErrShape, "length 0"},
		{refusal(fft.IRFFT[float32](bins[:1], -1)), fft.ErrShape, "negative"},
		{refusal(fft.IRFFT[float32](bins, 4, fft.WithWorkers(0))), fft.ErrOption, "workers"},
	} {
		if !errors.Is(test.got, test.want) || !strings.Contains(test.got.Error(), test.mention) {
			t.Errorf("got %v, want %v with %q", test.got, test.want, test.mention)
		}
	}
}
