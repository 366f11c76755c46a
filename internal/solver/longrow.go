package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A row that outgrows the first-level cache has the same stages as a short one (see rows.go), but
// they run in place in one padded copy. The caller's memory is read once and written once, both in order.
// The R columns have length m = H·T. With j = T·h + t, and w the n-th root of unity,
//
//	X[k + R·p + R·H·q] = Σt w^(R·t·(p + H·q)) · Σh w^(T·h·(k + R·p)) · w^(tk) · Σi w^(m·ik) · x[j + m·i]
//
//  1. The first stage writes the copy, with h in digit-reversed order.
//  2. The head, the sum over h, takes one strip of t at a time. Its twiddles differ from lane to lane.
//  3. The tail, the sum over t, takes a few values of p at a time, and writes the result.
//
// The first stage also takes the twiddles of h's leading digit, so that the head's first stage needs
// none. No table has more than n/R entries.

// longRowMethod decides how a line goes through a copy. It has no radices if the line does not.
func (p *Solver) longRowMethod(ps pass, line axis) method {
	isRow := line.Src == p.elemBytes && line.Dst == p.elemBytes
	bytes := float64(line.Len) * float64(p.elemBytes)
	if !isRow || bytes < float64(p.l1) || bytes > maxCopyBytes || p.needsRader(line.Len) {
		return method{}
	}
	return settle(p, ps.name("long row"), func() []method {
		methods := p.facts().longRows.recall(p, longRowQuery{line.Len, ps.parities()}, (*Solver).longRowMethods)
		return orNone(slices.Clone(methods), bytes > float64(p.l1))
	})
}

type longRowQuery struct {
	n     int
	signs Signs
}

// longRowMethods lists the cheapest ways to do so. The first stage's lanes lie along the last one's digit.
func (p *Solver) longRowMethods(q longRowQuery) (found []method) {
	n, signs := q.n, q.signs
	const (
		uncrowded = 0 // the stride to give for rows that are padded
		// The first stage scatters pieces as wide as a strip. Narrower ones leave the hardware nothing to prefetch.
		usualStripBytes, scatterCost = 512, 4.0
	)
	for _, radix := range p.length(n).factors {
		if !p.startsRow(n, radix, signs) {
			continue
		}
		m := n / radix
		for _, f := range p.factorings(m, uncrowded, radix*p.elemBytes, Signs{Input: signs.Input}, maxOptions) {
			last := f.radices[len(f.radices)-1]
			if len(f.radices) < 2 || last < p.lanes {
				continue
			}
			first := p.kernelCost(kernel.DIFTranspose, radix)*p.waste(last) + p.crowding(radix, m*p.elemBytes)
			first += scatterCost * max(float64(usualStripBytes)/float64(radix*last*p.elemBytes)-1, 0)
			found = append(found, method{factoring: factoring{f.radices, first + f.cost*p.waste(radix)}, rowRadix: radix})
		}
	}
	found = cheapestFirst(found)
	return slices.Clone(found[:min(len(found), maxOptions)])
}

// A longRow is a row's method, with the layout of its copy. With is the cursor of each part's table.
type longRow struct {
	pass
	line       axis
	radix      int
	head, tail []int  // the radices of those two sums
	strip      Extent // the first stage's outputs, for each value of the last digit
	copy       Layout // with a digit for each stage but the last
}

func (p *Solver) longRow(ps pass, line axis, m method) []node {
	// A second stage in the tail cuts the head into strips, which stay in cache, and which workers can share.
	headStages := len(m.radices) - 1
	if headStages > 2 && settle(p, ps.name("strips"), func() []bool { return either(!p.rowFits(line.Len)) }) {
		headStages--
	}
	last := len(m.radices) - 1
	r := longRow{pass: ps, line: line, radix: m.rowRadix, head: m.radices[:headStages], tail: m.radices[headStages:]}
	r.line.Operand = 0
	r.strip = Extent{Cover(r.radix, p.lanes), m.radices[last]}
	r.copy = p.paddedPanel(m.radices[:last], r.strip)
	r.With = p.Cursor()
	return []node{p.longRowStart(r), p.longRowHead(r), p.longRowTail(r)}
}

// longRowStart plans the first stage, with any formula before it.
func (p *Solver) longRowStart(r longRow) node {
	m, run := r.line.Len/r.radix, r.strip.Blocks
	digits := slices.Concat(r.head, r.tail[:len(r.tail)-1])

	var axes []axis // in the order of the source
	elements, runs := run, 1
	for d, radix := range slices.Backward(digits) {
		a := r.line.Every(elements, radix)
		a.Dst = r.copy.Digits[d]
		isDeferred := d > 0 && d < len(r.head)
		if !isDeferred {
			a.Operand = runs
			runs *= radix
		}
		axes = append(axes, a)
		elements *= radix
	}

	room := pieceElements
	if r.riders.before != nil {
		room = p.l1 / p.elemBytes // for their staging
	}
	at := Ports{r.From, r.copy.Place, r.With}
	return p.pieces(at, axes, max(room/r.radix/run, 1), func(piece []axis) []node {
		row := append(slices.Clone(r.within), r.line.Every(1, run*strided.Volume(piece)))
		return p.ride(riders{before: r.riders.before}, at, row, []axis{r.line.Every(m, r.radix)}, func(at Ports, rows []axis) []node {
			return []node{p.rowStageLeaf(RowStage{
				Direction: r.ofRowStage(), Ports: at,
				Radix: r.radix, M: m, Run: run, Stride: rows[0].Src, Pitch: r.copy.Block, Around: piece,
				Tail: Product(r.tail), Deferred: Product(r.head[1:]),
			})}
		})
	})
}

func (p *Solver) longRowHead(r longRow) node {
	work := Layout{r.copy.View, r.copy.Digits[:len(r.head)]}
	c := p.columnsBetween(Direction{Inverse: r.Inverse, Scaled: r.Scaled}, r.head, r.strip, work, work)
	c.Work = work
	c.Joins = Joining{Len: r.radix, InLanes: true, IsTwiddled: true}

	var strips []axis
	if len(r.tail) > 1 {
		stride := r.copy.Digits[len(r.head)]
		strips = []axis{{Len: r.tail[0], Src: stride, Dst: stride}}
	}
	return p.Loop(Ports{From: work.Place, To: work.Place}, CutInto(1, strips), func(int) []node { return []node{p.columnsLeaf(c)} })
}

// longRowTail takes every value of p's lowest digit at once, and loops over the others. Any formula that follows rides on it.
func (p *Solver) longRowTail(r longRow) node {
	var places []axis
	joined := 1
	for d, radix := range r.head {
		a := r.line.Every(joined*r.radix, radix)
		a.Src, a.Operand = r.copy.Digits[d], joined
		places = append(places, a)
		joined *= radix
	}
	blocks := places[0]
	work := Layout{r.copy.View, append(slices.Clone(r.copy.Digits[len(r.head):]), r.copy.Block)}
	work.Block = blocks.Src

	at := Ports{r.copy.Place, r.To, r.With}
	row := append(slices.Clone(r.within), r.line.Every(1, r.radix*blocks.Len))
	column := r.line.Every(joined*r.radix, Product(r.tail))
	return p.Loop(at, CutInto(1, places[1:]), func(int) []node {
		return p.ride(riders{after: r.riders.after}, at, row, []axis{column}, func(at Ports, rows []axis) []node {
			dst := View{Place: at.To, Elem: rows[0].Dst, Vectors: Overlapped(r.radix, p.elemBytes, p.lanes), Block: blocks.Dst}
			d := Direction{Inverse: r.Inverse, Signs: Signs{Input: r.Input}}
			c := p.columnsBetween(d, r.tail, Extent{r.strip.Vectors, blocks.Len}, work, dst.outputOrder(r.tail))
			c.Work = work
			c.Joins = Joining{Len: joined, Cursor: r.With.Buffer}
			return []node{p.columnsLeaf(c)}
		})
	})
}
