package plan

import (
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A filter goes forward along its inner axes, does all of its work along the
// outermost in one pass, and comes back. Where that pass cannot be fused, and
// for a bank, the product is taken on the way into the inverse.

func (c *composer) filter() {
	chunks, all := c.recipe.Chunks, len(c.transform)
	isReal, isBank := len(c.halved) > 0, chunks.Bank.Len > 1
	from, spectrum, product := recipe.Source, recipe.Destination, recipe.Destination
	switch {
	case isReal && isBank:
		spectrum, product = recipe.SpareA, recipe.SpareB
	case isReal:
		spectrum, product = recipe.SpareA, recipe.SpareA
	case isBank:
		spectrum = recipe.SpareA
	}
	if isReal {
		c.halve(leg{from: from, to: spectrum}, false)
		from = spectrum
	}
	forward, inverse := leg{from: from, to: spectrum}, leg{from: product, to: product}
	middle := leg{from: spectrum, to: product, weighs: true}
	if fused, ok := c.fusedPhase(middle); ok {
		c.add(forward, c.transformsOn(forward, 0, all-1)...)
		c.add(middle, fused)
		c.add(inverse, opposite(c.transformsOn(inverse, 0, all-1)...)...)
	} else {
		if all > 0 {
			c.add(forward, c.transformsOn(forward, 0, all)...)
		} else {
			middle.from = from
		}
		chunks.BankStart = len(c.recipe.Phases)
		c.add(middle, c.weighedPhase(middle))
		c.add(inverse, opposite(c.transformsOn(inverse, min(1, all), all)...)...)
	}
	if isReal {
		c.double(leg{from: product, to: recipe.Destination})
	} else {
		scaled(c.recipe.Phases...)
	}
}

// weighedPhase multiplies by the response, and takes the innermost complex dimension back.
func (c *composer) weighedPhase(l leg) recipe.Phase {
	first := min(1, len(c.transform))
	line, others := take(l.axes(c.transform[:first], c.without(0, first)), 0)
	if first == 0 && len(c.halved) == 0 {
		line, others = single, l.axes(c.inner)
	}
	s := c.stage(line, nil, others, l.axes(c.repeat))
	if first == 0 && len(c.halved) > 0 { // the line is the halved one, which has a phase of its own
		phase := recipe.Phase{Items: s.items}
		for _, size := range s.sizes {
			phase.Groups = append(phase.Groups, recipe.Group{Size: size, Passes: []recipe.Pass{s.elementwise(recipe.Weigh, recipe.Source, recipe.Destination, size)}})
		}
		return phase
	}
	return opposite(s.phase(recipe.BufferC, recipe.Destination, func(size int) (before, after []recipe.Pass) {
		return []recipe.Pass{s.elementwise(recipe.Weigh, recipe.Source, recipe.BufferC, size)}, nil
	}))[0]
}

// fusedPhase needs a single response, and columns that lie side by side both in it and in the data.
func (c *composer) fusedPhase(l leg) (recipe.Phase, bool) {
	last := len(c.transform) - 1
	if last < 0 || c.recipe.Chunks.Bank.Len > 1 {
		return recipe.Phase{}, false
	}
	column, others := l.axis(c.transform[last]), merged(l.axes(c.without(last, last+1)))
	if lanes, _ := take(others, 0); lanes != (axis{Len: lanes.Len, Src: 1, Dst: 1, Response: 1}) || lanes.Len < max(c.lanes, 2) {
		return recipe.Phase{}, false
	}
	radices := c.fusedRadices(column)
	phase := c.tiledPhase([]axis{column}, others, l.axes(c.repeat), recipe.Source)
	for _, group := range phase.Groups {
		pass := &group.Passes[0]
		if radices == nil || pass.Method != recipe.Columns || pass.In != recipe.Direct || pass.Out != recipe.Direct || pass.Lanes.Response != 1 {
			return recipe.Phase{}, false
		}
		pass.Method, pass.Stages = recipe.Filter, c.stagesOf(radices)
	}
	return phase, true
}

// fusedRadices lists a core of any factor, and then factors that have a kernel
// for each direction. It is nil if the length has two that lack one.
func (p *planner) fusedRadices(a axis) []int {
	var options []convolution
	for _, core := range p.length(a.Len).factors {
		apart := 2*p.stageCost(core, false) + p.kernelCost(kernel.MultiplyLanes, 1)
		if core == a.Len {
			options = append(options, convolution{[]int{core}, apart + 2*p.crowding(core, a.Dst*p.elemBytes)})
		}
		product := min(p.kernelCost(kernel.ConvolveLanes, core), apart)
		for _, outer := range p.length(a.Len / core).factors {
			middle := p.splitting(a.Len / core / outer)
			cost := product + middle.cost + p.roundTrip(outer) + 2*p.crowding(outer, a.Len/outer*a.Dst*p.elemBytes)
			if !math.IsInf(cost, 1) {
				options = append(options, convolution{slices.Concat([]int{core}, middle.radices, []int{outer}), cost})
			}
		}
	}
	if options == nil {
		return nil
	}
	return decide(p, "fused radices", a, cheapestFirst(options)...).radices
}

func (p *planner) roundTrip(radix int) float64 {
	return p.kernelCost(kernel.DIF, radix) + p.kernelCost(kernel.DIT, radix)
}

// splitting finds the cheapest twiddled stages for n, there and back.
func (p *planner) splitting(n int) convolution {
	best, known := p.splittings[n]
	if known || n == 1 {
		return best
	}
	best.cost = math.Inf(1)
	for _, r := range p.length(n).factors {
		if rest := p.splitting(n / r); rest.cost+p.roundTrip(r) < best.cost {
			best = convolution{append([]int{r}, rest.radices...), rest.cost + p.roundTrip(r)}
		}
	}
	p.splittings[n] = best
	return best
}
