package engine

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/solver"
)

// Mixed radix, decimated in time. With radices r0, r1, …, an index is a digit
// for each stage, and stage i changes its own digit from j to k:
//
//	input  j = j0·(r1·r2…) + j1·(r2…) + …
//	output k = k0 + k1·r0 + k2·(r0·r1) + …
//
// Before its butterflies, stage i multiplies by w^(ji·k) for w the (r0…ri)-th
// root of unity and k the output digits so far. Decimating in frequency runs the
// same stages from last to first, each with its twiddles after its butterflies.

func init() { register((*emitter).columns) }

func (e *emitter) columns(c solver.Columns) {
	e.reverseIf(c.Inverse)
	e.depthFirst(&c, len(c.Radices)-1)
}

// depthFirst emits stages 0 to top.
func (e *emitter) depthFirst(c *solver.Columns, top int) {
	first := 0
	if top > c.Cached {
		each := over(c.Radices[top], c.Src.Digits[top], c.Work.Digits[top], 0)
		e.repeat(moving(c.Src.Place, c.Work.Place, place{}), []axis{each}, func() { e.depthFirst(c, top-1) })
		first = top
	}
	for i := first; i <= top; i++ {
		src, dst := c.Work, c.Work
		if i == 0 {
			src = c.Src
		}
		if i == len(c.Radices)-1 {
			dst = c.Dst
		}
		e.stage(c, kernel.DIT, i, top, src, dst)
	}
}

// stage emits stage i, as a DIT or a DIF, for all values of the other digits up to top.
func (e *emitter) stage(c *solver.Columns, kind kernel.Kind, i, top int, src, dst solver.Layout) {
	var loops []axis
	radix, done := c.Radices[i], 1 // done is the length of the transforms that this stage joins
	for d := range i {
		loops = append(loops, over(c.Radices[d], src.Digits[d], dst.Digits[d], done*(radix-1)*e.elemBytes))
		done *= c.Radices[d]
	}
	for d := top; d > i; d-- {
		loops = append(loops, over(c.Radices[d], src.Digits[d], dst.Digits[d], 0))
	}
	loops = append(loops, over(c.Blocks, src.Block, dst.Block, 0))

	if i > 0 && e.kernels.Find(kind, radix) == nil {
		e.twiddle(c, src, i, done, loops)
		loops = withoutTable(loops)
	}
	var signs solver.Signs
	if i == len(c.Radices)-1 {
		signs = c.Signs
		e.negateUntwiddled(c, src)
	}
	s := e.newStatement(kind, radix, src.Place, src.Digits[i], dst.Place, dst.Digits[i])
	if i == 0 || s.kernel == nil {
		s = e.newStatement(kernel.Plain, radix, src.Place, src.Digits[i], dst.Place, dst.Digits[i])
	} else {
		s.table = e.twiddles(done, radix, signs)
	}
	scales := c.Scaled && i == 0
	if s.nest.SrcAhead, s.nest.DstAhead = src.Ahead, dst.Ahead; scales {
		s.scaled = e.kernels.Find(kernel.Scaled, radix)
	}
	if c.Padded && i == 0 {
		s.kernel = e.kernels.Find(kernel.PaddedScaled, radix)
		s.scaled = s.kernel
	}
	for _, p := range parts(c.Vectors, src.Vectors, dst.Vectors, noTable) {
		butterfly, all := s.after(p.start, 1), append([]axis{p.loop}, loops...)
		if prime := c.Rader[radix]; prime != nil {
			e.repeat(moving(src.Place, dst.Place, place{}), all, func() { e.rader(radix, prime, butterfly, scales) })
		} else {
			e.emit(butterfly, all...)
		}
	}
}

// twiddle multiplies in place, for a radix that has no kernel to do so on the way in.
func (e *emitter) twiddle(c *solver.Columns, work solver.Layout, i, done int, loops []axis) {
	radix, row := c.Radices[i], work.Digits[i]
	s := e.newStatement(kernel.Multiply, 1, work.Plus(row), 0, work.Plus(row), 0)
	s.table = e.factorTable(twiddleEntries(done, radix, solver.Signs{}))
	loops = slices.Concat([]axis{over(c.Vectors.Count(), e.vectorBytes, 0, 0), over(radix-1, row, 0, e.elemBytes)}, loops)
	for d := range loops {
		loops[d].Dst = loops[d].Src
	}
	e.emit(s, loops...)
}

// negateUntwiddled gives their signs to the inputs of the last stage that have no twiddle to take them: row 0,
// or all rows of a stage that is also the first. Either way the sign follows the first digit, in a panel.
func (e *emitter) negateUntwiddled(c *solver.Columns, panel solver.Layout) {
	last := len(c.Radices) - 1
	if !c.Output && (last > 0 || !c.Input) {
		return
	}
	loops := []axis{over(c.Vectors.Count(), e.vectorBytes, e.vectorBytes, 0), over(c.Radices[0]/2, 2*panel.Digits[0], 2*panel.Digits[0], 0)}
	for d := 1; d < last; d++ {
		loops = append(loops, over(c.Radices[d], panel.Digits[d], panel.Digits[d], 0))
	}
	odd := panel.Plus(panel.Digits[0])
	e.emit(e.newStatement(kernel.Negate, 1, odd, 0, odd, 0), append(loops, over(c.Blocks, panel.Block, panel.Block, 0))...)
}
