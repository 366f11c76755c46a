package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A boxCopier copies boxes whose lengths are known only as a program runs.
type boxCopier struct {
	size, lanes       int            // of an element, and how many a vector holds
	mover, transposer *kernel.Kernel // the latter is nil where a vector has one element
}

func (e *emitter) boxCopier(size int) boxCopier {
	transposer := kernel.TransposeReals
	if size == e.elemBytes {
		transposer = kernel.Transpose
	}
	return boxCopier{size, e.vectorBytes / size, e.kernels.Find(kernel.Plain, 1), e.kernels.Find(transposer, 1)}
}

// A blockedAxis is one of which a kernel's body takes that many places.
type blockedAxis struct {
	axis
	side int
}

// copy takes axes that are joined, and may change them. Short rows go in vectors, and so do rows that become columns.
func (c boxCopier) copy(f *frame, to, from place, axes []axis) {
	const (
		longRowBytes = 512 // repay a call of Go's copy
		shortRow     = 8   // elements, which do not repay a visit if they have to be gathered
	)
	read := slices.IndexFunc(axes, func(a axis) bool { return a.Src == c.size })
	written := slices.IndexFunc(axes, func(a axis) bool { return a.Dst == c.size })
	fillsVectors := read >= 0 && written >= 0 && min(axes[read].Len, axes[written].Len) >= c.lanes
	hasSameRows := read == 0 && written == 0
	var k *kernel.Kernel
	var first, second blockedAxis
	f.nest = once
	switch {
	case fillsVectors && read != written && c.transposer != nil:
		k = c.transposer
		f.nest.SrcStride = axes[written].Src
		f.nest.DstStride = axes[read].Dst
		first = takeBlocks(&axes[read], c.lanes)
		second = takeBlocks(&axes[written], c.lanes)
	case fillsVectors && hasSameRows && len(axes) > 1 && axes[0].Len*c.size < longRowBytes:
		k = c.mover
		first = takeBlocks(&axes[0], c.lanes)
		second = takeBlocks(&axes[1], 1)
	default:
		longer := slices.IndexFunc(axes, func(a axis) bool { return a.Len > shortRow })
		if longer > 0 && !hasSameRows {
			axes[0], axes[longer] = axes[longer], axes[0]
		}
		strided.Copy(f.at(to, 0), f.at(from, 0), axes, c.size)
		return
	}
	strided.Walk(axes, 0, 0, func(src, dst int) bool {
		f.coverWithBlocks(k, to.Plus(dst), from.Plus(src), first, second)
		return true
	})
}

// takeBlocks leaves an axis of length 1.
func takeBlocks(a *axis, side int) blockedAxis {
	taken := blockedAxis{*a, side}
	a.Len = 1
	return taken
}

// coverWithBlocks runs a kernel over two axes, with the frame's nest. A ragged side ends with a block that overlaps the one before.
func (f *frame) coverWithBlocks(k *kernel.Kernel, to, from place, long, short blockedAxis) {
	const mostBlocks = 32 // in a call, so that the next finds the rest of their cache lines
	if short.Len*long.side > long.Len*short.side {
		long, short = short, long
	}
	loop := &f.nest.Loops[0]
	loop.Src = long.side * long.Src
	loop.Dst = long.side * long.Dst
	for i := 0; i < long.Len; i += loop.Count * long.side {
		i = min(i, long.Len-long.side)
		loop.Count = min(mostBlocks, (long.Len-i)/long.side)
		for j := 0; j < short.Len; j += short.side {
			j = min(j, short.Len-short.side)
			k.Run(f.at(to, i*long.Dst+j*short.Dst), f.at(from, i*long.Src+j*short.Src), nil, f.constants[0], &f.nest, 1, nil)
		}
	}
}
