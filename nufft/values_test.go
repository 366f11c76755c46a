package nufft_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/nufft"
	"github.com/dlfft/dlfft/simd"
)

var trials = flag.Int("trials", 0, "random transforms for each level and precision, in place of the usual number")

// gridOf reads the grid's shape from a plan's description.
func gridOf(t *testing.T, description string) (grid []int) {
	t.Helper()
	_, shape, _ := strings.Cut(description, "grid of ")
	for text := range strings.SplitSeq(shape, "×") {
		n, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		grid = append(grid, n)
	}
	return grid
}

func TestValuesAreWithinTwiceTheToleranceOfDirectSums(t *testing.T) {
	count := 180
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
		points = onCellEdges(r, gridOf(t, p.String()), count)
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
