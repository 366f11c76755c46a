package fft

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// format is what one side of an operation holds.
type format int

const (
	complexData  format = iota
	realData            // n reals along the halved axis
	halfSpectrum        // n/2+1 complex numbers along it
)

func formatsOf(op plan.Operation) (dst, src format) {
	switch op {
	case plan.RealForward:
		return halfSpectrum, realData
	case plan.RealInverse:
		return realData, halfSpectrum
	case plan.RealFilter:
		return realData, realData
	}
	return complexData, complexData
}

func (f format) elementSize(double bool) int {
	size := 4
	if double {
		size *= 2
	}
	if f != realData {
		size *= 2
	}
	return size
}

// length gives how many elements stand for n points of an axis.
func (f format) length(n int, halved bool) int {
	if halved && f == halfSpectrum {
		return n/2 + 1
	}
	return n
}

// selection is the transformed axes of a call.
type selection struct {
	axisSet
	halved int // −1 in a complex operation
}

func selectFor(op plan.Operation, axes []int, rank int) (selection, error) {
	set, err := selectAxes(axes, rank)
	if _, src := formatsOf(op); err != nil || src == complexData {
		return selection{set, -1}, err
	}
	return selection{set, lastListed(axes, rank)}, nil
}

func (s selection) checkLength(axis, n int) error {
	switch {
	case n < 0:
		return fmt.Errorf("%w: axis %d has negative length %d", ErrShape, axis, n)
	case n == 0 && s.has(axis):
		return fmt.Errorf("%w: cannot transform axis %d, of length 0", ErrShape, axis)
	}
	return nil
}

// split sorts all into transformed axes, the halved one last, and batch axes,
// in buffer if it has room.
func (s selection) split(all, buffer []plan.Axis) (transform, batch []plan.Axis) {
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
func pairedAxis(n, dstStride, srcStride int) plan.Axis {
	if n == 1 {
		return plan.Axis{Len: 1}
	}
	return plan.Axis{Len: n, Dst: dstStride, Src: srcStride}
}

// describeItems gives the problem of row-major items of a shape, one after
// another. Its axes are in buffer if that has room.
func describeItems(shape, axes []int, op plan.Operation, double bool, buffer []plan.Axis) (plan.Problem, error) {
	chosen, err := selectFor(op, axes, len(shape))
	if err != nil {
		return plan.Problem{}, err
	}
	var allBuffer [usualRank]plan.Axis
	all := allBuffer[:0]
	for i, n := range shape {
		if err := chosen.checkLength(i, n); err != nil {
			return plan.Problem{}, err
		}
		all = append(all, plan.Axis{Len: n})
	}
	dst, src := formatsOf(op)
	item := plan.Axis{Dst: 1, Src: 1}
	if slices.Contains(shape, 0) {
		item = plan.Axis{}
	}
	for i, n := range slices.Backward(shape) {
		dstLen, srcLen := dst.length(n, i == chosen.halved), src.length(n, i == chosen.halved)
		if !addressable(item.Dst, dstLen, dst.elementSize(double)) || !addressable(item.Src, srcLen, src.elementSize(double)) {
			return plan.Problem{}, fmt.Errorf("%w: an item of shape %v cannot be addressed", ErrTooLarge, slices.Clone(shape))
		}
		all[i] = pairedAxis(n, item.Dst, item.Src)
		item.Dst, item.Src = item.Dst*dstLen, item.Src*srcLen
	}
	problem := plan.Problem{Operation: op, Double: double, Repeat: item}
	problem.Transform, problem.Batch = chosen.split(all, buffer)
	return problem, nil
}

// addressable reports whether the bytes of count runs of n elements fit an int.
func addressable(count, n, elementSize int) bool {
	return count == 0 || n <= math.MaxInt/elementSize/count
}

func emptyBatch(p *plan.Problem) bool {
	return slices.ContainsFunc(p.Batch, func(a plan.Axis) bool { return a.Len == 0 })
}

// lookup gives nil if the batch is empty, which is allowed.
func (s settings) lookup(p *plan.Problem) (*engine.Transform, error) {
	if emptyBatch(p) {
		return nil, nil
	}
	return engine.Lookup(p, s.level, s.limit)
}

func recipeOf(t *engine.Transform) string {
	if t == nil {
		return "nothing to do: the batch is empty"
	}
	return t.String()
}

// resolveTransform checks the options of a transform, and gives the operation that they make of it.
func resolveTransform(opts []Option, op plan.Operation) (settings, plan.Operation, error) {
	allowed := normOption
	if op == plan.Complex {
		allowed |= centeredOption
	}
	s, err := resolve(opts, allowed)
	if s.centered {
		op = plan.Centered
	}
	return s, op, err
}
