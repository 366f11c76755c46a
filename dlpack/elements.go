package dlpack

import (
	"fmt"
	"iter"
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// Elements is typed access to a tensor during a call of [Read] or [Write].
// Afterwards it is empty, and the pointers and slices that it gave out must
// not be used.
type Elements[T Element] struct {
	first *T
	geometry
}

// Read calls use with the tensor's elements, which it must not change, and
// returns its error. The memory stays valid until then, as in [Tensor.Borrow].
// The tensor must be in host memory, of T's dtype and aligned for T.
func Read[T Element](t *Tensor, use func(*Elements[T]) error) error { return access(t, false, use) }

// Write is like [Read], but use may change the elements. A read-only tensor
// is an [ErrReadOnly].
func Write[T Element](t *Tensor, use func(*Elements[T]) error) error { return access(t, true, use) }

func access[T Element](t *Tensor, writing bool, use func(*Elements[T]) error) error {
	return t.Borrow(func(View) error {
		var element T
		if err := t.view.checkAccess(DTypeOf[T](), unsafe.Alignof(element), writing); err != nil || use == nil {
			return err
		}
		elements := &Elements[T]{(*T)(t.view.data), t.view.geometry}
		defer func() { *elements = Elements[T]{} }()
		return use(elements)
	})
}

func (d *description) checkAccess(dtype DType, align uintptr, writing bool) error {
	switch {
	case d.dtype != dtype:
		return fmt.Errorf("%w: the tensor is %v, not %v", ErrDType, d.dtype, dtype)
	case writing && d.has(readOnly):
		return ErrReadOnly
	case uintptr(d.data)%align != 0:
		return fmt.Errorf("%w: %v at %p is not on a multiple of %d bytes", ErrAlignment, dtype, d.data, align)
	}
	return d.checkHost()
}

// Flat returns the elements as one row-major slice, without copying. A tensor
// that is not [Tensor.Contiguous] is an [ErrLayout].
func (e *Elements[T]) Flat() ([]T, error) {
	if !e.contiguous() {
		return nil, impossible("shape %v with strides %v is not contiguous", e.shape, e.strides)
	}
	return unsafe.Slice(e.first, e.count), nil
}

// At returns the address of an element, or nil unless there is one index in
// range for each axis.
func (e *Elements[T]) At(index ...int) *T {
	if len(index) != len(e.shape) {
		return nil
	}
	offset := 0
	for axis, i := range index {
		if i < 0 || i >= e.shape[axis] {
			return nil
		}
		offset += i * e.strides[axis]
	}
	return e.at(offset)
}

// All yields each element's position in row-major order, and its address.
func (e *Elements[T]) All() iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		if e.count == 0 {
			return
		}
		strided.Walk(e.runs(1), 0, 0, func(offset, position int) bool { return yield(position, e.at(offset)) })
	}
}

func (e *Elements[T]) at(offset int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(e.first), offset*int(unsafe.Sizeof(*e.first))))
}
