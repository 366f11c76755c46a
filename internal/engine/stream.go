package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

func init() { register((*emitter).streamedStage) }

func (e *emitter) streamedStage(leaf solver.StreamedStage) {
	e.reverseIf(leaf.Inverse)
	rows := leaf.Line
	twiddleBytes := (rows.Len - 1) * e.elemBytes
	hasTwiddles := leaf.Joined > 1
	kind := kernel.Plain
	switch {
	case hasTwiddles && leaf.DIF:
		kind = kernel.DIF
	case hasTwiddles:
		kind = kernel.DIT
	}
	s := e.newStatement(kind, rows.Len, leaf.From, rows.Src, leaf.To, rows.Dst)
	if hasTwiddles {
		s.table = e.twiddles(leaf.Joined, rows.Len, leaf.Signs)
		s.with.Buffer = leaf.With.Buffer
		s.cursorBytes = twiddleBytes
	}
	if leaf.Scaled {
		s.scaled = e.kernels.Find(scaledKinds[kind], rows.Len)
	}
	around := slices.Clone(leaf.Around)
	for i := range around {
		around[i].Operand *= twiddleBytes
	}
	vectors := solver.Cover(leaf.Width, e.lanes)
	spacing := solver.Overlapped(leaf.Width, e.elemBytes, e.lanes)
	if leaf.Aside == nil {
		e.emitParts(s, parts(vectors, spacing, spacing, noTable), around...)
		return
	}

	// In place, a last vector that overlaps is done first, and waits aside until the one before it has been read.
	var aside, back []axis
	stride := rows.Len * e.vectorBytes
	for _, a := range around {
		aside = append(aside, over(a.Len, a.Src, stride, a.Operand))
		back = append(back, over(a.Len, stride, a.Dst, 0))
		stride *= a.Len
	}
	tail := s.after(over(1, spacing.Last, 0, 0), 1)
	tail.dst = *leaf.Aside
	tail.nest.DstStride = e.vectorBytes
	e.emit(tail, aside...)
	e.emit(s, append([]axis{over(vectors.Whole, e.vectorBytes, e.vectorBytes, 0)}, around...)...)
	copyBack := e.newStatement(kernel.Plain, 1, *leaf.Aside, 0, leaf.To.Plus(spacing.Last), 0)
	e.emit(copyBack, append([]axis{over(rows.Len, e.vectorBytes, rows.Dst, 0)}, back...)...)
}

// scaledKinds has the kinds that can be a transform's first stage, with their twins that apply the scale.
var scaledKinds = map[kernel.Kind]kernel.Kind{kernel.Plain: kernel.Scaled, kernel.DIF: kernel.ScaledDIF}
