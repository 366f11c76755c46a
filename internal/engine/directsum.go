package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/plan"
)

func init() { register((*emitter).tapSums) }

// tapSums takes the taps in groups of at most two sizes. Those of one size go innermost, while their sums are in the first-level cache.
func (e *emitter) tapSums(leaf plan.TapSums) {
	e.reverseIf(leaf.Conjugate)
	taps := leaf.Taps
	groups := (taps.Len + kernel.MostTaps - 1) / kernel.MostTaps
	size := taps.Len / groups
	larger := taps.Len % groups
	emit := func(first, size, count int) {
		s := e.newStatement(leaf.Kind, size, leaf.From, taps.Src, leaf.To, taps.Operand)
		s.with = leaf.With
		e.emit(s.after(taps, first), slices.Concat([]axis{taps.Every(size, count)}, leaf.OtherTaps, leaf.Around)...)
	}
	emit(0, size, groups-larger)
	if larger > 0 {
		emit(size*(groups-larger), size+1, larger)
	}
}
