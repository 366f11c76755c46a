package solver

import (
	"maps"
	"slices"

	"github.com/dlfft/dlfft/internal/formula"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A formula runs as a short program of elementwise kernels, over one block of its elements after another.
// The values between those kernels stay in the first-level cache. block.go plans one block.

// A Formula is one with the arrays that it reads and writes. Those that have Strides must be followed.
// One that has none lies at the ports where the formula runs: input 0 at From, and the result at To.
type Formula struct {
	formula.Formula
	Inputs map[int]Array
	Result Array
}

// ResultFormat is that of its values.
func (f *Formula) ResultFormat() Format {
	if f.Complex() {
		return Complex
	}
	return Real
}

// Arrays lists those that must be followed. A nil formula has none.
func (f *Formula) Arrays() (arrays []Array) {
	if f == nil {
		return nil
	}
	for _, number := range slices.Sorted(maps.Keys(f.Inputs)) {
		arrays = append(arrays, f.Inputs[number])
	}
	return slices.DeleteFunc(append(arrays, f.Result), func(a Array) bool { return a.Strides == nil })
}

// shifted has a formula's arrays start some steps further along an axis.
func (f *Formula) shifted(along axis, steps int) *Formula {
	if f == nil {
		return nil
	}
	shift := func(a Array) Array {
		if a.Strides == nil {
			return a
		}
		return a.shifted(along, steps)
	}
	moved := &Formula{f.Formula, map[int]Array{}, shift(f.Result)}
	for number, a := range f.Inputs {
		moved.Inputs[number] = shift(a)
	}
	return moved
}

// Formula plans one on the elements along some axes.
func (p *Solver) Formula(f *Formula, at Ports, axes []strided.Axis) recipe.Node {
	axes = slices.Clone(axes)
	if value := f.Inputs[0]; value.Strides != nil {
		at.From = value.Place
		for i, a := range axes {
			axes[i].Src = value.strideAlong(a)
		}
	}
	if f.Result.Strides != nil {
		at.To = f.Result.Place
		for i, a := range axes {
			axes[i].Dst = f.Result.strideAlong(a)
		}
	}
	program := f.Program()
	axes = strided.Merged(axes)
	return p.piecesForBoth(at, axes, p.blockLength(program, axes), func(piece []axis) []node {
		return p.block(f, program, at, piece)
	})
}

// blockLength is the elements of a block. Longer ones need fewer calls, and shorter ones keep more values in cache.
// A long row is cut evenly, so that no piece of it is left too short.
func (p *Solver) blockLength(program formula.Program, axes []axis) int {
	const valuesInCache, loneKernelFactor = 4, 4
	length := p.l1 / valuesInCache / p.kernels.ElemBytes
	kernels := 0
	for _, instruction := range program {
		if instruction.Role == formula.Apply {
			kernels++
		}
	}
	if kernels <= 1 {
		length *= loneKernelFactor
	}
	row, _ := strided.Take(axes, 0)
	pieces := (row.Len + length/2) / length
	if pieces == 0 {
		return length + length/8 // which has room for rows that are just over a power of two
	}
	width := p.bodyWidth(row.Len)
	return CeilDiv(CeilDiv(row.Len, pieces), width) * width
}

// FilledBytes is the room that [Solver.Fill] needs.
func (p *Solver) FilledBytes() int { return kernel.Unrolling * 2 * kernel.LineBytes }

// Fill plans the copies of a number that make a vector of it at some place, and gives that to read in its place.
func (p *Solver) Fill(number Array, at recipe.Place) (Array, recipe.Node) {
	size := p.SizeOf(number.Format)
	fill := p.Copy(Ports{From: number.Place, To: at}, []axis{{Len: kernel.Unrolling * 2 * p.kernels.Lanes, Dst: size}}, size)
	number.Place, number.isFilled = at, true
	return number, fill
}

// ElementSweep is the leaf for an elementwise kind. Unit has the bytes of an element in each array.
type ElementSweep struct {
	Sweep
	Kind kernel.Kind
	Unit strided.Axis
}

func (e ElementSweep) String() string { return e.Kind.String() }

// elementSweep takes the instructions for each vector of reals.
func (p *Solver) elementSweep(kind kernel.Kind, at Ports, unit axis, axes []axis, cost float64) node {
	line, around := strided.Take(axes, 0)
	return p.Leaf(ElementSweep{Sweep{at, line, around}, kind, unit}, at.From, at.To, strided.Volume(axes), cost/2, 0)
}

// Add plans the sum of the reals at From and at With, into To.
func (p *Solver) Add(at Ports, axes []strided.Axis) recipe.Node {
	size := p.SizeOf(Real)
	return p.elementSweep(kernel.RealSum, at, axis{Len: 1, Src: size, Dst: size, Operand: size}, strided.Merged(axes), elementwiseCost)
}
