package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A long contiguous line of n = a·c·a needs no second matrix. With x[i][m][j] its input,
//
//	X[q][p][k] = Σj w_a^(jq) · w_ca^(jp) · Σm w_c^(mp) · w_n^(jk) · w_ca^(mk) · Σi w_a^(ik) · x[i][m][j]
//
// The first sweep takes the inner sum on the square of each m, and transposes that
// where it lies. The other two are transforms of columns. No table exceeds a square or a row.

// Twiddle is the leaf that multiplies by w^(uv), for u < Rows and v < Columns and w their
// product's root of unity. With is a cursor that moves as a row-major table of those would.
type Twiddle struct {
	Sweep
	Inverse       bool
	Rows, Columns int
}

func (t Twiddle) String() string {
	return fmt.Sprintf("twiddle %d×%d%s", t.Rows, t.Columns, note(t.Inverse, "inverse"))
}

// squareSide decides on a, or on 0 to go through a second matrix.
func (p *Solver) squareSide(ps pass, line axis) int {
	// Smaller squares stay in a nearer cache, but have shorter rows and make c longer.
	const leastRowBytes, usualSide, cachedLines = 256, 64, 4
	n := line.Len
	if line.Src != p.elemBytes || line.Dst != p.elemBytes || p.needsRader(n) {
		return 0
	}
	return settle(p, ps.name("square"), func() []int {
		var ample, small []int
		for a := leastRowBytes / p.elemBytes; a*a*p.elemBytes <= p.l2/3 && a*a < n; a += p.lanes {
			switch {
			case n%(a*a) != 0 || ps.Input && a%2 == 1:
			case a >= usualSide && n/a/a <= p.l2/4/panelRowBytes:
				ample = append(ample, a)
			default:
				small = slices.Insert(small, 0, a)
			}
		}
		return orNone(slices.Concat(ample, small), n >= cachedLines*p.l2/p.elemBytes)
	})
}

func (p *Solver) threeFactors(ps pass, line axis, a int) []node {
	n := line.Len
	e, c := p.elemBytes, n/a/a
	line.Operand = 0
	along := func(count, stride int) axis { return line.Every(stride, count) }
	inner, middle, outer := along(a, 1), along(c, a), along(a, c*a)
	twiddle := func(at Ports, rows, columns int, lanes, alongTable, blocks axis) node {
		alongTable.Operand = e
		s := Sweep{at, lanes, []axis{alongTable, blocks}}
		return p.sweep(Twiddle{s, ps.Inverse, rows, columns}, s, productFlops)
	}
	columnRadices := func(ps pass, column axis) []int {
		return settle(p, ps.name("method"), func() []method { return p.columnMethods(column, inner) }).radices
	}

	first := ps.part("squares", ps.From, ps.To)
	first.Signs, first.With = Signs{}, p.Cursor()
	squares, zero := middle, p.Cursor()
	squares.Operand = a * e
	transposing := p.Loop(first.Ports, CutInto(1, []axis{squares}), func(int) []node {
		p.PrefetchRuns(ps.From.Plus(squares.Src), a*e, a, outer.Src)
		p.PrefetchRuns(ps.To.Plus(squares.Dst), a*e, a, outer.Dst)
		p.prefetchRider(ps.riders.before, slices.Concat(ps.within, []axis{inner, outer}), squares, 1)
		square := tile{line: outer, lanes: inner, blocks: strided.Single}
		return p.rideOnTile(riders{before: ps.riders.before}, first, square, func(first pass, t tile) []node {
			t.line.Dst, t.lanes.Dst, t.out = e, outer.Dst, transposed
			nodes, columns := p.columnsToPanel(first, t, columnRadices(first, outer))
			panel := columns.Dst.View
			out := TwiddleTranspose{p.transposeOut(first.Ports, t, panel), Direction{Inverse: ps.Inverse, Signs: ps.Signs}, n, a, a, zero.Buffer}
			return append(nodes,
				twiddle(Ports{panel.Place, panel.Place, first.With}, c, a, inner, along(a, panel.Elem/e), strided.Single),
				p.Leaf(out, panel.Place, ps.To, a*a, p.kernelCost(kernel.TwiddleTranspose, 1)/float64(p.lanes), productFlops))
		})
	})

	second := ps.part("middle", ps.To, ps.To)
	second.Direction, second.With = Direction{Inverse: ps.Inverse}, first.With
	blocks := outer
	blocks.Operand = c * e
	whole := wholeTile(middle, []axis{inner, blocks}, 0)
	whole.rowBytes, whole.prefetch = min(a*e, max(p.l2/8/c, panelRowBytes)), spread
	middles := p.tiles(second, whole, func(t tile) []node {
		return append(p.columns(second, t, columnRadices(second, middle)), twiddle(second.Ports, a, c, t.lanes, middle, t.blocks))
	})

	third := ps.part("last", ps.To, ps.To)
	third.Direction = second.Direction
	whole = wholeTile(outer, []axis{along(c*a, 1)}, 0)
	whole.rowBytes, whole.prefetch = max(p.l2/8/a, panelRowBytes), spread
	return []node{transposing, middles, p.lastColumns(third, whole, columnRadices(third, outer))}
}
