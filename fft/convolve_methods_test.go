package fft_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

// On every CPU, a kernel of more than 128 taps is transformed, and one of a few is summed directly.

func TestTransformedKernelsMatchDirectSumsOnRandomViews(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	lay := func(shape []int, input bool) layout {
		if random.IntN(2) == 0 {
			return denseLayout(shape)
		}
		return randomLayout(random, shape, input)
	}
	for _, test := range [][3][]int{
		{{430}, {410}, {0}},                     // one response for one tile
		{{420}, {450}, {0}},                     // longer than the item
		{{5, 420}, {5, 403}, {1}},               // a kernel for each row
		{{410, 19}, {402, 19}, {0}},             // and for each column
		{{410, 19}, {402, 1}, {0}},              // one for all columns
		{{2, 3, 410}, {3, 405}, {2}},            // each serves two items
		{{1, 410}, {3, 405}, {1}},               // one item for all the kernels
		{{25, 23, 3}, {21, 20, 3}, {0, 1}},      // a kernel for each channel
		{{2, 9, 8, 10}, {8, 7, 9}, {-1, -2, 1}}, // volumes
	} {
		for _, c := range convolveCases(test[0], test[1], test[2]...) {
			for range repeats(1, 8) {
				level := testedLevels()[random.IntN(len(testedLevels()))]
				convolveChecks[random.IntN(len(convolveChecks))](t, random, c, lay, fft.WithSIMD(level), fft.WithWorkers(1+random.IntN(3)))
			}
		}
	}
}

func TestTransformedKernelsTakeEveryEdge(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, shapes := range [][2][]int{{{3, 90}, {403}}, {{30, 17}, {20, 21}}} {
		for _, c := range convolveCases(shapes[0], shapes[1]) {
			for _, edge := range edges[1:] {
				recipe := checkEdges[float32](t, random, c, edge)
				if c.mode != fft.ModeValid && strings.Contains(recipe, "direct sum") {
					t.Errorf("%+v is not transformed:\n%s", c, recipe)
				}
			}
		}
	}
}

// Transforms would round sums of small integers, and take a NaN further than the taps reach.
func TestFewTapsAreSummedDirectlyAlongAnyAxes(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, test := range [][3][]int{
		{{30011}, {5}, {0}},
		{{40, 33, 37}, {3, 1, 1}, {0}},
		{{150, 131, 3}, {3, 2, 1}, {0, 1}},
		{{90, 70, 3}, {2, 3, 3}, {0, 1}},
		{{301, 64}, {301, 9}, {1}},
		{{2003, 7}, {2003, 3}, {1}},
		{{70, 301}, {4, 301}, {0}},
	} {
		for _, c := range convolveCases(test[0], test[1], test[2]...) {
			if random.IntN(2) == 0 {
				checkDirectSum[float32](t, random, c)
			} else {
				checkDirectSum[complex128](t, random, c)
			}
		}
	}
}

func checkDirectSum[T convolvable](t *testing.T, random *rand.Rand, c convolveCase) {
	shape, err := c.resultShape()
	must(t, err)
	operand := func(shape []int) convolveOperand[T] {
		if random.IntN(2) == 0 {
			return newConvolveOperand[T](t, random, shape, denseLayout(shape))
		}
		return newConvolveOperand[T](t, random, shape, randomLayout(random, shape, false))
	}
	src, kernel, dst := operand(c.shape), operand(c.kernel), operand(shape)
	src.buffer[src.places[random.IntN(len(src.places))]] = convolvableFrom[T](complex(math.NaN(), 0))
	level := testedLevels()[random.IntN(len(testedLevels()))]
	must(t, c.run(dst.tensor, src.tensor, kernel.tensor, fft.WithSIMD(level), fft.WithWorkers(1+random.IntN(3))))
	same := func(a, b complex128) bool { return a == b || math.IsNaN(real(a)) && math.IsNaN(real(b)) }
	if !slices.EqualFunc(dst.values(), c.direct(src.values(), kernel.values(), shape), same) {
		t.Errorf("%T %+v at %v: the sums are not exact", *new(T), c, level)
	}
}

func TestADirectSumIsAsAccurateAsOneTransform(t *testing.T) {
	random := newRandom(t)
	for _, taps := range []int{3, 9, 17} {
		c := convolveCase{shape: []int{3000}, kernel: []int{taps}}
		src, kernel := randomData[complex64](random, 3000), randomData[complex64](random, taps)
		got, err := convolved(t, c, src, kernel)
		must(t, err)
		wide := func(x []complex64) (y []complex128) {
			for _, z := range x {
				y = append(y, complex128(z))
			}
			return y
		}
		if miss := reference.RelativeError(wide(got), c.direct(wide(src), wide(kernel), []int{len(got)}), 1); !(miss < 1e-7) {
			t.Errorf("%d taps: the error is %.2g", taps, miss)
		}
	}
}

func TestAWarmConvolveChoosesNothingAgain(t *testing.T) {
	for _, taps := range []int{3, 500} {
		src, dst := dense(t, make([]float32, 600), 600), dense(t, make([]float32, 600), 600)
		kernel := dense(t, make([]float32, taps), taps)
		checkNoAllocation(t, "a convolution", func() { must(t, fft.Convolve(dst, src, kernel, fft.ModeSame)) })
	}
}
