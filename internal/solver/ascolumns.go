package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// The sweeps around a transform of reals take vectors only where both of their arrays are contiguous along one axis.
// Lines that lie otherwise, as those of a permuted view or of a few channels do, are transposed a tile
// at a time to lie side by side, on whichever side they do not. So are rows that would leave many lanes empty.

// A columnTiling is how such lines are cut into tiles. If the source is copied, its other axes are in the source's order.
type columnTiling struct {
	relayout
	lanes        axis // along which the lines go side by side
	width, depth int  // the places of a tile along the lanes, and along all the other axes
}

// asColumns plans such lines with a function that prefers them side by side. For any other lines it returns nil.
func (p *Solver) asColumns(ps pass, lines lineSet, transform linesPlanner) node {
	lanes, n := p.kernels.Lanes, lines.whole[0].Len
	areTiny := lanes > 2 && n > 2 && n < 3*lanes // as rows, their few bins would go one at a time
	if lanes == 1 || lines.areRows() && !areTiny && !lines.isPoorAsRows {
		return nil
	}
	t := p.newColumnTiling(lines)
	if !p.firstAnswer(ps.name("suits columns"), p.suitsColumns(t)) {
		return nil
	}
	if !settle(p, ps.name("lines as columns"), func() []bool { return either(true) }) {
		return nil
	}
	return p.pieces(ps.Ports, t.others, t.depth, func(piece []axis) []node {
		return []node{p.Loop(ps.Ports, CutInto(t.width, []axis{t.lanes}), func(width int) []node {
			tile := slices.Concat([]axis{t.lanes.Every(1, width)}, piece)
			return t.throughScratch(ps, tile, p.copyAsColumns, transform)
		})}
	})
}

// newColumnTiling puts the lanes along the rows of the destination, or else of the source, or else along any axis that fills them.
func (p *Solver) newColumnTiling(lines lineSet) columnTiling {
	reals := realElement(p.kernels).lanes
	fills := func(a axis) bool { return a.Len%reals == 0 || a.Len >= 2*reals }
	preferences := []func(a axis) bool{
		func(a axis) bool { return fills(a) && a.Dst == lines.dst.size },
		func(a axis) bool { return fills(a) && a.Src == lines.src.size },
		fills,
	}
	t := columnTiling{relayout: relayout{lineSet: lines}, lanes: strided.Single}
	t.others = strided.Merged(lines.others)
	for _, isPreferred := range preferences {
		if i := slices.IndexFunc(t.others, isPreferred); i >= 0 {
			t.lanes, t.others = strided.Take(t.others, i)
			break
		}
	}
	t.copiesSrc = t.lanes.Src != t.src.size
	t.copiesDst = t.lanes.Dst != t.dst.size
	if t.copiesSrc {
		slices.SortStableFunc(t.others, func(a, b axis) int { return cmp.Compare(abs(a.Src), abs(b.Src)) })
	}
	t.width, t.depth = p.tileSides(t)
	return t
}

// tileSides fills the nearest cache, or more where the copies need that.
func (p *Solver) tileSides(t columnTiling) (width, depth int) {
	reals := realElement(p.kernels).lanes
	lines := int(float64(p.cachedBlockBytes()) / t.lineBytes())

	// A copy moves square blocks, whose second side lies along the line and the axes within it.
	depth = 1
	for _, a := range t.others {
		isWithin := t.copiesSrc && abs(a.Src) < abs(t.src.stride) || t.copiesDst && abs(a.Dst) < abs(t.dst.stride)
		if isWithin && depth < reals {
			depth = min(depth*min(a.Len, 2*reals), 2*reals)
		}
	}
	if t.src.length < reals {
		depth = max(depth, reals)
	}

	width = reals
	if !t.copiesSrc || !t.copiesDst { // the transform then takes columns of the caller's array
		width = panelRowBytes / p.kernels.ElemBytes
	}
	width = min(max(width, lines/depth/reals*reals), t.lanes.Len)
	return width, max(depth, lines/width)
}

// lineBytes is the size of a line and its partners, on the larger side.
func (l lineSet) lineBytes() float64 {
	bytes := max(float64(l.src.length)*float64(l.src.size), float64(l.dst.length)*float64(l.dst.size))
	return bytes * float64(strided.Volume(l.whole[1:]))
}

// suitsColumns reports whether the copies repay.
func (p *Solver) suitsColumns(t columnTiling) bool {
	const shortLine = 16 // whose sweeps have such short loops that even a copy of single elements repays
	n := t.whole[0].Len
	takesVectors := func(a axis) bool { return a.Src == t.src.size && a.Dst == t.dst.size && a.Len%p.lanes == 0 }
	isSourceRow := func(a axis) bool { return abs(a.Src) == t.src.size }
	hasGaps := t.copiesSrc && !t.src.isRow() && !slices.ContainsFunc(t.others, isSourceRow)
	switch {
	case t.lanes.Len == 1, !t.copiesSrc && !t.copiesDst:
		return false
	case slices.ContainsFunc(t.others, takesVectors), hasGaps && n > shortLine:
		return false
	}
	return t.lineBytes() <= float64(maxStagedBytes/t.width/t.depth)
}

// copyAsColumns is the [sideCopier] that lays the first axis around the lines innermost.
// The others keep their order and direction, so that the copy can join those that were one run of memory.
func (p *Solver) copyAsColumns(side lineSide, lines Sweep, isSource bool) (Sweep, []node) {
	const lanes = 1 // their place among the axes
	axes := slices.Concat([]axis{lines.Line}, lines.Around)
	axes[0].Len = side.length
	var order []int
	for d := range axes {
		if d != lanes {
			order = append(order, d)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(abs(axes[a].Src), abs(axes[b].Src)) })

	strides := make([]int, len(axes))
	strides[lanes] = side.size
	bytes := max(axes[lanes].Len, 2) * side.size // a lone line must not become a row, which rounds in another way
	first := 0
	for _, d := range order {
		strides[d] = bytes
		if axes[d].Src < 0 {
			strides[d] = -bytes
			first += (axes[d].Len - 1) * bytes
		}
		bytes *= axes[d].Len
	}
	scratch := p.Scratch(float64(bytes)).Plus(first)
	copied := stagedSweep(Ports{From: lines.From, To: scratch}, axes, nil, strides)
	if !isSource {
		copied = copied.reversed()
	}

	lines.From = scratch
	lines.Line.Src = strides[0]
	lines.Around = slices.Clone(lines.Around)
	for i := range lines.Around {
		lines.Around[i].Src = strides[1+i]
	}
	return lines, []node{p.copy(copied, side.size)}
}
