package fft_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/dlfft/dlfft/fft"
)

// withEmptyCache also puts the limit back when the test ends.
func withEmptyCache(t *testing.T) {
	limit := fft.InspectCache().Limit
	t.Cleanup(func() { must(t, fft.SetCacheLimit(limit)) })
	fft.ClearCache()
}

func TestCacheCountsHitsAndMissesUntilCleared(t *testing.T) {
	withEmptyCache(t)
	empty := fft.InspectCache()
	for _, n := range []int{500, 600, 500, 500, 600} {
		_, err := fft.FFT(make([]complex64, n))
		must(t, err)
	}
	if got := fft.InspectCache(); got.Plans != 2 || got.Hits != 3 || got.Misses != 2 || got.Bytes <= 0 || got.ScratchBytes <= 0 {
		t.Errorf("got %+v, want 2 plans with their bytes and scratch, 3 hits and 2 misses", got)
	}
	if fft.ClearCache(); fft.InspectCache() != (fft.CacheInfo{Limit: empty.Limit}) {
		t.Errorf("after clearing: %+v", fft.InspectCache())
	}
}

func TestLoweringTheCacheLimitDropsThePlanUsedLongestAgo(t *testing.T) {
	withEmptyCache(t)
	warm := func(n int) (hit bool) {
		before := fft.InspectCache().Hits
		must(t, fft.WarmCache[complex64]([]int{n}, nil))
		return fft.InspectCache().Hits > before
	}
	for _, n := range []int{100, 200, 300, 100} {
		warm(n)
	}
	limit := fft.InspectCache().Bytes - 1
	must(t, fft.SetCacheLimit(limit))
	checkError(t, "negative limit", fft.SetCacheLimit(-1), fft.ErrOption, "-1")
	if got := fft.InspectCache(); got.Plans != 2 || got.Limit != limit || !warm(100) || !warm(300) || warm(200) {
		t.Errorf("%+v: want just the plans for 100 and 300", got)
	}
	if got := fft.InspectCache(); got.Bytes > limit {
		t.Errorf("%+v is over its limit", got)
	}
}

func TestTransformsWorkWithACacheLimitOfZero(t *testing.T) {
	withEmptyCache(t)
	must(t, fft.SetCacheLimit(0))
	data := filled[complex64](500, 1)
	tensor := dense(t, data)
	must(t, fft.Forward(tensor, tensor, nil))
	if got := fft.InspectCache(); data[0] != 500 || got.Plans != 0 || got.Bytes != 0 || got.ScratchBytes == 0 {
		t.Errorf("got a sum of %v, and %+v; want 500, no plans, and scratch kept", data[0], got)
	}
}

func TestWarmCacheMakesTheFollowingCallsHits(t *testing.T) {
	withEmptyCache(t)
	t.Run("single", testWarmCache[float32, complex64])
	t.Run("double", testWarmCache[float64, complex128])
}

func testWarmCache[F float32 | float64, C element](t *testing.T) {
	random := newRandom(t)
	for range repeats(5, 100) {
		p := randomProblem(random, 500)
		halfShape, halved := slices.Clone(p.shape), p.axes[len(p.axes)-1]
		halfShape[halved] = p.shape[halved]/2 + 1
		x, y := dense(t, make([]C, count(p.shape)), p.shape...), dense(t, make([]C, count(p.shape)), p.shape...)
		reals, half := dense(t, make([]F, count(p.shape)), p.shape...), dense(t, make([]C, count(halfShape)), halfShape...)

		fft.ClearCache()
		must(t, fft.WarmCache[C](p.shape, p.axes))
		must(t, fft.WarmCache[C](p.shape, p.axes, fft.WithCentered()))
		must(t, fft.WarmCache[F](p.shape, p.axes))
		warmed := fft.InspectCache()
		must(t, fft.Forward(x, x, p.axes))
		must(t, fft.Inverse(y, x, p.axes, fft.WithNorm(fft.NormOrtho), fft.WithWorkers(3)))
		must(t, fft.Forward(y, x, p.axes, fft.WithCentered()))
		must(t, fft.ForwardReal(half, reals, p.axes))
		must(t, fft.InverseReal(reals, half, p.axes))
		if got := fft.InspectCache(); got.Misses != warmed.Misses || got.Hits != warmed.Hits+5 {
			t.Fatalf("%v: the cache went from %+v to %+v", p, warmed, got)
		}
	}
}

func TestWarmCacheRefusesWhatATransformWould(t *testing.T) {
	checkError(t, "axes", fft.WarmCache[complex64]([]int{4}, []int{1}), fft.ErrAxes, "axis 1")
	checkError(t, "length", fft.WarmCache[float32]([]int{4, 0}, nil), fft.ErrShape, "length 0")
	checkError(t, "size", fft.WarmCache[float64]([]int{math.MaxInt, 2}, nil), fft.ErrTooLarge, "addressed")
	checkError(t, "limit", fft.WarmCache[complex64]([]int{4096}, nil, fft.WithMemoryLimit(100)), fft.ErrTooLarge, "limit")
	checkError(t, "option", fft.WarmCache[float32]([]int{4}, nil, fft.WithCentered()), fft.ErrOption, "WithCentered")
	must(t, fft.WarmCache[complex64]([]int{0, 4}, []int{1}))
}

func TestCacheControlsMayRunDuringTransforms(t *testing.T) {
	withEmptyCache(t)
	var group sync.WaitGroup
	for worker := range 3 {
		group.Go(func() {
			for i := range repeats(10, 200) {
				n := 20 + (i+worker)%9
				spectrum, err := fft.FFT(filled[complex128](n, 1))
				if err != nil || math.Abs(real(spectrum[0])-float64(n)) > 1e-12 {
					t.Errorf("length %d: got %v and %v", n, spectrum, err)
				}
				if i%7 == 0 {
					fft.ClearCache()
				}
				if err := fft.SetCacheLimit(int64(i%5) << 13); err != nil {
					t.Error(err)
				}
				if got := fft.InspectCache(); got.Bytes < 0 || got.Bytes > got.Limit {
					t.Errorf("%+v is outside its limit", got)
				}
			}
		})
	}
	group.Wait()
}
