package solver

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A first stage of even radix R reads x[j + m·i] for i < R. If the line is padded to twice its
// length, those with i ≥ R/2 are zeros, and its kernel can leave them out. So the padding is never written.

// SkipsPadding reports whether a length has such a stage however its lines lie, and suits one pass.
func (p *Solver) SkipsPadding(n int) bool {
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

func (c *transformer) paddedPass() node {
	ps, axes := c.advance(c.item.Shape, false)
	ps.Padded = true
	return c.pass(ps, axes[0], strided.Merged(axes[1:]))
}
