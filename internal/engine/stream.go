package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/planner"
)

func init() { register((*emitter).streamedStage) }

func (e *emitter) streamedStage(leaf planner.StreamedStage) {
	e.reverseIf(leaf.Inverse)
	kind, rows, twiddleBytes := kernel.Plain, leaf.Line, (leaf.Line.Len-1)*e.elemBytes
	if leaf.Joined > 1 {
		kind = map[bool]kernel.Kind{false: kernel.DIT, true: kernel.DIF}[leaf.DIF]
	}
	s := e.newStep(kind, rows.Len, leaf.From, rows.Src, leaf.To, rows.Dst)
	if leaf.Joined > 1 {
		s.table, s.with.Buffer, s.cursorBytes = e.twiddles(leaf.Joined, rows.Len, leaf.Signs), leaf.With.Buffer, twiddleBytes
	} else if leaf.Scaled {
		s.scaled = e.kernels.Find(kernel.Scaled, rows.Len)
	}
	around, aside := slices.Clone(leaf.Around), slices.Clone(leaf.Around)
	back, stride := slices.Clone(leaf.Around), rows.Len*e.vectorBytes
	for i, a := range around {
		around[i].Operand *= twiddleBytes
		aside[i], back[i], stride = over(a.Len, a.Src, stride, around[i].Operand), over(a.Len, stride, a.Dst, 0), stride*a.Len
	}

	// In place, a last vector that overlaps is done first, and waits aside until the one before it has been read.
	last, ragged := (leaf.Width-e.lanes)*e.elemBytes, leaf.Width%e.lanes != 0
	if tail := s.after(over(1, last, 0, 0), 1); ragged {
		tail.dst, tail.nest.DstStride = leaf.Aside, e.vectorBytes
		e.emit(tail, aside...)
	}
	e.emit(s, append([]axis{over(leaf.Width/e.lanes, e.vectorBytes, e.vectorBytes, 0)}, around...)...)
	if ragged {
		e.emit(e.newStep(kernel.Plain, 1, leaf.Aside, 0, leaf.To.Plus(last), 0), append([]axis{over(rows.Len, e.vectorBytes, rows.Dst, 0)}, back...)...)
	}
}
