package fft_test

import (
	"errors"
	"math"
	"math/big"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

func (m model) framed(length, hop int) model {
	axis := m.last()
	shape := slices.Insert(slices.Clone(m.shape), axis, (m.shape[axis]-length)/hop+1)
	shape[axis+1] = length
	frames := m.each(shape, func(index []int) complex128 {
		index[axis+1] += index[axis] * hop
		return m.at(slices.Concat(index[:axis], index[axis+1:]))
	})
	frames.axes = []int{axis + 1}
	return frames
}

func (m model) overlapAdded(hop int) model {
	axis := m.last() - 1
	frames, length := m.shape[axis], m.shape[axis+1]
	shape := slices.Delete(slices.Clone(m.shape), axis, axis+1)
	shape[axis] = (frames-1)*hop + length
	signal := m.each(shape, func(index []int) (sum complex128) {
		t, whole := index[axis], slices.Insert(slices.Clone(index), axis, 0)
		for f := min(t/hop, frames-1); f >= 0 && t-f*hop < length; f-- {
			whole[axis], whole[axis+1] = f, t-f*hop
			sum += m.at(whole)
		}
		return sum
	})
	signal.axes = []int{axis}
	return signal
}

// alongAxis multiplies each line by a matrix of that many rows.
func (m model) alongAxis(axis, rows int, entry func(k, j int) complex128) model {
	n := m.shape[axis]
	matrix := model{}.each([]int{rows, n}, func(index []int) complex128 { return entry(index[0], index[1]) })
	shape := slices.Clone(m.shape)
	shape[axis] = rows
	return m.each(shape, func(index []int) (sum complex128) {
		for j, w := range matrix.values[index[axis]*n:][:n] {
			index[axis] = j
			sum += w * m.at(index)
		}
		return sum
	})
}

// zoomWave is exp(−2πi·j·(start + k·step)), with its whole turns dropped exactly.
func zoomWave(j, k int, start, step float64) complex128 {
	exact := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(256) }
	turns := exact(step)
	turns.Mul(turns, exact(float64(k))).Add(turns, exact(start)).Mul(turns, exact(float64(j)))
	whole, _ := turns.Int64()
	fraction, _ := turns.Sub(turns, exact(float64(whole))).Float64()
	return cmplx.Rect(1, -2*math.Pi*(fraction-math.Round(fraction)))
}

// resampled interpolates by the frequencies that both lengths have. Going up, those at ±n/2 count half each.
func (m model) resampled(axis, to int) model {
	n := m.shape[axis]
	if n == to {
		return m
	}
	highest := min(n, to) / 2
	return m.alongAxis(axis, to, func(k, j int) complex128 {
		sum := 1.0
		for f := 1; f <= highest; f++ {
			weight := 2.0
			if 2*f == n {
				weight = 1
			}
			period := int64(n * to)
			turns := float64(int64(f)*int64(k*n-j*to)%period) / float64(period)
			sum += weight * math.Cos(2*math.Pi*(turns-math.Round(turns)))
		}
		return complex(sum/float64(n), 0)
	})
}

func (c *chainCase[F]) addFrames(length, hop int) {
	c.chain, c.want = c.chain.Frames(length, hop), c.want.framed(length, hop)
}

func (c *chainCase[F]) addOverlapAdd(hop int) {
	before := convolveNorm(c.want.values)
	c.chain, c.want = c.chain.OverlapAdd(hop), c.want.overlapAdded(hop)
	c.growth = (c.growth + 1) * max(1, before/convolveNorm(c.want.values))
}

func TestValuesOfRandomChainsOfFrames(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testChainsOfFrames[float32], testChainsOfFrames[float64])
}

func testChainsOfFrames[F part](t *testing.T) {
	random := newRandom(t)
	for i := range repeats(12, 40) {
		n := 1 + random.IntN([]int{40, 600, 6000}[i%3])
		p := []problem{line(n), along(1, 3, n), along(0, n, 2), along(1, 2, n/4+1, 5)}[random.IntN(4)]
		n = p.shape[p.axes[0]]
		length := 1 + random.IntN(min(n, 100))
		hop := max(1+random.IntN(length+2), length/6)
		t.Run("", func(t *testing.T) {
			c := randomChainCase[F](t, random, p, 0)
			c.addFrames(length, hop)
			for range random.IntN(4) {
				c.addStep()
			}
			if c.want.last() > 0 && random.IntN(4) > 0 {
				c.addOverlapAdd([]int{hop, 1 + random.IntN(2*length)}[random.IntN(2)])
				for range random.IntN(3) {
					c.addStep()
				}
			}
			c.check()
		})
	}
}

// These signals have several segments, and an operand that differs from frame to frame.
func TestValuesOfLongOverlapAdds(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, tc := range []struct {
		p           problem
		length, hop int
		resizes     []int // at the start, and then about the centre
	}{
		{line(90001), 32, 16, nil},
		{line(70000), 25, 9, []int{70400, 70300}},
		{along(0, 40000, 2), 20, 27, []int{39000, 38001}},
		{along(1, 2, 50000), 7, 7, []int{200000, 2}},
	} {
		c := randomChainCase[float64](t, random, tc.p, 0)
		c.addFrames(tc.length, tc.hop)
		w := c.view(c.want.shape, true, true)
		c.chain, c.operands["w"] = c.chain.Multiply("w"), w.Tensor
		c.want = c.want.combined(model{shape: w.shape, values: w.values()}, c.want.isReal, func(z, w complex128) complex128 { return z * w })
		c.addOverlapAdd(tc.hop)
		for anchor, n := range tc.resizes {
			c.chain, c.want = c.chain.Resize([]int{n}, fft.Anchor(anchor)), c.want.resized(c.want.last(), n, fft.Anchor(anchor))
		}
		c.chain, c.want = c.chain.Map("x + 1"), c.want.mapped(c.want.isReal, func(z complex128) complex128 { return z + 1 })
		c.check()
	}
}

func TestFramesOfALongSignalAreNeverWholeInMemory(t *testing.T) {
	const n, length, hop, limit = 1 << 21, 1024, 256, 2 << 20
	spectra := fft.NewChain([]int{-1}).Frames(length, hop).Multiply("window").RFFT()
	gate := spectra.Map("where(abs2(x) > 1, x, 0)").IRFFT(length).Multiply("window").OverlapAdd(hop)
	operands := fft.Operands{"window": dense(t, randomParts[float32](newRandom(t), length), length)}
	reals := dense(t, randomParts[float32](newRandom(t), n), n)
	for _, c := range []*fft.Chain{gate, gate.Resize([]int{n - length}, fft.AnchorCenter), gate.Resize([]int{2 * n}, fft.AnchorStart), spectra.Abs2().Sum(0)} {
		chained[float32](t, c, dense(t, make([]int16, n), n), operands, fft.WithMemoryLimit(limit))
		alone := chained[float32](t, c, reals, operands, fft.WithMemoryLimit(limit), fft.WithWorkers(1))
		if !sameBits(alone, chained[float32](t, c, reals, operands, fft.WithWorkers(3))) {
			t.Errorf("(%v) depends on the workers", c)
		}
	}
}

func TestValuesOfRandomZoomsAndResamplings(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testZoomsAndResamplings[float32], testZoomsAndResamplings[float64])
}

func testZoomsAndResamplings[F part](t *testing.T) {
	random := newRandom(t)
	side := func(most int) int { return 1 + random.IntN(most) }
	for i := range repeats(12, 50) {
		p := []problem{line(side(6)), along(1, side(9), side(90)), along(0, side(60), side(40)), planes(side(3), side(40), side(40)),
			{[]int{side(9), side(4), side(9)}, []int{2, 0}}}[i/2%5]
		t.Run("", func(t *testing.T) {
			c := randomChainCase[F](t, random, p, random.IntN(2))
			before, gain := convolveNorm(c.want.values), 1.0
			var shape []int
			var start, step []float64
			for _, axis := range c.want.axes {
				n := c.want.shape[axis]
				m, first, spacing := side(2*n+1), random.NormFloat64(), random.NormFloat64()/float64(n)
				shape, start, step = append(shape, m), append(start, first), append(step, spacing)
				if i%2 == 0 {
					c.want = c.want.resampled(axis, m)
					gain *= math.Sqrt(float64(m) / float64(n))
				} else {
					c.want = c.want.alongAxis(axis, m, func(k, j int) complex128 { return zoomWave(j, k, first, spacing) })
					gain *= math.Sqrt(float64(m))
				}
			}
			if i%2 == 0 {
				c.chain = c.chain.Resample(shape)
			} else {
				c.chain, c.want.isReal = c.chain.Zoom(shape, start, step), false
			}
			c.growth = (c.growth + float64(len(shape))) * max(1, gain*before/convolveNorm(c.want.values))
			c.isHalved = false
			for range random.IntN(2) {
				c.addElementwise()
				c.growth++
			}
			c.check()
		})
	}
}

// Transforms share tables by name. These zooms pad to one length, and each differs from the first in one number.
func TestZoomsShareOnlyTablesThatAreTheSame(t *testing.T) {
	random := newRandom(t)
	for _, zoom := range []struct {
		n, m        int
		start, step float64
	}{{37, 5, 0, 0.01}, {37, 9, 0, 0.01}, {43, 5, 0, 0.01}, {37, 5, 0.25, 0.01}, {37, 5, 0, 0.02}} {
		x := randomData[complex128](random, zoom.n)
		chain := fft.NewChain(nil).Zoom([]int{zoom.m}, []float64{zoom.start}, []float64{zoom.step})
		got, _, err := fft.RunSlices(chain, []complex128(nil), x, nil, nil)
		must(t, err)
		want := make([]complex128, zoom.m)
		for k := range want {
			for j, value := range x {
				want[k] += value * zoomWave(j, k, zoom.start, zoom.step)
			}
		}
		if miss := reference.RelativeError(got, want, 1); !(miss <= 5e-15) {
			t.Errorf("%+v: the error is %.3g", zoom, miss)
		}
	}
}

// The chirp of this line makes 10⁹ turns, which would leave seven digits of a phase that was reduced in float64.
func TestALongZoomKeepsItsDigits(t *testing.T) {
	const n, m, start, step = 100000, 3, -0.1234567, 0.3141592653589793
	c := randomChainCase[float64](t, newRandom(t), line(n), 0)
	c.want = c.want.alongAxis(0, m, func(k, j int) complex128 { return zoomWave(j, k, start, step) })
	c.chain, c.want.isReal, c.growth = c.chain.Zoom([]int{m}, []float64{start}, []float64{step}), false, 20
	c.check()
}

func TestSignalStepsNameTheirMistakes(t *testing.T) {
	rows, one := fft.NewChain([]int{-1}), []float64{1}
	src := dense(t, make([]float32, 24), 3, 8)
	for text, tc := range map[string]struct {
		chain *fft.Chain
		want  error
	}{
		"a signal of 8 is shorter than a frame of 9": {rows.Frames(9, 1), fft.ErrShape},
		"a length must be at least 1, not 0":         {rows.Frames(0, 1), fft.ErrShape},
		"a hop must be at least 1, not 0":            {rows.Frames(4, 0), fft.ErrShape},
		"a hop must be at least 1, not -2":           {rows.OverlapAdd(-2), fft.ErrShape},
		"one axis, and the chain has 2":              {fft.NewChain(nil).Frames(2, 1), fft.ErrAxes},
		"no axis before the chain's":                 {fft.NewChain([]int{0}).OverlapAdd(1), fft.ErrAxes},
		"3 frames with a hop of":                     {rows.OverlapAdd(math.MaxInt), fft.ErrTooLarge},
		"2 lengths for the chain's 1 axes":           {rows.Resample([]int{2, 2}), fft.ErrShape},
		"a length for each of the chain's axes":      {rows.Resample(nil), fft.ErrShape},
		"cannot be addressed":                        {rows.Zoom([]int{math.MaxInt}, one, one), fft.ErrTooLarge},
		"start has 0 numbers":                        {rows.Zoom([]int{4}, nil, one), fft.ErrShape},
		"step must be finite":                        {rows.Zoom([]int{4}, one, []float64{math.NaN()}), fft.ErrOption},
	} {
		_, _, err := tc.chain.Result(src, nil)
		if !errors.Is(err, tc.want) || !strings.Contains(err.Error(), text) {
			t.Errorf("(%v) gives %v, want %q", tc.chain, err, text)
		}
	}
}
