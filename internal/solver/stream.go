package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Beyond the second-level cache, two stages that run in place along whole rows
// cost less than one trip through a panel. Streamed columns do all of their stages
// so. Decimating in time, they need their rows in digit-reversed order, where the
// pass over the rows puts them at no cost. Decimating in frequency, they leave
// them so, for that pass to undo.

const (
	// leastStreamedRow is the bytes of a row that the hardware can follow as a stream.
	leastStreamedRow = 2 << 10
	// maxStreams bounds a streamed radix, which reads and writes that many rows side by side.
	maxStreams = 16
	// stripBytes is the usual width in which several stages share one sweep: a page, to keep the streams going.
	stripBytes = 4 << 10
)

// StreamedStage is the leaf for one stage on a strip of Width columns. Its Line
// is the rows of a butterfly. In Around, Operand counts places in the transforms
// that it joins, as the cursor With does.
type StreamedStage struct {
	Sweep
	Direction
	DIF           bool
	Joined, Width int           // the length of those transforms, and the elements of a row
	Aside         *recipe.Place // has room for each row's last vector, if that overlaps and the stage may be in place
}

func (s StreamedStage) String() string {
	return fmt.Sprintf("streamed stage %d = %d·%d, %d wide%s%v", s.Joined*s.Line.Len, s.Joined, s.Line.Len, s.Width, note(s.DIF, "DIF"), s.Direction)
}

func (p *Solver) streamedLeaf(s StreamedStage) node {
	rows := s.Line.Len * strided.Volume(s.Around)
	return p.Sequence(func() []node {
		if s.Width%p.lanes != 0 && s.MayBeInPlace() {
			s.Aside = new(p.Scratch(float64(rows * p.vectorBytes)))
		}
		return []node{p.Leaf(s, s.From, s.To, rows*s.Width, p.stageCost(s.Line.Len, s.Joined > 1), transformFlops(s.Line.Len))}
	})
}

// A stream is columns whose rows are width contiguous elements, and the radices of their stages.
type stream struct {
	column  axis
	width   int
	radices []int // nil if they are not to be streamed
	dif     bool
}

// stream decides on the columns whose rows have these axes.
func (p *Solver) stream(ps pass, column axis, row []axis) stream {
	s := stream{column: column, width: strided.Volume(row)}
	along := strided.Joined(row)
	isContiguous := len(along) == 1 && along[0].Src == p.elemBytes && along[0].Dst == p.elemBytes
	canSaveRows := s.width <= maxSavedBytes/2/p.elemBytes
	if !isContiguous || s.width < p.lanes || !canSaveRows {
		return s
	}
	losesSigns := func(f factoring) bool { return ps.Input && f.radices[len(f.radices)-1]%2 == 1 }
	s.radices = settle(p, ps.name("streamed radices"), func() []factoring {
		options := slices.DeleteFunc(p.streamedFactorings(column), losesSigns)
		return orNone(options, p.repaysStreaming(column.Len, s.width, splitsCacheLines(column)))
	}).radices
	return s
}

// splitsCacheLines reports whether some of a column's rows in the destination start within a cache line.
func splitsCacheLines(column axis) bool { return column.Dst%kernel.LineBytes != 0 }

// panelPlaneBytes is the size of a plane up to which so much stays in the second-level cache that panels cost less than streams.
func (p *Solver) panelPlaneBytes() int { return p.l2 * 3 / 2 }

// sweepBytes is what the stages of one sweep may work on, so that it stays in the second-level cache from the first to the last.
func (p *Solver) sweepBytes() int { return p.l2 / 4 }

func (p *Solver) repaysStreaming(rows, width int, splitsLines bool) bool {
	rowBytes := width * p.elemBytes
	planeBytes := p.panelPlaneBytes()
	if splitsLines { // every stage then pays for that, while a panel's rows spread over all the sets
		planeBytes *= 4
	}
	return rowBytes >= leastStreamedRow && rows > maxStreams && rows > planeBytes/rowBytes
}

// streamedFactorings lists the ways to split a column into streamed stages, cheapest first. Each has rising radices.
func (p *Solver) streamedFactorings(column axis) (found []factoring) {
	var extend func(f factoring, rest, leastRadix int)
	extend = func(f factoring, rest, leastRadix int) {
		if rest == 1 {
			found = append(found, f)
		}
		for radix := leastRadix; radix <= min(rest, maxStreams); radix++ {
			if rest%radix != 0 {
				continue
			}
			joined := column.Len / rest
			cost := p.stageCost(radix, joined > 1) + p.streamCost(radix, joined*column.Dst)
			longer := factoring{append(slices.Clone(f.radices), radix), f.cost + cost}
			extend(longer, rest/radix, radix)
		}
	}
	extend(factoring{}, column.Len, 2)
	return cheapestFirst(found)
}

// streamCost is that of a stage's loads and stores, when its rows are stride bytes apart and not in the nearest cache.
func (p *Solver) streamCost(rows, stride int) float64 {
	const fetchCost, evictCost = 4.0, 12.0
	if p.rowsInASet(rows, stride) > p.l1Ways { // a row's line is gone again before it is written
		return fetchCost + evictCost
	}
	return fetchCost
}

// streamedColumns plans every stage. Decimating in frequency, the first to run reads the source. Otherwise all work in place.
func (p *Solver) streamedColumns(ps pass, s stream) (nodes []node) {
	mostRows := p.sweepBytes() / min(leastStreamedRow, s.width*p.elemBytes)
	mostRows = Decide(p, ps.name("rows in a sweep"), mostRows, 2*mostRows, mostRows/2, 1)
	type stageRange struct{ first, end int }
	var sweeps []stageRange
	for i := range s.radices {
		last := len(sweeps) - 1
		fitsLastSweep := last >= 0 && Product(s.radices[sweeps[last].first:i+1]) <= mostRows
		if fitsLastSweep {
			sweeps[last].end++
		} else {
			sweeps = append(sweeps, stageRange{i, i + 1})
		}
	}
	if s.dif {
		slices.Reverse(sweeps)
	}
	for _, stages := range sweeps {
		nodes = append(nodes, p.streamedSweep(ps, s, stages.first, stages.end))
		ps.From, s.column.Src = ps.To, s.column.Dst
	}
	return nodes
}

// streamedSweep runs the stages from first to before end, a strip of their rows at a time.
func (p *Solver) streamedSweep(ps pass, s stream, first, end int) node {
	joined, span := Product(s.radices[:first]), Product(s.radices[:end])
	strip, rows := s.width, s.column.Every(joined, span/joined)
	hasSeveralStages := end > first+1
	if hasSeveralStages {
		strip = min(stripBytes, p.sweepBytes()/rows.Len) / p.elemBytes
		strip = p.tileWidth(Decide(p, ps.name("strip"), strip, strip/2, 2*strip, strip/4))
	}
	prefetches := hasSeveralStages && Decide(p, ps.name("prefetch strips"), either(p.comesFromMemory())...)
	return p.Sequence(func() []node {
		places, groups := s.column.Every(1, joined), s.column.Every(span, s.column.Len/span)
		places.Operand = 1
		ps.With = p.Cursor()
		whole := tile{lanes: axis{Len: s.width, Src: p.elemBytes, Dst: p.elemBytes}, overlaps: true}
		strips := p.strips(whole, strip, []axis{places, groups})
		return []node{p.Loop(ps.Ports, strips, func(width int) (nodes []node) {
			if prefetches {
				next := width * p.elemBytes
				if width == s.width { // the strip is whole rows, so the next is a step along the loop's other axes
					next = strided.Joined([]axis{places, groups, {Len: 2}})[0].Src
				}
				p.PrefetchRuns(ps.From.Plus(next), width*p.elemBytes, rows.Len, rows.Src)
			}
			for _, leaf := range s.stages(ps, first, end) {
				leaf.Width = width
				nodes = append(nodes, p.streamedLeaf(leaf))
			}
			return nodes
		})}
	})
}

// stages gives the leaves of a sweep in the order that they run, on the rows that they combine.
func (s stream) stages(ps pass, first, end int) (leaves []StreamedStage) {
	before, span, column := Product(s.radices[:first]), Product(s.radices[:end]), s.column
	for i := first; i < end; i++ {
		stage := i
		if s.dif {
			stage = first + end - 1 - i
		}
		joined, radix := Product(s.radices[:stage]), s.radices[stage]
		places, groups := column.Every(before, joined/before), column.Every(joined*radix, span/joined/radix)
		places.Operand = before
		isInnermost := stage == 0
		isOutermost := stage == len(s.radices)-1
		leaves = append(leaves, StreamedStage{
			Sweep:     Sweep{ps.Ports, column.Every(joined, radix), []axis{places, groups}},
			Direction: Direction{Inverse: ps.Inverse, Scaled: ps.Scaled && isInnermost, Signs: Signs{Input: ps.Input && isOutermost}},
			DIF:       s.dif,
			Joined:    joined,
		})
		ps.From, column.Src = ps.To, column.Dst
	}
	return leaves
}
