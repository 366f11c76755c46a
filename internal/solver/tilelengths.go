package solver

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
)

// An Overlap is one axis of a convolution: the elements of its result, its taps, and a fast length that takes it Whole.
type Overlap struct{ Result, Taps, Whole int }

// A LinearConvolution is what the choice of its method depends on. Costs count radix-2 stages on one byte.
type LinearConvolution struct {
	Axes           []Overlap // outermost first
	Format         Format
	Double         bool
	Items, Kernels float64
	SideBySide     int // the items whose elements are neighbours in memory
}

// TileLengths chooses the cheapest tile for transforms, or gives nil if a direct sum is cheaper still.
// Each length is Whole, or less and above Taps.
func (v LinearConvolution) TileLengths(c cpu.Description) []int {
	p := New(c, v.Double)
	options := make([][]int, len(v.Axes))
	for d, a := range v.Axes {
		for n := 8; n < a.Whole && n < MaxLength/2; n *= 2 {
			options[d] = append(options[d], n, n+n/2)
		}
		options[d] = append(slices.DeleteFunc(options[d], func(n int) bool { return n <= a.Taps || n >= a.Whole }), a.Whole)
	}
	var best []int
	least := p.directCost(v)
	// The search changes one length at a time, so where it ends depends on the axis that grows first.
	for first := range v.Axes {
		lens, cost := p.descend(v, options, first)
		if cost <= least {
			best, least = lens, cost
		}
	}
	return best
}

// descend starts from a small tile, and tries the options of each axis in turn until none is cheaper.
func (p *Solver) descend(v LinearConvolution, options [][]int, first int) (lens []int, least float64) {
	const start = 3 // among an axis's options
	for _, lengths := range options {
		lens = append(lens, lengths[min(start, len(lengths)-1)])
	}
	least = p.tilingCost(v, lens)
	for improved := true; improved; {
		improved = false
		for i := range lens {
			d := (first + i) % len(lens)
			for _, n := range options[d] {
				tried := slices.Clone(lens)
				tried[d] = n
				if cost := p.tilingCost(v, tried); cost < least {
					lens, least = tried, cost
					improved = true
				}
			}
		}
	}
	return lens, least
}

func (p *Solver) tilingCost(v LinearConvolution, lens []int) float64 {
	const (
		otherStages, rowCost, tileCost = 6, 1000, 15000
		pastL2                         = 1.5
		kernelShare                    = 0.5   // of a tile's work, to transform a kernel
		callCost                       = 50000 // to start the transforms
	)
	tiles, points := 1.0, 1.0
	for d, a := range v.Axes {
		points *= float64(lens[d])
		if lens[d] != a.Whole {
			tiles *= float64(CeilDiv(a.Result, lens[d]-a.Taps+1))
		}
	}
	bytes := points * float64(p.SizeOf(v.Format))
	together := min(v.Items, max(1, float64(p.smallGroupBytes())/bytes)) // small tiles share their calls
	rows := points / float64(lens[len(lens)-1])
	cost := bytes*(math.Log2(points)+otherStages) + rowCost*rows + tileCost/together
	if 3*bytes*float64(min(v.SideBySide, p.lanes)) > float64(p.l2) { // the tile, its spectrum and the response
		cost *= pastL2
	}
	return (v.Items*tiles+v.Kernels*kernelShare)*cost + callCost
}

// mostDirectTaps keeps the rounding errors of a direct sum, which grow with its taps, below those of transforms.
const mostDirectTaps = 128

func (p *Solver) directCost(v LinearConvolution) float64 {
	const (
		copyStages                      = 2.5 // for each of the two copies
		realTapStages, complexTapStages = 0.4, 0.62
		inLanes                         = 2 // times as much, where each product has to load its tap
	)
	taps, results, copied := 1.0, 1.0, 1.0
	for _, a := range v.Axes {
		taps *= float64(a.Taps)
		results *= float64(a.Result)
		copied *= float64(a.Result) + float64(a.Taps-1)
	}
	if taps > mostDirectTaps {
		return math.Inf(1)
	}
	// Vectors either run on through the overlap of two rows, or end each row with a whole body.
	size := float64(p.SizeOf(v.Format))
	_, bodyBytes := p.TapKernel(v.Format, false)
	row := v.Axes[len(v.Axes)-1]
	body := float64(bodyBytes) / size / float64(v.SideBySide)
	computed := body * math.Ceil(float64(row.Result)/body)
	if v.Kernels == 1 {
		computed = min(computed, float64(row.Result+row.Taps-1))
	}
	products := taps * computed / float64(row.Result)
	if v.Kernels > 1 && (v.SideBySide > 1 || products > inLanes*taps) {
		products = inLanes * taps
	}
	tapStages := realTapStages
	if v.Format == Complex {
		tapStages = complexTapStages
	}
	return v.Items * size * (copyStages*(copied+results) + tapStages*products*results)
}

// TapKernel gives the kind that sums products with taps, and the bytes of its body. In lanes, each lane has taps of its own.
func (p *Solver) TapKernel(f Format, inLanes bool) (kind kernel.Kind, bodyBytes int) {
	switch {
	case inLanes && f == Complex:
		return kernel.ComplexLaneTaps, p.vectorBytes
	case inLanes:
		return kernel.RealLaneTaps, p.vectorBytes
	case f == Complex:
		return kernel.ComplexTaps, kernel.TapVectors * p.vectorBytes
	}
	return kernel.RealTaps, kernel.TapVectors * p.vectorBytes
}

// TapCost is the instructions for each tap in the body of such a kind.
func (p *Solver) TapCost(kind kernel.Kind) float64 {
	return float64(p.kernels.Find(kind, kernel.MostTaps).Instructions) / kernel.MostTaps
}
