package planner

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// The pass over the rows that goes with streamed columns. It takes one row at a
// time through all that is done within a row, and puts it where the other side wants it.

// maxSavedBytes bounds the rows that are saved so that workers can share a permutation.
const maxSavedBytes = 1 << 20

// SaveRows is the leaf that prepares an order's segments.
type SaveRows struct{ recipe.Order }

func (SaveRows) String() string { return "save the rows at which segments meet" }

// permuted runs body on each row of a stream's column, of rowBytes in the source, and changes their order on the way.
func (p *planner) permuted(ps pass, s stream, rowBytes int, body func(pass) []node) node {
	const leastRows = 16 // of a segment
	rows := s.column.Len
	order := recipe.Order{Radices: s.radices, Undo: s.dif, From: recipe.Span{Place: ps.From, Bytes: rowBytes}, Stride: s.column.Src}
	if order.Segments = max(2, min(rows/leastRows, maxSavedBytes/2/rowBytes)); ps.Output {
		order.Rotation = rows / 2 // which alternates the signs of the columns' output
	}
	return p.sequence(func() []node {
		pitch := float64(ceilDiv(rowBytes, kernel.LineBytes) * kernel.LineBytes)
		saved, segment := p.scratch(2*float64(order.Segments)*pitch), p.cursor()
		order.Saved = saved.Buffer
		return []node{
			p.leaf(SaveRows{order}, ps.From, saved, rowBytes/p.elemBytes, elementwiseCost, 0),
			p.loop(Ports{With: segment}, cutInto(1, []axis{{Len: order.Segments, Operand: 1}}), func(int) []node {
				n := &recipe.Permutation{Order: order, To: recipe.Move{Buffer: ps.To.Buffer, Bytes: s.column.Dst}, Segment: segment.Buffer, Spare: p.scratch(pitch).Buffer}
				ps.From, p.isPrefetched = p.cursor(), true
				n.Row, n.Body = ps.From.Buffer, p.sequence(func() []node { return body(ps) })
				n.Cost = n.Body.Needs()
				n.Instructions *= float64(rows) / float64(order.Segments)
				return []node{n}
			}),
		}
	})
}

// goesAlone reports whether a row with these axes is about as cheap by itself as with others in its lanes.
func (p *planner) goesAlone(axes []axis, signs Signs) bool {
	const streamingGain = 8
	if len(axes) > 1 {
		return true
	}
	n := axes[0].Len
	row, alone := axis{Len: n, Src: p.elemBytes, Dst: p.elemBytes}, p.rowMethods(n, signs)
	return len(alone) > 0 && p.rowFits(n) && alone[0].cost < p.methods(row, []axis{row.Every(n, p.lanes)}, signs)[0].cost+streamingGain
}

// streamedBlock finds the most leading axes of which the last is streamed, and the others make its rows. It may find none.
func (p *planner) streamedBlock(ps pass, todo []axis) (count int, s stream) {
	for last := len(todo) - 1; last > 0; last-- {
		if p.goesAlone(todo[:last], ps.Signs) {
			if s := p.stream(ps.after(last), todo[last], todo[:last]); s.radices != nil {
				return last + 1, s
			}
		}
	}
	return 0, s
}

// rowsThenColumns takes each row through body into digit-reversed order, and then streams the columns.
func (p *planner) rowsThenColumns(ps pass, s stream, rowRank, rowBytes int, others []axis, body func(pass) []node) node {
	return p.loop(ps.Ports, cutInto(1, strided.Merged(others)), func(int) []node {
		rows := p.permuted(ps, s, rowBytes, body)
		s.column.Src = s.column.Dst
		return append([]node{rows}, p.streamedColumns(ps.after(rowRank), s)...)
	})
}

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
	columns := c.loop(ps.Ports, cutInto(1, strided.Merged(others)), func(int) []node { return c.streamedColumns(ps, s) })

	c.steps = c.steps[1:]
	ps, axes = c.advance(reals.shape, true)
	row, others := c.oneRow(axes, dimensions)
	s.column = axes[dimensions[len(dimensions)-1]]
	return []node{columns, c.loop(ps.Ports, cutInto(1, strided.Merged(others)), func(int) []node {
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
	return append(transforms(ps.part("inner", ps.From, ps.From), spectrum), c.realPasses(ps, axes, dimensions, false)...)
}
