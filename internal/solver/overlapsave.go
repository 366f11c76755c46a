package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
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

// OverlapSave is the step that takes the item through the rest of the chain in overlapping tiles, and keeps a part of each.
type OverlapSave struct {
	Tiling []Tiling // for each axis
	Edge   Edge
}

// A Tiling cuts one axis. Tile t has Len elements from index Origin + t·Step on, with zeros from index End on.
// Once filtered, its elements from Skip on give Step of the Result, or as many as are left.
type Tiling struct{ Len, Step, Origin, End, Skip, Result int }

// Tiles is their number.
func (t Tiling) Tiles() int { return ceilDiv(t.Result, t.Step) }

func (o OverlapSave) String() string { return fmt.Sprint("overlap and save ", o.Tiling, o.Edge) }

func (o OverlapSave) lengths(of func(Tiling) int) (lens []int) {
	for _, t := range o.Tiling {
		lens = append(lens, of(t))
	}
	return lens
}

func (o OverlapSave) result(s shape) shape {
	return shape{s.format, o.lengths(func(t Tiling) int { return t.Result })}
}

func (o OverlapSave) tile(f Format) shape {
	return shape{f, o.lengths(func(t Tiling) int { return t.Len })}
}

func (o OverlapSave) longestLine(s shape) int { return slices.Max(o.tile(s.format).lens) }

// TileCopy is the leaf that fills a tile from the item, or if Out is set keeps its part. The item's buffer is at index t·Step
// along each axis, and With is a cursor that counts the tiles in row-major order. Axes has the source's lengths, and then the batch.
type TileCopy struct {
	OverlapSave
	Ports
	Axes []strided.Axis
	Size int
	Out  bool
}

func (c TileCopy) String() string {
	if c.Out {
		return fmt.Sprint("keep ", c.lengths(func(t Tiling) int { return min(t.Step, t.Result) }))
	}
	return fmt.Sprint("fill a tile of ", c.tile(Real).lens)
}

func (o OverlapSave) plan(c *chain) []node {
	from, to, size := c.item, c.destination, c.item.format.ElementSize(c.problem.Double)
	var tiles []axis
	for d, count := len(o.Tiling)-1, 1; d >= 0; d-- {
		t := o.Tiling[d]
		tiles, count = append(tiles, axis{Len: t.Tiles(), Src: t.Step * from.strides[d], Dst: t.Step * to.strides[d], Operand: count}), count*t.Tiles()
	}
	tiles = strided.Joined(tiles)
	at, rest := Ports{from.place, to.place, c.Cursor()}, *c
	c.steps, c.item = nil, to
	return []node{c.Loop(at, CutInto(1, tiles), func(int) []node {
		rest.homes = nil
		tile := rest.home(o.tile(from.format))
		if rest.item, rest.destination = tile, tile; len(tiles) > 0 && c.problemBytes > c.l2 {
			o.prefetchNext(c, tiles[0], from, to)
		}
		copying := func(from, to array, out bool) node {
			leaf := TileCopy{o, Ports{from.place, to.place, at.With}, c.pair(from, to), size, out}
			return c.Leaf(leaf, from.place, to.place, Product(tile.lens)*Product(c.batch), elementwiseCost, 0)
		}
		return slices.Concat([]node{copying(from, tile, false)}, rest.rest(), []node{copying(tile, to, true)})
	})}
}

// prefetchNext asks for the next tile of a line or of a plane, on both sides, where its rows are contiguous.
func (o OverlapSave) prefetchNext(c *chain, next axis, from, to array) {
	size, last := from.format.ElementSize(c.problem.Double), len(o.Tiling)-1
	row, column := o.Tiling[last], Tiling{Len: 1, Step: 1}
	if last == 1 {
		column = o.Tiling[0]
	}
	if last > 1 || from.strides[last] != size || to.strides[last] != size || row.Len*column.Len > c.l2/2/size {
		return
	}
	c.prefetchRuns(from.Plus(next.Src+row.Origin*size+column.Origin*from.strides[0]), row.Len*size, column.Len, from.strides[0])
	c.prefetchRuns(to.Plus(next.Dst), row.Step*size, column.Step, to.strides[0])
}

// An Overlap is one axis of a convolution: the elements of its result, its taps, and a fast length that takes it Whole.
type Overlap struct{ Result, Taps, Whole int }

// TileLengths chooses the cheapest tile for a convolution of elements of that size. Each length is Whole, or less and above Taps.
func TileLengths(axes []Overlap, elementBytes int, c cpu.Description) []int {
	p := New(c, false)
	options, lens := make([][]int, len(axes)), make([]int, len(axes))
	for d, a := range axes {
		for n := 8; n < a.Whole && n < maxLength/2; n *= 2 {
			options[d] = append(options[d], n, n+n/2)
		}
		options[d] = append(slices.DeleteFunc(options[d], func(n int) bool { return n <= a.Taps || n >= a.Whole }), a.Whole)
		lens[d] = options[d][min(3, len(options[d])-1)]
	}
	for least, improved := p.tilingCost(axes, lens, elementBytes), true; improved; {
		improved = false
		for d := range axes {
			for _, n := range options[d] {
				tried := slices.Clone(lens)
				if tried[d] = n; p.tilingCost(axes, tried, elementBytes) < least {
					lens, least, improved = tried, p.tilingCost(axes, tried, elementBytes), true
				}
			}
		}
	}
	return lens
}

// tilingCost counts in radix-2 stages on one byte.
func (p *Solver) tilingCost(axes []Overlap, lens []int, elementBytes int) float64 {
	const (
		otherStages, rowCost, tileCost = 6, 1500, 15000
		pastL2                         = 1.5
		kernelShare                    = 0.5 // of a tile's work, to transform the kernel
	)
	tiles, points := 1.0, 1.0
	for d, a := range axes {
		if points *= float64(lens[d]); lens[d] != a.Whole {
			tiles *= float64(ceilDiv(a.Result, lens[d]-a.Taps+1))
		}
	}
	bytes := points * float64(elementBytes)
	cost := bytes*(math.Log2(points)+otherStages) + rowCost*points/float64(lens[len(lens)-1]) + tileCost
	if 3*bytes > float64(p.l2) { // the tile, its spectrum and the response
		cost *= pastL2
	}
	return (tiles + kernelShare) * cost
}
