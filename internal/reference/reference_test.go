package reference

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func randomData(t *testing.T, n int) []complex128 {
	t.Logf("seed %d", n)
	random := rand.New(rand.NewPCG(uint64(n), 0))
	x := make([]complex128, n)
	for i := range x {
		x[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	return x
}

func TestRootsAreFarBetterThanFloat64(t *testing.T) {
	for _, n := range []int{12, 360, 12 << 10} {
		// The real part of exp(−2πi/6) is exactly 1/2.
		if miss := roots(n)[n/6].re.add(wide{hi: -0.5}); math.Abs(miss.hi) > 1e-26 {
			t.Errorf("n = %d: cos(π/3) is off by %g", n, miss.hi)
		}
	}
}

func TestFastAndDirectRoundAlike(t *testing.T) {
	for _, n := range []int{1, 2, 3, 16, 60, 106, 139, 143, 149, 298} {
		x, shape, axes := randomData(t, n), []int{n}, []int{0}
		if e := RelativeError(Forward(x, shape, axes), Direct(x, shape, axes), 1); e > 1e-20 {
			t.Errorf("n = %d: they differ by %g", n, e)
		}
	}
}

func TestForwardMatchesGonum(t *testing.T) {
	shape, axes := []int{6, 2, 53}, []int{0, 2}
	x := randomData(t, 6*2*53)
	want := Separable(x, shape, axes, func(line []complex128) []complex128 {
		return fourier.NewCmplxFFT(len(line)).Coefficients(nil, line)
	})
	if e := RelativeError(Forward(x, shape, axes), want, 1); e > 1e-13 {
		t.Errorf("they differ by %g", e)
	}
}

func TestOuterMatchesTheWholePlane(t *testing.T) {
	column, row := []complex128{1, 2i, -4}, randomData(t, 10)
	var plane []complex128
	for _, u := range column {
		for _, v := range row {
			plane = append(plane, u*v)
		}
	}
	if e := RelativeError(Outer(column, row), Direct(plane, []int{3, 10}, []int{0, 1}), 1); e > 1e-20 {
		t.Errorf("they differ by %g", e)
	}
}

func TestRelativeError(t *testing.T) {
	for _, c := range []struct {
		got, want     complex128
		divisor, miss float64
	}{
		{0, 0, 1, 0},
		{2i, 4i, 2, 0},
		{3, 4, 2, 0.5},
		{cmplx.NaN(), 1, 1, math.Inf(1)},
	} {
		if miss := RelativeError([]complex128{c.got}, []complex128{c.want}, c.divisor); miss != c.miss {
			t.Errorf("%+v: got %g", c, miss)
		}
	}
}

func TestDerivedOperationsOnSmallCases(t *testing.T) {
	x, kernel, line, all := []complex128{1, 2, 3, 4}, []complex128{0, 1i, 0, 0}, []int{4}, []int{0}
	for name, c := range map[string]struct{ got, want []complex128 }{
		"half spectrum": {ForwardReal(x, line, all), []complex128{10, -2 + 2i, -2}},
		"halved rows":   {ForwardReal([]complex128{1, 2, 1, 2, 1, 2}, []int{3, 2}, []int{1, 0}), []complex128{9, -3, 0, 0}},
		// NumPy's irfft2 with norm="forward" gives this.
		"not Hermitian": {
			InverseReal([]complex128{1 + 2i, 3 - 1i, 2 + 5i, 4i, -2 + 1i, 1 - 3i}, []int{2, 4}, []int{0, 1}),
			[]complex128{6, -2, 2, -2, 12, 4, -8, -4},
		},
		"centred":     {Centered([]complex128{0, 0, 1, 0, 0}, []int{5}, all, Forward), []complex128{1, 1, 1, 1, 1}},
		"centred sum": {Centered([]complex128{1, 1, 1}, []int{3}, all, Inverse), []complex128{0, 3, 0}},
		"convolution": {Convolve(x, kernel, line), []complex128{4i, 1i, 2i, 3i}},
		"correlation": {Correlate(x, kernel, line), []complex128{-2i, -3i, -4i, -1i}},
	} {
		if len(c.got) != len(c.want) || RelativeError(c.got, c.want, 1) > 1e-20 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
