package fft

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

func TestWorkersVariable(t *testing.T) {
	defer func(cached func() (int, error)) { environmentWorkers = cached }(environmentWorkers)
	environmentWorkers = readWorkersVariable
	const refused = 0
	for text, want := range map[string]int{
		"": runtime.GOMAXPROCS(0), " ": runtime.GOMAXPROCS(0), "3": 3, " 12\n": 12,
		"0": refused, "-1": refused, "two": refused, "2.5": refused, "99999999999999999999": refused,
	} {
		t.Setenv("DLFFT_WORKERS", text)
		s, err := resolve(nil, commonOptions)
		if s.workers != want || errors.Is(err, ErrOption) != (want == refused) {
			t.Errorf("%q: got %d workers and error %v", text, s.workers, err)
		}
		if err != nil && !strings.Contains(err.Error(), "DLFFT_WORKERS") {
			t.Errorf("%q: the error %q does not name the variable", text, err)
		}
		if s, err := resolve([]Option{WithWorkers(5)}, commonOptions); s.workers != 5 || err != nil {
			t.Errorf("%q, overridden by 5: got %d workers and error %v", text, s.workers, err)
		}
	}
}

func TestScaleOfAHugePlaneDoesNotOverflow(t *testing.T) {
	axes := []plan.Axis{{Len: 65536}, {Len: 65536}}
	if whole, half := NormBackward.scale(axes, inverse), NormOrtho.scale(axes, forward); whole != 0x1p-32 || half != 0x1p-16 {
		t.Errorf("the scales are %g and %g, want 2^-32 and 2^-16", whole, half)
	}
}

func TestPrimeLengthsTakeAtMostTenTimesTheOperations(t *testing.T) {
	for _, level := range simd.Available() {
		operations := func(n int) float64 {
			problem := plan.Problem{Transform: []plan.Axis{{Len: n, Src: 1, Dst: 1}}}
			transform, err := engine.Lookup(&problem, level, defaultMemoryLimit())
			if err != nil {
				t.Fatal(err)
			}
			return transform.VectorOps()
		}
		for _, prime := range []int{65537, 65543} {
			if ratio := operations(prime) / operations(65536); !(ratio <= 10) {
				t.Errorf("%v: length %d takes %.1f times the operations of 65536", level, prime, ratio)
			}
		}
	}
}

func TestOverlapCheckAgreesWithBruteForce(t *testing.T) {
	const seed, base, size = 1, 1 << 20, 8
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	rounds := 50000
	if testing.Short() {
		rounds = 1000
	}
	for range rounds {
		all := make([]plan.Axis, 1+random.IntN(3))
		dst, src := []int{base}, []int{base + size/2*(random.IntN(81)-40)}
		identical := dst[0] == src[0]
		for i := range all {
			a := plan.Axis{Len: 2 + random.IntN(3), Src: random.IntN(41) - 20, Dst: random.IntN(41) - 20}
			if random.IntN(2) == 0 {
				a.Src = a.Dst
			}
			all[i], identical = a, identical && a.Src == a.Dst
			for k := range len(dst) * (a.Len - 1) {
				dst, src = append(dst, dst[k]+a.Dst*size), append(src, src[k]+a.Src*size)
			}
		}
		shared := false
		for _, to := range dst {
			for _, from := range src {
				shared = shared || abs(to-from) < size
			}
		}
		if err := checkDisjoint(uintptr(dst[0]), uintptr(src[0]), all, size); (err != nil) != (shared && !identical) {
			t.Fatalf("axes %+v, source %d bytes on: sharing is %v, but the error is %v", all, src[0]-base, shared, err)
		}
	}
}

func TestOverlapCheckDecidesLargeViewsAndGivesUpOnPuzzles(t *testing.T) {
	const base, size, h, w = 1 << 20, 8, 4000, 4000
	same := func(n, stride int) plan.Axis { return plan.Axis{Len: n, Src: stride, Dst: stride} }
	for _, c := range []struct {
		name   string
		all    []plan.Axis
		offset uintptr
	}{
		{"channels", []plan.Axis{same(h, 3*w), same(w, 3)}, 1},
		{"channels of padded rows", []plan.Axis{same(2, h*(3*w+1)), same(h, 3*w+1), same(w, 3)}, 2},
		{"halves", []plan.Axis{same(h, 2*w), same(w, 1)}, w},
		{"transposed half", []plan.Axis{{Len: h, Src: 2 * w, Dst: 1}, {Len: w, Src: 1, Dst: 2 * w}}, w},
		{"alternate rows", []plan.Axis{same(1<<22, 8), same(4, 1)}, 4},
	} {
		if err := checkDisjoint(base, base+c.offset*size, c.all, size); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	}

	// Each stride is a little above a multiple of 1000, and no sum of the excesses reaches 500.
	var puzzle []plan.Axis
	for i := range 14 {
		puzzle = append(puzzle, plan.Axis{Len: 2, Src: 1000*(50+i) + 1, Dst: 1000*(70+i) + 2})
	}
	if err := checkDisjoint(base, base+500*size, puzzle, size); !errors.Is(err, ErrOverlap) || !strings.Contains(err.Error(), "prove") {
		t.Errorf("a subset-sum puzzle gave %v", err)
	}
}
