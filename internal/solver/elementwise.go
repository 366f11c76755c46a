package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Elementwise is the link that takes each element through a kernel: one of the elementwise
// kinds, or Multiply for a complex product. SetModulus takes a complex operand too.
type Elementwise struct {
	Kind      kernel.Kind
	Conjugate bool // the operand of a complex product
	Operand   Operand
}

// elementwiseKinds has each kind's name, its result, and about the instructions that it takes as long as for a vector of those.
var elementwiseKinds = map[kernel.Kind]struct {
	name   string
	result Format
	cost   float64
}{
	kernel.Modulus: {"modulus", Real, 24}, kernel.Power: {"squared modulus", Real, 8}, kernel.TakeReal: {"real part", Real, 4},
	kernel.Phase: {"phase", Complex, 40}, kernel.SetModulus: {"set the modulus", Complex, 40},
	kernel.Multiply: {"times the operand", Complex, 8}, kernel.Weight: {"times the real operand", Complex, 8}, kernel.Widen: {"to complex", Complex, 6},
	kernel.RealModulus: {"absolute value", Real, 4}, kernel.RealPower: {"square", Real, 4},
	kernel.RealProduct: {"real product", Real, 4}, kernel.RealSum: {"add to the sum", Real, 4},
	kernel.FromInt8: {"from int8", Real, 4}, kernel.FromUint8: {"from uint8", Real, 4},
	kernel.FromInt16: {"from int16", Real, 4}, kernel.FromUint16: {"from uint16", Real, 4},
	kernel.FromFloat16: {"from float16", Real, 4}, kernel.FromBFloat16: {"from bfloat16", Real, 4},
}

func (e Elementwise) String() string {
	return fmt.Sprint(elementwiseKinds[e.Kind].name, e.Conjugate, e.Operand)
}

func (e Elementwise) operand() Operand { return e.Operand }

func (Elementwise) spans(int) bool { return false }

func (e Elementwise) result(s shape) shape { return shape{elementwiseKinds[e.Kind].result, s.lens} }

// ElementSweep is the leaf for an elementwise kind. Unit has the bytes of an element in each array.
type ElementSweep struct {
	Sweep
	Kind kernel.Kind
	Unit strided.Axis
}

func (e ElementSweep) String() string { return elementwiseKinds[e.Kind].name }

func (e Elementwise) plan(s slab, from, to array) (nodes []node) {
	if !e.Operand.exists() {
		return []node{s.mapped(e.Kind, from, to, array{})}
	}
	with := s.operand(e.Operand, from.shape)
	if e.Kind == kernel.Multiply {
		product := s.operandProduct(s.sweepOf(from, to, with))[0]
		return []node{&recipe.Call{Cost: product.Needs(), Inverse: e.Conjugate, Scale: 1, Body: product}}
	}
	nodes, with = s.alongRows(with)
	return append(nodes, s.mapped(e.Kind, from, to, with))
}

// alongRows stages an operand as reals that lie along the slab's rows, unless it is such or those are short.
func (s slab) alongRows(with array) ([]node, array) {
	row := s.order[max(0, slices.IndexFunc(s.order, func(d int) bool { return with.lens[d] > 1 }))]
	if with.format == Real && (with.strides[row] == s.elemBytes/2 || with.lens[row] < 2*s.lanes) {
		return nil, with
	}
	isRepeated := func(d int) bool { return with.strides[d] == 0 && d != row }
	for d := range with.lens {
		if isRepeated(d) {
			with.shape = with.with(d, 1)
		}
	}
	staged := array{shape: shape{Real, with.lens}}
	strides, bytes := s.layOut(staged.shape)
	staged.place, staged.strides = s.Scratch(bytes), strides
	for d := range strides {
		if isRepeated(d) {
			strides[d] = 0
		}
	}
	if with.format == Complex {
		return []node{s.mapped(kernel.Modulus, with, staged, array{})}, staged
	}
	return []node{s.copied(with, staged)}, staged
}

func (s slab) mapped(kind kernel.Kind, from, to, with array, further ...axis) node {
	leaf := ElementSweep{s.sweepOf(from, to, with, further...), kind, axis{Len: 1, Src: from.format.ElementSize(s.double), Dst: to.format.ElementSize(s.double)}}
	if with.strides != nil {
		leaf.Unit.Operand = Real.ElementSize(s.double)
	}
	return s.Leaf(leaf, from.place, to.place, leaf.Line.Len*strided.Volume(leaf.Around), elementwiseKinds[kind].cost, 0)
}
