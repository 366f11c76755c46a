package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

func (c *transformer) complexTransform() []node {
	if c.request.Padded {
		return []node{c.paddedPass()}
	}
	return c.transform(c.complexDimensions(), 0, false)
}

// inverseTransform goes back along every axis but a halved one. It takes a waiting product on the way in.
func (c *transformer) inverseTransform() []node {
	dimensions := c.complexDimensions()
	if !c.multiplied || len(dimensions) == 0 {
		return c.transform(dimensions, 0, true)
	}
	ps, axes := c.advance(c.item.Shape, true)
	line, others := Split(axes, dimensions[0])
	first := c.staged(ps, staging{line: line[0], others: others, load: c.operandProduct})
	return append([]node{first}, c.transform(dimensions[1:], 1, true)...)
}

// transform plans the passes along some dimensions, which come after done others of their phase.
func (c *transformer) transform(dimensions []int, done int, inverse bool) []node {
	if len(dimensions) == 0 {
		return nil
	}
	ps, axes := c.advance(c.item.Shape, inverse)
	ps.index = done
	todo, rest := Split(axes, dimensions...)
	return c.transforms(ps, todo, rest)
}

// transforms plans a pass for each axis of todo, innermost first. The first
// reads the source, and the others work in place.
func (p *Solver) transforms(ps pass, todo, rest []axis) (nodes []node) {
	for len(todo) > 0 {
		count, planned := p.leadingAxes(ps, todo, rest)
		nodes = append(nodes, planned...)
		ps = ps.after(count)
		rest = inPlace(rest, todo[:count])
		todo = inPlace(todo[count:])
	}
	return nodes
}

// leadingAxes plans as many of todo's axes as one method takes together, and says how many.
func (p *Solver) leadingAxes(ps pass, todo, rest []axis) (count int, nodes []node) {
	for count = len(todo); count > 1; count-- {
		block, others := todo[:count], slices.Concat(rest, todo[count:])
		for _, method := range []func(ps pass, block, others []axis) node{p.bufferedBlock, p.streamedBlock} {
			if planned := method(ps, block, others); planned != nil {
				return count, []node{planned}
			}
		}
	}
	together := p.blockRank(ps, todo, rest)
	count = max(together, 1)
	others := strided.Merged(rest, todo[count:])
	switch {
	case together == 0:
		return count, []node{p.Loop(ps.Ports, eachLine(others), func(int) []node { return p.line(ps, todo[0]) })}
	case p.folds(ps, todo[:count]):
		return count, p.folded(ps, todo[0], todo[1], others)
	}
	return count, []node{p.blocks(ps, todo[:count], others)}
}

// blockRank counts the leading axes that are transformed a block at a time: those
// of a plane, or more if they stay in cache. It is 0 if the first goes a line at a time.
func (p *Solver) blockRank(ps pass, todo, rest []axis) int {
	for i := range todo {
		a, others := strided.Take(todo, i)
		isBeyondPlane := i >= 2
		outgrowsCache := isBeyondPlane && strided.Volume(todo[:i+1])*p.elemBytes > p.residentBytes()
		if outgrowsCache || p.goesByLine(ps.after(i), a, strided.Merged(others, rest)) {
			return i
		}
		todo, rest = inPlace(todo), inPlace(rest)
	}
	return len(todo)
}

// blocks takes each block through a pass for each of its axes, while it is in cache.
func (p *Solver) blocks(ps pass, block, others []axis) node {
	// The other axes before inner lie between a block's elements, and so go through each pass with it.
	liesOutsideBlock := func(a axis) bool { return abs(a.Dst) > abs(block[len(block)-1].Dst) }
	inner := slices.IndexFunc(others, liesOutsideBlock)
	allFitsCache := strided.Volume(block)*strided.Volume(others)*p.elemBytes <= p.l1
	if inner < 0 || len(block) == 1 || allFitsCache {
		inner = len(others)
	}
	along, _ := strided.Take(others, inner)
	size := p.GroupSize(strided.Volume(block)*strided.Volume(others[:inner]), false)
	return p.Loop(ps.Ports, CutInto(size, others[inner:]), func(size int) (passes []node) {
		all := slices.Concat(block, others[:inner], []axis{along.Every(1, size)})
		for i := range block {
			a, around := strided.Take(all, i)
			passes = append(passes, p.pass(ps.after(i), a, strided.Merged(around)))
			all = inPlace(all)
		}
		return passes
	})
}

// eachLine takes one line at a time. Where lines share cache lines, workers have to share each line instead.
func eachLine(others []axis) Cut {
	c := CutInto(1, others)
	if len(others) > 0 && abs(others[0].Dst) < workerRowBytes {
		c.team = CeilDiv(others[0].Len*abs(others[0].Dst), workerRowBytes) * strided.Volume(others[1:])
	}
	return c
}
