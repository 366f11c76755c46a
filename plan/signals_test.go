package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
	"github.com/dlfft/dlfft/internal/recipe"
)

// gate takes frames of 1024 along dimension 1, and counts them along dimension 0.
var gate = []Step{
	Frames{Dimension: 1, Across: 0, Len: 1024, Hop: 256},
	Transform{Kind: RealDFT, Along: []int{1}, Scale: 1},
	mapped("x * abs2(x)"),
	Transform{Kind: InverseRealDFT, Along: []int{1}, Scale: 1, Reals: 1024},
	OverlapAdd{Dimension: 1, Across: 0, Hop: 256},
}

func TestSignalsTakeTheirFastPathsOnEveryCPU(t *testing.T) {
	for name, test := range map[string]struct {
		problem    *Problem
		want       string // in order
		whatIsGone string
	}{
		"a spectrum's last bin has no block of its own": {chained(Real, []int{1, 1 << 24}, gate...), "squared modulus;real sum", "512 at a time and last 1:"},
		"each of two channels has its own rows":         {chained(Real, []int{1, 1 << 24, 2}, gate...), "512;squared modulus;512", "→ s1: interleave channels"},
		"and they share one trip":                       {chained(Real, []int{1, 1 << 24, 2}, gate...), "for 65530", "  for 65530"},
		"a zoom pads its lines where they lie":          {chained(Complex, []int{900, 512}, Zoom(1, 512, 256, 0, 0.001)...), "product;zero;768;product;768;product", ": copy"},
	} {
		for _, c := range cputest.All {
			r := planned(test.problem, c)
			if text := r.String(); !mentions(text, test.want) || strings.Contains(text, test.whatIsGone) || r.Root.Needs().ScratchBytes > 1<<20 {
				t.Errorf("%s, for %v: %d KiB for\n%v", name, c, r.Root.Needs().ScratchBytes>>10, r)
				break
			}
		}
	}
}

// A race would show only now and then, so the recipe is checked.
func TestWorkersShareASignalsSegmentsAndNeverItsFrames(t *testing.T) {
	for _, c := range cputest.All {
		r := planned(chained(Real, []int{1, 1 << 24}, gate...), c)
		sharedLoops(r.Root, func(l *recipe.Loop) {
			movesSumByHops := func(m recipe.Move) bool { return m.Buffer >= recipe.FirstScratch && m.Bytes == 4*256 }
			if slices.ContainsFunc(l.Axes[0].Moves, movesSumByHops) {
				t.Fatalf("frames are shared for %v:\n%v", c, r)
			}
		})
		if workers := r.Root.Needs().Workers; workers < 16 {
			t.Errorf("%v has work for %d:\n%v", c, workers, r)
		}
	}
}
