package planner

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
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
	axes := c.pair(c.item, home)
	row, _ := split(axes, inner...)
	if around == nil || around[0].Len != strided.Volume(row) || !slices.Equal(row, inPlace(row)) {
		return nil
	}
	column.Src = axes[outermost].Src
	b := buffering{column: column, width: around[0].Len, down: &Direction{}, up: &Direction{Inverse: true}}
	ps := c.passTo(home.place, false)
	b.radices = c.bufferedRadices(ps.after(len(inner)), b, func(radix int) float64 {
		if len(row) > 1 {
			return c.kernelCost(kernel.ConvolveLanes, radix)
		}
		return c.kernelCost(kernel.ConvolveLanes, radix) + 2*c.rowCost(row[0].Len, radix, Signs{})
	})
	if b.radices == nil {
		return nil
	}

	b.down.Scaled = ps.Scaled
	middle, core, blocks := c.takeFilterMiddle(column, around[:1], b.radices[:1], b.radices[1:])
	b.operandStrides = []int{0}
	for _, a := range blocks {
		b.operandStrides = append(b.operandStrides, a.Operand)
	}
	back := c.passTo(home.place, true)
	b.transformRows = func(there pass, along []axis) []node {
		core.line.Src, core.line.Dst = along[0].Src, along[0].Dst
		middle.Ports, back.Ports = there.Ports, there.Ports
		nodes := append(c.transforms(there, row, along), c.filteredColumns(middle, core))
		return append(nodes, c.transforms(back, row, along)...)
	}
	planes := c.between(home)[len(home.lens):]
	for i := range planes {
		planes[i].Operand = c.operand.strides[len(home.lens)+i]
	}
	c.item, c.scaled = home, false
	return []node{c.buffered(ps, b, planes)}
}
