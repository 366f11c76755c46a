package fft_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

var edges = []fft.Edge{fft.EdgeZero, fft.EdgeWrap, fft.EdgeReflect, fft.EdgeNearest}

// within walks an index back into an axis of n, or gives −1 for a zero.
func within(edge fft.Edge, i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case edge == fft.EdgeWrap && i < 0:
		return within(edge, i+n, n)
	case edge == fft.EdgeWrap:
		return within(edge, i-n, n)
	case edge == fft.EdgeReflect && i < 0:
		return within(edge, -1-i, n)
	case edge == fft.EdgeReflect:
		return within(edge, 2*n-1-i, n)
	case edge == fft.EdgeNearest:
		return min(max(i, 0), n-1)
	}
	return -1
}

// directWithEdge writes the edges out, and keeps the sums that stay within them.
func (c convolveCase) directWithEdge(edge fft.Edge, src, kernel []complex128, resultShape []int) []complex128 {
	if c.mode == fft.ModeValid {
		return c.direct(src, kernel, resultShape)
	}
	m := model{shape: c.shape, values: src}
	for axis, k := range c.kernelShape() {
		n, before := c.shape[axis], map[fft.Mode]int{fft.ModeFull: k - 1, fft.ModeSame: k / 2}[c.mode]
		m = m.moved(axis, resultShape[axis]+k-1, func(i int) int { return within(edge, i-before, n) })
	}
	c.shape = m.shape
	return c.direct(m.values, kernel, resultShape)
}

func checkEdges[T convolvable](t *testing.T, random *rand.Rand, c convolveCase, edge fft.Edge) (recipe string) {
	shape, err := c.resultShape()
	must(t, err)
	opts := []fft.Option{fft.WithEdge(edge), fft.WithSIMD(testedLevels()[random.IntN(len(testedLevels()))]), fft.WithWorkers(1 + random.IntN(3))}
	if c.correlate {
		opts = append(opts, fft.WithCorrelation())
	}
	lay := func(shape []int) layout {
		if random.IntN(2) == 0 {
			return denseLayout(shape)
		}
		return randomLayout(random, shape, false)
	}
	src, kernel := newConvolveOperand[T](t, random, c.shape, lay(c.shape)), newConvolveOperand[T](t, random, c.kernel, lay(c.kernel))
	want := c.directWithEdge(edge, src.values(), kernel.values(), shape)
	bound := 3 * map[string]float64{"float32": 3e-7, "complex64": 3e-7, "float64": 6e-16, "complex128": 6e-16}[dlpack.DTypeOf[T]().String()]
	bound *= max(1, convolveNorm(src.values())*convolveNorm(kernel.values())/convolveNorm(want))
	check := func(form string, got []complex128) {
		if miss := reference.RelativeError(got, want, 1); !(miss <= bound) {
			t.Fatalf("%s, %T, %+v, edge %v: the error is %.2g", form, *new(T), c, edge, miss)
		}
	}
	dst := newConvolveOperand[T](t, random, shape, lay(shape))
	must(t, fft.Convolve(dst.tensor, src.tensor, kernel.tensor, c.mode, opts...))
	check("one call", dst.values())

	batchRank := len(c.shape) - len(c.kernel)
	prepared, err := fft.NewConvolver(gather(kernel.buffer, kernel.places), c.kernel, c.shape[batchRank:], c.mode, opts...)
	must(t, err)
	dst = newConvolveOperand[T](t, random, shape, lay(shape))
	must(t, prepared.ApplyTensor(dst.tensor, src.tensor))
	check("prepared, on tensors", dst.values())
	dst = newConvolveOperand[T](t, random, shape, denseLayout(shape))
	must(t, prepared.Apply(dst.buffer, gather(src.buffer, src.places)))
	check("prepared, on slices", dst.values())
	return prepared.String()
}

func TestValuesOfConvolutionForEveryEdgeAcrossTiles(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	checks := []func(*testing.T, *rand.Rand, convolveCase, fft.Edge) string{checkEdges[float32], checkEdges[complex128], checkEdges[float64], checkEdges[complex64]}
	small := [][2][]int{{{1}, {5}}, {{3}, {11}}, {{5, 20}, {4}}, {{2, 9, 1}, {4, 3}}, {{7, 8}, {1, 2}}, {{4, 5, 6}, {3, 2, 7}}, {{1, 1}, {1, 1}}}
	tiled := sized([][2][]int{{{2, 20001}, {6}}}, [2][]int{{40009}, {401}}, [2][]int{{30011}, {33}}, [2][]int{{310, 290}, {3, 2}}, [2][]int{{50, 46, 47}, {2, 2, 2}})
	for i, shapes := range slices.Concat(tiled, small) {
		for j, c := range convolveCases(shapes[0], shapes[1]) {
			for k, edge := range edges {
				if i < len(tiled) && (j+k+i)%2 == 1 {
					continue // the direct sums are slow, so each edge takes convolution or correlation
				}
				t.Run("", func(t *testing.T) {
					recipe := checks[random.IntN(len(checks))](t, random, c, edge)
					if shape, _ := c.resultShape(); i < len(tiled) && len(c.kernel) == 1 && strings.Contains(recipe, fmt.Sprint("keep ", shape[len(shape)-1:])) {
						t.Errorf("%+v has one tile:\n%s", c, recipe)
					}
				})
			}
		}
	}
}

func TestConvolveScratchDoesNotGrowWithTheItem(t *testing.T) {
	const samples = min(100e6, math.MaxInt>>7-1000) // within the limit on length, on 32-bit too
	for _, c := range []convolveCase{{shape: []int{samples}, kernel: []int{101}}, {shape: []int{8000, 9000}, kernel: []int{15, 15}}} {
		prepared, err := fft.NewConvolver(make([]float32, count(c.kernel)), c.kernel, c.shape, fft.ModeSame, fft.WithMemoryLimit(4<<20))
		must(t, err)
		if !slices.Equal(prepared.ResultShape(), c.shape) {
			t.Errorf("%v becomes %v", c.shape, prepared.ResultShape())
		}
	}
}

func TestAWarmConvolverAllocatesNothing(t *testing.T) {
	shape := []int{300, 400}
	prepared, err := fft.NewConvolver(make([]float32, 25), []int{5, 5}, shape, fft.ModeSame, fft.WithEdge(fft.EdgeReflect))
	must(t, err)
	x, y := make([]float32, count(shape)), make([]float32, count(shape))
	src, dst := dense(t, x, shape...), dense(t, y, shape...)
	checkNoAllocation(t, "a convolver", func() {
		must(t, prepared.Apply(y, x))
		must(t, prepared.ApplyTensor(dst, src))
	})
}

func TestBadConvolverCallsNameTheCause(t *testing.T) {
	x, kernel := make([]float32, 12), make([]float32, 4)
	prepared, err := fft.NewConvolver(kernel, []int{2, 2}, []int{3, 4}, fft.ModeSame)
	must(t, err)
	src := dense(t, x, 3, 4)
	_, _, shortSource := fft.ConvolveSlices(x[1:], []int{3, 4}, kernel, []int{2, 2}, fft.ModeSame)
	for _, test := range []struct {
		err, want error
		mention   string
	}{
		{errorOf(fft.NewConvolver(kernel, []int{4}, []int{3, 4}, fft.ModeSame)), fft.ErrShape, "rank 1"},
		{errorOf(fft.NewConvolver(kernel, []int{2, 3}, []int{3, 4}, fft.ModeSame)), fft.ErrShape, "4 elements"},
		{errorOf(fft.NewConvolver(kernel, []int{2, 2}, []int{3, 4}, fft.ModeSame, fft.WithEdge(4))), fft.ErrOption, "edge"},
		{fft.Forward(src, src, nil, fft.WithEdge(fft.EdgeWrap)), fft.ErrOption, "WithEdge"},
		{shortSource, fft.ErrShape, "11 elements"},
		{prepared.Apply(x, x), fft.ErrOverlap, "in place"},
		{prepared.ApplyTensor(src, src), fft.ErrOverlap, "in place"},
		{prepared.ApplyTensor(dense(t, make([]float32, 12), 4, 3), src), fft.ErrShape, "gives [3 4]"},
		{prepared.ApplyTensor(src, dense(t, make([]float32, 12), 12)), fft.ErrShape, "[12]"},
		{prepared.ApplyTensor(dense(t, make([]float64, 12), 3, 4), dense(t, make([]float64, 12), 3, 4)), fft.ErrDType, "float64"},
		{new(fft.Convolver[float32]).Apply(x, x), fft.ErrShape, "zero value"},
	} {
		checkError(t, test.mention, test.err, test.want, test.mention)
	}
}
