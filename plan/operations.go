package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// solve gives the recipe for any operation.
func (p *planner) solve(problem Problem) *recipe.Recipe {
	r := &recipe.Recipe{Kernels: p.kernels, L1: p.l1, Gain: 1, Repeated: problem.Repeat.Src != 0}
	todo, rest := sorted(problem.Transform), sorted(problem.Batch)
	p.volume = recipe.Volume(todo) * recipe.Volume(rest)
	var repeat []axis
	if r.Repeated {
		repeat = []axis{{Len: 1, Src: problem.Repeat.Src, Dst: problem.Repeat.Dst}}
	}
	r.Directed = problem.Operation == Complex || problem.Operation == Centered
	switch {
	case r.Directed && len(todo) == 0:
		r.Phases = scaled(p.transforms([]axis{single}, rest, repeat, recipe.Source)...)
	case problem.Operation == Complex:
		r.Phases = scaled(p.transforms(todo, rest, repeat, recipe.Source)...)
	default:
		c := p.newComposer(r, problem, repeat)
		switch problem.Operation {
		case Centered:
			c.centered()
		case RealForward:
			c.realForward()
		case RealInverse:
			c.realInverse(problem.InPlace)
		default:
			c.filter()
		}
	}
	for i := range r.Phases {
		if len(r.Phases[i].Items) == 0 {
			r.Phases[i].Items = []axis{single}
		}
	}
	return r
}

// A dimension is an axis of the complex data, with its stride in every buffer that holds a chunk.
type dimension struct {
	length   int
	strides  [recipe.SpareB + 1]int
	response int
}

func newDimension(a axis) dimension {
	d := dimension{length: a.Len, response: a.Response}
	d.strides[recipe.Source], d.strides[recipe.Destination] = a.Src, a.Dst
	return d
}

// A leg is the buffers that some phases read and write.
type leg struct {
	from, to recipe.Buffer
	weighs   bool // the phases read the response
}

func (l leg) axis(d dimension) axis {
	a := axis{Len: d.length, Src: d.strides[l.from], Dst: d.strides[l.to]}
	if l.weighs {
		a.Response = d.response
	}
	return a
}

func (l leg) axes(lists ...[]dimension) []axis {
	var axes []axis
	for _, d := range slices.Concat(lists...) {
		axes = append(axes, l.axis(d))
	}
	return axes
}

// A composer writes the recipe of an operation that has several parts.
type composer struct {
	*planner
	recipe *recipe.Recipe

	// The dimensions of a chunk. Each list may be empty, and two hold at most one.
	transform []dimension // innermost first, without the halved one
	halved    []dimension
	inner     []dimension // the part of the batch that lies between those
	repeat    []dimension

	realLength int // of the halved dimension
	spare      int // the elements of a chunk's spectrum
}

const (
	// chunkBytes is enough small items to pay for starting their phases, and stays in the second-level cache.
	chunkBytes = 64 << 10
	// maxInnerBytes bounds a spectrum in scratch that holds channels or other interleaved items.
	maxInnerBytes = 64 << 20
)

func (p *planner) newComposer(r *recipe.Recipe, problem Problem, repeat []axis) *composer {
	op, transform := problem.Operation, problem.Transform
	c := &composer{planner: p, recipe: r}
	chunks := &recipe.Chunks{Bank: single, Real: recipe.Sides{Src: op == RealForward || op == RealFilter, Dst: op == RealInverse || op == RealFilter}}
	if problem.Bank.Len > 1 {
		chunks.Bank = axis(problem.Bank)
	}
	volume, outermost := 1, 0
	if last := len(transform) - 1; chunks.Real != (recipe.Sides{}) {
		a := axis(transform[last])
		c.realLength, a.Len, p.volume = a.Len, a.Len/2+1, p.volume/2
		c.halved, transform, volume, outermost = []dimension{newDimension(a)}, transform[:last], a.Len, abs(a.Dst)
	}
	for _, a := range sorted(transform) {
		c.transform, volume, outermost = append(c.transform, newDimension(a)), volume*a.Len, max(outermost, abs(a.Dst))
	}

	// One phase gains nothing from finishing a chunk early, so it takes the whole batch.
	onePhase := op < Filter && len(c.transform)+len(c.halved) == 1
	needsSpare := op == RealFilter || chunks.Bank.Len > 1 || op == RealInverse && !problem.InPlace
	batch := merged(sorted(problem.Batch))
	for len(batch) > 0 && (onePhase || abs(batch[0].Dst) < outermost && (!needsSpare || batch[0].Len <= max(maxInnerBytes/p.elemBytes/volume, 4/recipe.Volume(leg{}.axes(c.inner))))) {
		c.inner, volume, batch = append(c.inner, newDimension(batch[0])), volume*batch[0].Len, batch[1:]
	}
	chunks.Items = slices.Concat(batch, repeat)
	if len(chunks.Items) == 0 {
		chunks.Items = []axis{single}
	}
	along := chunks.Items[0]
	if !onePhase {
		r.Chunks, chunks.Size = chunks, max(1, chunkBytes/p.elemBytes/volume)
		if chunks.Size >= p.lanes || len(c.transform)+len(c.halved) == 1 && len(batch) > 0 && volume <= p.l2/p.vectorBytes {
			chunks.Size = max(chunks.Size/p.lanes, 1) * p.lanes
		}
		if len(batch) > 0 || !r.Repeated {
			chunks.Size = min(chunks.Size, along.Len)
			p.chunk = chunks.Size
		}
	}
	if onePhase && r.Repeated || chunks.Size > 1 {
		c.repeat = []dimension{newDimension(every(along, 1, 1))}
	}
	c.layOutSpectrum(chunks.Size)
	return c
}

// layOutSpectrum gives the dimensions their strides in scratch, in the order of the destination's.
func (c *composer) layOutSpectrum(items int) {
	var all []*dimension
	for _, list := range [][]dimension{c.halved, c.transform, c.inner} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *dimension) int {
		return abs(a.strides[recipe.Destination]) - abs(b.strides[recipe.Destination])
	})
	stride := 1
	for i, d := range all {
		d.strides[recipe.SpareA], d.strides[recipe.SpareB] = stride, stride
		if stride *= d.length; i == 0 && stride*c.elemBytes >= panelRowBytes {
			stride = c.spreadPitch(stride)
		}
	}
	for i := range c.repeat {
		c.repeat[i].strides[recipe.SpareA], c.repeat[i].strides[recipe.SpareB] = stride, stride
	}
	c.spare = stride * items
}

// add appends phases that were planned from Source to Destination, to run on a leg.
func (c *composer) add(l leg, phases ...recipe.Phase) {
	for _, phase := range phases {
		phase.Reads, phase.Writes = l.from, l.to
		c.recipe.Phases = append(c.recipe.Phases, phase)
	}
	if l.to >= recipe.SpareA {
		c.recipe.Chunks.Spare[l.to-recipe.SpareA] = c.spare
	}
}

// without lists the dimensions of a chunk other than the transformed ones from first up to end.
func (c *composer) without(first, end int) []dimension {
	return slices.Concat(c.halved, c.inner, c.transform[:first], c.transform[end:])
}

// transformsOn plans the complex transform over the dimensions from first up to end.
func (c *composer) transformsOn(l leg, first, end int) []recipe.Phase {
	return c.transforms(sorted(l.axes(c.transform[first:end])), sorted(l.axes(c.without(first, end))), l.axes(c.repeat), recipe.Source)
}
