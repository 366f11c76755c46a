package solver

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

type (
	axis  = strided.Axis
	node  = recipe.Node
	place = recipe.Place
)

// Ports are the places that an axis's three strides apply to.
type Ports struct{ From, To, With recipe.Place }

// MayBeInPlace reports whether From and To can be the same memory, as the caller's two buffers can.
func (at Ports) MayBeInPlace() bool {
	return at.From.Buffer == at.To.Buffer || max(at.From.Buffer, at.To.Buffer) < recipe.FirstScratch
}

// Direction is how a transform relates to the call.
type Direction struct {
	Inverse bool // it runs against the call's direction
	Scaled  bool // it applies the call's scale
	Padded  bool // the second half of its input is zeros, and is not in memory
	Signs
	Origin int // the place of element 0 on both sides, which only Rader's algorithm on a whole line can move
}

// Signs says on which sides of a transform every other element is negated.
type Signs struct{ Input, Output bool }

func (d Direction) String() string {
	return note(d.Inverse, "inverse") + note(d.Scaled, "scaled") + note(d.Padded, "padded") +
		note(d.Signs != Signs{}, "alternating signs") + note(d.Origin != 0, "rotated")
}

func note(applies bool, text string) string {
	if applies {
		return ", " + text
	}
	return ""
}

// A pass is a request to transform every line along one axis.
type pass struct {
	Ports
	Direction
	step  string // with index, it names the pass's decisions
	index int

	// Only the methods that [Solver.Carry] calls are given riders. For a packed line, each element has an axis of reals within.
	riders riders
	within []axis
}

func (ps pass) name(topic string) string {
	return ps.step + " axis " + strconv.Itoa(ps.index) + " " + topic
}

// after gives the pass that comes count axes later, and works in place on this one's result.
func (ps pass) after(count int) pass {
	if count > 0 {
		ps.From = ps.To
		ps.Scaled = false
		ps.index += count
	}
	return ps
}

// part gives a pass that does some of this one's work, between other places.
func (ps pass) part(name string, from, to place) pass {
	ps.From, ps.To = from, to
	ps.step += " " + name
	return ps
}

// inPlace gives axes as a pass sees them once the data is in the destination.
func inPlace(lists ...[]axis) []axis {
	axes := slices.Concat(lists...)
	for i := range axes {
		axes[i].Src = axes[i].Dst
	}
	return axes
}

// A worker has to repay its waking with some ten microseconds of instructions,
// and with more where the data changes cores from one loop to the next.
const loopShare, sequenceShare = 100e3, 350e3

func workersFor(instructions, share float64) int {
	return int(max(1, min(instructions/share, recipe.MaxWorkers)))
}

// Leaf takes the instructions for each vector of elements, and the nominal flops for each element.
func (p *Solver) Leaf(algorithm fmt.Stringer, from, to place, elements int, cost, flops float64) node {
	n := float64(elements)
	return &recipe.Leaf{
		Cost:      recipe.Cost{Instructions: cost * n / float64(p.lanes), Workers: 1},
		Algorithm: algorithm, From: from.Buffer, To: to.Buffer, Flops: flops * n, Bytes: 2 * n * float64(p.elemBytes),
	}
}

// The nominal flops for each element of a transform, and of a product.
func transformFlops(n int) float64 { return 5 * math.Log2(float64(n)) }

const productFlops = 6

// Scratch takes a buffer for the sequence in hand. Its size is a float, which cannot wrap around.
func (p *Solver) Scratch(bytes float64) place {
	buffer := recipe.FirstScratch
	for p.allocation(buffer) != nil || p.usedWithin[buffer] {
		buffer++
	}
	p.live = append(p.live, recipe.Allocation{Buffer: buffer})
	return p.Enlarge(place{Buffer: buffer}, bytes)
}

// Enlarge gives scratch at least that size.
func (p *Solver) Enlarge(at place, bytes float64) place {
	const unattainable = 1 << 56
	a := p.allocation(at.Buffer)
	lines := int64(math.Ceil(min(bytes, unattainable) / kernel.LineBytes))
	a.Bytes = max(a.Bytes, lines*kernel.LineBytes)
	return at
}

func (p *Solver) allocation(b recipe.Buffer) *recipe.Allocation {
	if i := slices.IndexFunc(p.live, func(a recipe.Allocation) bool { return a.Buffer == b }); i >= 0 {
		return &p.live[i]
	}
	return nil
}

// Cursor takes a buffer of no bytes.
func (p *Solver) Cursor() place { return p.Scratch(0) }

// Alias takes a buffer for the sequence in hand that starts at a place, and that loops then move by itself.
func (p *Solver) Alias(of recipe.Place) recipe.Place {
	at := p.Cursor()
	p.allocation(at.Buffer).Alias = &of
	return at
}

// Table takes a buffer for the sequence in hand that starts at a table.
func (p *Solver) Table(t recipe.Table) recipe.Place {
	at := p.Cursor()
	p.allocation(at.Buffer).Table = t
	return at
}

// Depth counts the buffers that the sequences around the node in hand have taken.
func (p *Solver) Depth() int { return len(p.live) }

// Call runs what plan gives in a direction and with a scale of its own. A scale of 0 stands for the caller's.
// If plan gives nil, so does Call.
func (p *Solver) Call(inverse bool, scale float64, plan func() []recipe.Node) []recipe.Node {
	gain := p.recipe.Gain
	p.recipe.Gain = 1
	var nodes []node
	body := p.Sequence(func() []node {
		nodes = plan()
		return nodes
	})
	call := &recipe.Call{Cost: body.Needs(), Inverse: inverse, Scale: scale * p.recipe.Gain, Body: body}
	if scale != 0 || nodes == nil {
		p.recipe.Gain = gain
	}
	if nodes == nil {
		return nil
	}
	return []node{call}
}

// Sequence holds the nodes that plan gives, with the scratch that it takes.
func (p *Solver) Sequence(plan func() []node) node {
	// The sequence around this one gets its own state back afterwards.
	outer, used := len(p.live), p.usedWithin
	prefetch, wasPrefetched := p.prefetch, p.isPrefetched
	p.prefetch = nil
	clear(p.usedWithin[:])
	s := &recipe.Sequence{Nodes: plan()}
	s.Scratch = slices.Clone(p.live[outer:])
	s.Prefetch = p.prefetch
	p.live = p.live[:outer]
	p.prefetch, p.isPrefetched = prefetch, wasPrefetched
	for b := range used {
		p.usedWithin[b] = p.usedWithin[b] || used[b]
	}
	for _, a := range s.Scratch {
		p.usedWithin[a.Buffer] = true
		s.ScratchBytes += a.Bytes
	}
	addsNothing := len(s.Nodes) == 1 && len(s.Scratch) == 0 && s.Prefetch == nil
	if addsNothing {
		return s.Nodes[0]
	}
	addUpCosts(s)
	return s
}

// addUpCosts takes a sequence whose cost is so far only its own scratch.
func addUpCosts(s *recipe.Sequence) {
	ownBytes := s.ScratchBytes
	dearest := recipe.Cost{Workers: 1}
	for _, n := range s.Nodes {
		cost := n.Needs()
		s.Instructions += cost.Instructions
		s.ScratchBytes = max(s.ScratchBytes, ownBytes+cost.ScratchBytes)
		if cost.Instructions > dearest.Instructions {
			dearest = cost
		}
	}
	// Sharing only the cheaper nodes would just scatter the data for the dearest.
	s.Workers = dearest.Workers
	if len(s.Nodes) > 1 {
		s.Workers = min(s.Workers, workersFor(s.Instructions, sequenceShare))
	}
}

// A Cut is the axes of a loop, and the sizes of its bodies.
type Cut struct {
	axes  []axis
	sizes []int
	also  []recipe.Move // along the first axis, of buffers other than the loop's ports
	team  int           // the most workers that stay out of each other's way, or 0 for any
}

// CutInto takes size neighbours at a time along the first axis, and last what that leaves.
func CutInto(size int, axes []axis) Cut {
	along, _ := strided.Take(axes, 0)
	size = min(size, along.Len)
	if along.Len%size != 0 {
		return Cut{axes: axes, sizes: []int{size, along.Len % size}}
	}
	return Cut{axes: axes, sizes: []int{size}}
}

// CutOpen is [CutInto] for a first axis of any length. Smaller sizes cover whatever that one leaves.
func (p *Solver) CutOpen(size int, axes []strided.Axis) Cut {
	sizes := []int{size}
	for _, smaller := range []int{16 * p.lanes, 4 * p.lanes, p.lanes, 2, 1} {
		if smaller < sizes[len(sizes)-1] {
			sizes = append(sizes, smaller)
		}
	}
	return Cut{axes: axes, sizes: sizes}
}

// InOrder keeps a loop's rounds on one worker.
func (c Cut) InOrder() Cut {
	c.team = 1
	return c
}

// Loop runs the sequence that body gives for each size.
func (p *Solver) Loop(at Ports, c Cut, body func(size int) []node) node {
	l := new(recipe.Loop)
	for _, size := range c.sizes {
		planned := p.Sequence(func() []node { return body(size) })
		l.Bodies = append(l.Bodies, recipe.Body{Size: size, Node: planned})
		l.ScratchBytes = max(l.ScratchBytes, planned.Needs().ScratchBytes)
	}
	rounds := 1 / float64(c.sizes[0])
	for _, a := range c.axes {
		l.Axes = append(l.Axes, recipe.Axis{Len: a.Len, Moves: p.moves(at, a)})
		rounds *= float64(max(a.Len, 1))
	}
	hasOneRound := len(c.axes) == 0 || strided.Volume(c.axes) == c.sizes[0] && c.axes[0].Len == c.sizes[0]
	if hasOneRound {
		return l.Bodies[0].Node
	}
	l.Axes[0].Moves = append(l.Axes[0].Moves, c.also...)
	usual := l.Bodies[0].Node.Needs()
	l.Instructions = rounds * usual.Instructions
	l.Grain = int(math.Ceil(loopShare / max(usual.Instructions, 1)))
	l.Team = recipe.MaxWorkers
	if c.team > 0 {
		l.Team = min(c.team, l.Team)
	}
	l.Workers = max(usual.Workers, min(l.Team, workersFor(math.Ceil(rounds), float64(l.Grain))))
	return l
}
