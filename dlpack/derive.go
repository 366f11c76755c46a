package dlpack

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// Share returns a second reference to the tensor. Like every view, it keeps
// the memory alive until it is closed itself.
func (t *Tensor) Share() (*Tensor, error) {
	return t.derive(func(*description) error { return nil })
}

// AsReadOnly returns a view that may not be written, nor may views or exports of it.
func (t *Tensor) AsReadOnly() (*Tensor, error) {
	return t.derive(func(d *description) error {
		d.flags |= readOnly
		return nil
	})
}

// Slice returns a view of the indices start, start+step, ... of an axis, up to
// but not including stop. A negative axis counts from the end, but indices
// neither wrap nor are clamped: an axis of length n takes 0 <= start <= stop <= n
// with a positive step, and n > start >= stop >= -1 with a negative one. So
// Slice(axis, n-1, -1, -1) reverses it.
//
// A slice of packed sub-byte elements must start on a byte.
//
// A slice of CUDA or ROCm memory moves the handle's data, which is an address. On other devices
// data may be a token, so a slice moves byte_offset, and is refused if that would go below zero.
func (t *Tensor) Slice(axis, start, stop, step int) (*Tensor, error) {
	return t.derive(func(d *description) error {
		axis, err := d.resolveAxis(axis)
		if err != nil {
			return err
		}
		length, ok := sliceLength(d.shape[axis], start, stop, step)
		if !ok {
			return impossible("cannot go from %d to %d in steps of %d on axis %d, of length %d", start, stop, step, axis, d.shape[axis])
		}
		shape, strides := slices.Clone(d.shape), slices.Clone(d.strides)
		skipped := start * strides[axis]
		shape[axis] = length
		strides[axis] *= step // can only overflow if no step is taken
		if err := d.setGeometry(shape, strides); err != nil {
			return err
		}
		return d.moveOrigin(skipped)
	})
}

func sliceLength(n, start, stop, step int) (length int, ok bool) {
	switch {
	case step > 0 && 0 <= start && start <= stop && stop <= n:
		length = (stop-start-1)/step + 1
	case step < 0 && n > start && start >= stop && stop >= -1:
		length = (stop-start+1)/step + 1
	default:
		return 0, false
	}
	if start == stop {
		return 0, true
	}
	return length, true
}

// Permute returns a view whose axis i is the tensor's axis axes[i]. Each axis
// is named once; a negative one counts from the end.
func (t *Tensor) Permute(axes ...int) (*Tensor, error) {
	return t.derive(func(d *description) error {
		if len(axes) != len(d.shape) {
			return impossible("%d axes given for a tensor of rank %d", len(axes), len(d.shape))
		}
		shape, strides := make([]int, len(axes)), make([]int, len(axes))
		var used [maxRank]bool
		for i, axis := range axes {
			axis, err := d.resolveAxis(axis)
			if err != nil {
				return err
			}
			if used[axis] {
				return impossible("axis %d is repeated", axis)
			}
			used[axis], shape[i], strides[i] = true, d.shape[axis], d.strides[axis]
		}
		return d.setGeometry(shape, strides)
	})
}

// Reshape returns a view of the same elements in the same row-major order.
// One length may be -1, for what the others leave; no shape means a scalar.
// It never copies: if no strides can give the shape, the error is [ErrLayout],
// and a [Tensor.Copy] can be reshaped.
func (t *Tensor) Reshape(shape ...int) (*Tensor, error) {
	return t.derive(func(d *description) error {
		g, err := d.withSameCount(shape)
		if err != nil {
			return err
		}
		if g.count > 0 && !splitRuns(d.runs(1), g.shape, g.strides) {
			return impossible("shape %v with strides %v cannot become %v without a copy", d.shape, d.strides, g.shape)
		}
		return d.setGeometry(g.shape, g.strides)
	})
}

// withSameCount returns a new row-major geometry of the shape, with its -1 filled in.
func (d *description) withSameCount(shape []int) (geometry, error) {
	lengths, open := slices.Clone(shape), slices.Index(shape, -1)
	if open >= 0 {
		if slices.Contains(shape[open+1:], -1) {
			return geometry{}, impossible("shape %v has more than one -1", shape)
		}
		lengths[open] = 1
	}
	g, err := newGeometry(lengths, nil, d.dtype, nil)
	if err == nil && open >= 0 {
		if g.count == 0 {
			return g, impossible("the other lengths of %v do not determine axis %d", shape, open)
		}
		lengths[open] = d.count / g.count
		g, err = newGeometry(lengths, nil, d.dtype, nil)
	}
	if err == nil && g.count != d.count {
		err = impossible("shape %v does not hold the %d elements of shape %v", shape, d.count, d.shape)
	}
	return g, err
}

// splitRuns sets strides so that shape covers runs. It fails if an axis would straddle two.
func splitRuns(runs []strided.Axis, shape, strides []int) bool {
	for axis, length := range slices.Backward(shape) {
		if length == 1 {
			continue
		}
		if runs[0].Len == 1 {
			runs = runs[1:]
		}
		if runs[0].Len%length != 0 {
			return false
		}
		strides[axis] = runs[0].Src
		runs[0] = runs[0].Every(length, runs[0].Len/length)
	}
	return true
}

// AsComplex returns a view that reads pairs of floats along the last axis as
// complex numbers, so halving its length. That axis must be even in length and
// contiguous, and the other strides even.
func (t *Tensor) AsComplex() (*Tensor, error) {
	return t.derive(func(d *description) error {
		if bits := d.dtype.Bits; d.dtype != (DType{Float, bits, 1}) || bits != 16 && bits != 32 && bits != 64 {
			return fmt.Errorf("%w: %v is not float16, float32 or float64", ErrDType, d.dtype)
		}
		shape, strides, last, err := d.withAdjacentLastAxis()
		if err != nil {
			return err
		}
		if shape[last]%2 != 0 {
			return impossible("the last axis has odd length %d", shape[last])
		}
		shape[last] /= 2
		for axis, stride := range strides[:last] {
			if stride%2 != 0 && d.count > 0 {
				return impossible("axis %d has odd stride %d", axis, stride)
			}
			strides[axis] /= 2
		}
		d.dtype = DType{Complex, 2 * d.dtype.Bits, 1}
		return d.setGeometry(shape, strides)
	})
}

// AsReal is the reverse of [Tensor.AsComplex]: it doubles the last axis, which
// must be contiguous. For any other layout, first reshape to add a last axis
// of length 1.
func (t *Tensor) AsReal() (*Tensor, error) {
	return t.derive(func(d *description) error {
		if bits := d.dtype.Bits; d.dtype != (DType{Complex, bits, 1}) || bits != 32 && bits != 64 && bits != 128 {
			return fmt.Errorf("%w: %v is not complex32, complex64 or complex128", ErrDType, d.dtype)
		}
		shape, strides, last, err := d.withAdjacentLastAxis()
		if err != nil {
			return err
		}
		shape[last] *= 2
		for axis := range last {
			strides[axis] *= 2
		}
		d.dtype = DType{Float, d.dtype.Bits / 2, 1}
		return d.setGeometry(shape, strides)
	})
}

// withAdjacentLastAxis returns copies of the shape and strides, if the last stride is 1.
func (d *description) withAdjacentLastAxis() (shape, strides []int, last int, err error) {
	last = len(d.shape) - 1
	if last < 0 {
		return nil, nil, 0, impossible("a scalar has no last axis")
	}
	if d.strides[last] != 1 {
		return nil, nil, 0, impossible("the last axis has stride %d, not 1", d.strides[last])
	}
	return slices.Clone(d.shape), slices.Clone(d.strides), last, nil
}

// derive returns a tensor on the same memory. The description that change
// gets still shares its shape and strides with t.
func (t *Tensor) derive(change func(*description) error) (view *Tensor, err error) {
	err = t.Borrow(func(View) error {
		derived := &Tensor{view: t.view}
		if err := change(&derived.view); err != nil {
			return err
		}
		derived.claim = t.claim.owner.another()
		view = derived
		return nil
	})
	return view, err
}

func impossible(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLayout, fmt.Sprintf(format, args...))
}

func (d *description) resolveAxis(axis int) (int, error) {
	rank := len(d.shape)
	if axis < -rank || axis >= rank {
		return 0, impossible("a tensor of rank %d has no axis %d", rank, axis)
	}
	return (axis + rank) % rank, nil
}

func (d *description) setGeometry(shape, strides []int) (err error) {
	d.geometry, err = newGeometry(shape, strides, d.dtype, nil)
	return err
}

// moveOrigin makes the element at an offset element zero.
func (d *description) moveOrigin(elements int) error {
	if d.count == 0 {
		d.data, d.remote = nil, remote{}
		return nil
	}
	bits := int64(elements) * d.elementBits()
	if bits%8 != 0 {
		return impossible("the view of packed %v would start inside a byte", d.dtype)
	}
	ok := true
	switch bytes := bits / 8; {
	case d.device.IsHost():
		d.data = unsafe.Add(d.data, bytes)
	case d.device.hasAddresses():
		var base uint64
		base, ok = shifted(uint64(d.remote.base), bytes, 1, math.MaxUint)
		d.remote.base = uintptr(base)
	default:
		d.remote.offset, ok = shifted(d.remote.offset, bytes, 0, math.MaxUint64)
	}
	if !ok {
		return impossible("the view would start outside its buffer on %v", d.device)
	}
	return nil
}

// shifted returns from+by, and whether that lies in lowest to highest without wrapping.
func shifted(from uint64, by int64, lowest, highest uint64) (uint64, bool) {
	to := from + uint64(by)
	return to, (to < from) == (by < 0) && lowest <= to && to <= highest
}
