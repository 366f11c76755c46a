package fft

import (
	"reflect"
	"unsafe"

	"github.com/dlfft/dlfft/plan"
)

// Complex is the set of complex element types.
type Complex interface{ ~complex64 | ~complex128 }

// Float is the set of real element types.
type Float interface{ ~float32 | ~float64 }

func sizeOf[T Float | Complex]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

func isComplex[T Float | Complex]() bool {
	kind := reflect.TypeFor[T]().Kind()
	return kind == reflect.Complex64 || kind == reflect.Complex128
}

// doubleAs reports whether T, which holds the given format, is in double precision.
func doubleAs[T Float | Complex](f plan.Format) bool { return sizeOf[T]() == f.ElementSize(true) }

// untypedSlice is a slice without its type, so that one body serves every type.
type untypedSlice struct {
	data             unsafe.Pointer
	len, elementSize int
}

func untyped[T Float | Complex](x []T) untypedSlice {
	return untypedSlice{unsafe.Pointer(unsafe.SliceData(x)), len(x), sizeOf[T]()}
}

func (s untypedSlice) overlaps(other untypedSlice) bool {
	a, b := uintptr(s.data), uintptr(other.data)
	if a > b {
		return a-b < uintptr(other.len*other.elementSize)
	}
	return b-a < uintptr(s.len*s.elementSize)
}

// reinterpret gives the memory of x as elements of another type.
func reinterpret[To, From Float | Complex](x []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*sizeOf[From]()/sizeOf[To]())
}
