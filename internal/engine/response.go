package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// ArrangedBytes is the size of the operand in the recipe's arrangement, or 0 if it has none.
func (t *Transform) ArrangedBytes() int64 {
	a := t.Recipe.Arrangement
	k := t.Recipe.Kernels
	return int64(a.Rows) * int64(a.Columns+k.Lanes) * int64(k.ElemBytes)
}

// Rearrange gives move each vector of a row-major operand, and its place in the recipe's arrangement.
func (t *Transform) Rearrange(natural, arranged unsafe.Pointer, move func(natural, arranged []byte)) {
	a := t.Recipe.Arrangement
	lanes := t.Recipe.Kernels.Lanes
	size := t.Recipe.Kernels.ElemBytes
	core := a.Radices[0]
	vectors := solver.Cover(a.Columns, lanes).Count()
	for place := range a.Rows {
		row := sourceRow(recipe.Order{Radices: a.Radices}, place)
		for v := range vectors {
			from := row*a.Columns + min(v*lanes, a.Columns-lanes)
			to := ((place/core*vectors+v)*core + place%core) * lanes
			move(strided.Bytes(natural, from*size, lanes*size), strided.Bytes(arranged, to*size, lanes*size))
		}
	}
}
