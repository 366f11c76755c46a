package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A candidate is a pass with its arithmetic settled, but not yet its tiles.
type candidate struct {
	method    recipe.Method
	turnRadix int
	chain     chain
	cost      float64
}

func (p *planner) pass(a axis, c candidate) recipe.Pass {
	return recipe.Pass{Method: c.method, Axis: a, TurnRadix: c.turnRadix, Stages: p.stages(c.chain)}
}

func (p *planner) choosePass(a axis, around []axis) recipe.Pass {
	return p.pass(a, decide(p, "radices", a, p.candidates(a, around)...))
}

// candidates lists the ways to transform axis a in one pass, cheapest first.
func (p *planner) candidates(a axis, around []axis) []candidate {
	var found []candidate
	l := p.chooseLanes(a, around)
	step := func(access recipe.Access, stride int) int {
		if access == recipe.Direct {
			return stride * p.elemBytes
		}
		if l.in == recipe.Direct || l.out == recipe.Direct {
			return panelRowBytes
		}
		return p.vectorBytes
	}
	for _, c := range p.chains(a.Len, step(l.in, a.Src), step(l.out, a.Dst), maxOptions) {
		found = append(found, candidate{recipe.Columns, 0, c, l.cost(c.cost)})
	}
	if a.Src == 1 && a.Dst == 1 {
		if cost := p.kernelCost(kernel.Rows, a.Len); !math.IsInf(cost, 1) && l.axis.Len >= p.lanes {
			found = append(found, candidate{recipe.Rows, 0, chain{first: a.Len}, cost})
		}
		found = append(found, p.turns(a)...)
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	return found
}

// turns lists the ways to see a contiguous line as radix × m, with lanes along the line.
func (p *planner) turns(a axis) []candidate {
	const chainsPerRadix = 2
	var found []candidate
	for _, radix := range p.length(a.Len).factors {
		m := a.Len / radix
		if p.kernels.Find(kernel.DIFTranspose, radix) == nil || m < p.lanes {
			continue
		}
		turn := p.kernelCost(kernel.DIFTranspose, radix)*p.waste(m) + p.crowding(radix, m*p.elemBytes)
		for _, c := range p.chains(m, radix*p.elemBytes, radix*p.elemBytes, chainsPerRadix) {
			found = append(found, candidate{recipe.Turn, radix, c, turn + c.cost*p.waste(radix)})
		}
	}
	return found
}

// waste is the factor by which covering n elements with whole vectors adds work.
func (p *planner) waste(n int) float64 { return float64(ceilDiv(n, p.lanes)*p.lanes) / float64(n) }

// A laneChoice is the axis whose lines share a vector, and how they get there.
type laneChoice struct {
	axis    axis
	rest    []axis
	in, out recipe.Access

	moving, waste float64
}

func (l laneChoice) cost(arithmetic float64) float64 { return (arithmetic + l.moving) * l.waste }

func (p *planner) chooseLanes(a axis, around []axis) laneChoice {
	if p.lanes == 1 {
		// Any line is direct. Lines go side by side only where they share cache lines.
		l := laneChoice{axis: single, rest: around, waste: 1}
		if len(around) > 0 && abs(around[0].Dst) < abs(a.Dst) {
			l.axis, l.rest = take(around, 0)
		}
		return l
	}
	const typicalArithmetic = 25
	moving := [...]float64{
		recipe.Transposed: float64(p.kernels.Find(kernel.Transpose, 1).Instructions+loopCost)/float64(p.lanes) + sweepCost,
		recipe.Scalar:     p.scalarCost(),
	}
	var best laneChoice
	for i := range max(len(around), 1) {
		var l laneChoice
		l.axis, l.rest = take(around, i)
		channels, _ := take(l.rest, 0)
		l.in = p.access(l.axis.Len, l.axis.Src, a.Len, a.Src, channels.Len, channels.Src)
		l.out = p.access(l.axis.Len, l.axis.Dst, a.Len, a.Dst, channels.Len, channels.Dst)
		l.moving, l.waste = moving[l.in]+moving[l.out], p.waste(l.axis.Len)
		if i == 0 || l.cost(typicalArithmetic) < best.cost(typicalArithmetic) {
			best = l
		}
	}
	return best
}

// access picks the cheapest way to reach one side. A few interleaved channels
// are transposed together, as one contiguous line.
func (p *planner) access(lines, lineStride, n, stride, channels, channelStride int) recipe.Access {
	switch {
	case lines < p.lanes:
		return recipe.Scalar
	case lineStride == 1:
		return recipe.Direct
	case n >= p.lanes && (stride == 1 || channelStride == 1 && stride == channels && channels < 2*p.lanes && n <= maxPanelBytes/4/p.vectorBytes/channels):
		return recipe.Transposed
	}
	return recipe.Scalar
}

// scalarCost is that of copying a vector's worth of elements one by one.
func (p *planner) scalarCost() float64 { return float64(p.lanes) * (2 + loopCost) }
