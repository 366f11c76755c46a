package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// An item is the elements along the dimensions that some steps span, and the other dimensions are their batch.
// The batch goes through the steps in chunks: one large item or a few small ones, which finish them all while in cache.

// A batch is some steps between two arrays, with the axes that repeat their item.
type batch struct {
	part
	steps    steps
	from, to array

	axes       []strided.Axis // innermost first
	dimensions []int          // of each of those. The arrays have an axis's whole length there, though it may join several
	overlaps   bool           // the items add to the same elements
}

// batchOf needs the steps' inputs to be followed.
func (p part) batchOf(s steps, from, to array) batch {
	b := batch{part: p, steps: s, from: from, to: to}
	all := p.axes(from, to)
	for _, d := range p.order {
		if d == p.open {
			b.add(d, all[d].Every(1, recipe.Open))
		} else if all[d].Len > 1 && !s.spans(d) {
			b.add(d, all[d])
		}
	}
	return b
}

// add joins an axis to the one before, if it can.
func (b *batch) add(d int, a strided.Axis) {
	last := len(b.axes) - 1
	if last >= 0 && a.Len != recipe.Open {
		if joined := strided.Joined([]strided.Axis{b.axes[last], a}); len(joined) == 1 {
			b.axes[last] = joined[0]
			b.setLength(b.dimensions[last], joined[0].Len)
			b.setLength(d, 1)
			return
		}
	}
	b.axes = append(b.axes, a)
	b.dimensions = append(b.dimensions, d)
}

func (b *batch) setLength(d, n int) {
	b.from.Shape = b.from.With(d, n)
	b.to.Shape = b.to.With(d, n)
}

// narrowed has all of the inner axes, size places along the next, and one along the others.
func (b batch) narrowed(inner, size int) batch {
	b.chunk, b.open, b.usualChunk = none, none, 0
	for i, d := range b.dimensions[inner:] {
		if i == 0 {
			b.chunk = d
			b.setLength(d, size)
		} else {
			b.setLength(d, 1)
		}
	}
	return b
}

// interleaved counts the axes that lie between an item's elements, and so belong in its chunk.
func (b batch) interleaved() int {
	outermost := b.outermostSpanned(b.steps, b.from.Shape)
	count := 0
	for count < len(b.axes) && slices.Index(b.order, b.dimensions[count]) < slices.Index(b.order, outermost) {
		count++
	}
	return count
}

// closed counts the axes whose length is known.
func (b batch) closed() int {
	if b.open != none {
		return len(b.axes) - 1
	}
	return len(b.axes)
}

// inChunks plans the loop over a batch, and the steps within it.
func (p part) inChunks(s steps, from, to array) node {
	// A step that only changes the view of the source need not keep its dimension whole.
	if view, isView := s[:1].view(from); isView && len(s) > 1 {
		return p.inChunks(s[1:], view, to)
	}
	defer p.follow(s)()
	b := p.batchOf(s, from, to)
	if t, isLone := lone[Transform](s); isLone && t.isBare() {
		if !b.gathersSource(t) {
			return b.ofTransform(t)
		}
		s = steps{Copy{}, t}
		b.steps = s
	}
	defer p.Within(p.scope)()
	if t, isLone := lone[tiler](s); isLone {
		return t.planBatch(b)
	}
	if b.isCrossedSweep() {
		return b.inGroups(b.closed(), false) // the solver cuts it into pieces that suit both arrays
	}
	inner := b.interleaved()
	for inner < b.closed() && b.peakBytes(s, b.narrowed(inner+1, 1).from.Shape) <= b.idealBytes() {
		inner++
	}
	// A sum takes its terms in order. Workers can still share the loop within each term.
	summed := slices.IndexFunc(b.axes[inner:], func(a strided.Axis) bool { return a.Dst == 0 })
	if summed > 0 {
		return b.loop(inner+summed, 1, func(term batch) []node { return []node{term.inChunks(s, term.from, term.to)} })
	}
	return b.cut(inner, b.leastItems(), b.leastItemsWithChannels(inner))
}

// gathersSource reports whether a lone transform should copy each chunk to scratch first. Rows
// that are reversed or have gaps then take the methods for rows, and tiny items those for dense batches.
func (b batch) gathersSource(t Transform) bool {
	const tinyItem, shortRun = 64, 512 // bytes. A longer run of tiny items repays its own kernel calls
	if b.from.isOwn || b.open != none || t.middle != nil || t.padded || !b.writesRows(t) {
		return false
	}
	run, others := strided.Take(strided.Merged(b.part.axes(b.from, b.from)), 0)
	itemBytes := b.itemBytes(b.steps, b.from.Shape)
	hasRows := run.Src == b.SizeOf(b.from.Format)
	switch {
	case run.Src == 0: // it is broadcast, and a copy would write all that it repeats
		return false
	case hasRows:
		together, _ := strided.Take(b.axes, 0) // the most items that can follow on in both arrays
		isBroken := len(others) > 0 && run.Len*run.Src <= shortRun
		isShuffled := t.Kind != RealToReal && len(b.axes) > 1 && float64(together.Len)*itemBytes <= shortRun
		return itemBytes <= tinyItem && (isBroken || isShuffled)
	}
	return itemBytes <= float64(b.L2()/2) || isLine(b.steps, b.from.Shape)
}

// writesRows reports whether the destination is contiguous along one of a transform's dimensions.
func (b batch) writesRows(t Transform) bool {
	isRow := func(d int) bool { return b.to.Lens[d] > 1 && b.to.Strides[d] == b.SizeOf(b.to.Format) }
	return slices.ContainsFunc(t.Along, isRow)
}

// isCrossedSweep reports whether the batch only has a formula or a copy, between arrays whose rows lie along different dimensions.
func (b batch) isCrossedSweep() bool {
	isSweep := len(b.steps) == 1 && (is[Formula](b.steps[0]) || is[Copy](b.steps[0]))
	return isSweep && solver.Crosses(b.axes[:b.closed()])
}

// idealBytes is the size of a chunk for several steps. A smaller one would stay wholly in the first-level cache, but loses that gain to its calls.
func (p part) idealBytes() float64 { return float64(p.L1()) }

// cut loops over the axes after the inner ones, in chunks of the ideal size. They have
// the wanted number of items if the second-level cache allows, and never fewer than the least.
func (b batch) cut(inner, wanted, least int) node {
	one := b.narrowed(inner, 1).from.Shape
	bytes, items := b.peakBytes(b.steps, one), b.steps.items(one)
	size := min(solver.CeilDiv(wanted, items), int(float64(b.L2()/2)/bytes))
	size = max(size, int(b.idealBytes()/bytes), solver.CeilDiv(least, items))
	if grain := min(size/b.Lanes(), 2) * b.Lanes(); items == 1 && grain > 0 {
		size -= size % grain
	}
	size = b.chooseSize(inner, size)
	// Every chunk takes the route of the usual one, so that all round alike.
	isAlone := size == 1 || inner == len(b.axes)
	usual := 0
	return b.loop(inner, size, func(c batch) []node {
		if isAlone {
			return c.inRuns(c.steps, c.from, c.to)
		}
		usual = max(usual, c.from.Lens[c.chunk]) // the usual one is planned first
		c.usualChunk = usual
		return c.oneByOne(c.steps, c.from, c.to)
	})
}

// leastItems is how many a chunk needs to fill the lanes of its transforms.
func (b batch) leastItems() int {
	least, shapes := 1, b.steps.shapes(b.from.Shape)
	for i, step := range b.steps {
		t, isTransform := step.(Transform)
		if isTransform && len(t.Along) == 1 {
			linesInItem := steps{t}.items(shapes[i]) / b.steps.items(shapes[0])
			least = max(least, solver.CeilDiv(b.LeastLines(t.Kind, t.longestLine(shapes[i])), linesInItem))
		}
	}
	return least
}

// leastItemsWithChannels is how many items a chunk must have. That is 1, unless it transforms real lines of a few interleaved
// channels. Their lanes lie along the batch, so they need a vector's worth of it, even if that somewhat outgrows the second-level cache.
func (b batch) leastItemsWithChannels(inner int) int {
	one := b.narrowed(inner, 1).from.Shape
	channels := b.steps.items(one)
	reals := b.LeastLines(RealToReal, 1) // as many as a vector holds
	isOfRealLines := func(step Step) bool {
		t, isTransform := step.(Transform)
		hasReals := t.Kind.Source() == Real || t.Kind.Result() == Real
		return isTransform && hasReals && len(t.Along) == 1
	}
	hasChannels := b.interleaved() > 0 && channels < reals && slices.ContainsFunc(b.steps, isOfRealLines)
	if !hasChannels || b.peakBytes(b.steps, one)*float64(reals) > float64(2*b.L2()) {
		return 1
	}
	return channels * reals
}

// ofTransform plans the batch of a lone transform, which has methods of its own for small items and for lines.
func (b batch) ofTransform(t Transform) node {
	const (
		// Items whose elements are interleaved stay together if they are few, like colours, or need little scratch.
		fewInterleaved, maxInterleavedBytes = 4, 64 << 20
	)
	defer b.Within(t.scope)()
	if t.Kind == RealToReal {
		defer b.InReals()()
	}
	if inLanes := t.inLanes(b); inLanes != nil {
		return inLanes[0]
	}
	if t.isOnePass(b.from.Shape) {
		return b.inGroups(b.closed(), true) // it gains nothing from finishing a chunk early, so its tiles span the batch
	}
	for inner := b.interleaved(); ; inner-- {
		root := b.inGroups(inner, false)
		if root.Needs().ScratchBytes <= maxInterleavedBytes || strided.Volume(b.axes[:inner]) <= fewInterleaved {
			return root
		}
		b.Unsettle()
	}
}

// inGroups loops over as many items as the solver wants for one transform.
func (b batch) inGroups(inner int, isOnePass bool) node {
	item := b.narrowed(0, 1).from.Shape
	volume := max(int(b.bulk(b.steps, item))/b.ElementBytes(), 1)
	size := b.chooseSize(inner, b.GroupSize(volume*strided.Volume(b.axes[:inner]), isLine(b.steps, item)))
	body := func(c batch) []node { return c.steps[0].plan(c.part, c.from, c.to) }
	if isOnePass && b.open != none && volume > solver.ShortLine {
		// The arithmetic must not depend on the number of items, so it is settled for a few.
		b.Sequence(func() []node { return body(b.narrowed(inner, min(size, 2))) })
	}
	return b.loop(inner, size, body)
}

// isLine reports whether an item has at most one dimension that is longer than 1.
func isLine(s steps, from shape) bool {
	count, to := 0, s.result(from)
	for d := range from.Lens {
		if s.spans(d) && max(from.Lens[d], to.Lens[d]) > 1 {
			count++
		}
	}
	return count <= 1
}

// chooseSize lets measuring try other sizes than the usual one.
func (b batch) chooseSize(inner, usual int) int {
	if inner == len(b.axes) {
		return usual
	}
	return solver.Decide(b.Solver, "chunk", usual, 2*usual, max(usual/2, 1), max(usual/4, 1))
}

// loop goes over the axes after the inner ones, size places at a time along the first of them.
func (b batch) loop(inner, size int, body func(chunk batch) []node) node {
	outer := b.axes[inner:]
	along, _ := strided.Take(outer, 0)
	var cut solver.Cut
	if along.Len == recipe.Open {
		cut = b.CutOpen(size, outer)
	} else {
		cut = solver.CutInto(size, outer)
	}
	if b.overlaps || slices.ContainsFunc(outer, func(a strided.Axis) bool { return a.Dst == 0 }) {
		cut = cut.InOrder() // its rounds add to one sum
	}
	return b.Loop(ports(b.from, b.to), cut, func(count int) []node {
		c := b.narrowed(inner, count)
		if count == size && along.Len != 1 { // a smaller chunk is the last
			c.prefetchNext(along.Len)
		}
		return body(c)
	})
}

// prefetchNext asks for what the next chunk reads and writes, along an axis of that length.
func (b batch) prefetchNext(length int) {
	var others []solver.Array
	shapes := b.steps.shapes(b.from.Shape)
	for i, step := range b.steps {
		for _, input := range b.inputsOf(steps{step}) {
			input.Lens = shapes[i].Lens
			others = append(others, input)
		}
	}
	others = append(others, b.to.Array)
	if is[tiler](b.steps[0]) {
		others = nil // its tiles prefetch what they write
	}
	read := b.from.Array
	if read.Strides[b.chunk] == 0 && len(b.steps) > 1 && len(others) > 1 {
		read, others = others[0], others[1:] // the source is only repeated
	}
	b.PrefetchChunk(read, others, b.chunk, b.from.Lens[b.chunk], length)
}
