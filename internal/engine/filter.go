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
	strides := e.loops(recipe.Sides{}, p.Axis, p.Lanes, p.Blocks)
	work := e.paddedPanel(tile)
	f := fusion{
		forward:  chain{emitter: e, tile: tile, src: work, work: work, dst: user(in), mirrored: true},
		inverse:  chain{emitter: e, tile: tile, src: work, work: work, dst: user(out)},
		response: inputOrder(view{ref{}, strides[0].table, e.overlapped(lines, strides[1].table), strides[2].table}, p.Stages),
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
		each := loop{c.pass.Stages[top].Radix, c.work.digits[top], c.work.digits[top], f.response.digits[top]}
		c.repeat(panelB, panelB, withResponse, []loop{each}, func() { f.depthFirst(top - 1) })
		c.backwards(func() { c.stage(top, top) })
		return
	}
	for i := top; i >= 0; i-- {
		f.forward.stage(i, top)
	}
	f.weigh(top)
	for i := range top + 1 {
		c.backwards(func() { c.stage(i, top) })
	}
}

// weigh multiplies the rows that the digits up to top reach.
func (f fusion) weigh(top int) {
	c, work := f.inverse, f.inverse.work
	s := c.newStep(kernel.WeighLanes, 1, work.ref, 0, work.ref, 0)
	s.tableMoves = withResponse
	if c.pass.Scales {
		s.scaled = s.kernel
	}
	loops := []loop{{c.tile.blocks, work.block, work.block, f.response.block}}
	for d := range top + 1 {
		loops = append(loops, loop{c.pass.Stages[d].Radix, work.digits[d], work.digits[d], f.response.digits[d]})
	}
	for _, p := range c.tile.vectors.parts(work.vectors, work.vectors, f.response.vectors) {
		c.emit(s.shifted(p), append([]loop{p.loop}, loops...)...)
	}
}
