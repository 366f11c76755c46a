// Package strided sorts, merges and walks the axes of strided arrays.
package strided

import (
	"cmp"
	"slices"
)

// Axis is a length with its strides in a source, a destination and a third
// array, the operand. Lists of axes have the innermost first.
type Axis struct {
	Len, Src, Dst, Operand int

	// Each step along the axis is Step places along a Dimension of the problem, which gives the
	// strides of any number of further arrays. Step is 0 if none of those moves.
	Dimension, Step int
}

// Single stands in for an axis that an array lacks.
var Single = Axis{Len: 1}

// Every gives n steps along a, each of that many elements.
func (a Axis) Every(step, n int) Axis {
	return Axis{n, step * a.Src, step * a.Dst, step * a.Operand, a.Dimension, step * a.Step}
}

// Volume multiplies the lengths of axes.
func Volume(axes []Axis) int {
	n := 1
	for _, a := range axes {
		n *= a.Len
	}
	return n
}

// Sorted drops the axes of length 1, and orders the rest by their stride in the destination.
func Sorted(lists ...[]Axis) []Axis {
	axes := slices.DeleteFunc(slices.Concat(lists...), func(a Axis) bool { return a.Len == 1 })
	slices.SortStableFunc(axes, func(a, b Axis) int { return cmp.Compare(max(a.Dst, -a.Dst), max(b.Dst, -b.Dst)) })
	return axes
}

// Joined gives the fewest axes that visit the same elements in the same order.
func Joined(axes []Axis) []Axis {
	var joined []Axis
	for _, a := range axes {
		joined = Join(joined, a)
	}
	return joined
}

// Join adds an outer axis to a list, by lengthening the last one if it can.
func Join(axes []Axis, a Axis) []Axis {
	last := len(axes) - 1
	switch {
	case a.Len == 1:
	case last >= 0 && a.continues(axes[last]):
		axes[last].Len *= a.Len
	default:
		axes = append(axes, a)
	}
	return axes
}

func (a Axis) continues(inner Axis) bool {
	follows := func(stride, innerStride int) bool { return int64(stride) == int64(inner.Len)*int64(innerStride) }
	isSameDimension := a.Dimension == inner.Dimension || a.Step == 0
	return follows(a.Src, inner.Src) && follows(a.Dst, inner.Dst) && follows(a.Operand, inner.Operand) &&
		follows(a.Step, inner.Step) && isSameDimension
}

// Merged gives the fewest axes that visit the same elements, in the destination's order.
func Merged(lists ...[]Axis) []Axis { return Joined(Sorted(lists...)) }

// Take splits off axes[i], or Single if there is none.
func Take(axes []Axis, i int) (Axis, []Axis) {
	if i >= len(axes) {
		return Single, axes
	}
	return axes[i], slices.Concat(axes[:i], axes[i+1:])
}

// Walk visits the offsets of each element in order, from src and dst on, until visit returns false.
func Walk(axes []Axis, src, dst int, visit func(src, dst int) bool) bool {
	if len(axes) == 0 {
		return visit(src, dst)
	}
	inner, outermost := axes[:len(axes)-1], axes[len(axes)-1]
	for i := range outermost.Len {
		if !Walk(inner, src+i*outermost.Src, dst+i*outermost.Dst, visit) {
			return false
		}
	}
	return true
}
