package solver

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
)

// MaxLength keeps row indices within an int32, and padded panels within an int.
const MaxLength = min(math.MaxInt32, math.MaxInt>>7+1)

// FastLen returns the length that is cheapest to transform with a CPU's kernels,
// among those from n to the next power of two whose factors are at most 7.
// It returns 0 if all of those are past [MaxLength].
func FastLen(n int, c cpu.Description) int {
	if n > MaxLength {
		return 0
	}
	lengths := octave{c.Single, bits.Len(uint(n - 1))}.fastLengths()
	i, _ := slices.BinarySearch(lengths, n)
	if i == len(lengths) {
		return 0
	}
	return lengths[i]
}

// An octave is the lengths above 2^(power−1), up to 2^power.
type octave struct {
	kernels *kernel.Set
	power   int
}

var pricedOctaves sync.Map // from an octave to its fastLengths

// fastLengths lists, in rising order, the lengths that no longer one in the octave undercuts.
func (o octave) fastLengths() []int {
	if known, ok := pricedOctaves.Load(o); ok {
		return known.([]int)
	}
	p := New(cpu.Description{Single: o.kernels}, false)
	p.known = new(facts) // an octave's many lengths would crowd out the shared ones
	var fast []int
	least := math.Inf(1)
	top := int(min(int64(1)<<o.power, MaxLength))
	for _, n := range slices.Backward(smoothLengths(int(int64(1)<<o.power/2)+1, top)) {
		if cost := p.lengthCost(n); cost <= least {
			fast = append(fast, n)
			least = cost
		}
	}
	slices.Reverse(fast)
	pricedOctaves.Store(o, fast)
	return fast
}

// lengthCost prices a line of n, whose last vector takes as long as a full one.
func (p *Solver) lengthCost(n int) float64 {
	// Padding is also filled, copied and transformed along other axes: about two more stages' work.
	const otherCost = 20.0
	return float64(CeilDiv(n, p.lanes)) * (p.length(n).twiddled.cost + otherCost)
}
