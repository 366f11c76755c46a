package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// A Sweep is the elements of a leaf that is no transform: a line, and the axes around it.
type Sweep struct {
	Ports
	Line   strided.Axis
	Around []strided.Axis
}

// reversed exchanges a sweep's source and destination.
func (s Sweep) reversed() Sweep {
	s.From, s.To, s.Line.Src, s.Line.Dst, s.Around = s.To, s.From, s.Line.Dst, s.Line.Src, slices.Clone(s.Around)
	for i, a := range s.Around {
		s.Around[i].Src, s.Around[i].Dst = a.Dst, a.Src
	}
	return s
}

// elementwiseCost is about what a sweep takes for each vector.
const elementwiseCost = 8

func (p *Solver) sweep(algorithm fmt.Stringer, s Sweep, flops float64) node {
	return p.Leaf(algorithm, s.From, s.To, s.Line.Len*strided.Volume(s.Around), elementwiseCost, flops)
}

// pieceElements is enough to repay a round of a loop.
const pieceElements = 16 << 10

// sweeps covers axes with the leaves that body gives, in pieces that workers can share.
func (p *Solver) sweeps(at Ports, axes []axis, body func(Sweep) []node) node {
	return p.pieces(at, strided.Merged(axes), pieceElements, func(piece []axis) []node { return body(Sweep{at, piece[0], piece[1:]}) })
}

// pieces loops over pieces of some axes, each with at most room of their places, and gives body a piece's axes.
func (p *Solver) pieces(at Ports, axes []axis, room int, body func(piece []axis) []node) node {
	inner := 0
	for ; inner < len(axes) && axes[inner].Len <= room; inner++ {
		room /= axes[inner].Len
	}
	along, _ := strided.Take(axes, inner)
	return p.Loop(at, CutInto(room, axes[inner:]), func(size int) []node {
		return body(slices.Concat(axes[:inner], []axis{along.Every(1, size)}))
	})
}

// Zero is the leaf that clears elements of Size bytes.
type Zero struct {
	At   recipe.Place
	Axes []strided.Axis
	Size int
}

func (Zero) String() string { return "zero" }

// Clear plans a leaf that zeroes the elements along some axes.
func (p *Solver) Clear(at recipe.Place, size int, axes ...strided.Axis) recipe.Node {
	return p.Leaf(Zero{at, axes, size}, at, at, CeilDiv(strided.Volume(axes)*size, 2*p.elemBytes), elementwiseCost, 0)
}

func (p *Solver) zero(at place, bytes int) node {
	return p.Clear(at, 1, axis{Len: bytes, Dst: 1})
}
