package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A slab is a part of an array that goes through several links while it is in cache. Links are cut
// along the dimensions that none of them spans. Where that leaves too much, they are split into runs
// that span fewer, with a sweep for each. So an elementwise link rides on the pass beside it.
type slab struct {
	*Solver
	double bool
	order  []int // of the dimensions, innermost first
	start  []int // where the slab lies in the operands, apart from what loops have moved
}

// A router plans some links from one array to another.
type router func(links Linked, from, to array) []node

// mostLive bounds the scratch buffers around a slab, and so leaves enough numbers for those within.
const mostLive = 12

// idealBytes is the size of a slab. A smaller one would stay wholly in the first-level cache, but loses that gain to its calls.
func (s slab) idealBytes() float64 { return float64(s.l1) }

func (s slab) plan(links Linked, from, to array) []node {
	bytes := s.peakBytes(links, from.shape)
	if bytes <= s.idealBytes() || len(s.live) > mostLive {
		return s.oneByOne(links, from, to)
	}
	free, spanned := s.outermost(links, from.shape)
	if free > spanned {
		return s.cut(links, from, to, s.order[free], s.leastLines(links, from.shape), 1)
	}
	if sum, ends := links[len(links)-1].(Sum); ends && len(splitAtBatchLinks(links)) == 1 {
		return s.summed(links[:len(links)-1], sum.Dimension, from, to)
	}
	runs := splitAtBatchLinks(links)
	if len(runs) == 1 && spanned >= 0 {
		runs = splitBySpan(links, s.order[spanned], bytes > float64(s.l2))
	}
	if len(runs) == 1 && len(links) > 1 {
		if leastWidth := kernel.LineBytes / s.elemBytes; free >= 0 && s.lines(links, from.shape) >= 2*leastWidth {
			return s.cut(links, from, to, s.order[free], panelRowBytes/s.elemBytes, leastWidth)
		}
		runs = splitWhere(links, func(i int) bool { return !isElementwise(links[i-1]) || !isElementwise(links[i]) })
	}
	if len(runs) == 1 {
		return s.oneByOne(links, from, to)
	}
	return s.through(runs, from, to, true, s.plan)
}

// outermost gives the places in the order of the outermost dimension that no link spans, and of one that some do. Either may be −1.
func (s slab) outermost(links Linked, from shape) (free, spanned int) {
	free, spanned = -1, -1
	shapes := links.shapes(from)
	for i, d := range s.order {
		switch {
		case !slices.ContainsFunc(shapes, func(a shape) bool { return a.lens[d] > 1 }):
		case links.spans(d):
			spanned = i
		default:
			free = i
		}
	}
	return free, spanned
}

func (s slab) bytes(a shape) float64 {
	bytes := float64(a.format.ElementSize(s.double))
	for _, n := range a.lens {
		bytes *= float64(n)
	}
	return bytes
}

// peakBytes is the size of the largest array on the way.
func (s slab) peakBytes(links Linked, from shape) (bytes float64) {
	for _, a := range links.shapes(from) {
		bytes = max(bytes, s.bytes(a))
	}
	return bytes
}

// lines counts the parts that go through the links independently.
func (s slab) lines(links Linked, from shape) int {
	count := 1
	for d, n := range from.lens {
		if !links.spans(d) {
			count *= n
		}
	}
	return count
}

// cut loops along d over slabs of the ideal size, but with the wanted lines if the second-level cache allows, and never fewer than the least.
func (s slab) cut(links Linked, from, to array, d, wanted, least int) []node {
	n := from.lens[d]
	each, inner := s.peakBytes(links, from.shape)/float64(n), s.lines(links, from.shape)/n
	size := max(int(s.idealBytes()/each), min(ceilDiv(wanted, inner), int(float64(s.l2/2)/each)), ceilDiv(least, inner))
	if grain := min(size/s.lanes, 2) * s.lanes; inner == 1 && grain > 0 {
		size -= size % grain
	}
	route := s.oneByOne
	if size == 1 {
		route = s.plan
	}
	along := axis{Len: n, Src: from.strides[d], Dst: to.strides[d]}
	return []node{s.loopAlong(links, Ports{From: from.place, To: to.place}, CutInto(size, []axis{along}), d, 1, func(count int) []node {
		from.shape, to.shape = from.with(d, count), to.with(d, count)
		if size < n && (size > 1 || each <= float64(s.l2/8)) {
			s.prefetchNextSlab(links, from, to, d)
		}
		return route(links, from, to)
	})}
}

// loopAlong moves the operands too, by step places along d for each of the loop's.
func (s slab) loopAlong(links Linked, at Ports, c Cut, d, step int, body func(size int) []node) node {
	for _, o := range links.operands() {
		c.also = append(c.also, recipe.Move{Buffer: o.Buffer, Bytes: step * s.operand(o, shape{}).strides[d]})
	}
	if c.axes[0].Dst == 0 { // its rounds add to one sum, in order
		c.team = 1
	}
	return s.Loop(at, c, body)
}

// prefetchNextSlab asks for what the next round reads and writes, as far as a sequence can.
func (s slab) prefetchNextSlab(links Linked, from, to array, d int) {
	if s.isPrefetched || s.problemBytes <= s.l2 {
		return
	}
	arrays, shapes := []array{from}, links.shapes(from.shape)
	for i := range links {
		for _, o := range links[i : i+1].operands() {
			arrays = append(arrays, s.operand(o, shapes[i]))
		}
	}
	for _, a := range append(arrays, to) {
		if a.strides[d] != 0 && len(s.prefetch) < recipe.MaxSpans {
			s.prefetchSpan(s.spanOf(a.Plus(a.lens[d]*a.strides[d]), s.axes(a, a, array{}), a.format.ElementSize(s.double)))
		}
	}
	s.isPrefetched = true
}

// oneByOne takes the whole slab through each link in turn.
func (s slab) oneByOne(links Linked, from, to array) []node {
	isLarge := s.peakBytes(links, from.shape)/float64(s.lines(links, from.shape)) > float64(s.l2/2)
	return s.through(splitWhere(links, func(int) bool { return true }), from, to, isLarge, func(link Linked, from, to array) []node {
		return link[0].plan(s, from, to)
	})
}

// through routes each run of links. In between, the slab is in one of two scratch arrays, or else if it can and may in the last one.
func (s slab) through(runs []Linked, from, to array, mayUseLast bool, route router) (nodes []node) {
	var spares []place
	isOwn := false
	for i, run := range runs {
		next, rest := run.result(from.shape), Linked(slices.Concat(runs[i+1:]...))
		if view, ok := viewOf(run, from); ok && len(rest) > 0 {
			from, isOwn = view, false
			continue
		}
		home := to
		switch {
		case len(rest) == 0, mayUseLast && rest.worksInPlace(next):
		case isOwn && run.worksInPlace(from.shape):
			home = from
		default:
			strides, bytes := s.layOut(next)
			spare := slices.IndexFunc(spares, func(at place) bool { return at.Buffer != from.Buffer })
			if spare < 0 {
				spare, spares = len(spares), append(spares, s.Scratch(bytes))
			}
			home = array{place: s.Enlarge(spares[spare], bytes), shape: next, strides: strides}
		}
		nodes = append(nodes, s.Sequence(func() []node { return route(run, from, home) }))
		from, isOwn = home, true
	}
	return nodes
}

func (s slab) layOut(a shape) (strides []int, bytes float64) {
	return layOut(s.order, func(d int) int { return a.lens[d] }, a.format.ElementSize(s.double))
}

// operand gives an operand's part of the slab.
func (s slab) operand(o Operand, of shape) array {
	a := array{place: place{Buffer: o.Buffer}, shape: shape{o.Format, of.lens}, strides: make([]int, len(s.order))}
	for d, stride := range o.Strides {
		a.strides[d] = stride * o.Format.ElementSize(s.double)
		a.Offset += s.start[d] * a.strides[d]
	}
	return a
}

// axes gives those of three arrays by dimension, with the lengths of the first. The third may be none.
func (s slab) axes(from, to, with array) []axis {
	axes := make([]axis, len(s.order))
	for d := range axes {
		if axes[d] = (axis{Len: from.lens[d], Src: from.strides[d], Dst: to.strides[d]}); with.strides != nil {
			axes[d].Operand = with.strides[d]
		}
	}
	return axes
}

// sweepOf covers the elements of those arrays, and of any further axes.
func (s slab) sweepOf(from, to, with array, further ...axis) Sweep {
	line, around := strided.Take(strided.Merged(s.axes(from, to, with), further), 0)
	return Sweep{Ports{from.place, to.place, with.place}, line, around}
}

// partsOf is the axis from a number's real part to its imaginary part, if it has one.
func (s slab) partsOf(f Format) axis {
	if half := s.elemBytes / 2; f == Complex {
		return axis{Len: 2, Src: half, Dst: half, Operand: half}
	}
	return strided.Single
}

func (s slab) copied(from, to array) node {
	return s.copy(s.sweepOf(from, to, array{}), from.format.ElementSize(s.double))
}

func (s slab) cleared(a array) node {
	return s.zeroElements(a.place, a.format.ElementSize(s.double), strided.Merged(s.axes(a, a, array{}))...)
}
