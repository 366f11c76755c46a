package solver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A shape is an item's format and lengths. Along a halved axis, the length is that of the reals.
type shape struct {
	format Format
	lens   []int
}

func (s shape) equals(other shape) bool {
	return s.format == other.format && slices.Equal(s.lens, other.lens)
}

// with changes one length. A shape that has only its format stays so.
func (s shape) with(d, n int) shape {
	if s.lens != nil {
		s.lens = slices.Clone(s.lens)
		s.lens[d] = n
	}
	return s
}

// sameShape is embedded by the steps that change no item's shape.
type sameShape struct{}

func (sameShape) result(s shape) shape { return s }

// An array holds a chunk. It has a stride for each dimension: the item's axes, and then the batch's.
type array struct {
	place
	shape
	strides []int
	paired  bool // each two reals along the last axis lie together, as a complex number, at twice that axis's stride
}

// A chain takes one chunk through a problem's steps, and follows it from array to array.
type chain struct {
	*Solver
	problem *Problem
	steps   []Step // that are still to plan

	batch []int // the lengths of the dimensions after the item's
	order []int // all dimensions, innermost first
	bank  axis

	item, destination, operand array
	homes                      []array // those that a step may write, best first
	spareBytes                 float64 // of the homes in scratch

	// Elementwise steps wait, to ride on the next pass.
	scaled, multiplied bool
}

func newChain(p *Solver, problem *Problem, at Ports, item, interleaved []axis, chunk, bank axis) *chain {
	c := &chain{Solver: p, problem: problem, steps: problem.Steps, bank: bank}
	c.item.place, c.destination.place, c.operand.place = at.From, at.To, at.With
	var lens []int
	for d, a := range slices.Concat(item, interleaved, []axis{chunk}) {
		lens, c.order = append(lens, a.Len), append(c.order, d)
		c.item.strides, c.destination.strides = append(c.item.strides, a.Src), append(c.destination.strides, a.Dst)
		c.operand.strides = append(c.operand.strides, a.Operand)
	}
	slices.SortStableFunc(c.order[:len(lens)-1], func(a, b int) int {
		if problem.cutsItem() {
			return b - a
		}
		return cmp.Or(cmp.Compare(abs(c.destination.strides[a]), abs(c.destination.strides[b])), b-a)
	})
	c.item.shape, c.batch = shape{problem.Source, lens[:len(item)]}, lens[len(item):]
	c.destination.shape = problem.result(c.item.shape)
	if bank.Len <= 1 {
		c.homes = append(c.homes, c.destination)
	}
	if problem.Overwrite {
		c.homes = append(c.homes, c.item)
	}
	return c
}

// rest plans the steps that are left, and sees that the item ends in the destination.
func (c *chain) rest() (nodes []node) {
	for len(c.steps) > 0 {
		step := c.steps[0]
		c.steps = c.steps[1:]
		nodes = append(nodes, step.plan(c)...)
	}
	if nodes = append(nodes, c.multiplyNow()...); c.scaled {
		ps, axes := c.advance(c.item.shape, false)
		return append(nodes, c.transforms(ps, []axis{strided.Single}, axes)...)
	}
	if c.item.place != c.destination.place {
		nodes = append(nodes, c.copyTo(c.destination))
		c.item = c.destination
	}
	return nodes
}

// A fusion plans the step in hand together with some that follow it, and takes those. Where it does not apply, it returns nil.
type fusion func() []node

func firstThatApplies(fusions ...fusion) []node {
	for _, plan := range fusions {
		if nodes := plan(); nodes != nil {
			return nodes
		}
	}
	return nil
}

// copyTo copies the item to an array of its shape.
func (c *chain) copyTo(to array) node {
	size := c.item.format.ElementSize(c.problem.Double)
	return c.sweeps(Ports{From: c.item.place, To: to.place}, c.between(to), func(s Sweep) []node { return []node{c.copy(s, size)} })
}

// length counts the elements of a shape along a dimension.
func (c *chain) length(s shape, d int) int {
	if rank := len(s.lens); d >= rank {
		return c.batch[d-rank]
	}
	return s.format.Length(s.lens[d], d == len(s.lens)-1)
}

// comesNext reports whether the steps still to plan start with these.
func (c *chain) comesNext(steps ...Step) bool {
	return len(c.steps) >= len(steps) && slices.Equal(c.steps[:len(steps)], steps)
}

// pair gives the axes of two arrays by dimension, with the lengths of the first.
func (c *chain) pair(from, to array) []axis {
	axes := make([]axis, len(c.order))
	for d := range axes {
		axes[d] = axis{Len: c.length(from.shape, d), Src: from.strides[d], Dst: to.strides[d]}
	}
	return axes
}

// between pairs the item with another array, and with the operand if a product is waiting.
func (c *chain) between(to array) []axis {
	axes := c.pair(c.item, to)
	for d := range axes {
		if c.multiplied {
			axes[d].Operand = c.operand.strides[d]
		}
	}
	return axes
}

// advance moves the item to a home for its next shape. It gives the pass that
// has to take it there, with any waiting elementwise steps, and its axes by dimension.
func (c *chain) advance(next shape, inverse bool) (pass, []axis) {
	return c.advanceTo(c.home(next), inverse)
}

func (c *chain) advanceTo(home array, inverse bool) (pass, []axis) {
	ps, axes := c.passTo(home.place, inverse), c.between(home)
	c.item, c.scaled, c.multiplied = home, false, false
	return ps, axes
}

// passTo gives the pass of the step in hand, from where the item is.
func (c *chain) passTo(to place, inverse bool) pass {
	return pass{
		Ports:     Ports{c.item.place, to, c.operand.place},
		Direction: Direction{Inverse: inverse, Scaled: c.scaled},
		step:      fmt.Sprint("step ", len(c.problem.Steps)-len(c.steps)),
	}
}

// home finds an array for a shape, or else makes one in scratch.
func (c *chain) home(s shape) array {
	if i := slices.IndexFunc(c.homes, func(a array) bool { return a.equals(s) }); i >= 0 {
		return c.homes[i]
	}
	a := c.inScratch(s)
	c.homes = append(c.homes, a)
	return a
}

// inScratch lays out an array in the destination's order, with padded rows.
func (c *chain) inScratch(s shape) array {
	strides, bytes := layOut(c.order, func(d int) int { return c.length(s, d) }, s.format.ElementSize(c.problem.Double))
	c.spareBytes += bytes
	return array{place: c.Scratch(bytes), shape: s, strides: strides}
}

// layOut gives strides by dimension for scratch in some order, innermost first, and its size.
func layOut(order []int, length func(d int) int, elementBytes int) (strides []int, bytes float64) {
	strides, bytes = make([]int, len(order)), float64(elementBytes)
	isRow := true
	for i, d := range order {
		n := length(d)
		if strides[d], bytes = int(bytes), bytes*float64(n); isRow && bytes >= panelRowBytes && i != len(order)-1 {
			bytes = float64(spreadPitch(int(bytes)))
		}
		isRow = isRow && n == 1
	}
	return strides, bytes
}

// spreadPitch rounds a row up to an odd number of cache lines, which spreads a column over all the sets.
func spreadPitch(bytes int) int { return (ceilDiv(bytes, kernel.LineBytes) | 1) * kernel.LineBytes }

// complexDimensions lists the item's dimensions that have more than one element and are not halved, innermost first.
func (c *chain) complexDimensions() []int {
	end := len(c.item.lens)
	if c.item.format != Complex {
		end--
	}
	return slices.DeleteFunc(slices.Clone(c.order), func(d int) bool { return d >= end || c.item.lens[d] == 1 })
}

// split gives the axes of some dimensions, in that order, and all the others.
func split(axes []axis, dimensions ...int) (chosen, others []axis) {
	for _, d := range dimensions {
		chosen = append(chosen, axes[d])
	}
	for d, a := range axes {
		if !slices.Contains(dimensions, d) {
			others = append(others, a)
		}
	}
	return chosen, others
}

// Scale is the step that multiplies by the call's scale. It rides on the first
// stage of the next transform, so no sum outgrows the result and overflows.
type Scale struct{ sameShape }

func (Scale) String() string { return "scale" }

func (Scale) plan(c *chain) []node {
	c.scaled = true
	return nil
}
