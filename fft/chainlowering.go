package fft

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// A lowering follows an array through a chain's steps, checks each, and writes it as the planner's links.
// Those name dimensions, which keep their numbers while sums and operands remove and add axes.
type lowering struct {
	*binding
	chain *Chain
	step  int

	visible []int // the dimension of each axis of the array in hand
	chosen  []int // those of the chain's axes, as listed
	lens    []int // by dimension
	format  solver.Format
	double  bool

	sourceFormat solver.Format
	sourceAxes   []axis // by dimension
	links        solver.Linked
}

var conversions = map[dlpack.DType]kernel.Kind{
	{Code: dlpack.Int, Bits: 8, Lanes: 1}: kernel.FromInt8, {Code: dlpack.Uint, Bits: 8, Lanes: 1}: kernel.FromUint8,
	{Code: dlpack.Int, Bits: 16, Lanes: 1}: kernel.FromInt16, {Code: dlpack.Uint, Bits: 16, Lanes: 1}: kernel.FromUint16,
	{Code: dlpack.Float, Bits: 16, Lanes: 1}: kernel.FromFloat16, {Code: dlpack.BFloat, Bits: 16, Lanes: 1}: kernel.FromBFloat16,
}

// formatOf undoes dtypeOf.
func formatOf(dtype dlpack.DType) (f solver.Format, double, ok bool) {
	for _, f := range [...]solver.Format{solver.Real, solver.Complex} {
		if dtype == dtypeOf(f, false) || dtype == dtypeOf(f, true) {
			return f, dtype == dtypeOf(f, true), true
		}
	}
	return f, false, false
}

// lower completes a binding from its layouts.
func (c *Chain) lower(b *binding) error {
	l := &lowering{binding: b, chain: c}
	if err := l.start(b.layouts[0]); err != nil {
		return err
	}
	for i, step := range c.steps {
		l.step = i
		err := step.lower(l)
		if err == nil {
			err = l.checkSize()
		}
		if err != nil {
			return c.inStep(i, err)
		}
	}
	b.shape, b.dtype = l.lengths(l.visible), dtypeOf(l.format, l.double)
	if len(b.layouts) == firstOperand+len(c.names) {
		return nil
	}
	return l.finish(b.layouts[len(b.layouts)-1])
}

func (l *lowering) start(src tensorLayout) error {
	var isWide bool
	l.format, l.double, isWide = formatOf(src.dtype)
	l.sourceFormat = l.format
	if kind, isNarrow := conversions[src.dtype]; isNarrow {
		l.sourceFormat, l.format = map[uint8]solver.Format{8: solver.Real8, 16: solver.Real16}[src.dtype.Bits], solver.Real
		l.links = append(l.links, solver.Elementwise{Kind: kind})
	} else if !isWide {
		return fmt.Errorf("%w: the source is %v, not a real or complex float or an integer of 8 or 16 bits", ErrDType, src.dtype)
	}
	rank := len(src.lens)
	chosen, err := selectFor(solver.ComplexChain, l.chain.axes, rank)
	if err != nil {
		return err
	}
	for d, n := range src.lens {
		if err := chosen.checkLength(d, n); err != nil {
			return err
		}
		l.visible, l.sourceAxes = append(l.visible, d), append(l.sourceAxes, axis{Len: n, Src: src.strides[d]})
	}
	for _, d := range l.chain.axes {
		l.chosen = append(l.chosen, (d+rank)%rank)
	}
	if l.lens = slices.Clone(src.lens); l.chosen == nil {
		l.chosen = slices.Clone(l.visible)
	}
	return l.checkSize()
}

func (l *lowering) finish(dst tensorLayout) error {
	switch {
	case dst.dtype != l.dtype:
		return fmt.Errorf("%w: the destination is %v, and the chain gives %v", ErrDType, dst.dtype, l.dtype)
	case !slices.Equal(dst.lens, l.shape):
		return fmt.Errorf("%w: the destination has shape %v, and the chain gives %v", ErrShape, dst.lens, l.shape)
	case slices.Contains(l.shape, 0):
		return nil
	}
	for i, d := range l.visible {
		l.sourceAxes[d].Dst = dst.strides[i]
	}
	moves := func(link solver.Link) bool {
		_, transforms := link.(solver.Transform)
		_, isElementwise := link.(solver.Elementwise)
		return !transforms && !isElementwise
	}
	if len(l.links) == 0 || l.inPlace && slices.ContainsFunc(l.links, moves) {
		var last solver.Deliver
		for d, a := range l.sourceAxes {
			if l.inPlace && a.Src != a.Dst {
				last.Dimensions = append(last.Dimensions, d)
			}
		}
		l.links = append(l.links, last)
	}
	l.problem = &solver.Problem{Chain: *solver.NewChain(l.sourceFormat, l.links), Double: l.double, Item: l.sourceAxes}
	return nil
}

func (l *lowering) lengths(dimensions []int) (lens []int) {
	for _, d := range dimensions {
		lens = append(lens, l.lens[d])
	}
	return lens
}

// checkSize leaves room for an array to be widened and padded in scratch.
func (l *lowering) checkSize() error {
	const elementRoom = 32
	count := 1
	for _, n := range l.lens {
		if !addressable(count, n, elementRoom) {
			return fmt.Errorf("%w: an array of shape %v cannot be addressed", ErrTooLarge, l.lengths(l.visible))
		}
		count *= max(n, 1)
	}
	return nil
}

// operand broadcasts the array in hand and an operand against each other.
func (l *lowering) operand(name string) (solver.Operand, error) {
	number := slices.Index(l.chain.names, name)
	given := l.layouts[firstOperand+number]
	format, double, ok := formatOf(given.dtype)
	if !ok || double != l.double {
		return solver.Operand{}, fmt.Errorf("%w: the operand is %v, not %v or %v", ErrDType, given.dtype, dtypeOf(solver.Real, l.double), dtypeOf(solver.Complex, l.double))
	}
	shape := l.lengths(l.visible)
	for len(l.visible) < len(given.lens) {
		l.visible, l.lens, l.sourceAxes = slices.Insert(l.visible, 0, len(l.lens)), append(l.lens, 1), append(l.sourceAxes, axis{Len: 1})
	}
	if len(l.lens) > maxRank {
		return solver.Operand{}, fmt.Errorf("%w: the source and the operands have more than %d axes between them", ErrShape, maxRank)
	}
	o := solver.Operand{Buffer: recipe.Operand + recipe.Buffer(len(l.reads)), Format: format, Strides: make([]int, len(l.lens))}
	for i, d := range l.visible[len(l.visible)-len(given.lens):] {
		switch n := given.lens[i]; {
		case n == 1, n == l.lens[d]:
		case l.lens[d] == 1 && (n > 0 || !slices.Contains(l.chosen, d)):
			l.links, l.lens[d] = append(l.links, solver.Spread{Dimension: d, Len: n}), n
		default:
			return o, fmt.Errorf("%w: the operand has shape %v, which does not broadcast with %v", ErrShape, given.lens, shape)
		}
		o.Strides[d] = given.strides[i]
	}
	l.reads = append(l.reads, number)
	return o, nil
}

var noTerms complex128

func (l *lowering) sum(number int) error {
	rank := len(l.visible)
	if number < -rank || number >= rank {
		return fmt.Errorf("%w: axis %d is out of range for rank %d", ErrAxes, number, rank)
	}
	i := (number + rank) % rank
	d := l.visible[i]
	if slices.Contains(l.chosen, d) {
		return fmt.Errorf("%w: axis %d is one of the chain's own, not a batch axis", ErrAxes, number)
	}
	terms := l.lens[d]
	if l.visible, l.lens[d] = slices.Delete(l.visible, i, i+1), 1; terms > 1 {
		l.links = append(l.links, solver.Sum{Dimension: d})
	} else if terms == 0 { // the chain starts afresh from zeros
		l.links, l.source, l.sourceFormat = nil, unsafe.Pointer(&noTerms), l.format
		for d, n := range l.lens {
			l.sourceAxes[d] = axis{Len: n}
		}
	}
	return nil
}
