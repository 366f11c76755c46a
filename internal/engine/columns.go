package engine

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// Mixed radix, decimated in time. With radices r0, r1, …, an index is a digit
// for each stage, and stage i changes its own digit from j to k:
//
//	input  j = j0·(r1·r2…) + j1·(r2…) + …
//	output k = k0 + k1·r0 + k2·(r0·r1) + …
//
// Before its butterflies, stage i multiplies by w^(ji·k) for w the (r0…ri)-th
// root of unity and k the output digits so far. If the lines join transforms that are
// done already, a line's place in those is one more digit of k, below the others.
// Decimating in frequency runs the same stages from last to first, each with its twiddles after its butterflies.

func init() { register((*emitter).columns) }

func (e *emitter) columns(c solver.Columns) {
	e.reverseIf(c.Inverse)
	last := len(c.Radices) - 1
	if !c.Joins.InFrequency {
		e.depthFirst(&c, last)
		return
	}
	for i := last; i >= 0; i-- {
		dst, src := ends(&c, i, c.Dst, c.Src)
		e.stage(&c, kernel.DIF, i, last, src, dst)
	}
}

// ends gives where the data is on stage i's side towards stage 0, and on its other side. Between two stages it is in Work.
func ends(c *solver.Columns, i int, first, last solver.Layout) (lower, upper solver.Layout) {
	lower, upper = c.Work, c.Work
	if i == 0 {
		lower = first
	}
	if i == len(c.Radices)-1 {
		upper = last
	}
	return lower, upper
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
		src, dst := ends(c, i, c.Src, c.Dst)
		e.stage(c, kernel.DIT, i, top, src, dst)
	}
}

// stage emits stage i, as a DIT or a DIF, for all values of the other digits up to top.
func (e *emitter) stage(c *solver.Columns, kind kernel.Kind, i, top int, src, dst solver.Layout) {
	radix := c.Radices[i]
	w := e.twiddlesOfStage(c, kind, i)
	if w.isSeparate() {
		e.twiddle(c, w, i, top, src)
		w = stageTwiddles{kind: kernel.Plain}
	}
	if i == len(c.Radices)-1 {
		e.negateUntwiddled(c, src)
	}

	s := e.newStatement(w.kind, radix, src.Place, src.Digits[i], dst.Place, dst.Digits[i])
	s.table, s.with.Buffer, s.cursorBytes = w.table, w.cursor, w.perPlace
	s.nest.SrcAhead, s.nest.DstAhead = src.Ahead, dst.Ahead
	scales := c.Scaled && i == 0
	if scales {
		s.scaled = e.kernels.Find(kernel.Scaled, radix)
	}
	if c.Padded && i == 0 {
		s.kernel = e.kernels.Find(kernel.PaddedScaled, radix)
		s.scaled = s.kernel
	}

	loops := stageLoops(c, w, i, top, src, dst)
	for _, p := range parts(c.Vectors, src.Vectors, dst.Vectors, c.Vectors.Evenly(w.perVector)) {
		butterfly, all := s.after(p.start, 1), append([]axis{p.loop}, loops...)
		if prime := c.Rader[radix]; prime != nil {
			e.repeat(moving(src.Place, dst.Place, place{}), all, func() { e.rader(radix, prime, butterfly, scales) })
		} else {
			e.emit(butterfly, all...)
		}
	}
}

// stageLoops gives the loops around the vectors of stage i, innermost first.
func stageLoops(c *solver.Columns, w stageTwiddles, i, top int, src, dst solver.Layout) (loops []axis) {
	for d := range i {
		loops = append(loops, over(c.Radices[d], src.Digits[d], dst.Digits[d], solver.Product(c.Radices[:d])*w.perOutput))
	}
	for d := top; d > i; d-- {
		loops = append(loops, over(c.Radices[d], src.Digits[d], dst.Digits[d], 0))
	}
	loops = append(loops, over(c.Blocks, src.Block, dst.Block, w.perPlace))
	if c.Joins.Len == 0 {
		return loops
	}

	// The blocks are neighbours within one long line, which is visited in the order of its memory.
	slices.SortStableFunc(loops, func(a, b axis) int {
		if i == 0 {
			return cmp.Compare(a.Src, b.Src)
		}
		return cmp.Compare(a.Dst, b.Dst)
	})
	return loops
}

// stageTwiddles is a stage's table, with the kind of kernel that reads it.
type stageTwiddles struct {
	kind   kernel.Kind
	table  *table
	cursor recipe.Buffer

	// The bytes of the table for each vector of a tile, for each place that its
	// blocks and the cursor count, and for each output of the stages before.
	perVector, perPlace, perOutput int
}

// isSeparate reports whether the radix has no kernel that twiddles on the way in.
func (w stageTwiddles) isSeparate() bool {
	return w.kind == kernel.Multiply || w.kind == kernel.MultiplyLanes
}

func (e *emitter) twiddlesOfStage(c *solver.Columns, kind kernel.Kind, i int) stageTwiddles {
	joins := c.Joins
	if i == 0 && (joins.Len == 0 || joins.IsTwiddled) {
		return stageTwiddles{kind: kernel.Plain}
	}
	if joins.InLanes {
		return e.laneTwiddles(c, i)
	}
	radix, places := c.Radices[i], max(joins.Len, 1)
	done := places * solver.Product(c.Radices[:i])
	var signs solver.Signs
	if i == len(c.Radices)-1 {
		signs = c.Signs
	}

	w := stageTwiddles{kind: kind, cursor: joins.Cursor, perPlace: (radix - 1) * e.elemBytes}
	if e.kernels.Find(kind, radix) != nil {
		w.table = e.twiddles(done, radix, signs)
	} else {
		w.kind, w.table = kernel.Multiply, e.factorTable(e.twiddleEntries(done, radix, solver.Signs{}))
	}
	w.perOutput = places * w.perPlace
	if joins.Len == 0 {
		w.perPlace = 0 // there is no cursor, and the blocks are alike
	}
	return w
}

// laneTwiddles gives those of lines whose places in the joined transforms follow their lanes.
func (e *emitter) laneTwiddles(c *solver.Columns, i int) stageTwiddles {
	radix, places, outputs := c.Radices[i], c.Joins.Len, solver.Product(c.Radices[:i])
	twiddles := e.joiningEntries(places, outputs, radix)
	w := stageTwiddles{kind: kernel.DITLanes}
	if e.kernels.Find(kernel.DITLanes, radix) != nil {
		w.table, w.perVector = e.splitTable(twiddles), (radix-1)*e.splitBytes()
	} else {
		w.kind, w.table, w.perVector = kernel.MultiplyLanes, e.factorTable(twiddles), (radix-1)*e.vectorBytes
	}
	w.perOutput = w.perVector * solver.Cover(places, e.lanes).Count()
	return w
}

// twiddle multiplies in place, before the butterflies of stage i.
func (e *emitter) twiddle(c *solver.Columns, w stageTwiddles, i, top int, work solver.Layout) {
	row, entryBytes := work.Digits[i], e.elemBytes
	if w.kind == kernel.MultiplyLanes {
		entryBytes = e.vectorBytes
	}
	s := e.newStatement(w.kind, 1, work.Plus(row), 0, work.Plus(row), 0)
	s.table, s.with.Buffer, s.cursorBytes = w.table, w.cursor, w.perPlace
	vectors, rows := over(c.Vectors.Count(), e.vectorBytes, e.vectorBytes, w.perVector), over(c.Radices[i]-1, row, row, entryBytes)
	e.emit(s, append([]axis{vectors, rows}, stageLoops(c, w, i, top, work, work)...)...)
}

// negateUntwiddled gives their signs to the inputs of the last stage that have no twiddle to take them: row 0,
// or all rows of a stage that is also the first. Either way the sign follows the first digit, in a panel.
func (e *emitter) negateUntwiddled(c *solver.Columns, panel solver.Layout) {
	last := len(c.Radices) - 1
	hasNoTwiddles := last == 0 && c.Joins.Len == 0
	lacksSigns := c.Output || c.Input && hasNoTwiddles
	if !lacksSigns {
		return
	}
	loops := []axis{over(c.Vectors.Count(), e.vectorBytes, e.vectorBytes, 0), over(c.Radices[0]/2, 2*panel.Digits[0], 2*panel.Digits[0], 0)}
	for d := 1; d < last; d++ {
		loops = append(loops, over(c.Radices[d], panel.Digits[d], panel.Digits[d], 0))
	}
	odd := panel.Plus(panel.Digits[0])
	e.emit(e.newStatement(kernel.Negate, 1, odd, 0, odd, 0), append(loops, over(c.Blocks, panel.Block, panel.Block, 0))...)
}
