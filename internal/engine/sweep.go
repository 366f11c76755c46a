package engine

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/internal/strided"
)

// A sweep runs a kernel that is no transform over a line and the loops around
// it. Vectors lie along whichever of those is contiguous, and portable kernels,
// which round alike, take what they leave.
type sweep struct {
	statement
	kind   kernel.Kind
	line   axis
	around []axis
	unit   axis // the bytes between neighbouring elements
	scales bool

	keepsSource bool // so that a last vector may overlap the one before

	// On these sides, row 1 is a mirror image, which moves along the line against row 0.
	mirrorSrc, mirrorDst bool
}

func (e *emitter) newSweep(kind kernel.Kind, s solver.Sweep) sweep {
	return sweep{
		statement: e.newStatement(kind, 1, s.From, 0, s.To, 0), kind: kind, line: s.Line, around: s.Around,
		unit: over(1, e.elemBytes, e.elemBytes, e.elemBytes),
	}
}

// areApart reports whether a leaf's writes are sure to leave its source as it is.
func (c *compiler) areApart(at solver.Ports) bool {
	return !at.MayBeInPlace() && !c.isView[at.From.Buffer] && !c.isView[at.To.Buffer]
}

// strideStep is the change in the strides for that many steps along the line.
func (w sweep) strideStep(steps int) (d kernel.StrideStep) {
	if w.mirrorSrc {
		d.Src = -2 * steps * w.line.Src
	}
	if w.mirrorDst {
		d.Dst = -2 * steps * w.line.Dst
	}
	return d
}

// part narrows a sweep to count elements of its line, from first on.
func (w sweep) part(first, count int) sweep {
	w.statement = w.after(w.line, first)
	w.line.Len = count
	w.nest.SrcStride += w.strideStep(first).Src
	w.nest.DstStride += w.strideStep(first).Dst
	return w
}

func (e *emitter) sweep(w sweep) {
	holdsVectors := func(l axis) bool {
		return l.Len >= e.lanes && l.Src == w.unit.Src && l.Dst == w.unit.Dst && (l.Operand == 0 || l.Operand == w.unit.Operand)
	}
	across := slices.IndexFunc(w.around, holdsVectors)
	switch {
	case w.line.Len > 1 && holdsVectors(w.line):
		w = e.sweepAlong(w)
	case across >= 0:
		w = e.sweepAcross(w, across)
	}
	e.sweepWith(e.portable.Find(w.kind, 1), w)
}

// sweepAlong has the lanes along the line, and returns what whole vectors leave.
func (e *emitter) sweepAlong(w sweep) sweep {
	kind := w.kind
	if w.line.Operand != 0 || w.mirrorSrc || w.mirrorDst {
		kind = kernel.InLanes[kind]
	}
	whole, k := w, e.kernels.Find(kind, 1)
	if runs, hasRuns := kernel.InRuns[kind]; hasRuns && e.lanes > 1 {
		w = e.sweepVectors(e.kernels.Find(runs, kernel.RunVectors), kernel.RunVectors, w)
	}
	if wide, vectors := e.wideKernel(kind, 1, w.line.Len/e.lanes); wide != nil {
		w = e.sweepVectors(wide, vectors, w)
	}
	w = e.sweepVectors(k, 1, w)
	if w.line.Len > 0 && w.keepsSource {
		return e.sweepVectors(k, 1, whole.part(whole.line.Len-e.lanes, e.lanes))
	}
	return w
}

// wideKernel gives the kernel that takes several of a row's vectors at once, and how many. It gives nil if there
// is none, or if the row is too short to repay a second visit for the vectors that are left.
func (e *emitter) wideKernel(kind kernel.Kind, radix, row int) (k *kernel.Kernel, vectors int) {
	wide, exists := kernel.Widened[kind]
	if !exists || row < wide.Bodies || row%wide.Bodies > row/3 {
		return nil, 0
	}
	return e.kernels.Find(wide.Kind, radix), wide.Bodies
}

// sweepVectors runs a kernel that takes count vectors along the line, and returns what it leaves.
func (e *emitter) sweepVectors(k *kernel.Kernel, count int, w sweep) sweep {
	each := count * e.lanes
	bodies := w.line.Len / each

	// A mirror image's vector starts at the image of its last lane.
	vectors, toLastLane := w, w.strideStep(e.lanes-1)
	vectors.nest.SrcStride += toLastLane.Src / 2
	vectors.nest.DstStride += toLastLane.Dst / 2
	vectors.line = w.line.Every(each, bodies)
	e.sweepWith(k, vectors)
	return w.part(bodies*each, w.line.Len-bodies*each)
}

// sweepAcross has the lanes along one of the loops around the line, and returns what whole vectors leave.
func (e *emitter) sweepAcross(w sweep, loop int) sweep {
	l, kind := w.around[loop], w.kind
	if l.Operand != 0 {
		kind = kernel.InLanes[kind]
	}
	vectors := w
	vectors.around = slices.Clone(w.around)
	whole := l.Len / e.lanes
	if wide, count := e.wideKernel(kind, 1, whole); wide != nil {
		vectors.around[loop] = l.Every(count*e.lanes, whole/count)
		e.sweepWith(wide, vectors)
		vectors.statement = w.after(l, whole/count*count*e.lanes)
		whole %= count
	}
	vectors.around[loop] = l.Every(e.lanes, whole)
	e.sweepWith(e.kernels.Find(kind, 1), vectors)

	left := l.Len % e.lanes
	if left > 0 && w.keepsSource {
		vectors.statement = w.after(l, l.Len-e.lanes)
		vectors.around[loop].Len = 1
		e.sweepWith(e.kernels.Find(kind, 1), vectors)
		left = 0
	}
	w.statement = w.after(l, l.Len-left)
	w.around = slices.Clone(w.around)
	w.around[loop].Len = left
	return w
}

// sweepWith runs the loops with the shortest steps innermost.
func (e *emitter) sweepWith(k *kernel.Kernel, w sweep) {
	if w.line.Len == 0 || strided.Volume(w.around) == 0 {
		return
	}
	w.kernel = k
	if w.scales {
		w.scaled = k
	}
	bySteps := func(a, b axis) int {
		return cmp.Compare(max(a.Src, -a.Src, a.Dst, -a.Dst), max(b.Src, -b.Src, b.Dst, -b.Dst))
	}
	if w.strideStep(1) == (kernel.StrideStep{}) || w.line.Len == 1 {
		e.emit(w.statement, slices.SortedStableFunc(slices.Values(append([]axis{w.line}, w.around...)), bySteps)...)
		return
	}

	// Only a kernel's own loops step its strides, so the line is cut into pieces that one call can take.
	around := strided.Joined(slices.SortedStableFunc(slices.Values(w.around), bySteps))
	depth, piece := 0, maxCallBytes/e.bodyBytes(w.statement)
	if len(around) > 0 && bySteps(around[0], w.line) < 0 && around[0].Len <= piece/2 {
		depth, piece = 1, piece/around[0].Len
	}
	emit := func(p sweep) {
		p.nest.StrideSteps[depth], p.nest.StrideSteps[depth+1] = w.strideStep(1), w.strideStep(-p.line.Len)
		e.nest(p.statement, slices.Insert(slices.Clone(around), depth, p.line))
	}
	if w.line.Len >= piece {
		whole := w.part(0, piece)
		whole.pieces, whole.pieceSteps = w.line.Every(piece, w.line.Len/piece), w.strideStep(piece)
		emit(whole)
	}
	if rest := w.line.Len % piece; rest > 0 {
		emit(w.part(w.line.Len-rest, rest))
	}
}
