package solver

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
)

// An Overlap is one axis of a convolution: the elements of its result, its taps, and a fast length that takes it Whole.
type Overlap struct{ Result, Taps, Whole int }

// TileLengths chooses the cheapest tile for a convolution of elements of that size. Each length is Whole, or less and above Taps.
func TileLengths(axes []Overlap, elementBytes int, c cpu.Description) []int {
	p := New(c, false)
	options, lens := make([][]int, len(axes)), make([]int, len(axes))
	for d, a := range axes {
		for n := 8; n < a.Whole && n < MaxLength/2; n *= 2 {
			options[d] = append(options[d], n, n+n/2)
		}
		options[d] = append(slices.DeleteFunc(options[d], func(n int) bool { return n <= a.Taps || n >= a.Whole }), a.Whole)
		lens[d] = options[d][min(3, len(options[d])-1)]
	}
	for least, improved := p.tilingCost(axes, lens, elementBytes), true; improved; {
		improved = false
		for d := range axes {
			for _, n := range options[d] {
				tried := slices.Clone(lens)
				if tried[d] = n; p.tilingCost(axes, tried, elementBytes) < least {
					lens, least, improved = tried, p.tilingCost(axes, tried, elementBytes), true
				}
			}
		}
	}
	return lens
}

// tilingCost counts in radix-2 stages on one byte.
func (p *Solver) tilingCost(axes []Overlap, lens []int, elementBytes int) float64 {
	const (
		otherStages, rowCost, tileCost = 6, 1500, 15000
		pastL2                         = 1.5
		kernelShare                    = 0.5 // of a tile's work, to transform the kernel
	)
	tiles, points := 1.0, 1.0
	for d, a := range axes {
		if points *= float64(lens[d]); lens[d] != a.Whole {
			tiles *= float64(ceilDiv(a.Result, lens[d]-a.Taps+1))
		}
	}
	bytes := points * float64(elementBytes)
	cost := bytes*(math.Log2(points)+otherStages) + rowCost*points/float64(lens[len(lens)-1]) + tileCost
	if 3*bytes > float64(p.l2) { // the tile, its spectrum and the response
		cost *= pastL2
	}
	return (tiles + kernelShare) * cost
}
