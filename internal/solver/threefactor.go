package solver

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A long contiguous line of n = a·c·a needs no second matrix. With x[i][m][j] its input,
//
//	X[q][p][k] = Σj w_a^(jq) · w_ca^(jp) · Σm w_c^(mp) · w_n^(jk) · w_ca^(mk) · Σi w_a^(ik) · x[i][m][j]
//
// The first sweep takes the inner sum on the square of each m, and transposes that where it lies. The other two are
// transforms of columns. The stages of the first and the last take the twiddles w_ca with their own, so that only
// w_n is a step by itself. No table exceeds a square or a row.

// squareSide decides on a, or on 0 to go through a second matrix.
func (p *Solver) squareSide(ps pass, line axis) int {
	const cachedLines = 4 // second-level caches, up to which a second matrix costs little
	n := line.Len
	if line.Src != p.elemBytes || line.Dst != p.elemBytes || p.needsRader(n) {
		return 0
	}
	return settle(p, ps.name("square"), func() (sides []int) {
		for _, f := range p.squares(n, ps.Signs) {
			sides = append(sides, f.radices[0])
		}
		return orNone(sides, n >= cachedLines*p.l2/p.elemBytes)
	})
}

// squares lists the sides that n can have, cheapest first.
func (p *Solver) squares(n int, signs Signs) (found []factoring) {
	const (
		leastRowBytes = 256
		// Smaller squares stay in a nearer cache, but have shorter rows, and make the middle's panel outgrow the second-level cache.
		usualRowBytes, shortRowCost, spillingCost = 512, 8.0, 8.0
	)
	for a := leastRowBytes / p.elemBytes; a*a*p.elemBytes <= p.l2/3 && a*a < n; a += p.lanes {
		if n%(a*a) != 0 || signs.Input && a%2 == 1 {
			continue
		}
		c, rowBytes := n/a/a, a*p.elemBytes
		sides := p.factoringsInFrequency(a, c*rowBytes)
		if len(sides) == 0 {
			continue
		}
		cost := 2*sides[0].cost + p.factorings(c, rowBytes, rowBytes, Signs{}, 1)[0].cost
		cost += shortRowCost * max(float64(usualRowBytes)/float64(rowBytes)-1, 0)
		cost += spillingCost * max(math.Log2(float64(c)/float64(p.residentBytes()/panelRowBytes)), 0)
		found = append(found, factoring{[]int{a}, cost})
	}
	return cheapestFirst(found)
}

// factoringsInFrequency lists those of columns whose stages all have a DIF kernel. The last radix runs first.
func (p *Solver) factoringsInFrequency(n, stride int) []factoring {
	lacksKernel := func(radix int) bool { return p.kernels.Find(kernel.DIF, radix) == nil }
	options := slices.Clone(p.factorings(n, n*p.elemBytes, stride, Signs{}, maxOptions))
	return slices.DeleteFunc(options, func(f factoring) bool { return slices.ContainsFunc(f.radices, lacksKernel) })
}

func (p *Solver) threeFactors(ps pass, line axis, a int) []node {
	n := line.Len
	e, c := p.elemBytes, n/a/a
	line.Operand = 0
	along := func(count, stride int) axis { return line.Every(stride, count) }
	inner, middle, outer := along(a, 1), along(c, a), along(a, c*a)
	columnRadices := func(ps pass, column axis) []int {
		return settle(p, ps.name("method"), func() []method { return p.columnMethods(column, inner) }).radices
	}

	first := ps.part("squares", ps.From, ps.To)
	cursor, zero := p.Cursor(), p.Cursor()
	first.Direction, first.With = Direction{Inverse: ps.Inverse}, cursor
	radices := settle(p, first.name("radices"), func() []factoring { return p.factoringsInFrequency(a, outer.Src) }).radices
	transposing := p.Loop(first.Ports, CutInto(1, []axis{counted(middle)}), func(int) []node {
		p.PrefetchRuns(ps.From.Plus(middle.Src), a*e, a, outer.Src)
		p.PrefetchRuns(ps.To.Plus(middle.Dst), a*e, a, outer.Dst)
		p.prefetchRider(ps.riders.before, slices.Concat(ps.within, []axis{inner, outer}), middle, 1)
		square := tile{line: outer, lanes: inner, blocks: strided.Single, joins: Joining{Len: c, Cursor: cursor.Buffer, InFrequency: true}}
		return p.rideOnTile(riders{before: ps.riders.before}, first, square, func(first pass, t tile) []node {
			t.line.Dst, t.lanes.Dst = e, outer.Dst
			t.out = transposed
			nodes, columns := p.columnsToPanel(first, t, radices)
			panel := columns.Dst.View
			out := TwiddleTranspose{p.transposeOut(first.Ports, t, panel), Direction{Inverse: ps.Inverse, Signs: ps.Signs}, n, a, a, zero.Buffer}
			return append(nodes, p.Leaf(out, panel.Place, ps.To, a*a, p.kernelCost(kernel.TwiddleTranspose, 1)/float64(p.lanes), productFlops))
		})
	})

	second := ps.part("middle", ps.To, ps.To)
	second.Direction = Direction{Inverse: ps.Inverse, Scaled: ps.Scaled}
	whole := wholeTile(middle, []axis{inner, outer}, 0)
	whole.rowBytes, whole.prefetch = min(a*e, max(p.stripPanelBytes()/c, panelRowBytes)), spread
	middles := p.tiles(second, whole, func(t tile) []node { return p.columns(second, t, columnRadices(second, middle)) })

	third := ps.part("last", ps.To, ps.To)
	third.Direction, third.With = first.Direction, cursor
	whole = wholeTile(outer, []axis{inner, counted(middle)}, 0)
	whole.joins = Joining{Len: c, Cursor: cursor.Buffer}
	whole.rowBytes, whole.prefetch = max(p.stripPanelBytes()/a, panelRowBytes), spread
	return []node{transposing, middles, p.lastColumns(third, whole, columnRadices(third, outer))}
}

// counted has a cursor count the steps along an axis.
func counted(a axis) axis {
	a.Operand = 1
	return a
}
