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

// cheapestFirst drops the options that are impossible, and keeps the order of those that cost the same.
// Options are few and large, so it sorts their places, and moves each only once.
func cheapestFirst[F interface{ price() float64 }](options []F) []F {
	const usualCount = 64
	type ranked struct {
		cost  float64
		index int
	}
	order := make([]ranked, 0, usualCount)
	for i, option := range options {
		cost := option.price()
		if math.IsInf(cost, 1) {
			continue
		}
		place := len(order)
		for place > 0 && cost < order[place-1].cost {
			place--
		}
		order = slices.Insert(order, place, ranked{cost, i})
	}
	sorted := slices.Grow([]F(nil), len(order))
	for _, r := range order {
		sorted = append(sorted, options[r.index])
	}
	return sorted
}

// kernelCost is infinite if there is no such kernel.
func (p *Solver) kernelCost(kind kernel.Kind, radix int) float64 {
	k := p.kernels.Find(kind, radix)
	if k == nil {
		return math.Inf(1)
	}
	cost := (float64(k.Instructions) + loopCost) / float64(radix)
	if radix > max(p.kernels.Registers, 16)*5/4 && kind != kernel.WholeRow {
		cost += spillCost
	}
	if kind == kernel.DIFTranspose || kind == kernel.Rows || kind == kernel.WholeRow || kind == kernel.HalveColumns {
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
	if n == 1 {
		return length{}
	}
	return p.facts().lengths.recall(p, n, (*Solver).findLength)
}

func (p *Solver) findLength(n int) length {
	factors := make([]int, 0, kernel.MaxRadix)
	for r := 2; r <= min(n, kernel.MaxRadix); r++ {
		if n%r == 0 && !p.isRader(r) {
			factors = append(factors, r)
		}
	}
	for _, prime := range Primes(n) {
		if p.isRader(prime) {
			factors = append(factors, prime)
		}
	}
	var best candidate
	for _, r := range factors {
		rest := p.length(n / r).twiddled
		cost := p.stageCost(r, true) + rest.cost
		if best.first == 0 || cost < best.cost {
			best = candidate{first: r, middle: rest.radices, cost: cost}
		}
	}
	return length{slices.Clip(slices.Clone(factors)), best.factoring()}
}

// A candidate is a factoring whose radices are not yet joined, which spares a search their copies.
type candidate struct {
	first, last int // 0 for none
	middle      []int
	cost        float64
}

func (c candidate) factoring() factoring {
	radices := slices.Concat([]int{c.first}, c.middle, []int{c.last})
	radices = slices.DeleteFunc(radices, func(r int) bool { return r == 0 })
	return factoring{slices.Clip(radices), c.cost}
}

// admit adds a candidate to the cheapest few, after any that cost the same.
func admit(cheapest []candidate, c candidate, few int) []candidate {
	place := len(cheapest)
	for place > 0 && c.cost < cheapest[place-1].cost {
		place--
	}
	if place == few || math.IsInf(c.cost, 1) {
		return cheapest
	}
	return slices.Insert(cheapest[:min(len(cheapest), few-1)], place, c)
}

// A factoringQuery is the arguments of factorings.
type factoringQuery struct {
	n, srcStep, dstStep int
	signs               Signs
	few                 int
}

// factorings lists the cheapest few ways to transform length n. The first stage
// reads elements srcStep bytes apart, and the last writes them dstStep apart.
// Only those two touch the caller's memory, so the stages between are always the cheapest.
func (p *Solver) factorings(n, srcStep, dstStep int, signs Signs, few int) []factoring {
	if n == 1 {
		return []factoring{{[]int{1}, p.stageCost(1, false)}}
	}
	return p.facts().factorings.recall(p, factoringQuery{n, srcStep, dstStep, signs, few}, (*Solver).findFactorings)
}

func (p *Solver) findFactorings(q factoringQuery) []factoring {
	n := q.n
	cheapest := make([]candidate, 0, maxOptions)
	for _, first := range p.length(n).factors {
		head := p.stageCost(first, false) + p.crowding(first, n/first*q.srcStep)
		if first == n && !q.signs.Output {
			cheapest = admit(cheapest, candidate{first: n, cost: head}, q.few)
		}
		for _, last := range p.length(n / first).factors {
			losesSigns := q.signs.Output && first%2 == 1 || q.signs.Input && last%2 == 1
			if losesSigns {
				continue
			}
			middle := p.length(n / first / last).twiddled
			cost := head + middle.cost + p.lastStageCost(last, n/last*q.dstStep)
			cheapest = admit(cheapest, candidate{first, last, middle.radices, cost}, q.few)
		}
	}
	found := make([]factoring, len(cheapest))
	for i, c := range cheapest {
		found[i] = c.factoring()
	}
	return found
}

// lastStageCost is that of a twiddled stage that writes rows stride bytes apart.
func (p *Solver) lastStageCost(radix, stride int) float64 {
	cost := p.stageCost(radix, true) + p.crowding(radix, stride)
	if p.rowsInASet(radix, stride) > p.l1Ways {
		cost += writeBackCost
	}
	return cost
}

// A roundTrip is a length that twiddled stages take there and back. With a core, it is a whole convolution, one vector wide.
type roundTrip struct {
	n        int
	withCore bool
}

// thereAndBack finds the cheapest radices, innermost first. The cost is infinite if kernels alone cannot do it.
func (p *Solver) thereAndBack(trip roundTrip) factoring {
	if trip == (roundTrip{n: 1}) {
		return factoring{}
	}
	return p.facts().roundTrips.recall(p, trip, (*Solver).findRoundTrip)
}

func (p *Solver) findRoundTrip(trip roundTrip) factoring {
	best := candidate{cost: math.Inf(1)}
	if trip.withCore {
		best = candidate{first: trip.n, cost: p.kernelCost(kernel.Convolve, trip.n)}
	}
	for r := 2; r <= min(trip.n, kernel.MaxRadix); r++ {
		if trip.n%r != 0 || math.IsInf(p.roundTripCost(r), 1) {
			continue
		}
		inner := p.thereAndBack(roundTrip{trip.n / r, trip.withCore})
		cost := inner.cost + p.roundTripCost(r)
		if trip.withCore {
			cost += 2 * p.crowding(r, trip.n/r*p.vectorBytes)
		}
		if cost < best.cost {
			best = candidate{middle: inner.radices, last: r, cost: cost}
		}
	}
	return best.factoring()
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
