package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// OverlapAdd is the adjoint of [Frames]. It adds up the frames that lie Across a dimension, which then has length 1:
//
//	x[t] = Σf frames[f][t − f·Hop]
//
// The result is cut into segments, which workers can share. A segment takes the frames that touch it
// through the steps before, a few at a time, and adds them in order in scratch. So a frame on a cut is
// computed twice, no frame outlasts its stay in cache, and no sum depends on the workers.
type OverlapAdd struct {
	Dimension, Across, Hop int

	// Rewriting may have it give only length elements from the first on, with zeros past the last frame.
	first, length int
}

func (o OverlapAdd) spans(d int) bool { return d == o.Dimension || d == o.Across }

func (o OverlapAdd) gathers() int { return o.Across }

func (o OverlapAdd) nests() (inner, outer int) { return o.Dimension, o.Across }

// extent is the elements that the frames cover.
func (o OverlapAdd) extent(frames shape) int {
	return (frames.Lens[o.Across]-1)*o.Hop + frames.Lens[o.Dimension]
}

func (o OverlapAdd) result(s shape) shape {
	length := o.length
	if length == 0 {
		length = o.extent(s)
	}
	return s.With(o.Dimension, length).With(o.Across, 1)
}

// resizeWhileAdding lets an overlap-add do the crop or the padding that follows it, which spares a copy of the whole.
func resizeWhileAdding(s steps, from shape) steps {
	for i := 0; i+1 < len(s); {
		o, isOverlapAdd := s[i].(OverlapAdd)
		r, isResize := s[i+1].(Resize)
		if isOverlapAdd && isResize && o.canDo(r, s[:i].result(from)) {
			o.first += r.Kept[0].From
			o.length = r.To
			s = slices.Concat(s[:i], steps{o}, s[i+2:])
		} else {
			i++
		}
	}
	return s
}

func (o OverlapAdd) canDo(r Resize, frames shape) bool {
	crops := r.Kept[0].Len == r.To
	padsPastLastFrame := r.padsEnd() && o.first+r.From >= o.extent(frames)
	return r.Dimension == o.Dimension && (crops || padsPastLastFrame)
}

func (o OverlapAdd) plan(p part, from, to array) []node { return o.planAfter(p, nil, from, to) }

// planAfter loops over the segments that are alike. Those at the two ends lack some frames, so each has a plan of its own.
func (o OverlapAdd) planAfter(p part, before steps, from, to array) []node {
	const hopsPerOverlap = 24 // in a segment, at least. More of them compute fewer frames twice, and take more cache
	defer p.follow(before)()
	from.isOwn = false
	frames := before.result(from.Shape)
	overlaps := (frames.Lens[o.Dimension] - 1) / o.Hop // the earlier frames that reach into each hop
	hopsInCache := int(float64(p.L2()/8) / p.bytes(to.With(o.Dimension, o.Hop)))
	size := max(hopsPerOverlap*overlaps, hopsInCache, 1)

	end := o.first + to.Lens[o.Dimension]
	firstHop := max(overlaps, solver.CeilDiv(o.first, o.Hop))
	hops := min(frames.Lens[o.Across], end/o.Hop) - firstHop
	if hops <= size {
		return o.segment(p, before, o.first, end, from, to)
	}
	start := firstHop * o.Hop
	along := p.axes(from, to)[o.Across].Every(1, hops)
	along.Dst = o.Hop * to.Strides[o.Dimension]
	nodes := []node{p.Loop(ports(from, to), solver.CutInto(size, []strided.Axis{along}), func(count int) []node {
		return o.segment(p, before, start, start+count*o.Hop, from, to)
	})}
	for _, ends := range [][2]int{{o.first, start}, {start + hops*o.Hop, end}} {
		if ends[0] < ends[1] {
			nodes = append(nodes, p.Sequence(func() []node { return o.segment(p, before, ends[0], ends[1], from, to) }))
		}
	}
	return nodes
}

// segment gives the elements from start up to end, which count from the start of the first frame.
func (o OverlapAdd) segment(p part, before steps, start, end int, from, to array) []node {
	d, frames := o.Dimension, before.result(from.Shape)
	if extent := o.extent(frames); start < extent && extent < end { // padding needs no scratch
		return append(o.segment(p, before, start, extent, from, to), o.segment(p, before, extent, end, from, to)...)
	}
	to = to.narrowed(d, start-o.first, end-start)
	firstFrame := solver.CeilDiv(max(start-frames.Lens[d]+1, 0), o.Hop)
	count := min(frames.Lens[o.Across], solver.CeilDiv(end, o.Hop)) - firstFrame
	if count <= 0 {
		return []node{p.cleared(to)}
	}
	frames = frames.With(o.Across, count)
	framesStart := firstFrame * o.Hop
	sumStart, sumEnd := min(start, framesStart), max(end, framesStart+o.extent(frames))
	sum := p.inScratch(to.With(d, sumEnd-sumStart))
	terms, _ := Frames{d, o.Across, frames.Lens[d], o.Hop}.view(sum.narrowed(d, framesStart-sumStart, o.extent(frames)))

	adding := p.from(o.Across, firstFrame).inOrderAlong(o.Across, slices.Concat(before, steps{addFrames{d}}), from.narrowed(o.Across, firstFrame, count), terms)
	return []node{p.cleared(sum), adding, p.copied(sum.narrowed(d, start-sumStart, end-start), to)}
}

// inOrderAlong takes the chunks along one dimension through some steps, one after another.
func (p part) inOrderAlong(d int, s steps, from, to array) node {
	defer p.follow(s)()
	b := batch{part: p, steps: s, from: from, to: to, overlaps: true}
	b.add(d, p.axes(from, to)[d])
	return b.cut(0, b.leastItems(), 1)
}

// addFrames is the step that adds to its result, whose frames overlap along a dimension.
type addFrames struct{ dimension int }

func (addFrames) result(s shape) shape { return s }

func (a addFrames) spans(d int) bool { return d == a.dimension }

func (addFrames) plan(p part, from, to array) []node { return []node{p.added(from, to, to)} }
