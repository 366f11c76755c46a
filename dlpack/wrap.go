package dlpack

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/pages"
)

// FromSlice wraps data as a writable row-major tensor, without copying. The
// shape must cover data exactly, or the error is [ErrMalformed]; no shape
// means one axis. Closing the tensor is optional and leaves data alone.
func FromSlice[T Element](data []T, shape ...int) (*Tensor, error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	g, err := newGeometry(shape, nil, DTypeOf[T](), nil)
	if err != nil {
		return nil, err
	}
	if g.count != len(data) {
		return nil, malformed("shape %v has %d elements, but the slice has %d", g.shape, g.count, len(data))
	}
	return wrapSlice(data, 0, g), nil
}

// FromStrided wraps part of data as a writable tensor, without copying.
// Element (i, j, ...) is data[offset + i*strides[0] + j*strides[1] + ...].
// Strides may be zero or negative, nil strides mean row-major, and an empty
// shape means a scalar. An element outside data is an [ErrMalformed].
func FromStrided[T Element](data []T, offset int, shape, strides []int) (*Tensor, error) {
	g, err := newGeometry(shape, strides, DTypeOf[T](), nil)
	if err != nil {
		return nil, err
	}
	if offset < 0 || offset > len(data) {
		return nil, malformed("offset %d is outside a slice of %d elements", offset, len(data))
	}
	if g.count > 0 && (g.below > offset || g.above >= len(data)-offset) {
		return nil, malformed("shape %v with strides %v reaches indices %d to %d, but the slice has %d elements",
			g.shape, g.strides, offset-g.below, int64(offset)+int64(g.above), len(data))
	}
	return wrapSlice(data, offset, g), nil
}

func wrapSlice[T Element](data []T, offset int, g geometry) *Tensor {
	d := description{geometry: g, dtype: DTypeOf[T](), device: Device{Type: CPU}}
	if g.count > 0 {
		d.data = unsafe.Pointer(&data[offset])
	}
	return newTensor(d, nil)
}

// Wrap makes a writable tensor of memory that someone else owns, such as a
// mapped file or a C buffer, without copying. Element (0, 0, ...) starts at
// memory[byteOffset]; shape and strides are as in [FromStrided].
//
// Wrap calls release once, as a deleter: after the last user of the memory,
// or before returning an error. It may be nil, and may run on any goroutine.
func Wrap(memory []byte, dtype DType, byteOffset int, shape, strides []int, release func()) (*Tensor, error) {
	d, err := describeBytes(memory, dtype, byteOffset, shape, strides)
	if err != nil {
		if release != nil {
			release()
		}
		return nil, err
	}
	if release != nil {
		release = pages.Adopt(len(memory), release)
	}
	return newTensor(d, release), nil
}

func describeBytes(memory []byte, dtype DType, byteOffset int, shape, strides []int) (description, error) {
	d, err := describeHost(dtype, shape, strides)
	if err != nil {
		return d, err
	}
	if byteOffset < 0 || byteOffset > len(memory) {
		return d, malformed("byte offset %d is outside a buffer of %d bytes", byteOffset, len(memory))
	}
	if d.count == 0 {
		return d, nil
	}
	first, end := int64(byteOffset-d.bytes(d.below)), int64(byteOffset)+int64(d.bytes(d.above+1))
	if first < 0 || end > int64(len(memory)) {
		return d, malformed("%v of shape %v with strides %v reaches bytes %d to %d, but the buffer has %d",
			dtype, d.shape, d.strides, first, end-1, len(memory))
	}
	d.data = unsafe.Pointer(&memory[byteOffset])
	return d, nil
}
