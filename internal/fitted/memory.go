package fitted

// The little that this package writes by itself, once package fft has accepted the destination.

import (
	"encoding/binary"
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

// A Sweep copies the conjugates of some of the destination's elements to others, or to themselves.
type Sweep struct {
	Dst, Src unsafe.Pointer
	Loops    Loops
}

// Loops is a sweep without its addresses.
type Loops struct {
	axes   [3]strided.Axis // in bytes, innermost first
	double bool
}

// Run neither allocates nor panics, so that the C library can replay it as it does a kernel.
func (l *Loops) Run(dst, src unsafe.Pointer) {
	row, column, outer := &l.axes[0], &l.axes[1], &l.axes[2]
	for i := range outer.Len {
		for j := range column.Len {
			to, from := unsafe.Add(dst, i*outer.Dst+j*column.Dst), unsafe.Add(src, i*outer.Src+j*column.Src)
			if l.double {
				conjugateRow[[2]word](to, from, row)
			} else {
				conjugateRow[[1]word](to, from, row)
			}
		}
	}
}

// A word is a complex64, or a part of a complex128. It moves as one integer, which is the quickest.
type word [8]byte

// imaginarySigns has that bit of the last word of an element, by the element's words.
var imaginarySigns = [...]uint64{
	1: binary.NativeEndian.Uint64(binary.NativeEndian.AppendUint32(make([]byte, 4), 1<<31)),
	2: 1 << 63,
}

func conjugateRow[E [1]word | [2]word](dst, src unsafe.Pointer, row *strided.Axis) {
	var element E
	size, sign := int(unsafe.Sizeof(element)), imaginarySigns[len(element)]
	conjugate := func(to, from unsafe.Pointer) {
		if len(element) == 2 {
			*(*word)(to) = *(*word)(from)
		}
		last := size - len(word{})
		value := binary.NativeEndian.Uint64((*word)(unsafe.Add(from, last))[:])
		binary.NativeEndian.PutUint64((*word)(unsafe.Add(to, last))[:], value^sign)
	}
	left, dstStep, srcStep, to, from := row.Len, row.Dst, row.Src, 0, 0
	if dstStep == size && max(srcStep, -srcStep) == size { // four neighbours at a time
		for ; left >= 4; left -= 4 {
			d, s := unsafe.Add(dst, to), unsafe.Add(src, from)
			conjugate(d, s)
			conjugate(unsafe.Add(d, size), unsafe.Add(s, srcStep))
			conjugate(unsafe.Add(d, 2*size), unsafe.Add(s, 2*srcStep))
			conjugate(unsafe.Add(d, 3*size), unsafe.Add(s, 3*srcStep))
			to, from = to+4*size, from+4*srcStep
		}
	}
	for ; left > 0; left-- {
		conjugate(unsafe.Add(dst, to), unsafe.Add(src, from))
		to, from = to+dstStep, from+srcStep
	}
}
