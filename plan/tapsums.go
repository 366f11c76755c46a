package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// The work of a [DirectSum] on one tile.

// A sumLayout says how a tile, its taps and its sums lie in scratch.
type sumLayout struct {
	DirectSum
	tile, taps, sums shape
	order            []int // innermost first

	// Vectors run along that many of the first dimensions as if they were one, in some bodies of the kernel.
	flat, bodies int
	kind         kernel.Kind
	bodyBytes    int
	inLanes      bool // each lane has taps of its own
}

// cheapestLayout keeps the source's order, unless the taps change along some dimensions and those are better innermost or outermost.
func (s DirectSum) cheapestLayout(p part, tile shape) (best sumLayout) {
	const reorderingCost = 3 // for each element, in instructions
	l := sumLayout{DirectSum: s, tile: tile, taps: s.tapShape(tile), sums: tile}
	var changing, others, single []int
	for _, d := range p.order {
		switch {
		case s.spans(d):
			l.sums = l.sums.With(d, tile.Lens[d]-s.Windows[d].Taps+1)
			others = append(others, d)
		case tile.Lens[d] == 1:
			single = append(single, d)
		case p.inputs[tapsInput].Strides[d] == 0:
			l.taps = l.taps.With(d, 1)
			others = append(others, d)
		default:
			changing = append(changing, d)
		}
	}
	natural := slices.DeleteFunc(slices.Clone(p.order), func(d int) bool { return slices.Contains(single, d) })
	least := math.Inf(1)
	for _, order := range [][]int{natural, slices.Concat(others, changing), slices.Concat(changing, others)} {
		l.order = slices.Concat(order, single)
		l.inLanes = slices.Contains(changing, order[0])
		l.kind, l.bodyBytes = p.TapKernel(tile.Format, l.inLanes)
		flattened, bodies := l.flattened(p, changing)
		cost := float64(bodies) * float64(s.tapCount()) * p.TapCost(l.kind)
		if order[0] != natural[0] {
			cost += reorderingCost * float64(solver.Product(tile.Lens))
		}
		if cost < least {
			best, least = flattened, cost
		}
	}
	return best
}

// flattened lets vectors run along as many dimensions as gives the tile the fewest bodies.
// Those have to be contiguous, and the taps have to change along all of them or along none.
func (l sumLayout) flattened(p part, changing []int) (best sumLayout, fewest int) {
	p.order = l.order
	strides, _ := p.layOut(l.tile)
	runBytes := p.SizeOf(l.tile.Format)
	contiguous := runBytes
	runs := solver.Product(l.sums.Lens)
	fewest = math.MaxInt
	for i, d := range l.order {
		if slices.Contains(changing, d) != l.inLanes || strides[d] != contiguous {
			break
		}
		contiguous *= l.tile.Lens[d]
		runBytes += (l.sums.Lens[d] - 1) * strides[d]
		runs /= l.sums.Lens[d]
		l.flat = i + 1
		l.bodies = solver.CeilDiv(runBytes, l.bodyBytes)
		if runs*l.bodies < fewest {
			best, fewest = l, runs*l.bodies
		}
	}
	return best, fewest
}

// tapAxis is the dimension whose taps the kernel takes several at a time.
func (s DirectSum) tapAxis() (most int) {
	for d, w := range s.Windows {
		if w.Taps >= s.Windows[most].Taps {
			most = d
		}
	}
	return most
}

func (l sumLayout) plan(t tileInHand) []node {
	size := t.SizeOf(l.tile.Format)
	tile := l.inScratch(t.part, l.tile)

	// Rows of sums have room for their last body, since what that adds must not reach another row.
	sums := array{Array: solver.Array{Shape: l.sums, Strides: slices.Clone(tile.Strides)}}
	sumBytes := l.bodies * l.bodyBytes
	for _, d := range l.order[l.flat:] {
		sums.Strides[d] = sumBytes
		sumBytes *= l.sums.Lens[d]
	}
	sums.Place = t.Scratch(float64(sumBytes))

	along := l.tapAxis()
	forTaps := t.part
	if !l.inLanes {
		forTaps.order = withInnermost(l.order, along)
	}
	taps := l.inScratch(forTaps, l.taps)
	given := array{Array: t.inputs[tapsInput]}
	given.Shape = l.taps

	leaf := TapSums{Ports: solver.Ports{From: tile.Place, To: sums.Place, With: taps.Place}, Kind: l.kind, Conjugate: l.Conjugate}
	for d, w := range l.Windows {
		a := strided.Axis{Len: w.Taps, Src: tile.Strides[d], Operand: taps.Strides[d]}
		if d == along {
			leaf.Taps = a
		} else {
			leaf.OtherTaps = append(leaf.OtherTaps, a)
		}
	}
	leaf.Around = []strided.Axis{{Len: l.bodies, Src: l.bodyBytes, Dst: l.bodyBytes}}
	if l.inLanes {
		leaf.Around[0].Operand = l.bodyBytes
	}
	for _, d := range l.order[l.flat:] {
		a := strided.Axis{Len: l.sums.Lens[d], Src: tile.Strides[d], Dst: sums.Strides[d]}
		if !l.spans(d) && l.taps.Lens[d] > 1 {
			a.Operand = taps.Strides[d]
		}
		leaf.Around = append(leaf.Around, a)
	}
	tapCount := float64(leaf.Taps.Len * strided.Volume(leaf.OtherTaps))
	summing := t.Leaf(leaf, tile.Place, sums.Place, sumBytes/t.ElementBytes(), 2*tapCount, 4*tapCount)
	clearing := t.Clear(sums.Place, size, strided.Axis{Len: sumBytes / size, Dst: size})
	return slices.Concat(t.fill(tile), []node{t.copied(given, taps), clearing, summing}, t.keep(sums))
}

// withInnermost moves a dimension to the start of an order.
func withInnermost(order []int, d int) []int {
	i := slices.Index(order, d)
	return slices.Concat(order[i:i+1], order[:i], order[i+1:])
}

// inScratch leaves room for the last body to read past the array's end.
func (l sumLayout) inScratch(p part, s shape) array {
	strides, bytes := p.layOut(s)
	return array{Array: solver.Array{Place: p.Scratch(bytes + float64(l.bodyBytes)), Shape: s, Strides: strides}}
}

// TapSums is the leaf that adds to each sum of a tile its products with the taps, which are at With.
type TapSums struct {
	solver.Ports
	Kind      kernel.Kind
	Taps      strided.Axis   // which the kernel takes several at a time
	OtherTaps []strided.Axis // along the other axes of the item
	Around    []strided.Axis // the kernel's bodies, and then the rows
	Conjugate bool
}

func (s TapSums) String() string {
	text := fmt.Sprint("direct sum of ", s.Taps.Len*strided.Volume(s.OtherTaps), " taps")
	if s.Kind == kernel.RealLaneTaps || s.Kind == kernel.ComplexLaneTaps {
		return text + ", a kernel in each lane"
	}
	return text
}
