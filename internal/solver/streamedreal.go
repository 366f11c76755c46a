package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// A large real transform halves each row on its way into digit-reversed order, and
// then streams the columns of the spectrum. The inverse streams them first, decimating in
// frequency. Odd rows go in twos, which a permutation would part, so they are not streamed.

// realStream decides on the outermost dimension of a real transform, whose spectrum goes from one array to another.
// It also gives the bytes that a row of the reals covers.
func (c *chain) realStream(from, to, reals array) (s stream, rowBytes int) {
	dimensions, last := c.complexDimensions(), len(c.item.lens)-1
	n, realSize := c.item.lens[last], c.elemBytes/2
	if len(dimensions) == 0 || n%2 == 1 || c.multiplied || reals.strides[last] != realSize {
		return s, 0
	}
	inner, outermost := dimensions[:len(dimensions)-1], dimensions[len(dimensions)-1]
	axes := c.pair(from, to)
	row, _ := split(axes, slices.Concat([]int{last}, inner)...)
	realRow, _ := split(c.pair(reals, reals), slices.Concat([]int{last}, inner)...)
	if rowBytes = runOf(realRow, realSize, c.elemBytes); rowBytes == 0 || len(inner) == 0 && !c.goesAlone([]axis{{Len: n / 2}}, Signs{}) {
		return s, 0
	}
	return c.stream(pass{step: "real", index: len(dimensions)}, axes[outermost], row), rowBytes
}

// streamedHalve plans Halve with the transform that follows it, or returns nil.
func (c *chain) streamedHalve() []node {
	if !c.comesNext(Fourier{}) || c.comesNext(Fourier{}, Multiply{}) {
		return nil
	}
	dimensions, home := c.complexDimensions(), c.home(Halve{}.result(c.item.shape))
	s, rowBytes := c.realStream(home, home, c.item)
	if s.radices == nil {
		return nil
	}
	ps, axes := c.advance(home.shape, false)
	c.steps = c.steps[1:]
	row, others := c.oneRow(axes, dimensions)
	s.column = axes[dimensions[len(dimensions)-1]]
	return []node{c.rowsThenColumns(ps, s, len(dimensions), rowBytes, others, func(ps pass) []node { return c.withinRows(ps, row, dimensions) })}
}

// streamedUnhalve plans an inverse transform with the Unhalve that follows it, or returns nil.
func (c *chain) streamedUnhalve() []node {
	if !c.comesNext(Unhalve{}) {
		return nil
	}
	dimensions, home, reals := c.complexDimensions(), c.home(c.item.shape), c.home(Unhalve{}.result(c.item.shape))
	s, _ := c.realStream(c.item, home, reals)
	if s.radices == nil {
		return nil
	}
	s.dif = true
	ps, axes := c.advance(home.shape, true)
	_, others := c.oneRow(axes, dimensions)
	columns := c.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node { return c.streamedColumns(ps, s) })

	c.steps = c.steps[1:]
	ps, axes = c.advance(reals.shape, true)
	row, others := c.oneRow(axes, dimensions)
	s.column = axes[dimensions[len(dimensions)-1]]
	return []node{columns, c.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node {
		return []node{c.permuted(ps, s, s.width*c.elemBytes, func(ps pass) []node { return c.withinRows(ps, row, dimensions) })}
	})}
}

// oneRow narrows axes to one row of the last of some dimensions, in one item. It also gives the batch's axes.
func (c *chain) oneRow(axes []axis, dimensions []int) (row, batch []axis) {
	rank := len(c.item.lens)
	row = slices.Clone(axes[:rank])
	row[dimensions[len(dimensions)-1]].Len = 1
	return row, axes[rank:]
}

// withinRows plans all of a chain's transform but that of the last of its complex dimensions.
func (c *chain) withinRows(ps pass, axes []axis, dimensions []int) []node {
	inner, last := dimensions[:len(dimensions)-1], len(c.item.lens)-1
	transforms := func(ps pass, axes []axis) []node {
		todo, rest := split(axes, inner...)
		return c.transforms(ps, todo, rest)
	}
	if c.item.format == Complex {
		return transforms(ps, axes)
	}
	spectrum := slices.Clone(axes)
	spectrum[last].Len = c.item.lens[last]/2 + 1
	if !ps.Inverse {
		return append(c.realPasses(ps, axes, dimensions, false), transforms(ps.after(1), inPlace(spectrum))...)
	}
	for d := range spectrum {
		spectrum[d].Dst = spectrum[d].Src
	}
	nodes := transforms(ps.part("inner", ps.From, ps.From), spectrum)
	ps.Scaled = ps.Scaled && len(inner) == 0
	return append(nodes, c.realPasses(ps, axes, dimensions, false)...)
}
