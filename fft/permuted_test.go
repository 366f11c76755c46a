package fft_test

import (
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

// permutedLayout is dense, with its axes in a random order, and some of them reversed.
func permutedLayout(random *rand.Rand, shape []int) layout {
	strides, size := make([]int, len(shape)), 1
	for _, axis := range random.Perm(len(shape)) {
		strides[axis] = size
		if random.IntN(4) == 0 {
			strides[axis] = -size
		}
		size *= shape[axis]
	}
	return spanning(shape, strides...)
}

// randomLinesWithChannels has enough items for several tiles of lines side by side, and a ragged last one.
func randomLinesWithChannels(random *rand.Rand) batch {
	lengths := []int{3, 8, 15, 20, 37, 45}
	p := along(1, 1+random.IntN(3), lengths[random.IntN(len(lengths))], 1+random.IntN(repeats(3, 20)))
	if random.IntN(3) == 0 {
		p.axes = []int{0, 1} // odd lines then go in twos
	}
	return batch{16 + random.IntN(repeats(20, 120)), p}
}

func TestPermutedRealLinesAreRightAndAllRoundAlike(t *testing.T) {
	t.Parallel()
	bothPrecisions(t, testPermutedLines[float32, complex64], testPermutedLines[float64, complex128])
}

func testPermutedLines[F part, C element](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	random := newRandom(t)
	for range repeats(4, 16) {
		b := randomLinesWithChannels(random)
		for _, o := range append(realOperations[F, C](t, b, fft.NormOrtho), trigOperation[F, C](t, randomTrigCase(random, b))) {
			at := placement{dst: permutedLayout(random, o.dst.shape), src: permutedLayout(random, o.src.shape), workers: 2}
			o.checkGuarded(t, random, at)
			o.checkItemsRoundAlike(t, random, at)
		}
	}
}

// Some of these counts leave one line for the last tile.
func TestRealLinesWithGapsAllRoundAlike(t *testing.T) {
	t.Parallel()
	random := newRandom(t)
	for items := 17; items < repeats(100, 600); items += 8 {
		for _, o := range realOperations[float32, complex64](t, batch{items, line(64)}, fft.NormOrtho) {
			at := o.apart()
			at.dst = spanning(o.dst.shape, 2*o.dst.shape[1], 2)
			o.checkItemsRoundAlike(t, random, at)
		}
	}
}

// checkItemsRoundAlike transforms a batch of equal items from a dense source.
func (o operation[F]) checkItemsRoundAlike(t *testing.T, random *rand.Rand, at placement) {
	t.Helper()
	items := o.src.shape[0]
	to := o.dst.places(at.dst)
	dst, src := make([]F, slices.Max(to)+1), make([]F, o.src.size())
	scatter(src, o.src.places(at.src), slices.Repeat(randomParts[F](random, len(src)/items), items))
	for _, level := range testedLevels() {
		if err := o.onTensors(fft.WithSIMD(level))(tensorOver(t, dst, o.dst, at.dst), tensorOver(t, src, o.src, at.src)); err != nil {
			t.Fatalf("%v, %+v, %v: %v", o, at, level, err)
		}
		got := gather(dst, to)
		if !sameBits(got, slices.Repeat(got[:len(got)/items], items)) {
			t.Errorf("%v, %+v, %v: the items differ", o, at, level)
		}
	}
}
