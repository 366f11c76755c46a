package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	dsp "github.com/mjibson/go-dsp/fft"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/simd"
)

// worstError transforms s in place in both directions, and fails the test if
// an error passes the promised bound.
func worstError[T element](t *testing.T, s sample[T], level simd.Level) float64 {
	t.Helper()
	data := make([]T, len(s.input))
	tensor := dense(t, data, s.shape...)
	var worst float64
	for _, dir := range directions {
		copy(data, s.input)
		if dir.inverse {
			conjugate(data)
		}
		if err := dir.transform(tensor, tensor, s.axes, fft.WithSIMD(level)); err != nil {
			t.Fatalf("%v, %v, %v: %v", s.problem, level, dir, err)
		}
		if dir.inverse {
			conjugate(data)
		}
		miss := reference.RelativeError(data, s.spectrum, dir.divisor(fft.NormBackward, s.points()))
		if bound := promisedError[T](s.problem); miss > bound {
			t.Errorf("%v, %v, %v: error %.3g is above %g", s.problem, level, dir, miss, bound)
		}
		worst = max(worst, miss)
	}
	return worst
}

func checkEveryLevel[T element](t *testing.T, s sample[T]) {
	t.Helper()
	for _, level := range testedLevels() {
		// Leave NaNs in the scratch that the next call will be given.
		poison := dense(t, filled[T](len(s.input), cmplx.NaN()), s.shape...)
		if err := fft.Forward(poison, poison, s.axes, fft.WithSIMD(level)); err != nil {
			t.Fatalf("%v, %v: %v", s.problem, level, err)
		}
		worstError(t, s, level)
	}
}

func everyLength() []int {
	var lengths []int
	for n := 1; n <= repeats(33, 520); n++ {
		lengths = append(lengths, n)
	}
	if testing.Short() {
		lengths = append(lengths, 47, 49, 60, 64, 74, 81, 96, 125, 128, 143, 224, 256, 257, 289, 512)
	}
	return lengths
}

// otherSide varies from one length to the next, so that vectors end in every kind of tail.
func otherSide(n int) int {
	sides := sized([]int{2, 9, 1, 3, 8, 5, 19}, 4, 16, 7, 17, 6, 33)
	return sides[n%len(sides)]
}

func TestValuesOfEveryLength(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testEveryLength[complex64], testEveryLength[complex128])
}

func testEveryLength[T element](t *testing.T) {
	random := newRandom(t)
	for _, n := range everyLength() {
		p, x := line(n), randomData[T](random, n)
		if testing.Short() {
			checkEveryLevel(t, sampleOf(p, x))
		} else {
			checkEveryLevel(t, sample[T]{p, x, reference.Direct(widened(x), p.shape, p.axes)})
		}
		rows, columns := planes(otherSide(n), n), planes(n, otherSide(n+1))
		if random.IntN(3) == 0 {
			// The last pass scales, so the other side is sometimes a batch instead.
			rows.axes, columns.axes = []int{1}, []int{0}
		}
		for _, p := range []problem{rows, columns} {
			checkEveryLevel(t, randomSample[T](random, p))
		}
	}
}

func TestValuesOfEverySmallPlane(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testSmallPlanes[complex64], testSmallPlanes[complex128])
}

func testSmallPlanes[T element](t *testing.T) {
	random := newRandom(t)
	sides := sized([]int{1, 2, 4, 7, 8, 16}, 3, 5, 6, 9, 10, 11, 12, 13, 14, 15, 17, 19, 24, 30, 32, 64)
	for i, rows := range sides {
		for j, columns := range sides {
			checkEveryLevel(t, randomSample[T](random, planes(otherSide(i+j), rows, columns)))
		}
	}
}

func TestValuesMatchOtherLibraries(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testOtherLibraries[complex64], testOtherLibraries[complex128])
}

func testOtherLibraries[T element](t *testing.T) {
	// The peers are less accurate than dlfft promises to be, most of all at prime lengths.
	const peerError = 1e-11
	peers := []struct {
		name             string
		forward, inverse func([]complex128) []complex128
		norm             fft.Norm
	}{
		{
			"gonum",
			func(x []complex128) []complex128 { return fourier.NewCmplxFFT(len(x)).Coefficients(nil, x) },
			func(x []complex128) []complex128 { return fourier.NewCmplxFFT(len(x)).Sequence(nil, x) },
			fft.NormNone,
		},
		{"go-dsp", dsp.FFT, dsp.IFFT, fft.NormBackward},
	}
	random, lengths := newRandom(t), everyLength()
	if testing.Short() {
		lengths = []int{1, 12, 17, 32}
	}
	for _, n := range lengths {
		for _, p := range []problem{along(1, 2, n), along(0, n, 2)} {
			x := randomData[T](random, count(p.shape))
			got := make([]T, len(x))
			for _, peer := range peers {
				forward := reference.Separable(widened(x), p.shape, p.axes, peer.forward)
				inverse := reference.Separable(widened(x), p.shape, p.axes, peer.inverse)
				for _, level := range testedLevels() {
					plan := newPlan[T](t, p.shape, p.axes, fft.WithSIMD(level), fft.WithNorm(peer.norm))
					must(t, plan.Forward(got, x))
					miss := reference.RelativeError(got, forward, 1)
					must(t, plan.Inverse(got, x))
					miss = max(miss, reference.RelativeError(got, inverse, 1))
					if miss > promisedError[T](p)+peerError {
						t.Errorf("%v, %v: differs from %s by %.3g", p, level, peer.name, miss)
					}
				}
			}
		}
	}
}

func TestValuesOfLargeAndPrimeLengths(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testLargeLengths[complex64], testLargeLengths[complex128])
}

func testLargeLengths[T element](t *testing.T) {
	random := newRandom(t)
	for _, n := range sized(
		[]int{1000, 2 * 683, 37 * 41, 2048},
		1009, 1024, 1080, 1536, 1920, 2187, 2*3*5*7*11, 13*13*13, 2879, 3125, 4096, 17*17*17, 8191, 8192, 101*103,
	) {
		for _, p := range sized([]problem{line(n), planes(n, 3)}, along(0, n, 9), along(1, 5, n)) {
			checkEveryLevel(t, randomSample[T](random, p))
		}
	}
	for _, p := range sized(
		[]problem{line(1 << 14), volume(6, 17, 20)},
		line(30030), line(65536), line(65537), line(65543), line(2*46349), line(257*263), line(67*1031),
		line(100000), line(177147), line(1<<19), planes(2, 1<<16), planes(1<<16, 3), planes(20011, 5),
		volume(32, 32, 32), volume(19, 64, 50), volume(128, 3, 67),
	) {
		checkEveryLevel(t, randomSample[T](random, p))
	}
}

func TestValuesOfLargePlanes(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testLargePlanes[complex64], testLargePlanes[complex128])
}

func testLargePlanes[T element](t *testing.T) {
	random := newRandom(t)
	for _, sides := range sized(
		[][2]int{{128, 128}, {1024, 272}, {1, 3 << 15}},
		[2]int{224, 224}, [2]int{512, 512}, [2]int{480, 640}, [2]int{1000, 1000}, [2]int{768, 1366}, [2]int{1366, 768},
		[2]int{1536, 1536}, [2]int{2187, 1001}, [2]int{2050, 1027}, [2]int{8192, 130}, [2]int{130, 8192},
	) {
		checkEveryLevel(t, outerSample[T](random, sides[0], sides[1]))
	}
}

// TestAccuracy logs the figures of docs/accuracy.md.
func TestAccuracy(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testAccuracy[complex64], testAccuracy[complex128])
}

func testAccuracy[T element](t *testing.T) {
	random := newRandom(t)
	report := func(s sample[T]) {
		for _, level := range testedLevels() {
			t.Logf("%4d×%-4d %-8v %.1e", s.shape[0], s.shape[1], level, worstError(t, s, level))
		}
	}
	for _, p := range sized(
		[]problem{planes(64, 64)},
		planes(256, 256), planes(1024, 1024), planes(257, 257), planes(1009, 1009),
	) {
		report(randomSample[T](random, p))
	}
	if !testing.Short() {
		report(outerSample[T](random, 1080, 1920))
		report(outerSample[T](random, 2048, 2048))
		report(outerSample[T](random, 4096, 4096))
	}
}

func TestValuesOfAnImpulseAtALengthWhoseSquareOverflows32Bits(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testImpulse[complex64], testImpulse[complex128])
}

func testImpulse[T element](t *testing.T) {
	for _, n := range sized([]int{46349}, 3*46351, 65543, 1000003, 1<<21) {
		impulse, want := make([]T, n), make([]complex128, n)
		impulse[1] = 1
		for k := range want {
			// An angle within ±π keeps the closed form's own error small.
			want[k] = cmplx.Rect(1, -2*math.Pi*math.Remainder(float64(k), float64(n))/float64(n))
		}
		for _, level := range testedLevels() {
			got, err := fft.FFT(impulse, fft.WithSIMD(level))
			must(t, err)
			if miss := reference.RelativeError(got, want, 1); miss > promisedError[T](line(n)) {
				t.Errorf("n = %d, %v: error %.3g", n, level, miss)
			}
		}
	}
}

func TestLengthOneAxesAreTheIdentity(t *testing.T) {
	random := newRandom(t)
	for _, p := range []problem{line(1), planes(1, 1), planes(9, 1, 1), along(1, 5, 1, 7)} {
		x := randomData[complex64](random, count(p.shape))
		for _, level := range testedLevels() {
			for _, dir := range directions {
				got := make([]complex64, len(x))
				must(t, dir.transform(dense(t, got, p.shape...), dense(t, x, p.shape...), p.axes, fft.WithSIMD(level)))
				if !slices.Equal(got, x) {
					t.Errorf("%v, %v, %v: the values changed", p, level, dir)
				}
			}
		}
	}
}
