package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// fold runs a first stage of radix r down columns of height H = r·h, on the r²
// rows i·h + r·a + b (i, b < r) of one item a. For each b it transforms over i,
// multiplies output k by w_H^((r·a+b)·k), and stores that in row b·h + r·a + k.
// So the item keeps its own rows, and what is left for each k is a transform of
// length h within the rows that are k mod r, where its results belong.
func (e *emitter) fold(in, out side, lines int) {
	const r = recipe.FoldRadix
	tile := shape{e.cover(lines), r}
	panel, user := e.panel(panelA, r, tile), e.overlapped(lines, in.lane)

	split := e.newStep(kernel.DIF, r, in.ref, in.elem, panel.ref, panel.elem)
	split.table, split.tableMoves = e.twiddles(e.pass.Axis.Len/r, r), withItem
	for _, p := range tile.vectors.parts(user, panel.vectors, spacing{}) {
		e.emit(split.shifted(p), p.loop, loop{r, in.block, panel.block, (r - 1) * e.elemBytes})
	}
	store := e.newStep(kernel.Plain, 1, panel.ref, 0, out.ref, 0)
	for _, p := range tile.vectors.parts(panel.vectors, user, spacing{}) {
		e.emit(store.shifted(p), p.loop, loop{r, panel.block, out.elem, 0}, loop{r, panel.elem, out.block, 0})
	}
}

// foldTableStep is the number of twiddles that each item of a fold takes.
const foldTableStep = recipe.FoldRadix * (recipe.FoldRadix - 1)
