package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/reference"
)

// batch is some items of one problem.
type batch struct {
	items int
	problem
}

// batches run from one worker's job to those that are shared out by item and within an item.
func batches() []batch {
	return sized(
		[]batch{
			{19, planes(8, 8)}, {11, planes(7, 3)}, {9, line(5)}, {9, line(37)}, {3, planes(34, 19)},
			{3, line(1024)}, {2, volume(4, 6, 9)}, {3, planes(256, 256)},
		},
		batch{1027, planes(8, 8)}, batch{67, planes(30, 30)}, batch{5, planes(64, 64)}, batch{3, planes(257, 257)},
		batch{3, planes(512, 520)}, batch{1, planes(2048, 515)}, batch{2, line(1 << 17)}, batch{2, line(65537)},
		batch{2, along(0, 500, 301)}, batch{2, volume(48, 50, 52)},
	)
}

// asTensor adds the batch as a leading axis.
func (b batch) asTensor() problem {
	p := problem{shape: append([]int{b.items}, b.shape...)}
	for _, axis := range b.axes {
		p.axes = append(p.axes, axis+1)
	}
	return p
}

// inPlaceCalls returns the two ways to transform a batch forward in place.
func inPlaceCalls[T element](t *testing.T, b batch, opts ...fft.Option) map[string]func(data []T) {
	plan, p := newPlan[T](t, b.shape, b.axes, opts...), b.asTensor()
	return map[string]func([]T){
		"plan": func(data []T) { must(t, plan.Forward(data, data)) },
		"tensor": func(data []T) {
			tensor := dense(t, data, p.shape...)
			must(t, fft.Forward(tensor, tensor, p.axes, opts...))
		},
	}
}

func TestValuesDoNotDependOnWorkersOrAlignment(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testSameBits[complex64], testSameBits[complex128])
}

func testSameBits[T element](t *testing.T) {
	random := newRandom(t)
	type variant struct{ workers, shift int }
	for _, b := range batches() {
		x := randomData[T](random, b.items*count(b.shape))
		for _, level := range testedLevels() {
			first := map[string][]T{}
			for _, v := range sized([]variant{{1, 0}, {2, 1}}, variant{3, 4}, variant{math.MaxInt, 6}) {
				for name, call := range inPlaceCalls[T](t, b, fft.WithSIMD(level), fft.WithWorkers(v.workers), fft.WithNorm(fft.NormOrtho)) {
					data := misaligned[T](len(x), v.shift)
					copy(data, x)
					call(data)
					if first[name] == nil {
						first[name] = data
					} else if !sameBits(data, first[name]) {
						t.Errorf("%s of %d × %v, %v: the bits change with %+v", name, b.items, b.problem, level, v)
					}
				}
			}
		}
	}
}

func TestValuesDoNotDependOnPlaceInBatchOrOnNaNsNearby(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testItemsAreIndependent[complex64], testItemsAreIndependent[complex128])
}

func testItemsAreIndependent[T element](t *testing.T) {
	random := newRandom(t)
	for _, b := range batches() {
		if b.items == 1 {
			continue
		}
		n := count(b.shape)
		item := randomData[T](random, n)
		for _, level := range testedLevels() {
			for name, call := range inPlaceCalls[T](t, b, fft.WithSIMD(level), fft.WithWorkers(3)) {
				var first []T
				for parity := range 2 {
					data := slices.Repeat(item, b.items)
					for i := 1 - parity; i < b.items; i += 2 {
						data[i*n], data[i*n+n-1] = T(cmplx.NaN()), T(cmplx.NaN())
					}
					call(data)
					if first == nil {
						first = data[:n]
					}
					for i := parity; i < b.items; i += 2 {
						got := data[i*n:][:n]
						if !sameBits(got, first) || slices.ContainsFunc(widened(got), cmplx.IsNaN) {
							t.Errorf("%s of %d × %v, %v: item %d differs or holds a NaN", name, b.items, b.problem, level, i)
							break
						}
					}
				}
			}
		}
	}
}

func TestValuesOfPlansOverAnyNumberOfItems(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testPlanItems[complex64], testPlanItems[complex128])
}

func testPlanItems[T element](t *testing.T) {
	random := newRandom(t)
	for _, p := range sized([]problem{line(1), line(6), line(64), planes(8, 8), planes(2, 5, 17), along(0, 12, 3)}, planes(96, 100), line(4099)) {
		n := count(p.shape)
		s := randomSample[T](random, batch{19, p}.asTensor())
		for _, level := range testedLevels() {
			plan := newPlan[T](t, p.shape, p.axes, fft.WithSIMD(level))
			var firstItem []T
			for _, items := range []int{1, 2, 8, 19} {
				src, dst := slices.Clone(s.input[:items*n]), filled[T](items*n+1, 7)
				must(t, plan.Forward(dst[:items*n], src))
				if miss := reference.RelativeError(dst, s.spectrum[:items*n], 1); miss > promisedError[T](p) {
					t.Errorf("%d × %v, %v: error %.3g", items, p, level, miss)
				}
				if dst[items*n] != 7 || !sameBits(src, s.input[:items*n]) {
					t.Errorf("%d × %v, %v: memory outside the destination changed", items, p, level)
				}
				if firstItem == nil {
					firstItem = dst[:n]
				} else if !sameBits(dst[:n], firstItem) {
					t.Errorf("%d × %v, %v: the first item's bits depend on the number of items", items, p, level)
				}
			}
		}
	}
}

func TestManyGoroutinesShareOnePlan(t *testing.T) {
	random := newRandom(t)
	for _, p := range []problem{planes(8, 8), planes(37, 20), planes(256, 256)} {
		plan := newPlan[complex64](t, p.shape, p.axes, fft.WithWorkers(3))
		var group sync.WaitGroup
		inputs, wants := make([][]complex64, 4), make([][]complex64, 4)
		for i := range inputs {
			inputs[i], wants[i] = randomData[complex64](random, count(p.shape)), make([]complex64, count(p.shape))
			must(t, plan.Forward(wants[i], inputs[i]))
		}
		for i, x := range inputs {
			group.Go(func() {
				got := make([]complex64, len(x))
				for range repeats(3, 100) {
					if err := plan.Forward(got, x); err != nil || !sameBits(got, wants[i]) {
						t.Errorf("%v: a shared plan gave another result, with error %v", p, err)
						return
					}
				}
			})
		}
		group.Wait()
	}
}

// A kernel that read a gap and wrote it back would undo a neighbour's work.
func TestGoroutinesTransformChannelsOfOneImageAtOnce(t *testing.T) {
	const h, w, channels = 24, 30, 3
	image := randomData[complex64](newRandom(t), h*w*channels)
	transform := func(data []complex64, channel int) func() {
		tensor := strided(t, data, channel, []int{h, w}, []int{w * channels, channels})
		return func() {
			for range repeats(10, 500) {
				if err := fft.Forward2D(tensor, fft.WithNorm(fft.NormOrtho)); err != nil {
					t.Error(err)
				}
			}
		}
	}
	want := slices.Clone(image)
	for channel := range channels {
		transform(want, channel)()
	}
	var group sync.WaitGroup
	for channel := range channels {
		group.Go(transform(image, channel))
	}
	group.Wait()
	if !sameBits(image, want) {
		t.Error("the channels disturbed each other")
	}
}

func TestBatchAxesNeverEnterTheScale(t *testing.T) {
	for _, c := range []struct {
		norm             fft.Norm
		forward, inverse complex64
	}{
		{fft.NormBackward, 16, 1}, {fft.NormOrtho, 4, 4}, {fft.NormForward, 1, 16}, {fft.NormNone, 16, 16},
	} {
		norm := fft.WithNorm(c.norm)
		plan := newPlan[complex64](t, []int{5, 4, 4}, []int{-1, -2}, norm)
		for _, call := range []struct {
			name string
			run  func(x []complex64) error
			want complex64
		}{
			{"Forward2D", func(x []complex64) error { return fft.Forward2D(dense(t, x, 5, 4, 4), norm) }, c.forward},
			{"Inverse2D", func(x []complex64) error { return fft.Inverse2D(dense(t, x, 5, 4, 4), norm) }, c.inverse},
			{"Plan.Forward", func(x []complex64) error { return plan.Forward(x, x) }, c.forward},
			{"Plan.Inverse", func(x []complex64) error { return plan.Inverse(x, x) }, c.inverse},
		} {
			data, plane := filled[complex64](80, 1), make([]complex64, 16)
			plane[0] = call.want
			must(t, call.run(data))
			if !slices.Equal(data, slices.Repeat(plane, 5)) {
				t.Errorf("%s, %v: want %v then zeros in each plane, got %v", call.name, c.norm, call.want, data)
			}
		}
	}
}

func TestSpellingsOfTheSameAxesGiveTheSameBits(t *testing.T) {
	x := randomData[complex128](newRandom(t), 3*4*5)
	src := dense(t, x, 3, 4, 5)
	want := make([]complex128, len(x))
	must(t, fft.Forward(dense(t, want, 3, 4, 5), src, nil))
	for _, axes := range [][]int{{0, 1, 2}, {2, 0, 1}, {-1, -2, -3}} {
		got := make([]complex128, len(x))
		must(t, fft.Forward(dense(t, got, 3, 4, 5), src, axes))
		if !sameBits(got, want) {
			t.Errorf("axes %v differ from nil", axes)
		}
	}
}

func TestRank64(t *testing.T) {
	p := problem{slices.Repeat([]int{1}, 64), []int{0, 9, 27, 45, 62, 63}}
	for axis := 0; axis < 64; axis += 9 {
		p.shape[axis] = 2
	}
	checkEveryLevel(t, randomSample[complex64](newRandom(t), p))

	data := filled[complex64](count(p.shape), 1)
	must(t, newPlan[complex64](t, p.shape, nil).Forward(data, data))
	if data[0] != 256 {
		t.Errorf("the sum over all axes is %v, want 256", data[0])
	}
}

func TestFFTTakesNamedTypesAndKeepsItsInput(t *testing.T) {
	type phasor complex64
	x := []phasor{1, 2, 3, 4}
	spectrum, err := fft.FFT(x)
	must(t, err)
	back, err := fft.IFFT(spectrum)
	must(t, err)
	if !slices.Equal(spectrum, []phasor{10, -2 + 2i, -2, -2 - 2i}) || !slices.Equal(back, x) || x[0] != 1 {
		t.Errorf("x = %v, spectrum = %v, back = %v", x, spectrum, back)
	}
}

func TestExplainDescribesTheCallAndRunsNothing(t *testing.T) {
	recipes := map[string]bool{}
	for _, n := range []int{16, 60, 257} {
		for _, level := range testedLevels() {
			data := filled[complex64](n*n, 1)
			tensor := dense(t, data, n, n)
			recipe, err := fft.Explain(tensor, tensor, nil, fft.WithSIMD(level))
			must(t, err)
			if recipe == "" || recipes[recipe] || data[0] != 1 {
				t.Errorf("%d×%d, %v: element 0 is %v, and the recipe, which must be new, is %q", n, n, level, data[0], recipe)
			}
			recipes[recipe] = true
		}
	}
}
