package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A Convolution takes columns forward, multiplies them by Factors and brings them
// back. It decimates in frequency from its last radix to its first, the core, and
// then in time. So all of its layouts are in output order, and no digits are reversed.
type Convolution struct {
	Columns
	Factors   Layout
	FusedCore bool // one kernel does the core's two butterflies and the product
}

// FilteredColumns is the leaf that convolves a tile, with the operand as its factors.
type FilteredColumns struct {
	Convolution

	// Unless the operand is arranged, each cached block of it is gathered from here into Factors, times the call's scale.
	Unarranged *Layout
}

func (f FilteredColumns) String() string {
	return fmt.Sprint("filtered ", f.Columns, note(f.Unarranged == nil, "arranged response"), note(f.Unarranged != nil, "scaled"))
}

// filterMiddle is the steps that a forward transform fuses with.
var filterMiddle = []Step{Multiply{}, Scale{}, Fourier{Inverse: true}}

// filterColumns gives the outermost dimension of a spectrum and the axes around it, the first of which are its lanes.
// Fusing needs a single response, and columns that lie side by side both in that and in the data. Otherwise around is nil.
func (c *chain) filterColumns(spectrum array, outermost int) (column axis, around []axis) {
	multiplied := *c
	multiplied.item, multiplied.multiplied = spectrum, true
	chosen, others := split(multiplied.between(spectrum), outermost)
	// The chunk's own axis is left out, since its length must not change the arithmetic.
	lanes, _ := strided.Take(strided.Merged(others[:len(others)-1]), 0)
	if e := c.elemBytes; lanes != (axis{Len: lanes.Len, Src: e, Dst: e, Operand: e}) || lanes.Len < max(c.lanes, 2) || c.multiplied || c.bank.Len > 1 {
		return column, nil
	}
	around = strided.Merged(others)
	lanes, around = strided.Take(around, slices.IndexFunc(around, func(a axis) bool { return a.Dst == c.elemBytes }))
	return chosen[0], slices.Insert(around, 0, lanes)
}

// fusedFilter plans a transform together with the product and the inverse that follow it:
// forward along the inner dimensions, all of the outermost in one pass, and back. If it cannot, it returns nil.
func (c *chain) fusedFilter() []node {
	dimensions := c.complexDimensions()
	if !c.comesNext(filterMiddle...) {
		return nil
	}
	inner, home := dimensions[:len(dimensions)-1], c.home(c.item.shape)
	column, around := c.filterColumns(home, dimensions[len(dimensions)-1])
	if around == nil || len(inner) == 0 && c.item.place != home.place {
		return nil
	}
	radices := settle(c.Solver, "fused radices", func() []factoring { return c.fusedFactorings(column) }).radices
	if radices == nil {
		return nil
	}
	nodes := c.transform(inner, 0, false)
	ps, f, _ := c.takeFilterMiddle(column, around, radices, nil)
	nodes = append(nodes, c.filteredColumns(ps, f))
	return append(nodes, c.transform(inner, 0, true)...)
}

// A filtering is the columns of a fused filter, with the response's strides as their Operand.
type filtering struct {
	line, lanes axis
	around      []axis
	radices     []int
	groupBytes  int  // of an arranged response, for one butterfly of the core on all columns; 0 if it is not arranged
	inBlocks    bool // an outer stage has split the columns
}

// takeFilterMiddle takes the steps of filterMiddle, to run where the item is. Stages of the outer radices, innermost
// first, have already split the column into blocks, and will join them. It gives the axes of those, for its caller to loop over.
func (c *chain) takeFilterMiddle(column axis, around []axis, radices, outer []int) (ps pass, f filtering, blocks []axis) {
	c.steps = c.steps[slices.Index(c.steps, filterMiddle[0])+1:]
	ps = c.passTo(c.item.place, false)
	n, lanes := Product(radices), around[0]
	isWhole := column.Operand == lanes.Len*c.elemBytes && !slices.ContainsFunc(around[1:], func(a axis) bool { return a.Operand != 0 })
	// A filter that goes in lanes keeps its response as it is, for calls with few items too.
	arranged := c.problem.Prepared && isWhole && (c.lanes == 1 || !c.prefersLanes(c.problem, recipe.Open))
	c.steps, c.scaled = c.steps[len(filterMiddle)-1:], arranged

	f = filtering{line: column.Every(1, n), lanes: lanes, around: around[1:], radices: radices}
	f.line.Operand = Product(outer) * column.Operand // a block holds frequencies that far apart
	if arranged {
		c.recipe.Arrangement = recipe.Arrangement{Rows: column.Len, Columns: lanes.Len, Radices: slices.Concat(radices, outer)}
		f.groupBytes = ceilDiv(lanes.Len, c.lanes) * radices[0] * c.vectorBytes
		f.lanes.Operand = radices[0] * c.elemBytes
	}
	for i, radix := range outer {
		rows := n * Product(outer[:i])
		block := column.Every(rows, radix)
		block.Operand = Product(outer[i+1:]) * column.Operand
		if arranged {
			block.Operand = rows / radices[0] * f.groupBytes
		}
		blocks = append(blocks, block)
	}
	return ps, f, blocks
}

func (p *Solver) filteredColumns(ps pass, columns filtering) node {
	n, radices := columns.line.Len, columns.radices
	whole := wholeTile(columns.line, slices.Concat([]axis{columns.lanes}, columns.around), 0)
	if whole.overlaps = true; columns.inBlocks {
		whole.rowBytes, whole.prefetch = max(min(p.l2/8/n, stripBytes), panelRowBytes), spread
	}
	return p.tiles(ps, whole, func(t tile) []node {
		e, src, dst := p.views(ps.Ports, t)
		src.Ahead, dst.Ahead = t.readAhead(src.Elem), t.writeAhead(dst.Elem)
		var f FilteredColumns
		f.Columns = p.newColumns(Direction{}, radices, e, src, dst)
		f.Src, f.Cached = src.outputOrder(radices), p.cachedStages(f.Columns, p.l1/2)
		hasCore := p.kernels.Find(kernel.ConvolveLanes, radices[0]) != nil
		if hasCore && len(radices) == 1 && !e.Vectors.Tail { // one kernel does it all, in place
			f.Work, f.FusedCore = f.Src, true
		} else {
			f.Work, f.FusedCore = p.paddedPanel(radices, e), hasCore && len(radices) > 1
		}
		if group := columns.groupBytes; group > 0 {
			groups := View{Place: ps.With, Elem: group, Vectors: e.Vectors.Evenly(radices[0] * p.vectorBytes), Block: t.blocks.Operand, Ahead: group}
			f.Factors = Layout{groups, slices.Insert(groups.outputOrder(radices[1:]).Digits, 0, p.vectorBytes)}
		} else {
			p.gatherResponse(&f, ps.With, t)
		}
		return []node{p.Leaf(f, ps.From, ps.To, t.volume(), 2*p.stagesCost(radices), 2*transformFlops(n)+productFlops)}
	})
}

// gatherResponse has a tile take each cached block of its response into scratch.
func (p *Solver) gatherResponse(f *FilteredColumns, at place, t tile) {
	response := View{Place: at, Elem: t.line.Operand, Vectors: Overlapped(t.lanes.Len, t.lanes.Operand, p.lanes), Block: t.blocks.Operand}
	if f.Unarranged = new(response.inputOrder(f.Radices)); t.prefetch != nothing && f.Cached+1 < len(f.Radices) {
		f.Unarranged.Ahead = f.Unarranged.Digits[f.Cached+1]
	}
	column := Product(f.Radices[:f.Cached+1]) * p.vectorBytes
	factors := View{Elem: p.vectorBytes, Vectors: f.Vectors.Evenly(column), Block: f.Vectors.Count() * column}
	factors.Place = p.Scratch(float64(f.count())*float64(column) + float64(p.elemBytes))
	f.Factors = factors.outputOrder(f.Radices)
}

// fusedFactorings lists a core of any factor, and then factors that have a kernel
// for each direction. Its last option, which has no radices, is not to fuse.
func (p *Solver) fusedFactorings(a axis) (options []factoring) {
	for _, core := range p.length(a.Len).factors {
		apart := 2*p.stageCost(core, false) + p.kernelCost(kernel.MultiplyLanes, 1)
		if core == a.Len {
			options = append(options, factoring{[]int{core}, apart + 2*p.crowding(core, a.Dst)})
		}
		product := min(p.kernelCost(kernel.ConvolveLanes, core), apart)
		for _, outer := range p.length(a.Len / core).factors {
			middle := p.thereAndBack(roundTrip{n: a.Len / core / outer})
			cost := product + middle.cost + p.roundTripCost(outer) + 2*p.crowding(outer, a.Len/outer*a.Dst)
			options = append(options, factoring{slices.Concat([]int{core}, middle.radices, []int{outer}), cost})
		}
	}
	return orNone(cheapestFirst(options), true)
}

func (p *Solver) roundTripCost(radix int) float64 {
	return p.kernelCost(kernel.DIF, radix) + p.kernelCost(kernel.DIT, radix)
}
