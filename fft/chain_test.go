package fft_test

import (
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
	"github.com/dlfft/dlfft/simd"
)

// A chainCase is a random chain, its tensors, and what the model makes of them.
type chainCase[F part] struct {
	t        *testing.T
	random   *rand.Rand
	chain    *fft.Chain
	src      viewed[F]
	operands fft.Operands
	want     model
	isHalved bool
	growth   float64 // of the rounding errors so far
	room     int     // the most elements of any array

	beforeRun func(dst, src *dlpack.Tensor, level simd.Level) // may be nil
}

// viewed is a tensor whose buffer ends at a guard page, and the places of its parts there.
type viewed[F part] struct {
	*dlpack.Tensor
	operand
	buffer []F
	places []int
}

func (v viewed[F]) values() []complex128 { return joinParts(gather(v.buffer, v.places), v.parts) }

func (c *chainCase[F]) view(shape []int, isReal, isInput bool) viewed[F] {
	v, l := viewed[F]{operand: operand{shape, map[bool]int{false: 2, true: 1}[isReal]}}, denseLayout(shape)
	if c.random.IntN(3) == 0 {
		l = randomLayout(c.random, shape, isInput)
	}
	v.buffer, v.places = guard.Slice[F](c.t, (slices.Max(l.positions(shape))+1)*v.parts, guard.Side(c.random.IntN(2))), v.operand.places(l)
	copy(v.buffer, randomParts[F](c.random, len(v.buffer)))
	v.Tensor = tensorOver(c.t, v.buffer, v.operand, l)
	return v
}

func (c *chainCase[F]) newOperand() (string, model) {
	shape := slices.Clone(c.want.shape[c.random.IntN(2)*c.random.IntN(len(c.want.shape)):])
	mayGrow := 3*len(c.want.values) <= c.room
	for d, n := range shape {
		if c.random.IntN(5) == 0 {
			shape[d] = 1
		} else if n == 1 && mayGrow && c.random.IntN(3) == 0 {
			shape[d], mayGrow = 3, false
		}
	}
	if mayGrow && len(shape) == len(c.want.shape) && c.random.IntN(4) == 0 {
		shape = slices.Insert(shape, 0, 3)
	}
	name, v := fmt.Sprint("w", len(c.operands)), c.view(shape, c.random.IntN(2) == 0, true)
	c.operands[name] = v.Tensor
	return name, model{shape: shape, values: v.values(), isReal: v.parts == 1}
}

func (c *chainCase[F]) addTransform() {
	m, dir, norm := c.want, directions[c.random.IntN(2)], norms[c.random.IntN(4)]
	option, wasHalved := fft.WithNorm(norm), c.isHalved
	fourier := map[bool]func(...fft.Option) *fft.Chain{false: c.chain.FFT, true: c.chain.IFFT}[dir.inverse]
	switch c.isHalved = false; {
	case wasHalved && c.random.IntN(3) > 0:
		n := max(1, 2*m.shape[m.last()]-c.random.IntN(4))
		c.chain, c.want = c.chain.IRFFT(n, option), m.irfft(n, norm)
	case m.isReal && c.random.IntN(2) == 0:
		c.chain, c.want, c.isHalved = c.chain.RFFT(option), m.rfft(norm), true
	case c.random.IntN(5) == 0 && slices.Max(m.shape) <= 100:
		tc := randomTrigCase(c.random, batch{1, problem{m.shape, m.axes}})
		tc.dir, tc.norm, tc.parts = dir, norm, 2
		trig := map[bool]func([]fft.Kind, ...fft.Option) *fft.Chain{false: c.chain.Trig, true: c.chain.InverseTrig}[dir.inverse]
		points := 1.0
		for i, axis := range m.axes {
			points *= float64(logicalLength(tc.kinds[i], m.shape[axis]))
		}
		m.values = tc.exact(m.values)
		c.chain = trig(tc.kinds, option, fft.WithOrthogonal(tc.orthogonal))
		c.want = m.mapped(m.isReal, func(z complex128) complex128 { return z / complex(dir.divisor(norm, points), 0) })
	case c.random.IntN(3) == 0:
		c.chain, c.want = fourier(option, fft.WithCentered()), m.rolled(-1).fourier(dir, norm).rolled(1)
	default:
		c.chain, c.want = fourier(option), m.fourier(dir, norm)
	}
}

func (c *chainCase[F]) addResize() {
	anchor, shape := fft.Anchor(c.random.IntN(3)), []int{}
	for _, axis := range c.want.axes {
		n, own := c.want.shape[axis], anchor
		if n = []int{n, 2 * n, (n + 1) / 2, 1 + c.random.IntN(2*n)}[c.random.IntN(4)]; 2*len(c.want.values) > c.room {
			n = min(n, c.want.shape[axis])
		}
		if anchor == fft.AnchorModes && c.isHalved && axis == c.want.last() {
			own = fft.AnchorStart
		}
		before := convolveNorm(c.want.values)
		shape, c.want = append(shape, n), c.want.resized(axis, n, own)
		c.growth *= before / convolveNorm(c.want.values)
	}
	c.chain = c.chain.Resize(shape, anchor)
}

func (c *chainCase[F]) addElementwise() {
	m, modulus := c.want, func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) }
	switch c.random.IntN(9) {
	case 0:
		c.chain, c.want = c.chain.Abs(), m.mapped(true, modulus)
	case 1:
		c.chain, c.want = c.chain.Abs2(), m.mapped(true, func(z complex128) complex128 { return modulus(z) * modulus(z) })
		c.growth *= 2
	case 2:
		c.chain, c.want = c.chain.Real(), m.realPart()
		c.growth *= convolveNorm(m.values) / convolveNorm(c.want.values)
	case 3:
		c.chain, c.want = c.chain.SetModulus(""), m.mapped(m.isReal, func(z complex128) complex128 { return withModulus(z, 1) })
		c.growth *= m.phaseGrowth()
	case 4:
		name, w := c.newOperand()
		c.chain, c.want = c.chain.SetModulus(name), m.combined(w, m.isReal, withModulus)
		c.growth *= m.phaseGrowth()
	case 5:
		name, w := c.newOperand()
		c.chain, c.want = c.chain.MultiplyConjugate(name), m.combined(w, m.isReal && w.isReal, func(z, w complex128) complex128 { return z * cmplx.Conj(w) })
	default:
		name, w := c.newOperand()
		c.chain, c.want = c.chain.Multiply(name), m.combined(w, m.isReal && w.isReal, func(z, w complex128) complex128 { return z * w })
	}
}

// addStep leaves out a step that would leave too few digits to check, or leave single precision's range.
func (c *chainCase[F]) addStep() {
	before := *c
	before.operands = maps.Clone(c.operands)
	switch axis, choice := c.random.IntN(len(c.want.shape)), c.random.IntN(10); {
	case choice < 4:
		c.addTransform()
	case choice < 6:
		c.addResize()
	case choice < 8 && !slices.Contains(c.want.axes, axis):
		c.chain, c.want = c.chain.Sum(axis-c.random.IntN(2)*len(c.want.shape)), c.want.summed(axis)
		c.growth *= max(1, convolveNorm(before.want.values)/convolveNorm(c.want.values))
	default:
		c.addElementwise()
	}
	if c.growth++; !(c.growth < 200 && math.Abs(math.Log10(convolveNorm(c.want.values))) < 12) {
		*c = before
	}
}

func randomChainCase[F part](t *testing.T, random *rand.Rand, p problem, steps int) *chainCase[F] {
	c := &chainCase[F]{t: t, random: random, chain: fft.NewChain(p.axes), operands: fft.Operands{}, growth: 1, room: max(4000, 4*count(p.shape))}
	c.src = c.view(p.shape, random.IntN(2) == 0, true)
	c.want = model{p.shape, p.axes, c.src.values(), c.src.parts == 1}
	for range steps {
		c.addStep()
	}
	return c
}

func (c *chainCase[F]) check() {
	t, level := c.t, testedLevels()[c.random.IntN(len(testedLevels()))]
	describe := fmt.Sprintf("(%v) of %v %v at %v", c.chain, c.src.DType(), c.src.shape, level)
	dst := c.view(c.want.shape, c.want.isReal, false)
	if shape, dtype, err := c.chain.Result(c.src.Tensor, c.operands); err != nil || !slices.Equal(shape, c.want.shape) || dtype != dst.DType() {
		t.Fatalf("%s: the result is %v %v, %v; want %v %v", describe, dtype, shape, err, dst.DType(), c.want.shape)
	}
	bound := c.growth * map[int]float64{4: 6e-7, 8: 1.2e-15}[sizeOf[F]()]
	run := func(dst, src viewed[F], workers int) []F {
		if c.beforeRun != nil {
			c.beforeRun(dst.Tensor, src.Tensor, level)
		}
		before := slices.Clone(dst.buffer)
		must(t, c.chain.Run(dst.Tensor, src.Tensor, c.operands, fft.WithSIMD(level), fft.WithWorkers(workers)))
		if miss := reference.RelativeError(dst.values(), c.want.values, 1); !(miss <= bound) {
			recipe, _ := c.chain.Explain(dst.Tensor, src.Tensor, c.operands, fft.WithSIMD(level))
			t.Fatalf("%s: error %.3g is above %.3g with\n%s", describe, miss, bound, recipe)
		}
		result := gather(dst.buffer, dst.places)
		if scatter(before, dst.places, result); !sameBits(before, dst.buffer) {
			t.Fatalf("%s writes between the destination's elements", describe)
		}
		return result
	}
	source := slices.Clone(c.src.buffer)
	if !sameBits(run(dst, c.src, 1), run(dst, c.src, 3)) {
		t.Errorf("%s depends on the workers", describe)
	}
	if !sameBits(source, c.src.buffer) {
		t.Errorf("%s writes its source", describe)
	}
	if slices.Equal(dst.shape, c.src.shape) && dst.parts == c.src.parts {
		scatter(dst.buffer, dst.places, gather(c.src.buffer, c.src.places))
		run(dst, dst, 2)
	}
}

func TestValuesOfRandomChains(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRandomChains[float32], testRandomChains[float64])
}

// randomChainProblem goes through the sorts of shape as i rises.
func randomChainProblem(random *rand.Rand, i int) problem {
	side := func(most int) int { return 1 + random.IntN(most) }
	return []problem{
		planes(side(3), side(40), side(40)), planes(side(4), side(20), side(9), side(9)), along(1, side(3), side(900)), along(1, side(700), side(20)),
		along(0, side(60), side(60)), {[]int{side(30), side(30), side(5)}, []int{0, 1}}, {[]int{side(7), side(20), side(9)}, []int{2, 0}},
		volume(side(12), side(12), side(30)), planes(2, 16*side(5), 16*side(5)), randomProblem(random, 3000),
	}[i%10]
}

func testRandomChains[F part](t *testing.T) {
	random := newRandom(t)
	for i := range repeats(20, 200) {
		p := randomChainProblem(random, i)
		if !testing.Short() && i < 3 {
			p = []problem{planes(256, 300), line(1 << 16), volume(40, 40, 48)}[i]
		}
		t.Run("", func(t *testing.T) { randomChainCase[F](t, random, p, 1+random.IntN(7)).check() })
	}
}

func TestValuesOfTransformsOfPaddedLines(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testPaddedLines[float32], testPaddedLines[float64])
}

func testPaddedLines[F part](t *testing.T) {
	random := newRandom(t)
	for i := range repeats(20, 150) {
		half, lines := []int{17 + random.IntN(60), 16 * (2 + random.IntN(7)), 62 * (1 + random.IntN(8))}[i%3], 1+random.IntN(20)
		n := half - random.IntN(2)*random.IntN(half)
		p := []problem{along(1, lines, n), along(0, n, lines), planes(n%60+1, n%70+1), along(1, lines, n, 3)}[random.IntN(4)]
		t.Run("", func(t *testing.T) {
			c, dir, norm := randomChainCase[F](t, random, p, 0), directions[random.IntN(2)], norms[random.IntN(4)]
			var shape []int
			for _, axis := range p.axes {
				length := 2 * (p.shape[axis] + (half-n)/len(p.axes)%80)
				if i%5 == 4 { // too little for the zeros to be left out
					length = max(2*p.shape[axis]-16, p.shape[axis])
				}
				shape = append(shape, length)
				c.want = c.want.resized(axis, shape[len(shape)-1], fft.AnchorStart)
			}
			padded := c.chain.Resize(shape, fft.AnchorStart)
			c.chain = map[bool]func(...fft.Option) *fft.Chain{false: padded.FFT, true: padded.IFFT}[dir.inverse](fft.WithNorm(norm))
			c.want = c.want.fourier(dir, norm)
			c.check()
		})
	}
}

func TestValuesOfLongSumsOfProducts(t *testing.T) {
	random := newRandom(t)
	for _, terms := range []int{256, 700, 900, 1000, 1001, 1024} {
		c := randomChainCase[float64](t, random, along(1, terms, 12), 0)
		w := c.view([]int{terms, 12}, true, true)
		c.chain, c.operands["w"] = c.chain.Multiply("w").Sum(0), w.Tensor
		c.want = c.want.combined(model{shape: w.shape, values: w.values()}, c.want.isReal, func(z, w complex128) complex128 { return z * w }).summed(0)
		c.growth = 4
		c.check()
	}
}
