package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A panel of very long columns has to be narrow, and then uses little of each
// page that it visits. Folding runs their first stage along with the rows, while
// those are in cache, which leaves shorter columns and so wider panels.
//
// With radix r and a height of H = r·h, group a is the r² rows i·h + r·a + b (i, b < r).
// For each b it transforms over i, multiplies output k by w_H^((r·a+b)·k), and stores
// that in row b·h + r·a + k. So a group keeps its own rows, and what is left for each
// k is a transform of length h within the rows that are k mod r, where its results belong.

const (
	// FoldRadix is r.
	FoldRadix = 4
	// foldedRowBytes is the panel width that folding aims for.
	foldedRowBytes = 1024
)

// Fold is the leaf for a tile of one group. In both views, Elem steps along i and Block along b.
type Fold struct {
	Inverse     bool
	Height      int
	Vectors     Run
	Rows, Panel View
	Group       recipe.Buffer // a cursor that holds a
}

func (f Fold) String() string {
	return fmt.Sprintf("fold %d = %d·%d%s", f.Height, FoldRadix, f.Height/FoldRadix, note(f.Inverse, "inverse"))
}

// folds reports whether to fold a plane, whose axes are the row and then the column.
func (p *Solver) folds(ps pass, plane []axis) bool {
	const r = FoldRadix
	if len(plane) != 2 || ps.Input {
		return false
	}
	row, column := plane[0], plane[1]
	hasWideRows := row.Dst == p.elemBytes && row.Len*p.elemBytes >= foldedRowBytes
	hasSeveralGroups := column.Len%(r*r) == 0 && column.Len != r*r
	if !hasWideRows || !hasSeveralGroups {
		return false
	}
	lanesLieAlongRow := p.methods(row, []axis{column}, Signs{})[0].rowRadix != 0
	if !lanesLieAlongRow {
		return false // the other methods want more rows than a group has
	}
	narrowed := column.Len > maxPanelBytes/(2*panelRowBytes) // short of that, the extra stage costs what it gains
	caches := row.Len * column.Len / (p.l2 / p.elemBytes)
	return settle(p, ps.name("fold"), func() []bool { return either(narrowed && caches >= distantPlane) })
}

// folded plans the rows with the fold, and then what is left of the columns.
func (p *Solver) folded(ps pass, row, column axis, others []axis) []node {
	const r = FoldRadix
	h, within := column.Len/r, ps.after(1)
	groups := column.Every(r, h/r)
	groups.Operand = 1
	ps.With = p.Cursor()
	first := p.Loop(ps.Ports, CutInto(1, slices.Concat([]axis{groups}, others)), func(int) []node {
		rows := p.pass(ps, row, []axis{column.Every(1, r), column.Every(h, r)})
		written := inPlace([]axis{column, row})
		whole := tile{line: written[0].Every(h, r), lanes: written[1], blocks: written[0].Every(1, r)}
		strips := p.strips(whole, p.cachedBlockBytes()/(r*r)/p.elemBytes, nil).InOrder()
		return []node{rows, p.Loop(within.Ports, strips, func(size int) []node {
			whole.lanes.Len = size
			e, rows, _ := p.views(within.Ports, whole)
			fold := Fold{ps.Inverse, column.Len, e.Vectors, rows, p.panel(r, e), ps.With.Buffer}
			return []node{p.Leaf(fold, ps.To, ps.To, whole.volume(), p.kernelCost(kernel.DIF, r)+elementwiseCost, transformFlops(r))}
		})}
	})

	// The last stage takes the digit b, whose rows are h apart.
	row.Src, column.Src = row.Dst, column.Dst
	radices := append(p.factorings(h/r, r*column.Dst, 0, Signs{}, 1)[0].radices, r)
	whole := wholeTile(column.Every(r, h), slices.Concat([]axis{row, column.Every(1, r)}, inPlace(others)), 0)
	whole.line.Src = column.Src
	whole.rowBytes = foldedRowBytes
	whole.overlaps = true
	return []node{first, p.tiles(within, whole, func(t tile) []node {
		e, src, dst := p.views(within.Ports, t)
		c := p.newColumns(within.Direction, radices, e, src, dst)
		c.Src.Digits[len(radices)-1] = h * column.Src
		c.Work = p.paddedPanel(radices, e)
		c.prefetchFor(t)
		return []node{p.columnsLeaf(c)}
	})}
}
