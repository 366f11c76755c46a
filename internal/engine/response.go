package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// ArrangedBytes is the size of the operand in the recipe's arrangement, or 0 if it has none.
func (t *Transform) ArrangedBytes() int64 {
	a, k := t.Recipe.Arrangement, t.Recipe.Kernels
	return int64(a.Pitch) * int64(a.Columns+k.Lanes) * int64(k.ElemBytes)
}

// Rearrange gives move each vector of a row-major operand, and its place in the recipe's arrangement.
func (t *Transform) Rearrange(natural, arranged unsafe.Pointer, move func(natural, arranged []byte)) {
	const together = 16 // columns of vectors, which use the cache lines and pages that they visit
	a, lanes, size := t.Recipe.Arrangement, t.Recipe.Kernels.Lanes, t.Recipe.Kernels.ElemBytes
	for first := 0; first < a.Columns; first += together * lanes {
		for place := range a.Rows {
			row, digits := 0, place
			for _, radix := range a.Radices {
				row, digits = row*radix+digits%radix, digits/radix
			}
			for column := first; column < min(first+together*lanes, a.Columns); column += lanes {
				from, to := row*a.Columns+min(column, a.Columns-lanes), column*a.Pitch+place*lanes
				move(strided.Bytes(natural, from*size, lanes*size), strided.Bytes(arranged, to*size, lanes*size))
			}
		}
	}
}
