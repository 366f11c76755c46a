package kernel

// A straight line of vector instructions cannot afford huge angles, denormals or the rules for infinities. So a kernel
// that diverts marks the elements that it covers. At a body that has another, it puts its results aside and returns.
// Go then has the twin do the others, and calls it again for the rest. No element's bits depend on its neighbours.

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/strided"
)

// A diversion is the nest of a kernel that diverts, with room for its report. The generator knows its layout.
type diversion struct {
	Nest        // only the innermost loop runs more than once
	left    int // its rounds from the diverted one on, or 0 if none was
	mask    [LineBytes]byte
	results [2 * LineBytes]byte
}

// A divertingKernel is assembly with what it takes to finish its work.
type divertingKernel struct {
	entry uintptr
	twin  RowFunc
	unit  strided.Axis
	marks []int // for each element of a body, a byte of its lane in the mask
}

func diverting(kind Kind, entry uintptr, lanes int, double bool) Func {
	k := &divertingKernel{entry: entry, twin: Elementwise(kind, double), unit: kind.Unit(double)}
	const chunkBytes = 16
	perChunk := chunkBytes / Complexes.Bytes(double)
	for i := range 2 * lanes {
		lane := i
		if kind.Description().Result == Complexes { // each chunk of the mask is for that chunk of both vectors
			vector, chunk := i/lanes, i%lanes/perChunk
			lane = (2*chunk+vector)*perChunk + i%perChunk
		}
		k.marks = append(k.marks, lane*Reals.Bytes(double))
	}
	return k.run
}

func (k *divertingKernel) run(dst, src, table, constants unsafe.Pointer, nest *Nest, scale float64, stream *Stream) {
	var d diversion
	var at Loop // the offsets of the body in hand
	advance := func(l Loop, rounds int) {
		at.Src, at.Dst, at.Table = at.Src+rounds*l.Src, at.Dst+rounds*l.Dst, at.Table+rounds*l.Table
	}
	inner := nest.Loops[0]
	d.Loops, d.StreamShare = [Depth]Loop{inner, {Count: 1}, {Count: 1}}, nest.StreamShare
	for range nest.Loops[2].Count {
		for range nest.Loops[1].Count {
			for left := inner.Count; left > 0; left = d.left - 1 {
				d.Loops[0].Count, d.left = left, 0
				Jump(unsafe.Add(dst, at.Dst), unsafe.Add(src, at.Src), unsafe.Add(table, at.Table), constants, &d.Nest, scale, stream, k.entry)
				advance(inner, left-d.left)
				if d.left > 0 {
					k.finish(&d, unsafe.Add(dst, at.Dst), unsafe.Add(src, at.Src), unsafe.Add(table, at.Table))
					advance(inner, 1)
				}
			}
			advance(nest.Loops[1], 1)
		}
		advance(nest.Loops[2], 1)
	}
}

// finish completes the body that was diverted.
func (k *divertingKernel) finish(d *diversion, dst, src, table unsafe.Pointer) {
	for i, mark := range k.marks {
		if d.mask[mark] == 0 {
			k.twin(borrowed(&d.results[i*k.unit.Dst]), unsafe.Add(src, i*k.unit.Src), unsafe.Add(table, i*k.unit.Operand), strided.Single)
		}
	}
	copy(strided.Bytes(dst, 0, len(k.marks)*k.unit.Dst), d.results[:])
}

// borrowed hides a pointer from escape analysis, so that what it points to stays on the stack. No twin keeps a pointer.
//
//go:nosplit
//go:nocheckptr
func borrowed(p *byte) unsafe.Pointer {
	address := uintptr(unsafe.Pointer(p))
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
