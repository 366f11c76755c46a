package fft_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/simd"
)

// filterKind is one of the ways to make and use a filter.
type filterKind struct {
	real, fromResponse, perCall, correlate bool
	bank                                   int
}

func filterKinds() []filterKind {
	var kinds []filterKind
	for _, isReal := range []bool{false, true} {
		kinds = append(kinds, filterKind{real: isReal, fromResponse: true, perCall: true})
		for _, fromResponse := range []bool{false, true} {
			for _, correlate := range []bool{false, true} {
				for _, bank := range []int{0, 1, 3} {
					kinds = append(kinds, filterKind{real: isReal, fromResponse: fromResponse, correlate: correlate, bank: bank})
				}
			}
		}
	}
	return kinds
}

// mainFilterKinds are those that differ in what runs.
var mainFilterKinds = []filterKind{{}, {real: true}, {bank: 2}, {real: true, bank: 3}, {fromResponse: true, perCall: true}}

// everyAxis transforms the whole of an item.
func everyAxis(shape ...int) problem {
	p := problem{shape: shape}
	for axis := range shape {
		p.axes = append(p.axes, axis)
	}
	return p
}

// randomKernel is dense if it is small, and otherwise has few enough taps for direct
// summation. They are positive: a broadcast source sees only their sums, and if
// those cancelled, no method would have a small relative error.
func randomKernel[F part](random *rand.Rand, n, parts int) []F {
	const taps, denseUpTo = 3, 64
	kernel, places := make([]F, n*parts), random.Perm(n)
	if n > denseUpTo {
		places = places[:taps]
	}
	for _, place := range places {
		for k := range parts {
			kernel[place*parts+k] = F(random.ExpFloat64())
		}
	}
	return kernel
}

// filterOperation filters over b's axes, which are its last, with a random kernel.
func filterOperation[F part, C element](t *testing.T, random *rand.Rand, b batch, kind filterKind) operation[F] {
	p, rank := b.asTensor(), len(b.axes)
	outer, item := p.shape[:len(p.shape)-rank], everyAxis(p.shape[len(p.shape)-rank:]...)
	parts, toResponse, responseShape := 2, reference.Forward, item.shape
	if kind.real {
		parts, toResponse, responseShape = 1, reference.ForwardReal, reference.HalvedShape(item.shape, item.axes)
	}
	var kernels []F
	var responses []C
	for range max(kind.bank, 1) {
		kernel := randomKernel[F](random, count(item.shape), parts)
		if kernels = append(kernels, kernel...); kind.fromResponse {
			responses = append(responses, narrowed[C](toResponse(joinParts(kernel, parts), item.shape, item.axes))...)
		}
	}

	o := operation[F]{
		name: fmt.Sprintf("filter %+v of %v", kind, p), dst: operand{p.shape, parts}, src: operand{p.shape, parts},
		bound: filterError[C](item), divisor: 1,
	}
	var own []fft.Option
	if kind.bank > 0 {
		own, o.dst.shape = append(own, fft.WithBank(kind.bank)), slices.Concat(outer, []int{kind.bank}, item.shape)
	}
	sum := reference.Convolve
	if kind.correlate {
		own, sum = append(own, fft.WithCorrelation()), reference.Correlate
	}
	o.want = func(x []complex128) (results []complex128) {
		for one := range slices.Chunk(x, count(item.shape)) {
			for kernel := range slices.Chunk(joinParts(kernels, parts), len(one)) {
				results = append(results, sum(one, kernel, item.shape)...)
			}
		}
		return results
	}

	switch {
	case kind.perCall:
		usePerCall(t, &o, responses, responseShape, !kind.real)
	case kind.real && kind.fromResponse:
		usePrepared(t, &o, fft.NewRealResponseFilter[F, C], responses, item.shape, own)
	case kind.real:
		usePrepared(t, &o, fft.NewRealFilter[F], kernels, item.shape, own)
	case kind.fromResponse:
		usePrepared(t, &o, fft.NewResponseFilter[C], responses, item.shape, own)
	default:
		usePrepared(t, &o, fft.NewFilter[C], recast[C](kernels), item.shape, own)
	}
	return o
}

// filterError is the bound that docs/accuracy.md states.
func filterError[C element](p problem) float64 { return 2 * promisedError[C](p) }

func usePrepared[F part, K any, T part | element](
	t *testing.T, o *operation[F], construct func([]K, []int, ...fft.Option) (*fft.Filter[T], error), kernel []K, shape []int, own []fft.Option,
) {
	prepare := func(opts []fft.Option) *fft.Filter[T] {
		// A filter must keep neither slice.
		kernel, shape := slices.Clone(kernel), slices.Clone(shape)
		f, err := construct(kernel, shape, slices.Concat(own, opts)...)
		must(t, err)
		clear(kernel)
		clear(shape)
		return f
	}
	o.onTensors = func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error { return prepare(opts).ApplyTensor }
	o.onSlices = func(opts ...fft.Option) func(dst, src []F) error { return recastCall[F](prepare(opts).Apply) }
}

func usePerCall[F part, C element](t *testing.T, o *operation[F], response []C, shape []int, hasSliceForm bool) {
	tensor := dense(t, response, shape...)
	o.onTensors = func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error {
		return func(dst, src *dlpack.Tensor) error { return fft.ApplyResponseTensor(dst, src, tensor, opts...) }
	}
	if hasSliceForm {
		o.onSlices = func(opts ...fft.Option) func(dst, src []F) error {
			return recastCall[F](func(dst, src []C) error { return fft.ApplyResponse(dst, src, response, shape, opts...) })
		}
	}
}

func TestValuesOfFiltersMatchDirectSummation(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testFilterSums[float32, complex64], testFilterSums[float64, complex128])
}

func testFilterSums[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, p := range sized([]problem{planes(3, 4)}, line(1), line(7), planes(1, 1), planes(8, 8), planes(2, 17, 19), volume(3, 4, 5)) {
		for _, kind := range filterKinds() {
			filterOperation[F, C](t, random, batch{3, p}, kind).checkDense(t, random)
		}
	}
	problems := sized(
		[]problem{planes(17, 16)},
		planes(128, 128), planes(2048, 10), planes(3, 4096), planes(67, 74), volume(12, 10, 34), line(1<<15), line(2*1009), line(4099),
	)
	for n := 1; n <= repeats(2, 40); n++ {
		problems = append(problems, line(n), planes(otherSide(n), n), planes(n, otherSide(n+1)))
	}
	for _, p := range problems {
		for _, kind := range mainFilterKinds {
			// Several small items keep one lucky cancellation from deciding the error.
			filterOperation[F, C](t, random, batch{1 + 8/count(p.shape), p}, kind).checkDense(t, random)
		}
	}
}

// randomFiltered is a batch of two, with random further batch axes before the filtered ones.
func randomFiltered(random *rand.Rand, maxElements int) batch {
	p := everyAxis(randomProblem(random, maxElements).shape...)
	p.axes = p.axes[random.IntN(len(p.axes)):]
	return batch{2, p}
}

// With two axes swapped, the outermost has the response's middle axis, so the arrangement for a plain cube does not suit it.
func TestAFilterOfACubeTakesOneWithItsOuterAxesSwapped(t *testing.T) {
	random := newRandom(t)
	for _, n := range []int{16, 24} {
		shape := []int{n, n, n}
		filter, err := fft.NewFilter(randomData[complex128](random, count(shape)), shape)
		must(t, err)
		x := randomData[complex128](random, count(shape))
		want, swapped, got := slices.Clone(x), slices.Clone(x), slices.Clone(x)
		must(t, filter.Apply(want, x))
		dst, err := dlpack.FromStrided(swapped, 0, shape, []int{n, n * n, 1})
		must(t, err)
		must(t, filter.ApplyTensor(dst, dense(t, x, shape...)))
		for row := range n * n {
			copy(got[row*n:][:n], swapped[(row%n*n+row/n)*n:])
		}
		if miss := reference.RelativeError(got, want, 1); !(miss <= filterError[complex128](everyAxis(shape...))) {
			t.Errorf("side %d: the error is %.3g", n, miss)
		}
	}
}

func TestValuesOfFilteredViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testFilterViews[float32, complex64], testFilterViews[float64, complex128])
}

func testFilterViews[F part, C element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random, kinds := newRandom(t), filterKinds()
	for _, p := range sized([]problem{planes(3, 6)}, planes(20, 19), planes(16, 32)) {
		for _, kind := range []filterKind{{}, {real: true}} {
			o := filterOperation[F, C](t, random, batch{3, p}, kind)
			for i, at := range o.commonPlacements() {
				o.check(t, random, at, shiftedBuffers[F](i))
			}
		}
	}
	for i := range repeats(6, 80) {
		o := filterOperation[F, C](t, random, randomFiltered(random, 100+10*i), kinds[random.IntN(len(kinds))])
		o.check(t, random, o.randomPlacement(random), shiftedBuffers[F](i))
		o.checkGuarded(t, random, o.randomPlacement(random))
	}
	for w := 1; w <= repeats(1, 19); w++ {
		for _, kind := range mainFilterKinds {
			filterOperation[F, C](t, random, batch{2, planes(otherSide(w), w)}, kind).checkGuardedRows(t, random)
		}
	}
}

func TestValuesWithAnyResponseInAnyLayout(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testResponseViews[float32, complex64], testResponseViews[float64, complex128])
}

// The responses are strided or broadcast, against guard pages, and for real data not Hermitian.
func testResponseViews[F part, C element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	for i := range repeats(6, 80) {
		item := everyAxis(randomProblem(random, 100+20*i).shape...)
		p := batch{3, item}.asTensor()
		data, shape := operand{p.shape, 1 + i%2}, item.shape
		there, back := reference.Forward, reference.Inverse
		if data.parts == 1 {
			there, back, shape = reference.ForwardReal, reference.InverseReal, reference.HalvedShape(item.shape, item.axes)
		}
		l := randomLayout(random, shape, true)
		positions := l.positions(shape)
		buffer := guard.Slice[C](t, slices.Max(positions)+1, guard.Side(i/2%2))
		before := randomData[C](random, len(buffer))
		copy(buffer, before)
		response := strided(t, buffer, l.offset, shape, l.strides)
		o := operation[F]{
			name: fmt.Sprintf("a response at %v on %v", l, data), dst: data, src: data, bound: filterError[C](item), divisor: p.points(),
			want: func(x []complex128) []complex128 {
				spectrum := there(x, p.shape, p.axes)
				for k := range spectrum {
					spectrum[k] *= complex128(before[positions[k%len(positions)]])
				}
				return back(spectrum, p.shape, p.axes)
			},
			onTensors: func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error {
				return func(dst, src *dlpack.Tensor) error { return fft.ApplyResponseTensor(dst, src, response, opts...) }
			},
		}
		at := o.randomPlacement(random)
		at.workers = 1
		if o.check(t, random, at, shiftedBuffers[F](i)); !sameBits(buffer, before) {
			t.Errorf("%v: the response changed", o)
		}
	}
}

func TestFilterRunsInPlaceOnSlicesOfNamedTypes(t *testing.T) {
	type volts float32
	delay, err := fft.NewRealFilter([]volts{0, 1, 0, 0}, []int{4})
	must(t, err)
	x := []volts{1, 2, 3, 4, 5, 6, 7, 8}
	if must(t, delay.Apply(x, x)); !slices.Equal(x, []volts{4, 1, 2, 3, 8, 5, 6, 7}) {
		t.Errorf("got %v", x)
	}
}

func TestUnitModulusResponseKeepsTheEnergy(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	t.Parallel()
	const n, steps = 256, 10000
	random := newRandom(t)
	field, response := randomData[complex128](random, n*n), make([]complex128, n*n)
	for i := range response {
		response[i] = cmplx.Rect(1, 2*math.Pi*random.Float64())
	}
	energy := func() (sum float64) {
		for _, v := range field {
			sum += real(v)*real(v) + imag(v)*imag(v)
		}
		return sum
	}
	before, first := energy(), field[0]
	for range steps {
		must(t, fft.ApplyResponse(field, field, response, []int{n, n}, fft.WithWorkers(1)))
	}
	drift := energy()/before - 1
	t.Logf("%v: the energy changed by %.1e of itself", simd.Best(), drift)
	if !(math.Abs(drift) <= 1e-10) || field[0] == first {
		t.Error("that is too much, or the field never moved")
	}
}
