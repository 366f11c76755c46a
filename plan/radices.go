package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Costs are in instructions for each vector of data.
const (
	loopCost  = 8.0  // a kernel's own counting, for each butterfly
	sweepCost = 2.0  // a further stage, beyond its loads and stores
	callCost  = 40.0 // one call of a kernel

	// Rows a multiple of aliasBytes apart share a set of the first-level cache.
	// More than cacheWays of them evict each other between two vectors of a line.
	aliasBytes = 4096
	cacheWays  = 8
	aliasCost  = 5.0
)

// A chain is a length's stages and what they cost.
type chain struct {
	stages []recipe.Stage
	cost   float64
}

func (c chain) then(d chain) chain { return chain{slices.Concat(c.stages, d.stages), c.cost + d.cost} }

func byCost(a, b chain) int { return cmp.Compare(a.cost, b.cost) }

// kernelCost is infinite if there is no such kernel.
func (p *planner) kernelCost(kind kernel.Kind, radix int) float64 {
	k := p.kernels.Find(kind, radix)
	if k == nil {
		return math.Inf(1)
	}
	return (float64(k.Instructions)+loopCost)/float64(radix) + sweepCost
}

// stage plans one factor. All stages but a chain's first are twiddled.
func (p *planner) stage(radix int, twiddled bool) chain {
	s := recipe.Stage{Radix: radix}
	cost := min(p.kernelCost(kernel.Plain, radix), p.kernelCost(kernel.Scaled, radix))
	if math.IsInf(cost, 1) {
		c := p.rader(radix)
		s.Convolution, cost = c.radices, c.cost
	}
	if twiddled {
		cost = min(p.kernelCost(kernel.Join, radix), cost+p.kernelCost(kernel.Weigh, 1))
	}
	return chain{[]recipe.Stage{s}, cost}
}

// factors lists the divisors of n that can be a stage: those with a kernel, and larger primes.
func (p *planner) factors(n int) []int {
	var found []int
	for r := 2; r <= min(n, kernel.MaxRadix); r++ {
		if n%r == 0 && p.kernels.Find(kernel.Scaled, r) != nil {
			found = append(found, r)
		}
	}
	for _, prime := range recipe.Primes(n) {
		if prime > kernel.MaxRadix {
			found = append(found, prime)
		}
	}
	return found
}

// joinChain is the cheapest run of twiddled stages whose product is n.
func (p *planner) joinChain(n int) chain {
	best, known := p.joins[n]
	if known || n == 1 {
		return best
	}
	best.cost = math.Inf(1)
	for _, r := range p.factors(n) {
		if head, tail := p.stage(r, true), p.joinChain(n/r); head.cost+tail.cost < best.cost {
			best = head.then(tail)
		}
	}
	p.joins[n] = best
	return best
}

// chains lists ways to transform length n, cheapest first. The first stage
// reads elements srcStep bytes apart, and the last writes them dstStep apart.
func (p *planner) chains(n, srcStep, dstStep int) []chain {
	aliasing := func(radix, step int) float64 {
		if radix > cacheWays && p.vectorBytes < kernel.LineBytes && step != 0 && n/radix*step%aliasBytes == 0 {
			return aliasCost
		}
		return 0
	}
	if n == 1 {
		return []chain{p.stage(1, false)}
	}
	var found []chain
	for _, first := range p.factors(n) {
		head := p.stage(first, false)
		head.cost += aliasing(first, srcStep)
		if first == n {
			found = append(found, head)
		}
		for _, last := range p.factors(n / first) {
			c := head.then(p.joinChain(n / first / last)).then(p.stage(last, true))
			c.cost += aliasing(last, dstStep)
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, byCost)
	return found
}

// smoothLengths lists the numbers from n up to a quarter more whose factors are at most 7.
func smoothLengths(n int) []int {
	limit := n + n/4 + 1
	lengths := []int{1}
	for _, prime := range []int{2, 3, 5, 7} {
		for i := 0; i < len(lengths); i++ {
			if lengths[i] <= limit/prime {
				lengths = append(lengths, lengths[i]*prime)
			}
		}
	}
	slices.Sort(lengths)
	first, _ := slices.BinarySearch(lengths, n)
	return lengths[first:]
}
