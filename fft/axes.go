package fft

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/cause"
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
		return 0, cause.Errorf("%w: the list is empty (%s means all axes)", ErrAxes, cause.Nil)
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

// lastListed gives the axis that a real transform halves, from a list that selectAxes accepts.
func lastListed(axes []int, rank int) int {
	if axes == nil {
		return rank - 1
	}
	axis := axes[len(axes)-1]
	if axis < 0 {
		axis += rank
	}
	return axis
}

// lastAxes appends the numbers of the last n axes to axes.
func lastAxes(n int, axes []int) []int {
	for axis := -n; axis < 0; axis++ {
		axes = append(axes, axis)
	}
	return axes
}
