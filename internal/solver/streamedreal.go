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
func (c *transformer) realStream(from, to, reals array) (s stream, rowBytes int) {
	dimensions, last := c.complexDimensions(), len(c.item.Lens)-1
	n, realSize := c.item.Lens[last], c.elemBytes/2
	if len(dimensions) == 0 || n%2 == 1 || c.multiplied || reals.Strides[last] != realSize {
		return s, 0
	}
	inner, outermost := dimensions[:len(dimensions)-1], dimensions[len(dimensions)-1]
	axes := c.pair(from, to)
	row, _ := Split(axes, slices.Concat([]int{last}, inner)...)
	realRow, _ := Split(c.pair(reals, reals), slices.Concat([]int{last}, inner)...)
	rowBytes = runOf(realRow, realSize, c.elemBytes)
	if rowBytes == 0 {
		return s, 0
	}
	rowGoesAlone := len(inner) > 0 || c.goesAlone([]axis{{Len: n / 2}}, Signs{})
	if !rowGoesAlone {
		return s, 0
	}
	return c.stream(pass{step: "real", index: len(dimensions)}, axes[outermost], row), rowBytes
}

// streamedHalve plans all of a real transform, or returns nil.
func (c *transformer) streamedHalve() []node {
	dimensions, target := c.complexDimensions(), c.arrayFor(c.item.as(HalfSpectrum))
	s, rowBytes := c.realStream(target, target, c.item)
	if s.radices == nil {
		return nil
	}
	ps, axes := c.advance(target.Shape, false)
	row, others := c.oneRow(axes, dimensions)
	s.column = axes[dimensions[len(dimensions)-1]]
	transformRow := func(ps pass) []node { return c.withinRows(ps, row, dimensions) }
	return []node{c.rowsThenColumns(ps, s, len(dimensions), rowBytes, others, transformRow)}
}

// streamedUnhalve plans all of its inverse, or returns nil.
func (c *transformer) streamedUnhalve() []node {
	dimensions := c.complexDimensions()
	if len(dimensions) == 0 {
		return nil
	}
	target, reals := c.arrayFor(c.item.Shape), c.arrayFor(c.item.as(Real))
	s, _ := c.realStream(c.item, target, reals)
	if s.radices == nil {
		return nil
	}
	s.dif = true
	ps, axes := c.advance(target.Shape, true)
	_, others := c.oneRow(axes, dimensions)
	columns := c.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node { return c.streamedColumns(ps, s) })

	c.phase = unhalving
	ps, axes = c.advance(reals.Shape, true)
	row, others := c.oneRow(axes, dimensions)
	s.column = axes[dimensions[len(dimensions)-1]]
	transformRow := func(ps pass) []node { return c.withinRows(ps, row, dimensions) }
	rows := c.Loop(ps.Ports, CutInto(1, strided.Merged(others)), func(int) []node {
		return []node{c.permuted(ps, s, s.width*c.elemBytes, transformRow)}
	})
	return []node{columns, rows}
}

// oneRow narrows axes to one row of the last of some dimensions, in one item. It also gives the batch's axes.
func (c *transformer) oneRow(axes []axis, dimensions []int) (row, batch []axis) {
	rank := len(c.item.Lens)
	row = slices.Clone(axes[:rank])
	row[dimensions[len(dimensions)-1]].Len = 1
	return row, axes[rank:]
}

// withinRows plans all of a transform but that of the last of its complex dimensions.
func (c *transformer) withinRows(ps pass, axes []axis, dimensions []int) []node {
	inner, last := dimensions[:len(dimensions)-1], len(c.item.Lens)-1
	transforms := func(ps pass, axes []axis) []node {
		todo, rest := Split(axes, inner...)
		return c.transforms(ps, todo, rest)
	}
	if c.item.Format == Complex {
		return transforms(ps, axes)
	}
	spectrum := slices.Clone(axes)
	spectrum[last].Len = c.item.Lens[last]/2 + 1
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
