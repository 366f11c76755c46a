package solver

import "github.com/dlfft/dlfft/internal/kernel"

// How many items the algorithms want at once.

// ShortLine is cheap even when it fills one lane alone.
const ShortLine = 64

// GroupSize says how many items of that many elements one transform takes at once.
// Small ones go together, to share the cost of calls and to fill the lanes.
func (p *Solver) GroupSize(itemVolume int, isLine bool) int {
	size := max(1, p.smallGroupBytes()/p.elemBytes/itemVolume)
	wantsLanes := itemVolume <= p.l2/p.vectorBytes && (isLine || itemVolume%p.lanes != 0)
	if size >= p.lanes || wantsLanes {
		size = max(size/p.lanes, 1) * p.lanes
	}
	return size
}

// LeastLines is how many lines of n a transform along one axis needs to fill its lanes.
func (p *Solver) LeastLines(kind Kind, n int) int {
	if kind.Source() != Complex {
		if kind == RealToReal || n%2 == 1 {
			return 2 * p.kernels.Lanes
		}
		n /= 2
	}
	goesAlone := n >= minLoneLine && (!p.rowFits(n) || len(p.rowMethods(n, Signs{})) > 0)
	if goesAlone {
		return 1
	}
	return p.kernels.Lanes
}

// StripLines gives how many columns a strip should have side by side, and the least that it can.
func (p *Solver) StripLines() (wanted, least int) {
	return panelRowBytes / p.elemBytes, kernel.LineBytes / p.elemBytes
}
