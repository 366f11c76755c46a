package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// turn transforms contiguous rows of n = R·m with the lanes along each row:
//
//	X[k + R·q] = Σj w_m^(jq) · w_n^(jk) · Σi w_R^(ik) · x[j + m·i]
//
// The inner sum has j in the lanes. Its kernel transposes what it writes, so
// the outer sum is a transform of R columns, which ends in natural order.
func (e *emitter) turn(in, out side, rows int) {
	radix := e.pass.TurnRadix
	m := e.pass.Axis.Len / radix
	tile := shape{e.cover(radix), rows}
	panel := e.panel(panelA, m, tile)
	panel.elem, panel.block = panel.block, m*panel.block // each row's panel in one piece

	s := e.newStep(kernel.DIFTranspose, radix, in.ref, m*e.elemBytes, panel.ref, panel.elem)
	s.table = e.turnTwiddles(m, radix)
	s.nest.SrcAhead = e.ahead(in.block, 0, e.pass.Blocks.Src)
	along := e.cover(m)
	for _, p := range along.parts(e.overlapped(m, e.elemBytes), e.overlapped(m, panel.elem), along.evenly((radix-1)*e.vectorBytes)) {
		e.emit(s.shifted(p), p.loop, loop{rows, in.block, panel.block, 0})
	}
	e.transform(panel, view{out.ref, radix * e.elemBytes, e.overlapped(radix, e.elemBytes), out.block}, tile)
}

// shortRows transforms rows that fit in registers, a lane-count at a time.
func (e *emitter) shortRows(in, out side, lines, blocks int) {
	whole := lines / e.lanes
	if whole > 0 {
		s := e.newStep(kernel.Rows, e.pass.Axis.Len, in.ref, in.lane, out.ref, out.lane)
		if e.pass.Scales {
			s.scaled = e.kernels.Find(kernel.ScaledRows, e.pass.Axis.Len)
		}
		s.nest.SrcAhead = e.ahead(e.lanes*in.lane, e.pass.Lanes.Src, e.pass.Blocks.Src)
		e.emit(s, loop{whole, e.lanes * in.lane, e.lanes * out.lane, 0}, loop{blocks, in.block, out.block, 0})
	}
	if done := whole * e.lanes; done < lines {
		in.ref, out.ref = in.plus(done*in.lane), out.plus(done*out.lane)
		in.access, out.access = recipe.Scalar, recipe.Scalar
		e.columns(in, out, lines-done, blocks)
	}
}
