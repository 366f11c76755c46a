package fft

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/plan"
)

type (
	axis      = plan.Axis
	operation = *plan.Chain
)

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

// rowMajor is items of one shape that lie one after another, and their transformed axes.
type rowMajor struct {
	shape, axes []int
	double      bool
	padded      bool // each real row has the room of its spectrum
}

// describe gives the problem of an operation on the items. Its axes are in buffer if that has room.
func (m rowMajor) describe(op operation, buffer []axis) (problem plan.Problem, err error) {
	chosen, err := selectFor(op, m.axes, len(m.shape))
	if err != nil {
		return problem, err
	}
	var allBuffer [usualRank]axis
	all, item := allBuffer[:0], axis{Dst: 1, Src: 1}
	for i, n := range m.shape {
		if err := chosen.checkLength(i, n); err != nil {
			return problem, err
		}
		all = append(all, axis{Len: n})
		if n == 0 {
			item = axis{}
		}
	}
	for i, n := range slices.Backward(m.shape) {
		dstLen, srcLen := m.room(op.Result, n, i == chosen.halved), m.room(op.Source, n, i == chosen.halved)
		if !addressable(item.Dst, dstLen, op.Result.ElementSize(m.double)) || !addressable(item.Src, srcLen, op.Source.ElementSize(m.double)) {
			return problem, fmt.Errorf("%w: an item of shape %v cannot be addressed", ErrTooLarge, slices.Clone(m.shape))
		}
		all[i] = pairedAxis(n, item.Dst, item.Src)
		item.Dst, item.Src = item.Dst*dstLen, item.Src*srcLen
	}
	problem = plan.Problem{Chain: op, Double: m.double, Repeat: item, Overwrite: m.padded && op.Result == plan.Real}
	problem.Item, problem.Batch = chosen.split(all, buffer)
	return problem, nil
}

func (m rowMajor) room(f plan.Format, n int, halved bool) int {
	if m.padded && halved && f == plan.Real {
		return 2 * (n/2 + 1)
	}
	return f.Length(n, halved)
}

// addressable reports whether the bytes of count runs of n elements fit an int.
func addressable(count, n, elementSize int) bool {
	return count == 0 || n <= math.MaxInt/elementSize/count
}

func emptyBatch(p *plan.Problem) bool {
	return slices.ContainsFunc(p.Batch, func(a axis) bool { return a.Len == 0 })
}

// resolveTransform checks the options of a transform, and gives the operation that they make of it.
func resolveTransform(opts []Option, op operation) (settings, operation, error) {
	allowed := normOption
	if op == plan.ComplexChain {
		allowed |= centeredOption
	}
	s, err := resolve(opts, allowed)
	if s.centered {
		op = plan.CenteredChain
	}
	return s, op, err
}
