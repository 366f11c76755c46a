package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A method is the arithmetic of a pass, and how it fills the lanes of a vector.
type method struct {
	factoring
	rowRadix     int  // if not 0, the lanes lie along a row, whose first stage has this radix
	columnsFirst bool // or whose last stage has
	wholeRow     bool // one kernel does all of such a row
	shortRows    bool // each lane is a row, so short that one kernel does it all
}

func (m method) String() string {
	switch {
	case m.shortRows:
		return fmt.Sprint("short rows ", m.factoring)
	case m.wholeRow:
		return "whole rows"
	case m.columnsFirst:
		return fmt.Sprint("rows ", m.factoring, " then ", m.rowRadix)
	case m.rowRadix != 0:
		return fmt.Sprint("rows ", m.rowRadix, "·", m.factoring)
	}
	return fmt.Sprint("columns ", m.factoring)
}

// pass transforms the lines along a, a tile at a time.
func (p *Solver) pass(ps pass, a axis, around []axis) node {
	m := settle(p, ps.name("method"), func() []method { return p.methods(a, around, ps.parities()) })
	if m.rowRadix != 0 {
		return p.rows(ps, a, around, m)
	}
	return p.tiles(ps, p.chooseLanes(a, around), func(t tile) []node {
		if m.shortRows {
			return p.shortRows(ps, t)
		}
		return p.columns(ps, t, m.radices)
	})
}

// methods lists the ways to transform axis a in one pass, cheapest first.
func (p *Solver) methods(a axis, around []axis, signs Signs) (found []method) {
	t := p.chooseLanes(a, around)
	step := func(side access, stride int) int {
		if side == direct {
			return stride
		}
		if t.in == direct || t.out == direct {
			return panelRowBytes
		}
		return p.vectorBytes
	}
	factorings := p.factorings(a.Len, step(t.in, a.Src), step(t.out, a.Dst), signs, maxOptions)
	found = make([]method, 0, len(factorings))
	for _, f := range factorings {
		found = append(found, method{factoring: factoring{f.radices, p.tileCost(t, f.cost)}})
	}
	if a.Src == p.elemBytes && a.Dst == p.elemBytes {
		if t.lanes.Len >= p.lanes && signs == (Signs{}) {
			found = append(found, method{factoring: factoring{[]int{a.Len}, p.kernelCost(kernel.Rows, a.Len)}, shortRows: true})
		}
		found = append(found, p.rowMethods(a.Len, signs)...)
	}
	return cheapestFirst(found)
}

// waste is the factor by which covering n elements with whole vectors adds work.
func (p *Solver) waste(n int) float64 { return float64(CeilDiv(n, p.lanes)*p.lanes) / float64(n) }

// An access is how lines get into the lanes, or back.
type access int

// The accesses, cheapest first.
const (
	direct     access = iota // neighbouring lines are neighbours in memory
	transposed               // lines are contiguous, and are transposed in registers
	copied                   // elements are copied one by one
)

// tileCost adds to the cost of some arithmetic those of the accesses, and of empty lanes.
func (p *Solver) tileCost(t tile, arithmetic float64) float64 {
	return (arithmetic + p.accessCost(t.in) + p.accessCost(t.out)) * p.waste(t.lanes.Len)
}

func (p *Solver) accessCost(a access) float64 {
	switch a {
	case transposed:
		return float64(p.kernels.Find(p.transposer, 1).Instructions+loopCost)/float64(p.lanes) + sweepCost
	case copied:
		return float64(p.lanes) * (2 + loopCost)
	}
	return 0
}

// chooseLanes picks the axis whose lines share a vector. The tile that it gives is the whole pass.
func (p *Solver) chooseLanes(a axis, around []axis) (best tile) {
	const typicalArithmetic = 25
	if p.lanes == 1 {
		// Any line is direct. Lines go side by side only where they share cache lines.
		if len(around) == 0 || abs(around[0].Dst) >= abs(a.Dst) {
			around = slices.Insert(slices.Clone(around), 0, strided.Single)
		}
		return wholeTile(a, around, 0)
	}
	for i := range max(len(around), 1) {
		t := wholeTile(a, around, i)
		t.in = p.access(t.lanes.Len, t.lanes.Src, a.Len, a.Src, t.blocks.Len, t.blocks.Src)
		t.out = p.access(t.lanes.Len, t.lanes.Dst, a.Len, a.Dst, t.blocks.Len, t.blocks.Dst)
		if i == 0 || p.tileCost(t, typicalArithmetic) < p.tileCost(best, typicalArithmetic) {
			best = t
		}
	}
	return best
}

// access picks the cheapest way to reach one side. A few interleaved channels
// are transposed together, as one contiguous line.
func (p *Solver) access(lines, lineStride, n, stride, channels, channelStride int) access {
	areChannels := channelStride == p.elemBytes && stride == channels*p.elemBytes && channels < 2*p.lanes
	switch {
	case lines < p.lanes:
		return copied
	case lineStride == p.elemBytes:
		return direct
	case n >= p.lanes && (stride == p.elemBytes || areChannels && n <= maxPanelBytes/4/p.vectorBytes/channels):
		return transposed
	}
	return copied
}
