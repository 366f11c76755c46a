package solver

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A first stage of even radix R reads x[j + m·i] for i < R. If the line is padded to twice its
// length, those with i ≥ R/2 are zeros, and its kernel can leave them out. So the padding is never written.

// withPads gives the links for a pass and the pads before it, along its dimension.
func (s slab) withPads(pads Linked, t Transform) Linked {
	if len(pads) == 0 || t.Chain != ComplexChain {
		return append(pads, t)
	}
	r := pads[len(pads)-1].(Resize)
	if r.Kept[0] != (Piece{Len: r.From}) || 2*r.From > r.To || !s.skipsPadding(r.To) {
		return append(pads, t)
	}
	if pads, r.To, t.padded = pads[:len(pads)-1], r.To/2, true; r.From < r.To {
		pads = append(pads, r)
	}
	return append(pads, t)
}

// skipsPadding reports whether a length has such a stage however its lines lie, and suits one pass.
func (p *Solver) skipsPadding(n int) bool {
	return p.kernels.Find(kernel.PaddedScaled, 2) != nil && n%2 == 0 && n > 2 && p.rowFits(n) && !p.needsRader(n) &&
		(p.lanes == 1 || len(p.rowMethods(n, Direction{Padded: true}.parities())) > 0)
}

// parities gives the signs that would ask the same of a pass's radices.
func (d Direction) parities() Signs { return Signs{Input: d.Input, Output: d.Output || d.Padded} }

// read is how many of n inputs are in memory.
func (d Direction) read(n int) int {
	if d.Padded {
		return n / 2
	}
	return n
}

func (s slab) paddedPass(d int, from, to array) node {
	from.shape = to.shape
	line, others := split(s.axes(from, to, array{}), d)
	ps := pass{Ports: Ports{From: from.place, To: to.place}, Direction: Direction{Scaled: true, Padded: true}, step: "padded"}
	return s.pass(ps, line[0], strided.Merged(others))
}
