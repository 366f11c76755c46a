package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A dimension is an axis of the spectrum, with its stride in every buffer that holds a chunk.
type dimension struct {
	length   int
	strides  [recipe.SpareB + 1]int
	response int
}

func dimensions(axes ...axis) []dimension {
	all := make([]dimension, len(axes))
	for i, a := range axes {
		all[i] = dimension{length: a.Len, response: a.Response}
		all[i].strides[recipe.Source], all[i].strides[recipe.Destination] = a.Src, a.Dst
	}
	return all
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
	// A spectrum in scratch holds interleaved items together if they are few, like colours, or small.
	fewInterleaved, maxInterleavedBytes = 4, 64 << 20
)

func (p *planner) newComposer(r *recipe.Recipe, problem Problem, repeat []axis) *composer {
	op, transform := problem.Operation, problem.Transform
	c := &composer{planner: p, recipe: r}
	real := recipe.Sides{Src: op == RealForward || op == RealFilter, Dst: op == RealInverse || op == RealFilter}
	if last := len(transform) - 1; real.Src || real.Dst {
		c.halved, transform = dimensions(axis(transform[last])), transform[:last]
		c.realLength, c.halved[0].length = c.halved[0].length, c.halved[0].length/2+1
		p.volume /= 2
	}
	c.transform = dimensions(sorted(transform)...)
	batch := merged(sorted(problem.Batch))
	if c.isLine() && op != Filter && op != RealFilter {
		// One phase gains nothing from finishing a chunk early, so it takes the whole batch.
		c.inner, c.repeat = dimensions(batch...), dimensions(repeat...)
		return c
	}

	r.Chunks = &recipe.Chunks{Real: real, Bank: single}
	if problem.Bank.Len > 1 {
		r.Chunks.Bank = axis(problem.Bank)
	}
	needsSpare := op == RealFilter || problem.Bank.Len > 1 || op == RealInverse && !problem.InPlace
	c.cutChunks(c.takeInterleaved(batch, needsSpare), repeat)
	c.layOutSpectrum(r.Chunks.Size)
	return c
}

func (c *composer) isLine() bool { return len(c.transform)+len(c.halved) == 1 }

func volumeOf(lists ...[]dimension) int { return recipe.Volume(leg{}.axes(lists...)) }

// takeInterleaved keeps the batch axes that lie between an item's elements inside it, and returns the others.
func (c *composer) takeInterleaved(batch []axis, needsSpare bool) []axis {
	outermost := 0
	for _, d := range slices.Concat(c.halved, c.transform) {
		outermost = max(outermost, abs(d.strides[recipe.Destination]))
	}
	most := max(fewInterleaved, maxInterleavedBytes/c.elemBytes/volumeOf(c.halved, c.transform))
	for len(batch) > 0 && abs(batch[0].Dst) < outermost && (!needsSpare || volumeOf(c.inner)*batch[0].Len <= most) {
		c.inner, batch = append(c.inner, dimensions(batch[0])...), batch[1:]
	}
	return batch
}

// cutChunks takes small items several at a time, and lone lines in whole vectors.
func (c *composer) cutChunks(batch, repeat []axis) {
	chunks, volume := c.recipe.Chunks, volumeOf(c.halved, c.transform, c.inner)
	if chunks.Items = slices.Concat(batch, repeat); len(chunks.Items) == 0 {
		chunks.Items = []axis{single}
	}
	along := chunks.Items[0]
	chunks.Size = max(1, chunkBytes/c.elemBytes/volume)
	if chunks.Size >= c.lanes || c.isLine() && len(batch) > 0 && volume <= c.l2/c.vectorBytes {
		chunks.Size = max(chunks.Size/c.lanes, 1) * c.lanes
	}
	if len(batch) > 0 || len(repeat) == 0 {
		chunks.Size = min(chunks.Size, along.Len)
		c.chunk = chunks.Size
	}
	if chunks.Size > 1 {
		c.repeat = dimensions(every(along, 1, 1))
	}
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
