package fitted

// A sweep copies the conjugates of some of the destination's elements to others, or to themselves.
// It is made of kernel calls, so the C library can replay it.

import (
	"slices"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
	"github.com/dlfft/dlfft/simd"
)

// mostBodies bounds one kernel call, which cannot be preempted.
const mostBodies = 1 << 14

// sweep takes offsets and strides in bytes, and the axes in the destination's order.
// The level of its kernels changes no bits.
func (c *call) sweep(v dlpack.View, axes []strided.Axis, dst, src int) {
	vectors, size := kernelsFor(v, simd.Best()), elementBytes(v)
	row, around := strided.Take(axes, 0)
	holdsVectors := vectors.Lanes > 1 && row.Len >= vectors.Lanes && row.Dst == size && max(row.Src, -row.Src) == size
	if holdsVectors {
		k, start := vectors.Find(kernel.Reflect, 1), src
		if row.Src < 0 { // a vector starts at the element that comes last
			k, start = vectors.Find(kernel.ReflectReversed, 1), src+(vectors.Lanes-1)*row.Src
		}
		whole := row.Len / vectors.Lanes
		c.runKernel(v, vectors, k, slices.Insert(slices.Clone(around), 0, row.Every(vectors.Lanes, whole)), dst, start)
		done := whole * vectors.Lanes
		row.Len -= done
		dst, src = dst+done*row.Dst, src+done*row.Src
	}
	scalars := kernelsFor(v, simd.Portable)
	c.runKernel(v, scalars, scalars.Find(kernel.Reflect, 1), slices.Insert(around, 0, row), dst, src)
}

func kernelsFor(v dlpack.View, level simd.Level) *kernel.Set {
	set, _ := simd.Kernels(level, v.DType() == dlpack.DTypeOf[complex128]()) // the build has both levels
	return kernel.Open(set)
}

// runKernel runs one body at each place along some axes.
func (c *call) runKernel(v dlpack.View, set *kernel.Set, k *kernel.Kernel, axes []strided.Axis, dst, src int) {
	if strided.Volume(axes) == 0 {
		return
	}
	axes = strided.Joined(axes)
	inner := axes[:min(len(axes), kernel.Depth)]
	if strided.Volume(inner) > mostBodies {
		c.runInPieces(v, set, k, axes, dst, src)
		return
	}
	call := engine.KernelCall{Kernel: k, Constants: set.Constants[0], Nest: engine.NestOf(inner), Scale: 1}
	strided.Walk(axes[len(inner):], src, dst, func(from, to int) bool {
		call.Dst, call.Src = at(v, to), at(v, from)
		k.Run(call.Dst, call.Src, nil, call.Constants, &call.Nest, call.Scale, nil)
		if c.OnSweep != nil {
			c.OnSweep(call)
		}
		return true
	})
}

// runInPieces cuts the outermost axis.
func (c *call) runInPieces(v dlpack.View, set *kernel.Set, k *kernel.Kernel, axes []strided.Axis, dst, src int) {
	last := len(axes) - 1
	outermost := axes[last]
	piece := max(mostBodies/strided.Volume(axes[:last]), 1)
	for first := 0; first < outermost.Len; first += piece {
		axes[last].Len = min(piece, outermost.Len-first)
		c.runKernel(v, set, k, axes, dst+first*outermost.Dst, src+first*outermost.Src)
	}
}
