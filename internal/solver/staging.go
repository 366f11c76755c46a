package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

const (
	// maxStagedBytes narrows a group of long strided lines, to bound scratch.
	maxStagedBytes = 1 << 20
	// minStagedLines lets long lines in a group prefetch one another.
	minStagedLines = 4
)

// A staging takes a few lines at a time through a buffer in cache, so that
// what comes before and after their transform adds no sweep of memory.
type staging struct {
	line   axis   // its Len is that of the complex transform
	bound  []axis // a group of lines spans these whole
	others []axis

	// load plans the way into the buffer, and store the way out. Where one is nil, the transform goes that way itself.
	load, store func(Sweep) []node

	// transform, if not nil, takes the place of the complex transform. It is given the lines in the buffer, and that one's size.
	transform func(ps pass, lines Sweep, bytes float64) []node

	hasReals bool // on one side, so lines that lie side by side cover half as much of a row there
}

func (p *Solver) staged(ps pass, s staging) node {
	others := strided.Merged(s.others)
	g := p.group(ps, s, others)
	byLine := s.transform == nil && p.stagesByLine(ps, s)
	if byLine {
		g = p.fillGroup(s, others, 1, 1, false)
	}
	along, _ := strided.Take(g.axes, 0)
	channels := strided.Volume(g.whole)
	lineBytes := s.line.Len * channels * p.elemBytes
	isDense := func(stride int) bool { return stride >= lineBytes && stride <= lineBytes+2*kernel.LineBytes*channels }
	areDenseRows := !byLine && len(g.bound) == 0 && isDense(along.Src) && isDense(along.Dst)
	prefetches := !p.isPrefetched && areDenseRows && Decide(p, ps.name("prefetch lines"), either(p.hasDistantRows(s.line.Len*channels))...)
	return p.Loop(ps.Ports, g.Cut, func(size int) (nodes []node) {
		if prefetches {
			p.prefetchNext(ps.Ports, along.Every(1, size), lineBytes, lineBytes)
		}
		axes, strides, bytes := p.layOutGroup(g, size)
		buffer := p.Scratch(bytes)
		transform := ps
		var src, dst []int // the transform's strides, where they are the buffer's
		if s.load != nil {
			transform.From, src = buffer, strides
			nodes = s.load(stagedSweep(Ports{ps.From, buffer, ps.With}, axes, nil, strides))
		}
		if s.store != nil {
			transform.To, dst = buffer, strides
		}
		lines := stagedSweep(transform.Ports, axes, src, dst)
		switch {
		case s.transform != nil:
			nodes = append(nodes, s.transform(transform, lines, bytes)...)
		case byLine:
			nodes = append(nodes, p.line(transform, lines.Line)...)
		default:
			nodes = append(nodes, p.pass(transform, lines.Line, lines.Around))
		}
		if s.store != nil {
			nodes = append(nodes, s.store(stagedSweep(Ports{From: buffer, To: ps.To}, axes, strides, nil))...)
		}
		return nodes
	})
}

// stagesByLine reports whether the lines go alone. If so, the staging must have no bound axes.
func (p *Solver) stagesByLine(ps pass, s staging) bool {
	g := p.group(ps, s, strided.Merged(s.others))
	axes, strides, _ := p.layOutGroup(g, g.sizes[0])
	lines := stagedSweep(Ports{}, axes, strides, strides)
	return p.goesByLine(ps, lines.Line, lines.Around)
}

// stagedSweep gives axes the buffer's strides, on each side that has some.
func stagedSweep(at Ports, axes []axis, src, dst []int) Sweep {
	axes = slices.Clone(axes)
	for i := range src {
		axes[i].Src, axes[i].Operand = src[i], 0
	}
	for i := range dst {
		axes[i].Dst = dst[i]
	}
	return Sweep{at, axes[0], strided.Merged(axes[1:])}
}

// A group is the lines that are staged together, and the loop over such groups.
type group struct {
	Cut
	staging
	whole  []axis // the other axes that it spans
	across bool   // its lines lie side by side, and not one after another
}

// liesAcross reports whether lines lie side by side in the destination. The other axes must be merged.
func liesAcross(line axis, others []axis) bool {
	return len(others) > 0 && abs(others[0].Dst) < abs(line.Dst)
}

// group takes as many lines as stay in cache.
func (p *Solver) group(ps pass, s staging, others []axis) group {
	n, bound := s.line.Len, strided.Volume(s.bound)
	across := liesAcross(s.line, others)
	lines := max(1, p.l1/p.elemBytes/n, min(minStagedLines, p.cachedItemBytes()/p.elemBytes/n))
	lines = Decide(p, ps.name("staged lines"), lines, 2*lines, max(1, lines/2), max(1, lines/4)) / bound
	grain := p.lanes
	if across {
		rowBytes := panelRowBytes
		if s.hasReals && p.problemBytes > 2*p.nearItemBytes() { // each visit to a row then waits for main memory
			rowBytes *= 2
		}
		lines = max(lines, min(rowBytes, maxStagedBytes/n/bound)/p.elemBytes)
	} else if s.transform != nil || n >= minLoneLine && len(p.rowMethods(n, Signs{})) > 0 {
		grain = 1
	}
	return p.fillGroup(s, others, max(lines, grain), grain, across)
}

// fillGroup takes about that many lines, in multiples of grain.
func (p *Solver) fillGroup(s staging, others []axis, lines, grain int, across bool) group {
	inner := 0
	for ; inner < len(others) && others[inner].Len <= lines; inner++ {
		lines /= others[inner].Len
	}
	if inner == 0 || others[0].Len < grain {
		lines = max(lines/grain, 1) * grain
	}
	return group{CutInto(lines, others[inner:]), s, others[:inner], across}
}

// layOutGroup gives the axes of a group of that size, line first, with their strides in the buffer and its size.
// The bound axes go outermost, where they keep no others from merging.
func (p *Solver) layOutGroup(g group, size int) (axes []axis, strides []int, bytes float64) {
	along, _ := strided.Take(g.axes, 0)
	axes = slices.Concat([]axis{g.line}, g.whole, []axis{along.Every(1, size)}, g.bound)
	strides = make([]int, len(axes))
	elements := 1
	for i := range axes {
		if g.across && i < 2 { // the line and its neighbours change places
			i = 1 - i
		}
		strides[i] = elements * p.elemBytes
		elements *= axes[i].Len
		if elements > p.lanes {
			elements = CeilDiv(elements, p.lanes) * p.lanes
		}
	}
	return axes, strides, float64(elements) * float64(p.elemBytes)
}
