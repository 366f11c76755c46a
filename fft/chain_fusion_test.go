package fft_test

// Whatever the planner fuses has to give what the steps give one by one, each as a chain of its own.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

// A fusionStep adds itself to a chain. It is told the shape of the chain's source.
type fusionStep func(c *fft.Chain, source []int) *fft.Chain

func forwardStep(opts ...fft.Option) fusionStep {
	return func(c *fft.Chain, _ []int) *fft.Chain { return c.FFT(opts...) }
}

func inverseStep(opts ...fft.Option) fusionStep {
	return func(c *fft.Chain, _ []int) *fft.Chain { return c.IFFT(opts...) }
}

func halvingStep(opts ...fft.Option) fusionStep {
	return func(c *fft.Chain, _ []int) *fft.Chain { return c.RFFT(opts...) }
}

// unhalvingStep gives that many more reals than the source has.
func unhalvingStep(more int, opts ...fft.Option) fusionStep {
	return func(c *fft.Chain, source []int) *fft.Chain { return c.IRFFT(source[len(source)-1]+more, opts...) }
}

func cosineStep(c *fft.Chain, _ []int) *fft.Chain { return c.Trig([]fft.Kind{fft.DCT2}) }

// An array32 is row-major, in single precision.
type array32 struct {
	*dlpack.Tensor
	operand
	parts32 []float32
}

func newArray32(t *testing.T, random *rand.Rand, shape []int, isReal bool) array32 {
	a := array32{operand: operand{shape, 2}}
	if isReal {
		a.parts = 1
	}
	a.parts32 = make([]float32, count(shape)*a.parts)
	if random != nil {
		a.parts32 = randomParts[float32](random, len(a.parts32))
	}
	a.Tensor = tensorOver(t, a.parts32, a.operand, denseLayout(shape))
	return a
}

// A fusionCase has a whole chain, and what its steps have made of the source one by one.
type fusionCase struct {
	t            *testing.T
	random       *rand.Rand
	options      []fft.Option
	axes         []int
	whole        *fft.Chain
	source, want array32
	operands     map[string]array32
}

func newFusionCase(t *testing.T, random *rand.Rand, p problem, isReal bool) *fusionCase {
	level := testedLevels()[random.IntN(len(testedLevels()))]
	source := newArray32(t, random, p.shape, isReal)
	return &fusionCase{t, random, []fft.Option{fft.WithSIMD(level), fft.WithWorkers(1)}, p.axes, fft.NewChain(p.axes), source, source, map[string]array32{}}
}

// add reports false if the step does not take the value so far.
func (c *fusionCase) add(step fusionStep) bool {
	alone := step(fft.NewChain(c.axes), c.source.shape)
	shape, dtype, err := alone.Result(c.want.Tensor, nil)
	if err != nil {
		return false
	}
	c.run(alone, newArray32(c.t, nil, shape, dtype.Code == dlpack.Float), nil)
	c.whole = step(c.whole, c.source.shape)
	return true
}

// addFormula makes operands for H and R, complex and real, which lack the batch's first axis, and for B, which is complex and has it.
func (c *fusionCase) addFormula(formula string) {
	given := fft.Operands{}
	for _, letter := range []string{"H", "R", "B"} {
		if !strings.Contains(formula, letter) {
			continue
		}
		name, shape := fmt.Sprint("w", len(c.operands)), c.want.shape
		if letter != "B" && c.axes[0] > 0 {
			shape = shape[1:]
		}
		c.operands[name] = newArray32(c.t, c.random, shape, letter == "R")
		given[name] = c.operands[name].Tensor
		formula = strings.ReplaceAll(formula, letter, name)
	}
	alone := fft.NewChain(c.axes).Map(formula)
	shape, dtype, err := alone.Result(c.want.Tensor, given)
	must(c.t, err)
	c.run(alone, newArray32(c.t, nil, shape, dtype.Code == dlpack.Float), given)
	c.whole = c.whole.Map(formula)
}

func (c *fusionCase) run(alone *fft.Chain, result array32, given fft.Operands) {
	must(c.t, alone.Run(result.Tensor, c.want.Tensor, given, c.options...))
	c.want = result
}

func (c *fusionCase) check() {
	operands := fft.Operands{}
	for name, a := range c.operands {
		operands[name] = a.Tensor
	}
	want := joinParts(c.want.parts32, c.want.parts)
	run := func(how string, dst, src array32, workers int) []float32 {
		options := append(slices.Clone(c.options), fft.WithWorkers(workers))
		must(c.t, c.whole.Run(dst.Tensor, src.Tensor, operands, options...))
		if miss := reference.RelativeError(joinParts(dst.parts32, dst.parts), want, 1); !(miss < 3e-6) {
			recipe, _ := c.whole.Explain(dst.Tensor, src.Tensor, operands, options...)
			c.t.Fatalf("(%v) of %v %v, %s: error %.3g with\n%s", c.whole, src.DType(), src.shape, how, miss, recipe)
		}
		return slices.Clone(dst.parts32)
	}
	dst := newArray32(c.t, c.random, c.want.shape, c.want.parts == 1)
	if !sameBits(run("apart", dst, c.source, 1), run("with workers", dst, c.source, 3)) {
		c.t.Errorf("(%v) of %v depends on the workers", c.whole, c.source.shape)
	}
	isLikeResult := func(a array32) bool { return slices.Equal(a.shape, dst.shape) && a.parts == dst.parts }
	if isLikeResult(c.source) {
		copy(dst.parts32, c.source.parts32)
		run("in place", dst, dst, 2)
	}
	for name, a := range c.operands {
		if isLikeResult(a) {
			copy(dst.parts32, a.parts32)
			operands[name] = dst.Tensor
			run("over "+name, dst, c.source, 2)
			operands[name] = a.Tensor
		}
	}
}

var fusedFormulas = []string{"x * H", "x * conj(H)", "x * R", "B * x", "x / (2 + H)", "x + B", "x * x + R", "abs2(x)", "R * imag(x) + real(x)"}

func TestValuesOfEveryTransformFormulaTransformTriple(t *testing.T) {
	t.Parallel()
	random, ortho := newRandom(t), fft.WithNorm(fft.NormOrtho)
	transforms := []fusionStep{
		forwardStep(), halvingStep(), inverseStep(), forwardStep(ortho), forwardStep(fft.WithCentered()),
		inverseStep(fft.WithCentered()), halvingStep(ortho), unhalvingStep(0), unhalvingStep(1), unhalvingStep(-2, ortho), cosineStep,
	}
	for _, p := range sized([]problem{planes(2, 12, 18)}, along(1, 3, 40)) {
		for _, first := range sized(transforms[:2], transforms[2:]...) {
			for _, formula := range fusedFormulas {
				for _, second := range transforms {
					c := newFusionCase(t, random, p, true)
					c.add(first)
					c.addFormula(formula)
					if c.add(second) {
						c.check()
					}
				}
			}
		}
	}
}

func TestValuesOfALargeFilterOfInterleavedChannels(t *testing.T) {
	t.Parallel()
	for _, formula := range []string{"x * B", "x + B"} {
		c := newFusionCase(t, newRandom(t), problem{[]int{512, 256, 4}, []int{0, 1}}, false)
		c.add(forwardStep())
		c.addFormula(formula)
		c.add(inverseStep())
		c.check()
	}
}

// These formulas leave the transform no destination to work in: one reads that memory, and the other changes the format.
func TestValuesOfALongInverseRealLineBeforeAFormula(t *testing.T) {
	t.Parallel()
	for _, formula := range []string{"x + R", "x * H"} {
		c := newFusionCase(t, newRandom(t), line(1<<18+1), false)
		c.add(func(c *fft.Chain, _ []int) *fft.Chain { return c.IRFFT(1 << 19) })
		c.addFormula(formula)
		c.check()
	}
}

func TestValuesOfFormulasThatRideOnLargeTransforms(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	beside := []string{"", "x * H", "x * R + B", "B - 2 * x", "R * real(x)"}
	cores := [][]fusionStep{
		{forwardStep()}, {inverseStep()}, {forwardStep(fft.WithCentered())}, {halvingStep()}, {halvingStep(), unhalvingStep(0)},
		{forwardStep(), nil, inverseStep()}, {halvingStep(fft.WithNorm(fft.NormOrtho)), nil, unhalvingStep(0)}, {cosineStep},
	}
	middling := []problem{planes(2, 96, 136), planes(100, 131), volume(20, 24, 36), planes(2, 67, 150), {[]int{90, 80, 3}, []int{0, 1}}}
	large := []problem{planes(720, 1028), line(5 << 16), line(1 << 20)}
	for _, p := range sized(middling[:2], slices.Concat(middling[2:], large)...) {
		for _, core := range cores {
			for range max(1, 40_000/count(p.shape)) {
				c := newFusionCase(t, random, p, random.IntN(2) == 0)
				if formula := beside[random.IntN(len(beside))]; formula != "" {
					c.addFormula(formula)
				}
				for _, step := range core {
					if step == nil {
						c.addFormula(fusedFormulas[random.IntN(len(fusedFormulas))])
					} else if !c.add(step) {
						c.addFormula("R * real(x)")
						c.add(step)
					}
				}
				if formula := beside[random.IntN(len(beside))]; formula != "" {
					c.addFormula(formula)
				}
				c.check()
			}
		}
	}
}
