package gridding

// Two counting sorts, each in cache. The first takes a chunk of the caller's points into the order of their tiles. The
// second gathers a tile's points from all chunks, into the order of their bins. Both are stable, so the result does not depend on the workers.
//
// Between the two, a point's cell is its place in its tile.

import (
	"cmp"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
)

// A sorter has the points between the two sorts.
type sorter[F float, P places[F]] struct {
	*sorted[F, P]
	locators []locator
	chunks   []chunk[F, P]
}

type chunk[F float, P places[F]] struct {
	first      int // of the caller's points
	points     []point[F, P]
	tileStarts []int32 // and then the end
	err        error
}

func (c *chunk[F, P]) tile(tile int) []point[F, P] {
	return c.points[c.tileStarts[tile]:c.tileStarts[tile+1]]
}

func (s *sorted[F, P]) sort(coordinates []Coordinates, workers int) (err error) {
	const cyclesPerPoint = 30
	workers = workersFor(cyclesPerPoint*float64(s.Points), workers)
	t := sorter[F, P]{sorted: s}
	for i, c := range coordinates {
		t.locators = append(t.locators, s.newLocator(s.firstAxis()+i, c))
	}
	refusal := engine.RunTasks(1, 1, s.Points*s.pointBytes(), func(_ int, between unsafe.Pointer) {
		t.cutIntoChunks(unsafe.Slice((*point[F, P])(between), s.Points))
		err = t.sortChunks(workers)
		if err == nil {
			err = t.sortTiles(workers)
		}
	})
	return cmp.Or(refusal, err)
}

func (t *sorter[F, P]) cutIntoChunks(points []point[F, P]) {
	// A chunk and its copy fit in the second-level cache, unless a tile's share of it would be just a few cache lines.
	const usualPoints, pointsPerTile = 8192, 24
	length := int(min(max(usualPoints, pointsPerTile*int64(t.tileCount())), int64(len(points))))
	for first := 0; len(points) > 0; {
		own := points[:min(length, len(points))]
		t.chunks = append(t.chunks, chunk[F, P]{first: first, points: own, tileStarts: make([]int32, t.tileCount()+2)})
		first, points = first+len(own), points[len(own):]
	}
}

func (t *sorter[F, P]) sortChunks(workers int) error {
	const locatedBytes = int(unsafe.Sizeof(located{}))
	most := len(t.chunks[0].points)
	err := engine.RunTasks(len(t.chunks), workers, locatedBytes+most*(8+t.pointBytes()), func(task int, scratch unsafe.Pointer) {
		c := &t.chunks[task]
		keys := unsafe.Slice((*key)(unsafe.Add(scratch, locatedBytes)), len(c.points))
		unsorted := unsafe.Slice((*P)(unsafe.Add(scratch, locatedBytes+8*most)), len(c.points))
		c.err = t.locateChunk(keys, unsorted, c.first, (*located)(scratch))
		if c.err == nil {
			c.sortByTile(keys, unsorted)
		}
	})
	for _, c := range t.chunks {
		err = cmp.Or(err, c.err)
	}
	return err
}

func (t *sorter[F, P]) locateChunk(keys []key, places []P, first int, scratch *located) error {
	for done := 0; done < len(keys); done += locatedAtOnce {
		some := keys[done:min(done+locatedAtOnce, len(keys))]
		clear(some)
		for i := range t.locators {
			if err := t.locators[i].locate(scratch, first+done, len(some)); err != nil {
				return err
			}
			note[F](&t.locators[i], some, unsafe.Pointer(&places[done][i]), int(unsafe.Sizeof(places[0])), scratch)
		}
	}
	return nil
}

func (c *chunk[F, P]) sortByTile(keys []key, places []P) {
	// Each count starts two entries on, and moves back by one as it becomes a start, and again as that is used up.
	counts, next := c.tileStarts[2:], c.tileStarts[1:]
	for _, k := range keys {
		counts[k.tile()]++
	}
	for tile := range counts {
		counts[tile] += next[tile]
	}
	points, first := c.points, c.first
	places = places[:len(keys)]
	for i, k := range keys {
		at := next[k.tile()]
		next[k.tile()] = at + 1
		p := &points[at]
		p.cell, p.index, p.places = k.place(), uint32(first+i), places[i]
	}
}

func (t *sorter[F, P]) sortTiles(workers int) error {
	starts := make([]int, t.tileCount())
	for _, c := range t.chunks {
		for tile := range starts {
			starts[tile] += int(c.tileStarts[tile])
		}
	}
	t.slabs = make([]slab, t.tileCount()*t.slabsPerTile())
	bins := t.slabsPerTile() * t.binsPerSlab()
	return engine.RunTasks(t.tileCount(), workers, 4*bins, func(tile int, scratch unsafe.Pointer) {
		next := unsafe.Slice((*int32)(scratch), bins)
		clear(next)
		shift := log2(t.axes[cells].bin * tileSide)
		for i := range t.chunks {
			countByBin(next, t.chunks[i].tile(tile), shift)
		}
		t.layOutTile(tile, starts[tile], next)
		cells := t.cellsOf(tile)
		for i := range t.chunks {
			placeByBin(t.points, next, t.chunks[i].tile(tile), shift, &cells)
		}
	})
}

func (d *Design) binsPerSlab() int { return d.axes[cells].tile / d.axes[cells].bin * 2 }

// binOf drops the bits of a place in a tile that tell a bin's cells apart. A tile is two bins high.
func binOf(place uint32, shift uint) uint32 { return place>>(shift%32)*2 + place/binRows%2 }

func countByBin[F float, P places[F]](counts []int32, points []point[F, P], shift uint) {
	for i := range points {
		counts[binOf(points[i].cell, shift)]++
	}
}

// layOutTile turns the counts of a tile's bins into their starts, and notes its slabs.
func (t *sorter[F, P]) layOutTile(tile, taken int, bins []int32) {
	crowded, perSlab := t.termsPerCarry(), t.binsPerSlab()
	for i := range t.slabsPerTile() {
		s := &t.slabs[tile*t.slabsPerTile()+i]
		s.start = taken
		for bin, count := range bins[i*perSlab:][:perSlab] {
			bins[i*perSlab+bin] = int32(taken)
			if int(count) > crowded {
				s.crowds = append(s.crowds, span{taken, taken + int(count)})
			}
			taken += int(count)
		}
		s.end = taken
	}
}

// tileCells turns places in a tile into vectors from the grid's start.
type tileCells struct {
	ofRow            [tileSide * tileSide]uint32 // for each plane and row
	toPlane, toLanes uint                        // shifts
	vectorMask       uint32
}

func (d *Design) cellsOf(tile int) (c tileCells) {
	lanes, origin := d.kernels.Lanes, d.offset(d.tileOrigin(tile))
	c.toPlane, c.toLanes = log2(d.placeSteps()[planes]), log2(tileSide*lanes)
	c.vectorMask = uint32(d.axes[cells].tile/lanes - 1)
	for i := range c.ofRow[:d.slabsPerTile()*tileSide] {
		c.ofRow[i] = uint32((origin + d.offset([...]int{i / tileSide, i % tileSide, 0})) >> log2(lanes))
	}
	return c
}

func placeByBin[F float, P places[F]](dst []point[F, P], next []int32, points []point[F, P], shift uint, c *tileCells) {
	toPlane, toLanes, vectorMask := c.toPlane%32, c.toLanes%32, c.vectorMask
	for i := range points {
		from := &points[i]
		place := from.cell
		at := &next[binOf(place, shift)]
		p := &dst[*at]
		*at++
		p.cell = c.ofRow[uint8(place>>toPlane*tileSide+place%tileSide)] + place>>toLanes&vectorMask
		p.index, p.places = from.index, from.places
	}
}
