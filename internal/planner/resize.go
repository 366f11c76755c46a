package planner

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// Resize is the step that crops an item, or pads it with zeros, to new Lengths.
// Along each axis, element i moves to i+Shifts, or is dropped if that is outside.
// Some element must stay, and the item must not be a half spectrum.
type Resize struct{ Lengths, Shifts []int }

func (r Resize) String() string { return fmt.Sprint("resize ", r.Lengths, r.Shifts) }

func (r Resize) result(s shape) shape { return shape{s.format, r.Lengths} }

// plan crops by narrowing its view of the item, and copies only to pad.
func (r Resize) plan(c *chain) []node {
	nodes := c.multiplyNow()
	c.item.lens = slices.Clone(c.item.lens)
	for d, shift := range r.Shifts {
		first, end := max(0, -shift), min(c.item.lens[d], r.Lengths[d]-shift)
		c.item.place, c.item.lens[d] = c.item.Plus(first*c.item.strides[d]), end-first
	}
	if slices.Equal(c.item.lens, r.Lengths) {
		return nodes
	}

	// Each axis has a margin before the item and one after it, across what the outer axes have left.
	padded := c.home(r.result(c.item.shape))
	inside, size := padded, c.item.format.ElementSize(c.problem.Double)
	inside.lens = slices.Clone(r.Lengths)
	margin := func(d, first, end int) {
		axes := make([]axis, len(c.order))
		for i := range axes {
			axes[i] = axis{Len: c.length(inside.shape, i), Dst: padded.strides[i]}
		}
		if axes[d].Len = end - first; end > first {
			nodes = append(nodes, c.zeroElements(inside.Plus(first*padded.strides[d]), size, strided.Merged(axes)...))
		}
	}
	for d, shift := range r.Shifts {
		first := max(shift, 0)
		margin(d, 0, first)
		margin(d, first+c.item.lens[d], r.Lengths[d])
		inside.place, inside.lens[d] = inside.Plus(first*padded.strides[d]), c.item.lens[d]
	}
	nodes, c.item = append(nodes, c.copyTo(inside)), padded
	return nodes
}

// copyTo copies the item to an array of its shape.
func (c *chain) copyTo(to array) node {
	size := c.item.format.ElementSize(c.problem.Double)
	return c.sweeps(Ports{From: c.item.place, To: to.place}, c.between(to), func(s Sweep) []node { return []node{c.copy(s, size)} })
}

// copiesIn reports whether a chain starts by copying, and so can lay its items out in scratch as it likes.
func (c *Chain) copiesIn() bool {
	_, resizes := c.Steps[0].(Resize)
	return resizes
}
