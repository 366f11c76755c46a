package plan

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// DirectSum is the step that convolves the problem's item without transforms. Its first operand has the taps, and along each axis
//
//	result[i] = Σ taps[j]·item[Origin + i + j]
//
// It takes the tiles of [OverlapSave], with their edges written out. In a tile each tap is one fixed offset, so
// vectors can run on from the end of one row into the next. The sums that straddle two rows are not kept.
type DirectSum struct {
	Windows   []Window // for each of the item's axes
	Edge      Edge
	Conjugate bool // the taps
}

// A Window is one axis of a [DirectSum].
type Window struct{ Origin, Taps, Result int }

func (s DirectSum) spans(d int) bool { return d < len(s.Windows) }

func (s DirectSum) result(from shape) shape {
	for d, w := range s.Windows {
		from = from.With(d, w.Result)
	}
	return from
}

func (s DirectSum) tapShape(from shape) shape {
	for d, w := range s.Windows {
		from = from.With(d, w.Taps)
	}
	return from
}

func (DirectSum) reads() []int { return []int{tapsInput} }

func (s DirectSum) plan(p part, from, to array) []node { return []node{p.inChunks(steps{s}, from, to)} }

func (s DirectSum) planBatch(b batch) node {
	box := s.box(b)
	inner := 0
	for inner < b.closed() && box[b.dimensions[inner]] == b.axes[inner].Len {
		inner++
	}
	size := 1
	if inner < len(b.axes) {
		size = box[b.dimensions[inner]]
	}
	tiles := OverlapSave{Edge: s.Edge}
	for d, w := range s.Windows {
		overlap := w.Taps - 1
		tiles.Tiling = append(tiles.Tiling, Tiling{Len: box[d] + overlap, Step: box[d], Origin: w.Origin, End: w.Origin + w.Result + overlap, Result: w.Result})
	}
	return b.loop(inner, b.chooseSize(inner, size), func(c batch) []node {
		sums := s.cheapestLayout(c.part, tiles.with(c.from.Shape, tiles.tileLens()))
		c.order = sums.order
		return tiles.eachTile(c.part, c.from, c.to, sums.plan)
	})
}

// box gives the lengths of the part of the result that one tile makes.
func (s DirectSum) box(b batch) []int {
	const (
		tileBytes      = 48 << 10 // it stays in the second-level cache with its sums, and has long rows
		longRowBytes   = 512      // are best read from memory at once
		shortRowBytes  = 128      // have to do where the taps are many
		leastStep      = 16
		stepPerOverlap = 4 // at least, or too much is copied twice
	)
	whole := slices.Clone(b.to.Lens)
	if b.open != none {
		whole[b.open] = tileBytes
	}
	box := slices.Repeat([]int{1}, len(whole))
	overlaps := make([]int, len(whole))
	for d, w := range s.Windows {
		overlaps[d] = w.Taps - 1
		box[d] = min(w.Result, max(leastStep, stepPerOverlap*overlaps[d]))
	}
	size := b.SizeOf(b.from.Format)
	bytes := func() float64 {
		product := float64(size)
		for d, n := range box {
			product *= float64(n + overlaps[d])
		}
		return product
	}
	taps := solver.Product(s.tapShape(b.to.Shape).Lens[:len(s.Windows)])
	leastRowBytes := min(longRowBytes, max(shortRowBytes, tileBytes/(stepPerOverlap*taps)))
	rowBytes := size
	for _, d := range b.order {
		box[d] = max(box[d], min(whole[d], ceilDiv(leastRowBytes, rowBytes)))
		if box[d] < whole[d] {
			break
		}
		rowBytes = min(rowBytes*box[d], leastRowBytes)
	}
	for bytes() > 2*tileBytes {
		longest := 0
		for d := range s.Windows {
			if box[d]-overlaps[d] > box[longest]-overlaps[longest] {
				longest = d
			}
		}
		if box[longest] <= max(overlaps[longest], 1) {
			break
		}
		box[longest] = ceilDiv(box[longest], 2)
	}
	for _, d := range b.order {
		fits := int(tileBytes/bytes()*float64(box[d]+overlaps[d])) - overlaps[d]
		box[d] = min(whole[d], max(box[d], fits))
		if box[d] < whole[d] {
			break
		}
	}
	for d, w := range s.Windows {
		box[d] = ceilDiv(w.Result, ceilDiv(w.Result, box[d])) // the last tile is computed whole, so all should be alike
	}
	return box
}

// A sumLayout says how a tile, its taps and its sums lie in scratch.
type sumLayout struct {
	DirectSum
	tile, taps, sums shape
	order            []int // innermost first

	// Vectors run along that many of the first dimensions as if they were one, in some bodies of the kernel.
	flat, bodies int
	kind         kernel.Kind
	bodyBytes    int
}

// cheapestLayout keeps the source's order, unless the taps change along some dimensions and those are better innermost or outermost.
func (s DirectSum) cheapestLayout(p part, tile shape) (best sumLayout) {
	const reorderingCost = 3 // for each element, in products of vectors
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
	taps := solver.Product(l.taps.Lens[:len(s.Windows)])
	least := 0.0
	for _, order := range [][]int{natural, slices.Concat(others, changing), slices.Concat(changing, others)} {
		l.order = slices.Concat(order, single)
		inLanes := slices.Contains(changing, order[0])
		l.kind, l.bodyBytes = p.TapKernel(tile.Format, inLanes)
		p.order = l.order
		strides, _ := p.layOut(tile)
		run, rows := p.SizeOf(tile.Format), solver.Product(l.sums.Lens)
		dense := run
		for i, d := range order {
			if slices.Contains(changing, d) != inLanes || strides[d] != dense {
				break
			}
			dense *= tile.Lens[d]
			run += (l.sums.Lens[d] - 1) * strides[d]
			rows /= l.sums.Lens[d]
			l.flat = i + 1
			l.bodies = ceilDiv(run, l.bodyBytes)
			cost := float64(rows*l.bodies*taps) * p.TapCost(l.kind)
			if order[0] != natural[0] {
				cost += reorderingCost * float64(solver.Product(tile.Lens))
			}
			if best.order == nil || cost < least {
				best, least = l, cost
			}
		}
	}
	return best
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
	if !l.isInLanes() {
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
	if l.isInLanes() {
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

func (l sumLayout) isInLanes() bool {
	return l.kind == kernel.RealLaneTaps || l.kind == kernel.ComplexLaneTaps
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
