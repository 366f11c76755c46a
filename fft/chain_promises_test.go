package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

var lastTwo = []int{-2, -1}

// chained runs a chain into a new row-major array.
func chained[T dlpack.Element](t *testing.T, c *fft.Chain, src *dlpack.Tensor, operands fft.Operands, opts ...fft.Option) []T {
	t.Helper()
	shape, _, err := c.Result(src, operands)
	must(t, err)
	result := make([]T, count(shape))
	must(t, c.Run(dense(t, result, shape...), src, operands, opts...))
	return result
}

func TestValuesOfEveryNarrowNumber(t *testing.T) {
	half := func(bits uint16) float64 {
		exponent, fraction := int(bits>>10&31), float64(bits&1023)
		x := math.Ldexp(fraction+float64(min(exponent, 1)<<10), max(exponent, 1)-25)
		if exponent == 31 {
			x = map[bool]float64{true: math.Inf(1), false: math.NaN()}[fraction == 0]
		}
		return x * float64(1-2*int(bits>>15))
	}
	words := make([]uint16, 1<<16)
	for i := range words {
		words[i] = uint16(i)
	}
	bytes := recast[uint8](words)
	for dtype, want := range map[dlpack.DType]func(i int) float64{
		dlpack.DTypeOf[int8]():                    func(i int) float64 { return float64(int8(bytes[i])) },
		dlpack.DTypeOf[uint8]():                   func(i int) float64 { return float64(bytes[i]) },
		dlpack.DTypeOf[int16]():                   func(i int) float64 { return float64(int16(words[i])) },
		dlpack.DTypeOf[uint16]():                  func(i int) float64 { return float64(words[i]) },
		{Code: dlpack.Float, Bits: 16, Lanes: 1}:  func(i int) float64 { return half(words[i]) },
		{Code: dlpack.BFloat, Bits: 16, Lanes: 1}: func(i int) float64 { return float64(math.Float32frombits(uint32(words[i]) << 16)) },
	} {
		src, err := dlpack.Wrap(bytes, dtype, 0, []int{len(words)}, nil, nil)
		must(t, err)
		for _, level := range testedLevels() {
			for i, got := range chained[float32](t, fft.NewChain(nil), src, nil, fft.WithSIMD(level)) {
				if want := want(i); float64(got) != want && !(math.IsNaN(want) && got != got) {
					t.Fatalf("%v at %v: element %d is %v, want %v", dtype, level, i, got, want)
				}
			}
		}
	}
}

func TestValuesOfModuliAtEveryExponent(t *testing.T) {
	bothPrecisions(t, func(t *testing.T) { testModuli[float32, complex64](t, -149, 125, 2e-7) },
		func(t *testing.T) { testModuli[float64, complex128](t, -1074, 1021, 4e-16) })
}

func testModuli[F part, C element](t *testing.T, least, most int, bound float64) {
	x, moduli := []C{0}, []F{0}
	for e := least; e <= most; e++ {
		x, moduli = append(x, C(complex(math.Ldexp(-3, e), math.Ldexp(4, e)))), append(moduli, F(math.Ldexp(5, e)))
	}
	src, reversed := dense(t, x, len(x)), slices.Clone(moduli)
	slices.Reverse(reversed)
	for _, level := range testedLevels() {
		if got := chained[F](t, fft.NewChain(nil).Abs(), src, nil, fft.WithSIMD(level)); !slices.Equal(got, moduli) {
			t.Errorf("%v: the moduli are %v", level, got)
		}
		for i, z := range chained[C](t, fft.NewChain(nil).SetModulus("m"), src, fft.Operands{"m": dense(t, reversed, len(x))}, fft.WithSIMD(level)) {
			want := complex(float64(reversed[i]), 0)
			if i > 0 {
				want *= complex(-0.6, 0.8)
			}
			if miss := cmplx.Abs(complex128(z) - want); !(miss <= max(bound*float64(reversed[i]), math.Ldexp(1, least))) {
				t.Fatalf("%v: %v with modulus %v is %v", level, x[i], reversed[i], z)
			}
		}
	}
}

func TestChainsReadOverlappingFrames(t *testing.T) {
	const n, hop = 64, 24
	random, frames := newRandom(t), repeats(300, 9000)
	signal, window := randomParts[float32](random, (frames-1)*hop+n), randomParts[float32](random, n)
	want := model{axes: []int{1}, isReal: true}.each([]int{frames, n}, func(i []int) complex128 {
		return complex(float64(signal[i[0]*hop+i[1]])*float64(window[i[1]]), 0)
	}).rfft(fft.NormBackward).mapped(true, func(z complex128) complex128 { return z * cmplx.Conj(z) }).summed(0)
	welch, src := fft.NewChain([]int{-1}).Multiply("window").RFFT().Abs2().Sum(0), strided(t, signal, 0, []int{frames, n}, []int{hop, 1})
	operands := fft.Operands{"window": dense(t, window, n)}
	alone := chained[float32](t, welch, src, operands, fft.WithWorkers(1))
	if miss := reference.RelativeError(joinParts(alone, 1), want.values, 1); !(miss <= 3e-7) {
		t.Errorf("the error is %.3g", miss)
	}
	if !sameBits(alone, chained[float32](t, welch, src, operands, fft.WithWorkers(5))) {
		t.Error("the sum depends on the workers")
	}
}

func TestASumMayOverwriteItsSource(t *testing.T) {
	random := newRandom(t)
	for _, n := range []int{3, 160} {
		for _, c := range []struct {
			chain          *fft.Chain
			shape, operand []int
		}{
			{fft.NewChain(lastTwo).Multiply("w").FFT().IFFT().MultiplyConjugate("w").Sum(0), []int{n, n}, []int{4, n, n}},
			{fft.NewChain([]int{-1}).FFT().Sum(1).Multiply("w"), []int{n, n, 20}, []int{n, 1, 20}},
			{fft.NewChain(lastTwo).Resize([]int{n - 2, n - 2}, fft.AnchorCenter).Resize([]int{n, n}, fft.AnchorStart).Multiply("w"), []int{2, n, n}, []int{n}},
		} {
			x := randomData[complex64](random, count(c.shape))
			src, operands := dense(t, x, c.shape...), fft.Operands{"w": dense(t, randomData[complex64](random, count(c.operand)), c.operand...)}
			want := chained[complex64](t, c.chain, src, operands)
			must(t, c.chain.Run(src, src, operands))
			if miss := reference.RelativeError(x, widened(want), 1); !(miss <= 6e-7) {
				t.Errorf("(%v) of %v in place differs by %.3g", c.chain, c.shape, miss)
			}
		}
	}
}

func TestChainsTakeEmptyBatches(t *testing.T) {
	empty, result := dense(t, []complex64{}, 0, 4), []float32{7, 7, 7, 7}
	must(t, fft.NewChain([]int{1}).FFT().Run(dense(t, []complex64{}, 0, 4), empty, nil))
	must(t, fft.NewChain([]int{1}).FFT().Sum(0).SetModulus("").Real().Run(dense(t, result, 4), empty, nil))
	if !slices.Equal(result, []float32{1, 1, 1, 1}) {
		t.Errorf("the phases of an empty sum are %v", result)
	}
}

func TestModesOfAHalfSpectrumStartAtZero(t *testing.T) {
	spectrum := dense(t, []complex128{4, 2, 100, 100}, 4)
	got := chained[float64](t, fft.NewChain(nil).Resize([]int{2}, fft.AnchorModes).IRFFT(2), spectrum, nil)
	if !slices.Equal(got, []float64{3, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestAResizeSparesItsNeighboursLines(t *testing.T) {
	small, large := dense(t, make([]complex64, 24*40), 24, 40), dense(t, make([]complex64, 48*80), 48, 80)
	for _, c := range []struct {
		chain    *fft.Chain
		dst, src *dlpack.Tensor
		leaf     string // that resizes
	}{
		{fft.NewChain(nil).Resize([]int{48, 80}, fft.AnchorStart).FFT(), large, small, "zero"},
		{fft.NewChain(nil).FFT().Resize([]int{24, 40}, fft.AnchorModes), small, large, "copy"},
	} {
		recipe, err := c.chain.Explain(c.dst, c.src, nil, fft.WithSIMD(0))
		must(t, err)
		first, last := strings.Index(recipe, ": columns"), strings.LastIndex(recipe, ": columns")
		if !strings.Contains(recipe[first:last], c.leaf) {
			t.Errorf("(%v) does not resize between its passes:\n%s", c.chain, recipe)
		}
	}
}

func TestAWarmChainIsSharedAndAllocatesNothing(t *testing.T) {
	random, shape := newRandom(t), []int{6, 64, 80}
	project := fft.NewChain(lastTwo).Multiply("probe").FFT().SetModulus("measured").IFFT().Abs2().Sum(0)
	src, probe := dense(t, randomData[complex64](random, count(shape)), shape...), dense(t, randomData[complex64](random, 64*80), 64, 80)
	measured := dense(t, randomParts[float32](random, count(shape)), shape...)
	want := chained[float32](t, project, src, fft.Operands{"probe": probe, "measured": measured})
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if !sameBits(chained[float32](t, project, src, fft.Operands{"probe": probe, "measured": measured}), want) {
				t.Error("a shared chain gives another result")
			}
		})
	}
	all.Wait()
	dst := dense(t, want, 64, 80)
	checkNoAllocation(t, "a chain", func() {
		must(t, project.Run(dst, src, fft.Operands{"probe": probe, "measured": measured}, fft.WithWorkers(2)))
	})
}

func TestTheLongestChainRuns(t *testing.T) {
	c, x := fft.NewChain(nil), filled[complex64](100*100, 1)
	for range 64 {
		c = c.Multiply("i")
	}
	if got := chained[complex64](t, c, dense(t, x, 100, 100), fft.Operands{"i": dense(t, []complex64{1i}, 1)}); !slices.Equal(got, x) {
		t.Errorf("i to the 64th is %v", got[0])
	}
	checkError(t, "one more", c.Abs().Err(), fft.ErrTooLarge, "at most 64 steps")
}

func TestBadChainsNameTheStepAndWriteNothing(t *testing.T) {
	memory := filled[complex64](64, 7)
	dst, src := dense(t, memory[:24], 2, 3, 4), dense(t, make([]complex64, 24), 2, 3, 4)
	c, row, closed := fft.NewChain(lastTwo).FFT(), dense(t, make([]float32, 4), 4), dense(t, make([]float32, 4), 4)
	must(t, closed.Close())
	for _, test := range []struct {
		chain    *fft.Chain
		operands fft.Operands
		want     error
		mention  string
	}{
		{c.Multiply("w"), nil, fft.ErrOption, `"w" is missing, in step 2 (multiply`},
		{c.Multiply("w"), fft.Operands{"w": row, "v": row}, fft.ErrOption, `"v" is unused`},
		{c.Multiply(""), nil, fft.ErrOption, "needs a name"},
		{c.Multiply("w"), fft.Operands{"w": closed}, dlpack.ErrClosed, "step 2"},
		{c.Multiply("w"), fft.Operands{"w": nil}, dlpack.ErrClosed, "step 2"},
		{c.SetModulus("w"), fft.Operands{"w": dense(t, make([]float32, 3), 3)}, fft.ErrShape, "[3], which does not broadcast with [2 3 4], in step 2 (set_modulus"},
		{c.Multiply("w"), fft.Operands{"w": dense(t, make([]float64, 4), 4)}, fft.ErrDType, "float64, not float32 or complex64, in step 2"},
		{c.Multiply("w"), fft.Operands{"w": dense(t, memory[20:24], 4)}, fft.ErrOverlap, "step 2"},
		{c.RFFT(), nil, fft.ErrDType, "step 2 (rfft)"},
		{c.IRFFT(0), nil, fft.ErrShape, "step 2 (irfft)"},
		{c.SumAxes([]int{1, 2}, false).FFT(), nil, fft.ErrAxes, "removed all of the chain's axes, in step 3 (fft"},
		{c.SumAxes([]int{1, -2}, true), nil, fft.ErrAxes, "repeated, in step 2 (sum"},
		{c.Map("x ^ 2"), nil, fft.ErrOption, "**"},
		{c.Map("x * gain"), nil, fft.ErrOption, `"gain" is missing`},
		{c.Map("x * gain"), nil, fft.ErrOption, "x * gain"},
		{c.Map("maximum(x, 0)"), nil, fft.ErrDType, "in step 2 (map)"},
		{c.Keep("x"), nil, fft.ErrOption, "in step 2 (keep"},
		{c.Multiply("w").Keep("w"), nil, fft.ErrOption, "as an operand"},
		{c.Keep("k").Map("k"), fft.Operands{"k": row}, fft.ErrOption, `"k" is unused`},
		{c.Keep("k").Resize([]int{3, 5}, 0).Map("k"), nil, fft.ErrShape, "kept value has shape [2 3 4]"},
		{c.Keep("a").Keep("b").Keep("c").Keep("d").Keep("e").Keep("f").Keep("g").Keep("h").Keep("i"), nil, fft.ErrTooLarge, "at most 8"},
		{c.Sum(-4), nil, fft.ErrAxes, "out of range"},
		{c.Resize([]int{4}, fft.AnchorStart), nil, fft.ErrShape, "step 2 (resize"},
		{c.Resize([]int{4, 0}, fft.AnchorStart), nil, fft.ErrShape, "at least 1"},
		{c.Resize([]int{4, 4}, 3), nil, fft.ErrOption, "anchor"},
		{c.Resize([]int{math.MaxInt, math.MaxInt}, 0), nil, fft.ErrTooLarge, "step 2"},
		{c.Resize([]int{1 << 11, 1 << 11}, 0).SetModulus("").FFT().Abs().FFT().Resize([]int{3, 4}, 0), nil, fft.ErrTooLarge, "limit"},
		{c.Resize([]int{1, 4}, 0).Trig([]fft.Kind{fft.DCT1}), nil, fft.ErrShape, "step 3 (dct1)"},
		{c.Trig([]fft.Kind{77}), nil, fft.ErrOption, "step 2"},
		{c.Trig(nil), nil, fft.ErrAxes, "step 2"},
		{c.IFFT(fft.WithWorkers(2)).Abs(), nil, fft.ErrOption, "step 2 (ifft)"},
		{c.RFFT(fft.WithCentered()), nil, fft.ErrOption, "WithCentered"},
		{c.Abs(), nil, fft.ErrDType, "the chain gives float32"},
		{c.Sum(0), nil, fft.ErrShape, "the chain gives [3 4]"},
		{fft.NewChain([]int{3}).FFT(), nil, fft.ErrAxes, "axis 3"},
	} {
		checkError(t, test.chain.String(), test.chain.Run(dst, src, test.operands, fft.WithMemoryLimit(1<<20)), test.want, test.mention)
	}
	checkError(t, "shifted", c.Run(dst, dense(t, memory[1:25], 2, 3, 4), nil), fft.ErrOverlap, "same view")
	checkError(t, "bytes of the destination", c.Run(dst, dense(t, recast[uint8](memory)[191:215], 2, 3, 4), nil), fft.ErrOverlap, "same view")
	checkError(t, "repeated", c.Run(strided(t, memory, 0, []int{2, 3, 4}, []int{0, 4, 1}), src, nil), fft.ErrOverlap, "runs into")
	checkError(t, "int32", c.Run(dst, dense(t, make([]int32, 24), 2, 3, 4), nil), fft.ErrDType, "int32")
	if !slices.Equal(memory, filled[complex64](64, 7)) {
		t.Error("the destination was written")
	}
}
