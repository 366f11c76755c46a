package solver

import (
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

// streamedFilter plans all of a complex or real filter so, from the step in hand, or returns nil.
func (c *chain) streamedFilter() []node {
	dimensions, outside, spectrum, following := c.complexDimensions(), c.item.shape, c.item.shape, filterMiddle
	if outside.format == Real {
		spectrum, following = Halve{}.result(outside), slices.Concat([]Step{Fourier{}}, filterMiddle, []Step{Unhalve{}})
	}
	if !c.comesNext(following...) || len(dimensions) == 0 || outside.format != Real && (len(dimensions) == 1 || outside.format != Complex) {
		return nil
	}
	outermost, home := dimensions[len(dimensions)-1], c.spectrumOverReals(dimensions)
	overReals := home.strides != nil
	if !overReals {
		home = c.home(spectrum)
	}
	column, around := c.filterColumns(home, outermost)
	if around == nil {
		return nil
	}
	outer := settle(c.Solver, "outer radices", func() []factoring { return c.outerRadices(column, around) }).radices
	if outer == nil {
		return nil
	}
	r := outer[0]
	radices := settle(c.Solver, "block radices", func() []factoring {
		options := c.fusedFactorings(column.Every(1, column.Len/r))
		return options[:len(options)-1]
	}).radices

	g := rowGroups{chain: c, dimensions: dimensions, radix: r, spectrum: home}
	if overReals {
		g.lastVectors = new(c.Scratch(float64(column.Len) * float64(c.vectorBytes)))
	}
	rest, nodes := c.steps[len(following):], []node{g.sweep(home, false)}
	ps, columns, blocks := c.takeFilterMiddle(column, around, radices, outer)
	columns.around, columns.inBlocks = slices.Concat(blocks, columns.around), true
	if overReals {
		last, width, inScratch := columns, g.wholeWidth(), *g.lastVectors
		last.lanes.Len, columns.lanes.Len, last.around = c.lanes, width, slices.Clone(columns.around)
		last.line.Src, last.line.Dst = c.vectorBytes, c.vectorBytes
		last.around[0].Src, last.around[0].Dst = last.line.Len*c.vectorBytes, last.line.Len*c.vectorBytes
		lastPass := ps.part("last vector", inScratch, inScratch)
		if lastPass.With.Offset += width * last.lanes.Operand; columns.groupBytes == 0 {
			lastPass.With = ps.With.Plus((around[0].Len - c.lanes) * last.lanes.Operand)
		}
		nodes = append(nodes, c.filteredColumns(lastPass, last))
	}
	nodes, c.steps = append(nodes, c.filteredColumns(ps, columns)), rest
	return append(nodes, g.sweep(c.home(outside), true))
}

// spectrumOverReals lays a lone real plane's spectrum over its result, if that can be done. Each row has room for all but its last vector.
func (c *chain) spectrumOverReals(dimensions []int) array {
	last := len(c.item.lens) - 1
	if c.item.format != Real || len(dimensions) > 1 || Product(c.batch) > 1 || c.item.lens[last] < 2*c.lanes || c.bank.Len > 1 {
		return array{}
	}
	a := c.home(c.item.shape)
	if a.strides[last] != c.elemBytes/2 {
		return array{}
	}
	a.shape, a.strides = Halve{}.result(a.shape), slices.Clone(a.strides)
	a.strides[last] = c.elemBytes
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
	for r := 2; r <= min(maxStreams, column.Len/2, p.l2/2/p.elemBytes/width); r++ {
		if b := column.Len / r; column.Len%r == 0 && !p.needsRader(b) {
			if block := p.fusedFactorings(column.Every(1, b))[0]; block.radices != nil {
				cost := p.roundTripCost(r) + block.cost + narrowingCost*math.Log2(float64(b))
				if r > p.l1Ways {
					cost += crowdedCost
				}
				options = append(options, factoring{[]int{r}, cost})
			}
		}
	}
	return orNone(cheapestFirst(options), p.repaysStreaming(column.Len, width, false))
}

// rowGroups is the first and third sweeps.
type rowGroups struct {
	*chain
	dimensions []int
	radix      int
	spectrum   array

	// If the spectrum lies over the reals, this has the last vector of each row, and a group's whole rows go through scratch.
	lastVectors *place
}

// wholeWidth is the columns that such a spectrum has in its own rows.
func (g rowGroups) wholeWidth() int { return g.item.lens[len(g.item.lens)-1] / 2 / g.lanes * g.lanes }

// sweep takes the item to its spectrum, or if inverse from that.
func (g rowGroups) sweep(to array, inverse bool) node {
	c, from, outermost, rank := g.chain, g.item, g.dimensions[len(g.dimensions)-1], len(to.lens)
	ps, axes := c.passTo(to.place, inverse), c.pair(from, to)
	c.item, c.scaled = to, false
	b := axes[outermost].Len / g.radix
	groups, rows := axes[outermost].Every(1, b), slices.Clone(axes[:rank])
	rows[outermost] = rows[outermost].Every(b, g.radix)
	prefetchNext := func(a array) {
		_, row := split(c.pair(a, a)[:rank], outermost)
		stride := a.strides[outermost]
		c.prefetchRuns(a.Plus(stride), runOf(row, a.format.ElementSize(c.problem.Double), c.elemBytes), g.radix, b*stride)
	}
	return c.Sequence(func() []node {
		groups.Operand, ps.With = 1, c.Cursor()
		all := CutInto(1, slices.Concat([]axis{groups}, strided.Merged(axes[rank:])))
		if g.lastVectors != nil {
			all.also = []recipe.Move{{Buffer: g.lastVectors.Buffer, Bytes: c.vectorBytes}}
		}
		return []node{c.Loop(ps.Ports, all, func(int) []node {
			if Decide(c.Solver, ps.name("prefetch groups"), either(true)...) {
				prefetchNext(from)
				prefetchNext(to)
			}
			return g.group(ps, rows)
		})}
	})
}

// group takes the axes of a group's rows, by dimension.
func (g rowGroups) group(ps pass, rows []axis) (nodes []node) {
	outermost := g.dimensions[len(g.dimensions)-1]
	column, others := split(g.pair(g.spectrum, g.spectrum)[:len(rows)], outermost)
	lanes, around := strided.Take(strided.Merged(others), 0)
	b := column[0].Len / g.radix

	// The stage joins the group's rows where they are transformed to those of the spectrum.
	near, nearStride := g.spectrum.place, b*column[0].Dst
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
		nearStride = spreadPitch(lanes.Len * g.elemBytes)
		if near = g.Scratch(float64(g.radix * nearStride)); ps.Inverse {
			ps.From, rows[outermost].Src = near, nearStride
		} else {
			ps.To, rows[outermost].Dst = near, nearStride
		}
		stage(near, g.spectrum.place, b*column[0].Dst, g.wholeWidth())
		stage(near.Plus((lanes.Len-g.lanes)*g.elemBytes), *g.lastVectors, b*g.vectorBytes, g.lanes)
	}
	if ps.Inverse {
		return append(nodes, g.withinRows(ps, rows, g.dimensions)...)
	}
	return append(g.withinRows(ps, rows, g.dimensions), nodes...)
}
