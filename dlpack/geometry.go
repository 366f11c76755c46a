package dlpack

import (
	"fmt"
	"math"
)

const (
	maxRank = 64
	// maxBytes bounds sizes and spans. No process addresses more than 2^56
	// bytes, and within the bound a borrower's index arithmetic fits an int.
	maxBytes int64 = min(1<<56, math.MaxInt)
)

// geometry is a checked shape with its strides, in elements.
type geometry struct {
	shape, strides []int
	count          int
	// How many elements the tensor reaches below and above its element zero.
	below, above int
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

func checkRank(rank int) error {
	if rank < 0 || rank > maxRank {
		return malformed("rank %d is outside 0 to %d", rank, maxRank)
	}
	return nil
}

// newGeometry checks and copies shape and strides. Nil strides mean row-major.
func newGeometry[I ~int | ~int64](shape, strides []I, dtype DType) (geometry, error) {
	maxElements := maxBytes / dtype.size()
	g, err := rowMajor(shape, maxElements)
	if err != nil || strides == nil {
		return g, err
	}
	if len(strides) != len(shape) {
		return geometry{}, malformed("%d strides for %d axes", len(strides), len(shape))
	}
	if g.count == 0 {
		return g, nil
	}
	g.above = 0
	for axis, length := range g.shape {
		if length == 1 {
			continue
		}
		stride, steps := int64(strides[axis]), length-1
		longest := (maxElements - 1 - int64(g.below+g.above)) / int64(steps)
		if stride > longest || stride < -longest {
			return geometry{}, malformed("stride %d of axis %d spans more than the address space", stride, axis)
		}
		g.strides[axis] = int(stride)
		if reach := int(stride) * steps; reach < 0 {
			g.below -= reach
		} else {
			g.above += reach
		}
	}
	return g, nil
}

func rowMajor[I ~int | ~int64](shape []I, maxElements int64) (geometry, error) {
	rank := len(shape)
	if err := checkRank(rank); err != nil {
		return geometry{}, err
	}
	g := geometry{shape: make([]int, rank), strides: make([]int, rank), count: 1}
	// Empty axes count as 1 in stride, so that they hide no overflow among the others.
	stride := int64(1)
	for axis := rank - 1; axis >= 0; axis-- {
		length := int64(shape[axis])
		if length < 0 {
			return geometry{}, malformed("axis %d has negative length %d", axis, length)
		}
		if length > maxElements/stride {
			return geometry{}, malformed("shape %v is larger than the address space", shape)
		}
		g.shape[axis], g.strides[axis] = int(length), int(stride)
		g.count *= int(length)
		stride *= max(length, 1)
	}
	g.above = max(g.count-1, 0)
	return g, nil
}
