package fft

import (
	"fmt"
	"math/bits"

	"github.com/dlfft/dlfft/internal/cause"
	"github.com/dlfft/dlfft/plan"
)

const (
	maxRank = 64
	// Ranks up to usualRank are described on the stack; higher ones allocate.
	usualRank = 6
)

// A selection is the transformed axes of a call. The order in which they were
// listed is dropped, so it cannot change a result's rounding.
type selection struct {
	set    uint64 // has bit i for axis i
	halved int    // the last listed, or −1 in a complex operation
}

func (s selection) has(i int) bool { return s.set>>uint(i)&1 != 0 }

// place gives where a transformed axis comes in a problem's item.
func (s selection) place(i int) int {
	others := s.set
	if s.halved >= 0 {
		others &^= 1 << uint(s.halved)
	}
	if i != s.halved {
		others &= 1<<uint(i) - 1
	}
	return bits.OnesCount64(others)
}

func selectFor(op operation, axes []int, rank int) (s selection, err error) {
	switch {
	case rank > maxRank:
		return s, fmt.Errorf("%w: rank %d is above %d", ErrShape, rank, maxRank)
	case rank == 0:
		return s, fmt.Errorf("%w: rank 0 has no axis to transform", ErrAxes)
	case axes == nil:
		s = selection{^uint64(0) >> uint(maxRank-rank), rank - 1}
	case len(axes) == 0:
		return s, cause.Errorf("%w: the list is empty (%s means all axes)", ErrAxes, cause.Nil)
	}
	for _, i := range axes {
		if i < -rank || i >= rank {
			return s, fmt.Errorf("%w: axis %d is out of range for rank %d", ErrAxes, i, rank)
		}
		if i < 0 {
			i += rank
		}
		if s.has(i) {
			return s, fmt.Errorf("%w: axis %d is repeated", ErrAxes, i)
		}
		s = selection{s.set | 1<<uint(i), i}
	}
	if op.Source == plan.Complex {
		s.halved = -1
	}
	return s, nil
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

// lastAxes appends the numbers of the last n axes to axes.
func lastAxes(n int, axes []int) []int {
	for axis := -n; axis < 0; axis++ {
		axes = append(axes, axis)
	}
	return axes
}
