package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// filter takes a tile of columns forward, multiplies it by the response and
// brings it back, in one panel. It decimates in frequency on the way in and in
// time on the way out, so the spectrum's digits stay reversed, and each short
// innermost transform is multiplied and undone while it is in the nearest cache.
func (e *emitter) filter(in, out side, lines, blocks int) {
	p, tile := e.pass, shape{e.cover(lines), blocks}
	user := func(s side) layout {
		return outputOrder(view{s.ref, s.elem, e.overlapped(lines, s.lane), s.block}, p.Stages)
	}
	work, strides := e.paddedPanel(tile), e.loops(recipe.Sides{}, p.Axis, p.Lanes, p.Blocks)
	f := fusion{
		forward: chain{emitter: e, tile: tile, src: work, work: work, dst: user(in), mirrored: true},
		inverse: chain{emitter: e, tile: tile, src: work, work: work, dst: user(out)},
	}
	weights := view{ref{buffer: response}, strides[0].table, e.overlapped(lines, strides[1].table), strides[2].table}
	if f.response = inputOrder(weights, p.Stages); p.Arranged {
		weights.elem, weights.vectors = e.vectorBytes, tile.vectors.evenly(weights.vectors.step)
		f.response = outputOrder(weights, p.Stages)
	}
	f.depthFirst(len(p.Stages) - 1)
}

type fusion struct {
	forward, inverse chain
	response         layout
}

// depthFirst emits the stages from top inwards and back.
func (f fusion) depthFirst(top int) {
	c := f.inverse
	if top > 0 && c.bytes(top) > c.l1/2 {
		f.forward.stage(top, top)
		each := loop{c.pass.Stages[top].Radix, c.work.digits[top], f.response.digits[top], 0}
		c.repeat(panelB, response, []loop{each}, func() { f.depthFirst(top - 1) })
		c.backwards(func() { c.stage(top, top) })
		return
	}
	for i := top; i > 0; i-- {
		f.forward.stage(i, top)
	}
	weights := f.response
	if !c.pass.Arranged {
		weights = f.gather(top)
	}
	if core := c.pass.Stages[0].Radix; len(c.pass.Stages) > 1 && c.kernels.Find(kernel.ConvolveLanes, core) != nil {
		f.multiply(kernel.ConvolveLanes, core, weights, 1, top)
	} else {
		f.forward.stage(0, top)
		f.multiply(kernel.MultiplyLanes, 1, weights, 0, top)
		c.backwards(func() { c.stage(0, top) })
	}
	for i := 1; i <= top; i++ {
		c.backwards(func() { c.stage(i, top) })
	}
}

// digitLoops runs over a tile's blocks and the digits from first to top, in three layouts.
func (c chain) digitLoops(first, top int, src, dst, table layout) []loop {
	var loops []loop
	for d := first; d <= top; d++ {
		loops = append(loops, loop{c.pass.Stages[d].Radix, src.digits[d], dst.digits[d], table.digits[d]})
	}
	return append(loops, loop{c.tile.blocks, src.block, dst.block, table.block})
}

// gather arranges the part of a response that the digits up to top reach, and asks for the next.
func (f fusion) gather(top int) layout {
	c := f.inverse
	vectors, column := c.tile.vectors, c.bytes(top)/c.tile.blocks/c.tile.vectors.count()
	c.reserve(panelA, c.bytes(top)+c.elemBytes)
	arranged := outputOrder(view{ref{buffer: panelA}, c.vectorBytes, vectors.evenly(column), vectors.count() * column}, c.pass.Stages)
	s := c.newStep(kernel.Plain, 1, f.response.ref, 0, arranged.ref, 0)
	if c.pass.Prefetch != recipe.NoPrefetch && top < len(c.pass.Stages)-1 {
		s.nest.SrcAhead = f.response.digits[top+1]
	}
	for _, p := range vectors.parts(f.response.vectors, arranged.vectors, spacing{}) {
		c.emit(s.shifted(p), append([]loop{p.loop}, c.digitLoops(0, top, f.response, arranged, arranged)...)...)
	}
	return arranged
}

// multiply runs a kernel in the panel with weights as its table, over the digits from first to top.
func (f fusion) multiply(kind kernel.Kind, radix int, weights layout, first, top int) {
	c, work := f.inverse, f.inverse.work
	s := c.newStep(kind, radix, work.ref, work.digits[0], work.ref, work.digits[0])
	s.weights = &weights.ref
	if c.pass.Arranged {
		s.nest.SrcAhead = radix * c.vectorBytes // the next butterfly's weights
	}
	for _, p := range c.tile.vectors.parts(work.vectors, work.vectors, weights.vectors) {
		c.emit(s.shifted(p), append([]loop{p.loop}, c.digitLoops(first, top, work, work, weights)...)...)
	}
}
