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

	// On these sides, row 1 is a mirror image, which moves along the line against row 0.
	mirrorSrc, mirrorDst bool
}

func (e *emitter) newSweep(kind kernel.Kind, s solver.Sweep) sweep {
	return sweep{statement: e.newStatement(kind, 1, s.From, 0, s.To, 0), kind: kind, line: s.Line, around: s.Around, unit: over(1, e.elemBytes, e.elemBytes, e.elemBytes)}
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
	w.statement, w.line.Len = w.after(w.line, first), count
	w.nest.SrcStride += w.strideStep(first).Src
	w.nest.DstStride += w.strideStep(first).Dst
	return w
}

func (e *emitter) sweep(w sweep) {
	holdsVectors := func(l axis) bool {
		return l.Len >= e.lanes && l.Src == w.unit.Src && l.Dst == w.unit.Dst && (l.Operand == 0 || l.Operand == w.unit.Operand)
	}
	kernelAlong := func(l axis, mirrored bool) *kernel.Kernel {
		if l.Operand != 0 || mirrored {
			return e.kernels.Find(kernel.InLanes[w.kind], 1)
		}
		return e.kernels.Find(w.kind, 1)
	}
	if across := slices.IndexFunc(w.around, holdsVectors); w.line.Len > 1 && holdsVectors(w.line) {
		vectors, done := w, w.line.Len/e.lanes*e.lanes
		vectors.nest.SrcStride += w.strideStep(e.lanes-1).Src / 2
		vectors.nest.DstStride += w.strideStep(e.lanes-1).Dst / 2
		vectors.line = w.line.Every(e.lanes, done/e.lanes)
		e.sweepWith(kernelAlong(w.line, w.mirrorSrc || w.mirrorDst), vectors)
		w = w.part(done, w.line.Len-done)
	} else if across >= 0 {
		vectors, l := w, w.around[across]
		vectors.around, w.around = slices.Clone(w.around), slices.Clone(w.around)
		vectors.around[across] = l.Every(e.lanes, l.Len/e.lanes)
		e.sweepWith(kernelAlong(l, false), vectors)
		w.statement, w.around[across].Len = w.after(l, l.Len/e.lanes*e.lanes), l.Len%e.lanes
	}
	e.sweepWith(e.portable.Find(w.kind, 1), w)
}

// sweepWith runs the loops with the shortest steps innermost.
func (e *emitter) sweepWith(k *kernel.Kernel, w sweep) {
	if w.line.Len == 0 || strided.Volume(w.around) == 0 {
		return
	}
	if w.kernel = k; w.scales {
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
	if whole := w.part(0, piece); w.line.Len >= piece {
		whole.pieces, whole.pieceSteps = w.line.Every(piece, w.line.Len/piece), w.strideStep(piece)
		emit(whole)
	}
	if rest := w.line.Len % piece; rest > 0 {
		emit(w.part(w.line.Len-rest, rest))
	}
}
