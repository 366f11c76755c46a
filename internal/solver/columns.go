package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// Columns is the leaf that transforms a line in each lane, by Cooley and Tukey's
// algorithm. Its first stage reads Src, its last writes Dst, and in between the data is in Work.
type Columns struct {
	Direction
	Extent
	Radices        []int // in the order that they run
	Src, Work, Dst Layout

	// The stages up to Cached run one after another. Beyond that they outgrow
	// the cache, and each shorter transform is finished before the next.
	Cached int

	Joins Joining
	Rader map[int]*Rader // for each prime among Radices that has no kernel
}

// A Joining makes columns the later stages of one long line. They then join transforms of length Len that are done,
// so a line at place s in those is first multiplied by w^(js), with w the root of unity of both lengths' product.
// That costs no sweep, since it only changes each stage's twiddles. The zero value joins nothing.
type Joining struct {
	Len         int
	InLanes     bool          // a tile's lanes have all the places; otherwise each of its blocks has one
	Cursor      recipe.Buffer // counts those before the tile's first block
	InFrequency bool          // the lines split such transforms instead: the stages run from last to first, and the result is multiplied
	IsTwiddled  bool          // the first stage's twiddles are in the data already
}

func (c Columns) String() string {
	var stages []string
	for _, radix := range c.Radices {
		stage := fmt.Sprint(radix)
		if rader := c.Rader[radix]; rader != nil {
			stage = fmt.Sprintf("rader(%d by %d = %s)", radix, Product(rader.Radices), dotted(rader.Radices))
		}
		stages = append(stages, stage)
	}
	joining := note(c.Joins.Len > 0, fmt.Sprint("joining transforms of ", c.Joins.Len))
	prefetching := note(c.Src.Ahead != 0 || c.Dst.Ahead != 0, "prefetching")
	return fmt.Sprintf("columns %d = %s, %d vectors wide%s%v%s", Product(c.Radices), dotted(stages), c.count(), joining, c.Direction, prefetching)
}

// newColumns has its lines in order on both sides. It leaves Work to its caller.
func (p *Solver) newColumns(d Direction, radices []int, e Extent, src, dst View) Columns {
	return p.columnsBetween(d, radices, e, src.inputOrder(radices), dst.outputOrder(radices))
}

// columnsBetween is newColumns for any layouts.
func (p *Solver) columnsBetween(d Direction, radices []int, e Extent, src, dst Layout) Columns {
	c := Columns{Direction: d, Extent: e, Radices: radices, Src: src, Dst: dst}
	c.Cached = min(max(p.cachedStages(c, p.l1), 1), len(radices)-1)
	c.Rader = p.raderConvolutions(radices, d.Origin)
	return c
}

// cachedStages gives the last stage whose data, with that of the stages before, fits in that many bytes.
func (p *Solver) cachedStages(c Columns, bytes int) (last int) {
	for last+1 < len(c.Radices) && Product(c.Radices[:last+2]) <= bytes/p.vectorBytes/c.count() {
		last++
	}
	return last
}

func (p *Solver) columnsLeaf(c Columns) node {
	n := Product(c.Radices)
	return p.Leaf(c, c.Src.Place, c.Dst.Place, n*c.count()*p.lanes, p.stagesCost(c.Radices), transformFlops(n))
}

// prefetchFor has a tile's first and last stages prefetch the caller's memory.
func (c *Columns) prefetchFor(t tile) {
	read, write := t.blocks.Src, t.blocks.Dst
	if len(c.Radices) > 1 {
		read, write = c.Src.Digits[c.Cached], c.Dst.Digits[0]
	}
	if t.in == direct {
		c.Src.Ahead = t.readAhead(read)
	}
	if t.out == direct {
		c.Dst.Ahead = t.writeAhead(write)
	}
}

// columns plans one tile, with whatever brings its lines into the lanes and back.
func (p *Solver) columns(ps pass, t tile, radices []int) []node {
	nodes, c := p.columnsToPanel(ps, t, radices)
	if t.out == transposed {
		nodes = append(nodes, p.transposeLeaf(p.transposeOut(ps.Ports, t, c.Dst.View)))
	}
	return nodes
}

// columnsToPanel is columns, but for a transposition on the way out.
func (p *Solver) columnsToPanel(ps pass, t tile, radices []int) (nodes []node, c Columns) {
	e, src, dst := p.views(ps.Ports, t)
	if t.in == transposed || t.out == transposed {
		panel := p.panel(t.line.Len, e)
		if t.in == transposed {
			read := t
			read.line.Len = ps.read(t.line.Len)
			nodes = append(nodes, p.transposeLeaf(p.transposeIn(ps.Ports, read, panel)))
			src = panel
		}
		if t.out == transposed {
			dst = panel
		}
	}
	c = p.newColumns(ps.Direction, radices, e, src, dst)
	c.prefetchFor(t)
	c.Joins = t.joins
	if t.joins.InFrequency {
		c.Src, c.Dst = src.outputOrder(radices), dst.inputOrder(radices)
	}
	switch {
	case t.in == transposed && t.out != transposed && p.worksInSource(c):
		c.Work = c.Src
	case len(radices) > 1 || t.in == copied || t.out == copied:
		c.Work = p.paddedPanel(radices, e)
	case t.in == direct && t.out == direct && e.Vectors.Tail:
		return p.tailAside(t.line.Len, e, c.Src.View, c.Dst.View, func(e Extent, src, dst View) node {
			part := c
			part.Extent = e
			part.Src, part.Dst = src.inputOrder(radices), dst.outputOrder(radices)
			return p.columnsLeaf(part)
		}), c
	}
	var after []node
	if t.in == copied {
		if t.lanes.Len < p.lanes { // stale numbers in the empty lanes could be slow denormals
			last := len(radices) - 1
			nodes = append(nodes, p.zero(c.Work.Place, c.Work.Digits[last]*radices[last]))
		}
		read := Columns{Extent: e, Radices: append([]int{ps.read(radices[0])}, radices[1:]...)}
		nodes = append(nodes, p.copyLines(read, t.lanes.Len, c.Src, c.Work)...)
		c.Src = c.Work
	}
	if t.out == copied {
		after = p.copyLines(c, t.lanes.Len, c.Work, c.Dst)
		c.Dst = c.Work
	}
	return slices.Concat(nodes, []node{p.columnsLeaf(c)}, after), c
}

// worksInSource reports whether a panel that holds the input is small enough to need no padding.
func (p *Solver) worksInSource(c Columns) bool {
	return Product(c.Radices) <= p.l1/p.vectorBytes/c.count()
}

// copyLines copies the lines of a tile from one layout to another, an element at a time.
func (p *Solver) copyLines(c Columns, lines int, src, dst Layout) (nodes []node) {
	around := []axis{{Len: c.Blocks, Src: src.Block, Dst: dst.Block}}
	for i, radix := range c.Radices {
		around = append(around, axis{Len: radix, Src: src.Digits[i], Dst: dst.Digits[i]})
	}
	part := func(lines int, from, to recipe.Place) {
		lanes := axis{Len: lines, Src: src.Vectors.Step / p.lanes, Dst: dst.Vectors.Step / p.lanes}
		nodes = append(nodes, p.copy(Sweep{Ports{From: from, To: to}, lanes, around}, p.elemBytes))
	}
	if lines < p.lanes {
		part(lines, src.Place, dst.Place)
		return nodes
	}
	part(c.Vectors.Whole*p.lanes, src.Place, dst.Place)
	if c.Vectors.Tail {
		part(p.lanes, src.Plus(src.Vectors.Last), dst.Plus(dst.Vectors.Last))
	}
	return nodes
}

// tailAside runs a single stage on lines of n, whose last vector overlaps. In place, that would read what the one before has written.
func (p *Solver) tailAside(n int, e Extent, src, dst View, stage func(e Extent, src, dst View) node) []node {
	lines := []int{n}
	tail := Extent{Run{Whole: 1}, e.Blocks}
	aside := p.panel(n, tail)
	from, to := src, dst
	from.Place, to.Place = src.Plus(src.Vectors.Last), dst.Plus(dst.Vectors.Last)
	e.Vectors.Tail = false
	nodes := []node{stage(tail, from, aside), stage(e, src, dst)}
	return append(nodes, p.copyLines(Columns{Extent: tail, Radices: lines}, p.lanes, aside.outputOrder(lines), to.outputOrder(lines))...)
}
