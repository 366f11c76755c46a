package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// maxCallBytes bounds the data of one kernel call, which cannot be preempted.
const maxCallBytes = 256 << 10

// An emitter writes the program for one size of tile.
type emitter struct {
	*compiler
	pass     *recipe.Pass
	program  program
	opposite int // given to new steps
}

// A run is the vectors that cover some elements: whole ones, then perhaps a
// tail, which in the caller's memory overlaps the vector before it.
type run struct {
	whole int
	tail  bool
}

func (e *emitter) cover(n int) run { return run{n / e.lanes, n%e.lanes != 0} }

func (r run) count() int {
	if r.tail {
		return r.whole + 1
	}
	return r.whole
}

// A spacing places the vectors of a run: step bytes apart, with the tail at last.
type spacing struct{ step, last int }

// overlapped covers n elements that are stride bytes apart.
func (e *emitter) overlapped(n, stride int) spacing {
	return spacing{e.lanes * stride, (n - e.lanes) * stride}
}

// evenly gives the tail a place of its own.
func (r run) evenly(step int) spacing { return spacing{step, r.whole * step} }

// A part is a loop over some vectors of a run, and where it starts.
type part struct {
	loop            loop
	src, dst, table int
}

// parts splits off the tail, unless it lies where the loop would find it anyway.
func (r run) parts(src, dst, table spacing) []part {
	whole := part{loop: loop{r.whole, src.step, dst.step, table.step}}
	switch {
	case !r.tail:
		return []part{whole}
	case r.whole == 0 || src == r.evenly(src.step) && dst == r.evenly(dst.step) && table == r.evenly(table.step):
		whole.loop.count++
		return []part{whole}
	case r.whole == 1:
		return []part{{loop: loop{2, src.last, dst.last, table.last}}}
	}
	return []part{whole, {loop{count: 1}, src.last, dst.last, table.last}}
}

func (s step) shifted(p part) step {
	s.src, s.dst, s.tableOffset = s.src.plus(p.src), s.dst.plus(p.dst), s.tableOffset+p.table
	return s
}

// after moves a step past some rounds of a loop.
func (s step) after(l loop, rounds int) step {
	return s.shifted(part{src: rounds * l.src, dst: rounds * l.dst, table: rounds * l.table})
}

// newStep starts a step whose rows are srcStride and dstStride bytes apart.
func (e *emitter) newStep(kind kernel.Kind, radix int, src ref, srcStride int, dst ref, dstStride int) step {
	s := step{kernel: e.kernels.Find(kind, radix), src: src, dst: dst, nest: kernel.Nest{SrcStride: srcStride, DstStride: dstStride}}
	if s.kernel == nil && kind == kernel.Plain {
		s.kernel = e.kernels.Find(kernel.Scaled, radix) // all that the larger primes and portable code have
	}
	s.opposite = e.opposite
	return s
}

// backwards adds the steps that write emits, in the other direction.
func (e *emitter) backwards(write func()) {
	e.opposite ^= 1
	write()
	e.opposite ^= 1
}

// emit adds a kernel step inside loops, innermost first.
func (e *emitter) emit(s step, loops ...loop) { e.nest(s, simplified(loops)) }

// bodyBytes bounds the data of one round of a kernel.
func (e *emitter) bodyBytes(s step) int { return max(s.kernel.Radix, e.lanes, 2) * e.vectorBytes }

// nest gives the kernel as many of the loops as it can run within maxCallBytes.
func (e *emitter) nest(s step, loops []loop) {
	bytes := e.bodyBytes(s)
	inner := 0
	for ; inner < min(len(loops), kernel.Depth); inner++ {
		l := loops[inner]
		if fits := maxCallBytes / bytes; l.count > fits {
			if fits < 2 {
				break
			}
			pieces := l.count / fits
			if done := pieces * fits; done < l.count {
				rest := slices.Clone(loops)
				rest[inner].count -= done
				e.nest(s.after(l, done), rest)
			}
			loops[inner].count = fits
			loops = slices.Insert(loops, inner+1, loop{pieces, fits * l.src, fits * l.dst, fits * l.table})
		}
		bytes *= loops[inner].count
	}
	var moved loop // by the loops inside
	for depth := range kernel.Depth {
		l := loop{count: 1}
		if depth < inner {
			l = loops[depth]
		}
		s.nest.Loops[depth] = kernel.Loop{Count: l.count, Src: l.src - moved.src, Dst: l.dst - moved.dst, Table: l.table - moved.table}
		moved = loop{src: l.count * l.src, dst: l.count * l.dst, table: l.count * l.table}
	}
	s.loops = loops[inner:]
	e.program = append(e.program, s)
}

// repeat adds the steps that write emits, inside loops that move two buffers.
func (e *emitter) repeat(src, dst buffer, loops []loop, write func()) {
	if loops = simplified(loops); len(loops) == 0 {
		write()
		return
	}
	before := e.program
	e.program = nil
	write()
	e.program = append(before, step{body: e.program, src: ref{buffer: src}, dst: ref{buffer: dst}, loops: loops})
}

// simplified drops loops of one round, and joins those that continue one another.
func simplified(loops []loop) []loop {
	var kept []loop
	for _, l := range loops {
		if l.count == 1 {
			continue
		}
		if n := len(kept) - 1; n >= 0 {
			if k := &kept[n]; l.src == k.count*k.src && l.dst == k.count*k.dst && l.table == k.count*k.table {
				k.count *= l.count
				continue
			}
		}
		kept = append(kept, l)
	}
	return kept
}
