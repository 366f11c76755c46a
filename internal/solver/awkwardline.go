package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A long line with a large prime factor goes by the formula of fourstep.go, but with each step on its own:
// the columns, their twiddles, and the rows. Then the matrix may have any sides, its twiddles always come
// from small tables, and Bluestein's algorithm takes one row at a time, with tables and scratch for only that.

// RowTwiddle is the leaf that multiplies element j of row k by w^(jk), with w the (Rows·Columns)-th root of unity.
type RowTwiddle struct {
	At, Row       recipe.Place // the second is a cursor that counts rows
	Inverse       bool
	Rows, Columns int
}

func (t RowTwiddle) String() string {
	return fmt.Sprintf("twiddle a row of %d×%d%s", t.Rows, t.Columns, note(t.Inverse, "inverse"))
}

func (p *Solver) rowTwiddleLeaf(t RowTwiddle) node {
	return p.Leaf(t, t.At, t.At, t.Columns, 2*elementwiseCost, productFlops)
}

// raderVectors is the size of a pass's panels, for each element of a prime.
const raderVectors = 4

// awkwardRow gives the length of the rows, or 0 for a line that the other methods take in little memory.
func (p *Solver) awkwardRow(n int) int {
	const (
		longLine   = 2 // times the second-level cache, from which a line's memory counts
		tableShare = 4 // a line is that many times as large as a small table, or more
	)
	if n/longLine < p.l2/p.elemBytes || !p.needsRader(n) {
		return 0
	}
	prime := slices.Max(Primes(n))
	if prime == n {
		return 0
	}
	matrix := p.matrices(n)[0]
	if matrix.radices == nil || prime > p.l2/raderVectors/p.vectorBytes {
		return prime
	}
	n1, n2 := matrix.radices[0], matrix.radices[1]
	period := p.twiddlePeriods(n1, n2)[0]
	hasSmallTwiddles := 2*period+n1/period <= n1/tableShare
	if hasSmallTwiddles && !p.prefersBluestein(n) {
		return 0
	}
	return max(n1, n2)
}

// awkwardLine plans a line as rows of that many columns.
func (p *Solver) awkwardLine(ps pass, a axis, columns int) []node {
	rows := a.Len / columns
	pitch := SpreadPitch(columns * p.elemBytes)
	matrix := p.Scratch(float64(pitch) * float64(rows))
	twiddle := RowTwiddle{matrix, p.Cursor(), ps.Inverse, rows, columns}

	down := ps.part("columns", ps.From, matrix)
	column := axis{Len: rows, Src: columns * a.Src, Dst: pitch}
	nodes := p.transforms(down, []axis{column}, []axis{{Len: columns, Src: a.Src, Dst: p.elemBytes}})

	eachRow := Ports{matrix, matrix, twiddle.Row}
	rowCut := CutInto(1, []axis{{Len: rows, Src: pitch, Dst: pitch, Operand: 1}})
	twiddleRow := func(int) []node { return []node{p.rowTwiddleLeaf(twiddle)} }

	along := ps.part("rows", matrix, ps.To)
	along.Direction = Direction{Inverse: ps.Inverse}
	row := axis{Len: columns, Src: p.elemBytes, Dst: rows * a.Dst}
	across := axis{Len: rows, Src: pitch, Dst: a.Dst}
	if rows >= raderVectors*p.lanes { // so the panels are no larger than the line
		return append(nodes, p.Loop(eachRow, rowCut, twiddleRow), p.pass(along, row, []axis{across}))
	}
	along.To = matrix
	alone := p.Loop(eachRow, rowCut, func(int) []node {
		return append(twiddleRow(1), p.line(along, axis{Len: columns, Src: p.elemBytes, Dst: p.elemBytes})...)
	})
	transposing := p.sweeps(Ports{From: matrix, To: ps.To}, []axis{across, row}, func(s Sweep) []node { return []node{p.copy(s, p.elemBytes)} })
	return append(nodes, alone, transposing)
}
