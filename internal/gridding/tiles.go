package gridding

// A tile is the points whose footprints start in one box of the grid, and is one worker's task.
// Tiles are coloured by whether their place along each axis is odd. Those of one colour reach no common cell, and
// the colours take turns. So each cell has its terms in one order, whatever the workers.
//
// A slab is the points of a tile that start in one plane. Within it they are sorted into bins, whose footprints stay in the first-level cache.

import "math/bits"

const (
	// tileSide is the planes and the rows of a tile. It is no less than any halo.
	tileSide = 16

	// A tile's rows are long, unless a slab's cells and the next one's would pass slabBytes, or there would be too few tiles to share.
	longestTileRow, shortestTileRow = 2048, 64
	slabBytes                       = 256 << 10 // the smallest second-level cache
	enoughTiles                     = 16

	// A bin is as high as its tile. Shorter ones would have each point wait for the stores of the last.
	binRow, binOfLine = 8, 64
)

// A box is the cells from low up to high.
type box struct{ low, high [axisCount]int }

func (d *Design) chooseTiles() {
	deep, across, along := &d.axes[planes], &d.axes[rows], &d.axes[cells]
	deep.tile, deep.bin = 1, 1
	across.tile, across.bin = tileSide, tileSide
	along.tile, along.bin = longestTileRow, binRow
	switch len(d.Modes) {
	case 1:
		along.bin = binOfLine
	case axisCount:
		deep.tile = tileSide
	}
	rowsInCache := (deep.width + 1) * min(tileSide+across.halo(), across.extent())
	for ; along.tile > shortestTileRow; along.tile /= 2 {
		fits := rowsInCache*along.tile*d.elemBytes() <= slabBytes
		if fits && along.tile < 2*along.length && d.tileCount() >= enoughTiles {
			break
		}
	}
}

func (a *axis) bins() int { return (a.length + a.bin - 1) / a.bin }

// binStride is what a step along an axis adds to a bin's number. Bins are numbered in row-major order.
func (d *Design) binStride(index int) int {
	stride := 1
	for _, inner := range d.axes[index+1:] {
		stride *= inner.bins()
	}
	return stride
}

func (d *Design) binCount() int { return d.axes[planes].bins() * d.binStride(planes) }

// binsOf gives the numbers of a slab's bins. It has none if it lies past the last plane.
func (d *Design) binsOf(slab int) (first, end int) {
	origin := d.tileOrigin(slab / d.slabsPerTile())
	origin[planes] += slab % d.slabsPerTile()
	if origin[planes] >= d.axes[planes].length {
		return 0, 0
	}
	for i := range d.axes {
		first += origin[i] / d.axes[i].bin * d.binStride(i)
	}
	along := &d.axes[cells]
	return first, first + min(along.tile/along.bin, along.bins()-origin[cells]/along.bin)
}

func (d *Design) slabsPerTile() int { return d.axes[planes].tile }

func (a *axis) tiles() int { return (a.length + a.tile - 1) / a.tile }

func (d *Design) tileCount() int {
	return d.axes[planes].tiles() * d.axes[rows].tiles() * d.axes[cells].tiles()
}

// tileOrigin gives a tile's first cell. Tiles are numbered in row-major order.
func (d *Design) tileOrigin(tile int) (origin [axisCount]int) {
	for i := cells; i >= planes; i-- {
		a := &d.axes[i]
		origin[i] = tile % a.tiles() * a.tile
		tile /= a.tiles()
	}
	return origin
}

// tilesByColour lists the colours that have any tile, in an order in which a tile comes after the even ones beside it.
func (d *Design) tilesByColour() (colours [][]int32) {
	var all [1 << axisCount][]int32
	for tile := range d.tileCount() {
		colour := 0
		for i, start := range d.tileOrigin(tile) {
			colour = 2*colour + start/d.axes[i].tile%2
		}
		all[colour] = append(all[colour], int32(tile))
	}
	for _, tiles := range all {
		if len(tiles) > 0 {
			colours = append(colours, tiles)
		}
	}
	return colours
}

// firstReached gives the cells that no earlier colour reaches. A tile clears those, and then finds them in cache.
func (d *Design) firstReached(tile int) (b box) {
	for i, start := range d.tileOrigin(tile) {
		a := &d.axes[i]
		isOdd := start/a.tile%2 == 1
		b.low[i], b.high[i] = start, start+a.tile+a.halo()
		if isOdd {
			b.low[i], b.high[i] = start+a.halo(), start+a.tile
		}
		if isLast := start+a.tile >= a.length; isLast {
			b.high[i] = a.extent()
		}
	}
	return b
}

// lastPlaneReached is the part of a slab's cells that the slab before it does not reach.
func (d *Design) lastPlaneReached(slab int) (b box) {
	b.low = d.tileOrigin(slab / d.slabsPerTile())
	for i := range d.axes {
		a := &d.axes[i]
		b.high[i] = min(b.low[i]+a.tile+a.halo(), a.extent())
	}
	b.low[planes] += slab%d.slabsPerTile() + d.axes[planes].halo()
	b.high[planes] = min(b.low[planes]+1, b.high[planes])
	return b
}

// reachedByBin gives the cells that the points of a cell's bin may reach.
func (d *Design) reachedByBin(offset int) (b box) {
	for i, a := range d.axes {
		b.low[i] = offset / a.stride / a.bin * a.bin
		b.high[i] = min(b.low[i]+a.bin+a.halo(), a.extent())
		offset %= a.stride
	}
	return b
}

// eachRow visits the rows of a box.
func (g grid[F]) eachRow(b box, visit func(reals []F)) {
	for plane := b.low[planes]; plane < b.high[planes]; plane++ {
		for row := b.low[rows]; row < b.high[rows]; row++ {
			visit(g.row([...]int{plane, row, b.low[cells]}, b.high[cells]-b.low[cells]))
		}
	}
}

func log2(powerOfTwo int) uint { return uint(bits.TrailingZeros(uint(powerOfTwo))) }
