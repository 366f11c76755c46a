package plan

import (
	"fmt"
	"slices"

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
}

// A Tiling cuts one axis. Tile t has Len elements from index Origin + t·Step on, with zeros from index End on.
// Once filtered, its elements from Skip on give Step of the Result, or as many as are left.
type Tiling struct{ Len, Step, Origin, End, Skip, Result int }

// Tiles is their number.
func (t Tiling) Tiles() int { return ceilDiv(t.Result, t.Step) }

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

// TileCopy is the leaf that fills a tile from the item, or if Out is set keeps its part. The item's buffer is at index t·Step
// along each axis, and With is a cursor that counts the tiles in row-major order. Axes has the source's lengths, and then the batch.
type TileCopy struct {
	OverlapSave
	solver.Ports
	Axes []strided.Axis
	Size int
	Out  bool
}

func (c TileCopy) String() string {
	if c.Out {
		return fmt.Sprint("keep ", c.lengths(func(t Tiling) int { return min(t.Step, t.Result) }))
	}
	return fmt.Sprint("fill a tile of ", c.tileLens())
}

func (o OverlapSave) plan(p part, from, to array) []node {
	const copyCost = 8 // instructions for a vector
	defer p.Follow()()
	rank := len(o.Tiling)
	var tiles []strided.Axis
	var rowMajor []int
	for d, t := range slices.Backward(o.Tiling) {
		along := strided.Axis{Len: t.Tiles(), Src: t.Step * from.Strides[d], Dst: t.Step * to.Strides[d], Operand: strided.Volume(tiles)}
		tiles = append(tiles, along)
		rowMajor = append(rowMajor, d)
	}
	tiles = strided.Joined(tiles)
	p.order = append(rowMajor, slices.DeleteFunc(slices.Clone(p.order), o.spans)...)
	at := solver.Ports{From: from.Place, To: to.Place, With: p.Cursor()}
	return []node{p.Loop(at, solver.CutInto(1, tiles), func(int) []node {
		tile := p.inScratch(o.with(from.Shape, o.tileLens()))
		if len(tiles) > 0 && p.IsDistant() {
			o.prefetchNext(p, tiles[0], from, to)
		}
		copying := func(from, to array, out bool) node {
			axes := p.axes(from, to)
			axes = slices.Concat(axes[:rank], strided.Joined(axes[rank:]))
			leaf := TileCopy{o, solver.Ports{From: from.Place, To: to.Place, With: at.With}, axes, p.SizeOf(from.Format), out}
			return p.Leaf(leaf, from.Place, to.Place, solver.Product(tile.Lens), copyCost, 0)
		}
		filter := p.rewrite(p.problem.completed(o.Filter, o.Tiling[rank-1].Len), tile.Shape)
		return slices.Concat([]node{copying(from, tile, false)}, p.oneByOne(filter, tile, tile), []node{copying(tile, to, true)})
	})}
}

// prefetchNext asks for the next tile of a line or of a plane, on both sides, where its rows are contiguous.
func (o OverlapSave) prefetchNext(p part, next strided.Axis, from, to array) {
	size, last := p.SizeOf(from.Format), len(o.Tiling)-1
	row, column := o.Tiling[last], Tiling{Len: 1, Step: 1}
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
