package plan

import (
	"testing"

	"github.com/dlfft/dlfft/internal/cpu/cputest"
)

func TestConvolutionsSuitTheirLayouts(t *testing.T) {
	lines := func(step Step, line, batch Axis, format Format, strides ...int) *Problem {
		return &Problem{Chain: NewChain(Real, Real, step), Item: []Axis{line}, Batch: []Axis{batch}, Operands: []Operand{{Format: format, Strides: strides}}}
	}
	sum := func(n int) Step { return DirectSum{Windows: []Window{{Origin: -1, Taps: 3, Result: n}}} }
	tiles := OverlapSave{Tiling: []Tiling{{Len: 2048, Step: 2000, End: 2000, Result: 2000}}, Filter: RealFilterChain.Steps}
	const inLanes = "a kernel in each lane"
	for name, test := range map[string]struct {
		problem      *Problem
		want, absent string
	}{
		"columns keep their own kernels in lanes": {lines(sum(50), Axis{50, 999, 999}, Axis{999, 1, 1}, Real, 999, 1), inLanes, "untangle"},
		"long rows share each load of a tap":      {lines(sum(500), Axis{500, 1, 1}, Axis{99, 500, 500}, Real, 1, 3), "direct sum of 3 taps", inLanes},
		"columns share their one kernel":          {lines(sum(50), Axis{50, 999, 999}, Axis{999, 1, 1}, Real, 1, 0), "direct sum of 3 taps", inLanes},
		"transformed columns fill a cache line":   {lines(tiles, Axis{2000, 64, 64}, Axis{64, 1, 1}, Complex, 1, 0), "for 64, 16 at a time", "direct sum"},
	} {
		for _, c := range cputest.All {
			text := planned(test.problem, c).String()
			if !mentions(text, test.want) || mentions(text, test.absent) {
				t.Errorf("%s: on %s the recipe is\n%s", name, c.Name, text)
			}
		}
	}
}
