package plan

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// TileCopy is the leaf that fills a tile from the item, or if Out is set keeps its part. The item's buffer is at index t·Step
// along each axis, and With is a cursor that counts the tiles in row-major order.
type TileCopy struct {
	OverlapSave
	solver.Ports
	Axes      []strided.Axis // by dimension, with the source's lengths
	Order     []int          // of the dimensions in the tile, innermost first
	Size      int
	Out       bool
	IsCleared bool // the tile has its zeros already
}

func (c TileCopy) String() string {
	if c.Out {
		return fmt.Sprint("keep ", c.lengths(func(t Tiling) int { return min(t.Step, t.Result) }))
	}
	return fmt.Sprint("fill a tile of ", c.tileLens())
}

// A tileInHand is one round of the loop over a chunk's tiles.
type tileInHand struct {
	part
	tiles    OverlapSave
	from, to array
	cursor   recipe.Place
}

func (t tileInHand) fill(tile array) []node {
	const shortRowBytes = 512 // whose ends take longer to clear than the whole row
	rowBytes := t.SizeOf(tile.Format)
	for _, d := range t.order {
		rowBytes *= tile.Lens[d]
		if t.tiles.spans(d) {
			break
		}
	}
	if t.tiles.Edge == ZeroEdge && rowBytes <= shortRowBytes {
		return []node{t.cleared(tile), t.copy(t.from, tile, TileCopy{IsCleared: true})}
	}
	return []node{t.copy(t.from, tile, TileCopy{})}
}

func (t tileInHand) keep(tile array) []node { return []node{t.copy(tile, t.to, TileCopy{Out: true})} }

// copy completes a leaf that has only its flags.
func (t tileInHand) copy(from, to array, leaf TileCopy) node {
	const copyCost = 8 // instructions for a vector
	defer t.Follow()()
	leaf.OverlapSave = t.tiles
	leaf.Ports = solver.Ports{From: from.Place, To: to.Place, With: t.cursor}
	leaf.Axes = t.axes(from, to)
	leaf.Order = t.order
	leaf.Size = t.SizeOf(from.Format)
	elements := solver.Product(t.tiles.with(from.Shape, t.tiles.tileLens()).Lens)
	return t.Leaf(leaf, from.Place, to.Place, elements, copyCost, 0)
}
