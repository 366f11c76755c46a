package engine

import (
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

type (
	axis  = strided.Axis
	place = recipe.Place
)

// over is a loop of n rounds, with its strides in the source, the destination and the table.
func over(n, src, dst, table int) axis { return axis{Len: n, Src: src, Dst: dst, Operand: table} }

// A program is the kernel calls of a leaf.
type program []statement

// A statement calls a kernel or runs a body, once for each round of its loops.
type statement struct {
	kernel  *kernel.Kernel
	scaled  *kernel.Kernel // if not nil, this statement applies the scale, with this kernel
	inFrame func(*frame)   // Go code that has to know where the loops around its leaf are
	body    program        // the loops around it move the buffers of src, dst and with
	further []recipe.Move  // or these in place of with, once for each count of the loops' third strides

	src, dst place
	inverse  int // 1 to run against the call's direction
	nest     kernel.Nest
	loops    []axis // those that the kernel does not run itself, innermost first

	// The kernel's table is at with, unless the statement has one of its own. That is read
	// from with's offset on, and cursorBytes further for each count of with's buffer.
	with        place
	table       *table
	cursorBytes int
	readsWith   bool // even if that is in the source, which otherwise stands for no table

	bias *place // takes the place of the constants

	// If there are pieces, the kernel is called for each, and its strides change by pieceSteps from one to the next.
	pieces     axis
	pieceSteps kernel.StrideStep
}

func (s *statement) isOneCall() bool {
	return s.kernel != nil && len(s.loops) == 0 && s.pieces.Len == 0
}

// takesTableAtWith is for a statement that has no table of its own.
func (s *statement) takesTableAtWith() bool { return s.with.Buffer != recipe.Source || s.readsWith }

func (f *frame) at(p place, offset int) unsafe.Pointer {
	return unsafe.Add(f.bases[p.Buffer], f.offsets[p.Buffer]+p.Offset+offset)
}

func (p program) run(f *frame, _ int) {
	for i := range p {
		s := &p[i]
		if s.isOneCall() {
			f.call(s, &s.nest, 0, 0, 0)
		} else {
			f.iterate(s, s.loops, 0, 0, 0)
		}
	}
}

func (f *frame) iterate(s *statement, loops []axis, src, dst, table int) {
	switch {
	case len(loops) > 0:
		l := loops[len(loops)-1]
		for i := range l.Len {
			f.iterate(s, loops[:len(loops)-1], src+i*l.Src, dst+i*l.Dst, table+i*l.Operand)
		}
	case s.inFrame != nil:
		s.inFrame(f)
	case s.body != nil:
		from, to, with := &f.offsets[s.src.Buffer], &f.offsets[s.dst.Buffer], &f.offsets[s.with.Buffer]
		fromWas, toWas, withWas := *from, *to, *with
		if s.further == nil {
			*with = withWas + s.with.Offset + table // first, as it may be a buffer that the body has no use for
		}
		*from = fromWas + s.src.Offset + src
		*to = toWas + s.dst.Offset + dst
		f.move(s.further, table)
		s.body.run(f, 1)
		f.move(s.further, -table)
		*from, *to, *with = fromWas, toWas, withWas
	case s.pieces.Len == 0:
		f.call(s, &s.nest, src, dst, table)
	default:
		f.nest = s.nest
		for i := range s.pieces.Len {
			f.call(s, &f.nest, src+i*s.pieces.Src, dst+i*s.pieces.Dst, table+i*s.pieces.Operand)
			f.nest.SrcStride += s.pieceSteps.Src
			f.nest.DstStride += s.pieceSteps.Dst
		}
	}
}

// kernelFor gives the kernel to run in a call with that scale, and the scale that it takes.
func (s *statement) kernelFor(scale float64) (*kernel.Kernel, float64) {
	if s.scaled != nil && scale != 1 {
		return s.scaled, scale
	}
	return s.kernel, 1
}

func (f *frame) call(s *statement, nest *kernel.Nest, src, dst, entry int) {
	direction := (f.direction ^ s.inverse) & 1
	k, scale := s.kernelFor(f.scale)
	constants := f.constants[direction]
	if s.bias != nil {
		constants = f.at(*s.bias, 0)
	}
	var table unsafe.Pointer
	if s.table != nil {
		table = unsafe.Add(s.table.data[direction], s.with.Offset+entry+f.offsets[s.with.Buffer]*s.cursorBytes)
	} else if s.takesTableAtWith() {
		table = f.at(s.with, entry)
	}
	to, from := f.at(s.dst, dst), f.at(s.src, src)
	if f.recording != nil {
		f.recording.add(KernelCall{k, to, from, table, constants, *nest, scale})
	}
	if k.Entry != 0 {
		kernel.Jump(to, from, table, constants, nest, scale, &f.streams.all[0], k.Entry)
	} else {
		k.Run(to, from, table, constants, nest, scale, &f.streams.all[0])
	}
}

func (p program) visit(times float64, see func(s *statement, bodies float64)) {
	for i := range p {
		s := &p[i]
		rounds := times * float64(strided.Volume(s.loops)*max(s.pieces.Len, 1))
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
