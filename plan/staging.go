package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

const (
	// maxStagedBytes narrows a group of long strided lines, to bound scratch.
	maxStagedBytes = 1 << 20
	// minStagedLines lets long lines in a group prefetch one another.
	minStagedLines = 4
)

// A staging is a phase that takes a small group of lines through BufferC, so
// that the elementwise passes around their transform add no sweep of memory.
type staging struct {
	*planner
	items   []axis
	sizes   []int
	typical int // the size that settles the arithmetic
	byLine  bool

	// The line and the axes around it in a group, of which the last is the group's own.
	axes    []axis
	strides []int // of each in BufferC
	elems   int
}

// stage groups lines that BufferC holds with line.Len elements each. A group
// spans all of bound, and as much of the other axes as stays in cache.
func (p *planner) stage(line axis, bound, others, repeat []axis) staging {
	others = merged(others)
	across := len(others) > 0 && abs(others[0].Dst) < abs(line.Dst)
	lines := max(1, p.l1/p.elemBytes/line.Len, min(minStagedLines, p.l2/4/p.elemBytes/line.Len))
	lines = decide(p, "staged lines", line, lines, 2*lines, max(1, lines/2), max(1, lines/4)) / recipe.Volume(bound)
	grain := p.lanes
	if across {
		lines = max(lines, min(panelRowBytes, maxStagedBytes/line.Len/recipe.Volume(bound))/p.elemBytes)
	} else if line.Len >= minLoneLine && p.turns(axis{Len: line.Len, Src: 1, Dst: 1}) != nil {
		grain = 1
	}
	s := p.arrange(line, bound, others, repeat, max(lines, grain), grain, across)
	if p.goesByLine(s.side(recipe.BufferC, recipe.BufferC, s.typical)) {
		s = p.arrange(line, bound, others, repeat, 1, 1, false)
		s.byLine = true
	}
	return s
}

// arrange lays out groups of about that many lines, side by side if across, and else one after another.
func (p *planner) arrange(line axis, bound, others, repeat []axis, lines, grain int, across bool) staging {
	inner := 0
	for ; inner < len(others) && others[inner].Len <= lines; inner++ {
		lines /= others[inner].Len
	}
	s := staging{planner: p, items: slices.Concat(others[inner:], repeat)}
	along, _ := take(s.items, 0)
	if inner == 0 || others[0].Len < grain {
		lines = max(lines/grain, 1) * grain
	}
	unknown := len(repeat) > 0 && inner == len(others)
	s.sizes = p.coveringSizes(lines, along, unknown)
	if s.typical = s.sizes[0]; unknown {
		s.typical = min(s.typical, p.supposed(repeat, line.Len)[0].Len)
	}
	s.axes = slices.Concat([]axis{line}, bound, others[:inner], []axis{every(along, 1, s.sizes[0])})

	// The bound axes go outermost, where they keep no others from merging.
	order := []int{0}
	for i := range len(s.axes) - 1 {
		order = append(order, 1+(i+len(bound))%(len(s.axes)-1))
	}
	if across {
		order[0], order[1] = order[1], order[0]
	}
	s.strides, s.elems = make([]int, len(s.axes)), 1
	for _, i := range order {
		s.strides[i], s.elems = s.elems, s.elems*s.axes[i].Len
		if s.elems > p.lanes {
			s.elems = ceilDiv(s.elems, p.lanes) * p.lanes
		}
	}
	return s
}

// side gives the line and the axes around it for a pass on a group of that size.
func (s staging) side(from, to recipe.Buffer, size int) (axis, []axis) {
	axes := slices.Clone(s.axes)
	axes[len(axes)-1].Len = size
	for i := range axes {
		if from == recipe.BufferC {
			axes[i].Src, axes[i].Response = s.strides[i], 0
		}
		if to == recipe.BufferC {
			axes[i].Dst = s.strides[i]
		}
	}
	return axes[0], merged(axes[1:])
}

// elementwise plans a pass into or out of BufferC that is no transform.
func (s staging) elementwise(method recipe.Method, from, to recipe.Buffer, size int) recipe.Pass {
	pass := untiled(recipe.Pass{Method: method, From: from, To: to})
	pass.Axis, pass.Around = s.side(from, to, size)
	return pass
}

// phase puts the lines' transform between the passes that around gives for each size of group.
func (s staging) phase(from, to recipe.Buffer, around func(size int) (before, after []recipe.Pass)) recipe.Phase {
	phase := recipe.Phase{Items: s.items}
	line, typical := s.side(from, to, s.typical)
	for _, size := range s.sizes {
		var transform []recipe.Pass
		if s.byLine {
			r := s.lineRoute(line, from, to)
			transform, phase.Staging = r.passes, r.staging
		} else {
			pass := s.choosePass(line, typical)
			pass.From, pass.To = from, to
			_, lines := s.side(from, to, size)
			transform = []recipe.Pass{s.tile(pass, lines)}
		}
		before, after := around(size)
		phase.Groups = append(phase.Groups, recipe.Group{Size: size, Passes: slices.Concat(before, transform, after)})
	}
	phase.Staging[recipe.BufferC-recipe.BufferA] = s.elems
	return phase
}

// spreadPitch rounds a row up to an odd number of cache lines, which spreads a column over all the sets.
func (p *planner) spreadPitch(n int) int {
	perLine := kernel.LineBytes / p.elemBytes
	return (ceilDiv(n, perLine) | 1) * perLine
}
