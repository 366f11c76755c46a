package plan

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

type axis = recipe.Axis

// single stands in for an axis that a problem lacks.
var single = axis{Len: 1}

func abs(n int) int { return max(n, -n) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// sorted drops the axes of length 1, and puts the innermost of the destination first.
func sorted[A ~struct{ Len, Src, Dst, Response int }](axes []A) []axis {
	var kept []axis
	for _, a := range axes {
		if axis(a).Len > 1 {
			kept = append(kept, axis(a))
		}
	}
	slices.SortStableFunc(kept, func(a, b axis) int { return cmp.Compare(abs(a.Dst), abs(b.Dst)) })
	return kept
}

// merged sorts axes that are only looped over, and joins those that continue one another.
func merged(lists ...[]axis) []axis {
	var joined []axis
	for _, a := range sorted(slices.Concat(lists...)) {
		if n := len(joined) - 1; n >= 0 && a.Src == joined[n].Src*joined[n].Len && a.Dst == joined[n].Dst*joined[n].Len &&
			a.Response == joined[n].Response*joined[n].Len {
			joined[n].Len *= a.Len
		} else {
			joined = append(joined, a)
		}
	}
	return joined
}

// inPlace gives axes as a pass sees them once the data is in the destination.
func inPlace(axes []axis) []axis {
	axes = slices.Clone(axes)
	for i := range axes {
		axes[i].Src = axes[i].Dst
	}
	return axes
}

// every gives n steps along a, each of that many elements.
func every(a axis, step, n int) axis {
	return axis{Len: n, Src: step * a.Src, Dst: step * a.Dst, Response: step * a.Response}
}

// take splits off axes[i], or single if there is none.
func take(axes []axis, i int) (axis, []axis) {
	if i < 0 || i >= len(axes) {
		return single, axes
	}
	return axes[i], slices.Concat(axes[:i], axes[i+1:])
}
