package planner

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/strided"
)

// Every cosine and sine transform is a complex one between two sparse maps. One sums
// a few reals into each bin, and the other a few bins into each real. They hold all
// the reordering, twiddles, signs and scales, and run on the way into a panel and
// out of it. Each line has a lane of reals to itself, so no two ever mix.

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

// Trigonometric is the step that transforms each axis of a real item in a basis of its own.
type Trigonometric struct {
	sameShape
	Bases []Basis
}

func (t Trigonometric) String() string { return fmt.Sprintf("%q", t.Bases) }

// BinMap is the leaf for one of the maps, on a tile. With no Vectors, it is for a lone line.
type BinMap struct {
	Basis
	Extent
	N        int
	FromBins bool
	Reals    View
	Bins     Layout // in which each vector of reals has two
	Radices  []int  // of that layout's digits
}

func (m BinMap) String() string {
	return fmt.Sprintf("%v, of %d: %s bins", m.Basis, m.N, map[bool]string{false: "to", true: "from"}[m.FromBins])
}

func (t Trigonometric) plan(c *chain) (nodes []node) {
	defer c.using(realElement(c.kernels))()
	for _, d := range c.order {
		if d < len(t.Bases) {
			ps, axes := c.advance(c.item.shape, false)
			ps.index = len(nodes)
			line, others := split(axes, d)
			nodes = append(nodes, c.trigonometricPass(ps, t.Bases[d], line[0], strided.Merged(others)))
		}
	}
	return nodes
}

func (p *planner) trigonometricPass(ps pass, b Basis, line axis, around []axis) node {
	const fewLanes = 4 // of which one has to be full, to beat a line alone
	whole := p.chooseLanes(line, around)
	if settle(p, ps.name("by line"), func() []bool {
		sideBySide := whole.in == direct && whole.out == direct
		return either(line.Len > shortLine && whole.lanes.Len <= max(2, p.lanes/fewLanes-1) || !sideBySide && line.Len > 2*p.l2/p.vectorBytes)
	}) {
		return p.loop(ps.Ports, eachLine(around), func(int) []node { return p.trigonometricLine(ps, b, line) })
	}
	if p.problemBytes > p.l2 && !p.isPrefetched {
		whole.prefetch = spread
	}
	return p.tiles(ps, whole, func(t tile) []node { return p.trigonometricTile(ps, b, t) })
}

func (p *planner) binMaps(to BinMap, out View, lines int) (first, last node) {
	from := to
	from.FromBins, from.Reals = true, out
	return p.leaf(to, to.Reals.Place, to.Bins.Place, lines*to.N, elementwiseCost, 0), p.leaf(from, to.Bins.Place, out.Place, lines*to.N, 2*elementwiseCost, 0)
}

// trigonometricLine goes a real at a time, around a complex transform with its lanes along the line.
func (p *planner) trigonometricLine(ps pass, b Basis, line axis) []node {
	n, realLanes := b.Bins(line.Len), p.lanes
	defer p.using(complexElement(p.kernels))()
	bins := View{Place: p.scratch(float64(n) * float64(p.elemBytes)), Elem: p.elemBytes}
	to := BinMap{Basis: b, N: line.Len, Reals: View{Place: ps.From, Elem: line.Src}, Bins: bins.outputOrder([]int{n}), Radices: []int{n}}
	first, last := p.binMaps(to, View{Place: ps.To, Elem: line.Dst}, realLanes/2)
	inner := p.transforms(ps.part("bins", bins.Place, bins.Place), []axis{{Len: n, Src: p.elemBytes, Dst: p.elemBytes}}, nil)
	return slices.Concat([]node{first}, inner, []node{last})
}

func (p *planner) trigonometricTile(ps pass, b Basis, t tile) []node {
	n := t.line.Len
	e, src, dst := p.views(ps.Ports, t)
	var before, after []node
	if t.in != direct || t.out != direct {
		panel, lines := p.panel(n, e), Columns{Extent: e, Radices: []int{n}}
		laidOut := func(v View) Layout { return v.outputOrder(lines.Radices) }
		switch t.in {
		case transposed:
			before, src = []node{p.transposeLeaf(p.transposeIn(ps.Ports, t, panel))}, panel
		case copied:
			if t.lanes.Len < p.lanes { // stale numbers in the empty lanes could be slow denormals
				before = append(before, p.zero(panel.Place, n*panel.Elem))
			}
			before, src = append(before, p.copyLines(lines, t.lanes.Len, laidOut(src), laidOut(panel))...), panel
		}
		switch t.out {
		case transposed:
			after, dst = []node{p.transposeLeaf(p.transposeOut(ps.Ports, t, panel))}, panel
		case copied:
			after, dst = p.copyLines(lines, t.lanes.Len, laidOut(panel), laidOut(dst)), panel
		}
	}
	columns, transform := p.binColumns(ps, b.Bins(n), e)
	first, last := p.binMaps(BinMap{Basis: b, Extent: e, N: n, Reals: src, Bins: columns.Work, Radices: columns.Radices}, dst, e.count()*p.lanes)
	return slices.Concat(before, []node{first, transform, last}, after)
}

// binColumns transforms n bins in place, in a panel for a tile of reals.
func (p *planner) binColumns(ps pass, n int, reals Extent) (Columns, node) {
	defer p.using(complexElement(p.kernels))()
	e := Extent{Run{Whole: 2 * reals.Vectors.Count()}, reals.Blocks}
	radices := settle(p, ps.name("radices"), func() []factoring { return p.factorings(n, 0, 0, Signs{}, maxOptions) }).radices
	c := p.newColumns(Direction{}, radices, e, View{}, View{})
	c.Work = p.paddedPanel(radices, e)
	c.Src, c.Dst = c.Work, c.Work
	return c, p.columnsLeaf(c)
}
