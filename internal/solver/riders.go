package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A formula beside a large transform rides on its first or last trip through memory. That trip takes a few
// rows at a time, which go through a small staging buffer between the formula and the transform's kernels.
//
// The formula reaches the caller's arrays by dimension, whatever their formats and strides. So the transform
// sees a dense array in their place, which stands in for the staged rows, and has no memory of its own.

// riders is the formulas before a transform and after it. Either may be nil.
type riders struct{ before, after *Formula }

// MayCarry says on which sides a transform of those lengths is likely to have trips that a formula gains by riding on.
func (p *Solver) MayCarry(kind Kind, lens []int) (before, after bool) {
	bytes := float64(min(p.SizeOf(kind.Source()), p.SizeOf(kind.Result())))
	for _, n := range lens {
		bytes *= float64(n)
	}
	if len(lens) == 1 {
		isLong := bytes > float64(p.l2/2)
		isEven := lens[0]%2 == 0
		return isLong && (kind == DFT || kind == RealDFT && isEven), isLong && (kind == DFT || kind == InverseRealDFT && isEven)
	}
	isFilter := kind == Filter || kind == RealFilter
	carries := kind != RealToReal && bytes > float64(p.l1) && (isFilter || bytes <= maxCopyBytes)
	return carries, carries
}

// Carry plans a transform with formulas beside it. It returns nil if no method has trips for them to ride on.
// The first formula has its Value, and the second its Result. Their arrays must be followed.
// Unless hasDestination is set, the transform cannot work at its own To before the second formula writes there.
func (p *Solver) Carry(t Transform, before, after *Formula, hasDestination bool) []recipe.Node {
	c := p.newTransformer(t)
	c.riders = riders{before, after}
	if !c.hasWholeRows() {
		return nil
	}
	c.writable = nil
	if hasDestination {
		c.writable = []array{c.destination}
	}
	if before != nil {
		c.item = c.standIn(c.item.Shape)
	}
	if after != nil {
		c.destination = c.standIn(c.destination.Shape)
	}
	c.phase = forward
	switch t.Kind {
	case DFT:
		return firstThatApplies(c.carriedLine, c.carriedPlane)
	case CenteredDFT:
		return c.carriedPlane()
	case RealDFT:
		return firstThatApplies(c.carriedLine, c.bufferedHalve)
	case InverseRealDFT:
		return firstThatApplies(c.carriedLine, c.bufferedUnhalve)
	case Filter:
		return firstThatApplies(c.bufferedFilter, c.streamedFilter)
	case RealFilter:
		return c.streamedFilter()
	}
	return nil
}

// hasWholeRows reports whether no batch lies between the item's elements, and the source has its rows along the destination's.
func (c *transformer) hasWholeRows() bool {
	rank := len(c.item.Lens)
	long := slices.DeleteFunc(slices.Clone(c.order), func(d int) bool { return c.axes[d].Len == 1 })
	isItemFirst := slices.IsSortedFunc(long, func(a, b int) int { return min(a/rank, 1) - min(b/rank, 1) })
	liesWithinRows := func(d int) bool { return c.axes[d].Src != 0 && abs(c.axes[d].Src) < abs(c.axes[long[0]].Src) }
	return isItemFirst && !slices.ContainsFunc(long, liesWithinRows)
}

func (c *transformer) standIn(s Shape) array {
	strides := make([]int, len(c.order))
	stride := c.SizeOf(s.Format)
	for _, d := range c.order {
		strides[d] = stride
		stride *= c.length(s, d)
	}
	return array{Array: Array{Place: c.Cursor(), Shape: s, Strides: strides}}
}

// last gives the array that the last trip writes.
func (c *transformer) last(s Shape) array {
	if c.after != nil {
		return c.destination
	}
	return c.arrayFor(s)
}

// carriedPlane buffers a complex transform of several axes.
func (c *transformer) carriedPlane() []node {
	dimensions := c.complexDimensions()
	isCentered := c.request.Kind == CenteredDFT
	if len(dimensions) < 2 || isCentered && !c.twiddlesTakeAllSigns(dimensions) {
		return nil
	}
	ps, axes := c.advanceTo(c.destination, false)
	ps.riders = c.riders
	if isCentered {
		ps.Signs = bothSides
	}
	block, rest := Split(axes, dimensions...)
	if plane := c.bufferedBlock(ps, block, rest); plane != nil {
		return []node{plane}
	}
	return nil
}

// carriedLine takes one long line as a matrix. Only the side of a real line that has the reals can have a rider.
func (c *transformer) carriedLine() []node {
	kind := c.request.Kind
	if len(c.item.Lens) > 1 || c.items() > 1 {
		return nil
	}
	to := c.destination
	hasDestination := len(c.writable) > 0
	if hasDestination {
		to = c.writable[0]
	}
	line := c.pair(c.item, to)[0]
	line.Len = c.item.Lens[0]
	if kind != DFT {
		ridesOnSpectrum := kind == RealDFT && c.after != nil || kind == InverseRealDFT && c.before != nil
		if line.Len%2 == 1 || ridesOnSpectrum || !hasDestination {
			return nil
		}
		line = packedLine(line, kind == InverseRealDFT)
	}
	isContiguous := line.Src == c.elemBytes && line.Dst == c.elemBytes
	takesRiders := !c.prefersBluestein(line.Len) && c.awkwardRow(line.Len) == 0
	if !isContiguous || c.rowFits(line.Len) || !takesRiders {
		return nil
	}
	ps := c.passTo(to.Place, kind == InverseRealDFT)
	ps.riders = c.riders
	switch {
	case kind != DFT:
		return c.carriedRealLine(ps, line)
	case hasDestination:
		return c.line(ps, line)
	}
	return c.throughScratch(ps, line)
}

// packedLine reads each two reals of a line as a complex number.
func packedLine(line axis, inverse bool) axis {
	packed := line.Every(2, line.Len/2)
	if inverse {
		packed.Src = line.Src
	} else {
		packed.Dst = line.Dst
	}
	return packed
}

func (c *transformer) carriedRealLine(ps pass, line axis) []node {
	reals := c.axes[0].Every(1, 2)
	reals.Src, reals.Dst = c.SizeOf(Real), c.SizeOf(Real)
	ps.within = []axis{reals}
	if ps.Inverse {
		c.recipe.Gain = 2 // the inverse of half the length gives half as much
	}
	return c.longRealLine(ps, line)
}

// ride plans body between riders, on the elements along a row and some further axes. On a side with
// a rider, body is given a staging buffer, and those further axes with their strides in it.
func (p *Solver) ride(r riders, at Ports, row, further []axis, body func(at Ports, further []axis) []node) []node {
	further = slices.Clone(further)
	var before, after []node
	if r.before != nil {
		var staged []axis
		at.From, staged = p.stagingBuffer(row, further, r.before.ResultFormat(), func(a axis) int { return a.Src })
		before = []node{p.Formula(r.before, Ports{To: at.From}, staged)}
		for i := range further {
			further[i].Src = staged[len(row)+i].Src
		}
	}
	if r.after != nil {
		var staged []axis
		at.To, staged = p.stagingBuffer(row, further, r.after.Inputs[0].Format, func(a axis) int { return a.Dst })
		after = []node{p.Formula(r.after, Ports{From: at.To}, staged)}
		for i := range further {
			further[i].Dst = staged[len(row)+i].Dst
		}
	}
	return slices.Concat(before, body(at, further), after)
}

// stagingBuffer keeps a row's strides from one side, where it is dense. The further axes follow in that side's order.
func (p *Solver) stagingBuffer(row, further []axis, f Format, stride func(axis) int) (place, []axis) {
	axes := slices.Concat(row, further)
	bytes := p.SizeOf(f) * strided.Volume(row)
	order := make([]int, len(axes))
	for i, a := range axes {
		order[i] = i
		axes[i].Src, axes[i].Dst, axes[i].Operand = stride(a), stride(a), 0
	}
	order = order[len(row):]
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(abs(axes[a].Src), abs(axes[b].Src)) })
	for _, i := range order {
		if axes[i].Len > 1 && bytes >= leastPaddedBytes {
			bytes = SpreadPitch(bytes)
		}
		axes[i].Src, axes[i].Dst = bytes, bytes
		bytes *= axes[i].Len
	}
	return p.Scratch(float64(bytes)), axes
}

// rideOnTile is ride for a tile of columns.
func (p *Solver) rideOnTile(r riders, ps pass, t tile, body func(pass, tile) []node) []node {
	row := slices.Concat(ps.within, []axis{t.lanes})
	return p.ride(r, ps.Ports, row, []axis{t.line, t.blocks}, func(at Ports, further []axis) []node {
		ps.Ports = at
		t.line, t.blocks = further[0], further[1]
		return body(ps, t)
	})
}

// prefetchRider asks for what a formula will read and write along some axes, that many steps further along another.
func (p *Solver) prefetchRider(f *Formula, axes []axis, ahead axis, steps int) {
	for _, a := range f.Arrays() {
		own := slices.Clone(axes)
		for i := range own {
			own[i].Src = a.strideAlong(own[i])
		}
		p.PrefetchSpan(p.SpanOf(a.shifted(ahead, steps).Place, own, p.SizeOf(a.Format)))
	}
}
