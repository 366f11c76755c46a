package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/plan"
)

const (
	maxRank = 64
	// Ranks up to usualRank are described on the stack; higher ones allocate.
	usualRank = 6
)

// axisSet has bit i set when axis i is transformed. The order in which axes
// were listed is dropped, so it cannot change a result's rounding.
type axisSet uint64

func (s axisSet) has(axis int) bool { return s>>uint(axis)&1 != 0 }

func selectAxes(axes []int, rank int) (axisSet, error) {
	switch {
	case rank > maxRank:
		return 0, fmt.Errorf("%w: rank %d is above %d", ErrShape, rank, maxRank)
	case rank == 0:
		return 0, fmt.Errorf("%w: rank 0 has no axis to transform", ErrAxes)
	case axes == nil:
		return ^axisSet(0) >> uint(maxRank-rank), nil
	case len(axes) == 0:
		return 0, fmt.Errorf("%w: the list is empty (nil means all axes)", ErrAxes)
	}
	var set axisSet
	for _, axis := range axes {
		if axis < -rank || axis >= rank {
			return 0, fmt.Errorf("%w: axis %d is out of range for rank %d", ErrAxes, axis, rank)
		}
		if axis < 0 {
			axis += rank
		}
		if set.has(axis) {
			return 0, fmt.Errorf("%w: axis %d is repeated", ErrAxes, axis)
		}
		set |= 1 << uint(axis)
	}
	return set, nil
}

// checkLengths reports whether the batch is empty, which is allowed.
func checkLengths(all []plan.Axis, transformed axisSet) (empty bool, err error) {
	for i, a := range all {
		switch {
		case a.Len < 0:
			return false, fmt.Errorf("%w: axis %d has negative length %d", ErrShape, i, a.Len)
		case a.Len == 0 && transformed.has(i):
			return false, fmt.Errorf("%w: cannot transform axis %d, of length 0", ErrShape, i)
		case a.Len == 0:
			empty = true
		}
	}
	return empty, nil
}

// splitAxes sorts all into transformed and batch axes, in buffer if it has room.
func splitAxes(all []plan.Axis, transformed axisSet, buffer []plan.Axis) (transform, batch []plan.Axis) {
	for i, a := range all {
		if transformed.has(i) {
			buffer = append(buffer, a)
		}
	}
	split := len(buffer)
	for i, a := range all {
		if !transformed.has(i) && a.Len > 1 {
			buffer = append(buffer, a)
		}
	}
	return buffer[:split:split], buffer[split:]
}

const emptyRecipe = "nothing to do: the batch is empty"
