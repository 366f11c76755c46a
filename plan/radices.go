package plan

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Costs are in instructions for each vector of data.
const (
	loopCost      = 6.0  // a kernel's own counting, for each butterfly
	sweepCost     = 1.5  // a further stage, beyond its loads and stores
	spillCost     = 2.5  // waiting for what a radix well past the register count had to put on the stack
	shuffleFactor = 1.25 // fewer ports run the shuffles of a transposing kernel
	callCost      = 40.0 // one call of a kernel
)

// A chain is a length's stages. Only the first and last touch the caller's
// memory, so the product between them is always split in its cheapest way.
type chain struct {
	first, middle, last int
	cost                float64
}

// kernelCost is infinite if there is no such kernel.
func (p *planner) kernelCost(kind kernel.Kind, radix int) float64 {
	k := p.kernels.Find(kind, radix)
	if k == nil {
		return math.Inf(1)
	}
	cost := (float64(k.Instructions) + loopCost) / float64(radix)
	if radix > max(p.kernels.Registers, 16)*5/4 {
		cost += spillCost
	}
	if kind == kernel.DIFTranspose || kind == kernel.Rows {
		cost *= shuffleFactor
	}
	return cost + sweepCost
}

// isRader reports whether a factor has no kernel.
func (p *planner) isRader(radix int) bool { return p.kernels.Find(kernel.Scaled, radix) == nil }

// stageCost is that of one factor. All stages but a chain's first are twiddled.
func (p *planner) stageCost(radix int, twiddled bool) float64 {
	cost := min(p.kernelCost(kernel.Plain, radix), p.kernelCost(kernel.Scaled, radix))
	if p.isRader(radix) {
		cost = p.rader(radix).cost
	}
	if twiddled {
		return min(p.kernelCost(kernel.DIT, radix), cost+p.kernelCost(kernel.Multiply, 1))
	}
	return cost
}

func (p *planner) stages(c chain) []recipe.Stage {
	radices := []int{c.first}
	for n := c.middle; n > 1; n /= p.length(n).join {
		radices = append(radices, p.length(n).join)
	}
	if c.last > 1 {
		radices = append(radices, c.last)
	}
	return p.stagesOf(radices)
}

func (p *planner) stagesOf(radices []int) []recipe.Stage {
	stages := make([]recipe.Stage, len(radices))
	for i, radix := range radices {
		if stages[i].Radix = radix; p.isRader(radix) {
			stages[i].Convolution = p.rader(radix).radices
		}
	}
	return stages
}

// A length is what the planner remembers about a number.
type length struct {
	factors  []int   // the divisors that can be a stage: those with a kernel, and larger primes
	join     int     // the first radix of its cheapest run of twiddled stages
	joinCost float64 // of that whole run
}

func (p *planner) length(n int) length {
	l, known := p.lengths[n]
	if known || n == 1 {
		return l
	}
	for r := 2; r <= min(n, kernel.MaxRadix); r++ {
		if n%r == 0 && !p.isRader(r) {
			l.factors = append(l.factors, r)
		}
	}
	for _, prime := range recipe.Primes(n) {
		if p.isRader(prime) {
			l.factors = append(l.factors, prime)
		}
	}
	for _, r := range l.factors {
		if cost := p.stageCost(r, true) + p.length(n/r).joinCost; l.join == 0 || cost < l.joinCost {
			l.join, l.joinCost = r, cost
		}
	}
	p.lengths[n] = l
	return l
}

// chains lists the cheapest few ways to transform length n. The first stage
// reads elements srcStep bytes apart, and the last writes them dstStep apart.
func (p *planner) chains(n, srcStep, dstStep, few int) []chain {
	if n == 1 {
		return []chain{{first: 1, cost: p.stageCost(1, false)}}
	}
	found := make([]chain, 0, few+1)
	consider := func(c chain) {
		i := len(found)
		for i > 0 && found[i-1].cost > c.cost {
			i--
		}
		found = slices.Insert(found, i, c)
		found = found[:min(len(found), few)]
	}
	for _, first := range p.length(n).factors {
		head := p.stageCost(first, false) + p.crowding(first, n/first*srcStep)
		if first == n {
			consider(chain{first: n, cost: head})
		}
		for _, last := range p.length(n / first).factors {
			middle := n / first / last
			consider(chain{first, middle, last, head + p.length(middle).joinCost + p.stageCost(last, true) + p.crowding(last, n/last*dstStep)})
		}
	}
	return found
}

// crowding is the cost of reaching a butterfly's rows when they are stride bytes apart.
func (p *planner) crowding(rows, stride int) float64 {
	const (
		ways      = 8       // of a cache set
		l1Period  = 4 << 10 // rows this far apart share a set of the first-level cache
		maxRows   = 16      // that the hardware prefetches well at once
		fullCost  = 0.75    // the rows fill their sets, and evict all else
		evictCost = 10.0    // they evict each other between two vectors of a cache line
	)
	if stride == 0 || p.isRader(rows) {
		return 0
	}
	cost := 0.0
	switch perSet := rows * min(stride&-stride, l1Period) / l1Period; {
	case perSet > ways && p.vectorBytes < kernel.LineBytes:
		cost = evictCost
	case perSet >= ways:
		cost = fullCost
	}
	if rows > maxRows && rows*abs(stride) > p.l1 {
		cost += evictCost / 2
	}
	return cost
}

// smoothLengths lists the first few numbers from n up to a quarter more whose factors are at most 7.
func smoothLengths(n int) []int {
	const few = 12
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
	return slices.Clone(lengths[first:min(first+few, len(lengths))])
}
