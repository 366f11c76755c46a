package nufft_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
	"github.com/dlfft/dlfft/simd"
)

var trials = flag.Int("trials", 0, "random transforms for each level and precision, in place of the usual number")

// gridOf reads the grid's shape from a plan's description, and puts back the axes of one mode that it leaves out.
func gridOf(t *testing.T, description string, modes []int) (grid []int) {
	t.Helper()
	_, shape, _ := strings.Cut(description, "grid of ")
	for text := range strings.SplitSeq(shape, "×") {
		n, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		grid = append(grid, n)
	}
	for axis, n := range modes {
		if n == 1 && len(grid) < len(modes) {
			grid = slices.Insert(grid, axis, 1)
		}
	}
	return grid
}

func TestValuesAreWithinTwiceTheToleranceOfDirectSums(t *testing.T) {
	count := 90
	if testing.Short() {
		count = 36
	}
	count = max(count, *trials)
	for _, level := range simd.Available() {
		var worst float64
		for seed := range uint64(count) {
			worst = max(worst, checkRandomTransform[complex64](t, seed, level, 6), checkRandomTransform[complex128](t, seed, level, 14))
		}
		t.Logf("%v: the worst error is %.2f tolerances", level, worst)
	}
}

// checkRandomTransform returns the larger error, in tolerances.
func checkRandomTransform[T fft.Complex](t *testing.T, seed uint64, level simd.Level, mostDigits int) float64 {
	r := rand.New(rand.NewPCG(seed, uint64(mostDigits)))
	rank := 1 + int(seed%3)
	c := nufft.Config{Sign: r.IntN(3) - 1, FFTOrder: r.IntN(2) == 0}
	c.Tolerance = math.Pow(10, -min(1+r.Float64()*float64(mostDigits), float64(mostDigits)))
	for range rank {
		c.Modes = append(c.Modes, 1+r.IntN([]int{400, 36, 14}[rank-1]))
	}
	count := 1 << r.IntN(8)
	count += 7 + r.IntN(count)

	kind := seed / 3 % 6
	points := []layout{uniform, radial, coincident, onDomainEdges, farAway, uniform}[kind](r, c.Modes, count)
	p := newPlan[T](t, c, points, fft.WithSIMD(level))
	if kind == 5 {
		points = onCellEdges(r, gridOf(t, p.String(), c.Modes), count)
		p = newPlan[T](t, c, points, fft.WithSIMD(level))
	}

	items := 1 + r.IntN(3)
	modes, values := random[T](r, items*product(c.Modes)), random[T](r, items*count)
	ofModes, ofValues := both(t, p, modes, values)
	wantOfModes, wantOfValues := directSums(c, points, modes, values)

	// Where points coincide, a sum may cancel by chance. Its error does not shrink with it.
	forward := distance(ofModes, wantOfModes) / max(norm(wantOfModes), norm(modes)*math.Sqrt(float64(count)))
	adjoint := distance(ofValues, wantOfValues) / max(norm(wantOfValues), norm(values)*math.Sqrt(float64(product(c.Modes))))
	if !(max(forward, adjoint) <= 2*c.Tolerance) {
		t.Errorf("seed %d, %+v, %v: Forward errs by %.2g, and Adjoint by %.2g", seed, c, p, forward, adjoint)
	}

	roundings := map[int]float64{6: 32 * 0x1p-24, 14: 1024 * 0x1p-53}[mostDigits]
	gap := cmplx.Abs(dot(values, ofModes)-dot(ofValues, modes)) / (norm(values) * norm(modes) * math.Sqrt(float64(count)))
	if !(gap <= roundings) {
		t.Errorf("seed %d, %v: the two types differ from adjoints by %.2g", seed, p, gap)
	}
	return max(forward, adjoint) / c.Tolerance
}

// checkSample compares a few of each direction's results with direct sums, for transforms too large to sum whole.
func checkSample[T fft.Complex](t *testing.T, c nufft.Config, points [][]float64, values []T, opts ...fft.Option) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	modes := make([]T, product(c.Modes))
	// The first is mode 0 and the second a corner.
	chosen := []int{0, 0}
	for _, n := range c.Modes {
		chosen[0] = chosen[0]*n + n/2
	}
	for range 14 {
		chosen = append(chosen, r.IntN(len(modes)))
	}
	chosen = slices.Compact(slices.Sorted(slices.Values(chosen)))
	for _, k := range chosen {
		modes[k] = T(cmplx.Rect(1, 7*r.Float64()))
	}
	p := newPlan[T](t, c, points, opts...)
	// The grid comes from scratch that other calls have used.
	both(t, p, filled(len(modes), T(cmplx.NaN())), filled(len(values), T(cmplx.NaN())))
	ofModes, ofValues := both(t, p, modes, values)

	var got []T
	wantOfModes, wantOfValues := make([]complex128, len(values)), make([]complex128, len(chosen))
	for i, k := range chosen {
		got = append(got, ofValues[k])
		for j := range values {
			factor, rest := complex128(1), k
			for axis, n := range slices.Backward(c.Modes) {
				factor *= phase(rest%n-n/2, points[axis][j])
				rest /= n
			}
			wantOfModes[j] += cmplx.Conj(factor) * complex128(modes[k])
			wantOfValues[i] += factor * complex128(values[j])
		}
	}
	forward := distance(ofModes, wantOfModes) / math.Sqrt(float64(len(chosen)*len(values)))
	adjoint := distance(got, wantOfValues) / norm(wantOfValues)
	if !(max(forward, adjoint) <= 2*c.Tolerance) {
		t.Errorf("%v: Forward errs by %.2g, and Adjoint by %.2g", p, forward, adjoint)
	}
}

func TestGridsOfManyTiles(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, modes := range [][]int{{20_001}, {130, 700}, {700, 9}, {30, 21, 90}, {45, 2, 3}} {
		points := uniform(r, modes, 1000)
		for _, level := range simd.Available() {
			checkSample(t, nufft.Config{Modes: modes, Tolerance: 1e-5}, points, random[complex64](r, 1000), fft.WithSIMD(level))
			checkSample(t, nufft.Config{Modes: modes, Tolerance: 1e-9}, points, random[complex128](r, 1000), fft.WithSIMD(level))
		}
	}
}

// With a window along those axes too, the grids would pass the limit.
func TestAxesOfOneModeTakeNoMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for _, modes := range [][]int{{9000, 1, 1}, {1, 9000, 1}, {1, 1, 9000}, {90, 1, 100}, {90, 100, 1}, {1, 1, 1}} {
		c := nufft.Config{Modes: modes, Tolerance: 1e-9}
		checkSample(t, c, uniform(r, modes, 100), random[complex128](r, 100), fft.WithMemoryLimit(2<<20))
	}
}

func TestLongAxesKeepTheirDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	modes := []int{200_000}
	points := uniform(r, modes, 100)
	checkSample(t, nufft.Config{Modes: modes, Tolerance: 1e-6}, points, random[complex64](r, 100))
	checkSample(t, nufft.Config{Modes: modes, Tolerance: 1e-14}, points, random[complex128](r, 100))
}

// Equal terms round the same way, so a plain sum of these would err a hundred times as much.
func TestCrowdsOfEqualValuesKeepTheTolerance(t *testing.T) {
	const count = 20_000
	r := rand.New(rand.NewPCG(7, 8))
	for _, modes := range [][]int{{50}, {20, 31}, {9, 8, 20}} {
		points := coincident(r, modes, count)
		for axis, others := range uniform(r, modes, count/10) {
			copy(points[axis], others)
		}
		checkSample(t, nufft.Config{Modes: modes, Tolerance: 2e-6}, points, filled(count, complex64(0.7+0.3i)))
	}
}

func TestPointsOfEitherPrecisionGiveTheSameBits(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	c := nufft.Config{Modes: []int{40}}
	wide, narrow := farAway(r, c.Modes, 300), [][]float32{make([]float32, 300)}
	for j, x := range wide[0] {
		narrow[0][j] = float32(x)
		wide[0][j] = float64(float32(x))
	}
	fromNarrow, err := nufft.NewPlan[complex128](c, narrow)
	if err != nil {
		t.Fatal(err)
	}
	modes, values := random[complex128](r, 40), random[complex128](r, 300)
	got, _ := both(t, fromNarrow, modes, values)
	want, _ := both(t, newPlan[complex128](t, c, wide), modes, values)
	if !slices.Equal(got, want) {
		t.Error("the results differ")
	}
}

func TestTheLargestAnglesAreFolded(t *testing.T) {
	points := [][]float64{{math.MaxFloat64, -math.MaxFloat64, 1e300, 0x1p63, -0x1p52, math.SmallestNonzeroFloat64}}
	p := newPlan[complex128](t, nufft.Config{Modes: []int{3}, Tolerance: 1e-12}, points)
	got, _ := both(t, p, []complex128{1, 0, 0}, make([]complex128, len(points[0])))
	for j, x := range points[0] {
		if want := cmplx.Rect(1, x); !(cmplx.Abs(got[j]-want) < 2e-12) {
			t.Errorf("at %g: %v, want %v", x, got[j], want)
		}
	}
}
