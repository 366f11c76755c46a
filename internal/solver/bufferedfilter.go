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

// bufferedFilter plans a complex transform together with the product and the inverse that follow it, or returns nil.
func (c *chain) bufferedFilter() []node {
	dimensions := c.complexDimensions()
	if !c.comesNext(filterMiddle...) || c.item.format != Complex || len(dimensions) < 2 {
		return nil
	}
	inner, outermost := dimensions[:len(dimensions)-1], dimensions[len(dimensions)-1]
	home := c.home(c.item.shape)
	column, around := c.filterColumns(home, outermost)
	if around == nil {
		return nil
	}
	axes := c.pair(c.item, home)
	row, _ := split(axes, inner...)
	width := around[0].Len
	// The outer stages see a row as a run of numbers, in one order in the source, the destination and the response.
	isRun := slices.Equal(row, inPlace(row)) && runOf(row, c.elemBytes, 0) == width*c.elemBytes
	if !isRun {
		return nil
	}
	ps := c.passTo(home.place, false)
	column.Src = axes[outermost].Src
	b := buffering{column: column, width: width, down: &Direction{Scaled: ps.Scaled}, up: &Direction{Inverse: true}}
	b.radices = c.bufferedRadices(ps.after(len(inner)), b, func(radix int) float64 {
		return c.kernelCost(kernel.ConvolveLanes, radix) + 2*c.rowCost(row, radix, Signs{})
	})
	if b.radices == nil {
		return nil
	}

	middle, core, blocks := c.takeFilterMiddle(column, around, b.radices[:1], b.radices[1:])
	core.around = nil // the trips loop over those
	b.operandStrides = []int{0}
	for _, block := range blocks {
		b.operandStrides = append(b.operandStrides, block.Operand)
	}
	back := c.passTo(home.place, true)
	b.transformRows = func(there pass, along []axis) []node {
		core.line.Src, core.line.Dst = along[0].Src, along[0].Dst
		middle.Ports, back.Ports = there.Ports, there.Ports
		nodes := c.transforms(there, row, along)
		nodes = append(nodes, c.filteredColumns(middle, core))
		return append(nodes, c.transforms(back, row, along)...)
	}
	rank := len(home.lens)
	for d := rank; d < len(axes); d++ {
		axes[d].Operand = c.operand.strides[d]
	}
	c.item, c.scaled = home, false
	return []node{c.buffered(ps, b, axes[rank:])}
}
