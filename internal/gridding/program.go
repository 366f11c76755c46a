package gridding

// The kernel calls for a block of points. First each point gets a table of its weights, and then its footprint is visited.
//
// A footprint in a volume is a line of planes. To spread, a value is first spread along that line, and then each
// part over its plane; interpolation is the reverse. All of a block's points take their first plane, then their
// second, and so on, since a wide footprint alone would fill the first-level cache.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/gridkernel"
	"github.com/dlfft/dlfft/internal/kernel"
)

// blockBytes is the room for a block's tables, beside the grid's cells in the first-level cache.
const blockBytes = 8 << 10

type program struct {
	weighings []weighing
	plane     footprint // or a whole footprint of lower rank
	line      footprint // across the planes of a volume

	planes, planeBytes, rowBytes int // of the grid
	elemBytes, pointBytes        int
	partsBytes                   int // for a point's number in each plane; 0 below rank 3
	blockPoints                  int
}

// A weighing writes one axis's weights into the tables of a footprint.
type weighing struct {
	weigher
	run     kernel.Func
	inLine  bool
	inTable int // bytes from its start
}

type footprint struct {
	spread, interpolate kernel.Func
	tableBytes          int
}

func newProgram[F float](d *Design) program {
	set := d.kernels
	vectorBytes := set.Lanes * d.elemBytes()
	p := program{elemBytes: d.elemBytes(), pointBytes: d.pointBytes(), planes: d.axes[planes].width}
	p.planeBytes = d.axes[planes].stride * d.elemBytes()
	p.rowBytes = d.axes[rows].stride * d.elemBytes()

	newFootprint := func(rows, vectors int) footprint {
		return footprint{set.Find(gridkernel.Spread, rows, vectors), set.Find(gridkernel.Interpolate, rows, vectors), vectorBytes}
	}
	p.plane = newFootprint(d.axes[rows].width, d.axes[cells].reach/set.Lanes)
	if len(d.Modes) == axisCount {
		vectors := roundUp(p.planes, set.Lanes) / set.Lanes
		p.line = newFootprint(1, vectors)
		p.partsBytes = vectors * vectorBytes
	}

	p.weighings = make([]weighing, len(d.Modes))
	for i := cells; i >= d.firstAxis(); i-- {
		w := weighing{weigher: newWeigher[F](&d.axes[i], set, i != rows, d.Centered), inLine: i == planes}
		w.run = set.Find(gridkernel.Weigh, 1, w.vectors)
		owner := &p.plane
		if w.inLine {
			owner = &p.line
		}
		w.inTable = owner.tableBytes
		owner.tableBytes += w.vectors * vectorBytes
		p.weighings[i-d.firstAxis()] = w
	}
	p.blockPoints = blockBytes / p.plane.tableBytes &^ 7 // so that each array of a block starts on a cache line
	return p
}

// A block is a worker's scratch, with an entry in each array for each point.
type block struct {
	*arguments
	planeTables, lineTables unsafe.Pointer
	values, parts           unsafe.Pointer
	wanted                  unsafe.Pointer // the caller's values
}

// The kernels' arguments are in scratch, since on the stack they would escape to the heap.
type arguments struct {
	nest          kernel.Nest
	cells, points kernel.Stream
	share         int // of the cells, for a footprint's plane
}

const argumentBytes = (int(unsafe.Sizeof(arguments{})) + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1)

func (p *program) scratchBytes() int {
	return argumentBytes + p.blockPoints*(p.plane.tableBytes+p.line.tableBytes+p.elemBytes+p.partsBytes)
}

func (p *program) blockAt(scratch unsafe.Pointer, values Values) (b block) {
	b.wanted = values.Data
	b.arguments = (*arguments)(scratch)
	b.planeTables = unsafe.Add(scratch, argumentBytes)
	b.lineTables = unsafe.Add(b.planeTables, p.blockPoints*p.plane.tableBytes)
	b.parts = unsafe.Add(b.lineTables, p.blockPoints*p.line.tableBytes)
	b.values = unsafe.Add(b.parts, p.blockPoints*p.partsBytes)
	*b.arguments = arguments{nest: kernel.Nest{Loops: [...]kernel.Loop{once, once, once}}}
	return b
}

var once = kernel.Loop{Count: 1}

// weigh completes the tables of some points, but for their cells. It takes the address of the first one's places.
func (p *program) weigh(b block, places unsafe.Pointer, count int) {
	// The hardware would start on the points too late, since they are read in bursts.
	ahead := uintptr(places) + uintptr(3*count*p.pointBytes)
	b.points = kernel.Stream{Next: ahead, End: ahead + uintptr(count*p.pointBytes)}
	b.nest.Loops[1], b.nest.StreamShare = once, p.pointBytes+1
	for i := range p.weighings {
		w := &p.weighings[i]
		tables, tableBytes := b.planeTables, p.plane.tableBytes
		if w.inLine {
			tables, tableBytes = b.lineTables, p.line.tableBytes
		}
		b.nest.SrcStride = w.pieceBytes
		b.nest.Loops[0] = kernel.Loop{Count: count, Dst: tableBytes, Table: p.pointBytes}
		w.run(unsafe.Add(tables, w.inTable), w.coefficients, unsafe.Add(places, i*p.elemBytes/2), nil, &b.nest, 0, &b.points)
		b.nest.StreamShare = 0
	}
}

// clearParts readies the lines across the planes. Spreading adds to them, and interpolation reads their spare lanes.
func (p *program) clearParts(b block, count int) {
	clear(unsafe.Slice((*byte)(b.parts), count*p.partsBytes))
	for i := range count {
		*(*gridkernel.Header)(unsafe.Add(b.lineTables, i*p.line.tableBytes)) = gridkernel.Header{}
	}
}

// spread adds a block's values to the grid.
func (p *program) spread(grid unsafe.Pointer, b block, count int) {
	src, srcBytes := b.values, p.elemBytes
	if p.partsBytes > 0 {
		p.clearParts(b, count)
		b.nest.Loops[0] = kernel.Loop{Count: count, Src: p.elemBytes, Dst: p.partsBytes, Table: p.line.tableBytes}
		p.line.spread(b.parts, b.values, b.lineTables, b.wanted, &b.nest, 0, &b.cells)
		src, srcBytes = b.parts, p.partsBytes
	}
	b.nest.DstStride = p.rowBytes
	b.nest.Loops[0] = kernel.Loop{Count: count, Src: srcBytes, Table: p.plane.tableBytes}
	b.nest.Loops[1] = kernel.Loop{Count: p.planes, Src: p.elemBytes - count*srcBytes, Dst: p.planeBytes, Table: -count * p.plane.tableBytes}
	b.nest.StreamShare = b.share
	p.plane.spread(grid, src, b.planeTables, b.wanted, &b.nest, 0, &b.cells)
}

// interpolate finds a block's values from the grid.
func (p *program) interpolate(b block, grid unsafe.Pointer, count int) {
	dst, dstBytes := b.values, p.elemBytes
	if p.partsBytes > 0 {
		p.clearParts(b, count)
		dst, dstBytes = b.parts, p.partsBytes
	}
	b.nest.SrcStride = p.rowBytes
	b.nest.Loops[0] = kernel.Loop{Count: count, Dst: dstBytes, Table: p.plane.tableBytes}
	b.nest.Loops[1] = kernel.Loop{Count: p.planes, Src: p.planeBytes, Dst: p.elemBytes - count*dstBytes, Table: -count * p.plane.tableBytes}
	b.nest.StreamShare = b.share
	p.plane.interpolate(dst, grid, b.planeTables, b.wanted, &b.nest, 0, &b.cells)
	if p.partsBytes > 0 {
		b.nest.Loops[0] = kernel.Loop{Count: count, Src: p.partsBytes, Dst: p.elemBytes, Table: p.line.tableBytes}
		b.nest.Loops[1], b.nest.StreamShare = once, 0
		p.line.interpolate(b.values, b.parts, b.lineTables, b.wanted, &b.nest, 0, &b.cells)
	}
}
