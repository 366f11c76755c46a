package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A convolution is the radices of a cyclic convolution, outermost first, and its cost.
type convolution struct {
	radices []int
	cost    float64
}

func cheapestFirst(options []convolution) []convolution {
	slices.SortStableFunc(options, func(a, b convolution) int { return cmp.Compare(a.cost, b.cost) })
	return options
}

// rader plans a prime as a convolution of length prime−1 or, where that has
// awkward factors too, of a smooth length at least twice as long.
func (p *planner) rader(prime int) convolution {
	if c, known := p.primes[prime]; known {
		return c
	}
	var options []convolution
	for _, m := range append(smoothLengths(2*prime-3), prime-1) {
		c := p.convolution(m)
		calls := callCost * float64(2*len(c.radices)+3)
		c.cost = (c.cost*float64(m)+calls)/float64(prime) + p.kernelCost(kernel.Pick, 2) + p.kernelCost(kernel.Place, 2)
		if c.radices != nil {
			options = append(options, c)
		}
	}
	p.primes[prime] = decide(p, "convolution", axis{Len: prime}, cheapestFirst(options)...)
	return p.primes[prime]
}

// convolution has no radices if m cannot be done by kernels alone.
func (p *planner) convolution(m int) convolution {
	best, known := p.convolutions[m]
	if known {
		return best
	}
	best.cost = p.kernelCost(kernel.Convolve, m)
	if !math.IsInf(best.cost, 1) {
		best.radices = []int{m}
	}
	for r := 2; r < min(m, kernel.MaxRadix); r++ {
		if m%r != 0 || p.kernels.Find(kernel.DIF, r) == nil {
			continue
		}
		inner := p.convolution(m / r)
		cost := p.roundTrip(r) + inner.cost
		cost += 2 * p.crowding(r, m/r*p.vectorBytes)
		if cost < best.cost {
			best = convolution{append([]int{r}, inner.radices...), cost}
		}
	}
	p.convolutions[m] = best
	return best
}
