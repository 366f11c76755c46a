package planner

import (
	"math"
	"slices"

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
	column, around := c.filterColumns(c.home(spectrum), dimensions[len(dimensions)-1])
	if around == nil {
		return nil
	}
	outer := settle(c.planner, "outer radices", func() []factoring { return c.outerRadices(column, around) }).radices
	if outer == nil {
		return nil
	}
	r := outer[0]
	radices := settle(c.planner, "block radices", func() []factoring {
		options := c.fusedFactorings(column.Every(1, column.Len/r))
		return options[:len(options)-1]
	}).radices

	rest := c.steps[len(following):]
	nodes := []node{c.rowGroups(spectrum, false, dimensions, r)}
	c.steps = c.steps[slices.Index(c.steps, filterMiddle[0]):]
	nodes = append(nodes, c.filteredColumns(column, around, radices, r))
	c.steps = rest
	return append(nodes, c.rowGroups(outside, true, dimensions, r))
}

// outerRadices lists the choices of r, and that of not streaming.
func (p *planner) outerRadices(column axis, around []axis) (options []factoring) {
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
		if b := column.Len / r; column.Len%r == 0 && !slices.ContainsFunc(p.length(b).factors, p.isRader) {
			if block := p.fusedFactorings(column.Every(1, b))[0]; block.radices != nil {
				cost := p.roundTripCost(r) + block.cost + narrowingCost*math.Log2(float64(b))
				if r > p.l1Ways {
					cost += crowdedCost
				}
				options = append(options, factoring{[]int{r}, cost})
			}
		}
	}
	options = cheapestFirst(options)
	if options = options[:min(len(options), maxOptions-1)]; p.repaysStreaming(column, width) {
		return append(options, factoring{})
	}
	return slices.Insert(options, 0, factoring{})
}

// rowGroups plans the first sweep, which takes the item to its next shape, or if inverse the third.
func (c *chain) rowGroups(next shape, inverse bool, dimensions []int, r int) node {
	outermost, spectrum := dimensions[len(dimensions)-1], c.home(next)
	if inverse {
		spectrum = c.item
	}
	from := c.item
	ps, axes := c.advance(next, inverse)
	rank, b := len(next.lens), axes[outermost].Len/r
	groups, rows := axes[outermost].Every(1, b), slices.Clone(axes[:rank])
	rows[outermost] = rows[outermost].Every(b, r)

	column, others := split(c.pair(spectrum, spectrum)[:rank], outermost)
	lanes, around := strided.Take(strided.Merged(others), 0)
	rowBytes := func(a array) int {
		_, row := split(c.pair(a, a)[:rank], outermost)
		return runOf(row, a.format.ElementSize(c.problem.Double), c.elemBytes)
	}
	return c.sequence(func() []node {
		groups.Operand, ps.With = 1, c.cursor()
		stage := StreamedStage{
			Sweep:     Sweep{Ports{spectrum.place, spectrum.place, ps.With}, column[0].Every(b, r), around},
			Direction: Direction{Inverse: inverse}, DIF: !inverse, Joined: b, Width: lanes.Len,
		}
		return []node{c.loop(ps.Ports, cutInto(1, slices.Concat([]axis{groups}, strided.Merged(axes[rank:]))), func(int) []node {
			if decide(c.planner, ps.name("prefetch groups"), either(true)...) {
				c.prefetchRuns(ps.From.Plus(groups.Src), rowBytes(from), r, b*groups.Src)
				c.prefetchRuns(ps.To.Plus(groups.Dst), rowBytes(c.item), r, b*groups.Dst)
			}
			if inverse {
				return append([]node{c.streamedLeaf(stage)}, c.withinRows(ps, rows, dimensions)...)
			}
			return append(c.withinRows(ps, rows, dimensions), c.streamedLeaf(stage))
		})}
	})
}
