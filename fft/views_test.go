package fft_test

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/internal/guard"
	"github.com/dlfft/dlfft/internal/reference"
)

// layout places a shape's elements in a buffer.
type layout struct {
	offset  int
	strides []int
}

// spanning returns the layout with these strides whose lowest element is at 0.
func spanning(shape []int, strides ...int) layout {
	l := layout{strides: strides}
	for i, stride := range strides {
		l.offset -= min(0, stride*(shape[i]-1))
	}
	return l
}

// positions lists the elements' places in row-major order.
func (l layout) positions(shape []int) []int {
	places := []int{l.offset}
	for axis, n := range shape {
		next := make([]int, 0, len(places)*n)
		for _, place := range places {
			for i := range n {
				next = append(next, place+i*l.strides[axis])
			}
		}
		places = next
	}
	return places
}

func gather[T any](buffer []T, positions []int) []T {
	x := make([]T, len(positions))
	for i, place := range positions {
		x[i] = buffer[place]
	}
	return x
}

func scatter[T any](buffer []T, positions []int, x []T) {
	for i, place := range positions {
		buffer[place] = x[i]
	}
}

// viewCase is a transform between two views, each in a buffer that it spans.
type viewCase struct {
	problem
	dst, src layout
	inPlace  bool // dst is ignored
	norm     fft.Norm
	workers  int
}

func (c viewCase) String() string {
	if c.inPlace {
		return fmt.Sprintf("%v, in place at %v, %v, %d workers", c.problem, c.src, c.norm, c.workers)
	}
	return fmt.Sprintf("%v, from %v to %v, %v, %d workers", c.problem, c.src, c.dst, c.norm, c.workers)
}

// checkViews checks the result, and that the source and all gaps keep their values.
func checkViews[T element](t *testing.T, random *rand.Rand, c viewCase, allocate func(n int) []T) {
	t.Helper()
	from := c.src.positions(c.shape)
	srcBuffer := allocate(slices.Max(from) + 1)
	to, dstBuffer := from, srcBuffer
	src := strided(t, srcBuffer, c.src.offset, c.shape, c.src.strides)
	dst := src
	if !c.inPlace {
		to = c.dst.positions(c.shape)
		dstBuffer = allocate(slices.Max(to) + 1)
		dst = strided(t, dstBuffer, c.dst.offset, c.shape, c.dst.strides)
	}
	srcBefore, dstBefore := randomData[T](random, len(srcBuffer)), randomData[T](random, len(dstBuffer))
	if c.inPlace {
		dstBefore = srcBefore
	}
	spectrum := sampleOf(c.problem, gather(srcBefore, from)).spectrum

	for _, dir := range directions {
		if dir.inverse {
			conjugate(srcBefore)
		}
		for _, level := range testedLevels() {
			copy(dstBuffer, dstBefore)
			copy(srcBuffer, srcBefore)
			if err := dir.transform(dst, src, c.axes, fft.WithSIMD(level), fft.WithNorm(c.norm), fft.WithWorkers(c.workers)); err != nil {
				t.Fatalf("%v, %v, %v: %v", c, level, dir, err)
			}
			got := gather(dstBuffer, to)
			if dir.inverse {
				conjugate(got)
			}
			if miss := reference.RelativeError(got, spectrum, dir.divisor(c.norm, c.points())); miss > promisedError[T](c.problem) {
				t.Errorf("%v, %v, %v: error %.3g", c, level, dir, miss)
			}
			scatter(dstBuffer, to, gather(dstBefore, to))
			if !sameBits(dstBuffer, dstBefore) || !sameBits(srcBuffer, srcBefore) {
				t.Errorf("%v, %v, %v: memory outside the destination changed", c, level, dir)
			}
		}
	}
}

// commonViews pairs the layouts that users bring, for a batch of b planes of h×w.
func commonViews(b, h, w int) []viewCase {
	p := planes(b, h, w)
	rowMajor := spanning(p.shape, h*w, w, 1)
	var cases []viewCase
	for _, l := range []layout{
		rowMajor,
		spanning(p.shape, 2*h*w, w, 1),     // every second plane
		spanning(p.shape, h*(w+3), w+3, 1), // padded rows
		spanning(p.shape, h*w, 1, h),       // transposed planes
		spanning(p.shape, 1, b, b*h),       // Fortran order
		spanning(p.shape, h*w, -w, 1),      // bottom-up rows
		spanning(p.shape, -h*w, -w, -1),    // every axis reversed
		spanning(p.shape, 1, b*w, b),       // channels last
		spanning(p.shape, 2*h*w, 2*w, 2),   // one channel of two
	} {
		cases = append(cases,
			viewCase{problem: p, src: l, inPlace: true, workers: 1},
			viewCase{problem: p, src: l, dst: rowMajor, workers: 1},
			viewCase{problem: p, src: rowMajor, dst: l, workers: 1},
		)
	}
	for _, l := range []layout{
		spanning(p.shape, 0, w, 1), // one plane, broadcast
		spanning(p.shape, h, 1, 0), // one column, broadcast
		spanning(p.shape, w, 0, 1), // one row, broadcast
		spanning(p.shape, 1, 2, 1), // sliding windows
	} {
		cases = append(cases, viewCase{problem: p, src: l, dst: rowMajor, workers: 1})
	}
	return cases
}

func TestValuesOfCommonViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testCommonViews[complex64], testCommonViews[complex128])
}

func testCommonViews[T element](t *testing.T) {
	random := newRandom(t)
	for _, s := range sized([][3]int{{3, 8, 8}, {2, 20, 19}}, [3]int{9, 16, 16}, [3]int{3, 64, 64}, [3]int{2, 67, 90}, [3]int{2, 160, 256}) {
		for i, c := range commonViews(s[0], s[1], s[2]) {
			c.workers = 1 + i%4
			checkViews(t, random, c, func(n int) []T { return misaligned[T](n, i) })
		}
	}
}

func TestValuesOfLargeViews(t *testing.T) {
	t.Parallel()
	const h, w = 2048, 520
	random, plane := newRandom(t), planes(h, w)
	var cases []viewCase
	for _, long := range sized([]problem{line(1 << 14)}, line(1<<17), line(46349)) {
		cases = append(cases,
			viewCase{problem: long, src: spanning(long.shape, -3), inPlace: true, workers: 2},
			viewCase{problem: long, src: spanning(long.shape, 2), dst: spanning(long.shape, -1), workers: 2},
		)
	}
	for _, c := range sized(cases,
		viewCase{problem: plane, src: spanning(plane.shape, -w-5, 1), inPlace: true, workers: 3},
		viewCase{problem: plane, src: spanning(plane.shape, w, 1), dst: spanning(plane.shape, w+1, 1), workers: 2},
		viewCase{problem: plane, src: spanning(plane.shape, w, 1), dst: spanning(plane.shape, 1, h), workers: 2},
	) {
		checkViews(t, random, c, func(n int) []complex64 { return misaligned[complex64](n, 1) })
	}
}

func randomProblem(random *rand.Rand, maxElements int) problem {
	var p problem
	for range 1 + random.IntN(7) {
		longest := min(maxElements/count(p.shape), []int{3, 9, 20, 70, 300}[random.IntN(5)])
		p.shape = append(p.shape, 1+random.IntN(longest))
	}
	random.Shuffle(len(p.shape), func(i, j int) { p.shape[i], p.shape[j] = p.shape[j], p.shape[i] })
	p.axes = random.Perm(len(p.shape))[:1+random.IntN(len(p.shape))]
	return p
}

// randomLayout permutes, pads, spreads and reverses axes, and broadcasts them if allowed.
func randomLayout(random *rand.Rand, shape []int, broadcast bool) layout {
	order := random.Perm(len(shape))
	if random.IntN(2) == 0 {
		slices.Sort(order)
	}
	strides, step := make([]int, len(shape)), 1
	for _, axis := range slices.Backward(order) {
		sign := 1
		switch random.IntN(10) {
		case 0:
			step *= 2
		case 1:
			step += 1 + random.IntN(3)
		case 2:
			sign = -1
		case 3:
			if broadcast {
				sign = 0
			}
		}
		strides[axis] = sign * step
		step *= shape[axis]
	}
	return spanning(shape, strides...)
}

func randomViews(random *rand.Rand, maxElements int) viewCase {
	c := viewCase{
		problem: randomProblem(random, maxElements), inPlace: random.IntN(2) == 0,
		norm: norms[random.IntN(len(norms))], workers: 1 + random.IntN(4),
	}
	c.src, c.dst = randomLayout(random, c.shape, !c.inPlace), randomLayout(random, c.shape, false)
	return c
}

func TestValuesOfRandomViews(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testRandomViews[complex64], testRandomViews[complex128])
}

func testRandomViews[T element](t *testing.T) {
	random := newRandom(t)
	for i := range repeats(60, 800) {
		c := randomViews(random, 600+i*i/25)
		checkViews(t, random, c, func(n int) []T { return misaligned[T](n, random.IntN(16)) })
	}
}

func TestValuesAgainstGuardPages(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testGuardPages[complex64], testGuardPages[complex128])
}

func testGuardPages[T element](t *testing.T) {
	// With one worker, a fault then comes back as an error that names its case.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	cases := commonViews(3, 5, 7)
	for _, n := range sized([]int{1, 2, 3, 15, 17, 36, 131}, 4, 5, 6, 7, 8, 9, 16, 30, 64, 100, 255, 256, 1001, 4096, 15015, 20011, 59049) {
		p := line(n)
		cases = append(cases, viewCase{problem: p, src: spanning(p.shape, 1), inPlace: true, workers: 1})
	}
	for range repeats(15, 300) {
		c := randomViews(random, repeats(400, 4000))
		c.workers = 1
		cases = append(cases, c)
	}
	for _, c := range cases {
		for _, side := range []guard.Side{guard.Start, guard.End} {
			checkViews(t, random, c, func(n int) []T { return guard.Slice[T](t, n, side) })
		}
	}
}

func TestValuesWithGuardPagesBetweenRows(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testGuardedRows[complex64], testGuardedRows[complex128])
}

func testGuardedRows[T element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	problems := sized([]problem{planes(8, 8), planes(37, 3), planes(6, 37), planes(20, 45)}, planes(64, 64), planes(300, 301), planes(2048, 515))
	for w := 1; w <= repeats(9, 130); w++ {
		problems = append(problems, planes(otherSide(w), w))
	}
	for _, p := range problems {
		h, w := p.shape[0], p.shape[1]
		s := outerSample[T](random, h, w)
		for _, side := range []guard.Side{guard.Start, guard.End} {
			buffer, pitch := guard.Rows[T](t, h, w, side)
			l := spanning(p.shape, pitch, 1)
			tensor, positions := strided(t, buffer, 0, p.shape, l.strides), l.positions(p.shape)
			for _, level := range testedLevels() {
				scatter(buffer, positions, s.input)
				if err := fft.Forward2D(tensor, fft.WithSIMD(level), fft.WithWorkers(1)); err != nil {
					t.Fatalf("%v, %v: %v", p, level, err)
				}
				if miss := reference.RelativeError(gather(buffer, positions), s.spectrum, 1); miss > promisedError[T](p) {
					t.Errorf("%v, %v: error %.3g", p, level, miss)
				}
			}
		}
	}
}
