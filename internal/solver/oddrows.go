package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A contiguous real row of odd length n = R·m is taken as rows.go takes a complex one:
//
//	X[k + R·q] = Σj w_m^(jq) · w_n^(jk) · Σi w_R^(ik) · x[j + m·i]
//
// The inner sums are of reals, so two neighbours share a complex lane, and only k ≤ R/2 is needed.
// That halves the work with no second line. The bins of the other k are mirror images:
//
//	X[R − k + R·q] = X*[k + R·(m − 1 − q)]
//
// The inverse takes the same steps backwards.

// An OddRows is some such rows. Each has m half rows of Width bins in a panel, Pitch bytes apart.
type OddRows struct {
	Ports
	Inverse                bool
	Radix, M, Width, Pitch int
	Rows                   strided.Axis
}

// HalveColumns is the leaf for the inner sums and their twiddles, from the reals to the panel.
type HalveColumns OddRows

// Unfold is the leaf that makes half spectra from the panel's bins and their mirror images.
type Unfold OddRows

func (l HalveColumns) String() string {
	return fmt.Sprintf("odd real rows %d = %d·%d, %d at a time%s", l.Radix*l.M, l.Radix, l.M, l.Rows.Len, note(l.Inverse, "inverse"))
}

func (l Unfold) String() string { return "unfold the spectrum" + note(l.Inverse, "inverse") }

// halfWidth is the values of k that go on: those up to R/2, and more if they would not fill a vector.
func (p *Solver) halfWidth(radix int) int { return max((radix+1)/2, p.lanes) }

// oddRowMethods lists the ways to see an odd real row as R × m, cheapest first.
func (p *Solver) oddRowMethods(n int) (found []method) {
	if p.isLongOddLine(n) { // its panels and its table are five times the row
		return nil
	}
	reals := 2 * p.lanes
	for radix := 3; radix <= kernel.MaxRadix; radix += 2 {
		m, half := n/radix, p.halfWidth(radix)
		if n%radix != 0 || m < reals || p.kernels.Find(kernel.HalveColumns, radix) == nil {
			continue
		}
		first := p.kernelCost(kernel.HalveColumns, radix) * float64(CeilDiv(m, reals)*p.lanes) / float64(m)
		share := float64(half) / float64(radix) * p.waste(half)
		for _, f := range p.factorings(m, half*p.elemBytes, half*p.elemBytes, Signs{}, factoringsPerRadix) {
			found = append(found, method{factoring: factoring{f.radices, first + share*f.cost}, rowRadix: radix})
		}
	}
	return cheapestFirst(found)
}

// isPoorOddRow reports whether real lines of an odd length are quicker side by side than as rows, since no method
// for rows fills more than half the lanes. It is false for a plan, whose calls may bring too few lines.
func (p *Solver) isPoorOddRow(n int) bool {
	const shortest, longest = 9, 255 // shorter lines go an item to a lane, and longer ones gain too little to repay their copies
	if n%2 == 0 || n < shortest || n > longest || p.isOpen {
		return false
	}
	return !slices.ContainsFunc(p.oddRowMethods(n), func(m method) bool { return m.rowRadix/2+1 > p.lanes/2 })
}

// oddRows plans real lines of odd length so, or returns nil.
func (p *Solver) oddRows(ps pass, line axis, others []axis) node {
	realStride, binStride := line.Src, line.Dst
	if ps.Inverse {
		realStride, binStride = binStride, realStride
	}
	if realStride != p.elemBytes/2 || binStride != p.elemBytes {
		return nil
	}
	m := settle(p, ps.name("odd rows"), func() []method { return orNone(p.oddRowMethods(line.Len), true) })
	if m.radices == nil {
		return nil
	}
	return p.eachRows(ps, line.Every(1, line.Len/2+1), strided.Merged(others), func(rows axis) []node { return p.oddRowStages(ps, m, rows) })
}

// oddRowStages takes some rows through two panels: one before the transform of the columns, and one after.
func (p *Solver) oddRowStages(ps pass, m method, rows axis) []node {
	half, length := p.halfWidth(m.rowRadix), Product(m.radices)
	e := Extent{Cover(half, p.lanes), rows.Len}
	before, after := p.rowPanel(length, e), p.rowPanel(length, e)
	columns := p.columnsFromPanel(ps.Direction, m.radices, e, before, after)

	in := OddRows{Ports{From: ps.From, To: before.Place}, ps.Inverse, m.rowRadix, length, half, before.Elem, axis{Len: rows.Len, Src: rows.Src, Dst: before.Block}}
	out := in
	out.Ports = Ports{From: after.Place, To: ps.To}
	out.Rows = axis{Len: rows.Len, Src: after.Block, Dst: rows.Dst}

	bins := rows.Len * length * half
	stage := func(r OddRows) node {
		return p.Leaf(HalveColumns(r), r.From, r.To, bins, p.kernelCost(kernel.HalveColumns, r.Radix), transformFlops(r.Radix))
	}
	unfold := func(r OddRows) node { return p.Leaf(Unfold(r), r.From, r.To, bins, elementwiseCost, 0) }
	if !ps.Inverse {
		return []node{stage(in), columns, unfold(out)}
	}
	realSize := p.elemBytes / 2
	ignoreImaginaryMean := p.Clear(before.Plus(realSize), realSize, axis{Len: rows.Len, Dst: before.Block})
	return []node{unfold(in), ignoreImaginaryMean, columns, stage(out)}
}
