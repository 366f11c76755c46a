package engine

import (
	"fmt"
	"math"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).rowTwiddle) }

// rowTwiddle splits w^(jk) as w^(b·k) · w^(block·a·k), for j = block·a + b.
// Each row of its table has the factors for every b, and then those for every a.
func (e *emitter) rowTwiddle(t solver.RowTwiddle) {
	size := e.elemBytes
	block := (int(math.Sqrt(float64(t.Columns)))/e.lanes + 1) * e.lanes
	whole, rest := t.Columns/block, t.Columns%block
	width := block + whole + 1
	table := e.factorTable(entriesInRows(fmt.Sprint("row twiddles ", t.Rows, t.Columns), t.Rows, width, func(k int, row []complex128) {
		for b := range block {
			row[b] = rootOfProduct(b, k, t.Rows*t.Columns)
		}
		for a := range whole + 1 {
			row[block+a] = rootOfProduct(block*a, k, t.Rows*t.Columns)
		}
	}))
	// multiply takes some blocks from the first on, each with count elements.
	multiply := func(first, blocks, count int) {
		at := t.At.Plus(first * block * size)
		sweep := func(entry, elementStep, blockStep int) {
			w := e.newSweep(kernel.Multiply, solver.Sweep{
				Ports:  solver.Ports{From: at, To: at},
				Line:   over(count, size, size, elementStep),
				Around: []axis{over(blocks, block*size, block*size, blockStep)},
			})
			w.table = table
			w.with, w.cursorBytes = t.Row.Plus(entry*size), width*size
			e.sweep(w)
		}
		sweep(0, size, 0)
		sweep(block+first, 0, size)
	}
	e.reverseIf(t.Inverse)
	multiply(0, whole, block)
	multiply(whole, 1, rest)
}
