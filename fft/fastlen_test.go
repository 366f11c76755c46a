package fft_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/dlfft/dlfft/fft"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func fastLenFunctions() map[string]func(int) (int, error) {
	functions := map[string]func(int) (int, error){"complex": fft.NextFastLen, "real": fft.NextFastRealLen}
	for _, level := range simd.Available() {
		functions[level.String()] = func(n int) (int, error) { return plan.FastLen(n, level) }
	}
	return functions
}

func TestFastLengthsAreSmoothCloseMonotoneAndIdempotent(t *testing.T) {
	random := newRandom(t)
	var lengths []int
	for n := range repeats(300, 5000) {
		lengths = append(lengths, n+1, 1+random.IntN(1<<random.IntN(repeats(14, min(31, bits.UintSize-7)))))
	}
	slices.Sort(lengths)
	for name, next := range fastLenFunctions() {
		previous := 0
		for _, n := range lengths {
			fast, err := next(n)
			must(t, err)
			again, err := next(fast)
			must(t, err)
			rest := fast
			for _, prime := range []int{2, 3, 5, 7} {
				for rest%prime == 0 {
					rest /= prime
				}
			}
			switch {
			case fast < n || fast > 1<<bits.Len(uint(n-1)) || n > 64 && fast > n+n/3:
				t.Fatalf("%s: %d gives %d, which is out of range", name, n, fast)
			case fast < previous || again != fast:
				t.Fatalf("%s: %d gives %d, after %d, and that gives %d", name, n, fast, previous, again)
			case rest != 1 || name == "real" && n > 1 && fast%2 != 0:
				t.Fatalf("%s: %d gives %d, which has the wrong factors", name, n, fast)
			}
			previous = fast
		}
	}
}

func TestFastLengthsOutOfRangeAreRefused(t *testing.T) {
	for _, next := range []func(int) (int, error){fft.NextFastLen, fft.NextFastRealLen} {
		for n, want := range map[int]error{0: fft.ErrShape, math.MinInt: fft.ErrShape, math.MaxInt32 - 1: fft.ErrTooLarge, math.MaxInt: fft.ErrTooLarge} {
			_, err := next(n)
			checkError(t, "fast length", err, want, "length")
		}
	}
}
