package dlpack

import (
	"fmt"
	"slices"
	"unsafe"
)

// description is all that is known about a tensor, but for who owns its memory.
type description struct {
	data unsafe.Pointer // element zero; nil if the tensor is empty or not in host memory
	geometry
	remote remote
	device Device
	dtype  DType
	flags  flags
}

// remote locates element zero on a device, as DLPack's data and byte_offset do.
type remote struct {
	base   uintptr
	offset uint64
}

// flags are numbered as in a DLManagedTensorVersioned.
type flags uint8

const (
	readOnly flags = 1 << iota
	copied
	padded
)

// nothing describes the zero View and the nil Tensor.
var nothing description

// describeHost describes CPU memory that has no address yet.
func describeHost(dtype DType, shape, strides []int) (description, error) {
	if err := dtype.checkBits(ErrDType); err != nil {
		return description{}, err
	}
	if err := dtype.checkSized(); err != nil {
		return description{}, err
	}
	g, err := newGeometry(shape, strides, dtype, nil)
	return description{geometry: g, dtype: dtype, device: Device{Type: CPU}}, err
}

func (d *description) has(f flags) bool { return d.flags&f != 0 }

// elementBits is the distance between adjacent elements.
func (d *description) elementBits() int64 {
	if d.has(padded) {
		return (d.dtype.width() + 7) &^ 7
	}
	return d.dtype.width()
}

// bytes is the size of n adjacent elements, rounded up.
func (d *description) bytes(n int) int { return int((int64(n)*d.elementBits() + 7) / 8) }

// spannedBytes is the distance from the lowest element to the end of the highest.
func (d *description) spannedBytes() int {
	if d.count == 0 {
		return 0
	}
	return d.bytes(d.below + d.above + 1)
}

func (d *description) checkHost() error {
	if !d.device.IsHost() {
		return fmt.Errorf("%w: the tensor is on %v", ErrDevice, d.device)
	}
	return nil
}

func (t *Tensor) get() *description {
	if t == nil {
		return &nothing
	}
	return &t.view
}

// Shape returns the lengths of the axes, in a new slice.
func (t *Tensor) Shape() []int { return slices.Clone(t.get().shape) }

// Strides returns each axis's [View.Stride], in a new slice.
func (t *Tensor) Strides() []int { return slices.Clone(t.get().strides) }

// DType returns the type of the elements.
func (t *Tensor) DType() DType { return t.get().dtype }

// Device returns where the memory lives.
func (t *Tensor) Device() Device { return t.get().device }

// Count returns the number of elements.
func (t *Tensor) Count() int { return t.get().count }

// ByteSize returns the size of the elements without any gaps: that of a [Tensor.Copy].
func (t *Tensor) ByteSize() int { return t.get().bytes(t.Count()) }

// Contiguous reports whether the elements are adjacent and in row-major order.
func (t *Tensor) Contiguous() bool { return t.get().contiguous() }

// ReadOnly reports whether writing is forbidden.
func (t *Tensor) ReadOnly() bool { return t.get().has(readOnly) }

// Copied reports whether the producer flagged its handle IS_COPIED, so that
// writes do not reach the producer's own array.
func (t *Tensor) Copied() bool { return t.get().has(copied) }

// Padded reports whether the producer flagged its handle
// IS_SUBBYTE_TYPE_PADDED, so that each element starts on a byte. Otherwise
// sub-byte elements are packed, from the lowest bit up.
//
// A padded element takes (bits·lanes + 7) / 8 bytes.
func (t *Tensor) Padded() bool { return t.get().has(padded) }

// String gives a description such as "float32[2 3] on cpu:0, strides [1 2], read-only".
func (t *Tensor) String() string {
	if t == nil || t.claim == nil {
		return "no tensor"
	}
	d := &t.view
	text := fmt.Sprintf("%v%v on %v", d.dtype, d.shape, d.device)
	if !d.contiguous() {
		text += fmt.Sprintf(", strides %v", d.strides)
	}
	for bit, name := range [...]string{"read-only", "copied", "padded"} {
		if d.has(1 << bit) {
			text += ", " + name
		}
	}
	return text
}
