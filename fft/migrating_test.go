package fft_test

import (
	"slices"
	"testing"

	"github.com/mjibson/go-dsp/dsputils"
	godsp "github.com/mjibson/go-dsp/fft"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/dlfft/dlfft/fft"
)

// These tests check the tables of docs/migrating.md.

// migratingTolerance is far below any difference of scale, sign or order.
const migratingTolerance = 1e-9

func checkMigrated(t *testing.T, name string, got, want []complex128) {
	t.Helper()
	if !cmplxs.EqualApprox(got, want, migratingTolerance) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestMigratingFromGonum(t *testing.T) {
	random, unscaled := newRandom(t), fft.WithNorm(fft.NormNone)
	for _, n := range []int{7, 8} {
		x, got, theirs := randomData[complex128](random, n), make([]complex128, n), fourier.NewCmplxFFT(n)
		p := newPlan[complex128](t, []int{n}, nil, unscaled)
		must(t, p.Forward(got, x))
		checkMigrated(t, "Coefficients", got, theirs.Coefficients(nil, x))
		must(t, p.Inverse(got, x))
		checkMigrated(t, "Sequence", got, theirs.Sequence(nil, x))

		reals, half, theirReal := cmplxs.Real(make([]float64, n), x), make([]complex128, n/2+1), fourier.NewFFT(n)
		realPlan, err := fft.NewRealPlan[float64, complex128]([]int{n}, nil, unscaled)
		must(t, err)
		must(t, realPlan.Forward(half, reals))
		checkMigrated(t, "real Coefficients", half, theirReal.Coefficients(nil, reals))
		if must(t, realPlan.Inverse(reals, half)); !floats.EqualApprox(reals, theirReal.Sequence(nil, half), migratingTolerance) {
			t.Errorf("real Sequence: got %v", reals)
		}
		half, err = fft.RFFT[complex128](reals)
		must(t, err)
		checkMigrated(t, "real Coefficients in a new slice", half, theirReal.Coefficients(nil, reals))
		reals, err = fft.IRFFT[float64](half, n, unscaled)
		if must(t, err); !floats.EqualApprox(reals, theirReal.Sequence(nil, half), migratingTolerance) {
			t.Errorf("real Sequence in a new slice: got %v", reals)
		}

		frequencies, err := fft.Frequencies(n, 1)
		must(t, err)
		realFrequencies, err := fft.RealFrequencies(n, 1)
		must(t, err)
		shifted, unshifted := slices.Clone(x), slices.Clone(x)
		must(t, fft.Shift(dense(t, shifted), nil))
		must(t, fft.InverseShift(dense(t, unshifted), nil))
		for i := range n {
			if frequencies[i] != theirs.Freq(i) || realFrequencies[i/2] != theirReal.Freq(i/2) ||
				shifted[i] != x[theirs.ShiftIdx(i)] || unshifted[i] != x[theirs.UnshiftIdx(i)] {
				t.Errorf("length %d: the frequency or shift of element %d differs", n, i)
			}
		}
	}
}

func TestMigratingFromGoDSP(t *testing.T) {
	const rows, columns = 3, 4
	random := newRandom(t)
	x, kernel := randomData[complex128](random, rows*columns), randomData[complex128](random, rows*columns)
	got, err := fft.FFT(x)
	must(t, err)
	checkMigrated(t, "FFT", got, godsp.FFT(x))
	got, err = fft.IFFT(x)
	must(t, err)
	checkMigrated(t, "IFFT", got, godsp.IFFT(x))

	p, nested := newPlan[complex128](t, []int{rows, columns}, nil), slices.Collect(slices.Chunk(x, columns))
	must(t, p.Forward(got, x))
	checkMigrated(t, "FFT2", got, slices.Concat(godsp.FFT2(nested)...))
	checkMigrated(t, "FFTN", got, slices.Concat(godsp.FFTN(dsputils.MakeMatrix2(nested)).To2D()...))
	must(t, p.Inverse(got, x))
	checkMigrated(t, "IFFT2", got, slices.Concat(godsp.IFFT2(nested)...))
	checkMigrated(t, "IFFTN", got, slices.Concat(godsp.IFFTN(dsputils.MakeMatrix2(nested)).To2D()...))

	reals := cmplxs.Real(make([]float64, len(x)), x)
	half, err := fft.RFFT[complex128](reals)
	must(t, err)
	checkMigrated(t, "FFTReal", half, godsp.FFTReal(reals)[:len(x)/2+1])

	filter, err := fft.NewFilter(kernel, []int{len(kernel)})
	must(t, err)
	must(t, filter.Apply(got, x))
	checkMigrated(t, "Convolve", got, godsp.Convolve(x, kernel))
}
