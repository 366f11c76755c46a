package plan

import (
	"strings"
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
)

// moving has steps on some axes, of which none is an item's.
func moving(chain *Chain, axes ...Axis) *Problem {
	return &Problem{Chain: chain, Item: []Axis{{Len: 1}}, Batch: axes}
}

func TestCopiesAndFormulasSuitBothOfTheirArrays(t *testing.T) {
	reals, numbers, widening := NewChain(Real, Real), NewChain(Complex, Complex), NewChain(Real, Complex, Widen)
	transposed := []Axis{{Len: 1000, Src: 1000, Dst: 1}, {Len: 1000, Src: 1, Dst: 1000}}
	const squares = ":\n  for 1000, " // a second loop, within the first
	for name, test := range map[string]struct {
		problem      *Problem
		want, vector string // on every CPU, and on those with several lanes
	}{
		"reals are transposed":             {moving(reals, transposed...), squares, "copy, transposing"},
		"so are complex numbers":           {moving(numbers, transposed...), squares, "copy, transposing"},
		"and pairs of reals":               {moving(reals, Axis{2, 1, 1}, transposed[0].Every(2, 1000), transposed[1].Every(2, 1000)), squares, "copy, transposing"},
		"and an image that is rotated":     {moving(reals, Axis{1000, 1000, -1}, Axis{1000, -1, 1000}), squares, "copy, transposing"},
		"a formula gathers in squares":     {moving(widening, transposed...), squares, "copy, transposing"},
		"two channels are parted":          {moving(reals, Axis{2, 1, 5000}, Axis{5000, 2, 1}), "", "pack reals, inverse"},
		"two channels are interleaved":     {moving(reals, Axis{2, 5000, 1}, Axis{5000, 1, 2}), "", "pack reals"},
		"a large copy is shared by pieces": {moving(NewChain(Real, Real, Copy{Along: []int{1}}), Axis{1 << 20, 1, 1}), "for 1048576, ", ""},
	} {
		for _, c := range cputest.All {
			r := planned(test.problem, c)
			text := r.String()
			lacksVectors := r.Kernels.Lanes > 1 && !strings.Contains(text, test.vector)
			if !strings.Contains(text, test.want) || lacksVectors {
				t.Errorf("%s: on %s the recipe is\n%s", name, c.Name, text)
			}
		}
	}
}
