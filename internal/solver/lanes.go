package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Items whose lines are too short to fill vectors go through their transform side by
// side, each in a lane of its own. A lane's neighbouring items are one run of
// memory, so a chunk is transposed into a panel and out of it whatever its shape,
// and every stride in the panel is the caller's times the lane count. Channels that lie
// between an item's elements go with it.

// A side is the source or the destination of a batch.
type side struct {
	size, span, stride int  // the bytes of an element, of an item, and from one item to the next
	paired, unpaired   bool // for reals: whether each two along a row can stay together
}

// runOf is the bytes that axes cover in the source, or 0 unless they rise without gaps of more than slack.
func runOf(axes []axis, size, slack int) int {
	bySrc := func(a, b axis) int { return cmp.Compare(a.Src, b.Src) }
	for _, a := range slices.SortedFunc(slices.Values(axes), bySrc) {
		if a.Len == 1 {
			continue
		}
		followsOn := size <= a.Src && a.Src <= size+slack
		padsShortRun := a.Src > size && size < slack // which makes a stride, and no padding
		if !followsOn || padsShortRun {
			return 0
		}
		size += (a.Len - 1) * a.Src
	}
	return size
}

// sideOf takes the strides in Src. The span is 0 unless the items are one run, but for padded rows of reals if mayPad is set.
func (p *Solver) sideOf(f Format, item []axis, stride int, mayPad bool) side {
	s := side{size: p.SizeOf(f), stride: stride}
	last := len(item) - 1
	isPaired := f == Real && p.pairsReals(f)
	slack := 0
	if isPaired && mayPad {
		slack = p.elemBytes
	}
	axes := append(slices.Clone(item), axis{Len: 2, Src: stride})
	axes[last].Len = f.Length(item[last].Len, true)
	span := runOf(axes[:last+1], s.size, slack)
	itemsFollowOn := span <= stride && stride <= span+slack
	if span > 0 && itemsFollowOn {
		s.span = span
	}
	splitsPairs := func(a axis) bool { return a.Len > 1 && a.Src%p.elemBytes != 0 }
	if isPaired {
		rowIsPairs := item[last].Len%2 == 0 && item[last].Src == s.size
		s.paired = rowIsPairs && !slices.ContainsFunc(slices.Delete(axes, last, last+1), splitsPairs)
		s.unpaired = !s.paired
	}
	return s
}

// pairsReals reports whether each two points of a format make one element.
func (p *Solver) pairsReals(f Format) bool {
	return f != Complex && p.element == complexElement(p.kernels)
}

// BatchInLanes plans a transform so, or returns nil. Its Batch may end with an open axis, and then it has no Chunk.
func (p *Solver) BatchInLanes(t Transform) []recipe.Node {
	channels, batch := channelsOf(t)
	item := slices.Concat(channels, t.Item)
	along, _ := strided.Take(batch, 0)
	fillsLanes := along.Len == recipe.Open || along.Len >= p.lanes
	isChunk := t.Chunk != strided.Single // the last one may be short, and has to go as the others do
	isPlain := along.Operand == 0 && t.Middle == nil && !t.Padded
	panelFitsCache := strided.Volume(item) <= p.l2/p.vectorBytes
	if p.lanes == 1 || !fillsLanes && !isChunk || !isPlain || !panelFitsCache {
		return nil
	}
	sameRows := along.Src == along.Dst && !slices.ContainsFunc(item[:len(item)-1], func(a axis) bool { return a.Src != a.Dst })
	liesOverSource := t.Overwrite && t.From.Buffer == recipe.Source && sameRows && !isChunk // so its padding may be written
	src := p.sideOf(t.Kind.Source(), item, along.Src, true)
	dst := p.sideOf(t.Kind.Result(), inPlace(item), along.Dst, liesOverSource)
	if src.span == 0 || dst.span == 0 {
		return nil
	}
	t.Batch = channels
	items := along.Len
	if p.isOpen && isChunk {
		items = recipe.Open
	}
	if !settle(p, "batch in lanes", func() []bool { return either(fillsLanes && p.prefersLanes(t, strided.Volume(channels), items)) }) {
		return nil
	}
	each := max(1, p.cachedBlockBytes()/p.lanes/max(along.Src, along.Dst))
	if p.element == realElement(p.kernels) {
		each = max(1, each/4) // their bins take a further panel, which each pass fills and empties
	}
	each = Decide(p, "items in a lane", each, 2*each, max(each/2, 1))
	chunks := p.CutOpen(each*p.lanes, batch)
	if along.Len != recipe.Open {
		chunks = CutInto(each*p.lanes, batch)
	}
	l := inLanes{p, t, src, dst, sameRows}
	return []node{p.Loop(t.Ports, chunks, func(size int) (nodes []node) {
		if size == each*p.lanes { // a smaller chunk is the last
			l.prefetch(along, size)
		}
		if each := size / p.lanes; each > 0 {
			nodes = append(nodes, l.chunk(0, p.lanes, each))
		}
		if rest := size % p.lanes; rest > 0 {
			nodes = append(nodes, l.chunk(size-rest, rest, 1))
		}
		return nodes
	})}
}

// channelsOf gives the axes of a batch that lie between an item's elements, and then the others with the chunk's.
func channelsOf(t Transform) (channels, others []axis) {
	widest := 0
	for _, a := range t.Item {
		if a.Len > 1 {
			widest = max(widest, abs(a.Dst))
		}
	}
	others = slices.Clone(t.Batch)
	mayHaveChannels := t.Kind != Filter && t.Kind != RealFilter
	for mayHaveChannels && len(others) > 0 && others[0].Len != recipe.Open && abs(others[0].Dst) < widest {
		channels, others = append(channels, others[0]), others[1:]
	}
	if len(others) == 0 {
		return channels, []axis{t.Chunk}
	}
	return channels, strided.Join(others, t.Chunk)
}

// PrefersLanes takes the number of items, which may be open.
func (p *Solver) PrefersLanes(t Transform, items int) bool { return p.prefersLanes(t, 1, items) }

func (p *Solver) prefersLanes(t Transform, channels, items int) bool {
	// Where lanes may go empty, an item has to be so small that filling one alone costs little.
	const fewElements, fullEnough = 150, 4
	row, volume := t.Item[len(t.Item)-1].Len, strided.Volume(t.Item)
	isLine := row == volume
	volume *= channels
	halves := p.pairsReals(t.Kind.Source())
	if halves {
		volume /= 2
	}
	outgrowsCache := volume > p.cachedItemBytes()/p.vectorBytes
	mayWasteLanes := items == recipe.Open || items < fullEnough*p.lanes && items%p.lanes != 0
	switch {
	case p.lanes == 1, outgrowsCache, mayWasteLanes && volume > fewElements:
		return false
	case channels >= p.lanes: // they fill vectors as they lie
		return false
	case channels > 1 && halves:
		return row < 16*channels // longer ones are taken apart into rows
	case channels > 1:
		return row <= 2*p.lanes
	case halves && isLine && items >= fullEnough*p.lanes && p.isPoorOddRow(row): // they go as columns, in longer loops
		return false
	case halves && isLine:
		untanglesRaggedRows := p.lanes > 2 && row < 8*p.lanes && items != recipe.Open // whose ends go a bin at a time
		return row <= 4*p.lanes || untanglesRaggedRows || row%2 == 1 && items != recipe.Open && len(p.oddRowMethods(row)) == 0
	case halves:
		return row <= 8*p.lanes
	case t.Kind == RealToReal && isLine && !p.hasMatrix(t.Bases[0], row):
		return row < p.lanes // a longer one is transposed by its own pass
	case t.Kind == CenteredDFT, t.Kind == Filter:
		return row <= 2*p.lanes
	}
	return row < 4*p.lanes && row%p.lanes != 0
}

type inLanes struct {
	*Solver
	request  Transform // whose Batch has only the channels
	src, dst side
	sameRows bool // so the transform can work in place
}

func (l inLanes) prefetch(along axis, size int) {
	t := l.request
	t.Chunk = along.Every(1, size)
	c := l.newTransformer(t)
	l.PrefetchChunk(c.whole(c.item), []Array{c.whole(c.destination)}, len(t.Item)+len(t.Batch), size, along.Len)
}

// whole gives an array the number of its elements along every dimension.
func (c *transformer) whole(a array) Array {
	a.Lens = stridesOf(c.pair(a, a), func(a axis) int { return a.Len })
	return a.Array
}

// chunk takes each items in every one of some lanes, from the first item on.
func (l inLanes) chunk(first, lanes, each int) node {
	return l.Sequence(func() []node {
		panelBytes := func(s side) float64 { return float64(CeilDiv(each*s.stride, l.elemBytes) * l.vectorBytes) }
		from := l.Scratch(panelBytes(l.src))
		last := l.request.Item[len(l.request.Item)-1]
		worksInPlace := l.sameRows && last.Src*l.dst.size == last.Dst*l.src.size
		to := from
		if !worksInPlace {
			to = l.Scratch(panelBytes(l.dst))
		}
		var nodes []node
		if lanes < l.lanes { // stale numbers in the empty lanes could be slow denormals
			nodes = append(nodes, l.zero(from, int(panelBytes(l.src))))
		}
		nodes = append(nodes, l.interleave(l.src, l.request.From.Plus(first*l.src.stride), from, lanes, each, false)...)
		nodes = append(nodes, l.between(from, to, each).plan()...)
		return append(nodes, l.interleave(l.dst, l.request.To.Plus(first*l.dst.stride), to, lanes, each, true)...)
	})
}

// between gives the transformer from one panel to another.
func (l inLanes) between(from, to place, each int) *transformer {
	widened := func(a axis) axis {
		return axis{Len: a.Len, Src: a.Src * l.lanes, Dst: a.Dst * l.lanes, Operand: a.Operand}
	}
	laneStride := func(s side) int {
		if s.unpaired {
			return s.size
		}
		return l.elemBytes
	}
	t := l.request
	t.From, t.To, t.Item = from, to, nil
	for _, a := range l.request.Item {
		t.Item = append(t.Item, widened(a))
	}
	t.Batch = []axis{{Len: l.lanes, Src: laneStride(l.src), Dst: laneStride(l.dst)}}
	for _, a := range l.request.Batch {
		t.Batch = append(t.Batch, widened(a))
	}
	t.Chunk = widened(axis{Len: each, Src: l.src.stride, Dst: l.dst.stride})
	c := l.newTransformer(t)
	c.item.paired, c.destination.paired = l.src.paired, l.dst.paired
	c.writable = []array{c.destination, c.item}
	return c
}

// interleave moves the runs of some lanes into a panel, or if out is set back.
func (l inLanes) interleave(s side, items, panel place, lanes, each int, out bool) (nodes []node) {
	e, vector := l.elemBytes, l.vectorBytes
	run := (each-1)*s.stride + s.span
	pairs := run / e
	copyPairs := func(first, count, size int) node {
		c := Sweep{
			Ports:  Ports{From: items.Plus(first * e), To: panel.Plus(first * vector)},
			Line:   axis{Len: count, Src: e, Dst: vector},
			Around: []axis{{Len: lanes, Src: each * s.stride, Dst: e}},
		}
		if out {
			c = c.reversed()
		}
		return l.copy(c, size)
	}
	t := tile{line: axis{Len: pairs, Src: e, Dst: e}, lanes: axis{Len: lanes, Src: each * s.stride, Dst: each * s.stride}, blocks: strided.Single}
	view := View{Place: panel, Elem: vector}
	switch {
	case lanes < l.lanes || pairs < l.lanes:
		nodes = append(nodes, copyPairs(0, pairs, e))
	case out:
		nodes = append(nodes, l.transposeLeaf(l.transposeOut(Ports{To: items}, t, view)))
	default:
		nodes = append(nodes, l.transposeLeaf(l.transposeIn(Ports{From: items}, t, view)))
	}
	if run%e != 0 {
		nodes = append(nodes, copyPairs(pairs, 1, s.size))
	}
	if s.unpaired {
		parts := Sweep{
			Ports:  Ports{From: panel, To: panel},
			Line:   axis{Len: l.lanes, Src: e, Dst: s.size},
			Around: []axis{{Len: CeilDiv(run, e), Src: vector, Dst: vector}},
		}
		if out {
			parts = parts.reversed()
		}
		nodes = append(nodes, l.sweep(Pack{parts, vector / 2, !out}, parts, 0))
	}
	if out {
		slices.Reverse(nodes)
	}
	return nodes
}
