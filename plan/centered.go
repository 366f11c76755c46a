package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A centred transform rotates its input and its output by half their length.
// For an even length, rotating the output is alternating the input's signs, so
// the first phase does all of that for its own axis and the next few, on the
// way into the cache. An odd axis is rotated on the way in and on the way out.

// maxBoundAxes limits the further axes that one phase centres, since each doubles its smallest group.
const maxBoundAxes = 2

func (c *composer) centered() {
	l := leg{from: recipe.Source, to: recipe.Destination}
	for next := 0; next < len(c.transform); l.from = recipe.Destination {
		var phase recipe.Phase
		end := next + 1
		if c.transform[next].length%2 == 0 {
			for end < min(len(c.transform), next+1+maxBoundAxes) && c.transform[end].length%2 == 0 {
				end++
			}
			phase, end = c.alternatingPhase(l, next, end)
		} else {
			phase = c.rotatingPhase(l, next)
		}
		c.add(l, phase)
		within := leg{from: recipe.Destination, to: recipe.Destination}
		c.add(within, c.transformsOn(within, next+1, end)...)
		next = end
	}
	scaled(c.recipe.Phases...)
}

// alternatingPhase transforms dimension first, and centres those up to an end that it may bring forward.
func (c *composer) alternatingPhase(l leg, first, end int) (recipe.Phase, int) {
	// halves splits an axis into its two halves, read in reverse, and the places within one.
	start, signs := 0, 0
	halves := func(a axis) (swap, half axis) {
		a.Response = 1
		h := a.Len / 2
		start, signs = start+h*a.Src, signs+h+1
		return axis{Len: 2, Src: -h * a.Src, Dst: h * a.Dst, Response: h % 2}, every(a, 1, h)
	}
	var bound []axis
	others := l.axes(c.without(first, end))
	for _, a := range l.axes(c.transform[first+1 : end]) {
		swap, half := halves(a)
		bound, others = append(bound, swap), append(others, half)
	}
	s := c.stage(l.axis(c.transform[first]), bound, others, l.axes(c.repeat))
	if s.byLine && bound != nil {
		return c.alternatingPhase(l, first, first+1)
	}
	line, _ := s.side(recipe.Source, recipe.BufferC, 1)
	swap, half := halves(line)
	return s.phase(recipe.BufferC, recipe.Destination, func(size int) (before, after []recipe.Pass) {
		pass := s.elementwise(recipe.Alternate, recipe.Source, recipe.BufferC, size)
		pass.Axis, pass.Around = half, slices.Concat([]axis{swap}, pass.Around)
		pass.Start.Src, pass.Padded = start, signs
		return []recipe.Pass{pass}, nil
	}), end
}

func (c *composer) rotatingPhase(l leg, i int) recipe.Phase {
	s := c.stage(l.axis(c.transform[i]), nil, l.axes(c.without(i, i+1)), l.axes(c.repeat))
	n := c.transform[i].length
	// rotate copies element j+by, modulo n, to place j.
	rotate := func(by int, from, to recipe.Buffer, size int) []recipe.Pass {
		tail := s.elementwise(recipe.Copy, from, to, size)
		head := tail
		tail.Axis.Len, tail.Start.Src = n-by, by*tail.Axis.Src
		head.Axis.Len, head.Start.Dst = by, (n-by)*head.Axis.Dst
		return []recipe.Pass{tail, head}
	}
	return s.phase(recipe.BufferC, recipe.BufferC, func(size int) (before, after []recipe.Pass) {
		return rotate(n/2, recipe.Source, recipe.BufferC, size), rotate(n-n/2, recipe.BufferC, recipe.Destination, size)
	})
}
