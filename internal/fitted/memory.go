package fitted

// The little that this package writes by itself, once package fft has accepted the destination.

import (
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/strided"
)

// isNested reports whether each axis steps over all of those inside it, so that no two elements coincide.
// Package fft cannot check that for a destination of which it sees only a part.
func isNested(t *dlpack.Tensor) bool {
	shape := t.Shape()
	axes := make([]strided.Axis, len(shape))
	for i, stride := range t.Strides() {
		axes[i] = strided.Axis{Len: shape[i], Dst: max(stride, -stride)}
	}
	span := 0
	for _, a := range strided.Sorted(axes) {
		if a.Dst <= span {
			return false
		}
		span += (a.Len - 1) * a.Dst
	}
	return true
}

func elementBytes(v dlpack.View) int { return int(v.DType().Bits / 8) }

func at(v dlpack.View, offset int) unsafe.Pointer { return unsafe.Add(v.Data(), offset) }

// axesInBytes has a view's strides for both a source and a destination.
func axesInBytes(v dlpack.View) []strided.Axis {
	axes := make([]strided.Axis, v.Rank())
	for i := range axes {
		step := v.Stride(i) * elementBytes(v)
		axes[i] = strided.Axis{Len: v.Len(i), Dst: step, Src: step}
	}
	return axes
}
