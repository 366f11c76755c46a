package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
)

type convolvable interface {
	float32 | float64 | complex64 | complex128
}

var convolveModes = []fft.Mode{fft.ModeFull, fft.ModeSame, fft.ModeValid}

// convolveCase is a source shape, batch included, and what is done to it.
type convolveCase struct {
	shape, kernel []int
	mode          fft.Mode
	correlate     bool
}

func (c convolveCase) options(others ...fft.Option) []fft.Option {
	if c.correlate {
		return append(others, fft.WithCorrelation())
	}
	return others
}

// convolveCases gives every mode and direction that the shapes allow.
func convolveCases(shape, kernel []int) (cases []convolveCase) {
	for _, mode := range convolveModes {
		if _, err := fft.ConvolvedShape(shape, kernel, mode); err == nil {
			cases = append(cases, convolveCase{shape, kernel, mode, false}, convolveCase{shape, kernel, mode, true})
		}
	}
	return cases
}

// direct sums the full result, and cuts the middle out of it as SciPy does.
func (c convolveCase) direct(src, kernel []complex128, resultShape []int) []complex128 {
	if c.correlate {
		kernel = slices.Clone(kernel)
		slices.Reverse(kernel)
		conjugate(kernel)
	}
	kernelShape := append(slices.Repeat([]int{1}, len(c.shape)-len(c.kernel)), c.kernel...)
	corner, middle, size := layout{strides: make([]int, len(c.shape))}, 0, 1
	for axis, n := range slices.Backward(c.shape) {
		fullLen := n + kernelShape[axis] - 1
		corner.strides[axis], middle, size = size, middle+(fullLen-resultShape[axis])/2*size, size*fullLen
	}
	full, taps := make([]complex128, size), corner.positions(kernelShape)
	for i, place := range corner.positions(c.shape) {
		for j, tap := range taps {
			full[place+tap] += src[i] * kernel[j]
		}
	}
	return gather(full, layout{middle, corner.strides}.positions(resultShape))
}

// convolveOperand is a view of a buffer that ends at a guard page.
type convolveOperand[T convolvable] struct {
	tensor *dlpack.Tensor
	buffer []T
	places []int
}

// newConvolveOperand fills in small integers, so that a direct sum is exact, and NaN in the gaps.
func newConvolveOperand[T convolvable](t *testing.T, random *rand.Rand, shape []int, l layout) convolveOperand[T] {
	o := convolveOperand[T]{places: l.positions(shape)}
	o.buffer = guard.Slice[T](t, slices.Max(o.places)+1, guard.Side(random.IntN(2)))
	for i := range o.buffer {
		o.buffer[i] = convolvableFrom[T](cmplx.NaN())
	}
	for _, place := range o.places {
		o.buffer[place] = convolvableFrom[T](complex(float64(2*random.IntN(100)-99), float64(random.IntN(199)-99)))
	}
	var err error
	o.tensor, err = dlpack.FromStrided(o.buffer, l.offset, shape, l.strides)
	must(t, err)
	return o
}

func convolvableFrom[T convolvable](z complex128) (x T) {
	if v := reflect.ValueOf(&x).Elem(); v.CanFloat() {
		v.SetFloat(real(z))
	} else {
		v.SetComplex(z)
	}
	return x
}

func (o convolveOperand[T]) wideBuffer() []complex128 {
	wide := make([]complex128, len(o.buffer))
	for i := range wide {
		if v := reflect.ValueOf(&o.buffer[i]).Elem(); v.CanFloat() {
			wide[i] = complex(v.Float(), 0)
		} else {
			wide[i] = v.Complex()
		}
	}
	return wide
}

func (o convolveOperand[T]) values() []complex128 { return gather(o.wideBuffer(), o.places) }

func convolveRowMajor(shape []int, _ bool) layout {
	strides := make([]int, len(shape))
	for axis := range shape {
		strides[axis] = count(shape[axis+1:])
	}
	return layout{strides: strides}
}

func convolveNorm(x []complex128) (norm float64) {
	for _, v := range x {
		norm = math.Hypot(norm, cmplx.Abs(v))
	}
	return norm
}

// checkConvolve compares one call with direct summation.
func checkConvolve[T convolvable](t *testing.T, random *rand.Rand, c convolveCase, lay func(shape []int, input bool) layout, opts ...fft.Option) {
	t.Helper()
	shape, err := fft.ConvolvedShape(c.shape, c.kernel, c.mode)
	must(t, err)
	src := newConvolveOperand[T](t, random, c.shape, lay(c.shape, true))
	kernel := newConvolveOperand[T](t, random, c.kernel, lay(c.kernel, true))
	dst := newConvolveOperand[T](t, random, shape, lay(shape, false))
	x, h := src.values(), kernel.values()
	must(t, fft.Convolve(dst.tensor, src.tensor, kernel.tensor, c.mode, c.options(opts...)...))

	// Rounding follows the size of the inputs, not that of a cut of the result, whose sums may cancel.
	got, want := dst.values(), c.direct(x, h, shape)
	relative := reference.RelativeError(got, want, 1)
	if typical := convolveNorm(x) * convolveNorm(h); convolveNorm(want) < typical {
		for i := range got {
			got[i] -= want[i]
		}
		relative = convolveNorm(got) / typical
	}
	// There are three transforms, each within the promised error.
	bound := 3 * 6e-16
	if bits := dlpack.DTypeOf[T]().Bits; bits == 32 || dlpack.DTypeOf[T]() == dlpack.DTypeOf[complex64]() {
		bound = 3 * 3e-7
	}
	if math.IsNaN(relative) || relative > bound {
		t.Fatalf("%T %+v: the error is %.2g", *new(T), c, relative)
	}
	if written := slices.DeleteFunc(dst.wideBuffer(), cmplx.IsNaN); len(written) != len(dst.places) {
		t.Fatalf("%+v: a gap of the destination was written", c)
	}
	if !slices.Equal(src.values(), x) || !slices.Equal(kernel.values(), h) {
		t.Fatalf("%+v: an input changed", c)
	}
}

var convolveChecks = []func(*testing.T, *rand.Rand, convolveCase, func([]int, bool) layout, ...fft.Option){
	checkConvolve[float32], checkConvolve[float64], checkConvolve[complex64], checkConvolve[complex128],
}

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

func convolved[T convolvable](t *testing.T, c convolveCase, src, kernel []T, opts ...fft.Option) ([]T, error) {
	t.Helper()
	shape, err := fft.ConvolvedShape(c.shape, c.kernel, c.mode)
	must(t, err)
	dst := make([]T, count(shape))
	return dst, fft.Convolve(dense(t, dst, shape...), dense(t, src, c.shape...), dense(t, kernel, c.kernel...), c.mode, c.options(opts...)...)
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
		c := convolveCase{[]int{len(test.src)}, []int{len(test.kernel)}, test.mode, test.correlate}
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
		c, itemLen := convolveCase{shape, []int{3, 4}, fft.ModeSame, false}, count(shape[1:])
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
		{[]int{40}, []int{25}, fft.ModeFull, false},
		{[]int{44}, []int{41}, fft.ModeSame, false},
		{[]int{44}, []int{40}, fft.ModeSame, true},
		{[]int{32}, []int{1000}, fft.ModeSame, false},
		{[]int{64}, []int{50}, fft.ModeValid, false},
		{[]int{50}, []int{64}, fft.ModeValid, true},
		{[]int{37, 64}, []int{1, 50}, fft.ModeValid, false},
	} {
		_, err := convolved(t, c, make([]complex64, count(c.shape)), make([]complex64, count(c.kernel)), fft.WithMemoryLimit(1))
		checkError(t, fmt.Sprintf("%+v", c), err, fft.ErrTooLarge, "padded to [64]")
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
