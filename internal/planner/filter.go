package planner

import (
	"fmt"
	"math"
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

// fusedFilter plans a transform together with the product and the inverse that
// follow it: forward along the inner dimensions, all of the outermost in one
// pass, and back. It needs a single response, and columns that lie side by side
// both in that and in the data. Otherwise it returns nil.
func (c *chain) fusedFilter(f Fourier, dimensions []int) []node {
	following := []Step{Multiply{}, Scale{}, Fourier{Inverse: true}}
	if f.Inverse || c.multiplied || c.bank.Len > 1 || !slices.Equal(c.steps[:min(len(following), len(c.steps))], following) {
		return nil
	}
	inner, outermost := dimensions[:len(dimensions)-1], dimensions[len(dimensions)-1]
	spectrum := *c
	spectrum.item, spectrum.multiplied = c.home(c.item.shape), true
	axes := spectrum.between(spectrum.item)
	column, others := split(axes, outermost)
	// The chunk's own axis is left out, since its length must not change the arithmetic.
	lanes, _ := strided.Take(strided.Merged(others[:len(others)-1]), 0)
	if e := c.elemBytes; lanes != (axis{Len: lanes.Len, Src: e, Dst: e, Operand: e}) || lanes.Len < max(c.lanes, 2) ||
		len(inner) == 0 && c.item.place != spectrum.item.place {
		return nil
	}
	radices := settle(c.planner, "fused radices", func() []factoring { return c.fusedFactorings(column[0]) }).radices
	if radices == nil {
		return nil
	}

	nodes := c.transform(inner, 0, false)
	c.steps = c.steps[1:]
	ps, _ := c.advance(c.item.shape, false)
	around := strided.Merged(others)
	nodes = append(nodes, c.filteredColumns(ps, wholeTile(column[0], around, slices.IndexFunc(around, func(a axis) bool { return a.Dst == c.elemBytes })), radices))
	c.steps, c.scaled = c.steps[len(following)-1:], c.recipe.Arrangement.Radices != nil
	return append(nodes, c.transform(inner, 0, true)...)
}

func (c *chain) filteredColumns(ps pass, whole tile, radices []int) node {
	n, vector := whole.line.Len, c.vectorBytes
	varies := func(a axis) bool { return a.Operand != 0 }
	isWhole := whole.line.Operand == whole.lanes.Len*c.elemBytes && !varies(whole.blocks) && !slices.ContainsFunc(whole.others, varies)
	arranged := c.problem.Prepared && isWhole
	if arranged {
		c.recipe.Arrangement = recipe.Arrangement{Rows: n, Columns: whole.lanes.Len, Radices: radices, Pitch: arrangedPitch(n)}
		whole.lanes.Operand = arrangedPitch(n) * c.elemBytes
	}
	whole.overlaps = true
	return c.tiles(ps, whole, func(t tile) []node {
		e, src, dst := c.views(ps.Ports, t)
		src.Ahead, dst.Ahead = t.readAhead(src.Elem), t.writeAhead(dst.Elem)
		var f FilteredColumns
		f.Columns = c.newColumns(Direction{}, radices, e, src, dst)
		f.Src, f.Work, f.Cached = src.outputOrder(radices), c.paddedPanel(radices, e), c.cachedStages(f.Columns, c.l1/2)
		f.FusedCore = len(radices) > 1 && c.kernels.Find(kernel.ConvolveLanes, radices[0]) != nil

		factors := View{Place: ps.With, Elem: vector, Vectors: e.Vectors.Evenly(t.lanes.Operand * c.lanes), Ahead: radices[0] * vector}
		if !arranged {
			response := View{Place: ps.With, Elem: t.line.Operand, Vectors: Overlapped(t.lanes.Len, t.lanes.Operand, c.lanes), Block: t.blocks.Operand}
			if f.Unarranged = new(response.inputOrder(radices)); t.prefetch != nothing && f.Cached+1 < len(radices) {
				f.Unarranged.Ahead = f.Unarranged.Digits[f.Cached+1]
			}
			column := Product(radices[:f.Cached+1]) * vector
			factors = View{Elem: vector, Vectors: e.Vectors.Evenly(column), Block: e.Vectors.Count() * column}
			factors.Place = c.scratch(float64(e.count())*float64(column) + float64(c.elemBytes))
		}
		f.Factors = factors.outputOrder(radices)
		return []node{c.leaf(f, ps.From, ps.To, t.volume(), 2*c.stagesCost(radices), 2*transformFlops(n)+productFlops)}
	})
}

// arrangedPitch is the room for each column. Its gap keeps those of a tile in different cache sets.
func arrangedPitch(rows int) int {
	const crowded, gap = 32, 18
	if rows%crowded == 0 && rows > 4*crowded {
		return rows + gap
	}
	return rows
}

// fusedFactorings lists a core of any factor, and then factors that have a kernel
// for each direction. Its last option, which has no radices, is not to fuse.
func (p *planner) fusedFactorings(a axis) (options []factoring) {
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
	options = cheapestFirst(options)
	return append(options[:min(len(options), maxOptions-1)], factoring{})
}

func (p *planner) roundTripCost(radix int) float64 {
	return p.kernelCost(kernel.DIF, radix) + p.kernelCost(kernel.DIT, radix)
}

// A roundTrip is a length that twiddled stages take there and back. With a core, it is a whole convolution, one vector wide.
type roundTrip struct {
	n        int
	withCore bool
}

// thereAndBack finds the cheapest radices, innermost first. The cost is infinite if kernels alone cannot do it.
func (p *planner) thereAndBack(trip roundTrip) factoring {
	best, known := p.roundTrips[trip]
	if known || trip == (roundTrip{n: 1}) {
		return best
	}
	if best.cost = math.Inf(1); trip.withCore {
		best = factoring{[]int{trip.n}, p.kernelCost(kernel.Convolve, trip.n)}
	}
	for r := 2; r <= min(trip.n, kernel.MaxRadix); r++ {
		if trip.n%r != 0 || math.IsInf(p.roundTripCost(r), 1) {
			continue
		}
		inner := p.thereAndBack(roundTrip{trip.n / r, trip.withCore})
		if inner.cost += p.roundTripCost(r); trip.withCore {
			inner.cost += 2 * p.crowding(r, trip.n/r*p.vectorBytes)
		}
		if inner.cost < best.cost {
			best = factoring{append(slices.Clone(inner.radices), r), inner.cost}
		}
	}
	p.roundTrips[trip] = best
	return best
}
