package engine

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// A sweep runs a kernel that is no transform over a line and the loops around
// it. Vectors lie along whichever of those is contiguous, and portable kernels,
// which round alike, take what they leave.
type sweep struct {
	step
	kind   kernel.Kind
	line   loop
	around []loop
	unit   loop // the bytes between neighbouring elements

	// On these sides, row 1 is a mirror image, which moves along the line against row 0.
	mirrorSrc, mirrorDst bool
}

// newSweep covers the pass in hand.
func (e *emitter) newSweep(kind kernel.Kind, real recipe.Sides) sweep {
	p := e.pass
	loops := e.loops(real, slices.Concat([]recipe.Axis{{Src: 1, Dst: 1, Response: 1}, p.Start, p.Axis}, p.Around)...)
	s := e.newStep(kind, 1, ref{buffer: input}, 0, ref{buffer: output}, 0).after(loops[1], 1)
	return sweep{step: s, kind: kind, unit: loops[0], line: loops[2], around: loops[3:]}
}

// drift is the change in the strides for each step along the line.
func (w sweep) drift() (d kernel.StrideStep) {
	if w.mirrorSrc {
		d.Src = -2 * w.line.src
	}
	if w.mirrorDst {
		d.Dst = -2 * w.line.dst
	}
	return d
}

// part narrows a sweep to count elements of its line, from first on.
func (w sweep) part(first, count int) sweep {
	w.step, w.line.count = w.after(w.line, first), count
	w.nest.SrcStride += first * w.drift().Src
	w.nest.DstStride += first * w.drift().Dst
	return w
}

func (l loop) inSteps(n int) loop { return loop{l.count / n, n * l.src, n * l.dst, n * l.table} }

func (e *emitter) sweep(w sweep) {
	holdsVectors := func(l loop) bool {
		return l.count >= e.lanes && l.src == w.unit.src && l.dst == w.unit.dst && (l.table == 0 || l.table == w.unit.table)
	}
	inLanes := func(l loop) kernel.Kind {
		if l.table != 0 {
			return kernel.InLanes[w.kind]
		}
		return w.kind
	}
	if across := slices.IndexFunc(w.around, holdsVectors); holdsVectors(w.line) {
		vectors, done := w, w.line.count/e.lanes*e.lanes
		kind := inLanes(w.line)
		if w.mirrorSrc || w.mirrorDst {
			kind = kernel.InLanes[w.kind]
		}
		vectors.nest.SrcStride += (e.lanes - 1) * w.drift().Src / 2
		vectors.nest.DstStride += (e.lanes - 1) * w.drift().Dst / 2
		vectors.line = w.line.inSteps(e.lanes)
		e.sweepWith(e.kernels.Find(kind, 1), vectors)
		w = w.part(done, w.line.count-done)
	} else if across >= 0 {
		vectors, l := w, w.around[across]
		vectors.around = slices.Clone(w.around)
		vectors.around[across] = l.inSteps(e.lanes)
		e.sweepWith(e.kernels.Find(inLanes(l), 1), vectors)
		w.step, w.around = w.after(l, l.count/e.lanes*e.lanes), slices.Clone(w.around)
		w.around[across].count %= e.lanes
	}
	e.sweepWith(e.portable.Find(w.kind, 1), w)
}

// sweepWith runs the loops with the shortest steps innermost.
func (e *emitter) sweepWith(k *kernel.Kernel, w sweep) {
	isEmpty := func(l loop) bool { return l.count == 0 }
	if isEmpty(w.line) || slices.ContainsFunc(w.around, isEmpty) {
		return
	}
	w.kernel = k
	bySteps := func(a, b loop) int {
		return cmp.Compare(max(a.src, -a.src, a.dst, -a.dst), max(b.src, -b.src, b.dst, -b.dst))
	}
	if w.drift() == (kernel.StrideStep{}) || w.line.count == 1 {
		e.emit(w.step, slices.SortedStableFunc(slices.Values(append([]loop{w.line}, w.around...)), bySteps)...)
		return
	}

	// Only a kernel's own loops drift, so the line is cut into pieces that one call can take.
	around := simplified(slices.SortedStableFunc(slices.Values(w.around), bySteps))
	depth, piece := 0, maxCallBytes/e.bodyBytes(w.step)
	if len(around) > 0 && bySteps(around[0], w.line) < 0 && around[0].count <= piece/2 {
		depth, piece = 1, piece/around[0].count
	}
	for first := 0; first < w.line.count; first += piece {
		p, d := w.part(first, min(piece, w.line.count-first)), w.drift()
		p.nest.StrideSteps[depth] = d
		p.nest.StrideSteps[depth+1] = kernel.StrideStep{Src: -p.line.count * d.Src, Dst: -p.line.count * d.Dst}
		e.nest(p.step, slices.Insert(slices.Clone(around), depth, p.line))
	}
}

// product emits a pass that copies, or multiplies by the response or by signs.
func (e *emitter) product() {
	if e.pass.Method == recipe.Copy {
		e.sweep(e.newSweep(kernel.Plain, recipe.Sides{}))
		return
	}
	w := e.newSweep(kernel.Multiply, recipe.Sides{})
	w.weights = &ref{buffer: response}
	e.sweep(w)
}
