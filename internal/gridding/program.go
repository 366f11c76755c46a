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

// A program is a design's kernels, with the sizes that their calls need.
type program struct {
	weighing     kernel.Func
	coefficients unsafe.Pointer
	pieceBytes   int // of the coefficients for one piece

	plane footprint // or a whole footprint of lower rank
	line  footprint // across the planes of a volume

	planes, planeBytes, rowBytes int // of the grid
	elemBytes, pointBytes        int
	tableBytes, lineTable        int // for a point, and where its line's part of that starts
	partsBytes                   int // for a point's number in each plane; 0 below rank 3
	blockPoints                  int
}

type footprint struct{ spread, interpolate kernel.Func }

func (d *Design) footprint(rows, vectors int) footprint {
	return footprint{
		d.kernels.Find(gridkernel.Shape{Kind: gridkernel.Spread, Rows: rows, Vectors: vectors}),
		d.kernels.Find(gridkernel.Shape{Kind: gridkernel.Interpolate, Rows: rows, Vectors: vectors}),
	}
}

func newProgram[F float](d *Design) program {
	set, headerBytes := d.kernels, gridkernel.HeaderBytes(d.vectorBytes())
	p := program{elemBytes: d.elemBytes(), pointBytes: d.pointBytes(), planes: d.axes[planes].width}
	p.planeBytes = d.axes[planes].stride * d.elemBytes()
	p.rowBytes = d.axes[rows].stride * d.elemBytes()
	p.coefficients, p.pieceBytes = newCoefficients[F](d)
	p.plane = d.footprint(d.axes[rows].width, d.axes[cells].reach/set.Lanes)

	weights := gridkernel.Shape{Kind: gridkernel.WeighLine, Vectors: d.axes[cells].weightVectors(set), Degree: d.degree}
	if len(d.Modes) > 1 {
		weights.Kind, weights.Rows = gridkernel.WeighPlane, d.axes[rows].weightVectors(set)
	}
	p.tableBytes = headerBytes + (weights.Vectors+weights.Rows)*d.vectorBytes()
	p.blockPoints = blockBytes / p.tableBytes &^ 7 // so that a block's tables are whole cache lines
	if len(d.Modes) == axisCount {
		weights.Kind = gridkernel.WeighVolume
		p.lineTable = p.tableBytes
		p.tableBytes += headerBytes + weights.Rows*d.vectorBytes()
		p.partsBytes = roundUp(p.planes, set.Lanes) * d.elemBytes()
		p.line = d.footprint(1, p.partsBytes/d.vectorBytes())
	}
	p.weighing = set.Find(weights)
	return p
}

// A block is one worker's memory.
type block struct {
	*arguments
	tables, parts unsafe.Pointer // with an entry for each point
	grid          unsafe.Pointer
	values        Values
}

// The kernels' arguments are in scratch, since on the stack they would escape to the heap.
type arguments struct {
	nest          kernel.Nest
	cells, points kernel.Stream
	share         int // of the cells, for a footprint's plane
}

const argumentBytes = (int(unsafe.Sizeof(arguments{})) + kernel.LineBytes - 1) &^ (kernel.LineBytes - 1)

var once = kernel.Loop{Count: 1}

func (p *program) scratchBytes() int {
	return argumentBytes + p.blockPoints*(p.tableBytes+p.partsBytes)
}

func (p *program) blockAt(scratch, grid unsafe.Pointer, values Values) block {
	b := block{arguments: (*arguments)(scratch), grid: grid, values: values}
	b.tables = unsafe.Add(scratch, argumentBytes)
	b.parts = unsafe.Add(b.tables, p.blockPoints*p.tableBytes)
	*b.arguments = arguments{nest: kernel.Nest{Loops: [...]kernel.Loop{once, once, once}}}
	return b
}

// weigh writes the tables of some points. Each table also names a value of the next block for the kernels to prefetch, since values lie in no order.
// For that it reads the indices of count more points, which may be past the span or in the padding.
func (p *program) weigh(b block, points unsafe.Pointer, count int) {
	bytes := count * p.pointBytes
	// The hardware would start on the points too late, since they are read in bursts.
	ahead := uintptr(points) + uintptr(3*bytes)
	b.points = kernel.Stream{Next: ahead, End: ahead + uintptr(bytes)}

	n := &b.nest
	n.SrcStride, n.DstStride, n.SrcAhead, n.StreamShare = p.pieceBytes, b.values.Stride, bytes, p.pointBytes+1
	n.Loops[0], n.Loops[1] = kernel.Loop{Count: count, Dst: p.tableBytes, Table: p.pointBytes}, once
	p.weighing(b.tables, p.coefficients, points, nil, n, 0, &b.points)

	// Spreading adds to the parts, and interpolation reads their spare lanes.
	clear(unsafe.Slice((*byte)(b.parts), count*p.partsBytes))
	n.SrcStride, n.DstStride = p.rowBytes, p.rowBytes
}

// spread adds the values of a block that has been weighed to the grid.
func (p *program) spread(b block, count int) {
	n, src := &b.nest, b.values.Data
	if p.partsBytes > 0 {
		n.Loops[0], n.StreamShare = kernel.Loop{Count: count, Dst: p.partsBytes, Table: p.tableBytes}, 0
		p.line.spread(b.parts, src, unsafe.Add(b.tables, p.lineTable), b.values.Data, n, 0, nil)
		src = b.parts
	}
	n.Loops[0], n.StreamShare = kernel.Loop{Count: count, Src: p.partsBytes, Table: p.tableBytes}, b.share
	n.Loops[1] = kernel.Loop{Count: p.planes, Src: p.elemBytes - count*p.partsBytes, Dst: p.planeBytes, Table: -count * p.tableBytes}
	p.plane.spread(b.grid, src, b.tables, b.values.Data, n, 0, &b.cells)
}

// interpolate finds the values of a block that has been weighed, from the grid.
func (p *program) interpolate(b block, count int) {
	n, dst := &b.nest, b.values.Data
	if p.partsBytes > 0 {
		dst = b.parts
	}
	n.Loops[0], n.StreamShare = kernel.Loop{Count: count, Dst: p.partsBytes, Table: p.tableBytes}, b.share
	n.Loops[1] = kernel.Loop{Count: p.planes, Src: p.planeBytes, Dst: p.elemBytes - count*p.partsBytes, Table: -count * p.tableBytes}
	p.plane.interpolate(dst, b.grid, b.tables, b.values.Data, n, 0, &b.cells)
	if p.partsBytes > 0 {
		n.Loops[0], n.Loops[1], n.StreamShare = kernel.Loop{Count: count, Src: p.partsBytes, Table: p.tableBytes}, once, 0
		p.line.interpolate(b.values.Data, b.parts, unsafe.Add(b.tables, p.lineTable), b.values.Data, n, 0, nil)
	}
}
