package gridding

// Two counting sorts: into tiles, which are few enough to be written side by side, and then within each tile, in cache.
// Both are stable, so the order does not depend on the workers.
//
// Between the two, a point's cell is its place in the tile, as the bits cell·plane·row. That is the order of the bins:
// a narrow column of the tile, plane by plane.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
)

// bitsInTile says where each axis's bits start.
var bitsInTile = [axisCount]uint{planes: tileSideBits, rows: 0, cells: 2 * tileSideBits}

// errChanged is for a caller who writes to the points meanwhile.
var errChanged = fmt.Errorf("%w: the points changed while they were read", ErrPoint)

func (s *sorted[F, P]) sort(coordinates []Coordinates, workers int) error {
	const cyclesPerPoint = 30
	workers = workersFor(cyclesPerPoint*float64(s.Points), workers)
	if err := s.sortIntoTiles(coordinates, workers); err != nil {
		return err
	}
	return s.sortIntoBins(workers)
}

// A sorter takes one span of the caller's points into tiles.
type sorter struct {
	span
	next, end []int32 // for each tile, the places that its points have in the result
	err       error
}

// A batch is a sorter's scratch.
type batch struct {
	axes       [axisCount]located
	tile, cell [locatedAtOnce]uint32
}

func (s *sorted[F, P]) sortIntoTiles(coordinates []Coordinates, workers int) error {
	var locators []locator
	for i, c := range coordinates {
		locators = append(locators, s.newLocator(s.firstAxis()+i, c))
	}
	// The sorters' counts should take less room than the points.
	sorters := make([]sorter, max(1, min(workers, s.Points/s.tileCount())))
	for i := range sorters {
		share := func(i int) int { return int(int64(s.Points) * int64(i) / int64(len(sorters))) }
		sorters[i] = sorter{span: span{share(i), share(i + 1)}, next: make([]int32, s.tileCount()), end: make([]int32, s.tileCount())}
	}
	inBatches := func(take func(t *sorter, b *batch, first, count int) error) error {
		err := engine.RunTasks(len(sorters), workers, int(unsafe.Sizeof(batch{})), func(task int, scratch unsafe.Pointer) {
			t, b := &sorters[task], (*batch)(scratch)
			for first := t.start; first < t.span.end && t.err == nil; first += min(locatedAtOnce, t.span.end-first) {
				count := min(locatedAtOnce, t.span.end-first)
				t.err = s.findTiles(b, locators, first, count)
				if t.err == nil {
					t.err = take(t, b, first, count)
				}
			}
		})
		for _, t := range sorters {
			err = cmp.Or(err, t.err)
		}
		return err
	}

	if err := inBatches(countByTile); err != nil {
		return err
	}
	s.tileStarts = makeRoom(sorters)
	return inBatches(s.placeInTiles)
}

// findTiles fills a batch.
func (d *Design) findTiles(b *batch, locators []locator, first, count int) error {
	tiles, cellsInTile := b.tile[:count], b.cell[:count]
	clear(tiles)
	clear(cellsInTile)
	for i := range locators {
		if err := locators[i].locate(&b.axes[i], first, count); err != nil {
			return err
		}
		index := d.firstAxis() + i
		a := &d.axes[index]
		toCell, toTile, inTile := log2(a.pieces)%64, log2(a.tile)%32, bitsInTile[index]%32
		tilesAlong, mask := uint32(a.tiles()), uint32(a.tile-1)
		for j, piece := range b.axes[i].piece[:count] {
			cell := uint32(piece >> toCell)
			tiles[j] = tiles[j]*tilesAlong + cell>>toTile
			cellsInTile[j] |= cell & mask << inTile
		}
	}
	return nil
}

func countByTile(t *sorter, b *batch, _, count int) error {
	for _, tile := range b.tile[:count] {
		t.end[tile]++
	}
	return nil
}

// makeRoom turns the sorters' counts into places, and returns those where the tiles start.
func makeRoom(sorters []sorter) (tileStarts []int) {
	var taken int32
	for tile := range sorters[0].end {
		tileStarts = append(tileStarts, int(taken))
		for _, t := range sorters {
			t.next[tile] = taken
			taken += t.end[tile]
			t.end[tile] = taken
		}
	}
	return append(tileStarts, int(taken))
}

func (s *sorted[F, P]) placeInTiles(t *sorter, b *batch, first, count int) error {
	var masks [axisCount]int64
	for i, a := range s.axes[s.firstAxis():] {
		masks[i] = int64(a.phases*a.pieces - 1)
	}
	points, next, end := s.points, t.next, t.end
	for j, tile := range b.tile[:count] {
		at := next[tile]
		if at == end[tile] {
			return errChanged
		}
		next[tile] = at + 1
		p := &points[at]
		p.cell, p.index = b.cell[j], uint32(first+j)
		for i := range len(p.places) {
			p.places[i] = withPiece[F](b.axes[i].within[j], uint8(b.axes[i].piece[j]&masks[i]))
		}
	}
	return nil
}

func (s *sorted[F, P]) sortIntoBins(workers int) error {
	largest := 0
	for tile := range s.tileCount() {
		largest = max(largest, s.tile(tile).end-s.tile(tile).start)
	}
	workers = min(workers, s.Points/largest) // so their copies together are no larger than the points
	countBytes := 4 * (s.binOf(math.MaxUint32) + 1)
	if largest > (math.MaxInt-countBytes)/s.pointBytes() {
		return fmt.Errorf("%w: %d points cannot be sorted", plan.ErrTooLarge, largest)
	}
	s.crowds = make([][]span, s.tileCount())
	return engine.RunTasks(s.tileCount(), workers, largest*s.pointBytes()+countBytes, func(tile int, scratch unsafe.Pointer) {
		spare := unsafe.Slice((*point[F, P])(scratch), largest)
		counts := unsafe.Slice((*int32)(unsafe.Add(scratch, largest*s.pointBytes())), countBytes/4)
		s.sortTile(tile, spare, counts)
	})
}

// binOf numbers the bin of a cell in a tile.
func (d *Design) binOf(cell uint32) int { return d.binning().of(cell) }

// A binning drops the bits of a cell that tell places in a bin apart.
type binning struct {
	alongShift, acrossBits uint
	alongMask, acrossMask  uint32
}

func (d *Design) binning() binning {
	along := &d.axes[cells]
	b := binning{alongShift: bitsInTile[cells] + log2(along.bin), alongMask: uint32(along.tile/along.bin - 1)}
	if len(d.Modes) > 1 {
		b.acrossBits = uint(len(d.Modes)-1)*tileSideBits - log2(binRows)
	}
	b.acrossMask = 1<<b.acrossBits - 1
	return b
}

func (b binning) of(cell uint32) int {
	return int(cell>>(b.alongShift%32)&b.alongMask<<(b.acrossBits%32) | cell/binRows&b.acrossMask)
}

func (s *sorted[F, P]) sortTile(tile int, spare []point[F, P], next []int32) {
	own := s.tile(tile)
	points := s.points[own.start:own.end]
	if len(points) == 0 {
		return
	}
	spare = spare[:copy(spare, points)]
	bins := s.binning()
	clear(next)
	for i := range spare {
		next[bins.of(spare[i].cell)]++
	}

	taken, crowded := 0, s.termsPerCarry()
	for bin, count := range next {
		next[bin] = int32(taken)
		if int(count) > crowded {
			s.crowds[tile] = append(s.crowds[tile], span{own.start + taken, own.start + taken + int(count)})
		}
		taken += int(count)
	}
	s.crowds[tile] = slices.Clip(s.crowds[tile])

	toVectors := log2(s.kernels.Lanes)
	origin := uint32(s.offset(s.tileOrigin(tile)) >> toVectors)
	planeStride, rowStride := uint32(s.axes[planes].stride>>toVectors), uint32(s.axes[rows].stride>>toVectors)
	alongShift := (bitsInTile[cells] + toVectors) % 32
	for i := range spare {
		cell := spare[i].cell
		at := &next[bins.of(cell)]
		p := &points[*at]
		*at++
		*p = spare[i]
		p.cell = origin + cell/tileSide%tileSide*planeStride + cell%tileSide*rowStride + cell>>alongShift
	}
}
