package fft_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

var realDirections = []direction{{"forward", fft.ForwardReal, false}, {"inverse", fft.InverseReal, true}}

func newRealPlan[F part, C element](t *testing.T, shape, axes []int, opts ...fft.Option) *fft.RealPlan[F, C] {
	t.Helper()
	p, err := fft.NewRealPlan[F, C](shape, axes, opts...)
	must(t, err)
	return p
}

// realOperations gives the forward transform and the inverse. The inverse's
// random source is not Hermitian, and must be treated as NumPy treats it.
func realOperations[F part, C element](t *testing.T, b batch, norm fft.Norm) []operation[F] {
	p := b.asTensor()
	reals, spectrum := operand{p.shape, 1}, operand{reference.HalvedShape(p.shape, p.axes), 2}
	var both []operation[F]
	for _, dir := range realDirections {
		o, exact := transformOperation[F, C]("real", b, dir, fft.WithNorm(norm)), reference.ForwardReal
		o.dst, o.src, o.halved, o.divisor = spectrum, reals, p.axes[len(p.axes)-1], dir.divisor(norm, p.points())
		if dir.inverse {
			o.dst, o.src, exact = reals, spectrum, reference.InverseReal
		}
		o.want = func(x []complex128) []complex128 { return exact(x, p.shape, p.axes) }
		o.onSlices = func(opts ...fft.Option) func(dst, src []F) error {
			plan := newRealPlan[F, C](t, b.shape, b.axes, append(opts, fft.WithNorm(norm))...)
			if dir.inverse {
				return recastCall[F](plan.Inverse)
			}
			return recastCall[F](plan.Forward)
		}
		both = append(both, o)
	}
	return both
}

func everyWidth() []int {
	if testing.Short() {
		return []int{1, 2, 3, 4, 7, 16, 17, 34}
	}
	var widths []int
	for n := 1; n <= 260; n++ {
		widths = append(widths, n)
	}
	return widths
}

func TestValuesOfEveryRealWidth(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRealWidths[float32, complex64], testRealWidths[float64, complex128])
}

func testRealWidths[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, w := range everyWidth() {
		rarer := []batch{
			{1, planes(1, w)}, {9, line(w)}, {1, volume(2, 3, w)}, {1, along(0, w, 9)}, {2, problem{[]int{w, 3}, []int{1, 0}}},
		}
		for i, b := range []batch{{1, line(w)}, {1, planes(otherSide(w), w)}, rarer[w%len(rarer)]} {
			for _, o := range realOperations[F, C](t, b, norms[(w+i)%len(norms)]) {
				o.checkDense(t, random)
			}
		}
	}
}

func TestValuesOfRealTransformsMatchComplexOnesAndGonum(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRealPeers[float32, complex64], testRealPeers[float64, complex128])
}

func testRealPeers[F part, C element](t *testing.T) {
	const gonumError = 1e-11 // it is less accurate than dlfft promises to be
	random := newRandom(t)
	for _, w := range everyWidth() {
		h, half := otherSide(w+1), w/2+1
		p, x := planes(h, w), randomParts[F](random, h*w)
		var rows []complex128
		for row := range slices.Chunk(x, w) {
			wide := make([]float64, w)
			for i, v := range row {
				wide[i] = float64(v)
			}
			rows = append(rows, fourier.NewFFT(w).Coefficients(nil, wide)...)
		}
		gonum := reference.Separable(rows, []int{h, half}, []int{0}, func(column []complex128) []complex128 {
			return fourier.NewCmplxFFT(h).Coefficients(nil, column)
		})
		for _, level := range testedLevels() {
			whole, got, back := narrowed[C](joinParts(x, 1)), make([]C, h*half), make([]F, h*w)
			must(t, newPlan[C](t, p.shape, nil, fft.WithSIMD(level)).Forward(whole, whole))
			plan := newRealPlan[F, C](t, p.shape, nil, fft.WithSIMD(level))
			must(t, plan.Forward(got, x))
			must(t, plan.Inverse(back, narrowed[C](gonum)))
			cut, bound := widened(gather(whole, denseLayout(p.shape).positions([]int{h, half}))), promisedError[C](p)
			if miss := reference.RelativeError(got, cut, 1); miss > 2*bound {
				t.Errorf("%v, %v: differs from the complex transform by %.3g", p, level, miss)
			}
			miss := max(reference.RelativeError(got, gonum, 1), reference.RelativeError(joinParts(back, 1), joinParts(x, 1), 1))
			if miss > bound+gonumError {
				t.Errorf("%v, %v: differs from gonum by %.3g", p, level, miss)
			}
		}
	}
}

func narrowed[C element](x []complex128) []C {
	narrow := make([]C, len(x))
	for i, v := range x {
		narrow[i] = C(v)
	}
	return narrow
}

func TestValuesOfLargeRealTransforms(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testLargeReal[float32, complex64], testLargeReal[float64, complex128])
}

func testLargeReal[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, p := range sized(
		[]problem{line(1024)},
		line(1<<15), line(2*1009), line(4099), line(19683), planes(3, 8192), planes(8192, 6), planes(2048, 34),
		planes(18, 1366), planes(81, 375), volume(19, 12, 50), along(0, 1000, 17),
	) {
		for _, o := range realOperations[F, C](t, batch{1, p}, fft.NormBackward) {
			o.checkDense(t, random)
		}
	}
}

// The reference is slow at these lengths, so one spectrum serves both precisions and directions.
func TestVeryLongRealLines(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, n := range sized([]int{2 * 257}, 1<<17, 2*65537, 100003) {
		p, x := line(n), joinParts(randomParts[float32](random, n), 1)
		spectrum := reference.ForwardReal(x, p.shape, p.axes)
		checkRealLine[float32, complex64](t, x, spectrum)
		checkRealLine[float64, complex128](t, x, spectrum)
	}
}

func checkRealLine[F part, C element](t *testing.T, x, spectrum []complex128) {
	t.Helper()
	for _, level := range testedLevels() {
		plan := newRealPlan[F, C](t, []int{len(x)}, nil, fft.WithSIMD(level))
		reals, got, back := make([]F, len(x)), make([]C, len(spectrum)), make([]F, len(x))
		for i, v := range x {
			reals[i] = F(real(v))
		}
		must(t, plan.Forward(got, reals))
		must(t, plan.Inverse(back, narrowed[C](spectrum)))
		forward, inverse := reference.RelativeError(got, spectrum, 1), reference.RelativeError(joinParts(back, 1), x, 1)
		if max(forward, inverse) > promisedError[C](line(len(x))) {
			t.Errorf("%d × %T, %v: errors %.3g forward and %.3g back", len(x), F(0), level, forward, inverse)
		}
	}
}

func TestValuesOfRealViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRealViews[float32, complex64], testRealViews[float64, complex128])
}

func testRealViews[F part, C element](t *testing.T) {
	random := newRandom(t)
	columns := problem{[]int{18, 13}, []int{1, 0}}
	for _, p := range sized([]problem{planes(5, 6)}, planes(8, 8), planes(20, 19), planes(33, 64), columns, along(1, 9, 30), along(1, 2, 81)) {
		for _, o := range realOperations[F, C](t, batch{3, p}, fft.NormBackward) {
			for i, at := range o.commonPlacements() {
				o.check(t, random, at, shiftedBuffers[F](i))
			}
		}
	}
	for i := range repeats(8, 150) {
		for _, o := range realOperations[F, C](t, batch{1, randomProblem(random, 200+i*i/8)}, norms[i%len(norms)]) {
			o.check(t, random, o.randomPlacement(random), shiftedBuffers[F](i))
		}
	}
}

// Such lines are too long for one call of the kernels that take channels apart and put them together.
func TestLongInterleavedRealChannels(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for _, channels := range sized([]int{2}, 3) {
		for _, o := range realOperations[float32, complex64](t, batch{1, along(0, 20000, channels)}, fft.NormBackward) {
			o.check(t, random, o.apart(), shiftedBuffers[float32](0))
		}
	}
}

func TestValuesOfRealTransformsAgainstGuardPages(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRealGuarded[float32, complex64], testRealGuarded[float64, complex128])
}

func testRealGuarded[F part, C element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	for w := 1; w <= repeats(4, 36); w++ {
		for _, p := range []problem{line(w * w), planes(otherSide(w), w), randomProblem(random, 50*w)} {
			for _, o := range realOperations[F, C](t, batch{1, p}, fft.NormBackward) {
				o.checkGuarded(t, random, o.apart())
				o.checkGuarded(t, random, o.randomPlacement(random))
			}
		}
		for _, o := range realOperations[F, C](t, batch{1, planes(otherSide(w+1), w)}, fft.NormBackward) {
			o.checkGuardedRows(t, random)
		}
	}
}

func TestValuesOfRealPlansInPlace(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRealPlanInPlace[float32, complex64], testRealPlanInPlace[float64, complex128])
}

func testRealPlanInPlace[F part, C element](t *testing.T) {
	random := newRandom(t)
	for _, p := range sized(
		[]problem{line(1), planes(3, 2), planes(4, 7)},
		line(2), line(3), line(64), planes(5, 1), planes(37, 30), planes(2, 64, 65), along(1, 6, 10), volume(3, 4, 5),
	) {
		b := batch{3, p}
		both := realOperations[F, C](t, b, fft.NormOrtho)
		for _, level := range testedLevels() {
			plan := newRealPlan[F, C](t, p.shape, p.axes, fft.WithSIMD(level), fft.WithNorm(fft.NormOrtho))
			calls := []func(buffer []F) ([]F, error){
				func(buffer []F) ([]F, error) {
					spectrum, err := plan.ForwardInPlace(buffer)
					return recast[F](spectrum), err
				},
				func(buffer []F) ([]F, error) { return plan.InverseInPlace(recast[C](buffer)) },
			}
			for i, o := range both {
				at, x := o.inPlaceAt(denseLayout(o.wider().shape)), randomParts[F](random, o.src.size())
				buffer := notNumbers[F](b.items * 2 * count(plan.SpectrumShape()))
				scatter(buffer, o.src.places(at.src), x)
				result, err := calls[i](buffer)
				must(t, err)
				got, want := joinParts(gather(result, o.dst.places(at.dst)), o.dst.parts), o.want(joinParts(x, o.src.parts))
				if miss := reference.RelativeError(got, want, o.divisor); miss > o.bound || &result[0] != &buffer[0] {
					t.Errorf("%v, %v: error %.3g, or the result is elsewhere", o, level, miss)
				}
			}
		}
	}
}

func TestRealRoundTripInPlaceThroughViews(t *testing.T) {
	const h = 4
	for _, w := range []int{1, 2, 3, 5, 8, 9} {
		pitch := 2 * (w/2 + 1)
		data := randomParts[float64](newRandom(t), h*pitch)
		places := layout{strides: []int{pitch, 1}}.positions([]int{h, w})
		want := joinParts(gather(data, places), 1)
		derived := func(view *dlpack.Tensor, err error) *dlpack.Tensor {
			must(t, err)
			t.Cleanup(func() { must(t, view.Close()) })
			return view
		}
		padded := dense(t, data, h, pitch)
		spectrum := derived(padded.AsComplex())
		must(t, fft.ForwardReal(spectrum, derived(padded.Slice(1, 0, w, 1)), nil))
		must(t, fft.InverseReal(derived(derived(spectrum.AsReal()).Slice(1, 0, w, 1)), spectrum, nil))
		if miss := reference.RelativeError(joinParts(gather(data, places), 1), want, 1); miss > 2*promisedError[complex128](planes(h, w)) {
			t.Errorf("width %d: error %.3g", w, miss)
		}
	}
}

func TestBatchAxesNeverEnterTheScaleOfARealTransform(t *testing.T) {
	for norm, want := range map[fft.Norm]complex64{fft.NormBackward: 16, fft.NormOrtho: 4, fft.NormForward: 1, fft.NormNone: 16} {
		got, plane := make([]complex64, 5*4*3), make([]complex64, 4*3)
		plane[0] = want
		must(t, fft.ForwardReal(dense(t, got, 5, 4, 3), dense(t, slices.Repeat([]float32{1}, 80), 5, 4, 4), []int{-2, -1}, fft.WithNorm(norm)))
		if !slices.Equal(got, slices.Repeat(plane, 5)) {
			t.Errorf("%v: want %v then zeros in each plane, got %v", norm, want, got)
		}
	}
}

func TestTheLastListedAxisIsHalved(t *testing.T) {
	for _, c := range []struct{ axes, want []int }{
		{nil, []int{4, 6, 5}}, {[]int{2, 0}, []int{3, 6, 9}}, {[]int{0, -2}, []int{4, 4, 9}},
	} {
		plan := newRealPlan[float32, complex64](t, []int{4, 6, 9}, c.axes)
		plan.SpectrumShape()[0] = 99
		if got := plan.SpectrumShape(); !slices.Equal(got, c.want) {
			t.Errorf("axes %v: the spectrum has shape %v, want %v", c.axes, got, c.want)
		}
	}
}

func TestExplainTellsRealAndCenteredCallsApart(t *testing.T) {
	data := slices.Repeat([]float32{1}, 64)
	reals, half, whole := dense(t, data, 8, 8), dense(t, make([]complex64, 40), 8, 5), dense(t, make([]complex64, 64), 8, 8)
	recipes := map[string]bool{}
	for _, c := range []struct {
		dst, src *dlpack.Tensor
		option   fft.Option
	}{{dst: half, src: reals}, {dst: reals, src: half}, {dst: whole, src: whole}, {whole, whole, fft.WithCentered()}} {
		recipe, err := fft.Explain(c.dst, c.src, nil, c.option)
		if err != nil || recipes[recipe] || data[0] != 1 {
			t.Errorf("%v from %v: error %v, element 0 is %v, and the recipe, which must be new, is %q", c.dst, c.src, err, data[0], recipe)
		}
		recipes[recipe] = true
	}
}
