package plan

import (
	"slices"

	"github.com/dlfft/dlfft/internal/solver"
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

func (s DirectSum) tapCount() int {
	count := 1
	for _, w := range s.Windows {
		count *= w.Taps
	}
	return count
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

	// First the innermost dimensions make a row.
	leastRowBytes := min(longRowBytes, max(shortRowBytes, tileBytes/(stepPerOverlap*s.tapCount())))
	rowBytes := size
	for _, d := range b.order {
		box[d] = max(box[d], min(whole[d], solver.CeilDiv(leastRowBytes, rowBytes)))
		if box[d] < whole[d] {
			break
		}
		rowBytes = min(rowBytes*box[d], leastRowBytes)
	}

	// Then a tile that is far too large shrinks, though no step falls far below its overlap.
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
		box[longest] = solver.CeilDiv(box[longest], 2)
	}

	// One that is small grows from the inside out.
	for _, d := range b.order {
		fits := int(tileBytes/bytes()*float64(box[d]+overlaps[d])) - overlaps[d]
		box[d] = min(whole[d], max(box[d], fits))
		if box[d] < whole[d] {
			break
		}
	}
	for d, w := range s.Windows {
		box[d] = solver.CeilDiv(w.Result, solver.CeilDiv(w.Result, box[d])) // the last tile is computed whole, so all should be alike
	}
	return box
}
