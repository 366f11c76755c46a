package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A buffered filter goes down through the stages of its columns and up again, in three trips:
//
//  1. the outer stage takes the source to the copy;
//  2. each block goes forward along its columns and rows, times the response, and back, all in cache;
//  3. the outer stage takes the copy to the destination.
//
// The columns' innermost stage waits until the rows are transformed. One kernel then does it, the product and its inverse.

// bufferedFilter plans all of a complex filter so, or returns nil.
func (c *transformer) bufferedFilter() []node {
	dimensions := c.complexDimensions()
	if len(dimensions) < 2 {
		return nil
	}
	inner, outermost := dimensions[:len(dimensions)-1], dimensions[len(dimensions)-1]
	to := c.last(c.item.Shape)
	column, around := c.filterColumns(to, outermost)
	if around == nil {
		return nil
	}
	axes := c.pair(c.item, to)
	row, _ := Split(axes, inner...)
	width := around[0].Len
	// The outer stages see a row as a run of numbers, in one order in the source, the destination and the response.
	isRun := slices.Equal(row, inPlace(row)) && runOf(row, c.elemBytes, 0) == width*c.elemBytes
	if !isRun {
		return nil
	}
	ps := c.passTo(to.Place, false)
	ps.riders = c.riders
	column.Src = axes[outermost].Src
	b := buffering{column: column, width: width, stageRow: row, down: &Direction{}, up: &Direction{Inverse: true}}
	b.radices = c.bufferedRadices(ps.after(len(inner)), b, func(radix int) float64 {
		return c.kernelCost(kernel.ConvolveLanes, radix) + 2*c.rowCost(row, radix, Signs{})
	})
	if b.radices == nil {
		return nil
	}

	middle, core, blocks := c.filterMiddle(column, around, b.radices[:1], b.radices[1:])
	core.around = nil // the trips loop over those
	b.operandStrides = []int{0}
	for _, block := range blocks {
		b.operandStrides = append(b.operandStrides, block.Operand)
	}
	back := c.passTo(to.Place, true)
	b.transformRows = func(there pass, along []axis) []node {
		core.line.Src, core.line.Dst = along[0].Src, along[0].Dst
		middle.Ports, back.Ports = there.Ports, there.Ports
		nodes := c.transforms(there, row, along)
		nodes = append(nodes, c.filteredColumns(middle, core))
		return append(nodes, c.transforms(back, row, along)...)
	}
	c.item, c.scaled = to, false
	return []node{c.buffered(ps, b, c.withResponse(axes)[len(to.Lens):])}
}
