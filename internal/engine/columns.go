package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A side is the source or the destination of a tile, with its strides in bytes.
type side struct {
	ref
	access            recipe.Access
	elem, lane, block int
}

func (e *emitter) sides() (in, out side) {
	p, size := e.pass, e.elemBytes
	return side{ref{buffer: input}, p.In, p.Axis.Src * size, p.Lanes.Src * size, p.Blocks.Src * size},
		side{ref{buffer: output}, p.Out, p.Axis.Dst * size, p.Lanes.Dst * size, p.Blocks.Dst * size}
}

// columns transforms lines × blocks lines, one to a lane.
func (e *emitter) columns(in, out side, lines, blocks int) {
	n, tile := e.pass.Axis.Len, shape{e.cover(lines), blocks}
	src := view{in.ref, in.elem, e.overlapped(lines, in.lane), in.block}
	dst := view{out.ref, out.elem, e.overlapped(lines, out.lane), out.block}
	from, to := src, dst
	if in.access != recipe.Direct {
		from = e.panel(panelA, n, tile)
		if lines < e.lanes { // stale numbers in the empty lanes could be slow denormals
			e.zero(from.ref, n*blocks)
		}
		e.move(in, src, from, lines, tile)
	}
	if out.access != recipe.Direct {
		to = e.panel(panelA, n, tile)
	}
	e.transform(from, to, tile)
	if out.access != recipe.Direct {
		e.move(out, to, dst, lines, tile)
	}
}

func (e *emitter) zero(at ref, vectors int) {
	e.emit(e.newStep(kernel.Zero, 1, at, 0, at, 0), loop{count: vectors, dst: e.vectorBytes})
}

// move copies a tile between the caller's side of it and panelA, in either direction.
func (e *emitter) move(user side, src, dst view, lines int, tile shape) {
	if user.access == recipe.Transposed {
		e.transpose(user, src, dst, tile)
		return
	}
	lanes := loop{min(lines, e.lanes), user.lane, e.elemBytes, 0}
	if src.buffer == panelA {
		lanes.src, lanes.dst = lanes.dst, lanes.src
	}
	s := step{kernel: e.portable.Find(kernel.Plain, 1), src: src.ref, dst: dst.ref}
	elems, blocks := loop{e.pass.Axis.Len, src.elem, dst.elem, 0}, loop{tile.blocks, src.block, dst.block, 0}
	for _, p := range tile.vectors.parts(src.vectors, dst.vectors, spacing{}) {
		if max(user.lane, -user.lane) < max(user.elem, -user.elem) && lines >= e.lanes {
			e.emit(s.shifted(p), lanes, p.loop, elems, blocks)
		} else {
			e.emit(s.shifted(p), elems, lanes, p.loop, blocks)
		}
	}
}

// transpose moves square blocks between contiguous lines and the lanes of panelA.
func (e *emitter) transpose(user side, src, dst view, tile shape) {
	inward := dst.buffer == panelA
	n, panel := e.pass.Axis.Len, src
	if inward {
		panel = dst
	}
	blocks := loop{tile.blocks, src.block, dst.block, 0}
	if user.elem != e.elemBytes { // the blocks are interleaved channels
		n, panel.elem, blocks.count = n*tile.blocks, panel.block, 1
	}
	along := e.cover(n)
	srcAlong, dstAlong := e.overlapped(n, panel.elem), e.overlapped(n, e.elemBytes)
	s := e.newStep(kernel.Transpose, 1, src.ref, panel.elem, dst.ref, user.lane)
	if inward {
		srcAlong, dstAlong = dstAlong, srcAlong
		s.nest.SrcStride, s.nest.DstStride = user.lane, panel.elem
		s.nest.SrcAhead = e.ahead(e.lanes*user.lane, e.pass.Lanes.Src, e.pass.Blocks.Src)
	} else if e.pass.Twiddled && e.pass.Prefetch != recipe.NoPrefetch {
		s.nest.DstAhead = e.lanes * user.lane
	}
	var square int
	if e.pass.Twiddled && !inward {
		square = e.lanes * e.vectorBytes
		s.kernel, s.table, s.tableMoves = e.kernels.Find(kernel.TwiddleTranspose, 1), e.matrixTwiddles(n, e.pass.Lanes.Len), withTile
	}
	for _, across := range tile.vectors.parts(src.vectors, dst.vectors, tile.vectors.evenly(along.count()*square)) {
		for _, p := range along.parts(srcAlong, dstAlong, along.evenly(square)) {
			e.emit(s.shifted(across).shifted(p), p.loop, across.loop, blocks)
		}
	}
}
