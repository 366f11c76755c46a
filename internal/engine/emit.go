package engine

import (
	"slices"
	"unsafe"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// maxCallBytes bounds the data of one kernel call, which cannot be preempted.
const maxCallBytes = 256 << 10

// An emitter writes the program for one leaf.
type emitter struct {
	*compiler
	program program
	inverse int // given to new statements
}

// reverseIf changes the direction of the statements to come.
func (e *emitter) reverseIf(inverse bool) {
	if inverse {
		e.inverse ^= 1
	}
}

// A part is a loop over some vectors of a run, and where it starts.
type part struct{ loop, start axis }

// parts splits off a run's tail, unless it lies where the loop would find it anyway.
func parts(r solver.Run, src, dst, table solver.Spacing) []part {
	whole := over(r.Whole, src.Step, dst.Step, table.Step)
	last := over(1, src.Last, dst.Last, table.Last)
	switch {
	case !r.Tail:
		return []part{{loop: whole}}
	case r.Whole == 0 || last == whole.Every(r.Whole, 1):
		return []part{{loop: whole.Every(1, r.Whole+1)}}
	case r.Whole == 1:
		return []part{{loop: last.Every(1, 2)}}
	default:
		return []part{{loop: whole}, {strided.Single, last}}
	}
}

// noTable is the spacing of a table that all vectors of a run share.
var noTable solver.Spacing

// withoutTable gives loops that leave the table where it is.
func withoutTable(loops []axis) []axis {
	loops = slices.Clone(loops)
	for i := range loops {
		loops[i].Operand = 0
	}
	return loops
}

// after moves a statement past some rounds of a loop.
func (s statement) after(l axis, rounds int) statement {
	s.src = s.src.Plus(rounds * l.Src)
	s.dst = s.dst.Plus(rounds * l.Dst)
	s.with = s.with.Plus(rounds * l.Operand)
	return s
}

// newStatement starts a statement whose rows are srcStride and dstStride bytes apart.
func (e *emitter) newStatement(kind kernel.Kind, radix int, src place, srcStride int, dst place, dstStride int) statement {
	s := statement{kernel: e.kernels.Find(kind, radix), src: src, dst: dst, inverse: e.inverse, nest: kernel.Nest{SrcStride: srcStride, DstStride: dstStride}}
	if s.kernel == nil && kind == kernel.Plain {
		s.kernel = e.kernels.Find(kernel.Scaled, radix) // all that the larger primes and portable code have
	}
	return s
}

// emit adds a kernel statement inside loops, innermost first.
func (e *emitter) emit(s statement, loops ...axis) { e.nest(s, strided.Joined(loops)) }

// emitParts emits a statement for each part of a run, inside further loops.
func (e *emitter) emitParts(s statement, parts []part, loops ...axis) {
	for _, p := range parts {
		e.emit(s.after(p.start, 1), append([]axis{p.loop}, loops...)...)
	}
}

var once = kernel.Nest{Loops: [...]kernel.Loop{{Count: 1}, {Count: 1}, {Count: 1}}}

// goStatement calls a Go function in place of a kernel.
func goStatement(src, dst place, run func(dst, src unsafe.Pointer)) statement {
	adapted := func(dst, src, _, _ unsafe.Pointer, _ *kernel.Nest, _ float64, _ *kernel.Stream) { run(dst, src) }
	return statement{kernel: &kernel.Kernel{Run: adapted}, src: src, dst: dst, nest: once}
}

// freestandingStatement is goStatement for a function that keeps the rules of [kernel.Kernel.Freestanding].
func freestandingStatement(src, dst place, run func(dst, src unsafe.Pointer)) statement {
	s := goStatement(src, dst, run)
	s.kernel.Freestanding = true
	return s
}

// bodyBytes bounds the data of one round of a kernel.
func (e *emitter) bodyBytes(s statement) int {
	return max(s.kernel.Radix, 2*e.lanes, 4) * e.vectorBytes
}

// nest gives the kernel as many of the loops as it can run within maxCallBytes.
// The rounds of each loop keep their order, since a round may overwrite the overhang of the one before.
func (e *emitter) nest(s statement, loops []axis) {
	bytes := e.bodyBytes(s)
	inner := 0
	for ; inner < min(len(loops), kernel.Depth); inner++ {
		l := loops[inner]
		fits := maxCallBytes / bytes
		if l.Len > fits {
			if fits < 2 {
				break
			}
			pieces := l.Len / fits
			if done := pieces * fits; done < l.Len {
				rest := slices.Clone(loops)
				rest[inner].Len -= done
				defer e.nest(s.after(l, done), rest)
			}
			loops[inner].Len = fits
			loops = slices.Insert(loops, inner+1, l.Every(fits, pieces))
		}
		bytes *= loops[inner].Len
	}
	s.nest.Loops = NestOf(loops[:inner]).Loops
	s.loops = loops[inner:]
	e.add(s)
}

// NestOf has a kernel run at most [kernel.Depth] loops, innermost first.
func NestOf(loops []strided.Axis) (nest kernel.Nest) {
	var moved axis // by the loops inside
	for depth := range kernel.Depth {
		l := strided.Single
		if depth < len(loops) {
			l = loops[depth]
		}
		nest.Loops[depth] = kernel.Loop{Count: l.Len, Src: l.Src - moved.Src, Dst: l.Dst - moved.Dst, Table: l.Operand - moved.Operand}
		moved = l.Every(l.Len, 1)
	}
	return nest
}

func (e *emitter) add(s statement) {
	e.program = append(e.program, s)
	e.statements++
}

// repeat adds the statements that write emits, inside loops that move the buffers of around from its offsets on.
func (e *emitter) repeat(around statement, loops []axis, write func()) {
	first := len(e.program)
	write()
	around.body = slices.Clone(e.program[first:])
	around.loops = strided.Joined(loops)
	e.program = e.program[:first]
	e.add(around)
}

// moving gives repeat the buffers to move.
func moving(src, dst, with place) statement {
	return statement{src: place{Buffer: src.Buffer}, dst: place{Buffer: dst.Buffer}, with: place{Buffer: with.Buffer}}
}
