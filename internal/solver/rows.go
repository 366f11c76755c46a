package solver

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A contiguous row of n = R·m can have the lanes along it:
//
//	X[k + R·q] = Σj w_m^(jq) · w_n^(jk) · Σi w_R^(ik) · x[j + m·i]
//
// The inner sum has j in the lanes. Its kernel transposes what it writes, so
// the outer sum is a transform of R columns, which ends in natural order.

// RowStage is the leaf for the inner sum and its twiddles. Each view's Elem steps along j.
type RowStage struct {
	Direction
	Radix, M, Rows int
	Src, Dst       View
}

func (r RowStage) String() string {
	return fmt.Sprintf("rows %d = %d·%d, first stage, %d at a time%v", r.Radix*r.M, r.Radix, r.M, r.Rows, r.Direction)
}

// rowMethods lists the ways to see a row as R × m, cheapest first.
func (p *Solver) rowMethods(n int, signs Signs) (found []method) {
	const factoringsPerRadix = 2
	for _, radix := range p.length(n).factors {
		m := n / radix
		if p.kernels.Find(kernel.DIFTranspose, radix) == nil || m < p.lanes || signs.Output && radix%2 == 1 || signs.Input && m%2 == 1 {
			continue
		}
		first := p.kernelCost(kernel.DIFTranspose, radix)*p.waste(m) + p.crowding(radix, m*p.elemBytes)
		for _, f := range p.factorings(m, radix*p.elemBytes, radix*p.elemBytes, Signs{Input: signs.Input}, factoringsPerRadix) {
			found = append(found, method{factoring: factoring{f.radices, first + f.cost*p.waste(radix)}, rowRadix: radix})
		}
	}
	radix := n / p.lanes
	takesSigns := radix%2 == 0 || !signs.Output
	if n%p.lanes == 0 && takesSigns {
		found = append(found, method{factoring: factoring{cost: p.kernelCost(kernel.WholeRow, radix)}, rowRadix: radix, wholeRow: true})
	}
	return cheapestFirst(found)
}

func (p *Solver) rows(ps pass, a axis, around []axis, m method) node {
	return p.eachRows(ps, a, around, func(rows axis) []node {
		if m.wholeRow {
			return []node{p.Leaf(WholeRows{ps.Direction, Sweep{ps.Ports, a, []axis{rows}}}, ps.From, ps.To, rows.Len*a.Len, m.cost, transformFlops(a.Len))}
		}
		return p.rowStages(ps.Direction, m, rows.Len, View{Place: ps.From, Elem: p.elemBytes, Block: rows.Src}, View{Place: ps.To, Block: rows.Dst})
	})
}

// eachRows loops over a few contiguous rows at a time, and gives body the axis along them.
func (p *Solver) eachRows(ps pass, a axis, around []axis, body func(rows axis) []node) node {
	lines := p.cachedLines(a.Len)
	rows := CutInto(Decide(p, ps.name("tile"), max(lines/2, 1), max(lines, 1), max(lines/4, 1)), around)
	along, _ := strided.Take(around, 0)
	prefetches := !p.isPrefetched && len(around) > 0 && Decide(p, ps.name("prefetch"), either(p.hasDistantRows(a.Len))...)
	return p.Loop(ps.Ports, rows, func(size int) []node {
		if prefetches {
			p.prefetchNext(ps.Ports, along.Every(1, size), ps.read(a.Len)*p.elemBytes, a.Len*p.elemBytes)
		}
		return body(along.Every(1, size))
	})
}

// rowStages takes some rows through a panel.
func (p *Solver) rowStages(d Direction, m method, rows int, src, dst View) []node {
	radix, e := m.rowRadix, Extent{Cover(m.rowRadix, p.lanes), rows}
	first := RowStage{Radix: radix, M: Product(m.radices), Rows: rows, Src: src}
	first.Direction = Direction{Inverse: d.Inverse, Padded: d.Padded, Signs: Signs{Output: d.Output}}
	d.Output, d.Padded = false, false
	first.Dst = p.panel(first.M, e)
	first.Dst.Elem, first.Dst.Block = first.Dst.Block, first.M*first.Dst.Block // each row's panel in one piece

	dst.Elem, dst.Vectors = radix*p.elemBytes, Overlapped(radix, p.elemBytes, p.lanes)
	rest := p.newColumns(d, m.radices, e, first.Dst, dst)
	if rest.Work = rest.Src; len(m.radices) > 1 && !p.worksInSource(rest) {
		rest.Work = p.paddedPanel(m.radices, e)
	}
	cost := p.kernelCost(kernel.DIFTranspose, radix)
	return []node{p.Leaf(first, src.Place, first.Dst.Place, rows*radix*first.M, cost, transformFlops(radix)), p.columnsLeaf(rest)}
}

// WholeRows is the leaf for rows where m is the lane count, and both sums stay in registers.
type WholeRows struct {
	Direction
	Sweep
}

func (r WholeRows) String() string { return fmt.Sprintf("whole rows %d%v", r.Line.Len, r.Direction) }

// ShortRows is the leaf for rows that fit in registers. One kernel transposes a
// lane-count of them, transforms them, and transposes them back.
type ShortRows struct {
	Direction
	Extent   // with no tail
	Len      int
	Src, Dst View
}

func (r ShortRows) String() string {
	return fmt.Sprintf("short rows %d, %d vectors wide%v%s", r.Len, r.count(), r.Direction, note(r.Src.Ahead != 0, "prefetching"))
}

func (p *Solver) shortRows(ps pass, t tile) (nodes []node) {
	e, src, dst := p.views(ps.Ports, t)
	n, done := t.line.Len, e.Vectors.Whole*p.lanes
	if done > 0 {
		e.Vectors.Tail, src.Ahead = false, t.readAhead(src.Vectors.Step)
		nodes = append(nodes, p.Leaf(ShortRows{ps.Direction, e, n, src, dst}, ps.From, ps.To, n*done*e.Blocks, p.kernelCost(kernel.Rows, n), transformFlops(n)))
	}
	if t.lanes.Len -= done; t.lanes.Len > 0 {
		ps.From, ps.To, t.in, t.out = ps.From.Plus(done*t.lanes.Src), ps.To.Plus(done*t.lanes.Dst), copied, copied
		nodes = append(nodes, p.columns(ps, t, []int{n})...)
	}
	return nodes
}
