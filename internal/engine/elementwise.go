package engine

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

func init() {
	register((*emitter).zero)
	register((*emitter).operandProduct)
	register((*emitter).elementwise)
	register((*emitter).alternate)
	registerTable((*compiler).constants)
}

func (c *compiler) constants(reals solver.Constants) *table {
	return c.recordTable(reals.String(), len(reals), c.elemBytes/2, func(i int, r tableRecord) { r.setReal(0, 0, reals[i]) })
}

func (e *emitter) zero(z solver.Zero) {
	row, around := strided.Take(z.Axes, 0)
	if e.isShortRow(row, z.Size) {
		e.coverShortRows(kernel.Zero, solver.Sweep{Ports: solver.Ports{From: z.At, To: z.At}, Line: row, Around: around}, z.Size)
		return
	}
	e.emit(freestandingStatement(z.At, z.At, func(dst, _ unsafe.Pointer) { strided.Clear(dst, z.Axes, z.Size) }))
}

func (e *emitter) operandProduct(leaf solver.OperandProduct) {
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with = leaf.With
	e.sweep(w)
}

// elementwise puts vectors along an axis that is contiguous in every array. The kernel's twin in Go takes the rest.
// Only sums leave a rest to a set that has kernels. A formula comes in whole vectors, since its twins may round otherwise.
func (e *emitter) elementwise(leaf solver.ElementSweep) {
	s := statement{src: leaf.From, dst: leaf.To, with: leaf.With, readsWith: leaf.Unit.Operand != 0}
	axes := strided.Merged([]axis{leaf.Line}, leaf.Around)
	along := slices.IndexFunc(axes, func(a axis) bool { return a.Len >= 2*e.lanes && a.Every(1, 1) == leaf.Unit })
	for _, radix := range [...]int{kernel.Unrolling, 1} {
		width := radix * 2 * e.lanes
		s.kernel = e.kernels.Find(leaf.Kind, radix)
		if s.kernel == nil || along < 0 || axes[along].Len < width {
			continue
		}
		row, around := strided.Take(axes, along)
		e.emit(s, slices.Insert(around, 0, row.Every(width, row.Len/width))...)
		if row.Len%width == 0 {
			return
		}
		s = s.after(row, row.Len/width*width)
		axes[along].Len %= width
	}
	axes = strided.Joined(axes)
	row, around := strided.Take(axes, max(0, slices.IndexFunc(axes, func(a axis) bool { return a.Dst != 0 })))
	twin := kernel.Elementwise(leaf.Kind, e.elemBytes == 16)
	s.kernel = &kernel.Kernel{Run: func(dst, src, operand, _ unsafe.Pointer, _ *kernel.Nest, _ float64, _ *kernel.Stream) {
		twin(dst, src, operand, row)
	}}
	s.nest, s.loops = once, around
	e.program, e.statements = append(e.program, s), e.statements+1
}

func (e *emitter) alternate(leaf solver.Alternate) {
	w := e.newSweep(kernel.Multiply, leaf.Sweep)
	w.with, w.cursorBytes = leaf.With, 1
	w.table = e.factorTable(entriesOf(fmt.Sprint("signs ", leaf.Signs), leaf.Signs, func(j int) complex128 { return complex(float64(1-j%2*2), 0) }))
	e.sweep(w)
}
