package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A line that is too long for a panel, or has no neighbours to fill the lanes,
// goes alone. The four-step algorithm sees it as a matrix of n1 rows and n2 columns:
//
//	X[k + n1·q] = Σj w_n2^(jq) · w_n^(jk) · Σi w_n1^(ik) · x[j + n2·i]
//
// It transforms the columns and writes them, twiddled, as the rows of a second
// matrix in scratch, whose columns then give the result in order. Most contiguous
// lines have a quicker way, in longrow.go or threefactor.go.

// minLoneLine is the length below which empty lanes cost less than further passes.
const minLoneLine = 128

// TwiddleTranspose is the leaf that multiplies element k of column j by w_n^(jk)
// as it transposes. Where a table of those would outgrow the cache, k is split
// into a multiple of Period and the rest, and each part has a table of its own.
type TwiddleTranspose struct {
	Transpose
	Direction
	N, Columns, Period int
	Column             recipe.Buffer // a cursor that counts the columns before the tile
}

func (t TwiddleTranspose) String() string {
	return fmt.Sprintf("twiddle in %d parts and %v%v", t.Len/t.Period, t.Transpose, t.Direction)
}

func (p *Solver) goesByLine(ps pass, a axis, around []axis) bool {
	return a.Len >= minLoneLine && settle(p, ps.name("by line"), func() []bool {
		t, best := p.chooseLanes(a, around), p.methods(a, around, ps.Signs)[0]
		if best.rowRadix != 0 {
			return either(!p.rowFits(a.Len))
		}
		sideBySide := t.in == direct && t.out == direct && t.lanes.Len > 1
		outgrowsCache := !sideBySide && a.Len > 2*p.l2/p.vectorBytes
		wastesLanes := t.lanes.Len < p.lanes && min(p.matrices(a.Len)[0].cost, p.bluesteinCost(a.Len))+p.stridedCost(a) < best.cost
		return either(outgrowsCache || wastesLanes)
	})
}

// rowFits reports whether a row and its panel stay in the second-level cache.
func (p *Solver) rowFits(n int) bool { return n <= p.residentBytes()/p.elemBytes }

// stridedCost is that of copying a line with gaps in and out, an element at a time.
func (p *Solver) stridedCost(a axis) float64 {
	if a.Src == p.elemBytes && a.Dst == p.elemBytes {
		return 0
	}
	return 2 * p.accessCost(copied)
}

// line plans a lone line.
func (p *Solver) line(ps pass, a axis) []node {
	if columns := p.awkwardRow(a.Len); columns != 0 {
		return p.awkwardLine(ps, a, columns)
	}
	if p.prefersBluestein(a.Len) {
		return p.bluestein(ps, a)
	}
	if p.longRowMethod(ps, a).radices == nil {
		if side := p.squareSide(ps, a); side != 0 {
			return p.threeFactors(ps, a, side)
		}
	}
	return p.throughScratch(ps, a)
}

// throughScratch plans a line that touches its destination only to write the result.
func (p *Solver) throughScratch(ps pass, a axis) []node {
	if m := p.longRowMethod(ps, a); m.radices != nil {
		return p.longRow(ps, a, m)
	}
	return p.fourStep(ps, a)
}

func (p *Solver) prefersBluestein(n int) bool { return p.bluesteinCost(n) < p.matrices(n)[0].cost }

// matrices lists the ways to see a line as n1·n2, cheapest first. The cost is infinite if none fills the lanes.
func (p *Solver) matrices(n int) (found []factoring) {
	for _, pair := range divisors(n) {
		d := pair[0]
		if d < max(p.lanes, 2) || len(found) >= maxOptions {
			break
		}
		// A lopsided matrix has one panel that is far out of cache.
		cost := math.Log2(float64(pair[1])/float64(d)) + p.kernelCost(kernel.TwiddleTranspose, 1)/float64(p.lanes)
		cost += p.length(d).twiddled.cost*p.waste(n/d) + p.length(n/d).twiddled.cost*p.waste(d)
		found = append(found, factoring{[]int{n / d, d}, cost}, factoring{[]int{d, n / d}, cost})
	}
	if found == nil {
		return []factoring{{cost: math.Inf(1)}}
	}
	return cheapestFirst(found)
}

// matricesWith keeps those whose twiddles can take the signs.
func (p *Solver) matricesWith(n int, signs Signs) []factoring {
	return slices.DeleteFunc(p.matrices(n), func(f factoring) bool {
		return f.radices == nil || signs.Output && f.radices[0]%2 == 1 || signs.Input && f.radices[1]%2 == 1
	})
}

func (p *Solver) fourStep(ps pass, a axis) []node {
	sides := settle(p, ps.name("matrix"), func() []factoring { return p.matricesWith(a.Len, ps.Signs) }).radices
	n1, n2 := sides[0], sides[1]
	pitch := SpreadPitch(n1 * p.elemBytes)
	matrix := p.Scratch(float64(pitch) * float64(n2))

	first, second := ps.part("first", ps.From, matrix), ps.part("second", matrix, ps.To)
	first.With = p.Cursor()
	first.Signs = Signs{}
	second.Direction = Direction{Inverse: ps.Inverse}
	column, lanes := a.Every(n2, n1), a.Every(1, n2)
	column.Dst, column.Operand = p.elemBytes, 0
	lanes.Dst, lanes.Operand = pitch, 1
	whole := p.chooseLanes(column, []axis{lanes})
	whole.lanes, whole.blocks = lanes, axis{Len: 1}
	whole.out = transposed
	whole.overlaps = true
	radices := settle(p, first.name("method"), func() []method { return p.columnMethods(column, lanes) }).radices
	period := settle(p, first.name("twiddle period"), func() []int { return p.twiddlePeriods(n1, n2) })
	transposing := p.tiles(first, whole, func(t tile) []node {
		return p.rideOnTile(riders{before: ps.riders.before}, first, t, func(first pass, t tile) []node {
			nodes, c := p.columnsToPanel(first, t, radices)
			out := TwiddleTranspose{p.transposeOut(first.Ports, t, c.Dst.View), Direction{Inverse: ps.Inverse, Signs: ps.Signs}, a.Len, n2, period, first.With.Buffer}
			out.Dst.Ahead = t.writeAhead(out.Dst.Vectors.Step)
			return append(nodes, p.Leaf(out, out.Src.Place, matrix, t.volume(), p.kernelCost(kernel.TwiddleTranspose, 1)/float64(p.lanes), productFlops))
		})
	})

	column, lanes = a.Every(n1, n2), a.Every(1, n1)
	column.Src, column.Operand = pitch, 0
	lanes.Src, lanes.Operand = p.elemBytes, 0
	if ps.riders.after == nil {
		return []node{transposing, p.pass(second, column, []axis{lanes})}
	}
	radices = settle(p, second.name("method"), func() []method { return p.columnMethods(column, lanes) }).radices
	whole = wholeTile(column, []axis{lanes}, 0)
	return []node{transposing, p.lastColumns(second, whole, radices)}
}

// lastColumns plans the last pass of a line, with any formula that follows it.
func (p *Solver) lastColumns(ps pass, whole tile, radices []int) node {
	return p.tiles(ps, whole, func(t tile) []node {
		return p.rideOnTile(riders{after: ps.riders.after}, ps, t, func(ps pass, t tile) []node { return p.columns(ps, t, radices) })
	})
}

// columnMethods keeps those that have a line in each lane, and a panel.
func (p *Solver) columnMethods(column, lanes axis) []method {
	return slices.DeleteFunc(p.methods(column, []axis{lanes}, Signs{}), func(m method) bool { return m.shortRows || m.rowRadix != 0 })
}

// twiddlePeriods lists divisors of n1. A period of n1 spares a product, and one near its root has the smallest tables.
func (p *Solver) twiddlePeriods(n1, n2 int) []int {
	rows := func(d int) float64 { return float64(d+n1/d) * math.Pow(p.waste(d), 4) }
	smallest := n1
	for _, pair := range divisors(n1) {
		for _, d := range pair {
			if d >= p.lanes && rows(d) < rows(smallest) {
				smallest = d
			}
		}
	}
	if n1*n2 <= p.l2/p.elemBytes {
		return []int{n1, smallest}
	}
	return []int{smallest, n1}
}
