package engine

import (
	"cmp"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A node is a sequence, a loop, a permutation, a call or a program.
type node interface {
	// run may share its work among that many workers, of which the caller is one.
	run(f *frame, workers int)
	// visit calls see for each kernel statement, with the number of times that its body runs.
	visit(times float64, see func(s *statement, bodies float64))
}

// A frame is one worker's place in the tree.
type frame struct {
	bases   [recipe.MaxBuffers]unsafe.Pointer
	offsets [recipe.MaxBuffers]int // kept apart from bases, since a pointer may not leave its object

	scratch unsafe.Pointer // the worker's own
	used    int            // bytes of that

	further    int // operands
	constants  [2]unsafe.Pointer
	direction  int
	scale      float64
	items      int
	spareBytes int64 // that helpers may take as scratch

	streams streams
	nest    kernel.Nest // for a call whose strides have to be worked out

	recording *Recording // nil, unless this run is being recorded
}

func (f *frame) begin(t *Transform, c *Call) {
	f.startAt(recipe.Source, c.Src)
	f.startAt(recipe.Destination, c.Dst)
	f.startAt(recipe.Operand, c.Operand)
	f.constants = t.Recipe.Kernels.Constants
	f.scale = c.Scale * t.Recipe.Gain
	f.items = c.Items
	// Scratch past the idle cap would have to be allocated again for every call.
	f.spareBytes = min(c.Limit-t.peakBytes, int64(idleScratchCap-t.scratchBytes))
	f.used = 0
	f.streams.count = 0
	f.direction = directionIndex(c.Inverse)
}

// directionIndex selects among a kernel's constants, and among a table's halves.
func directionIndex(inverse bool) int {
	if inverse {
		return 1
	}
	return 0
}

// startAt puts a buffer at an address.
func (f *frame) startAt(b recipe.Buffer, start unsafe.Pointer) {
	f.bases[b] = start
	f.offsets[b] = 0
}

func (f *frame) takeFurther(operands []unsafe.Pointer) {
	for _, operand := range operands {
		f.further++
		f.startAt(recipe.Operand+recipe.Buffer(f.further), operand)
	}
}

// end lets go of the caller's memory.
func (f *frame) end() {
	f.bases[recipe.Source], f.bases[recipe.Destination], f.bases[recipe.Operand] = nil, nil, nil
	f.recording = nil
	for ; f.further > 0; f.further-- {
		f.bases[int(recipe.Operand)+f.further] = nil
	}
}

type call struct {
	*recipe.Call
	body node
}

func (c *call) run(f *frame, workers int) {
	direction, scale := f.direction, f.scale
	f.direction = directionIndex(c.Inverse)
	f.scale = cmp.Or(c.Scale, scale)
	c.body.run(f, workers)
	f.direction, f.scale = direction, scale
}

func (c *call) visit(times float64, see func(*statement, float64)) { c.body.visit(times, see) }

type sequence struct {
	scratch  []recipe.Allocation
	views    []view
	nodes    []node
	workers  int
	prefetch []recipe.Span
}

// A view is a buffer that starts at a table, or else at a place in another buffer.
type view struct {
	buffer recipe.Buffer
	table  *table
	alias  *place
}

func (v view) start(f *frame) unsafe.Pointer {
	if v.table != nil {
		return v.table.data[0]
	}
	return f.at(*v.alias, 0)
}

func (s *sequence) run(f *frame, workers int) {
	used, streams := f.used, f.streams.count
	for i := range s.scratch {
		a := &s.scratch[i] // a copy would be a tenth of a short call
		f.startAt(a.Buffer, unsafe.Add(f.scratch, f.used))
		f.used += int(a.Bytes)
	}
	for _, v := range s.views {
		f.startAt(v.buffer, v.start(f))
	}
	for i := range s.prefetch {
		if f.needs(&s.prefetch[i]) {
			f.prefetch(&s.prefetch[i], 0)
		}
	}
	for _, n := range s.nodes {
		n.run(f, min(workers, s.workers))
	}
	f.used = used
	for _, v := range s.views {
		f.bases[v.buffer] = nil // lets go of the caller's memory
	}
	if f.streams.count != streams {
		f.streams.keep(streams)
	}
}

func (s *sequence) visit(times float64, see func(*statement, float64)) {
	for _, n := range s.nodes {
		n.visit(times, see)
	}
}
