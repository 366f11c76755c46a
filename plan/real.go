package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A real transform is a complex one of half the data along the halved axis,
// and ordinary complex ones along the others.

func (c *composer) realForward() {
	c.halve(leg{from: recipe.Source, to: recipe.Destination}, true)
	within := leg{from: recipe.Destination, to: recipe.Destination}
	c.add(within, c.transformsOn(within, 0, len(c.transform))...)
}

func (c *composer) realInverse(inPlace bool) {
	first := leg{from: recipe.Source, to: recipe.Source}
	if len(c.transform) > 0 {
		if !inPlace {
			first.to = recipe.SpareA
		}
		c.add(first, opposite(c.transformsOn(first, 0, len(c.transform))...)...)
	}
	c.double(leg{from: first.to, to: recipe.Destination})
}

// halve adds the phases that take real lines to their spectra.
func (c *composer) halve(l leg, scales bool) {
	for _, lines := range c.realLines(l, true) {
		phase := c.realPhase(lines, true)
		if scales {
			scaled(phase)
		}
		c.add(l, phase)
	}
}

// double adds the phases that take spectra back to real lines, and apply the scale.
func (c *composer) double(l leg) {
	for _, lines := range c.realLines(l, false) {
		c.add(l, scaled(opposite(c.realPhase(lines, false))...)...)
	}
	if c.realLength%2 == 0 {
		c.recipe.Gain = 2 // the inverse of half the length gives half as much
	}
}

// packedLines are complex lines that are each made of two sets of reals.
type packedLines struct {
	line           axis
	partner, start axis // from the first set to the second, and to the first
	others, repeat []axis
}

// realLines pairs neighbouring elements of even lines. Odd lines pair up along
// another transformed axis, never across items, whose values must stay apart.
// One that is left over is paired with itself.
func (c *composer) realLines(l leg, forward bool) []packedLines {
	n := c.realLength
	lines := packedLines{line: l.axis(c.halved[0]), others: l.axes(c.transform, c.inner), repeat: l.axes(c.repeat)}
	lines.line.Len = n
	switch {
	case n%2 == 0:
		lines.partner, lines.line.Len = lines.line, n/2
		*realStride(&lines.line, forward) *= 2
	case len(c.transform) > 0:
		rows, lone := lines.others[0], lines
		lone.others, lone.start = lines.others[1:], every(rows, rows.Len-1, 1)
		lines.partner, lines.others[0].Len = every(rows, rows.Len/2, 2), rows.Len/2
		if rows.Len%2 == 1 {
			return []packedLines{lines, lone}
		}
	}
	return []packedLines{lines}
}

func realStride(a *axis, forward bool) *int {
	if forward {
		return &a.Src
	}
	return &a.Dst
}

// viewAsComplex counts the real side's strides in complex numbers, if its lines already lie as those do.
func (l *packedLines) viewAsComplex(forward bool) bool {
	isOdd := func(a axis) bool { return *realStride(&a, forward)%2 != 0 }
	if *realStride(&l.partner, forward) != 1 || slices.ContainsFunc(slices.Concat(sorted(l.others), l.repeat), isOdd) {
		return false
	}
	*realStride(&l.line, forward) /= 2
	for _, axes := range [][]axis{l.others, l.repeat} {
		for i := range axes {
			*realStride(&axes[i], forward) /= 2
		}
	}
	return true
}

func (c *composer) realPhase(l packedLines, forward bool) recipe.Phase {
	const staged = recipe.BufferC
	even := c.realLength%2 == 0
	packs := !even || !l.viewAsComplex(forward)
	s := c.stage(l.line, nil, l.others, l.repeat)
	methods := [2]recipe.Method{recipe.Pack, recipe.Separate}
	if even {
		methods[1] = recipe.Untangle
	}
	if !forward {
		methods = [2]recipe.Method{methods[1], recipe.Unpack}
	}
	from, to := staged, staged
	if !packs && forward {
		from = recipe.Source
	} else if !packs {
		to = recipe.Destination
	}
	phase := s.phase(from, to, func(size int) (before, after []recipe.Pass) {
		if from == staged {
			before = append(before, s.elementwise(methods[0], recipe.Source, staged, size))
			before[0].Start.Src, before[0].Partner = l.start.Src, l.partner.Src
		}
		if to == staged {
			after = append(after, s.elementwise(methods[1], staged, recipe.Destination, size))
			after[0].Start.Dst, after[0].Partner = l.start.Dst, l.partner.Dst
		}
		return before, after
	})
	phase.Real = recipe.Sides{Src: packs && forward, Dst: packs && !forward}
	return phase
}
