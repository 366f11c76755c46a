package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// Every cosine and sine transform is a complex one between two sparse maps. One sums
// a few reals into each bin, and the other a few bins into each real. They hold all
// the reordering, twiddles, signs and scales, and run on the way into a panel and
// out of it. The lanes lie along long rows, or else each line has a lane of reals to itself.
// Where an item has several lines, two may also share a complex lane; see paired.go.

// A Family is the waves of a basis.
type Family string

// The families.
const (
	Cosine      Family = "dct"
	Sine        Family = "dst"
	Hartley     Family = "dht" // their sum
	Halfcomplex Family = "hc"  // cosines rising, and then sines falling
)

// A Basis is a transform of reals to reals, scaled as FFTW's are.
type Basis struct {
	Family Family
	Type   int // 1 to 4, of which 3 is the inverse of 2. The last two families have only those

	Orthogonal bool    // its end points are weighted so that its matrix is a multiple of an orthogonal one
	Power      float64 // it is divided by its logical length to this power
}

func (b Basis) String() string {
	return fmt.Sprint(b.Family, b.Type, note(b.Orthogonal, "orthogonal"), note(b.Power != 0, fmt.Sprint("over N^", b.Power)))
}

// LogicalLength is the period of a line of n, once extended by the basis's symmetry.
func (b Basis) LogicalLength(n int) int {
	switch {
	case b.Family == Hartley, b.Family == Halfcomplex:
		return n
	case b.Type != 1:
		return 2 * n
	case b.Family == Sine:
		return 2 * (n + 1)
	}
	return 2 * (n - 1)
}

// Bins is the length of the complex transform for a line of n.
func (b Basis) Bins(n int) int {
	switch {
	case b.Type == 1:
		return b.LogicalLength(n) / 2
	case n%2 == 0:
		return n / 2
	}
	return n
}

// A Map is one of the two of a basis, for lines of N.
type Map struct {
	Basis
	N        int
	FromBins bool

	// Matrix, unless it is zero, says that N is odd and yet a bin has two reals. The transform between the
	// maps is then that of oddmatrix.go. With one column it is any real FFT, from reals in their order to a half spectrum.
	Matrix OddMatrix
}

func (m Map) String() string {
	way := "to"
	if m.FromBins {
		way = "from"
	}
	text := fmt.Sprintf("%v, of %d: %s bins", m.Basis, m.N, way)
	if m.Matrix.Columns > 1 {
		return text + ", as " + m.Matrix.String()
	}
	return text + note(m.Matrix.Columns == 1, "for a real FFT")
}

// back gives the map from the bins.
func (m Map) back() Map {
	m.FromBins = true
	return m
}

// untangles reports whether the map takes each bin of a packed line with its mirror image.
func (m Map) untangles() bool {
	isPacked := m.Type == 1 || m.Type != 4 && m.N%2 == 0
	return isPacked && m.FromBins != (m.Type == 3)
}

// BinMap is the leaf for a map on a tile.
type BinMap struct {
	Map
	Extent
	Reals   View
	Bins    Layout // in which each vector of reals has two
	Radices []int  // of that layout's digits
}

// trigonometric transforms each axis of a real item in a basis of its own.
func (c *transformer) trigonometric(bases []Basis) (nodes []node) {
	defer c.using(realElement(c.kernels))()
	dimensions := slices.DeleteFunc(slices.Clone(c.order), func(d int) bool { return d >= len(bases) })
	last := c.arrayFor(c.item.Shape)
	between := last
	if c.repaysPaddedCopy(dimensions, last) {
		between = c.inScratch(c.item.Shape)
	}
	for i, d := range dimensions {
		to := between
		if i == len(dimensions)-1 {
			to = last
		}
		ps, axes := c.advanceTo(to, false)
		ps.index, ps.Direction = i, Direction{Inverse: bases[d].Type == 3}
		m := Map{Basis: bases[d], N: axes[d].Len}
		line, others := Split(axes, d)
		if short := c.matrixPass(ps, m.Basis, line[0], strided.Merged(others)); short != nil {
			nodes = append(nodes, short)
			continue
		}
		if partner := dimensions[max(0, 1-i)%len(dimensions)]; partner != d {
			_, around := Split(axes, d, partner)
			if paired := c.pairedPass(ps, m, line[0], axes[partner], strided.Merged(around)); paired != nil {
				nodes = append(nodes, paired)
				continue
			}
		}
		nodes = append(nodes, c.trigonometricPass(ps, m, line[0], strided.Merged(others)))
	}
	return nodes
}

// repaysPaddedCopy reports whether an item should wait in a padded copy between its passes. The panels
// of the last pass then only write the caller's rows, which helps where those crowd into a few cache sets.
func (c *transformer) repaysPaddedCopy(dimensions []int, target array) bool {
	bytes := Product(c.item.Lens) * c.elemBytes
	if len(dimensions) < 2 || bytes*c.items() > maxCopyBytes {
		return false
	}
	isCrowded := target.Strides[dimensions[len(dimensions)-1]]%leastPaddedBytes == 0
	return settle(c.Solver, "padded copy", func() []bool { return either(isCrowded && bytes > c.l1) })
}

// trigonometricPass takes lines that have no partner. Those that its tiles would copy a real at a time may go as columns.
func (p *Solver) trigonometricPass(ps pass, m Map, line axis, around []axis) node {
	whole := p.chooseLanes(line, around)
	if p.firstAnswer(ps.name("copies lines"), whole.in == copied || whole.out == copied) {
		if columns := p.mappedColumns(ps, m, line, around); columns != nil {
			return columns
		}
	}
	return p.mappedLines(ps, m, whole, around)
}

// mappedColumns is [Solver.asColumns] for a cosine or sine transform.
func (p *Solver) mappedColumns(ps pass, m Map, line axis, around []axis) node {
	src := lineSide{length: m.N, size: p.elemBytes, stride: line.Src}
	dst := lineSide{length: m.N, size: p.elemBytes, stride: line.Dst}
	lines := lineSet{src: src, dst: dst, whole: []axis{line}, others: around}
	return p.asColumns(ps, lines, func(ps pass, whole, others []axis) node {
		others = strided.Merged(others)
		return p.mappedLines(ps, m, p.chooseLanes(whole[0], others), others)
	})
}

// mappedLines takes a pass's lines where they lie, side by side or one after another.
func (p *Solver) mappedLines(ps pass, m Map, whole tile, around []axis) node {
	if !settle(p, ps.name("by rows"), func() []bool { return either(p.prefersRows(m, whole)) }) {
		return p.tilesOfReals(ps, whole, func(e Extent, src, dst View) []node { return p.throughBins(ps, m, e, src, dst) })
	}
	return p.linesAlone(ps, m, whole.line, around)
}

// tilesOfReals loops over a pass's tiles, and gives body each where its lines lie side by side.
func (p *Solver) tilesOfReals(ps pass, whole tile, body func(e Extent, src, dst View) []node) node {
	return p.tiles(ps, p.tileOfReals(whole), func(t tile) []node { return p.sideBySide(ps.Ports, t, body) })
}

func (p *Solver) tileOfReals(whole tile) tile {
	if p.problemBytes > p.l2 && !p.isPrefetched && whole.in != direct {
		whole.prefetch = spread
	}
	whole.panels = 2
	wide := kernel.Widened[kernel.ToBins].Bodies // vectors, which the maps take at once
	if whole.line.Len <= p.l1*3/4/(whole.panels*wide*p.vectorBytes) {
		whole.leastWidth = wide * p.lanes
	}
	whole.rowBytes = 2 * panelRowBytes
	if whole.line.Len <= p.l2/p.elemBytes/whole.lanes.Len {
		whole.rowBytes = panelRowBytes / 2 // a plane in cache has no pages to make use of
	}
	return whole
}

// sideBySide gives body a tile whose lines are neighbours on both sides, through a panel where they are not.
func (p *Solver) sideBySide(at Ports, t tile, body func(e Extent, src, dst View) []node) []node {
	e, src, dst := p.views(at, t)
	if t.in == direct && t.out == direct {
		return body(e, src, dst)
	}
	n := t.line.Len
	panel := p.panel(n, e)
	copyLines := func(from, to View) []node {
		lines := Columns{Extent: e, Radices: []int{n}}
		return p.copyLines(lines, t.lanes.Len, from.outputOrder(lines.Radices), to.outputOrder(lines.Radices))
	}
	var before, after []node
	switch t.in {
	case transposed:
		before = []node{p.transposeLeaf(p.transposeIn(at, t, panel))}
		src = panel
	case copied:
		if t.lanes.Len < p.lanes { // stale numbers in the empty lanes could be slow denormals
			before = []node{p.zero(panel.Place, n*panel.Elem)}
		}
		before = append(before, copyLines(src, panel)...)
		src = panel
	}
	switch t.out {
	case transposed:
		after = []node{p.transposeLeaf(p.transposeOut(at, t, panel))}
		dst = panel
	case copied:
		after = copyLines(panel, dst)
		dst = panel
	}
	return slices.Concat(before, body(e, src, dst), after)
}

func (p *Solver) throughBins(ps pass, m Map, e Extent, src, dst View) []node {
	defer p.using(complexElement(p.kernels))()
	if m.N%2 == 1 && m.Type != 1 {
		m.Matrix = p.oddMatrix(ps, m.N, mappedAcross)
	}
	if m.Matrix.Rows != 0 {
		return p.throughSlots(ps, m, e, src, dst)
	}
	radices := settle(p, ps.name("radices"), func() []factoring { return p.factorings(m.Bins(m.N), 0, 0, Signs{}, maxOptions) }).radices
	c := p.columnsInPanel(ps.Direction, radices, Extent{Run{Whole: 2 * e.Vectors.Count()}, e.Blocks})
	elements := m.N * e.count() * p.lanes
	return []node{
		p.Leaf(BinMap{m, e, src, c.Work, radices}, src.Place, c.Work.Place, elements, elementwiseCost, 0),
		p.columnsLeaf(c),
		p.Leaf(BinMap{m.back(), e, dst, c.Work, radices}, c.Work.Place, dst.Place, elements, 2*elementwiseCost, 0),
	}
}

// throughSlots is throughBins for a map that has a matrix.
func (p *Solver) throughSlots(ps pass, m Map, e Extent, src, dst View) []node {
	slots := []int{m.Matrix.Slots()}
	panel := p.panel(slots[0], Extent{Run{Whole: 2 * e.Vectors.Count()}, e.Blocks}).outputOrder(slots)
	lines := Sweep{Ports: Ports{From: panel.Place}, Line: axis{Len: slots[0], Src: panel.Elem, Dst: panel.Elem}}
	lines.Around = []axis{{Len: panel.Elem / p.elemBytes, Src: p.elemBytes, Dst: p.elemBytes}}
	elements := m.N * e.count() * p.lanes
	return slices.Concat(
		[]node{p.Leaf(BinMap{m, e, src, panel, slots}, src.Place, panel.Place, elements, elementwiseCost, 0)},
		p.throughOddMatrix(ps, m.Matrix, lines, float64(slots[0])*float64(panel.Elem)),
		[]node{p.Leaf(BinMap{m.back(), e, dst, panel, slots}, panel.Place, dst.Place, elements, elementwiseCost, 0)},
	)
}

// columnsInPanel takes a panel, and transforms in place there.
func (p *Solver) columnsInPanel(d Direction, radices []int, e Extent) Columns {
	c := p.newColumns(d, radices, e, View{}, View{})
	c.Work = p.paddedPanel(radices, e)
	c.Src, c.Dst = c.Work, c.Work
	return c
}
