package dlpack

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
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
// The copies go into room if they fit.
func newGeometry[I ~int | ~int64](shape, strides []I, dtype DType, room []int) (geometry, error) {
	maxElements := maxBytes / dtype.size()
	g, err := rowMajor(shape, maxElements, room)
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

func rowMajor[I ~int | ~int64](shape []I, maxElements int64, room []int) (geometry, error) {
	rank := len(shape)
	if err := checkRank(rank); err != nil {
		return geometry{}, err
	}
	if len(room) < 2*rank {
		room = make([]int, 2*rank)
	}
	g := geometry{shape: room[:rank:rank], strides: room[rank : 2*rank], count: 1}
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

// runs describes a tensor that is not empty by the fewest axes that keep its
// row-major order. There is at least one. Src is their stride in the tensor,
// and Dst that in a row-major copy, both in units of which an element has size.
func (g *geometry) runs(size int) []strided.Axis {
	axes, packed := make([]strided.Axis, 0, len(g.shape)), size
	for axis, length := range slices.Backward(g.shape) {
		axes, packed = append(axes, strided.Axis{Len: length, Src: g.strides[axis] * size, Dst: packed}), packed*length
	}
	if runs := strided.Joined(axes); runs != nil {
		return runs
	}
	return []strided.Axis{{Len: 1, Src: size, Dst: size}}
}

func (g *geometry) contiguous() bool {
	stride := 1
	for axis := len(g.shape) - 1; axis >= 0; axis-- {
		if g.strides[axis] != stride {
			return false
		}
		stride *= max(g.shape[axis], 1)
	}
	return true
}
