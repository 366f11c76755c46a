package engine

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/plan"
)

func init() { register((*emitter).tileCopy) }

// A tileCopier works out its boxes as it runs, so one program serves the tiles at every edge.
type tileCopier struct {
	plan.TileCopy
	tilesWithin []int // one tile of each axis
	boxes       boxCopier
}

func (e *emitter) tileCopy(leaf plan.TileCopy) {
	c := &tileCopier{leaf, make([]int, len(leaf.Tiling)), e.boxCopier(leaf.Size)}
	count := 1
	for d, t := range slices.Backward(leaf.Tiling) {
		c.tilesWithin[d] = count
		count *= t.Tiles()
	}
	e.add(statement{inFrame: c.run})
}

// first is the index along an axis of the result at which the tile in hand starts.
func (c *tileCopier) first(f *frame, d int) int {
	return f.offsets[c.With.Buffer] / c.tilesWithin[d] % c.Tiling[d].Tiles() * c.Tiling[d].Step
}

// usualRank is how many axes a box has without allocating.
const usualRank = 12

func (c *tileCopier) run(f *frame) {
	var buffer [usualRank]axis
	box := append(buffer[:0], c.Axes...)
	if !c.Out {
		c.fill(f, box, 0, 0, 0)
		return
	}
	skipped := 0
	for d, t := range c.Tiling {
		box[d].Len = min(t.Step, t.Result-c.first(f, d))
		skipped += t.Skip * c.Axes[d].Src
	}
	c.copy(f, box, skipped, 0)
}

func (c *tileCopier) copy(f *frame, box []axis, src, dst int) {
	var buffer [usualRank]axis
	axes := buffer[:0]
	for _, d := range c.Order {
		axes = strided.Join(axes, box[d])
	}
	c.boxes.copy(f, c.To.Plus(dst), c.From.Plus(src), axes)
}

// fill covers the axes from d on, at some offsets.
func (c *tileCopier) fill(f *frame, box []axis, d, src, dst int) {
	if d == len(c.Tiling) {
		c.copy(f, box, src, dst)
		return
	}
	t := c.Tiling[d]
	a := c.Axes[d]
	first := c.first(f, d)
	for j := 0; j < t.Len; j += box[d].Len {
		index := t.Origin + first + j
		r := run{count: math.MaxInt, zeros: true}
		if index < t.End {
			r = runAt(c.Edge, index, a.Len)
			r.count = min(r.count, t.End-index)
		}
		box[d] = axis{Len: min(r.count, t.Len-j), Src: r.direction * a.Src, Dst: a.Dst}
		switch {
		case !r.zeros:
			c.fill(f, box, d+1, src+(r.from-first)*a.Src, dst+j*a.Dst)
		case !c.IsCleared:
			c.clear(f, box, d+1, dst+j*a.Dst)
		}
	}
}

// clear zeroes a box that has the tile's whole length along the axes from d on.
func (c *tileCopier) clear(f *frame, box []axis, d, dst int) {
	for ; d < len(c.Tiling); d++ {
		box[d].Len = c.Tiling[d].Len
	}
	var buffer [usualRank]axis
	axes := buffer[:0]
	for _, d := range c.Order {
		axes = append(axes, box[d])
	}
	strided.Clear(f.at(c.To, dst), axes, c.Size)
}

// A run is elements of an extended axis that are zeros, or come from an index on in one direction.
type run struct {
	count, from, direction int
	zeros                  bool
}

// runAt gives the run that starts at an index of an axis of n.
func runAt(edge plan.Edge, index, n int) run {
	switch {
	case index >= 0 && index < n:
		return run{count: n - index, from: index, direction: 1}
	case edge == plan.WrapEdge:
		return runAt(edge, (index%n+n)%n, n)
	case edge == plan.ReflectEdge:
		index = (index%(2*n) + 2*n) % (2 * n)
		if index < n {
			return runAt(edge, index, n)
		}
		return run{count: 2*n - index, from: 2*n - 1 - index, direction: -1}
	case index < 0:
		return run{count: -index, zeros: edge == plan.ZeroEdge}
	}
	return run{count: math.MaxInt, from: n - 1, zeros: edge == plan.ZeroEdge}
}
