package solver

import "slices"

// A buffered real plane keeps its half spectrum in the copy. Going forward the rows come first, so the
// columns decimate in time. Going back the rows come last, and the source is left as it is with no further scratch.

// bufferedHalve plans Halve with the transform that follows it, or returns nil.
func (c *chain) bufferedHalve() []node {
	if !c.comesNext(Fourier{}) || c.comesNext(Fourier{}, Multiply{}) && c.bank.Len <= 1 {
		return nil
	}
	return c.bufferedReal(Halve{}.result(c.item.shape), false)
}

// bufferedUnhalve plans an inverse transform with the Unhalve that follows it, or returns nil.
func (c *chain) bufferedUnhalve() []node {
	if !c.comesNext(Unhalve{}) {
		return nil
	}
	return c.bufferedReal(Unhalve{}.result(c.item.shape), true)
}

// bufferedReal takes the item to its next shape, by the step in hand and the one after it.
func (c *chain) bufferedReal(next shape, inverse bool) []node {
	dimensions, last := c.complexDimensions(), len(c.item.lens)-1
	home := c.home(next)
	if len(dimensions) == 0 || c.multiplied || c.item.paired || home.paired {
		return nil
	}
	spectrum, reals := home, c.item
	if inverse {
		spectrum, reals = c.item, home
	}
	outermost := dimensions[len(dimensions)-1]
	rowBytes := func(a array) int {
		_, row := split(c.pair(a, a)[:last+1], outermost)
		return runOf(row, a.format.ElementSize(c.problem.Double), c.gapBetweenRows(a))
	}
	axes := c.pair(c.item, home)
	axes[last].Len = c.item.lens[last]
	b := buffering{column: axes[outermost], width: rowBytes(spectrum) / c.elemBytes, rowBytes: rowBytes(reals)}
	ps := c.passTo(home.place, inverse)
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
		return c.stageCost(radix, false) + c.realRowCost(c.item.lens[last], radix)
	})
	if b.radices == nil {
		return nil
	}
	c.advance(next, inverse)
	c.steps = c.steps[1:]
	return []node{c.buffered(ps, b, axes[last+1:])}
}

// gapBetweenRows is the padding that an array's rows may have and still count as one run: that of reals which make room for their spectrum.
func (c *chain) gapBetweenRows(a array) int {
	if a.format == Real {
		return c.elemBytes
	}
	return 0
}

// realRowCost is that of real rows of n, when so many go together. Odd ones go in twos.
func (p *Solver) realRowCost(n, together int) float64 {
	if n%2 == 0 {
		return p.rowCost([]axis{{Len: n / 2}}, together, Signs{})
	}
	pairs := ceilDiv(together, 2)
	return p.rowCost([]axis{{Len: n}}, pairs, Signs{}) * float64(2*pairs) / float64(together)
}
