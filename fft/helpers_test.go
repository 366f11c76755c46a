package fft_test

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/simd"
)

var seed = flag.Uint64("seed", 1, "seed of the random tests")

// element is a precision that the tests run in.
type element interface{ complex64 | complex128 }

func bothPrecisions(t *testing.T, single, double func(*testing.T)) {
	t.Run("complex64", single)
	t.Run("complex128", double)
}

// sized returns short, and without -short the rest too.
func sized[T any](short []T, rest ...T) []T {
	if testing.Short() {
		return short
	}
	return slices.Concat(short, rest)
}

func repeats(short, full int) int {
	if testing.Short() {
		return short
	}
	return full
}

func newRandom(t *testing.T) *rand.Rand {
	t.Logf("-seed %d", *seed)
	return rand.New(rand.NewPCG(*seed, 0))
}

func randomData[T element](random *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(complex(random.NormFloat64(), random.NormFloat64()))
	}
	return x
}

func filled[T element](n int, value complex128) []T { return slices.Repeat([]T{T(value)}, n) }

func widened[T element](x []T) []complex128 {
	wide := make([]complex128, len(x))
	for i, v := range x {
		wide[i] = complex128(v)
	}
	return wide
}

func conjugate[T element](x []T) {
	for i, v := range x {
		x[i] = T(cmplx.Conj(complex128(v)))
	}
}

func sizeOf[T dlpack.Element]() int { return int(unsafe.Sizeof(*new(T))) }

func sameBits[T dlpack.Element](a, b []T) bool {
	raw := func(x []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*sizeOf[T]())
	}
	return bytes.Equal(raw(a), raw(b))
}

// misaligned returns n elements that start the given number of components past a cache line.
func misaligned[T element](n, components int) []T {
	const line = 64
	shift := components * sizeOf[T]() / 2 % line
	start := unsafe.Pointer(&make([]T, n+2*line/sizeOf[T]())[0])
	return unsafe.Slice((*T)(unsafe.Add(start, int(-uintptr(start)%line)+shift)), n)
}

func count(shape []int) int {
	product := 1
	for _, n := range shape {
		product *= n
	}
	return product
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dense[T dlpack.Element](t *testing.T, data []T, shape ...int) *dlpack.Tensor {
	t.Helper()
	tensor, err := dlpack.FromSlice(data, shape...)
	must(t, err)
	return tensor
}

func strided[T dlpack.Element](t *testing.T, data []T, offset int, shape, strides []int) *dlpack.Tensor {
	t.Helper()
	tensor, err := dlpack.FromStrided(data, offset, shape, strides)
	must(t, err)
	return tensor
}

func newPlan[T element](t *testing.T, shape, axes []int, opts ...fft.Option) *fft.Plan[T] {
	t.Helper()
	p, err := fft.NewPlan[T](shape, axes, opts...)
	must(t, err)
	return p
}

// problem is a shape and the axes to transform, none of them negative.
type problem struct{ shape, axes []int }

func line(n int) problem { return problem{[]int{n}, []int{0}} }

func planes(shape ...int) problem { return problem{shape, []int{len(shape) - 2, len(shape) - 1}} }

func along(axis int, shape ...int) problem { return problem{shape, []int{axis}} }

func volume(shape ...int) problem { return problem{shape, []int{0, 1, 2}} }

func (p problem) String() string { return fmt.Sprintf("shape %v over axes %v", p.shape, p.axes) }

func (p problem) points() float64 {
	product := 1.0
	for _, axis := range p.axes {
		product *= float64(p.shape[axis])
	}
	return product
}

// promisedError is the bound that docs/accuracy.md states.
func promisedError[T element](p problem) float64 {
	bound := 6e-16
	if sizeOf[T]() == 8 {
		bound = 3e-7
	}
	for _, axis := range p.axes {
		rest := p.shape[axis]
		for factor := 2; factor <= 13; factor++ {
			for rest%factor == 0 {
				rest /= factor
			}
		}
		if rest > 1 {
			return 2 * bound
		}
	}
	return bound
}

// sample is an input with its forward transform. The spectrum serves the
// inverse too, since n·inverse(conj x) = conj forward(x).
type sample[T element] struct {
	problem
	input    []T
	spectrum []complex128
}

func sampleOf[T element](p problem, input []T) sample[T] {
	return sample[T]{p, input, reference.Forward(widened(input), p.shape, p.axes)}
}

func randomSample[T element](random *rand.Rand, p problem) sample[T] {
	return sampleOf(p, randomData[T](random, count(p.shape)))
}

// outerSample is a plane with a cheap reference: the outer product of two
// random lines, which have so few bits that T holds each product exactly.
func outerSample[T element](random *rand.Rand, rows, columns int) sample[T] {
	limit := 1 << 26
	if sizeOf[T]() == 8 {
		limit = 1 << 11
	}
	randomLine := func(n int) []complex128 {
		x := make([]complex128, n)
		for i := range x {
			x[i] = complex(float64(random.IntN(2*limit)-limit), float64(random.IntN(2*limit)-limit))
		}
		return x
	}
	column, row := randomLine(rows), randomLine(columns)
	input := make([]T, 0, rows*columns)
	for _, u := range column {
		for _, v := range row {
			input = append(input, T(u*v))
		}
	}
	return sample[T]{planes(rows, columns), input, reference.Outer(column, row)}
}

// direction is one of fft's two directions, with what a test needs to know of it.
type direction struct {
	name      string
	transform func(dst, src *dlpack.Tensor, axes []int, opts ...fft.Option) error
	inverse   bool
}

var directions = []direction{{"forward", fft.Forward, false}, {"inverse", fft.Inverse, true}}

func (d direction) String() string { return d.name }

// divisor is what the unscaled result is divided by under norm.
func (d direction) divisor(norm fft.Norm, points float64) float64 {
	return map[fft.Norm]map[bool]float64{
		fft.NormBackward: {false: 1, true: points},
		fft.NormOrtho:    {false: math.Sqrt(points), true: math.Sqrt(points)},
		fft.NormForward:  {false: points, true: 1},
		fft.NormNone:     {false: 1, true: 1},
	}[norm][d.inverse]
}

var norms = []fft.Norm{fft.NormBackward, fft.NormOrtho, fft.NormForward, fft.NormNone}

// testedLevels is every available level. A short run that names its best one,
// as those under an emulator do, is there for that level alone.
func testedLevels() []simd.Level {
	if testing.Short() && os.Getenv("DLFFT_TEST_BEST") != "" {
		return []simd.Level{simd.Best()}
	}
	return simd.Available()
}
