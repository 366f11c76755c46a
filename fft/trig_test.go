package fft_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

var allKinds = []fft.Kind{fft.DCT1, fft.DCT2, fft.DCT3, fft.DCT4, fft.DST1, fft.DST2, fft.DST3, fft.DST4, fft.DHT, fft.R2HC, fft.HC2R}

// A trigCase is a call on real or complex items.
type trigCase struct {
	batch
	kinds      []fft.Kind // one for each axis
	parts      int
	dir        direction
	norm       fft.Norm
	orthogonal bool
}

func logicalLength(kind fft.Kind, n int) int {
	if kind >= fft.DHT {
		return n
	}
	return 2*n + map[fft.Kind]int{fft.DCT1: -2, fft.DST1: 2}[kind]
}

// exactLine follows SciPy's documentation.
func (c trigCase) exactLine(kind fft.Kind, x []float64) []float64 {
	if other, differs := map[fft.Kind]fft.Kind{fft.DCT2: fft.DCT3, fft.DCT3: fft.DCT2, fft.DST2: fft.DST3, fft.DST3: fft.DST2, fft.R2HC: fft.HC2R, fft.HC2R: fft.R2HC}[kind]; differs && c.dir.inverse {
		kind = other
	}
	if kind >= fft.DHT {
		return c.exactPeriodic(kind, x)
	}
	last := len(x) - 1
	weigh := func(x []float64, factor float64, places map[fft.Kind][]int) {
		for _, i := range places[kind] {
			if c.orthogonal {
				x[i] *= factor
			}
		}
	}
	weigh(x, math.Sqrt2, map[fft.Kind][]int{fft.DCT1: {0, last}, fft.DCT3: {0}, fft.DST3: {last}})
	y := reference.Trigonometric(x, kind >= fft.DST1, int(kind-fft.DCT1)%4+1)
	weigh(y, 1/math.Sqrt2, map[fft.Kind][]int{fft.DCT1: {0, last}, fft.DCT2: {0}, fft.DST2: {last}})
	return y
}

// exactPeriodic follows FFTW's manual.
func (c trigCase) exactPeriodic(kind fft.Kind, x []float64) []float64 {
	n, line, weight := len(x), joinParts(x, 1), 1.0
	if c.orthogonal {
		weight = math.Sqrt2
	}
	for k := 1; kind == fft.HC2R && 2*k < n; k++ {
		line[k], line[n-k] = complex(x[k]/weight, -x[n-k]/weight), complex(x[k]/weight, x[n-k]/weight)
	}
	y := make([]float64, n)
	for k, z := range reference.Forward(line, []int{n}, []int{0}) {
		switch {
		case kind == fft.DHT:
			y[k] = real(z) - imag(z)
		case kind == fft.HC2R, 2*k%n == 0:
			y[k] = real(z)
		case 2*k < n:
			y[k], y[n-k] = weight*real(z), weight*imag(z)
		}
	}
	return y
}

func (c trigCase) exact(x []complex128) []complex128 {
	p := c.asTensor()
	for i, axis := range p.axes {
		x = reference.Separable(x, p.shape, []int{axis}, func(line []complex128) []complex128 {
			re, im := make([]float64, len(line)), make([]float64, len(line))
			for j, z := range line {
				re[j], im[j] = real(z), imag(z)
			}
			if re = c.exactLine(c.kinds[i], re); c.parts == 2 {
				im = c.exactLine(c.kinds[i], im)
			}
			result := make([]complex128, len(line))
			for j := range result {
				result[j] = complex(re[j], im[j])
			}
			return result
		})
	}
	return x
}

func trigOperation[F part, C element](t *testing.T, c trigCase) operation[F] {
	p, own := c.asTensor(), []fft.Option{fft.WithNorm(c.norm)}
	if c.orthogonal != (c.norm == fft.NormOrtho) {
		own = append(own, fft.WithOrthogonal(c.orthogonal))
	}
	logical := problem{slices.Clone(p.shape), p.axes}
	for i, axis := range p.axes {
		logical.shape[axis] = logicalLength(c.kinds[i], p.shape[axis])
	}
	transform := map[bool]func(dst, src *dlpack.Tensor, axes []int, kinds []fft.Kind, opts ...fft.Option) error{false: fft.ForwardTrig, true: fft.InverseTrig}[c.dir.inverse]
	return operation[F]{
		name: fmt.Sprintf("%+v", c), dst: operand{p.shape, c.parts}, src: operand{p.shape, c.parts},
		bound: promisedError[C](logical), want: c.exact, divisor: c.dir.divisor(c.norm, logical.points()),
		onTensors: func(opts ...fft.Option) func(dst, src *dlpack.Tensor) error {
			opts = slices.Concat(own, opts)
			return func(dst, src *dlpack.Tensor) error { return transform(dst, src, p.axes, c.kinds, opts...) }
		},
		onSlices: func(opts ...fft.Option) func(dst, src []F) error {
			if c.parts == 2 {
				return recastCall[F](trigMethod[C](t, c, slices.Concat(own, opts)))
			}
			return trigMethod[F](t, c, slices.Concat(own, opts))
		},
	}
}

func trigMethod[T part | element](t *testing.T, c trigCase, opts []fft.Option) func(dst, src []T) error {
	plan, err := fft.NewTrigPlan[T](c.shape, c.axes, c.kinds, opts...)
	if must(t, err); c.dir.inverse {
		return plan.Inverse
	}
	return plan.Forward
}

func randomTrigCase(random *rand.Rand, b batch) trigCase {
	c := trigCase{b, nil, 1 + random.IntN(4)/3, directions[random.IntN(2)], norms[random.IntN(4)], random.IntN(2) == 0}
	for _, axis := range b.axes {
		kinds := allKinds
		if b.shape[axis] == 1 {
			kinds = kinds[1:]
		}
		c.kinds = append(c.kinds, kinds[random.IntN(len(kinds))])
	}
	return c
}

func TestValuesOfCosineAndSineTransformsOfEveryLength(t *testing.T) {
	t.Parallel()
	const lines = 17
	random := newRandom(t)
	lengths := sized([]int{}, 1009, 4096)
	for n := range repeats(12, 260) {
		lengths = append(lengths, n+1)
	}
	for _, n := range lengths {
		for _, kind := range allKinds[1/n:] {
			// The reference is slow, so the lines are one line times different powers of two.
			line := make([]float64, n)
			for j := range line {
				line[j] = float64(float32(random.NormFloat64()))
			}
			exact := trigCase{}.exactLine(kind, line)
			for i, shape := range [][]int{{n, lines}, {lines, n}, {3, n}} {
				if i == 2 && (n/2+int(kind))%3 != 0 { // a sample of the rows that are too few to fill the lanes
					break
				}
				axis := min(i, 1)
				spread := func(line []float64) []complex128 {
					x := make([]complex128, count(shape))
					for i := range x {
						index := [...]int{i / shape[1], i % shape[1]}
						x[i] = complex(math.Ldexp(line[index[axis]], index[1-axis]%3)*float64(1-index[1-axis]/2%2*2), 0)
					}
					return x
				}
				x, want := spread(line), spread(exact)
				checkTrigLines[float32, complex64](t, kind, along(axis, shape...), x, want)
				checkTrigLines[float64, complex128](t, kind, along(axis, shape...), x, want)
			}
			checkTrigPlane(t, kind, line, exact)
		}
	}
}

// checkTrigPlane transforms both axes of a product of two lines, which pairs the lines.
func checkTrigPlane(t *testing.T, kind fft.Kind, line, exact []float64) {
	across := []float64{1, -2, 4, 1, 0.5, -1, 2, 2, -4, 1, 1, -0.5, 2, -1, 4, 1, -2, 1}
	if kind == fft.DCT1 || kind == fft.DST1 || len(line) > 1000 {
		return
	}
	outer := func(a, b []float64) (x []complex128) {
		for i := range len(a) * len(b) {
			x = append(x, complex(a[i/len(b)]*b[i%len(b)], 0))
		}
		return x
	}
	if exactAcross := (trigCase{}).exactLine(kind, across); (len(line)+int(kind))%2 == 0 {
		checkTrigLines[float32, complex64](t, kind, planes(len(line), len(across)), outer(line, across), outer(exact, exactAcross))
	} else {
		checkTrigLines[float64, complex128](t, kind, planes(len(across), len(line)), outer(across, line), outer(exactAcross, exact))
	}
}

func checkTrigLines[F part, C element](t *testing.T, kind fft.Kind, p problem, x, want []complex128) {
	logical := problem{slices.Clone(p.shape), p.axes}
	for _, axis := range p.axes {
		logical.shape[axis] = logicalLength(kind, p.shape[axis])
	}
	bound := promisedError[C](logical)
	if slices.Max(p.shape) > 1000 {
		bound /= math.Sqrt2 // so that a plane of two such axes keeps it
	}
	for _, level := range testedLevels() {
		data := make([]F, len(x))
		for i, z := range x {
			data[i] = F(real(z))
		}
		tensor := dense(t, data, p.shape...)
		must(t, fft.ForwardTrig(tensor, tensor, p.axes, []fft.Kind{kind}, fft.WithSIMD(level)))
		if miss := reference.RelativeError(joinParts(data, 1), want, 1); !(miss <= bound) {
			t.Errorf("%v of %v, %v: error %.3g is above %g", kind, p, level, miss, bound)
		}
	}
}

func TestValuesOfCosineAndSineTransformsOnAnyViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testTrigViews[float32, complex64], testTrigViews[float64, complex128])
}

func testTrigViews[F part, C element](t *testing.T) {
	random := newRandom(t)
	side := func(most int) int { return 1 + random.IntN(most) }
	for i := range repeats(7, 126) {
		b := []batch{
			{side(3), planes(side(40), side(40))}, {side(70), planes(side(9), side(9))}, {side(2), line(side(700))},
			{side(40), line(side(40))}, {2, problem{[]int{side(7), side(20), side(7)}, []int{2, 0}}}, {2, volume(side(5), side(9), side(20))},
			{1, along(0, 256+side(300), side(9))},
		}[i%7]
		o := trigOperation[F, C](t, randomTrigCase(random, b))
		o.checkDense(t, random)
		o.checkGuarded(t, random, o.apart())
		o.checkGuarded(t, random, o.randomPlacement(random))
	}
	o := trigOperation[F, C](t, randomTrigCase(random, batch{3, planes(18, 20)}))
	for _, p := range o.commonPlacements() {
		o.checkGuarded(t, random, p)
	}
	o.checkGuardedRows(t, random)
}

func TestBadCosineAndSineTransformsAreNamedAndWriteNothing(t *testing.T) {
	data := []float32{1, 2, 3}
	row, doubles, whole := dense(t, data, 1, 3), dense(t, make([]float64, 3), 1, 3), dense(t, make([]int32, 3), 1, 3)
	kinds := func(k ...fft.Kind) []fft.Kind { return k }
	for _, c := range []struct {
		err, want error
		mention   string
	}{
		{fft.ForwardTrig(row, row, nil, kinds(fft.DCT1)), fft.ErrShape, "type 1 needs at least 2 points, and axis 0"},
		{fft.InverseTrig(row, row, []int{-1, 0}, kinds(fft.DCT2, fft.DCT1)), fft.ErrShape, "axis 0 has 1"},
		{fft.ForwardTrig(row, row, nil, kinds(fft.DCT2, 12)), fft.ErrOption, "Kind(12)"},
		{fft.ForwardTrig(row, row, nil, kinds(0)), fft.ErrOption, "Kind(0)"},
		{fft.ForwardTrig(row, row, nil, nil), fft.ErrAxes, "0 kinds for 2 axes"},
		{fft.ForwardTrig(row, row, []int{1}, kinds(fft.DCT2, fft.DCT2)), fft.ErrAxes, "2 kinds for 1 axes"},
		{fft.ForwardTrig(row, row, []int{2}, kinds(fft.DCT2)), fft.ErrAxes, "axis 2"},
		{fft.ForwardTrig(row, doubles, nil, kinds(fft.DCT2)), fft.ErrDType, "precisions differ"},
		{fft.ForwardTrig(row, whole, nil, kinds(fft.DCT2)), fft.ErrDType, "int32"},
		{fft.ForwardTrig(row, row, nil, kinds(fft.DCT2), fft.WithCentered()), fft.ErrOption, "WithCentered"},
		{fft.ForwardTrig(row, row, nil, kinds(fft.DCT2), fft.WithMemoryLimit(8)), fft.ErrTooLarge, "limit"},
		{errorOf(fft.FFT([]complex64{1}, fft.WithOrthogonal(true))), fft.ErrOption, "WithOrthogonal"},
		{errorOf(fft.NewTrigPlan[float32]([]int{1}, nil, kinds(fft.DCT1))), fft.ErrShape, "type 1"},
		{new(fft.TrigPlan[float32]).Forward(data, data), fft.ErrShape, "zero value"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.mention) || !slices.Equal(data, []float32{1, 2, 3}) {
			t.Errorf("got %v and %v, want %v with %q", c.err, data, c.want, c.mention)
		}
	}
}

// This is the table in docs/migrating.md.
func TestCosineAndSineTransformsMatchGonums(t *testing.T) {
	const n = 30
	x, quarter := randomParts[float64](newRandom(t), n), fourier.NewQuarterWaveFFT(n)
	for kind, gonums := range map[fft.Kind]struct {
		transform func(dst, src []float64) []float64
		factor    float64
	}{
		fft.DCT1: {fourier.NewDCT(n).Transform, 1}, fft.DCT3: {quarter.CosCoefficients, 1}, fft.DCT2: {quarter.CosSequence, 2},
		fft.DST1: {fourier.NewDST(n).Transform, 1}, fft.DST3: {quarter.SinCoefficients, 1}, fft.DST2: {quarter.SinSequence, 2},
	} {
		got := make([]float64, n)
		must(t, trigMethod[float64](t, trigCase{batch: batch{1, line(n)}, kinds: []fft.Kind{kind}}, nil)(got, x))
		if miss := reference.RelativeError(joinParts(got, 1), joinParts(gonums.transform(nil, x), 1), gonums.factor); !(miss <= 1e-14) {
			t.Errorf("%v differs by %.3g", kind, miss)
		}
	}
}
