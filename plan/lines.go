package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A line that is too long for a panel, or has no neighbours to fill the lanes,
// goes alone through passes that are vectorised along it.

// minLoneLine is the length below which empty lanes cost less than further passes.
const minLoneLine = 128

// A route is the passes for one line, the staging they need, and their cost.
type route struct {
	passes  []recipe.Pass
	staging [3]int
	cost    float64
}

func (p *planner) goesByLine(a axis, around []axis) bool {
	if a.Len < minLoneLine {
		return false
	}
	l, best := p.chooseLanes(a, around), p.candidates(a, around)[0]
	turns := best.method == recipe.Turn
	sideBySide := l.in == recipe.Direct && l.out == recipe.Direct && l.axis.Len > 1
	byLine := turns && !p.turnFits(a.Len) || !turns && !sideBySide && a.Len > 2*p.l2/p.vectorBytes
	if l.axis.Len < p.lanes && !byLine && !turns {
		byLine = p.lineRoute(a, recipe.Source, recipe.Destination).cost < best.cost
	}
	return decide(p, "by line", a, byLine, !byLine)
}

// turnFits reports whether a line and its panel stay in the second-level cache.
func (p *planner) turnFits(n int) bool { return n <= p.l2/2/p.elemBytes }

func (p *planner) linePhase(a axis, items []axis, from recipe.Buffer) recipe.Phase {
	r := p.lineRoute(a, from, recipe.Destination)
	return recipe.Phase{Items: items, Groups: []recipe.Group{{Size: 1, Passes: r.passes}}, Staging: r.staging}
}

func (p *planner) lineRoute(a axis, from, to recipe.Buffer) route {
	r := p.fourStep(a, from, to)
	if r.passes == nil || slices.ContainsFunc(p.length(a.Len).factors, p.isRader) {
		if b := p.bluestein(a, from, to); b.cost < r.cost {
			return b
		}
	}
	return r
}

// fourStep sees the line as a matrix of n1 rows and n2 columns. It transforms
// the columns and writes them, twiddled, as rows of BufferB, whose columns then
// give the result in order. The cost is infinite if no such matrix fills the lanes.
func (p *planner) fourStep(a axis, from, to recipe.Buffer) route {
	type split struct {
		n1   int
		cost float64
	}
	var splits []split
	root := int(math.Sqrt(float64(a.Len)))
	for d := root; d >= max(p.lanes, 2) && len(splits) < maxOptions; d-- {
		if a.Len%d != 0 {
			continue
		}
		// A lopsided matrix has one panel that is far out of cache.
		cost := 2 * math.Log2(float64(root)/float64(d))
		cost += p.length(d).joinCost*p.waste(a.Len/d) + p.length(a.Len/d).joinCost*p.waste(d)
		splits = append(splits, split{a.Len / d, cost}, split{d, cost})
	}
	if splits == nil {
		return route{cost: math.Inf(1)}
	}
	slices.SortStableFunc(splits, func(a, b split) int { return cmp.Compare(a.cost, b.cost) })
	s := decide(p, "split", a, splits...)
	n1, n2 := s.n1, a.Len/s.n1

	pitch := p.spreadPitch(n1)
	first := p.columnPass(axis{Len: n1, Src: n2 * a.Src, Dst: 1}, axis{Len: n2, Src: a.Src, Dst: pitch}, from, recipe.BufferB)
	first.Lanes, first.Blocks, first.BlockTile = axis{Len: n2, Src: a.Src, Dst: pitch}, single, 1
	first.LaneTile = min(max(first.LaneTile, kernel.LineBytes/p.elemBytes), n2)
	first.Twiddled, first.Out = true, recipe.Transposed
	second := p.columnPass(axis{Len: n2, Src: pitch, Dst: n1 * a.Dst}, axis{Len: n1, Src: 1, Dst: a.Dst}, recipe.BufferB, to)
	cost := s.cost + p.kernelCost(kernel.TwiddleTranspose, 1)/float64(p.lanes) + p.stridedCost(a)
	return route{[]recipe.Pass{first, second}, [3]int{0, pitch * n2}, cost}
}

func (p *planner) columnPass(a, lanes axis, from, to recipe.Buffer) recipe.Pass {
	pass := p.choosePass(a, []axis{lanes})
	pass.From, pass.To = from, to
	return p.tile(pass, []axis{lanes})
}

// stridedCost is that of copying a line with gaps in and out, an element at a time.
func (p *planner) stridedCost(a axis) float64 {
	if a.Src == 1 && a.Dst == 1 {
		return 0
	}
	return 2 * p.scalarCost()
}

// bluestein makes the line a convolution of a smooth length, in BufferA.
func (p *planner) bluestein(a axis, from, to recipe.Buffer) route {
	const grain = 64 // leaves both sides of the four-step matrix whole vectors
	lengths := smoothLengths(ceilDiv(2*a.Len-1, grain))
	m := grain * slices.MinFunc(lengths, func(x, y int) int {
		return cmp.Compare(float64(x)*p.length(grain*x).joinCost, float64(y)*p.length(grain*y).joinCost)
	})
	padded := axis{Len: m, Src: 1, Dst: 1}
	var forward route
	if turns := p.turns(padded); turns != nil && p.turnFits(m) {
		best := slices.MinFunc(turns, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
		pass := p.tile(p.pass(padded, best), nil)
		pass.From, pass.To = recipe.BufferA, recipe.BufferA
		forward = route{passes: []recipe.Pass{pass}, cost: best.cost}
	} else {
		forward = p.fourStep(padded, recipe.BufferA, recipe.BufferA)
	}
	back := slices.Clone(forward.passes)
	for i := range back {
		back[i].Opposite = true
	}
	product := func(method recipe.Method, line axis, length int, from, to recipe.Buffer) []recipe.Pass {
		return []recipe.Pass{untiled(recipe.Pass{Method: method, Axis: line, Padded: length, From: from, To: to})}
	}
	passes := slices.Concat(
		product(recipe.Chirp, axis{Len: a.Len, Src: a.Src, Dst: 1}, m, from, recipe.BufferA),
		forward.passes,
		product(recipe.Spectrum, padded, a.Len, recipe.BufferA, recipe.BufferA),
		back,
		product(recipe.Chirp, axis{Len: a.Len, Src: 1, Dst: a.Dst}, a.Len, recipe.BufferA, to),
	)
	weigh := p.kernelCost(kernel.MultiplyLanes, 1)
	cost := (2*forward.cost+weigh)*float64(m)/float64(a.Len) + 2*weigh + p.stridedCost(a)
	return route{passes, [3]int{m, forward.staging[1]}, cost}
}
