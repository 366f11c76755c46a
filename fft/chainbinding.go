package fft

import (
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// A binding is what a chain comes to for tensors of one layout.
type binding struct {
	layouts []tensorLayout
	shared  sharing

	shape   []int // of the result
	dtype   dlpack.DType
	problem *plan.Problem  // nil if the result is empty, or there is no destination
	reads   []int          // the operand for each buffer
	source  unsafe.Pointer // if not nil, a zero that stands in for the source
}

// sharing says which inputs are the same view as the destination.
type sharing struct {
	source   bool
	operands uint64 // has a bit for each
}

func (s sharing) hasOperand(number int) bool { return s.operands>>number&1 != 0 }

// sharingOf takes the views of a call that has a destination.
func sharingOf(views []dlpack.View) (s sharing) {
	dst := views[len(views)-1]
	isDestination := func(v dlpack.View) bool {
		return v.Data() == dst.Data() && v.DType() == dst.DType() && haveOneShape(dst, v) && sameView(dst, v)
	}
	s.source = isDestination(views[0])
	for i, operand := range views[firstOperand : len(views)-1] {
		if isDestination(operand) {
			s.operands |= 1 << i
		}
	}
	return s
}

type tensorLayout struct {
	dtype         dlpack.DType
	lens, strides []int
}

func layoutOf(v dlpack.View) tensorLayout {
	l := tensorLayout{v.DType(), lengthsOf(v), make([]int, v.Rank())}
	for i, n := range l.lens {
		l.strides[i] = pairedAxis(n, 0, v.Stride(i)).Src
	}
	return l
}

func (l tensorLayout) describes(v dlpack.View) bool {
	if v.DType() != l.dtype || v.Rank() != len(l.lens) {
		return false
	}
	for i, n := range l.lens {
		if v.Len(i) != n || n != 1 && v.Stride(i) != l.strides[i] {
			return false
		}
	}
	return true
}

func haveOneShape(a, b dlpack.View) bool {
	for i := range min(a.Rank(), b.Rank()) {
		if a.Len(i) != b.Len(i) {
			return false
		}
	}
	return a.Rank() == b.Rank()
}

// bind remembers the last few, so that a warm call works nothing out. Each layout may have one with a destination and one without.
func (c *Chain) bind(views []dlpack.View, shared sharing) (*binding, error) {
	const mostBindings = 2 * 16
	var known []*binding
	if stored := c.bindings.Load(); stored != nil {
		known = *stored
	}
	for _, b := range known {
		if b.shared == shared && slices.EqualFunc(b.layouts, views, tensorLayout.describes) {
			return b, nil
		}
	}
	b := &binding{shared: shared}
	for _, v := range views {
		b.layouts = append(b.layouts, layoutOf(v))
	}
	if err := c.lower(b); err != nil {
		return nil, err
	}
	if b.problem != nil {
		if err := checkDistinct(views[len(views)-1]); err != nil {
			return nil, err
		}
	}
	c.bindings.Store(new(slices.Concat([]*binding{b}, known[:min(len(known), mostBindings-1)])))
	return b, nil
}
