package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// An Edge says what lies beyond the ends of an axis.
type Edge int

// The edges, in the order of package fft's.
const (
	ZeroEdge Edge = iota
	WrapEdge
	ReflectEdge
	NearestEdge
)

// OverlapSave is the step that takes overlapping tiles of the problem's item through a filter, and keeps a part of each.
type OverlapSave struct {
	Tiling []Tiling // for each of the item's axes
	Edge   Edge
	Filter []Step // which work in place

	// With these, the first operand is not a response but a kernel for each item, of those lengths.
	// Each chunk takes its own through the steps ToResponse, so no response outlasts its stay in cache.
	Taps       []int
	ToResponse []Step
}

// tapsInput is the number of the first operand.
const tapsInput = 1

// A Tiling cuts one axis. Tile t has Len elements from index Origin + t·Step on, with zeros from index End on.
// Once filtered, its elements from Skip on give Step of the Result, or as many as are left.
type Tiling struct{ Len, Step, Origin, End, Skip, Result int }

// Tiles is their number.
func (t Tiling) Tiles() int { return solver.CeilDiv(t.Result, t.Step) }

func (o OverlapSave) lengths(of func(Tiling) int) (lens []int) {
	for _, t := range o.Tiling {
		lens = append(lens, of(t))
	}
	return lens
}

func (o OverlapSave) tileLens() []int { return o.lengths(func(t Tiling) int { return t.Len }) }

func (o OverlapSave) spans(d int) bool { return d < len(o.Tiling) }

// with gives a shape other lengths along the item.
func (o OverlapSave) with(s shape, lens []int) shape {
	s.Lens = slices.Concat(lens, s.Lens[len(o.Tiling):])
	return s
}

func (o OverlapSave) result(s shape) shape {
	return o.with(s, o.lengths(func(t Tiling) int { return t.Result }))
}

func (o OverlapSave) reads() []int { return steps(o.Filter).reads() }

func (o OverlapSave) longestLine(shape) int { return slices.Max(o.tileLens()) }

// planBatch takes a few items at a time, each row-major in its tile. Of those that lie
// side by side, such as columns, it takes enough to use whole cache lines and to transpose in vectors.
func (o OverlapSave) planBatch(b batch) node {
	tileBytes := b.bytes(o.with(b.narrowed(0, 1).from.Shape, o.tileLens()))
	size := b.GroupSize(int(min(tileBytes, float64(b.L2())))/b.ElementBytes()+1, len(o.Tiling) == 1)
	if b.closed() > 0 {
		elementBytes := b.SizeOf(b.from.Format)
		isSideBySide := abs(b.axes[0].Src) == elementBytes || abs(b.axes[0].Dst) == elementBytes
		inLine := kernel.LineBytes / elementBytes
		fitting := int(float64(b.L2()) / tileBytes)
		if isSideBySide && fitting >= inLine/2 {
			size = max(size/inLine*inLine, min(inLine, fitting/(inLine/2)*(inLine/2)))
		}
	}
	var rowMajor []int
	for d := range slices.Backward(o.Tiling) {
		rowMajor = append(rowMajor, d)
	}
	b.order = append(rowMajor, slices.DeleteFunc(slices.Clone(b.order), o.spans)...)
	return b.loop(0, b.chooseSize(0, size), func(c batch) []node { return o.plan(c.part, c.from, c.to) })
}

func (o OverlapSave) plan(p part, from, to array) (nodes []node) {
	lastLen := o.Tiling[len(o.Tiling)-1].Len
	if o.Taps != nil {
		var responses array
		responses, nodes = o.transformTaps(p, from.Shape)
		p.inputs = map[int]solver.Array{tapsInput: responses.Array}
	}
	return append(nodes, o.eachTile(p, from, to, func(t tileInHand) []node {
		tile := p.inScratch(o.with(from.Shape, o.tileLens()))
		filter := p.fuse(p.problem.completed(o.Filter, lastLen), tile.Shape)
		return slices.Concat(t.fill(tile), p.oneByOne(filter, tile, tile), t.keep(tile))
	})...)
}

// transformTaps makes the responses of a chunk's items, in scratch.
func (o OverlapSave) transformTaps(p part, chunk shape) (responses array, nodes []node) {
	taps := array{Array: p.inputs[tapsInput]}
	taps.Shape = o.with(chunk, o.Taps)
	s := p.fuse(simplify(p.problem.completed(o.ToResponse, o.Tiling[len(o.Tiling)-1].Len), taps.Shape), taps.Shape)
	p.scope = "kernel "
	for i, step := range s {
		if t, isTransform := step.(Transform); isTransform {
			t.scope = p.scope + t.scope
			s[i] = t
		}
	}
	responses = p.inScratch(s.result(taps.Shape))
	return responses, []node{p.Sequence(func() []node { return []node{p.inChunks(s, taps, responses)} })}
}

// eachTile loops over the tiles of a chunk.
func (o OverlapSave) eachTile(p part, from, to array, body func(tileInHand) []node) []node {
	defer p.Follow()()
	var tiles []strided.Axis
	for d, t := range slices.Backward(o.Tiling) {
		along := strided.Axis{Len: t.Tiles(), Src: t.Step * from.Strides[d], Dst: t.Step * to.Strides[d], Operand: strided.Volume(tiles)}
		tiles = append(tiles, along)
	}
	tiles = strided.Joined(tiles)
	at := solver.Ports{From: from.Place, To: to.Place, With: p.Cursor()}
	return []node{p.Loop(at, solver.CutInto(1, tiles), func(int) []node {
		if len(tiles) > 0 && p.IsDistant() {
			o.prefetchNext(p, tiles[0], from, to)
		}
		return body(tileInHand{part: p, tiles: o, from: from, to: to, cursor: at.With})
	})}
}

// prefetchNext asks for the next tile of a line or of a plane, on both sides, where its rows are contiguous.
func (o OverlapSave) prefetchNext(p part, next strided.Axis, from, to array) {
	size := p.SizeOf(from.Format)
	last := len(o.Tiling) - 1
	row := o.Tiling[last]
	column := Tiling{Len: 1, Step: 1}
	if last == 1 {
		column = o.Tiling[0]
	}
	hasContiguousRows := p.isRow(from, last) && p.isRow(to, last)
	if last > 1 || !hasContiguousRows || row.Len*column.Len > p.L2()/2/size {
		return
	}
	p.PrefetchRuns(from.Plus(next.Src+row.Origin*size+column.Origin*from.Strides[0]), row.Len*size, column.Len, from.Strides[0])
	p.PrefetchRuns(to.Plus(next.Dst), row.Step*size, column.Step, to.Strides[0])
}
