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

// FilteredColumns is the leaf that convolves a tile, with the response as its factors.
type FilteredColumns struct {
	Convolution

	// Unless the response is arranged, each cached block of it is gathered from here into Factors, times the call's scale.
	Unarranged *Layout

	// Or else these leaves run a formula on each cached block of the spectrum, and the way back takes the call's scale.
	// The formula's arrays have Moves for a step of each digit.
	Formula []recipe.Node
	Moves   [][]recipe.Move
}

func (f FilteredColumns) String() string {
	text := fmt.Sprint("filtered ", f.Columns)
	switch {
	case f.Formula != nil:
		return fmt.Sprintf("%s, by a formula of %d sweeps, scaled", text, len(f.Formula))
	case f.Unarranged != nil:
		return text + ", scaled"
	}
	return text + ", arranged response"
}

// OperandProduct is the leaf that multiplies by the response.
type OperandProduct struct{ Sweep }

func (OperandProduct) String() string { return "times the operand" }

func (p *Solver) operandProduct(s Sweep) []node {
	return []node{p.sweep(OperandProduct{s}, s, productFlops)}
}

func (c *transformer) filter() []node {
	if c.request.Kind == Filter {
		if nodes := firstThatApplies(c.bufferedFilter, c.streamedFilter); nodes != nil {
			return nodes
		}
		return c.filterComplexAxes()
	}
	if nodes := c.streamedFilter(); nodes != nil {
		return nodes
	}
	return slices.Concat(c.halve(), c.filterComplexAxes(), c.unhalve())
}

// filterComplexAxes goes forward along every axis but a halved one, through the middle, and back.
func (c *transformer) filterComplexAxes() []node {
	if nodes := c.fusedFilter(); nodes != nil {
		return nodes
	}
	nodes := c.transform(c.complexDimensions(), 0, false)
	if f := c.request.Middle; f != nil {
		ps, axes := c.advance(c.item.Shape, false)
		nodes = append(nodes, c.Formula(f, ps.Ports, axes))
	}
	c.phase = backward
	c.scaled, c.multiplied = true, c.request.Middle == nil
	return append(nodes, c.inverseTransform()...)
}

// multiplyNow takes a waiting product in a sweep of its own.
func (c *transformer) multiplyNow() []node {
	if !c.multiplied {
		return nil
	}
	ps, axes := c.advance(c.item.Shape, false)
	c.scaled = ps.Scaled
	return []node{c.sweeps(ps.Ports, axes, c.operandProduct)}
}

// filterColumns gives the outermost dimension of a spectrum and the axes around it, the first of which are its lanes.
// Fusing needs columns that lie side by side both in the data and in any response. Otherwise around is nil.
func (c *transformer) filterColumns(spectrum array, outermost int) (column axis, around []axis) {
	chosen, others := Split(c.withResponse(c.pair(spectrum, spectrum)), outermost)
	// The chunk's own axis is left out, since its length must not change the arithmetic.
	lanes, _ := strided.Take(strided.Merged(others[:len(others)-1]), 0)
	areSideBySide := lanes.Dst == c.elemBytes && (lanes.Operand == c.elemBytes || c.request.Middle != nil)
	if !areSideBySide || lanes.Len < max(c.lanes, 2) {
		return column, nil
	}
	around = strided.Merged(others)
	lanes, around = strided.Take(around, slices.IndexFunc(around, func(a axis) bool { return a.Dst == c.elemBytes }))
	return chosen[0], slices.Insert(around, 0, lanes)
}

// fusedFilter goes forward along the inner dimensions, does all of the outermost in one pass, and goes back. If it cannot, it returns nil.
func (c *transformer) fusedFilter() []node {
	dimensions := c.complexDimensions()
	if len(dimensions) == 0 {
		return nil
	}
	inner, spectrum := dimensions[:len(dimensions)-1], c.arrayFor(c.item.Shape)
	column, around := c.filterColumns(spectrum, dimensions[len(dimensions)-1])
	if around == nil || len(inner) == 0 && c.item.Place != spectrum.Place {
		return nil
	}
	radices := settle(c.Solver, "fused radices", func() []factoring { return c.fusedFactorings(column) }).radices
	if radices == nil {
		return nil
	}
	nodes := c.transform(inner, 0, false)
	ps, columns, _ := c.filterMiddle(column, around, radices, nil)
	nodes = append(nodes, c.filteredColumns(ps, columns))
	return append(nodes, c.transform(inner, 0, true)...)
}

// fusedColumns is those of a fused filter, with the response's strides as their Operand.
type fusedColumns struct {
	line, lanes axis
	around      []axis
	radices     []int
	middle      *Formula // nil for a product with the response
	groupBytes  int      // of an arranged response, for one butterfly of the core on all columns; 0 if it is not arranged
	inBlocks    bool     // an outer stage has split the columns
}

// filterMiddle describes the columns where the item is, and turns the transformer back. Stages of the outer radices, innermost
// first, have already split the column into blocks, and will join them. It gives the axes of those, for its caller to loop over.
func (c *transformer) filterMiddle(column axis, around []axis, radices, outer []int) (ps pass, f fusedColumns, blocks []axis) {
	c.phase = filtering
	ps = c.passTo(c.item.Place, false)
	n, lanes := Product(radices), around[0]
	isWhole := column.Operand == lanes.Len*c.elemBytes && !slices.ContainsFunc(around[1:], func(a axis) bool { return a.Operand != 0 })
	arranged := c.request.Prepared && isWhole
	c.phase = backward
	c.scaled = arranged // no gathering takes the scale

	// An axis of the spectrum steps through the data by rows, and through the frequencies by others.
	spectral := func(rows, frequencies, count int) axis {
		a := column.Every(frequencies, count)
		a.Src, a.Dst = rows*column.Src, rows*column.Dst
		return a
	}
	f = fusedColumns{line: spectral(1, Product(outer), n), lanes: lanes, around: around[1:], radices: radices, middle: c.request.Middle}
	if arranged {
		c.recipe.Arrangement = recipe.Arrangement{Rows: column.Len, Columns: lanes.Len, Radices: slices.Concat(radices, outer)}
		f.groupBytes = CeilDiv(lanes.Len, c.lanes) * radices[0] * c.vectorBytes
		f.lanes.Operand = radices[0] * c.elemBytes
	}
	for i, radix := range outer {
		rows := n * Product(outer[:i])
		block := spectral(rows, Product(outer[i+1:]), radix)
		if arranged {
			block.Operand = rows / radices[0] * f.groupBytes
		}
		blocks = append(blocks, block)
	}
	return ps, f, blocks
}

func (p *Solver) filteredColumns(ps pass, columns fusedColumns) node {
	n, radices := columns.line.Len, columns.radices
	whole := wholeTile(columns.line, slices.Concat([]axis{columns.lanes}, columns.around), 0)
	whole.overlaps = true
	if columns.inBlocks {
		whole.rowBytes = max(min(p.stripPanelBytes()/n, stripBytes), panelRowBytes)
		whole.prefetch = spread
	}
	return p.tiles(ps, whole, func(t tile) []node {
		e, src, dst := p.views(ps.Ports, t)
		src.Ahead, dst.Ahead = t.readAhead(src.Elem), t.writeAhead(dst.Elem)
		var f FilteredColumns
		f.Columns = p.newColumns(Direction{}, radices, e, src, dst)
		f.Src = src.outputOrder(radices)
		f.Cached = p.cachedStages(f.Columns, p.cachedBlockBytes())
		hasCore := columns.middle == nil && p.kernels.Find(kernel.ConvolveLanes, radices[0]) != nil
		worksInPlace := len(radices) == 1 && !e.Vectors.Tail && (hasCore || columns.middle != nil)
		f.Work = f.Src
		if !worksInPlace {
			f.Work = p.paddedPanel(radices, e)
		}
		f.FusedCore = hasCore && (worksInPlace || len(radices) > 1)
		switch {
		case columns.middle != nil:
			p.runFormula(&f, columns.middle, t)
		case columns.groupBytes > 0:
			group := columns.groupBytes
			groups := View{Place: ps.With, Elem: group, Vectors: e.Vectors.Evenly(radices[0] * p.vectorBytes), Block: t.blocks.Operand, Ahead: group}
			f.Factors = Layout{groups, slices.Insert(groups.outputOrder(radices[1:]).Digits, 0, p.vectorBytes)}
		default:
			p.gatherResponse(&f, ps.With, t)
		}
		return []node{p.Leaf(f, ps.From, ps.To, t.volume(), 2*p.stagesCost(radices), 2*transformFlops(n)+productFlops)}
	})
}

// gatherResponse has a tile take each cached block of its response into scratch.
func (p *Solver) gatherResponse(f *FilteredColumns, at place, t tile) {
	response := View{Place: at, Elem: t.line.Operand, Vectors: Overlapped(t.lanes.Len, t.lanes.Operand, p.lanes), Block: t.blocks.Operand}
	f.Unarranged = new(response.inputOrder(f.Radices))
	if t.prefetch != nothing && f.Cached+1 < len(f.Radices) {
		f.Unarranged.Ahead = f.Unarranged.Digits[f.Cached+1]
	}
	column := Product(f.Radices[:f.Cached+1]) * p.vectorBytes
	factors := View{Elem: p.vectorBytes, Vectors: f.Vectors.Evenly(column), Block: f.Vectors.Count() * column}
	factors.Place = p.Scratch(float64(f.count())*float64(column) + float64(p.elemBytes))
	f.Factors = factors.outputOrder(f.Radices)
}

// runFormula has a tile take each cached block of its spectrum through a formula, where it lies.
func (p *Solver) runFormula(f *FilteredColumns, middle *Formula, t tile) {
	inWork := func(a axis, stride int) axis {
		a.Src, a.Dst = stride, stride
		return a
	}
	around := []axis{inWork(t.blocks, f.Work.Block)}
	for d, radix := range f.Radices {
		digit := t.line.Every(Product(f.Radices[d+1:]), radix) // the first digit is the most significant of a frequency
		f.Moves = append(f.Moves, p.movesOf(middle.Arrays(), digit))
		if d <= f.Cached {
			around = append(around, inWork(digit, f.Work.Digits[d]))
		}
	}
	program := middle.Program()
	columns := func(at place, first, count int) {
		axes := slices.Concat([]axis{inWork(t.lanes.Every(1, count), p.elemBytes)}, strided.Sorted(around))
		f.Formula = append(f.Formula, p.block(middle.shifted(t.lanes, first), program, Ports{From: at, To: at}, axes)...)
	}
	columns(f.Work.Place, 0, f.Vectors.Whole*p.lanes)
	if f.Vectors.Tail {
		columns(f.Work.Plus(f.Work.Vectors.Last), t.lanes.Len-p.lanes, p.lanes)
	}
}

func (p *Solver) movesOf(arrays []Array, a axis) []recipe.Move {
	defer p.Follow(arrays...)()
	return p.moves(Ports{}, axis{Dimension: a.Dimension, Step: a.Step})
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
