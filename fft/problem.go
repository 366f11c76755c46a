package fft

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/internal/strided"
)

type (
	axis      = strided.Axis
	operation = *planner.Chain
)

// selection is the transformed axes of a call.
type selection struct {
	axisSet
	halved int // −1 in a complex operation
}

func selectFor(op operation, axes []int, rank int) (selection, error) {
	set, err := selectAxes(axes, rank)
	if err != nil || op.Source == planner.Complex {
		return selection{set, -1}, err
	}
	return selection{set, lastListed(axes, rank)}, nil
}

func (s selection) checkLength(i, n int) error {
	switch {
	case n < 0:
		return fmt.Errorf("%w: axis %d has negative length %d", ErrShape, i, n)
	case n == 0 && s.has(i):
		return fmt.Errorf("%w: cannot transform axis %d, of length 0", ErrShape, i)
	}
	return nil
}

// split sorts all into transformed axes, the halved one last, and batch axes,
// in buffer if it has room.
func (s selection) split(all, buffer []axis) (transform, batch []axis) {
	for i, a := range all {
		if s.has(i) && i != s.halved {
			buffer = append(buffer, a)
		}
	}
	if s.halved >= 0 {
		buffer = append(buffer, all[s.halved])
	}
	split := len(buffer)
	for i, a := range all {
		if !s.has(i) && a.Len != 1 {
			buffer = append(buffer, a)
		}
	}
	return buffer[:split:split], buffer[split:]
}

// pairedAxis gives an axis of length 1 no strides, since they mean nothing.
func pairedAxis(n, dstStride, srcStride int) axis {
	if n == 1 {
		return axis{Len: 1}
	}
	return axis{Len: n, Dst: dstStride, Src: srcStride}
}

// describeItems gives the problem of row-major items of a shape, one after
// another. Its axes are in buffer if that has room.
func describeItems(shape, axes []int, op operation, double bool, buffer []axis) (planner.Problem, error) {
	chosen, err := selectFor(op, axes, len(shape))
	if err != nil {
		return planner.Problem{}, err
	}
	var allBuffer [usualRank]axis
	all := allBuffer[:0]
	for i, n := range shape {
		if err := chosen.checkLength(i, n); err != nil {
			return planner.Problem{}, err
		}
		all = append(all, axis{Len: n})
	}
	dst, src := op.Result, op.Source
	item := axis{Dst: 1, Src: 1}
	if slices.Contains(shape, 0) {
		item = axis{}
	}
	for i, n := range slices.Backward(shape) {
		dstLen, srcLen := dst.Length(n, i == chosen.halved), src.Length(n, i == chosen.halved)
		if !addressable(item.Dst, dstLen, dst.ElementSize(double)) || !addressable(item.Src, srcLen, src.ElementSize(double)) {
			return planner.Problem{}, fmt.Errorf("%w: an item of shape %v cannot be addressed", ErrTooLarge, slices.Clone(shape))
		}
		all[i] = pairedAxis(n, item.Dst, item.Src)
		item.Dst, item.Src = item.Dst*dstLen, item.Src*srcLen
	}
	problem := planner.Problem{Chain: *op, Double: double, Repeat: item}
	problem.Item, problem.Batch = chosen.split(all, buffer)
	return problem, nil
}

// addressable reports whether the bytes of count runs of n elements fit an int.
func addressable(count, n, elementSize int) bool {
	return count == 0 || n <= math.MaxInt/elementSize/count
}

func emptyBatch(p *planner.Problem) bool {
	return slices.ContainsFunc(p.Batch, func(a axis) bool { return a.Len == 0 })
}

// lookup gives nil if the batch is empty, which is allowed.
func (s settings) lookup(p *planner.Problem) (*engine.Transform, error) {
	if emptyBatch(p) {
		return nil, nil
	}
	return engine.Lookup(p, s.level, s.limit)
}

// call is for a problem that is not repeated.
func (s settings) call(dst, src, operand unsafe.Pointer, scale float64) *engine.Call {
	return &engine.Call{Dst: dst, Src: src, Operand: operand, Items: 1, Scale: scale, Workers: s.workers, Limit: s.limit}
}

func recipeOf(t *engine.Transform) string {
	if t == nil {
		return "nothing to do: the batch is empty"
	}
	return t.String()
}

// resolveTransform checks the options of a transform, and gives the operation that they make of it.
func resolveTransform(opts []Option, op operation) (settings, operation, error) {
	allowed := normOption
	if op == planner.ComplexChain {
		allowed |= centeredOption
	}
	s, err := resolve(opts, allowed)
	if s.centered {
		op = planner.CenteredChain
	}
	return s, op, err
}
