package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Rader is the butterfly of a prime that has no kernel: a convolution in a panel one vector wide.
type Rader struct {
	Convolution
	Sums   recipe.Place // has room for one butterfly of the core
	Origin int          // the row of element 0, on both sides
}

// isRader reports whether a factor has no kernel, and so takes Rader's algorithm.
func (p *Solver) isRader(radix int) bool { return p.kernels.Find(kernel.Scaled, radix) == nil }

func (p *Solver) needsRader(n int) bool { return slices.ContainsFunc(p.length(n).factors, p.isRader) }

// rader plans a prime as a convolution of length prime−1 or, where that has
// awkward factors too, of a smooth length at least twice as long.
func (p *Solver) rader(prime int) factoring {
	return p.facts().raders.recall(p, prime, (*Solver).findRader)
}

func (p *Solver) findRader(prime int) factoring {
	const (
		callsBesideStages = 3
		largePrimeStalls  = 0.5 // for each instruction of a core that loads a constant for nearly every product
	)
	var options []factoring
	for _, m := range append(paddedLengths(2*prime-3), prime-1) {
		f := p.thereAndBack(roundTrip{m, true})
		if math.IsInf(f.cost, 1) {
			continue
		}
		calls := callCost * float64(2*len(f.radices)+callsBesideStages)
		core := f.radices[0]
		binZero := p.stageCost(core, false) * float64(core) // takes one more butterfly of the core
		stalls := 0.0
		if p.kernels.Find(kernel.DIT, core) == nil {
			stalls = largePrimeStalls * (p.kernelCost(kernel.Convolve, core)*float64(m) + binZero)
		}
		f.cost = (f.cost*float64(m)+calls+binZero+stalls)/float64(prime) + p.kernelCost(kernel.Pick, 2) + p.kernelCost(kernel.Place, 2)
		options = append(options, f)
	}
	return Decide(p, fmt.Sprint("rader ", prime), cheapestFirst(options)...)
}

// raderConvolutions plans the primes among radices. They share their scratch.
func (p *Solver) raderConvolutions(radices []int, origin int) map[int]*Rader {
	rows := 0.0
	for _, radix := range radices {
		if p.isRader(radix) {
			rows = max(rows, float64(Product(p.rader(radix).radices)))
		}
	}
	if rows == 0 {
		return nil
	}
	oneVector := Extent{Run{Whole: 1}, 1}
	spectrum := View{Place: p.Cursor(), Elem: p.elemBytes}
	sums := p.panel(kernel.MaxRadix, oneVector).Place
	panel := p.packed(oneVector)
	panel.Place = p.Scratch(rows * float64(p.vectorBytes))
	all := map[int]*Rader{}
	for _, radix := range radices {
		if p.isRader(radix) {
			stages := p.rader(radix).radices
			work := panel.outputOrder(stages)
			c := Columns{Extent: oneVector, Radices: stages, Src: work, Work: work, Dst: work}
			c.Cached = p.cachedStages(c, p.cachedBlockBytes())
			all[radix] = &Rader{Convolution{Columns: c, Factors: spectrum.outputOrder(stages), FusedCore: true}, sums, origin}
		}
	}
	return all
}
