package fft

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/dlpack"
	"github.com/dlfft/dlfft/plan"
)

// A lowering follows an array through a chain's steps, checks each, and writes it as the planner's steps.
// Those name dimensions, which keep their numbers while sums and operands remove and add axes.
type lowering struct {
	*binding
	chain *Chain
	step  int

	value        // in hand
	chosen []int // the dimensions of the chain's axes, as listed
	double bool

	sourceFormat plan.Format
	sourceAxes   []axis // by dimension
	steps        []plan.Step
	operands     []plan.Operand
	kept         []keptValue
	keeps        int // the steps that those have

	lastFilled value // the last that had any elements
}

// A value is the array after some of the planner's steps.
type value struct {
	format  plan.Format
	lens    []int // by dimension
	visible []int // the dimension of each of its axes
	after   int   // steps
}

func (v value) lengths() (lens []int) {
	for _, d := range v.visible {
		lens = append(lens, v.lens[d])
	}
	return lens
}

func (l *lowering) snapshot() value {
	return value{l.format, slices.Clone(l.lens), slices.Clone(l.visible), len(l.steps)}
}

var narrowFormats = map[dlpack.DType]plan.Format{
	{Code: dlpack.Int, Bits: 8, Lanes: 1}: plan.Int8, {Code: dlpack.Uint, Bits: 8, Lanes: 1}: plan.Uint8,
	{Code: dlpack.Int, Bits: 16, Lanes: 1}: plan.Int16, {Code: dlpack.Uint, Bits: 16, Lanes: 1}: plan.Uint16,
	{Code: dlpack.Float, Bits: 16, Lanes: 1}: plan.Float16, {Code: dlpack.BFloat, Bits: 16, Lanes: 1}: plan.BFloat16,
}

// formatOf undoes dtypeOf.
func formatOf(dtype dlpack.DType) (f plan.Format, double, ok bool) {
	for _, f := range [...]plan.Format{plan.Real, plan.Complex} {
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
		if !slices.Contains(l.lens, 0) {
			l.lastFilled = l.snapshot()
		}
		err := step.lower(l)
		if err == nil {
			err = l.checkSize()
		}
		if err != nil {
			return c.inStep(i, err)
		}
	}
	b.shape, b.dtype = l.lengths(), dtypeOf(l.format, l.double)
	if len(b.layouts) == firstOperand+len(c.names) {
		return nil
	}
	return l.finish(b.layouts[len(b.layouts)-1])
}

func (l *lowering) start(src tensorLayout) error {
	var isWide bool
	l.format, l.double, isWide = formatOf(src.dtype)
	l.sourceFormat = l.format
	if narrow, isNarrow := narrowFormats[src.dtype]; isNarrow {
		l.sourceFormat, l.format = narrow, plan.Real
		l.steps = append(l.steps, builtin(sameValue, plan.Real))
	} else if !isWide {
		return fmt.Errorf("%w: the source is %v, not a real or complex float or an integer of 8 or 16 bits", ErrDType, src.dtype)
	}
	rank := len(src.lens)
	chosen, err := selectFor(plan.ComplexChain, l.chain.axes, rank)
	if err != nil {
		return err
	}
	for d, n := range src.lens {
		if err := chosen.checkLength(d, n); err != nil {
			return err
		}
		l.visible = append(l.visible, d)
		l.sourceAxes = append(l.sourceAxes, axis{Len: n, Src: src.strides[d]})
	}
	l.lens = slices.Clone(src.lens)
	for _, d := range l.chain.axes {
		l.chosen = append(l.chosen, (d+rank)%rank)
	}
	if l.chosen == nil {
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
	chain := plan.NewChain(l.sourceFormat, l.format, l.stepsWithKeeps()...)
	l.problem = &plan.Problem{Chain: chain, Double: l.double, Item: l.sourceAxes, Operands: l.operands, InPlace: l.shared.source}
	return nil
}

// newDimension adds one of length 1, which the source lacks.
func (l *lowering) newDimension() (int, error) {
	if len(l.lens) == maxRank {
		return 0, fmt.Errorf("%w: the source, the operands and the steps have more than %d axes between them", ErrShape, maxRank)
	}
	l.lens = append(l.lens, 1)
	l.sourceAxes = append(l.sourceAxes, axis{Len: 1})
	return len(l.lens) - 1, nil
}

// elementRoom is the bytes that an element may come to, once its array has been widened and padded in scratch.
const elementRoom = 32

func (l *lowering) checkSize() error {
	count := 1
	for _, n := range l.lens {
		if !addressable(count, n, elementRoom) {
			return fmt.Errorf("%w: an array of shape %v cannot be addressed", ErrTooLarge, l.lengths())
		}
		count *= max(n, 1)
	}
	return nil
}

func (l *lowering) sum(axes []int, keepDims bool) error {
	rank := len(l.visible)
	var summed []int
	for _, number := range axes {
		if number < -rank || number >= rank {
			return fmt.Errorf("%w: axis %d is out of range for rank %d", ErrAxes, number, rank)
		}
		d := l.visible[(number+rank)%rank]
		if slices.Contains(summed, d) {
			return fmt.Errorf("%w: axis %d is repeated", ErrAxes, number)
		}
		summed = append(summed, d)
	}
	isSummed := func(d int) bool { return axes == nil || slices.Contains(summed, d) }
	wasEmpty := slices.Contains(l.lens, 0)
	for _, d := range l.visible { // outermost first, so that most terms are added as whole rows
		if isSummed(d) && l.lens[d] != 1 {
			l.steps = append(l.steps, plan.Sum{Dimension: d})
			l.lens[d] = 1
		}
	}
	if !keepDims {
		l.visible = slices.DeleteFunc(l.visible, isSummed)
		l.chosen = slices.DeleteFunc(l.chosen, isSummed)
	}
	if wasEmpty && !slices.Contains(l.lens, 0) {
		l.fillWithZeros()
	}
	return nil
}

var zeroSource complex128

// fillWithZeros gives the sum of no terms. It takes the place of the steps on empty arrays, which the planner cannot have.
func (l *lowering) fillWithZeros() {
	filled := l.lastFilled
	if filled.lens == nil { // the source itself is empty
		l.source = unsafe.Pointer(&zeroSource)
		l.sourceFormat, filled.format = plan.Real, plan.Real
		for d := range l.sourceAxes {
			l.sourceAxes[d] = axis{Len: 1}
		}
	}
	l.steps = l.steps[:filled.after]
	for i := range l.kept {
		if l.kept[i].after > filled.after || filled.lens == nil {
			l.kept[i].keeps = nil
		}
	}
	for d, n := range filled.lens {
		if n > 1 {
			l.steps = append(l.steps, resizeStep(d, n, 1, AnchorStart))
		}
	}
	l.steps = append(l.steps, builtin(zeros[l.format], filled.format))
	for d, n := range l.lens {
		if n > 1 {
			l.steps = append(l.steps, plan.Spread{Dimension: d, Len: n})
		}
	}
}
