package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A filter of a large plane takes three sweeps of memory, and no permutation.
// With a height of r·b, group g is the r rows g + b·i:
//
//  1. each group's rows are transformed and, while in cache, take a DIF stage of radix r;
//  2. each block of b neighbouring rows is filtered along its columns, in wide strips;
//  3. each group takes the DIT stage, and its rows are transformed back.

// streamedFilter plans all of a complex or real filter so, or returns nil.
func (c *transformer) streamedFilter() []node {
	dimensions := c.complexDimensions()
	outside, spectrum := c.item.Shape, c.item.Shape
	first, last, leastDimensions := forward, backward, 2
	if outside.Format == Real {
		spectrum = outside.as(HalfSpectrum)
		first, last, leastDimensions = halving, unhalving, 1
	}
	if len(dimensions) < leastDimensions {
		return nil
	}
	outermost := dimensions[len(dimensions)-1]
	target := c.spectrumOverReals(dimensions)
	overReals := target.Strides != nil
	if !overReals {
		target = c.arrayFor(spectrum)
	}
	column, around := c.filterColumns(target, outermost)
	if around == nil {
		return nil
	}
	// A group's stage runs along one item's rows, so no batch may lie between their elements.
	isRowsOwn := func(d int) bool { return target.Strides[d] == c.elemBytes && c.length(spectrum, d) > 1 }
	hasWholeRows := isRowsOwn(len(spectrum.Lens)-1) || slices.ContainsFunc(dimensions, isRowsOwn)
	if !hasWholeRows {
		return nil
	}
	outer := settle(c.Solver, "outer radices", func() []factoring { return c.outerRadices(column, around) }).radices
	if outer == nil {
		return nil
	}
	r := outer[0]
	radices := settle(c.Solver, "block radices", func() []factoring {
		options := c.fusedFactorings(column.Every(1, column.Len/r))
		return options[:len(options)-1] // without the option not to fuse
	}).radices

	g := rowGroups{transformer: c, dimensions: dimensions, radix: r, spectrum: target}
	if overReals {
		g.lastVectors = new(c.Scratch(float64(column.Len) * float64(c.vectorBytes)))
	}
	c.phase = first
	nodes := []node{g.sweep(target, false)}
	ps, columns, blocks := c.filterMiddle(column, around, radices, outer)
	columns.around = slices.Concat(blocks, columns.around)
	columns.inBlocks = true
	if overReals {
		nodes = append(nodes, g.filterLastVectors(ps, columns))
		columns.lanes.Len = g.wholeWidth()
	}
	nodes = append(nodes, c.filteredColumns(ps, columns))
	c.phase = last
	return append(nodes, g.sweep(c.last(outside), true))
}

// filterLastVectors takes the columns that the rows of reals have no room for.
func (g rowGroups) filterLastVectors(ps pass, columns fusedColumns) node {
	first := columns.lanes.Len - g.lanes
	if columns.groupBytes > 0 {
		first = g.wholeWidth() // an arranged response gives the last vector a place of its own
	}
	ps = ps.part("last vector", *g.lastVectors, *g.lastVectors)
	ps.With = ps.With.Plus(first * columns.lanes.Operand)
	columns.middle = columns.middle.shifted(columns.lanes, first)
	columns.lanes.Len = g.lanes
	columns.line.Src, columns.line.Dst = g.vectorBytes, g.vectorBytes
	blockBytes := columns.line.Len * g.vectorBytes
	columns.around = slices.Clone(columns.around)
	columns.around[0].Src, columns.around[0].Dst = blockBytes, blockBytes
	return g.filteredColumns(ps, columns)
}

// spectrumOverReals lays a lone real plane's spectrum over its result, if that can be done. Each row has room for all but its last vector.
func (c *transformer) spectrumOverReals(dimensions []int) array {
	last := len(c.item.Lens) - 1
	isLoneRealPlane := c.item.Format == Real && len(dimensions) <= 1 && c.items() <= 1
	if !isLoneRealPlane || c.item.Lens[last] < 2*c.lanes {
		return array{}
	}
	a := c.arrayFor(c.item.Shape)
	if a.Strides[last] != c.elemBytes/2 {
		return array{}
	}
	a.Shape, a.Strides = a.as(HalfSpectrum), slices.Clone(a.Strides)
	a.Strides[last] = c.elemBytes
	return a
}

// outerRadices lists the choices of r, and that of not streaming.
func (p *Solver) outerRadices(column axis, around []axis) (options []factoring) {
	const (
		narrowingCost = 3  // for each doubling of a block, which halves its strips
		crowdedCost   = 10 // for more rows than the cache has ways
	)
	width := around[0].Len
	for _, a := range around[1:] {
		if abs(a.Dst) < abs(column.Dst) {
			width *= a.Len
		}
	}
	cachedRows := p.residentBytes() / p.elemBytes / width
	for r := 2; r <= min(maxStreams, column.Len/2, cachedRows); r++ {
		b := column.Len / r
		if column.Len%r != 0 || p.needsRader(b) {
			continue
		}
		block := p.fusedFactorings(column.Every(1, b))[0]
		if block.radices == nil {
			continue
		}
		cost := p.roundTripCost(r) + block.cost + narrowingCost*math.Log2(float64(b))
		if r > p.l1Ways {
			cost += crowdedCost
		}
		options = append(options, factoring{[]int{r}, cost})
	}
	return orNone(cheapestFirst(options), p.repaysStreaming(column.Len, width, false))
}

// rowGroups is the first and third sweeps.
type rowGroups struct {
	*transformer
	dimensions []int
	radix      int
	spectrum   array

	// If the spectrum lies over the reals, this has the last vector of each row, and a group's whole rows go through scratch.
	lastVectors *place
}

// wholeWidth is the columns that such a spectrum has in its own rows.
func (g rowGroups) wholeWidth() int { return g.item.Lens[len(g.item.Lens)-1] / 2 / g.lanes * g.lanes }

// sweep takes the item to its spectrum, or if inverse from that.
func (g rowGroups) sweep(to array, inverse bool) node {
	c, from := g.transformer, g.item
	outermost, rank := g.dimensions[len(g.dimensions)-1], len(to.Lens)
	ps := c.passTo(to.Place, inverse)
	axes := c.pair(from, to)
	c.item, c.scaled = to, false
	b := axes[outermost].Len / g.radix
	groups, rows := axes[outermost].Every(1, b), slices.Clone(axes[:rank])
	rows[outermost] = rows[outermost].Every(b, g.radix)
	prefetchNext := func(a array) {
		_, row := Split(c.pair(a, a)[:rank], outermost)
		stride := a.Strides[outermost]
		c.PrefetchRuns(a.Plus(stride), runOf(row, c.SizeOf(a.Format), c.elemBytes), g.radix, b*stride)
	}
	rider, outside := riders{before: c.before}, from
	if inverse {
		rider, outside = riders{after: c.after}, to
	}
	_, row := Split(c.pair(outside, outside)[:rank], outermost)
	return c.Sequence(func() []node {
		groups.Operand = 1
		ps.With = c.Cursor()
		all := CutInto(1, slices.Concat([]axis{groups}, strided.Merged(axes[rank:])))
		if g.lastVectors != nil {
			all.also = []recipe.Move{{Buffer: g.lastVectors.Buffer, Bytes: c.vectorBytes}}
		}
		return []node{c.Loop(ps.Ports, all, func(int) []node {
			if Decide(c.Solver, ps.name("prefetch groups"), either(true)...) {
				prefetchNext(from)
				prefetchNext(to)
				c.prefetchRider(cmp.Or(rider.before, rider.after), append(row, rows[outermost]), groups, 1)
			}
			return c.ride(rider, ps.Ports, row, rows[outermost:][:1], func(at Ports, staged []axis) []node {
				ps, rows := ps, slices.Clone(rows)
				ps.Ports, rows[outermost] = at, staged[0]
				return g.group(ps, rows)
			})
		})}
	})
}

// group takes the axes of a group's rows, by dimension.
func (g rowGroups) group(ps pass, rows []axis) (nodes []node) {
	outermost := g.dimensions[len(g.dimensions)-1]
	column, others := Split(g.pair(g.spectrum, g.spectrum)[:len(rows)], outermost)
	lanes, around := strided.Take(strided.Merged(others), 0)
	b := column[0].Len / g.radix

	// The stage joins the group's rows where they are transformed to those of the spectrum.
	near, nearStride := g.spectrum.Place, b*column[0].Dst
	stage := func(near, far place, farStride, width int) {
		s := Sweep{Ports{near, far, ps.With}, axis{Len: g.radix, Src: nearStride, Dst: farStride}, around}
		if ps.Inverse {
			s = s.reversed()
		}
		nodes = append(nodes, g.streamedLeaf(StreamedStage{Sweep: s, Direction: Direction{Inverse: ps.Inverse}, DIF: !ps.Inverse, Joined: b, Width: width}))
	}
	if g.lastVectors == nil {
		stage(near, near, nearStride, lanes.Len)
	} else {
		nearStride = SpreadPitch(lanes.Len * g.elemBytes)
		near = g.Scratch(float64(g.radix * nearStride))
		if ps.Inverse {
			ps.From, rows[outermost].Src = near, nearStride
		} else {
			ps.To, rows[outermost].Dst = near, nearStride
		}
		stage(near, g.spectrum.Place, b*column[0].Dst, g.wholeWidth())
		stage(near.Plus((lanes.Len-g.lanes)*g.elemBytes), *g.lastVectors, b*g.vectorBytes, g.lanes)
	}
	if ps.Inverse {
		return append(nodes, g.withinRows(ps, rows, g.dimensions)...)
	}
	return append(g.withinRows(ps, rows, g.dimensions), nodes...)
}
