package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dlfft/dlfft/internal/kernel"
)

// Costs are in instructions for each vector of data.
const (
	loopCost      = 6.0  // a kernel's own counting, for each butterfly
	sweepCost     = 1.5  // a further stage, beyond its loads and stores
	spillCost     = 2.5  // waiting for what a radix well past the register count had to put on the stack
	shuffleFactor = 1.25 // fewer ports run the shuffles of a transposing kernel
	writeBackCost = 1.5  // written rows that evict each other, which stalls more than read ones
	callCost      = 40.0 // one call of a kernel
)

// A factoring is the radices of a length's stages, and their cost.
type factoring struct {
	radices []int
	cost    float64
}

func (f factoring) String() string { return cmp.Or(dotted(f.radices), "none") }
func (f factoring) price() float64 { return f.cost }

func dotted[T any](factors []T) string {
	words := make([]string, len(factors))
	for i, f := range factors {
		words[i] = fmt.Sprint(f)
	}
	return strings.Join(words, "·")
}

// cheapestFirst drops the options that are impossible.
func cheapestFirst[F interface{ price() float64 }](options []F) []F {
	options = slices.DeleteFunc(options, func(f F) bool { return math.IsInf(f.price(), 1) })
	slices.SortStableFunc(options, func(a, b F) int { return cmp.Compare(a.price(), b.price()) })
	return options
}

// kernelCost is infinite if there is no such kernel.
func (p *Solver) kernelCost(kind kernel.Kind, radix int) float64 {
	k := p.kernels.Find(kind, radix)
	if k == nil {
		return math.Inf(1)
	}
	cost := (float64(k.Instructions) + loopCost) / float64(radix)
	if radix > max(p.kernels.Registers, 16)*5/4 {
		cost += spillCost
	}
	if kind == kernel.DIFTranspose || kind == kernel.Rows || kind == kernel.WholeRow {
		cost *= shuffleFactor
	}
	return cost + sweepCost
}

// stageCost is that of one factor. All stages but the first are twiddled.
func (p *Solver) stageCost(radix int, twiddled bool) float64 {
	cost := min(p.kernelCost(kernel.Plain, radix), p.kernelCost(kernel.Scaled, radix))
	if p.isRader(radix) {
		cost = p.rader(radix).cost
	}
	if twiddled {
		return min(p.kernelCost(kernel.DIT, radix), cost+p.kernelCost(kernel.Multiply, 1))
	}
	return cost
}

func (p *Solver) stagesCost(radices []int) (cost float64) {
	for i, radix := range radices {
		cost += p.stageCost(radix, i > 0)
	}
	return cost
}

// A length is what the planner remembers about a number.
type length struct {
	factors  []int // the divisors that can be a stage: those with a kernel, and larger primes
	twiddled factoring
}

func (p *Solver) length(n int) length {
	l, known := p.lengths[n]
	if known || n == 1 {
		return l
	}
	for r := 2; r <= min(n, kernel.MaxRadix); r++ {
		if n%r == 0 && !p.isRader(r) {
			l.factors = append(l.factors, r)
		}
	}
	for _, prime := range primes(n) {
		if p.isRader(prime) {
			l.factors = append(l.factors, prime)
		}
	}
	for _, r := range l.factors {
		rest := p.length(n / r).twiddled
		if cost := p.stageCost(r, true) + rest.cost; l.twiddled.radices == nil || cost < l.twiddled.cost {
			l.twiddled = factoring{append([]int{r}, rest.radices...), cost}
		}
	}
	p.lengths[n] = l
	return l
}

// factorings lists the cheapest few ways to transform length n. The first stage
// reads elements srcStep bytes apart, and the last writes them dstStep apart.
// Only those two touch the caller's memory, so the stages between are always the cheapest.
func (p *Solver) factorings(n, srcStep, dstStep int, signs Signs, few int) []factoring {
	if n == 1 {
		return []factoring{{[]int{1}, p.stageCost(1, false)}}
	}
	var found []factoring
	consider := func(cost float64, parts ...[]int) {
		if len(found) < few || cost < found[few-1].cost {
			found = cheapestFirst(append(found[:min(len(found), few-1)], factoring{slices.Concat(parts...), cost}))
		}
	}
	for _, first := range p.length(n).factors {
		head := p.stageCost(first, false) + p.crowding(first, n/first*srcStep)
		if first == n && !signs.Output {
			consider(head, []int{n})
		}
		for _, last := range p.length(n / first).factors {
			if signs.Output && first%2 == 1 || signs.Input && last%2 == 1 {
				continue
			}
			middle := p.length(n / first / last).twiddled
			tail := p.stageCost(last, true) + p.crowding(last, n/last*dstStep)
			if p.rowsInASet(last, n/last*dstStep) > p.l1Ways {
				tail += writeBackCost
			}
			consider(head+middle.cost+tail, []int{first}, middle.radices, []int{last})
		}
	}
	return found
}

// Rows this far apart share a set of the first-level cache.
const setPeriod = 4 << 10

func (p *Solver) rowsInASet(rows, stride int) int {
	return rows * min(stride&-stride, setPeriod) / setPeriod
}

// crowding is the cost of reaching a butterfly's rows when they are stride bytes apart.
func (p *Solver) crowding(rows, stride int) float64 {
	const (
		maxRows   = 16   // that the hardware prefetches well at once
		fullCost  = 0.75 // the rows fill their sets, and evict all else
		evictCost = 10.0 // they evict each other between two vectors of a cache line
		splitCost = 6.5  // they do so only if the data is off a cache line, as it often is
	)
	if stride == 0 || p.isRader(rows) {
		return 0
	}
	cost := 0.0
	switch perSet := p.rowsInASet(rows, stride); {
	case perSet > p.l1Ways && p.vectorBytes < kernel.LineBytes:
		cost = evictCost
	case perSet > p.l1Ways:
		cost = splitCost
	case perSet == p.l1Ways:
		cost = fullCost
	}
	if rows > maxRows && rows*abs(stride) > p.l1 {
		cost += evictCost / 2
	}
	return cost
}
