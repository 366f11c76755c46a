package dlpack

import "unsafe"

// View describes a tensor's memory during a call of [Tensor.Borrow]. Element
// (i, j, ...) lies i*Stride(0) + j*Stride(1) + ... elements from Data. The
// tensor's size and span in bytes both fit an int.
type View struct {
	of *description // a single word, because calls on small tensors pass it around a lot
}

func (v View) get() *description {
	if v.of == nil {
		return &nothing
	}
	return v.of
}

// Data returns the address of element (0, 0, ...), with the handle's byte
// offset added. It may be misaligned, and must not be used after the borrow.
// It is nil if the tensor is empty or not in host memory.
func (v View) Data() unsafe.Pointer { return v.get().data }

// Rank returns the number of axes, from 0 (a scalar) to 64.
func (v View) Rank() int { return len(v.get().shape) }

// Len returns the length of an axis, or 0 unless 0 <= axis < Rank.
func (v View) Len(axis int) int { return entry(v.get().shape, axis) }

// Stride returns the step along an axis in elements, or 0 unless
// 0 <= axis < Rank. A step may be zero or negative. Where none is ever taken
// (on an axis of length 1, or in an empty tensor) it is the row-major stride,
// whatever was given.
func (v View) Stride(axis int) int { return entry(v.get().strides, axis) }

func entry(values []int, axis int) int {
	if uint(axis) >= uint(len(values)) {
		return 0
	}
	return values[axis]
}

// DType returns the type of the elements.
func (v View) DType() DType { return v.get().dtype }

// Device returns where the memory lives.
func (v View) Device() Device { return v.get().device }

// ReadOnly reports whether writing is forbidden.
func (v View) ReadOnly() bool { return v.get().has(readOnly) }
