package fft_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

// centeredOperations gives the forward transform and the inverse.
func centeredOperations[F part, C element](t *testing.T, b batch, norm fft.Norm) []operation[F] {
	p, own := b.asTensor(), []fft.Option{fft.WithCentered(), fft.WithNorm(norm)}
	var both []operation[F]
	for _, dir := range directions {
		exact, method := reference.Forward, (*fft.Plan[C]).Forward
		if dir.inverse {
			exact, method = reference.Inverse, (*fft.Plan[C]).Inverse
		}
		o := transformOperation[F, C]("centred", b, dir, own...)
		o.dst, o.src, o.divisor = operand{p.shape, 2}, operand{p.shape, 2}, dir.divisor(norm, p.points())
		o.want = func(x []complex128) []complex128 { return reference.Centered(x, p.shape, p.axes, exact) }
		o.onSlices = func(opts ...fft.Option) func(dst, src []F) error {
			plan := newPlan[C](t, b.shape, b.axes, slices.Concat(own, opts)...)
			return recastCall[F](func(dst, src []C) error { return method(plan, dst, src) })
		}
		both = append(both, o)
	}
	return both
}

func TestValuesOfCenteredTransforms(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testCentered[float32, complex64], testCentered[float64, complex128])
}

func testCentered[F part, C element](t *testing.T) {
	random := newRandom(t)
	// The sign of an even length's result depends on the length modulo 4.
	problems := sized(
		[]problem{planes(8, 6), planes(5, 7), planes(6, 9), volume(2, 3, 4)},
		planes(250, 66), planes(67, 129), planes(1024, 18), volume(10, 12, 14), line(1<<14), line(2*1009), line(4099), line(3125),
	)
	for n := 1; n <= repeats(6, 40); n++ {
		problems = append(problems, line(n), planes(otherSide(n), n), planes(n, otherSide(n+1)), along(0, n, 5))
	}
	for i, p := range problems {
		for _, o := range centeredOperations[F, C](t, batch{1 + 2*(i%2), p}, norms[i%len(norms)]) {
			o.checkDense(t, random)
		}
	}
}

// Twiddles cannot take these lengths' signs, so those come from a table, in runs of 75 and of 74.
func TestValuesOfLongCenteredLinesThatAlternateTheirSignsInRuns(t *testing.T) {
	t.Parallel()
	for _, n := range []int{2 * 55 * 75, 2 * 64 * 74} {
		for _, o := range centeredOperations[float32, complex64](t, batch{1, line(n)}, fft.NormOrtho) {
			o.checkDense(t, newRandom(t))
		}
	}
}

func TestValuesOfCenteredViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testCenteredViews[float32, complex64], testCenteredViews[float64, complex128])
}

func testCenteredViews[F part, C element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	for _, p := range sized([]problem{planes(6, 5)}, planes(16, 18), planes(21, 35)) {
		for _, o := range centeredOperations[F, C](t, batch{3, p}, fft.NormOrtho) {
			for _, at := range o.commonPlacements() {
				o.check(t, random, at, shiftedBuffers[F](1))
			}
		}
	}
	for i := range repeats(4, 50) {
		for _, o := range centeredOperations[F, C](t, batch{1, randomProblem(random, 200+20*i)}, norms[i%len(norms)]) {
			o.checkGuarded(t, random, o.randomPlacement(random))
		}
	}
}

func TestCenteredImpulseAndConstantAreAPair(t *testing.T) {
	for n := 1; n <= 9; n++ {
		impulse := make([]complex128, n)
		impulse[n/2] = 1
		flat, err := fft.FFT(impulse, fft.WithCentered())
		must(t, err)
		back, err := fft.IFFT(filled[complex128](n, 1), fft.WithCentered())
		must(t, err)
		miss := max(reference.RelativeError(flat, filled[complex128](n, 1), 1), reference.RelativeError(back, impulse, 1))
		if miss > promisedError[complex128](line(n)) {
			t.Errorf("n = %d: the impulse gives %v, and the constant %v", n, flat, back)
		}
	}
}
