package workload

import (
	"math"
	"unsafe"
)

// Each transform multiplies the data's size by √N. It is kept between these
// powers of two, far from float32's subnormals and from its overflow.
const (
	lowestExponent  = -50
	highestExponent = 70
)

// Buffer is the memory of a case. Contenders share one, so that none of them
// gets luckier pages than another.
type Buffer struct {
	Case
	Memory   []byte  // from the first element on, gaps included
	exponent float64 // log2 of the data's size, relative to the input's
}

// NewBuffer allocates memory for a valid case.
func NewBuffer(c Case) *Buffer {
	size := int(c.storage()) * c.ElementBytes()
	block := make([]byte, size+2*CacheLine)
	start := int(-uintptr(unsafe.Pointer(&block[0]))%CacheLine) + c.Offset
	return &Buffer{Case: c, Memory: block[start : start+size]}
}

// Data is the address of the first element.
func (b *Buffer) Data() unsafe.Pointer { return unsafe.Pointer(&b.Memory[0]) }

// Elements views the buffer's memory as a slice of T.
func Elements[T float32 | float64 | complex64 | complex128](b *Buffer) []T {
	var element T
	return unsafe.Slice((*T)(b.Data()), len(b.Memory)/int(unsafe.Sizeof(element)))
}

// Fill writes the reference's input.
func (b *Buffer) Fill(r Reference) {
	b.exponent = 0
	if b.Double {
		fill(Elements[complex128](b), b.Strides(), r.input)
	} else {
		fill(Elements[complex64](b), b.Strides(), r.input)
	}
}

func fill[T complex64 | complex128](data []T, strides []int, vectors [][]complex128) {
	row, step := vectors[len(vectors)-1], strides[len(strides)-1]
	eachRow(vectors, strides, 0, 1, func(start int, weight complex128) {
		for i, value := range row {
			data[start+i*step] = T(weight * value)
		}
	})
}

// RelativeError is the L2 distance from the reference's spectrum, over that spectrum's norm.
func (b *Buffer) RelativeError(r Reference) float64 {
	if b.Double {
		return relativeError(Elements[complex128](b), b.Strides(), r.spectrum)
	}
	return relativeError(Elements[complex64](b), b.Strides(), r.spectrum)
}

func relativeError[T complex64 | complex128](data []T, strides []int, vectors [][]complex128) float64 {
	row, step := vectors[len(vectors)-1], strides[len(strides)-1]
	var distance, norm float64
	eachRow(vectors, strides, 0, 1, func(start int, weight complex128) {
		for i, value := range row {
			want := weight * value
			miss := complex128(data[start+i*step]) - want
			distance += real(miss)*real(miss) + imag(miss)*imag(miss)
			norm += real(want)*real(want) + imag(want)*imag(want)
		}
	})
	return math.Sqrt(distance / norm)
}

// Reserve returns how many transforms, from 1 to wanted, the caller must now
// run. It first scales the data down if they would otherwise overflow.
func (b *Buffer) Reserve(wanted int) int {
	growth := math.Log2(float64(b.Points())) / 2
	if b.exponent+float64(wanted)*growth > highestExponent {
		shift := math.Floor(b.exponent - lowestExponent)
		if b.Double {
			scale(Elements[float64](b), math.Exp2(-shift))
		} else {
			scale(Elements[float32](b), math.Exp2(-shift))
		}
		b.exponent -= shift
		wanted = min(wanted, int((highestExponent-b.exponent)/growth))
	}
	b.exponent += float64(wanted) * growth
	return wanted
}

func scale[F float32 | float64](data []F, factor float64) {
	by := F(factor)
	for i := range data {
		data[i] *= by
	}
}
