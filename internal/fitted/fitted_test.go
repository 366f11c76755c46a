package fitted

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/reference"
)

const seed = 20

// An example is a transform of a source of some shape, at the signal's lengths along its axes.
type example struct {
	Transform
	shape, lengths   []int
	isReal, isSingle bool
	isColumnMajor    bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func count(shape []int) int { return int(product(shape)) }

func (e example) signalShape() []int {
	shape := slices.Clone(e.shape)
	for i, axis := range e.Axes {
		shape[axis] = e.lengths[i]
	}
	return shape
}

// resized crops or pads row-major values, one element at a time.
func resized(x []complex128, from, to []int, centered bool) []complex128 {
	y := make([]complex128, count(to))
	for flat := range y {
		source, rest, step, isInside := 0, flat, 1, true
		for axis := len(to) - 1; axis >= 0; axis-- {
			index := rest % to[axis]
			if centered {
				index += from[axis]/2 - to[axis]/2
			}
			isInside = isInside && index >= 0 && index < from[axis]
			source, rest, step = source+index*step, rest/to[axis], step*from[axis]
		}
		if isInside {
			y[flat] = x[source]
		}
	}
	return y
}

// expected gives the result's shape, its unscaled values, and their divisor. A Trig is a DCT2.
func (e example) expected(x []complex128) (shape []int, values []complex128, divisor float64) {
	signal, axes := e.signalShape(), e.Axes
	half, points := reference.HalvedShape(signal, axes), product(e.lengths)
	shape = signal
	if e.Operation.takesHalf() {
		x = resized(x, e.shape, half, false)
	} else {
		x = resized(x, e.shape, signal, e.Centered)
	}
	switch e.Operation {
	case FFT, IFFT:
		transform := map[Operation]func([]complex128, []int, []int) []complex128{FFT: reference.Forward, IFFT: reference.Inverse}[e.Operation]
		if e.Centered {
			values = reference.Centered(x, signal, axes, transform)
		} else {
			values = transform(x, signal, axes)
		}
	case RFFT:
		shape, values = half, reference.ForwardReal(x, signal, axes)
	case IHFFT:
		shape, values = half, reference.Conjugate(reference.ForwardReal(x, signal, axes))
	case IRFFT:
		values = reference.InverseReal(x, signal, axes)
	case HFFT:
		values = reference.InverseReal(reference.Conjugate(x), signal, axes)
	default:
		values, points = reference.Separable(x, signal, axes, cosines), points*math.Exp2(float64(len(axes)))
	}
	isInverse := e.Operation == IFFT || e.Operation == IRFFT || e.Operation == IHFFT
	switch {
	case e.Norm == fft.NormOrtho:
		return shape, values, math.Sqrt(points)
	case e.Norm == fft.NormBackward && isInverse, e.Norm == fft.NormForward && !isInverse:
		return shape, values, points
	}
	return shape, values, 1
}

func cosines(line []complex128) []complex128 {
	re, im := make([]float64, len(line)), make([]float64, len(line))
	for i, z := range line {
		re[i], im[i] = real(z), imag(z)
	}
	re, im = reference.Trigonometric(re, false, 2), reference.Trigonometric(im, false, 2)
	result := make([]complex128, len(line))
	for i := range result {
		result[i] = complex(re[i], im[i])
	}
	return result
}

// An array is a tensor of one of the four dtypes, with access to its values in row-major order.
type array struct {
	*dlpack.Tensor
	values func() []complex128
}

func arrayOf[T dlpack.Element](x []complex128, shape []int, isColumnMajor bool, to func(complex128) T, from func(T) complex128) array {
	var strides []int
	for axis := 0; isColumnMajor && axis < len(shape); axis++ {
		strides = append(strides, count(shape[:axis]))
	}
	t := must(dlpack.FromStrided(make([]T, len(x)), 0, shape, strides))
	each := func(visit func(int, *T)) {
		must(0, dlpack.Write(t, func(elements *dlpack.Elements[T]) error {
			for i, element := range elements.All() {
				visit(i, element)
			}
			return nil
		}))
	}
	each(func(i int, element *T) { *element = to(x[i]) })
	return array{t, func() []complex128 {
		values := make([]complex128, len(x))
		each(func(i int, element *T) { values[i] = from(*element) })
		return values
	}}
}

func newArray(x []complex128, shape []int, isReal, isSingle, isColumnMajor bool) array {
	switch {
	case isReal && isSingle:
		return arrayOf(x, shape, isColumnMajor, func(z complex128) float32 { return float32(real(z)) }, func(v float32) complex128 { return complex(float64(v), 0) })
	case isReal:
		return arrayOf(x, shape, isColumnMajor, func(z complex128) float64 { return real(z) }, func(v float64) complex128 { return complex(v, 0) })
	case isSingle:
		return arrayOf(x, shape, isColumnMajor, func(z complex128) complex64 { return complex64(z) }, func(v complex64) complex128 { return complex128(v) })
	}
	same := func(z complex128) complex128 { return z }
	return arrayOf(x, shape, isColumnMajor, same, same)
}

// check runs the example into a destination full of NaNs, and gives the result.
func (e example) check(t *testing.T, rng *rand.Rand) []complex128 {
	t.Helper()
	noise := make([]complex128, count(e.shape))
	for i := range noise {
		noise[i] = complex(1+rng.Float64(), rng.NormFloat64())
	}
	src := newArray(noise, e.shape, e.isReal, e.isSingle, false)
	x := src.values()
	shape, want, divisor := e.expected(x)
	givesReals := e.Operation.takesHalf() || e.Operation.isTrig() && e.isReal
	dst := newArray(slices.Repeat([]complex128{cmplx.NaN()}, len(want)), shape, givesReals, e.isSingle, e.isColumnMajor)
	e.Reals = e.lengths[len(e.lengths)-1]
	if e.Operation.isTrig() {
		e.Kinds, e.Orthogonal = []fft.Kind{fft.DCT2}, fft.WithOrthogonal(false)
	}
	if err := e.Run(dst.Tensor, src.Tensor); err != nil {
		t.Fatalf("seed %d, %+v: %v", seed, e, err)
	}
	got, tolerance := dst.values(), map[bool]float64{true: 6e-7, false: 1.2e-15}[e.isSingle]
	if len(x) == 0 {
		if slices.ContainsFunc(got, func(z complex128) bool { return z != 0 }) {
			t.Errorf("%+v: padding alone gives %v", e, got)
		}
	} else if distance := reference.RelativeError(got, want, divisor); distance > tolerance {
		t.Errorf("seed %d, %+v: the error is %g", seed, e, distance)
	}
	if !slices.Equal(src.values(), x) {
		t.Errorf("%+v: the source has changed", e)
	}
	return got
}

func TestAnySourceIsFittedToTheDestination(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 0))
	coin := func() bool { return rng.IntN(2) == 0 }
	for range 1000 {
		rank := 1 + rng.IntN(4)
		e := example{isSingle: coin(), isColumnMajor: coin()}
		e.Operation, e.Norm = Operation(rng.IntN(int(Trig)+1)), fft.Norm(rng.IntN(4))
		e.Axes = rng.Perm(rank)[:1+rng.IntN(rank)]
		e.isReal, e.Centered = e.Operation.givesHalf() || coin(), e.Operation.isComplex() && coin()
		for range rank {
			e.shape = append(e.shape, 1+rng.IntN(6))
		}
		for _, axis := range e.Axes {
			e.lengths = append(e.lengths, map[bool]int{true: e.shape[axis], false: 1 + rng.IntN(8)}[coin()])
		}
		if rng.IntN(30) == 0 {
			e.shape[e.Axes[0]] = 0
		}
		e.check(t, rng)
	}
}

func TestALittlePaddingOfLargePlanesIsDoneInTheDestination(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 1))
	planes := []int{1, 2}
	for _, c := range []struct {
		transform     Transform
		shape         []int
		isColumnMajor bool
		isInPlace     bool
	}{
		{Transform{Operation: FFT, Axes: planes}, []int{7, 61, 58}, true, true},
		{Transform{Operation: IFFT, Axes: planes, Centered: true}, []int{7, 61, 58}, false, true},
		{Transform{Operation: RFFT, Axes: planes}, []int{7, 70, 58}, false, true},
		{Transform{Operation: Trig, Axes: planes}, []int{7, 61, 58}, false, true},
		{Transform{Operation: RFFT, Axes: planes}, []int{7, 61, 58}, true, false},
		{Transform{Operation: RFFT, Axes: []int{2, 1}}, []int{7, 61, 58}, false, false},
		{Transform{Operation: IRFFT, Axes: planes}, []int{7, 61, 30}, false, false},
		{Transform{Operation: FFT, Axes: planes}, []int{7, 32, 32}, false, false},
		{Transform{Operation: FFT, Axes: planes}, []int{1, 61, 58}, false, false},
	} {
		e := example{Transform: c.transform, shape: c.shape, lengths: []int{64, 63}, isColumnMajor: c.isColumnMajor}
		e.isReal = e.Operation.givesHalf()
		chains.kept = nil
		e.check(t, rng)
		if isInPlace := len(chains.kept) == 0; isInPlace != c.isInPlace {
			t.Errorf("%+v: padded in the destination is %v", e, isInPlace)
		}
	}
}

func TestRealsAreMirroredUnlessTheyAreManySmallPlanes(t *testing.T) {
	rng := rand.New(rand.NewPCG(seed, 2))
	for _, c := range []struct {
		shape, axes           []int
		isWidened, isMirrored bool
	}{
		{[]int{64, 8, 8}, []int{1, 2}, true, false},
		{[]int{2, 8, 8}, []int{1, 2}, false, true},
		{[]int{4, 32, 32}, []int{1, 2}, false, true},
		{[]int{400, 12}, []int{1}, true, true},
		{[]int{400, 16}, []int{1}, false, true},
	} {
		for _, isSingle := range []bool{false, true} {
			e, mirrored := example{shape: c.shape, isReal: true, isSingle: isSingle}, 0
			e.Axes, e.OnSweep = c.axes, func(engine.KernelCall) { mirrored++ }
			for _, axis := range c.axes {
				e.lengths = append(e.lengths, c.shape[axis])
			}
			chains.kept = nil
			spectrum, n := e.check(t, rng), c.shape[len(c.shape)-1]
			if isWidened := len(chains.kept) > 0; isWidened != c.isWidened || mirrored > 0 != c.isMirrored {
				t.Errorf("%v: widened is %v, and the mirror made %d calls", c.shape, isWidened, mirrored)
			}
			for k := 0; len(c.axes) == 1 && k < n; k++ {
				if spectrum[k] != cmplx.Conj(spectrum[(n-k)%n]) {
					t.Errorf("%v: bin %d is not exactly the conjugate of its image", c.shape, k)
				}
			}
		}
	}
}

func TestManyLinesOfIHFFTAreConjugatedInChunks(t *testing.T) {
	e := example{shape: []int{14000, 8}, lengths: []int{8}, isReal: true}
	e.Operation, e.Axes = IHFFT, []int{1}
	e.OnSweep = func(engine.KernelCall) { t.Fatal("a sweep followed the transform") }
	e.check(t, rand.New(rand.NewPCG(seed, 3)))
}

func TestAKeptChainServesOnlyCallsLikeItsOwn(t *testing.T) {
	noise := make([]complex128, 5*5)
	for i := range noise {
		noise[i] = cmplx.Rect(1, float64(i*i))
	}
	src := newArray(noise, []int{5, 5}, false, false, false)
	padded := func(transform Transform) []complex128 {
		dst := newArray(make([]complex128, 8*8), []int{8, 8}, false, false, false)
		must(0, transform.Run(dst.Tensor, src.Tensor))
		return dst.values()
	}
	kinds := []fft.Kind{fft.DCT2, fft.DST2}
	for name, pair := range map[string][2]Transform{
		"Operation":  {{}, {Operation: IFFT}},
		"Norm":       {{}, {Norm: fft.NormOrtho}},
		"Centered":   {{}, {Centered: true}},
		"Axes":       {{Operation: Trig, Kinds: kinds}, {Operation: Trig, Kinds: kinds, Axes: []int{1, 0}}},
		"Kinds":      {{Operation: Trig, Kinds: kinds}, {Operation: Trig, Kinds: kinds[:1]}},
		"Orthogonal": {{Operation: Trig, Kinds: kinds}, {Operation: Trig, Kinds: kinds, Orthogonal: fft.WithOrthogonal(true)}},
	} {
		chains.kept = nil
		want := padded(pair[1])
		chains.kept = nil
		other := padded(pair[0])
		if got := padded(pair[1]); !slices.Equal(got, want) || slices.Equal(got, other) {
			t.Errorf("%s makes no difference after another call", name)
		}
	}
}

func TestABadCallIsRefusedWithNothingWritten(t *testing.T) {
	memory := make([]complex128, 1<<15)
	complexes := func(strides []int, shape ...int) *dlpack.Tensor {
		return must(dlpack.FromStrided(memory, 0, shape, strides))
	}
	reals := func(shape ...int) *dlpack.Tensor {
		return must(dlpack.FromSlice(slices.Repeat([]float64{1}, count(shape)), shape...))
	}
	last, both := []int{-1}, []int{0, 1}
	for i, c := range []struct {
		transform Transform
		dst, src  *dlpack.Tensor
		want      error
	}{
		{Transform{Operation: 8, Axes: last}, complexes(nil, 4), reals(4), fft.ErrOption},
		{Transform{Axes: []int{}}, complexes(nil, 4), reals(4), fft.ErrAxes},
		{Transform{Axes: []int{1}}, complexes(nil, 4), reals(4), fft.ErrAxes},
		{Transform{Axes: []int{0, 0}}, complexes(nil, 4), reals(4), fft.ErrAxes},
		{Transform{Axes: last}, complexes(nil, 4), reals(1, 4), fft.ErrShape},
		{Transform{Axes: last}, complexes(nil, 0), reals(4), fft.ErrShape},
		{Transform{Axes: last}, complexes(nil, 3, 4), reals(2, 4), fft.ErrShape},
		{Transform{Operation: RFFT, Axes: last}, complexes(nil, 3), reals(4), fft.ErrShape},
		{Transform{Operation: RFFT, Axes: both, Reals: 126}, complexes(nil, 128, 128), reals(127, 125), fft.ErrShape},
		{Transform{Axes: last}, must(complexes(nil, 4).AsReadOnly()), reals(4), fft.ErrReadOnly},
		// In these two, only the parts that package fft does not write overlap the rest.
		{Transform{Axes: last}, complexes([]int{5, 1}, 2, 8), reals(2, 8), fft.ErrOverlap},
		{Transform{Operation: RFFT, Axes: both, Reals: 254}, complexes([]int{126, 1}, 128, 128), reals(128, 250), fft.ErrOverlap},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			if err := c.transform.Run(c.dst, c.src); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if slices.ContainsFunc(memory, func(z complex128) bool { return z != 0 }) {
				t.Error("the destination was written")
			}
			clear(memory)
		})
	}
}
