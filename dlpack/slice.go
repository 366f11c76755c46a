package dlpack

import "unsafe"

// FromSlice wraps data as a writable row-major tensor, without copying. The
// shape must cover data exactly, or the error is [ErrMalformed]; no shape
// means one axis. Closing the tensor is optional and leaves data alone.
func FromSlice[T Element](data []T, shape ...int) (*Tensor, error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	g, err := newGeometry(shape, nil, DTypeOf[T]())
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
	g, err := newGeometry(shape, strides, DTypeOf[T]())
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
	view := description{shape: g.shape, strides: g.strides, dtype: DTypeOf[T](), device: Device{Type: CPU}}
	if g.count > 0 {
		view.data = unsafe.Pointer(&data[offset])
	}
	return &Tensor{view: view, claim: newClaim(newOwner(nil))}
}
