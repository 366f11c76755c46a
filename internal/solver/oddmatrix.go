package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// An odd real line in any layout goes by the formula of oddrows.go, but with each step on its own, so R and m may be
// any factors. The line is a matrix of R rows and m columns. With h = (m−1)/2:
//
//  1. Columns j and j+h are packed as one complex column, for j ≤ h. So column h goes twice.
//  2. Those are transformed and separated, which leaves the rows k ≤ R/2.
//  3. The rows take their twiddles, and are transformed.
//
// Then bin k + R·q is in slot q·(R+1)/2 + k. The inverse takes the same steps backwards.

// An OddMatrix is the sides of that matrix. The zero value declines the method.
type OddMatrix struct {
	Rows, Columns int

	// Coprime sides need no twiddles in Good and Thomas's order, which costs a map with a table nothing. Row i and column j
	// then have x[(m·i + R·j) mod n], and the slot of k and q has the bin that is k modulo R and q modulo m.
	IsGoodThomas bool
}

func (m OddMatrix) String() string {
	if m.Rows == 0 {
		return "none"
	}
	return fmt.Sprintf("%d×%d%s", m.Rows, m.Columns, note(m.IsGoodThomas, "no twiddles"))
}

// Pairs counts the packed columns.
func (m OddMatrix) Pairs() int { return m.Columns/2 + 1 }

// HalfRows counts the rows that are left.
func (m OddMatrix) HalfRows() int { return m.Rows/2 + 1 }

// Slots is the complex numbers that a line takes at any step.
func (m OddMatrix) Slots() int { return max(m.Rows*m.Pairs(), m.HalfRows()*m.Columns) }

// Index gives the place in the line of row i and column j.
func (m OddMatrix) Index(i, j int) int {
	if m.IsGoodThomas {
		return int((int64(m.Columns)*int64(i) + int64(m.Rows)*int64(j)) % int64(m.Rows*m.Columns))
	}
	return m.Columns*i + j
}

// Frequencies gives the function that says which bin a slot has.
func (m OddMatrix) Frequencies() func(slot int) int {
	rows, columns := int64(m.Rows), int64(m.Columns)
	inverse := int64(1) // of R modulo m
	for m.IsGoodThomas && inverse*rows%columns != 1 {
		inverse++
	}
	return func(slot int) int {
		k, q := int64(slot%m.HalfRows()), int64(slot/m.HalfRows())
		if m.IsGoodThomas {
			q = (q + columns - k%columns) * inverse % columns
		}
		return int(k + rows*q)
	}
}

// TwiddleHalfRows is the leaf that multiplies element j of row k by w^(jk). It starts at row 1.
// Its Line goes along a row, and the first axis around that from one row to the next.
type TwiddleHalfRows struct {
	Sweep
	OddMatrix
	Inverse bool
}

func (t TwiddleHalfRows) String() string {
	return fmt.Sprintf("twiddle the half rows of %v%s", t.OddMatrix, note(t.Inverse, "inverse"))
}

// Mirror is the leaf that copies the conjugates of some bins. Its Line rises in the destination.
type Mirror Sweep

func (Mirror) String() string { return "mirror images" }

type pricedMatrix struct {
	OddMatrix
	cost float64
}

func (m pricedMatrix) price() float64 { return m.cost }

// isLongOddLine reports whether a line's memory counts.
func (p *Solver) isLongOddLine(n int) bool { return n/2 > p.nearItemBytes()/p.elemBytes }

// An oddLayout is how lines lie in the slots, and how they get there.
type oddLayout int

const (
	oneAfterAnother oddLayout = iota
	packedAcross              // side by side, by sweeps
	mappedAcross              // side by side, by a sparse map
)

// oddMatrices lists the matrices for a length, cheapest first.
func (p *Solver) oddMatrices(n int, layout oddLayout) (found []pricedMatrix) {
	sideBySide := layout != oneAfterAnother
	for _, pair := range divisors(n) {
		for _, m := range slices.Compact([]OddMatrix{{Rows: pair[0], Columns: pair[1]}, {Rows: pair[1], Columns: pair[0]}}) {
			fillsLanes := sideBySide || m.Pairs() >= p.lanes && (m.HalfRows() >= p.lanes || p.isLongOddLine(n))
			if pair[0] == 1 || !fillsLanes {
				continue
			}
			down, along := p.length(m.Rows).twiddled.cost, p.length(m.Columns).twiddled.cost
			if !sideBySide {
				down *= p.waste(m.Pairs())
				along = (along + p.accessCost(transposed)) * p.waste(m.HalfRows())
			}
			m.IsGoodThomas = layout == mappedAcross && areCoprime(m.Rows, m.Columns)
			along += elementwiseCost // to separate
			if !m.IsGoodThomas {
				along += elementwiseCost
			}
			if layout == mappedAcross {
				down, along = down+elementwiseCost, along+2*elementwiseCost
			}
			packedShare := float64(m.Pairs()) / float64(m.Columns)
			halfShare := float64(m.HalfRows()) / float64(m.Rows)
			found = append(found, pricedMatrix{m, packedShare*(down+elementwiseCost) + halfShare*along})
		}
		if len(found) >= maxOptions { // the others are more lopsided
			break
		}
	}
	return cheapestFirst(found)
}

// oddMatrix decides on one, or on a complex transform of the whole length.
func (p *Solver) oddMatrix(ps pass, n int, layout oddLayout) OddMatrix {
	wholeSweeps := float64(elementwiseCost) // as far as they cost more than the matrix's
	if layout == mappedAcross {
		wholeSweeps = 4 * elementwiseCost
	}
	return settle(p, ps.name("odd matrix"), func() (options []OddMatrix) {
		priced := p.oddMatrices(n, layout)
		for _, m := range priced {
			options = append(options, m.OddMatrix)
		}
		if layout == oneAfterAnother {
			return orNone(options, n >= minLoneLine) // the rows of a shorter one are too short to repay their loops
		}
		return orNone(options, len(priced) > 0 && priced[0].cost < p.length(n).twiddled.cost+wholeSweeps)
	})
}

// oddMatrixLines plans real lines of odd length so, or returns nil.
func (p *Solver) oddMatrixLines(ps pass, line axis, others []axis) node {
	others = strided.Merged(others)
	layout := oneAfterAnother
	if p.lanes == 1 || liesAcross(line, others) && others[0].Len >= p.lanes {
		layout = packedAcross
	}
	m := p.oddMatrix(ps, line.Len, layout)
	if m.Rows == 0 {
		return nil
	}
	s := staging{line: line.Every(1, m.Slots()), others: others}
	s.transform = func(ps pass, lines Sweep, bytes float64) []node { return p.throughOddMatrix(ps, m, lines, bytes) }
	s.load = func(s Sweep) []node { return p.packColumns(m, s, false) }
	s.store = func(s Sweep) []node { return p.unfoldSlots(m, s, false) }
	if ps.Inverse {
		s.load = func(s Sweep) []node { return p.unfoldSlots(m, s.reversed(), true) }
		s.store = func(s Sweep) []node { return p.packColumns(m, s.reversed(), true) }
	}
	return p.staged(ps, s)
}

// rowsAndPairs gives the sweeps over a matrix's packed columns, with its rows as their line. Each is given its strides
// on both sides. The last pair has a sweep of its own, so that its version of column h is the one that stays.
func (m OddMatrix) rowsAndPairs(s Sweep, rows, pairs axis) [2]Sweep {
	last := m.Pairs() - 1
	atLast := Ports{From: s.From.Plus(last * pairs.Src), To: s.To.Plus(last * pairs.Dst)}
	rows.Len = m.Rows
	return [2]Sweep{
		{s.Ports, rows, strided.Merged(s.Around, []axis{pairs.Every(1, last)})},
		{atLast, rows, s.Around},
	}
}

// packColumns takes a sweep from the reals to the slots. If inverse is set, it goes back.
func (p *Solver) packColumns(m OddMatrix, s Sweep, inverse bool) (nodes []node) {
	rows := axis{Src: m.Columns * s.Line.Src, Dst: m.Pairs() * s.Line.Dst}
	partner := m.Columns / 2 * s.Line.Src
	for _, part := range m.rowsAndPairs(s, rows, s.Line) {
		if inverse {
			part = part.reversed()
		}
		nodes = append(nodes, p.sweep(Pack{part, partner, inverse}, part, 0))
	}
	return nodes
}

// unfoldSlots takes a sweep from the slots to the half spectrum. If inverse is set, it goes back.
// Either way the mean is left with no imaginary part.
func (p *Solver) unfoldSlots(m OddMatrix, s Sweep, inverse bool) []node {
	k := s.Line.Every(1, m.HalfRows())
	q := axis{Len: m.Pairs(), Src: m.HalfRows() * k.Src, Dst: m.Rows * k.Dst}
	lower := Sweep{s.Ports, k, slices.Concat(s.Around, []axis{q})}

	// The slots from q = h+1 on are the images of the bins from R·h down.
	upper := Sweep{Ports: Ports{From: s.From.Plus(q.Len * q.Src), To: s.To.Plus((q.Len - 1) * q.Dst)}}
	upper.Line = axis{Len: k.Len, Src: k.Src, Dst: -k.Dst}
	upper.Around = slices.Concat(s.Around, []axis{{Len: q.Len - 1, Src: q.Src, Dst: -q.Dst}})
	if inverse {
		lower, upper = lower.reversed(), upper.reversed()
		s = s.reversed()
	}
	if upper.Line.Dst < 0 {
		upper.Ports, upper.Line = backwards(upper.Ports, upper.Line)
	}
	realSize := p.elemBytes / 2
	longestFirst := slices.SortedFunc(slices.Values(s.Around), func(a, b axis) int { return b.Len - a.Len })
	return []node{p.sweep(Mirror(upper), upper, 0), p.copy(lower, p.elemBytes), p.Clear(s.To.Plus(realSize), realSize, longestFirst...)}
}

// halfRows is where the rows k ≤ R/2 lie before their transform. The strides are the same on both sides.
type halfRows struct {
	at          place
	along, down axis
	lines       []axis
}

// throughOddMatrix takes the slots of some lines from packed columns to bins in place, or back. They fill a buffer of that size.
func (p *Solver) throughOddMatrix(ps pass, m OddMatrix, lines Sweep, bytes float64) []node {
	slots, slot := lines.From, lines.Line
	withLines := func(a axis) []axis { return strided.Merged(lines.Around, []axis{a}) }

	// The lanes of a lone line lie along its rows. Other lines have their slots' order, in which k merges with their lanes.
	q, k := slot.Every(m.HalfRows(), m.Columns), slot.Every(1, m.HalfRows())
	half := halfRows{p.Scratch(bytes), q, k, lines.Around}
	if slot.Src == p.elemBytes {
		half.along, half.down = slot.Every(1, m.Columns), slot.Every(m.Columns, m.HalfRows())
	}

	columnPass, rowPass := ps.part("packed columns", slots, slots), ps.part("half rows", half.at, slots)
	if ps.Inverse {
		rowPass.From, rowPass.To = slots, half.at
		q.Dst, k.Dst = half.along.Dst, half.down.Dst
		columnPass.Scaled = false
	} else {
		q.Src, k.Src = half.along.Src, half.down.Src
		rowPass.Scaled = false
	}
	column := slot.Every(m.Pairs(), m.Rows)
	columns := p.transforms(columnPass, []axis{column}, withLines(slot.Every(1, m.Pairs())))
	rows := p.transforms(rowPass, []axis{q}, withLines(k))

	var separations []node
	lines.Ports = Ports{From: slots, To: half.at}
	for _, part := range m.rowsAndPairs(lines, axis{Src: column.Src, Dst: half.down.Dst}, axis{Src: slot.Src, Dst: half.along.Dst}) {
		if ps.Inverse {
			part = part.reversed()
		}
		separations = append(separations, p.sweep(Separate{part, m.Columns / 2 * half.along.Dst, ps.Inverse}, part, 0))
	}

	var twiddles []node
	if !m.IsGoodThomas {
		twiddles = append(twiddles, p.twiddleHalfRows(ps, m, half))
	}
	if ps.Inverse {
		return slices.Concat(rows, twiddles, separations, columns)
	}
	return slices.Concat(columns, separations, twiddles, rows)
}

// twiddleHalfRows gives a long line small tables, at the price of a second product.
func (p *Solver) twiddleHalfRows(ps pass, m OddMatrix, half halfRows) node {
	hasSmallTables := settle(p, ps.name("small twiddles"), func() []bool {
		if half.along.Src != p.elemBytes {
			return []bool{false}
		}
		return either(p.isLongOddLine(m.Rows * m.Columns))
	})
	if hasSmallTables {
		twiddle := RowTwiddle{half.at, p.Cursor(), ps.Inverse, m.Rows, m.Columns}
		half.down.Operand = 1
		eachRow := CutInto(1, slices.Concat([]axis{half.down}, half.lines))
		return p.Loop(Ports{half.at, half.at, twiddle.Row}, eachRow, func(int) []node { return []node{p.rowTwiddleLeaf(twiddle)} })
	}
	second, later := half.at.Plus(half.down.Src), half.down.Every(1, half.down.Len-1)
	s := Sweep{Ports{From: second, To: second}, half.along, slices.Concat([]axis{later}, half.lines)}
	return p.sweep(TwiddleHalfRows{s, m, ps.Inverse}, s, productFlops)
}
