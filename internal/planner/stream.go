package planner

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
	// stripBytes is the width in which several stages share one sweep: a page, to keep the streams going.
	stripBytes = 4 << 10
	// maxSavedBytes bounds the rows that are saved so that workers can share a permutation.
	maxSavedBytes = 1 << 20
)

// StreamedStage is the leaf for one stage on a strip of Width columns. Its Line
// is the rows of a butterfly. In Around, Operand counts places in the transforms
// that it joins, as the cursor With does.
type StreamedStage struct {
	Sweep
	Direction
	DIF           bool
	Joined, Width int          // the length of those transforms, and the elements of a row
	Aside         recipe.Place // has room for the last vector of each row
}

func (s StreamedStage) String() string {
	return fmt.Sprintf("streamed stage %d = %d·%d, %d wide%s%v", s.Joined*s.Line.Len, s.Joined, s.Line.Len, s.Width, note(s.DIF, "DIF"), s.Direction)
}

// SaveRows is the leaf that prepares an order's segments.
type SaveRows struct{ recipe.Order }

func (SaveRows) String() string { return "save the rows at which segments meet" }

// streamedRadices decides whether to stream columns whose rows are width contiguous elements. If not, it gives nil.
func (p *planner) streamedRadices(ps pass, column axis, width int, rowsSuit bool) []int {
	if width < p.lanes || !rowsSuit {
		return nil
	}
	return settle(p, ps.name("streamed radices"), func() []factoring {
		options := p.streamedFactorings(column)
		options = options[:min(len(options), maxOptions-1)]
		if rowBytes := width * p.elemBytes; rowBytes >= leastStreamedRow && column.Len > maxStreams && column.Len > p.l2*3/2/rowBytes {
			return append(options, factoring{})
		}
		return slices.Insert(options, 0, factoring{})
	}).radices
}

// streamedFactorings lists the ways to split a column into streamed stages, cheapest first. Each has rising radices.
func (p *planner) streamedFactorings(column axis) (found []factoring) {
	var extend func(f factoring, rest int)
	extend = func(f factoring, rest int) {
		if rest == 1 {
			found = append(found, f)
		}
		for radix := max(2, slices.Max(append([]int{0}, f.radices...))); radix <= min(rest, maxStreams); radix++ {
			if rest%radix == 0 {
				cost := p.stageCost(radix, rest < column.Len) + p.streamCost(radix, column.Len/rest*column.Dst)
				extend(factoring{append(slices.Clone(f.radices), radix), f.cost + cost}, rest/radix)
			}
		}
	}
	extend(factoring{}, column.Len)
	return cheapestFirst(found)
}

// streamCost is that of a stage's loads and stores, when its rows are stride bytes apart and not in the nearest cache.
func (p *planner) streamCost(rows, stride int) float64 {
	const fetchCost, evictCost = 4.0, 5.0
	if rows*min(stride&-stride, setPeriod)/setPeriod > p.l1Ways { // a row's line is gone again before it is written
		return fetchCost + evictCost
	}
	return fetchCost
}

// rowGoesAlone reports whether a contiguous row of n is about as cheap by itself as with others in its lanes.
func (p *planner) rowGoesAlone(n int) bool {
	const streamingGain = 8
	row := axis{Len: n, Src: p.elemBytes, Dst: p.elemBytes}
	alone := p.rowMethods(n)
	return len(alone) > 0 && p.rowFits(n) && alone[0].cost < p.methods(row, []axis{row.Every(n, p.lanes)})[0].cost+streamingGain
}

// permuted runs body on each row of a column, of rowBytes in the source, and changes their order on the way.
func (p *planner) permuted(ps pass, column axis, rowBytes int, radices []int, undo bool, body func(pass) []node) node {
	const leastRows = 16 // of a segment
	return p.sequence(func() []node {
		pitch := float64(ceilDiv(rowBytes, kernel.LineBytes) * kernel.LineBytes)
		order := recipe.Order{Radices: radices, Undo: undo, From: recipe.Span{Place: ps.From, Bytes: rowBytes}, Stride: column.Src}
		order.Segments = max(2, min(column.Len/leastRows, maxSavedBytes/2/rowBytes))
		saved, segment := p.scratch(2*float64(order.Segments)*pitch), p.cursor()
		order.Saved = saved.Buffer
		return []node{
			p.leaf(SaveRows{order}, ps.From, saved, rowBytes/p.elemBytes, elementwiseCost, 0),
			p.loop(Ports{With: segment}, cutInto(1, []axis{{Len: order.Segments, Operand: 1}}), func(int) []node {
				n := &recipe.Permutation{Order: order, To: recipe.Move{Buffer: ps.To.Buffer, Bytes: column.Dst}, Segment: segment.Buffer, Spare: p.scratch(pitch).Buffer}
				ps.From, p.isPrefetched = p.cursor(), true
				n.Row, n.Body = ps.From.Buffer, p.sequence(func() []node { return body(ps) })
				n.Cost = n.Body.Needs()
				n.Instructions *= float64(column.Len) / float64(order.Segments)
				return []node{n}
			}),
		}
	})
}

// streamedColumns plans every stage of columns, of width contiguous elements. Decimating
// in frequency, the first to run reads the source. Otherwise all work in place.
func (p *planner) streamedColumns(ps pass, column axis, width int, radices []int, dif bool) (nodes []node) {
	mostRows := p.l2 / 4 / min(stripBytes, width*p.elemBytes)
	mostRows = decide(p, ps.name("rows in a sweep"), mostRows, 4*mostRows, 1)
	var sweeps [][2]int // the first stage of each, and the end
	for i := range radices {
		if last := len(sweeps) - 1; last >= 0 && Product(radices[sweeps[last][0]:i+1]) <= mostRows {
			sweeps[last][1]++
		} else {
			sweeps = append(sweeps, [2]int{i, i + 1})
		}
	}
	if dif {
		slices.Reverse(sweeps)
	}
	for _, s := range sweeps {
		nodes = append(nodes, p.streamedSweep(ps, column, width, radices[:s[1]], s[0], dif))
		ps.From, column.Src = ps.To, column.Dst
	}
	return nodes
}

// streamedSweep runs the stages from first on, a strip of their rows at a time.
func (p *planner) streamedSweep(ps pass, column axis, width int, radices []int, first int, dif bool) node {
	joined, span := Product(radices[:first]), Product(radices)
	strip := width
	if len(radices) > first+1 {
		strip = max(stripBytes, p.l2/4/(span/joined)) / p.elemBytes
		strip = p.tileWidth(decide(p, ps.name("strip"), strip, strip/2, 2*strip))
	}
	return p.sequence(func() []node {
		places := column.Every(1, joined)
		places.Operand, ps.With = 1, p.cursor()
		whole := tile{lanes: axis{Len: width, Src: p.elemBytes, Dst: p.elemBytes}, overlaps: true}
		return []node{p.loop(ps.Ports, p.strips(whole, strip, []axis{places, column.Every(span, column.Len/span)}), func(width int) []node {
			return p.streamedStages(ps, column, width, radices, first, dif)
		})}
	})
}

// streamedStages gives the leaves for the stages from first on, on the rows that those combine.
func (p *planner) streamedStages(ps pass, column axis, width int, radices []int, first int, dif bool) (nodes []node) {
	before, span := Product(radices[:first]), Product(radices)
	var aside place
	if width%p.lanes != 0 {
		aside = p.scratch(float64(span / before * p.vectorBytes))
	}
	for i := first; i < len(radices); i++ {
		stage := i
		if dif {
			stage = first + len(radices) - 1 - i
		}
		joined, radix := Product(radices[:stage]), radices[stage]
		places, groups := column.Every(before, joined/before), column.Every(joined*radix, span/joined/radix)
		places.Operand = before
		leaf := StreamedStage{Sweep{ps.Ports, column.Every(joined, radix), []axis{places, groups}}, ps.Direction, dif, joined, width, aside}
		leaf.Scaled = ps.Scaled && stage == 0
		nodes = append(nodes, p.leaf(leaf, ps.From, ps.To, span/before*width, p.stageCost(radix, stage > 0), transformFlops(radix)))
		ps.From, column.Src = ps.To, column.Dst
	}
	return nodes
}

// streamedRank counts the leading axes of the largest block whose outermost is streamed, or gives 0.
// The others make its rows, which must be contiguous on both sides.
func (p *planner) streamedRank(ps pass, todo []axis) int {
	for last := len(todo) - 1; last > 0; last-- {
		row := strided.Joined(todo[:last])
		if len(row) == 1 && row[0].Src == p.elemBytes && row[0].Dst == p.elemBytes && row[0].Len <= maxSavedBytes/2/p.elemBytes &&
			p.streamedRadices(ps.after(last), todo[last], row[0].Len, last > 1 || p.rowGoesAlone(row[0].Len)) != nil {
			return last + 1
		}
	}
	return 0
}

func (p *planner) streamed(ps pass, block, others []axis) node {
	last := len(block) - 1
	column, width := block[last], strided.Volume(block[:last])
	radices := p.streamedRadices(ps.after(last), column, width, true)
	return p.loop(ps.Ports, cutInto(1, strided.Merged(others)), func(int) []node {
		rows := p.permuted(ps, column, width*p.elemBytes, radices, false, func(ps pass) []node { return p.transforms(ps, block[:last], nil) })
		return append([]node{rows}, p.streamedColumns(ps.after(last), inPlace([]axis{column})[0], width, radices, false)...)
	})
}
