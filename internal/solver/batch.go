package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// The batch goes through a chain in chunks: one large item or a few small ones,
// which finish all of the steps while they are in cache.

const (
	// Items whose elements are interleaved stay together in scratch if they are few, like colours, or small.
	fewInterleaved, maxInterleavedBytes = 4, 64 << 20
	// shortLine is cheap even when it fills one lane alone.
	shortLine = 64
)

// batch plans the loop over chunks, and the chain within it.
func (p *Solver) batch(problem *Problem) node {
	if !slices.ContainsFunc(problem.Steps, func(s Step) bool { _, keepsReals := s.(Trigonometric); return !keepsReals }) {
		defer p.using(realElement(p.kernels))()
	}
	inBytes := func(axes ...axis) []axis {
		axes = slices.Clone(axes)
		for i := range axes {
			axes[i].Src *= problem.Source.ElementSize(problem.Double)
			axes[i].Dst *= problem.Result.ElementSize(problem.Double)
			axes[i].Operand *= p.elemBytes
		}
		return axes
	}
	item, batch, bank := inBytes(problem.Item...), strided.Merged(inBytes(problem.Batch...)), inBytes(problem.Bank)[0]
	volume := strided.Volume(item)
	if p.pairsReals(problem.Source) {
		volume = max(volume/2, 1)
	}
	p.problemBytes = volume * strided.Volume(batch) * p.elemBytes

	var open []axis
	if problem.Repeat.Src != 0 {
		open = append(open, inBytes(problem.Repeat)[0].Every(1, recipe.Open))
	}
	if root := p.batchInLanes(problem, item, slices.Concat(batch, open)); root != nil {
		return root
	}

	// One pass gains nothing from finishing a chunk early, so its tiles span the batch.
	isLine := len(strided.Sorted(item)) <= 1
	onePass := isLine && !slices.Contains(problem.Steps, Step(Multiply{}))
	inner := len(batch)
	if !onePass {
		inner = interleaved(problem, item, batch)
	}
	for ; ; inner-- {
		spareBytes, outer := 0.0, slices.Concat(batch[inner:], open)
		along, _ := strided.Take(outer, 0)
		usual := p.groupSize(volume*strided.Volume(batch[:inner]), isLine)
		if len(outer) > 0 {
			usual = Decide(p, "chunk", usual, 2*usual, max(usual/2, 1), max(usual/4, 1))
		}
		chunk := func(size int) []node {
			if size == usual && along.Len != 1 { // a smaller chunk is the last
				p.prefetchChunk(problem, slices.Concat(batch[:inner], item), along, size)
			}
			c := newChain(p, problem, callersPorts, item, batch[:inner], along.Every(1, size), bank)
			nodes := c.rest()
			spareBytes = max(spareBytes, c.spareBytes/float64(size))
			return nodes
		}
		chunks := Cut{axes: outer, sizes: p.anySizes(usual)}
		if along.Len != recipe.Open {
			chunks = CutInto(usual, outer)
		} else if onePass && volume > shortLine {
			// The arithmetic must not depend on the number of items, so it is settled for a few.
			p.Sequence(func() []node { return chunk(min(usual, 2)) })
		}
		root := p.Loop(callersPorts, chunks, chunk)
		if spareBytes <= maxInterleavedBytes || strided.Volume(batch[:inner]) <= fewInterleaved {
			return root
		}
		clear(p.settled)
	}
}

// pairsReals reports whether each two points of a format make one element.
func (p *Solver) pairsReals(f Format) bool {
	return f != Complex && p.element == complexElement(p.kernels)
}

var callersPorts = Ports{place{Buffer: recipe.Source}, place{Buffer: recipe.Destination}, place{Buffer: recipe.Operand}}

// interleaved counts the batch axes that lie between an item's elements, and so belong in its chunk.
func interleaved(problem *Problem, item, batch []axis) int {
	if problem.cutsItem() {
		return 0
	}
	sorted := strided.Sorted(item)
	count := 0
	for len(sorted) > 0 && count < len(batch) && abs(batch[count].Dst) < abs(sorted[len(sorted)-1].Dst) {
		count++
	}
	return count
}

// groupSize says how many items to take at once. Small ones go together, to share the cost of calls and to fill the lanes.
func (p *Solver) groupSize(itemVolume int, isLine bool) int {
	size := max(1, p.l1/4/p.elemBytes/itemVolume)
	if size >= p.lanes || itemVolume <= p.l2/p.vectorBytes && (isLine || itemVolume%p.lanes != 0) {
		size = max(size/p.lanes, 1) * p.lanes
	}
	return size
}

// anySizes lists size, and smaller ones that cover whatever it leaves.
func (p *Solver) anySizes(size int) []int {
	sizes := []int{size}
	for _, smaller := range []int{16 * p.lanes, 4 * p.lanes, p.lanes, 2, 1} {
		if smaller < sizes[len(sizes)-1] {
			sizes = append(sizes, smaller)
		}
	}
	return sizes
}
