package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Mixed radix, decimated in time. With radices r0, r1, …, an index is a digit
// for each stage, and stage i turns its own digit from j into k:
//
//	input  j = j0·(r1·r2…) + j1·(r2…) + …
//	output k = k0 + k1·r0 + k2·(r0·r1) + …
//
// Before its butterflies, stage i multiplies by w^(ji·k) for w the (r0…ri)-th
// root of unity and k the output digits so far. A layout gives each digit a
// stride, so the digit reversal is only a change of layout between two stages.

// A view holds a tile: lines of elements, side by side in vectors, in blocks.
type view struct {
	ref
	elem    int
	vectors spacing
	block   int
}

// A layout is a view with a stride for each digit.
type layout struct {
	view
	digits []int
}

// A shape is the extent of a tile across its lines.
type shape struct {
	vectors run
	blocks  int
}

func inputOrder(v view, stages []recipe.Stage) layout {
	l := layout{v, make([]int, len(stages))}
	for i, stride := len(stages)-1, v.elem; i >= 0; i-- {
		l.digits[i], stride = stride, stride*stages[i].Radix
	}
	return l
}

func outputOrder(v view, stages []recipe.Stage) layout {
	l := layout{v, make([]int, len(stages))}
	for i, stride := 0, v.elem; i < len(stages); i++ {
		l.digits[i], stride = stride, stride*stages[i].Radix
	}
	return l
}

// panel reserves a buffer for n elements of a tile, in order.
func (e *emitter) panel(b buffer, n int, tile shape) view {
	width := tile.vectors.count() * e.vectorBytes
	e.reserve(b, n*tile.blocks*width)
	return view{ref{buffer: b}, tile.blocks * width, tile.vectors.evenly(e.vectorBytes), width}
}

// paddedPanel reserves panelB in output order, with no digit's rows crowded into a few cache sets.
func (e *emitter) paddedPanel(tile shape) layout {
	const crowdedBytes = 1024
	l := layout{view: e.panel(panelB, 1, tile)}
	stride := l.elem
	for _, s := range e.pass.Stages {
		if stride%crowdedBytes == 0 {
			stride += max(kernel.LineBytes, min(l.elem, crowdedBytes/4))
		}
		l.digits, stride = append(l.digits, stride), stride*s.Radix
	}
	e.reserve(panelB, stride)
	return l
}

// transform emits the pass's stages from src to dst, which are either the same or disjoint.
func (e *emitter) transform(src, dst view, tile shape) {
	stages := e.pass.Stages
	c := chain{emitter: e, tile: tile, src: inputOrder(src, stages), dst: outputOrder(dst, stages)}
	last := len(stages) - 1
	if e.pass.FoldStride != 0 {
		c.src.digits[last] = e.pass.FoldStride * e.elemBytes
	}
	switch {
	case last > 0 && src.buffer == panelA && dst.buffer != panelA && c.bytes(last) <= e.l1:
		c.work = c.src
	case last > 0:
		c.work = e.paddedPanel(tile)
	case tile.vectors.tail && src.buffer == input && dst.buffer == output:
		// In place, the tail would read what the vector before it has written.
		tail := shape{run{whole: 1}, tile.blocks}
		radix, aside := stages[0].Radix, e.panel(panelB, stages[0].Radix, tail)
		e.transform(view{src.plus(src.vectors.last), src.elem, src.vectors, src.block}, aside, tail)
		e.transform(src, dst, shape{run{whole: tile.vectors.whole}, tile.blocks})
		back := e.newStep(kernel.Plain, 1, aside.ref, 0, dst.plus(dst.vectors.last), 0)
		e.emit(back, loop{radix, aside.elem, dst.elem, 0}, loop{tile.blocks, aside.block, dst.block, 0})
		return
	}
	c.depthFirst(last)
}

// A chain emits stages: the first reads src, the last writes dst, and between them the data is in work.
type chain struct {
	*emitter
	tile           shape
	src, work, dst layout

	// mirrored decimates in frequency: each stage goes from its dst to its src, and twiddles last.
	mirrored bool
}

// bytes is the size of the data that stages 0 to top combine.
func (c chain) bytes(top int) int {
	bytes := c.tile.blocks * c.tile.vectors.count() * c.vectorBytes
	for _, s := range c.pass.Stages[:top+1] {
		bytes *= s.Radix
	}
	return bytes
}

// depthFirst emits stages 0 to top. If they outgrow the first-level cache, it
// finishes each of the shorter transforms below top before it starts the next.
func (c chain) depthFirst(top int) {
	if top < 2 || c.bytes(top) <= c.l1 {
		for i := range top + 1 {
			c.stage(i, top)
		}
		return
	}
	each := loop{c.pass.Stages[top].Radix, c.src.digits[top], c.work.digits[top], 0}
	c.repeat(c.src.buffer, c.work.buffer, []loop{each}, func() { c.depthFirst(top - 1) })
	c.stage(top, top)
}

// stage emits stage i for all values of the other digits up to top.
func (c chain) stage(i, top int) {
	stages := c.pass.Stages
	radix, src, dst := stages[i].Radix, c.work, c.work
	if i == 0 {
		src = c.src
	}
	if i == len(stages)-1 {
		dst = c.dst
	}
	if c.mirrored {
		src, dst = dst, src
	}
	var loops []loop
	done := 1 // the length of the transforms that this stage joins
	for d := range i {
		loops = append(loops, loop{stages[d].Radix, src.digits[d], dst.digits[d], done * (radix - 1) * c.elemBytes})
		done *= stages[d].Radix
	}
	for d := top; d > i; d-- {
		loops = append(loops, loop{stages[d].Radix, src.digits[d], dst.digits[d], 0})
	}
	loops = append(loops, loop{c.tile.blocks, src.block, dst.block, 0})

	kind := kernel.Plain
	if i > 0 && c.mirrored {
		kind = kernel.DIF
	} else if i > 0 && c.kernels.Find(kernel.DIT, radix) != nil {
		kind = kernel.DIT
	} else if i > 0 {
		c.twiddle(src, i, done, loops)
		for d := range loops {
			loops[d].table = 0
		}
	}
	s := c.newStep(kind, radix, src.ref, src.digits[i], dst.ref, dst.digits[i])
	if kind != kernel.Plain {
		s.table = c.twiddles(done, radix)
	}
	scales := c.pass.Scales && i == 0
	if scales {
		s.scaled = c.kernels.Find(kernel.Scaled, radix)
	}
	if src.buffer == input {
		s.nest.SrcAhead = c.ahead(loops[0].src, c.pass.Lanes.Src, c.pass.Blocks.Src)
	}
	if dst.buffer == output && c.pass.Prefetch != recipe.NoPrefetch {
		s.nest.DstAhead = c.writeAhead(loops[0].dst)
	}
	for _, p := range c.tile.vectors.parts(src.vectors, dst.vectors, spacing{}) {
		all := append([]loop{p.loop}, loops...)
		if stages[i].Convolution == nil {
			c.emit(s.shifted(p), all...)
		} else {
			c.repeat(src.buffer, dst.buffer, all, func() { c.rader(stages[i], s.shifted(p), scales) })
		}
	}
}

// twiddle multiplies in place, for a radix that has no kernel to do so on the way in.
func (c chain) twiddle(work layout, i, done int, loops []loop) {
	radix, leg := c.pass.Stages[i].Radix, work.digits[i]
	s := c.newStep(kernel.Multiply, 1, work.plus(leg), 0, work.plus(leg), 0)
	s.table = c.twiddles(done, radix)
	loops = slices.Concat([]loop{{c.tile.vectors.count(), c.vectorBytes, 0, 0}, {radix - 1, leg, 0, c.elemBytes}}, loops)
	for d := range loops {
		loops[d].dst = loops[d].src
	}
	c.emit(s, loops...)
}

// writeAhead is the prefetch distance of a last stage, given that to its next rows.
func (e *emitter) writeAhead(nextRows int) int {
	switch p := e.pass; {
	case p.Method == recipe.Columns, p.Method == recipe.Filter:
		return nextRows
	case p.Method == recipe.Turn && p.From == recipe.Source && p.To == recipe.Destination:
		return p.Blocks.Dst * e.elemBytes // out of place, reading has not brought the next line in
	}
	return 0
}

// ahead is the prefetch distance in bytes, given that to the next rows and the strides across lines.
func (e *emitter) ahead(nextRows, laneStride, blockStride int) int {
	switch p := e.pass; {
	case p.Prefetch == recipe.NoPrefetch:
		return 0
	case p.Prefetch == recipe.NextRows:
		return nextRows
	case p.LaneTile < p.Lanes.Len:
		return p.LaneTile * laneStride * e.elemBytes
	}
	return e.pass.BlockTile * blockStride * e.elemBytes
}
