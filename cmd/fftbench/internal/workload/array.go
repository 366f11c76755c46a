package workload

import (
	"math"
	"unsafe"
)

// Element is what an array may hold.
type Element interface {
	float32 | float64 | complex64 | complex128
}

// Array is a case's signal or its spectrum, as it lies in memory.
type Array struct {
	Shape, Strides []int // the batch, then the transformed axes; strides count elements
	Real, Double   bool
	Memory         []byte // from the first element on, gaps included
}

// ElementBytes is the size of one element.
func (a Array) ElementBytes() int {
	size := 4
	if a.Double {
		size *= 2
	}
	if !a.Real {
		size *= 2
	}
	return size
}

// Bytes is the size of the elements, without gaps.
func (a Array) Bytes() int { return product(a.Shape) * a.ElementBytes() }

// Data is the address of the first element.
func (a Array) Data() unsafe.Pointer { return unsafe.Pointer(&a.Memory[0]) }

// Elements views an array's memory as a slice of T.
func Elements[T Element](a Array) []T {
	var element T
	return unsafe.Slice((*T)(a.Data()), len(a.Memory)/int(unsafe.Sizeof(element)))
}

// arrange sets the strides, and returns the bytes that they span, in a float so that it cannot overflow.
func (a *Array) arrange(layout Layout) (bytes float64) {
	a.Strides = make([]int, len(a.Shape))
	span, outermost := 1.0, 0
	if layout == ChannelsLast {
		a.Strides[0], span, outermost = 1, float64(a.Shape[0]), 1
	}
	last := len(a.Shape) - 1
	for axis := last; axis >= outermost; axis-- {
		a.Strides[axis] = int(span)
		span *= float64(a.Shape[axis])
		if layout == Padded && axis == last {
			perLine := float64(CacheLine / a.ElementBytes())
			span = (math.Ceil(span/perLine) + 1) * perLine
		}
	}
	return span * float64(a.ElementBytes())
}

// Items narrows the array to a part of its batch, which must be the outermost axis.
func (a Array) Items(first, count int) Array {
	size := len(a.Memory) / a.Shape[0]
	a.Shape = append([]int{count}, a.Shape[1:]...)
	a.Memory = a.Memory[first*size : (first+count)*size]
	return a
}

// write sets the elements to a multiple of an outer product.
func (a Array) write(vectors outerProduct, factor float64) {
	if a.Double {
		write(Elements[float64](a), a, vectors, factor)
	} else {
		write(Elements[float32](a), a, vectors, factor)
	}
}

func write[F float32 | float64](parts []F, a Array, vectors outerProduct, factor float64) {
	row, step := vectors[len(vectors)-1], a.Strides[len(a.Strides)-1]
	eachRow(vectors, a.Strides, 0, complex(factor, 0), func(start int, weight complex128) {
		for i, value := range row {
			at, value := start+i*step, weight*value
			if a.Real {
				parts[at] = F(real(value))
			} else {
				parts[2*at], parts[2*at+1] = F(real(value)), F(imag(value))
			}
		}
	})
}

// relativeError is the L2 distance from an outer product, over that product's norm.
func (a Array) relativeError(vectors outerProduct) float64 {
	if a.Double {
		return relativeError(Elements[float64](a), a, vectors)
	}
	return relativeError(Elements[float32](a), a, vectors)
}

func relativeError[F float32 | float64](parts []F, a Array, vectors outerProduct) float64 {
	row, step := vectors[len(vectors)-1], a.Strides[len(a.Strides)-1]
	var distance, norm float64
	eachRow(vectors, a.Strides, 0, 1, func(start int, weight complex128) {
		for i, value := range row {
			at, want := start+i*step, weight*value
			miss := want
			if a.Real {
				miss -= complex(float64(parts[at]), 0)
			} else {
				miss -= complex(float64(parts[2*at]), float64(parts[2*at+1]))
			}
			distance += real(miss)*real(miss) + imag(miss)*imag(miss)
			norm += real(want)*real(want) + imag(want)*imag(want)
		}
	})
	return math.Sqrt(distance / norm)
}

func product(lengths []int) int {
	total := 1
	for _, length := range lengths {
		total *= length
	}
	return total
}
