package fft_test

import (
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
	axes          []int // nil for Convolve
	mode          fft.Mode
	correlate     bool
}

func (c convolveCase) resultShape() ([]int, error) {
	if c.axes == nil {
		return fft.ConvolvedShape(c.shape, c.kernel, c.mode)
	}
	return fft.ConvolvedShapeAxes(c.shape, c.kernel, c.axes, c.mode)
}

func (c convolveCase) run(dst, src, kernel *dlpack.Tensor, opts ...fft.Option) error {
	if c.correlate {
		opts = append(opts, fft.WithCorrelation())
	}
	if c.axes == nil {
		return fft.Convolve(dst, src, kernel, c.mode, opts...)
	}
	return fft.ConvolveAxes(dst, src, kernel, c.axes, c.mode, opts...)
}

// convolveCases gives every mode and direction that the shapes allow.
func convolveCases(shape, kernel []int, axes ...int) (cases []convolveCase) {
	for _, mode := range convolveModes {
		c := convolveCase{shape, kernel, axes, mode, false}
		if _, err := c.resultShape(); err == nil {
			cases = append(cases, c, convolveCase{shape, kernel, axes, mode, true})
		}
	}
	return cases
}

func (c convolveCase) convolves(axis int) bool {
	return c.axes == nil || slices.Contains(c.axes, axis) || slices.Contains(c.axes, axis-len(c.shape))
}

// kernelShape has the source's rank.
func (c convolveCase) kernelShape() []int {
	return append(slices.Repeat([]int{1}, len(c.shape)-len(c.kernel)), c.kernel...)
}

// paired reports whether each item along an axis has a kernel of its own.
func (c convolveCase) paired(axis int) bool {
	return !c.convolves(axis) && c.shape[axis] == c.kernelShape()[axis]
}

func (c convolveCase) pairs() float64 {
	pairs := 1.0
	for axis, n := range c.shape {
		if c.paired(axis) {
			pairs *= float64(n)
		}
	}
	return pairs
}

// direct sums the full result, and cuts the middle out of it as SciPy does.
func (c convolveCase) direct(src, kernel []complex128, resultShape []int) []complex128 {
	if c.correlate {
		kernel = slices.Clone(kernel)
		conjugate(kernel)
	}
	// An element and a tap meet if they are of one pair, at the sum of their places in the full result.
	rank, kernelShape := len(c.shape), c.kernelShape()
	item, tap, pair := layout{strides: make([]int, rank)}, layout{strides: make([]int, rank)}, layout{strides: make([]int, rank)}
	middle, size := 0, 1
	for axis, n := range slices.Backward(c.shape) {
		k := kernelShape[axis]
		fullLen := n + k - 1
		switch {
		case c.paired(axis):
			fullLen, pair.strides[axis] = n, size
		case c.correlate && c.convolves(axis):
			tap.offset, tap.strides[axis] = tap.offset+(k-1)*size, -size
		default:
			tap.strides[axis] = size
		}
		item.strides[axis], middle, size = size, middle+(fullLen-resultShape[axis])/2*size, size*fullLen
	}
	tapsOf := map[int][]int{}
	for j, p := range pair.positions(kernelShape) {
		tapsOf[p] = append(tapsOf[p], j)
	}
	full, taps, pairs := make([]complex128, size), tap.positions(kernelShape), pair.positions(c.shape)
	for i, place := range item.positions(c.shape) {
		for _, j := range tapsOf[pairs[i]] {
			full[place+taps[j]] += src[i] * kernel[j]
		}
	}
	return gather(full, layout{middle, item.strides}.positions(resultShape))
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
	shape, err := c.resultShape()
	must(t, err)
	src := newConvolveOperand[T](t, random, c.shape, lay(c.shape, true))
	kernel := newConvolveOperand[T](t, random, c.kernel, lay(c.kernel, true))
	dst := newConvolveOperand[T](t, random, shape, lay(shape, false))
	x, h := src.values(), kernel.values()
	must(t, c.run(dst.tensor, src.tensor, kernel.tensor, opts...))

	// Rounding follows the size of the inputs, not that of a cut of the result, whose sums may cancel.
	got, want := dst.values(), c.direct(x, h, shape)
	relative := reference.RelativeError(got, want, 1)
	if typical := convolveNorm(x) * convolveNorm(h) / math.Sqrt(c.pairs()); convolveNorm(want) < typical {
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
