package plan

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/simd"
)

func plane(h, w int) Problem { return Problem{Transform: []Axis{{h, w, w, 0}, {w, 1, 1, 0}}} }

// solve plans for fixed caches, so that the outcome does not depend on the machine.
func solve(t *testing.T, problem Problem, level simd.Level) *recipe.Recipe {
	t.Helper()
	kernels, err := simd.Kernels(level, problem.Double)
	if err != nil {
		t.Fatal(err)
	}
	return newPlanner(kernel.Open(kernels), caches{32 << 10, 512 << 10}, nil).solve(problem)
}

func TestRecipeFollowsFactorsAndStrides(t *testing.T) {
	for name, c := range map[string]struct {
		problem      Problem
		want, vector string // on every level, and on those with several lanes
	}{
		"tiny planes go in groups":          {Problem{Transform: plane(8, 8).Transform, Batch: []Axis{{1000, 64, 64, 0}}}, "for 1000 items, 32 at a time", "short rows 8 = 8"},
		"rows have lanes along them":        {plane(512, 512), "columns 512 = ", "rows 512 = turn("},
		"a smooth p−1 is not padded":        {plane(257, 257), "rader(257 by 256 = ", "transposed in, transposed out"},
		"only the awkward factor is Rader":  {plane(64, 2*683), "rader(683 by ", ""},
		"small primes have kernels":         {plane(31, 64), "columns 31 = ", "columns 31 = 31,"},
		"a lone long prime is Bluestein":    {Problem{Transform: []Axis{{100003, 1, 1, 0}}}, "100003", "bluestein 100003"},
		"a long line is a matrix":           {Problem{Transform: []Axis{{1 << 20, 1, 1, 0}}}, "twiddled", ""},
		"data in main memory is prefetched": {plane(4096, 4096), "prefetching", ""},
		"very long columns are folded":      {plane(8192, 2048), "", "fold 8192 = 4·2048"},
		"gaps are copied around":            {Problem{Transform: []Axis{{40, 100, 100, 0}, {40, 2, 2, 0}}}, "", "copied in, copied out"},
	} {
		for _, level := range simd.Available() {
			r := solve(t, c.problem, level)
			if text := r.String(); !strings.Contains(text, c.want) || r.Kernels.Lanes > 1 && !strings.Contains(text, c.vector) {
				t.Errorf("%s: got\n%s", name, text)
			}
		}
	}
}

func TestStagesMultiplyToTheLengthAndOnePassScales(t *testing.T) {
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	side := func() int { return int(math.Exp(random.Float64() * math.Log(5000))) }
	for range 100 {
		problem := plane(side(), side())
		problem.Double = random.IntN(2) == 0
		for _, level := range simd.Available() {
			r, scaling := solve(t, problem, level), 0
			for _, phase := range r.Phases {
				for _, pass := range phase.Groups[0].Passes {
					n := max(pass.TurnRadix, 1)
					for _, s := range pass.Stages {
						n *= s.Radix
						if m := recipe.Product(s.Convolution); s.Convolution != nil && m != s.Radix-1 && m < 2*s.Radix-3 {
							t.Errorf("seed %d: a convolution wraps around in\n%v", seed, r)
						}
					}
					if pass.Stages != nil && n != pass.Axis.Len {
						t.Errorf("seed %d: stages make %d in\n%v", seed, n, r)
					}
					if pass.Scales {
						scaling++
					}
				}
			}
			if scaling != 1 {
				t.Errorf("seed %d: %d passes scale in\n%v", seed, scaling, r)
			}
		}
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	huge := Axis{Len: 1 << 20, Src: 1, Dst: 1}
	for name, c := range map[string]struct {
		problem Problem
		want    error
	}{
		"no transform axis": {Problem{Batch: []Axis{{4, 1, 1, 0}}}, ErrProblem},
		"empty axis":        {plane(0, 4), ErrProblem},
		"negative batch":    {Problem{Transform: []Axis{{4, 1, 1, 0}}, Batch: []Axis{{-1, 4, 4, 0}}}, ErrProblem},
		"rank 65":           {Problem{Transform: make([]Axis, 65)}, ErrProblem},
		"endless line":      {plane(1, math.MaxInt), ErrTooLarge},
		"overflowing size":  {Problem{Transform: []Axis{huge, huge, huge, huge}}, ErrTooLarge},
	} {
		if _, err := New(c.problem, simd.Best()); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
	if _, err := New(plane(4, 4), simd.Level(99)); !errors.Is(err, simd.ErrLevel) {
		t.Errorf("an unknown level: %v", err)
	}
}
