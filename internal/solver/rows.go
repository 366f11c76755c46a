package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A contiguous row of n = R·m can have the lanes along it:
//
//	X[k + R·q] = Σj w_m^(jq) · w_n^(jk) · Σi w_R^(ik) · x[j + m·i]
//
// The inner sum has j in the lanes. Its kernel transposes what it writes, so
// the outer sum is a transform of R columns, which ends in natural order.
//
// Or the columns come first, and the stage that transposes comes last:
//
//	X[k + m·q] = Σj w_R^(jq) · w_n^(jk) · Σi w_m^(ik) · x[j + R·i]
//
// For a radix that fills the registers that is quicker, since the shuffles then come before the spills, and loads
// do half of them. But it takes no signs, and no row beyond the first-level cache.

// RowStage is the leaf for the inner sum and its twiddles. It takes runs of neighbouring j.
type RowStage struct {
	Direction
	Ports
	Radix, M, Run int
	Stride, Pitch int            // from one i to the next in the source, and from one j to the next in the panel
	Around        []strided.Axis // Operand counts the runs that have twiddles of their own, as the cursor With does

	// Later stages twiddle for the digits of j from Tail up to Tail·Deferred, which count as 0 here.
	Tail, Deferred int
}

func (r RowStage) String() string {
	rows := strided.Volume(r.Around) * r.Run / r.M
	return fmt.Sprintf("rows %d = %d·%d, first stage%s%v", r.Radix*r.M, r.Radix, r.M, note(r.Run == r.M, fmt.Sprint(rows, " at a time")), r.Direction)
}

func (p *Solver) rowStageLeaf(r RowStage) node {
	elements := r.Radix * r.Run * strided.Volume(r.Around)
	return p.Leaf(r, r.From, r.To, elements, p.kernelCost(kernel.DIFTranspose, r.Radix), transformFlops(r.Radix))
}

// RowEnd is the leaf for the stage that comes last, from a panel whose rows are Pitch bytes apart.
type RowEnd struct {
	Ports
	Inverse         bool
	Radix, M, Pitch int
	Rows            strided.Axis
}

func (r RowEnd) String() string {
	return fmt.Sprintf("rows %d = %d·%d, last stage, %d at a time%s", r.M*r.Radix, r.M, r.Radix, r.Rows.Len, note(r.Inverse, "inverse"))
}

// ofRowStage is the part of a row's direction that falls to its first stage.
func (d Direction) ofRowStage() Direction {
	return Direction{Inverse: d.Inverse, Padded: d.Padded, Signs: Signs{Output: d.Output}}
}

// factoringsPerRadix is how many ways to go on are listed for each first stage.
const factoringsPerRadix = 2

// startsRow reports whether a factor of n can be a row's first stage.
func (p *Solver) startsRow(n, radix int, signs Signs) bool {
	m := n / radix
	takesSigns := (radix%2 == 0 || !signs.Output) && (m%2 == 0 || !signs.Input)
	return p.kernels.Find(kernel.DIFTranspose, radix) != nil && m >= p.lanes && takesSigns
}

// A rowQuery is all that a row's methods depend on, within one recipe.
type rowQuery struct {
	n     int
	signs Signs
	element
	problemBytes int
}

// rowMethods lists the ways to see a row as R × m, cheapest first. The list must not be changed.
func (p *Solver) rowMethods(n int, signs Signs) []method {
	q := rowQuery{n, signs, p.element, p.problemBytes}
	found, isKnown := p.knownRows[q]
	if !isKnown {
		found = slices.Clip(p.findRowMethods(n, signs))
		p.knownRows[q] = found
	}
	return found
}

func (p *Solver) findRowMethods(n int, signs Signs) []method {
	found := make([]method, 0, 2*factoringsPerRadix*len(p.length(n).factors)+1)
	for _, radix := range p.length(n).factors {
		if !p.startsRow(n, radix, signs) {
			continue
		}
		m := n / radix
		mayEnd := signs == (Signs{}) && n <= p.l1/p.elemBytes && p.kernels.Find(kernel.TransposeDIT, radix) != nil
		stage := p.kernelCost(kernel.DIFTranspose, radix)*p.waste(m) + p.crowding(radix, m*p.elemBytes)
		for _, f := range p.factorings(m, radix*p.elemBytes, radix*p.elemBytes, Signs{Input: signs.Input}, factoringsPerRadix) {
			f.cost = stage + f.cost*p.waste(radix)
			if mayEnd {
				found = append(found, method{factoring: f, rowRadix: radix, columnsFirst: true})
			}
			found = append(found, method{factoring: f, rowRadix: radix})
		}
	}
	radix := n / p.lanes
	takesSigns := radix%2 == 0 || !signs.Output
	if n%p.lanes == 0 && takesSigns {
		found = append(found, method{factoring: factoring{cost: p.wholeRowCost(radix)}, rowRadix: radix, wholeRow: true})
	}
	return cheapestFirst(found)
}

// wholeRowCost allows for the scratch and the second kernel call that it spares, which count where a call has few rows.
func (p *Solver) wholeRowCost(radix int) float64 {
	const sparedInstructions, mostSpared = 128.0, 4.0
	vectors := max(p.problemBytes/p.vectorBytes, 1)
	return p.kernelCost(kernel.WholeRow, radix) - min(sparedInstructions/float64(vectors), mostSpared)
}

func (p *Solver) rows(ps pass, a axis, around []axis, m method) node {
	return p.eachRows(ps, a, around, func(rows axis) []node { return p.someRows(ps, a, rows, m) })
}

// someRows plans the rows along an axis, which are few enough to stay in cache together.
func (p *Solver) someRows(ps pass, a, rows axis, m method) []node {
	if m.wholeRow {
		leaf := WholeRows{ps.Direction, Sweep{ps.Ports, a, []axis{rows}}}
		return []node{p.Leaf(leaf, ps.From, ps.To, rows.Len*a.Len, m.cost, transformFlops(a.Len))}
	}
	if long := p.longRowMethod(ps, a); long.radices != nil {
		return []node{p.Loop(ps.Ports, CutInto(1, []axis{rows}), func(int) []node { return p.longRow(ps, a, long) })}
	}
	if m.columnsFirst {
		return p.columnsThenRowEnd(ps, m, rows)
	}
	return p.rowStages(ps, m, rows)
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
func (p *Solver) rowStages(ps pass, m method, rows axis) []node {
	radix, length := m.rowRadix, Product(m.radices)
	e := Extent{Cover(radix, p.lanes), rows.Len}
	panel := p.rowPanel(length, e)
	first := RowStage{
		Direction: ps.ofRowStage(), Ports: Ports{From: ps.From, To: panel.Place},
		Radix: radix, M: length, Run: length, Stride: length * p.elemBytes, Pitch: panel.Elem, Around: []axis{{Len: rows.Len, Src: rows.Src, Dst: panel.Block}},
		Tail: length, Deferred: 1,
	}
	rest := ps.Direction
	rest.Output, rest.Padded = false, false
	dst := View{Place: ps.To, Elem: radix * p.elemBytes, Vectors: Overlapped(radix, p.elemBytes, p.lanes), Block: rows.Dst}
	return []node{p.rowStageLeaf(first), p.columnsFromPanel(rest, m.radices, e, panel, dst)}
}

// columnsThenRowEnd does so with the stage that transposes last.
func (p *Solver) columnsThenRowEnd(ps pass, m method, rows axis) []node {
	radix, length := m.rowRadix, Product(m.radices)
	e := Extent{Cover(radix, p.lanes), rows.Len}
	panel := p.rowPanel(length, e)
	src := View{Place: ps.From, Elem: radix * p.elemBytes, Vectors: Overlapped(radix, p.elemBytes, p.lanes), Block: rows.Src}
	columns := p.newColumns(ps.Direction, m.radices, e, src, panel)
	columns.Work = columns.Dst

	last := RowEnd{Ports{From: panel.Place, To: ps.To}, ps.Inverse, radix, length, panel.Elem, axis{Len: rows.Len, Src: panel.Block, Dst: rows.Dst}}
	cost := p.kernelCost(kernel.TransposeDIT, radix)
	return []node{p.columnsLeaf(columns), p.Leaf(last, last.From, last.To, rows.Len*radix*length, cost, transformFlops(radix))}
}

// rowPanel is a panel that has each block in one piece.
func (p *Solver) rowPanel(n int, e Extent) View {
	v := p.panel(n, e)
	v.Elem = v.Block
	v.Block = n * v.Elem
	return v
}

// columnsFromPanel plans columns that may overwrite their source.
func (p *Solver) columnsFromPanel(d Direction, radices []int, e Extent, panel, dst View) node {
	c := p.newColumns(d, radices, e, panel, dst)
	c.Work = c.Src
	if len(radices) > 1 && !p.worksInSource(c) {
		c.Work = p.paddedPanel(radices, e)
	}
	return p.columnsLeaf(c)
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
		e.Vectors.Tail = false
		src.Ahead = t.readAhead(src.Vectors.Step)
		leaf := ShortRows{ps.Direction, e, n, src, dst}
		nodes = append(nodes, p.Leaf(leaf, ps.From, ps.To, n*done*e.Blocks, p.kernelCost(kernel.Rows, n), transformFlops(n)))
	}
	if done == t.lanes.Len {
		return nodes
	}

	// The rows that are left do not fill a vector.
	t.lanes.Len -= done
	t.in, t.out = copied, copied
	ps.From, ps.To = ps.From.Plus(done*t.lanes.Src), ps.To.Plus(done*t.lanes.Dst)
	return append(nodes, p.columns(ps, t, []int{n})...)
}
