package engine

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/plan"
)

func init() { register((*emitter).tileCopy) }

// maxTileRank has room for an item's axes and that of its chunk.
const maxTileRank = 65

// A tileCopier works out its boxes as it runs, so one program serves the tiles at every edge.
type tileCopier struct {
	plan.TileCopy
	tilesWithin []int // one tile of each axis
}

func (e *emitter) tileCopy(leaf plan.TileCopy) {
	c := &tileCopier{leaf, make([]int, len(leaf.Tiling))}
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

// run keeps the box in hand innermost first: the item's axes from the last, and then the batch's.
func (c *tileCopier) run(f *frame) {
	var buffer [maxTileRank]axis
	box := append(buffer[:0], c.Axes...)
	rank := len(c.Tiling)
	slices.Reverse(box[:rank])
	if !c.Out {
		c.fill(f, box, 0, 0, 0)
		return
	}
	skipped := 0
	for d, t := range c.Tiling {
		box[rank-1-d].Len = min(t.Step, t.Result-c.first(f, d))
		skipped += t.Skip * c.Axes[d].Src
	}
	strided.Copy(f.at(c.To, 0), f.at(c.From, skipped), box, c.Size)
}

// fill covers the axes from d on, at some offsets.
func (c *tileCopier) fill(f *frame, box []axis, d, src, dst int) {
	rank := len(c.Tiling)
	if d == rank {
		strided.Copy(f.at(c.To, dst), f.at(c.From, src), box, c.Size)
		return
	}
	t, a := c.Tiling[d], c.Axes[d]
	first := c.first(f, d)
	for j := 0; j < t.Len; {
		index := t.Origin + first + j
		r := run{count: math.MaxInt, zeros: true}
		if index < t.End {
			r = runAt(c.Edge, index, a.Len)
			r.count = min(r.count, t.End-index)
		}
		count := min(r.count, t.Len-j)
		box[rank-1-d] = axis{Len: count, Src: r.direction * a.Src, Dst: a.Dst}
		if r.zeros {
			for inner := d + 1; inner < rank; inner++ {
				box[rank-1-inner].Len = c.Tiling[inner].Len
			}
			strided.Clear(f.at(c.To, dst+j*a.Dst), box, c.Size)
		} else {
			c.fill(f, box, d+1, src+(r.from-first)*a.Src, dst+j*a.Dst)
		}
		j += count
	}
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
