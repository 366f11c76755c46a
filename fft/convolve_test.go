package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

func TestConvolveMatchesDirectSumsForEveryPairOfShortLengths(t *testing.T) {
	t.Parallel()
	random, longest := newRandom(t), repeats(4, 13)
	for i := range longest * longest {
		for _, c := range convolveCases([]int{1 + i/longest}, []int{1 + i%longest}) {
			for _, check := range convolveChecks {
				check(t, random, c, convolveRowMajor)
			}
		}
	}
}

func TestConvolveMatchesDirectSumsAtEveryLevel(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, shapes := range sized([][2][]int{{{2, 9, 14}, {4, 3}}},
		[2][]int{{3, 61, 67}, {5, 6}}, [2][]int{{2, 4, 5}, {9, 16}}, [2][]int{{4, 20}, {7, 3}},
		[2][]int{{1, 9}, {4, 2}}, [2][]int{{2, 31, 17}, {1, 4}}, [2][]int{{2, 31, 17}, {4, 1}},
		[2][]int{{3, 5, 7}, {1, 1}}, [2][]int{{19, 23, 3}, {3, 3, 1}}, [2][]int{{7, 6, 9}, {2, 3, 4}},
		[2][]int{{5003}, {12}}, [2][]int{{5, 7, 11, 6, 5}, {3, 2}},
	) {
		for _, level := range testedLevels() {
			for _, c := range convolveCases(shapes[0], shapes[1]) {
				for _, check := range convolveChecks {
					check(t, random, c, convolveRowMajor, fft.WithSIMD(level))
				}
			}
		}
	}
}

func TestConvolveMatchesDirectSumsOnRandomViews(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	lay := func(shape []int, input bool) layout { return randomLayout(random, shape, input) }
	for i := range repeats(12, 800) {
		shape := randomProblem(random, 2000).shape
		kernel := make([]int, 1+random.IntN(min(len(shape), 3)))
		for axis := range kernel {
			kernel[axis] = 1 + random.IntN(12/len(kernel))
		}
		cases := convolveCases(shape, kernel)
		convolveChecks[i%len(convolveChecks)](t, random, cases[random.IntN(len(cases))], lay, fft.WithWorkers(1+random.IntN(4)))
	}
}

func TestConvolveAxesMatchesDirectSumsAtEveryLevel(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, test := range sized([][3][]int{{{3, 9, 14}, {3, 4, 3}, {1, 2}}},
		[3][]int{{5, 40}, {5, 7}, {-1}},                    // a kernel for each item
		[3][]int{{40, 19}, {7, 19}, {0}},                   // likewise, along the innermost axis
		[3][]int{{5, 7}, {5, 40}, {1}},                     // longer than the item
		[3][]int{{1, 12, 10}, {4, 3, 5}, {2, 1}},           // one item for all the kernels
		[3][]int{{6, 1, 20}, {1, 4, 5}, {2}},               // every item with every kernel
		[3][]int{{6, 3, 20}, {3, 5}, {2}},                  // a kernel of lower rank
		[3][]int{{6, 3, 20}, {3, 5}, {0, 2}},               // that lacks a listed axis
		[3][]int{{11, 3, 13}, {4, 3, 2}, {0, 2}},           // paired between the convolved axes
		[3][]int{{3, 1, 9}, {3, 4, 2}, {1, 2}},             // an item of length 1
		[3][]int{{3, 5, 1}, {3, 1, 4}, {1, 2}},             // only products
		[3][]int{{3, 70, 90}, {3, 3, 2}, {1, 2}},           // too large to share scratch
		[3][]int{{2, 5003}, {2, 12}, {1}},                  // long lines
		[3][]int{{300, 6, 5}, {300, 2, 3}, {1, 2}},         // many small items
		[3][]int{{2, 5, 4, 6}, {2, 2, 3, 2}, {-1, -2, -3}}, // volumes
	) {
		cases := convolveCases(test[0], test[1], test[2]...)
		if len(cases) != 2*len(convolveModes) {
			t.Fatalf("%v is refused in some mode", test)
		}
		for _, level := range testedLevels() {
			for _, c := range cases {
				for _, check := range convolveChecks {
					check(t, random, c, convolveRowMajor, fft.WithSIMD(level))
				}
			}
		}
	}
}

// randomConvolveAxes gives each axis a random role: convolved, paired, or broadcast in either direction.
func randomConvolveAxes(random *rand.Rand) (shape, kernel, axes []int) {
	rank := 1 + random.IntN(5)
	longest := []int{200, 40, 12, 7, 5}[rank-1]
	length := func() int {
		if random.IntN(6) == 0 {
			return 1
		}
		return 1 + random.IntN(longest)
	}
	shape, kernel = make([]int, rank), make([]int, rank)
	for i, axis := range random.Perm(rank) {
		n := length()
		switch role := random.IntN(6); {
		case i == 0 || role < 2:
			shape[axis], kernel[axis], axes = n, length(), append(axes, axis-rank*random.IntN(2))
		case role < 4:
			shape[axis], kernel[axis] = n, n
		case role == 4:
			shape[axis], kernel[axis] = n, 1
		default:
			shape[axis], kernel[axis] = 1, n
		}
	}
	if random.IntN(3) == 0 {
		kernel = kernel[random.IntN(rank):]
	}
	return shape, kernel, axes
}

func TestConvolveAxesMatchesDirectSumsOnRandomViews(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	lay := func(shape []int, input bool) layout { return randomLayout(random, shape, input) }
	for i := range repeats(24, 3000) {
		shape, kernel, axes := randomConvolveAxes(random)
		cases := convolveCases(shape, kernel, axes...)
		if len(cases) < 4 {
			t.Fatalf("%v with %v over axes %v is refused in mode full or same", shape, kernel, axes)
		}
		convolveChecks[i%len(convolveChecks)](t, random, cases[random.IntN(len(cases))], lay, fft.WithWorkers(1+random.IntN(4)))
	}
}

func TestConvolveAxesKeepsKernelsApartWhateverTheWorkers(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, shape := range sized([][]int{{70, 14, 13}}, []int{900, 14, 13}, []int{3, 300, 200}) {
		c, itemLen := convolveCase{shape, []int{shape[0], 3, 4}, []int{1, 2}, fft.ModeSame, false}, count(shape[1:])
		src, kernel := randomData[complex64](random, count(shape)), randomData[complex64](random, count(c.kernel))
		want, err := convolved(t, c, src, kernel, fft.WithWorkers(1))
		must(t, err)
		kernel[0] = complex64(cmplx.NaN())
		for _, workers := range []int{2, 7, math.MaxInt} {
			got, err := convolved(t, c, src, kernel, fft.WithWorkers(workers))
			if must(t, err); !sameBits(got[itemLen:], want[itemLen:]) || !cmplx.IsNaN(complex128(got[0])) {
				t.Errorf("%v: %d workers, or a NaN in the first kernel, changed the other items", shape, workers)
			}
		}
	}
}

func convolved[T convolvable](t *testing.T, c convolveCase, src, kernel []T, opts ...fft.Option) ([]T, error) {
	t.Helper()
	shape, err := c.resultShape()
	must(t, err)
	dst := make([]T, count(shape))
	return dst, c.run(dense(t, dst, shape...), dense(t, src, c.shape...), dense(t, kernel, c.kernel...), opts...)
}

// The wanted values are from SciPy 1.18's fftconvolve and correlate.
func TestConvolveCentresAndConjugatesAsSciPyDoes(t *testing.T) {
	short, long := []complex128{1, 2i}, []complex128{1, 10, 100i, 1000, 10000}
	for _, test := range []struct {
		src, kernel []complex128
		mode        fft.Mode
		correlate   bool
		want        []complex128
	}{
		{long, short, fft.ModeFull, false, []complex128{1, 10 + 2i, 120i, 800, 10000 + 2000i, 20000i}},
		{long, short, fft.ModeFull, true, []complex128{-2i, 1 - 20i, 210, -1900i, 1000 - 20000i, 10000}},
		{long, short, fft.ModeSame, false, []complex128{1, 10 + 2i, 120i, 800, 10000 + 2000i}},
		{long, short, fft.ModeSame, true, []complex128{-2i, 1 - 20i, 210, -1900i, 1000 - 20000i}},
		{short, long[:4], fft.ModeSame, false, []complex128{10 + 2i, 120i}},
		{short, long[:4], fft.ModeSame, true, []complex128{1900i, 210}},
		{short[1:], long[:4], fft.ModeSame, false, []complex128{20i}},
		{short[1:], long[:4], fft.ModeSame, true, []complex128{200}},
		{short, long, fft.ModeValid, false, []complex128{10 + 2i, 120i, 800, 10000 + 2000i}},
		{short, long, fft.ModeValid, true, []complex128{1000 + 20000i, 1900i, 210, 1 + 20i}},
	} {
		c := convolveCase{[]int{len(test.src)}, []int{len(test.kernel)}, nil, test.mode, test.correlate}
		got, err := convolved(t, c, test.src, test.kernel)
		must(t, err)
		if !slices.EqualFunc(got, test.want, func(a, b complex128) bool { return cmplx.Abs(a-b) < 1e-10 }) {
			t.Errorf("%+v: got %v, want %v", c, got, test.want)
		}
	}
}

func TestConvolveKeepsItemsApartWhateverTheWorkersAndLimit(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, shape := range sized([][]int{{70, 14, 13}}, []int{3, 300, 200}) {
		c, itemLen := convolveCase{shape, []int{3, 4}, nil, fft.ModeSame, false}, count(shape[1:])
		src, kernel := randomData[complex64](random, count(shape)), randomData[complex64](random, 12)
		want, err := convolved(t, c, src, kernel, fft.WithWorkers(1))
		must(t, err)
		src[0] = complex64(cmplx.NaN())
		for _, workers := range []int{2, 7, math.MaxInt} {
			got, err := convolved(t, c, src, kernel, fft.WithWorkers(workers), fft.WithMemoryLimit(int64(200_000+40*itemLen)))
			if must(t, err); !sameBits(got[itemLen:], want[itemLen:]) || !cmplx.IsNaN(complex128(got[0])) {
				t.Errorf("%v: %d workers, or a NaN in the first item, changed the others", shape, workers)
			}
		}
	}
}

func TestConvolveScratchDoesNotGrowWithTheBatch(t *testing.T) {
	shape := []int{repeats(600, 4000), 30, 30}
	src, dst := dense(t, make([]float32, count(shape)), shape...), dense(t, make([]float32, count(shape)), shape...)
	kernel := dense(t, make([]float32, 9), 3, 3)
	fft.ClearCache()
	_, bytes := allocated(func() { must(t, fft.Convolve(dst, src, kernel, fft.ModeSame, fft.WithWorkers(2))) })
	if bytes > 3<<19 {
		t.Errorf("a batch of %d bytes took %d more", 4*count(shape), bytes)
	}
}

func TestConvolvePadsNoMoreThanItsModeNeeds(t *testing.T) {
	for _, c := range []convolveCase{
		{[]int{600}, []int{425}, nil, fft.ModeFull, false},
		{[]int{704}, []int{641}, nil, fft.ModeSame, false},
		{[]int{704}, []int{640}, nil, fft.ModeSame, true},
		{[]int{512}, []int{9000}, nil, fft.ModeSame, false},
		{[]int{1024}, []int{800}, nil, fft.ModeValid, false},
		{[]int{800}, []int{1024}, nil, fft.ModeValid, true},
		{[]int{37, 1024}, []int{1, 800}, nil, fft.ModeValid, false},
	} {
		_, err := convolved(t, c, make([]complex64, count(c.shape)), make([]complex64, count(c.kernel)), fft.WithMemoryLimit(1))
		checkError(t, fmt.Sprintf("%+v", c), err, fft.ErrTooLarge, "padded to [1024]")
	}
}

func TestConvolvedShapeFollowsSciPy(t *testing.T) {
	for _, test := range []struct {
		shape, kernel []int
		want          string // in the three modes
	}{
		{[]int{3, 10, 8}, []int{4, 3}, "[3 13 10] [3 10 8] [3 7 6]"},
		{[]int{2, 3}, []int{5, 3}, "[6 5] [2 3] [4 1]"},
		{[]int{1, 9}, []int{4, 2}, "[4 10] [1 9] [4 8]"},
		{[]int{2, 9}, []int{4, 1}, "[5 9] [2 9] [3 9]"},
		{[]int{2, 9}, []int{4, 2}, "[5 10] [2 9] []"},
		{[]int{0, 5}, []int{2}, "[0 6] [0 5] [0 4]"},
	} {
		var got []any
		for _, mode := range convolveModes {
			shape, _ := fft.ConvolvedShape(test.shape, test.kernel, mode)
			got = append(got, shape)
		}
		if fmt.Sprintln(got...) != test.want+"\n" {
			t.Errorf("%v with %v: got %v, want %s", test.shape, test.kernel, got, test.want)
		}
	}
}

func TestConvolvedShapeAxesBroadcastsTheOtherAxes(t *testing.T) {
	for _, test := range []struct {
		shape, kernel, axes []int
		want                string // in the three modes
	}{
		{[]int{3, 10}, []int{3, 4}, []int{1}, "[3 13] [3 10] [3 7]"},
		{[]int{3, 10}, []int{3, 4}, nil, "[5 13] [3 10] [1 7]"},
		{[]int{3, 10}, []int{1, 4}, []int{-1}, "[3 13] [3 10] [3 7]"},
		{[]int{1, 10}, []int{3, 4}, []int{1}, "[3 13] [1 10] [3 7]"},
		{[]int{5, 4, 3}, []int{10, 3}, []int{0, 1}, "[5 13 3] [5 4 3] [5 7 3]"},
		{[]int{2, 3, 9}, []int{4, 3, 2}, []int{0, 2}, "[5 3 10] [2 3 9] []"},
		{[]int{0, 5}, []int{0, 2}, []int{1}, "[0 6] [0 5] [0 4]"},
		{[]int{0, 5}, []int{1, 2}, []int{1}, "[0 6] [0 5] [0 4]"},
	} {
		var got []any
		for _, mode := range convolveModes {
			shape, _ := fft.ConvolvedShapeAxes(test.shape, test.kernel, test.axes, mode)
			got = append(got, shape)
		}
		if fmt.Sprintln(got...) != test.want+"\n" {
			t.Errorf("%v with %v over axes %v: got %v, want %s", test.shape, test.kernel, test.axes, got, test.want)
		}
	}
}
