package planner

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
	Inverse        bool
	Radix, M, Rows int
	Src, Dst       View
}

func (r RowStage) String() string {
	return fmt.Sprintf("rows %d = %d·%d, first stage, %d at a time%s",
		r.Radix*r.M, r.Radix, r.M, r.Rows, note(r.Inverse, "inverse"))
}

// rowMethods lists the ways to see a row as R × m, cheapest first.
func (p *planner) rowMethods(n int) (found []method) {
	const factoringsPerRadix = 2
	for _, radix := range p.length(n).factors {
		m := n / radix
		if p.kernels.Find(kernel.DIFTranspose, radix) == nil || m < p.lanes {
			continue
		}
		first := p.kernelCost(kernel.DIFTranspose, radix)*p.waste(m) + p.crowding(radix, m*p.elemBytes)
		for _, f := range p.factorings(m, radix*p.elemBytes, radix*p.elemBytes, factoringsPerRadix) {
			found = append(found, method{factoring: factoring{f.radices, first + f.cost*p.waste(radix)}, rowRadix: radix})
		}
	}
	return cheapestFirst(found)
}

func (p *planner) rows(ps pass, a axis, around []axis, m method) node {
	lines := p.cachedLines(a.Len)
	rows := cutInto(decide(p, ps.name("tile"), max(lines/2, 1), max(lines, 1), max(lines/4, 1)), around)
	along, _ := strided.Take(around, 0)
	prefetches := !p.isPrefetched && len(around) > 0 && decide(p, ps.name("prefetch"), either(p.hasDistantRows(a.Len))...)
	return p.loop(ps.Ports, rows, func(size int) []node {
		radix, e := m.rowRadix, Extent{Cover(m.rowRadix, p.lanes), size}
		first := RowStage{Inverse: ps.Inverse, Radix: radix, M: a.Len / radix, Rows: size, Src: View{Place: ps.From, Elem: p.elemBytes, Block: along.Src}}
		first.Dst = p.panel(first.M, e)
		first.Dst.Elem, first.Dst.Block = first.Dst.Block, first.M*first.Dst.Block // each row's panel in one piece

		dst := View{Place: ps.To, Elem: radix * p.elemBytes, Vectors: Overlapped(radix, p.elemBytes, p.lanes), Block: along.Dst}
		rest := p.newColumns(ps.Direction, m.radices, e, first.Dst, dst)
		if rest.Work = rest.Src; len(m.radices) > 1 && !p.worksInSource(rest) {
			rest.Work = p.paddedPanel(m.radices, e)
		}
		if prefetches && !p.isCached(ps.From) {
			p.prefetchNext(ps.From, size, along.Src, a.Len*p.elemBytes)
			if ps.From != ps.To && !p.isCached(ps.To) { // reading does not bring the next row in
				rest.Dst.Ahead = along.Dst
			}
		} else if prefetches && !p.isCached(ps.To) {
			p.prefetchNext(ps.To, size, along.Dst, a.Len*p.elemBytes)
		}
		cost := p.kernelCost(kernel.DIFTranspose, radix)
		return []node{p.leaf(first, ps.From, first.Dst.Place, size*a.Len, cost, transformFlops(radix)), p.columnsLeaf(rest)}
	})
}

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

func (p *planner) shortRows(ps pass, t tile) (nodes []node) {
	e, src, dst := p.views(ps.Ports, t)
	n, done := t.line.Len, e.Vectors.Whole*p.lanes
	if done > 0 {
		e.Vectors.Tail, src.Ahead = false, t.readAhead(src.Vectors.Step)
		nodes = append(nodes, p.leaf(ShortRows{ps.Direction, e, n, src, dst}, ps.From, ps.To, n*done*e.Blocks, p.kernelCost(kernel.Rows, n), transformFlops(n)))
	}
	if t.lanes.Len -= done; t.lanes.Len > 0 {
		ps.From, ps.To, t.in, t.out = ps.From.Plus(done*t.lanes.Src), ps.To.Plus(done*t.lanes.Dst), copied, copied
		nodes = append(nodes, p.columns(ps, t, []int{n})...)
	}
	return nodes
}
