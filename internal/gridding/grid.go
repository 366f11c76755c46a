package gridding

// How the grid lies in memory, and its halos.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/kernel"
)

// halo is how far a footprint may reach past the vector or cell in which it starts.
func (a *axis) halo() int { return a.reach - a.alignment }

// extent counts the cells that any footprint reaches.
func (a *axis) extent() int { return roundUp(a.length, a.alignment) + a.halo() }

// A row is an odd number of cache lines, and a plane an odd number of rows, so that a footprint's rows fall in different cache sets.
func (d *Design) rowStride() int {
	perLine := kernel.LineBytes / d.elemBytes()
	return (roundUp(d.axes[cells].extent(), perLine)/perLine | 1) * perLine
}

func (d *Design) rowsPerPlane() int { return d.axes[rows].extent() | 1 }

// gridCells includes the halos and the padding. It is a float so that it cannot overflow before the limit is checked.
func (d *Design) gridCells() float64 {
	return float64(d.axes[planes].extent()) * float64(d.rowsPerPlane()) * float64(d.rowStride())
}

// GridBytes is the room that a grid takes. It must start on a cache line.
func (d *Design) GridBytes() int { return int(d.gridCells()) * d.elemBytes() }

// Grid gives the lengths and strides, in elements, of the cells that the FFT transforms.
func (d *Design) Grid() (shape, strides []int) {
	for _, a := range d.axes[d.firstAxis():] {
		shape = append(shape, a.length)
		strides = append(strides, a.stride)
	}
	return shape, strides
}

// layOut completes the design that has been chosen.
func (d *Design) layOut() {
	d.axes[cells].stride = 1
	d.axes[rows].stride = d.rowStride()
	d.axes[planes].stride = d.rowStride() * d.rowsPerPlane()
	d.choosePieces()
	d.chooseTiles()
}

// A grid is a design's memory, as reals.
type grid[F float] struct {
	*Design
	reals []F
}

func gridAt[F float](d *Design, memory unsafe.Pointer) grid[F] {
	return grid[F]{d, unsafe.Slice((*F)(memory), 2*int(d.gridCells()))}
}

// row gives that many cells, from a place on.
func (g grid[F]) row(at [axisCount]int, length int) []F {
	return g.reals[2*g.offset(at):][:2*length]
}

func (d *Design) offset(at [axisCount]int) int {
	return at[planes]*d.axes[planes].stride + at[rows]*d.axes[rows].stride + at[cells]
}

// foldHalos adds each cell of the halos to the one that it stands for.
func (g grid[F]) foldHalos(workers int) error {
	return engine.RunTasks(g.axes[planes].length, workers, 0, func(plane int, _ unsafe.Pointer) {
		g.eachHaloPlane(plane, add)
		g.eachHaloRow(plane, add)
		g.eachHaloOfRow(plane, add)
	})
}

// fillHalos is the adjoint of foldHalos: it copies each cell to those that stand for it.
func (g grid[F]) fillHalos(workers int) error {
	fill := func(own, halo []F) { copy(halo, own) }
	return engine.RunTasks(g.axes[planes].length, workers, 0, func(plane int, _ unsafe.Pointer) {
		g.eachHaloOfRow(plane, fill)
		g.eachHaloRow(plane, fill)
		g.eachHaloPlane(plane, fill)
	})
}

// The next three pair runs of a halo with the plane's own cells that they stand for. A halo may be longer than its axis.

func (g grid[F]) eachHaloPlane(plane int, visit func(own, halo []F)) {
	a, width := &g.axes[planes], g.axes[cells].extent()
	for halo := plane + a.length; halo < a.extent(); halo += a.length {
		for row := range g.axes[rows].extent() {
			visit(g.row([...]int{plane, row, 0}, width), g.row([...]int{halo, row, 0}, width))
		}
	}
}

func (g grid[F]) eachHaloRow(plane int, visit func(own, halo []F)) {
	a, width := &g.axes[rows], g.axes[cells].extent()
	for halo := a.length; halo < a.extent(); halo++ {
		visit(g.row([...]int{plane, halo % a.length, 0}, width), g.row([...]int{plane, halo, 0}, width))
	}
}

func (g grid[F]) eachHaloOfRow(plane int, visit func(own, halo []F)) {
	length, extent := g.axes[cells].length, g.axes[cells].extent()
	for row := range g.axes[rows].length {
		reals := g.row([...]int{plane, row, 0}, extent)
		for halo := length; halo < extent; halo += length {
			visit(reals, reals[2*halo:2*min(halo+length, extent)])
		}
	}
}

func add[F float](sums, terms []F) {
	sums = sums[:len(terms)]
	for i, term := range terms {
		sums[i] += term
	}
}
