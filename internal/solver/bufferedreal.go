package solver

import "slices"

// A buffered real plane keeps its half spectrum in the copy. Going forward the rows come first, so the
// columns decimate in time. Going back the rows come last, and the source is left as it is with no further scratch.

// bufferedHalve plans all of a real transform, or returns nil.
func (c *transformer) bufferedHalve() []node {
	c.phase = halving
	return c.bufferedReal(c.item.as(HalfSpectrum), false)
}

// bufferedUnhalve plans all of its inverse, or returns nil.
func (c *transformer) bufferedUnhalve() []node {
	c.phase = backward
	return c.bufferedReal(c.item.as(Real), true)
}

// bufferedReal takes the item to its next shape.
func (c *transformer) bufferedReal(next Shape, inverse bool) []node {
	dimensions, last := c.complexDimensions(), len(c.item.Lens)-1
	target := c.last(next)
	if len(dimensions) == 0 || c.multiplied || c.item.paired || target.paired {
		return nil
	}
	spectrum, reals := target, c.item
	if inverse {
		spectrum, reals = c.item, target
	}
	outermost := dimensions[len(dimensions)-1]
	rowOf := func(a array) []axis {
		_, row := Split(c.pair(a, a)[:last+1], outermost)
		return row
	}
	rowBytes := func(a array) int { return runOf(rowOf(a), c.SizeOf(a.Format), c.gapBetweenRows(a)) }
	axes := c.pair(c.item, target)
	axes[last].Len = c.item.Lens[last]
	b := buffering{column: axes[outermost], width: rowBytes(spectrum) / c.elemBytes, rowBytes: rowBytes(reals)}
	b.stageRow, b.ownRow = rowOf(spectrum), rowOf(reals)
	ps := c.passTo(target.Place, inverse)
	ps.riders = c.riders
	if inverse {
		b.down = &ps.Direction
	} else {
		b.up = &Direction{} // the rows have taken the scale
	}
	b.transformRows = func(ps pass, along []axis) []node {
		rows := slices.Concat(axes[:last+1], along[1:])
		rows[outermost] = along[0]
		return c.withinRows(ps, rows, dimensions)
	}
	b.radices = c.bufferedRadices(ps.after(len(dimensions)), b, func(radix int) float64 {
		return c.stageCost(radix, false) + c.realRowCost(c.item.Lens[last], radix)
	})
	if b.radices == nil {
		return nil
	}
	c.advanceTo(target, inverse)
	return []node{c.buffered(ps, b, axes[last+1:])}
}

// gapBetweenRows is the padding that an array's rows may have and still count as one run: that of reals which make room for their spectrum.
func (c *transformer) gapBetweenRows(a array) int {
	if a.Format == Real {
		return c.elemBytes
	}
	return 0
}

// realRowCost is that of real rows of n, when so many go together. Odd ones go in twos.
func (p *Solver) realRowCost(n, together int) float64 {
	if n%2 == 0 {
		return p.rowCost([]axis{{Len: n / 2}}, together, Signs{})
	}
	pairs := CeilDiv(together, 2)
	return p.rowCost([]axis{{Len: n}}, pairs, Signs{}) * float64(2*pairs) / float64(together)
}
