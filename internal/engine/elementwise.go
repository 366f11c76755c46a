package engine

import (
	"fmt"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/internal/strided"
)

func init() {
	register((*emitter).copy)
	register((*emitter).zero)
	register((*emitter).operandProduct)
	register((*emitter).alternate)
	register((*emitter).twiddleSweep)
}

func (e *emitter) copy(c planner.Copy) {
	if c.Size == e.elemBytes {
		e.sweep(e.newSweep(kernel.Plain, c.Sweep))
		return
	}
	axes := strided.Merged([]axis{c.Line}, c.Around)
	e.emit(goStep(c.From, c.To, func(dst, src unsafe.Pointer) { strided.Copy(dst, src, axes, c.Size) }))
}

func (e *emitter) zero(z planner.Zero) {
	e.emit(goStep(z.At, z.At, func(dst, _ unsafe.Pointer) { strided.Clear(dst, z.Axes, z.Size) }))
}

func (e *emitter) operandProduct(leaf planner.OperandProduct) {
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with = leaf.With
	e.sweep(w)
}

func (e *emitter) alternate(leaf planner.Alternate) {
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with, w.cursorBytes = leaf.With, 1
	w.table = e.factorTable(entriesOf(fmt.Sprint("signs ", leaf.Signs), leaf.Signs, func(j int) complex128 { return complex(float64(1-j%2*2), 0) }))
	e.sweep(w)
}

func (e *emitter) twiddleSweep(leaf planner.Twiddle) {
	n := leaf.Rows * leaf.Columns
	e.reverseIf(leaf.Inverse)
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with, w.cursorBytes = leaf.With, 1
	w.table = e.factorTable(entriesOf(fmt.Sprint("products ", leaf.Rows, leaf.Columns), n, func(i int) complex128 {
		return rootOfProduct(i/leaf.Columns, i%leaf.Columns, n)
	}))
	e.sweep(w)
}
