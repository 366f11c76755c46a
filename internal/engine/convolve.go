package engine

import (
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
)

// A convolution goes forward, multiplies and comes back, in one panel. The
// spectrum's digits stay reversed, so each short innermost transform is
// multiplied and undone while it is in the nearest cache.
type convolution struct {
	*solver.Convolution
	*emitter

	spectrum *table        // holds one factor for all lanes; if nil, each lane has its own in the Factors
	blocks   solver.Layout // moves with each cached block

	// Just before its innermost stage, each cached block runs beforeEach, and the first one beforeFirst. Either may be nil.
	beforeEach, beforeFirst func()

	// A filter with a formula has no factors.
	filter *solver.FilteredColumns
}

func init() { register((*emitter).filteredColumns) }

func (e *emitter) filteredColumns(f solver.FilteredColumns) {
	c := convolution{Convolution: &f.Convolution, emitter: e, blocks: f.Factors}
	if f.Formula != nil {
		c.filter = &f
	}
	if response := f.Unarranged; response != nil {
		c.blocks = *response
		c.beforeEach = func() {
			s := e.newStatement(kernel.Plain, 1, response.Place, 0, f.Factors.Place, 0)
			s.scaled = e.kernels.Find(kernel.Scaled, 1)
			s.nest.SrcAhead = response.Ahead
			e.emitParts(s, parts(f.Vectors, response.Vectors, f.Factors.Vectors, noTable), c.digitLoops(0, *response, f.Factors, f.Factors)...)
		}
	}
	c.run(len(f.Radices) - 1)
}

// run emits the stages from top inwards and back.
func (c *convolution) run(top int) {
	if top > c.Cached {
		c.forward(top, top)
		around, each := c.eachBlock(top)
		if c.beforeFirst != nil {
			c.run(top - 1)
			around = around.after(each, 1)
			each.Len--
		}
		c.repeat(around, []axis{each}, func() { c.run(top - 1) })
		c.back(top, top)
		return
	}
	for i := top; i > 0; i-- {
		c.forward(i, top)
	}
	if c.beforeFirst != nil {
		c.beforeFirst()
		c.beforeFirst = nil
	}
	if c.beforeEach != nil {
		c.beforeEach()
	}
	switch {
	case c.filter != nil:
		c.formula(top)
	case c.FusedCore:
		c.multiply(kernel.Convolve, c.Radices[0], 1)
	default:
		c.forward(0, top)
		c.multiply(kernel.Multiply, 1, 0)
		c.back(0, top)
	}
	for i := 1; i <= top; i++ {
		c.back(i, top)
	}
}

// eachBlock gives the loop along a digit, and the buffers that it moves.
func (c *convolution) eachBlock(digit int) (around statement, each axis) {
	around = moving(c.Work.Place, c.Work.Place, c.blocks.Place)
	each = over(c.Radices[digit], c.Work.Digits[digit], c.Work.Digits[digit], 1)
	if c.filter != nil {
		around.further = append([]recipe.Move{}, c.filter.Moves[digit]...)
	} else {
		each.Operand = c.blocks.Digits[digit]
	}
	return around, each
}

// formula runs between the innermost stages, of which the second takes the scale.
func (c *convolution) formula(top int) {
	c.forward(0, top)
	for _, leaf := range c.filter.Formula {
		c.leaf(leaf.(*recipe.Leaf))
	}
	c.Scaled = true
	c.back(0, top)
	c.Scaled = false
}

func (c *convolution) forward(i, top int) {
	c.stage(&c.Columns, kernel.DIF, i, top, c.outermostOrWork(i, c.Src), c.Work)
}

func (c *convolution) back(i, top int) {
	c.inverse ^= 1
	c.stage(&c.Columns, kernel.DIT, i, top, c.Work, c.outermostOrWork(i, c.Dst))
	c.inverse ^= 1
}

func (c *convolution) outermostOrWork(i int, outermost solver.Layout) solver.Layout {
	if i == len(c.Radices)-1 {
		return outermost
	}
	return c.Work
}

// digitLoops runs over a cached block's digits from first on, and the tile's blocks, in three layouts.
func (c *convolution) digitLoops(first int, src, dst, table solver.Layout) (loops []axis) {
	for d := first; d <= c.Cached; d++ {
		loops = append(loops, over(c.Radices[d], src.Digits[d], dst.Digits[d], table.Digits[d]))
	}
	return append(loops, over(c.Blocks, src.Block, dst.Block, table.Block))
}

// multiply runs a kernel in the panel with the factors as its table.
func (c *convolution) multiply(kind kernel.Kind, radix, firstDigit int) {
	if c.spectrum == nil {
		kind = kernel.InLanes[kind]
	}
	s := c.newStatement(kind, radix, c.Work.Place, c.Work.Digits[0], c.Work.Place, c.Work.Digits[0])
	s.with = c.Factors.Place
	s.table = c.spectrum
	s.cursorBytes = 1
	s.nest.SrcAhead = c.Factors.Ahead
	c.emitParts(s, parts(c.Vectors, c.Work.Vectors, c.Work.Vectors, c.Factors.Vectors), c.digitLoops(firstDigit, c.Work, c.Work, c.Factors)...)
}
