package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A panel of very long columns has to be narrow, and then uses little of each
// page that it visits. Folding runs their first stage along with the rows, while
// those are in cache, which leaves shorter columns and so wider panels.

// foldedRowBytes is the panel width that folding aims for.
const foldedRowBytes = 1024

// folds reports whether to fold a plane, whose axes are the row and then the column.
func (p *planner) folds(plane []axis) bool {
	const r = recipe.FoldRadix
	if len(plane) != 2 {
		return false
	}
	row, column := plane[0], plane[1]
	if row.Dst != 1 || row.Len*p.elemBytes < foldedRowBytes || column.Len%(r*r) != 0 || column.Len == r*r ||
		p.candidates(row, []axis{column})[0].method != recipe.Turn { // the others want more rows than an item has
		return false
	}
	narrowed := column.Len > maxPanelBytes/(2*panelRowBytes) // short of that, the extra stage costs what it gains
	worthwhile := narrowed && row.Len*column.Len/(p.l2/p.elemBytes) >= distantPlane
	return decide(p, "fold", column, worthwhile, !worthwhile)
}

// foldedPhases plans the rows with the fold, and then what is left of the columns.
func (p *planner) foldedPhases(row, column axis, others, repeat []axis, from recipe.Buffer) []recipe.Phase {
	const r = recipe.FoldRadix
	h := column.Len / r
	phase := func(items []axis, passes ...recipe.Pass) recipe.Phase {
		return recipe.Phase{Items: slices.Concat(items, repeat), Groups: []recipe.Group{{Size: 1, Passes: passes}}}
	}
	itemRows := []axis{every(column, 1, r), every(column, h, r)}
	rows := p.choosePass(row, itemRows)
	rows.From, rows.To = from, recipe.Destination
	items := slices.Concat([]axis{every(column, r, h/r)}, others)

	row.Src, column.Src = row.Dst, column.Dst
	fold := recipe.Pass{
		Method: recipe.Fold, From: recipe.Destination, To: recipe.Destination, MaxWorkers: 1,
		Axis: every(column, h, column.Len), Lanes: row, Blocks: every(column, 1, r),
		LaneTile: p.l1 / 2 / (r * r) / p.elemBytes, BlockTile: r,
	}

	// The last stage takes the digit b, whose rows are h apart.
	rest := recipe.Pass{Method: recipe.Columns, From: recipe.Destination, To: recipe.Destination, Axis: every(column, r, h), FoldStride: h * column.Dst}
	rest.Axis.Src = column.Dst
	rest.Stages = append(p.stages(p.chains(h/r, r*column.Dst*p.elemBytes, 0, 1)[0]), recipe.Stage{Radix: r})
	return []recipe.Phase{
		phase(items, p.tile(rows, itemRows), fold),
		phase(slices.Concat([]axis{every(column, 1, r)}, inPlace(others)), p.tile(rest, []axis{row})),
	}
}
