package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
)

// A buffer is one of the areas of memory that a tile's program works in.
type buffer int

const (
	input buffer = iota
	output
	response
	panelA
	panelB
	convolutionPanel
	buffers
)

// A ref is a byte offset into a buffer.
type ref struct {
	buffer buffer
	offset int
}

func (r ref) plus(bytes int) ref { return ref{r.buffer, r.offset + bytes} }

// A program transforms one tile.
type program []step

// A step calls a kernel or runs a body, once for each round of its loops.
type step struct {
	kernel *kernel.Kernel
	scaled *kernel.Kernel // if not nil, this step applies the scale, with this kernel
	body   program

	src, dst ref
	bias     *ref // takes the place of the constants
	nest     kernel.Nest
	loops    []loop // those that the kernel does not run itself, innermost first

	table       *table
	weights     *ref // takes the place of the table
	tableOffset int
	tableMoves  motion
	opposite    int // 1 to run against the call's direction
}

// A motion says what else a step's place in its table follows.
type motion int

const (
	fixed motion = iota
	withItem
	withTile
	withBody // the loops around the bodies that hold the step
	motions
)

// A loop gives the bytes between its rounds. Around a body, it moves the step's two buffers.
type loop struct{ count, src, dst, table int }

// A frame is the state of one worker.
type frame struct {
	bases        [buffers]unsafe.Pointer
	offsets      [buffers]int // kept apart from bases, since a pointer may not leave its object
	tableOffsets [motions]int

	constants [2]unsafe.Pointer
	direction int
	scale     float64
}

func (f *frame) at(r ref, offset int) unsafe.Pointer {
	return unsafe.Add(f.bases[r.buffer], f.offsets[r.buffer]+r.offset+offset)
}

func (f *frame) run(p program) {
	for i := range p {
		if s := &p[i]; s.kernel != nil && len(s.loops) == 0 {
			f.call(s, 0, 0, 0)
		} else {
			f.iterate(s, s.loops, 0, 0, 0)
		}
	}
}

func (f *frame) iterate(s *step, loops []loop, src, dst, table int) {
	switch {
	case len(loops) > 0:
		l := loops[len(loops)-1]
		for i := range l.count {
			f.iterate(s, loops[:len(loops)-1], src+i*l.src, dst+i*l.dst, table+i*l.table)
		}
	case s.kernel != nil:
		f.call(s, src, dst, table)
	default:
		srcWas, dstWas := f.offsets[s.src.buffer], f.offsets[s.dst.buffer]
		f.offsets[s.src.buffer], f.offsets[s.dst.buffer] = srcWas+src, dstWas+dst
		f.tableOffsets[withBody] += table
		f.run(s.body)
		f.tableOffsets[withBody] -= table
		f.offsets[s.src.buffer], f.offsets[s.dst.buffer] = srcWas, dstWas
	}
}

func (f *frame) call(s *step, src, dst, tableOffset int) {
	direction := (f.direction ^ s.opposite) & 1
	k, scale, constants := s.kernel, 1.0, f.constants[direction]
	if s.scaled != nil && f.scale != 1 {
		k, scale = s.scaled, f.scale
	}
	if s.bias != nil {
		constants = f.at(*s.bias, 0)
	}
	var table unsafe.Pointer
	if s.table != nil {
		table = unsafe.Add(s.table.data[direction], s.tableOffset+tableOffset+f.tableOffsets[s.tableMoves])
	} else if s.weights != nil {
		table = f.at(*s.weights, s.tableOffset+tableOffset)
	}
	k.Run(f.at(s.dst, dst), f.at(s.src, src), table, constants, &s.nest, scale)
}

// visit calls see for each kernel step, with the number of times that its body runs.
func (p program) visit(times float64, see func(s *step, bodies float64)) {
	for i := range p {
		s, rounds := &p[i], times
		for _, l := range s.loops {
			rounds *= float64(l.count)
		}
		if s.kernel == nil {
			s.body.visit(rounds, see)
			continue
		}
		for _, l := range s.nest.Loops {
			rounds *= float64(l.Count)
		}
		see(s, rounds)
	}
}
