package solver

import (
	"cmp"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/strided"
)

// Copy is the leaf that copies elements of Size bytes, a line at a time.
type Copy struct {
	Sweep
	Size int
}

func (Copy) String() string { return "copy" }

// TransposingCopy is the leaf that copies square blocks. Its Line is contiguous in the destination, and Column in the source.
type TransposingCopy struct {
	Sweep
	Column strided.Axis
	Kind   kernel.Kind
	Side   int // of a block
}

func (TransposingCopy) String() string { return "copy, transposing" }

// Copy plans a copy of the elements along some axes, in pieces that workers can share.
func (p *Solver) Copy(at Ports, axes []strided.Axis, size int) recipe.Node {
	if at.From.Buffer == at.To.Buffer { // a loop cannot move one buffer in two ways
		return p.copyLeaf(at, axes, size)
	}
	return p.piecesForBoth(at, strided.Merged(axes), p.l1/size, func(piece []axis) []node {
		return []node{p.copyLeaf(at, piece, size)}
	})
}

func (p *Solver) copy(s Sweep, size int) node {
	return p.copyLeaf(s.Ports, append([]axis{s.Line}, s.Around...), size)
}

// A copying is what one leaf has to copy. Its axes are merged, and rise in the destination.
type copying struct {
	*Solver
	at   Ports
	axes []axis
	size int
}

// copyLeaf chooses the kernel for a copy that stays in cache.
func (p *Solver) copyLeaf(at Ports, axes []axis, size int) node {
	c := copying{Solver: p, at: at, size: size}
	for _, a := range axes {
		a = axis{Len: a.Len, Src: a.Src, Dst: a.Dst}
		if a.Dst < 0 {
			c.at, a = backwards(c.at, a)
		}
		c.axes = append(c.axes, a)
	}
	c.axes = strided.Merged(c.axes)

	// Two reals that are neighbours in both arrays move as one complex number.
	pair := axis{Len: 2, Src: size, Dst: size}
	if size == p.SizeOf(Real) && len(c.axes) > 0 && c.axes[0] == pair {
		c.axes = c.axes[1:]
		c.size = p.SizeOf(Complex)
	}
	return firstThatApplies(c.transposing, c.twoChannels, c.byLines)[0]
}

// backwards visits the same elements from the other end of an axis.
func backwards(at Ports, a axis) (Ports, axis) {
	last := a.Len - 1
	return Ports{From: at.From.Plus(last * a.Src), To: at.To.Plus(last * a.Dst)}, a.Every(-1, a.Len)
}

// crossed applies if both arrays have contiguous rows, along different axes. The sweep goes along those of the destination.
func (c copying) crossed() (s Sweep, column axis, applies bool) {
	row, others := strided.Take(c.axes, 0)
	i := slices.IndexFunc(others, func(a axis) bool { return abs(a.Src) == c.size })
	if row.Dst != c.size || i < 0 {
		return s, column, false
	}
	column, others = strided.Take(others, i)
	s = Sweep{c.at, row, others}
	if column.Src < 0 {
		s.Ports, column = backwards(s.Ports, column)
	}
	return s, column, true
}

func (c copying) transposing() []node {
	e := complexElement(c.kernels)
	if c.size != e.elemBytes {
		e = realElement(c.kernels)
	}
	s, column, isCrossed := c.crossed()
	hasKernel := c.size == e.elemBytes && c.kernels.Find(e.transposer, 1) != nil
	if !isCrossed || !hasKernel || min(s.Line.Len, column.Len) < e.lanes {
		return nil
	}
	defer c.using(e)()
	leaf := TransposingCopy{s, column, e.transposer, e.lanes}
	return []node{c.Leaf(leaf, s.From, s.To, strided.Volume(c.axes), elementwiseCost, 0)}
}

// twoChannels interleaves two rows of reals, or parts them, as if they were those of complex numbers.
func (c copying) twoChannels() []node {
	s, column, isCrossed := c.crossed()
	if !isCrossed || c.size != c.SizeOf(Real) {
		return nil
	}
	row := s.Line
	switch {
	case row.Len == 2 && column.Dst == 2*c.size:
		s.Line = column
		return []node{c.sweep(Pack{Sweep: s, Partner: row.Src}, s, 0)}
	case column.Len == 2 && row.Src == 2*c.size:
		return []node{c.sweep(Pack{Sweep: s, Partner: column.Dst, Inverse: true}, s, 0)}
	}
	return nil
}

// byLines goes along the destination's rows, unless those are gathered and too short to repay a visit.
func (c copying) byLines() []node {
	const shortRow = 8
	line, around := strided.Take(c.axes, 0)
	isContiguous := line.Src == c.size && line.Dst == c.size
	isReversed := line.Src == -c.size && line.Dst == c.size && line.Len*c.size >= c.vectorBytes
	longer := slices.IndexFunc(c.axes, func(a axis) bool { return a.Len > shortRow })
	if !isContiguous && !isReversed && longer > 0 {
		line, around = strided.Take(c.axes, longer)
	}
	s := Sweep{c.at, line, around}
	return []node{c.sweep(Copy{s, c.size}, s, 0)}
}

// reverseBins copies half spectra to scratch if their neighbours are in reverse, so that a sweep can take vectors
// of them. It gives the sweep that goes on from there. A line has one more bin than the sweep's has elements.
func (p *Solver) reverseBins(s Sweep) ([]node, Sweep) {
	axes := slices.Concat([]axis{s.Line}, s.Around)
	axes[0].Len++
	isReversed := func(a axis) bool { return a.Len >= p.lanes && a.Src == -p.elemBytes && a.Dst == p.elemBytes }
	if p.lanes == 1 || !slices.ContainsFunc(axes, isReversed) || strided.Volume(axes) > maxStagedBytes/p.elemBytes {
		return nil, s
	}
	order := make([]int, len(axes))
	for d := range order {
		order[d] = d
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(abs(axes[a].Dst), abs(axes[b].Dst)) })
	strides, bytes := LayOut(order, func(d int) int { return axes[d].Len }, p.elemBytes)
	at := p.Scratch(bytes)
	in := stagedSweep(Ports{From: s.From, To: at}, axes, nil, strides)
	axes[0].Len--
	return []node{p.copy(in, p.elemBytes)}, stagedSweep(Ports{From: at, To: s.To}, axes, strides, nil)
}
