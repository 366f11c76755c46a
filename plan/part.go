package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// A part is where the planner is in a problem: within some loops, which have cut out a chunk of its arrays.
type part struct {
	*solver.Solver
	problem *Problem

	order      []int                // of the dimensions, innermost first
	inputs     map[int]solver.Array // the operands and kept values, by the numbers that formulas read them by
	chunk      int                  // the dimension of the innermost loop, along which the last chunk may be shorter
	usualChunk int                  // the length of the others, or 0. The last one's scratch has their strides, so that it takes their methods
	open       int                  // the dimension whose length each call gives, until it has its loop
	scope      string               // starts the names of that loop's decisions
}

// none stands in for a dimension.
const none = -1

// innermostFirst orders the dimensions. A lone transform lays out its scratch as the destination is. Other steps
// go by the source. The dimensions that this array lacks go outermost, unless the other one's rows lie along them.
func (p part) innermostFirst(all steps, from, to array) []int {
	source := from.Shape
	if p.isOneTransform(all, from.Shape) {
		from, to = to, from
	}
	distance := func(d int) int {
		switch {
		case d == p.open:
			return math.MaxInt
		case from.Strides[d] != 0:
			return abs(from.Strides[d])
		case to.Strides[d] == p.SizeOf(to.Format):
			return 0
		}
		return math.MaxInt - 1
	}
	order := make([]int, len(from.Lens))
	for d := range order {
		order[d] = d
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), b-a) })
	return nestFrames(order, all, source)
}

// isOneTransform reports whether some steps are a lone transform, or the three that make a filter.
func (p part) isOneTransform(s steps, from shape) bool {
	if len(s) == filterSteps {
		_, fuses := p.asFilter(s, from)
		return fuses
	}
	_, isLone := lone[transformer](s)
	return isLone
}

// bytes is a float, so that no shape overflows it.
func (p part) bytes(s shape) float64 {
	bytes := float64(p.SizeOf(s.Format))
	for _, n := range s.Lens {
		bytes *= float64(n)
	}
	return bytes
}

// peakBytes is the size of the largest array on the way through some steps.
func (p part) peakBytes(s steps, from shape) (bytes float64) {
	for _, each := range s.shapes(from) {
		bytes = max(bytes, p.bytes(each))
	}
	return bytes
}

// bulk is the size that the caches have to hold. For a lone transform, that of its reals counts.
func (p part) bulk(s steps, from shape) float64 {
	if t, isLone := lone[Transform](s); isLone && t.isBare() {
		return min(p.bytes(from), p.bytes(t.result(from)))
	}
	return p.peakBytes(s, from)
}

// items counts the parts of an array that go through some steps independently.
func (s steps) items(from shape) int {
	count := 1
	for d, n := range from.Lens {
		if !s.spans(d) {
			count *= n
		}
	}
	return count
}

// itemBytes is the most that one of those takes.
func (p part) itemBytes(s steps, from shape) float64 {
	return p.peakBytes(s, from) / float64(s.items(from))
}

func (p part) layOut(s shape) (strides []int, bytes float64) {
	room := func(d int) int {
		if d == p.chunk {
			return max(s.Lens[d], p.usualChunk)
		}
		return s.Lens[d]
	}
	return solver.LayOut(p.order, room, p.SizeOf(s.Format))
}

// inScratch takes an array for the sequence in hand.
func (p part) inScratch(s shape) array {
	strides, bytes := p.layOut(s)
	return array{solver.Array{Place: p.Scratch(bytes), Shape: s, Strides: strides}, true}
}

// follow has loops move the inputs that some steps read, until done is called.
func (p part) follow(s steps) (done func()) { return p.Follow(p.inputsOf(s)...) }

// inputsOf leaves out the values that the steps themselves keep.
func (p part) inputsOf(s steps) (arrays []solver.Array) {
	for _, number := range s.reads() {
		if a, exists := p.inputs[number]; exists {
			arrays = append(arrays, a)
		}
	}
	return arrays
}

// axes pairs two arrays by dimension, with the lengths of the first.
func (p part) axes(from, to array) []strided.Axis {
	axes := make([]strided.Axis, len(from.Lens))
	for d, n := range from.Lens {
		axes[d] = p.Along(d, strided.Axis{Len: n, Src: from.Strides[d], Dst: to.Strides[d]})
	}
	return axes
}

// partsOf is the axis from a number's real part to its imaginary part, if it has one.
func (p part) partsOf(f Format) strided.Axis {
	if f != Complex {
		return strided.Single
	}
	size := p.SizeOf(Real)
	return strided.Axis{Len: 2, Src: size, Dst: size}
}

func ports(from, to array) solver.Ports { return solver.Ports{From: from.Place, To: to.Place} }

func (p part) copied(from, to array) node {
	defer p.Follow()()
	return p.Copy(ports(from, to), p.axes(from, to), p.SizeOf(from.Format))
}

func (p part) cleared(a array) node {
	defer p.Follow()()
	return p.Clear(a.Place, p.SizeOf(a.Format), strided.Merged(p.axes(a, a))...)
}

func abs(n int) int { return max(n, -n) }
