package solver

import (
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A real transform is a complex one of half the data. An even line of n = 2m is
// packed as z[j] = x[2j] + i·x[2j+1], and its spectrum is untangled afterwards.
// Odd lines go in twos, z = a + i·b, and are separated by their symmetry.

// Pack is the leaf that makes a complex number of two reals, Partner bytes apart, or if Inverse the reverse.
type Pack struct {
	Sweep
	Partner int
	Inverse bool
}

// Untangle is the leaf that makes the spectrum of an even line from that of its packed form, or if Inverse the reverse.
type Untangle struct {
	Sweep
	Inverse bool
	Split   bool // its line is contiguous, and so short that a table of split twiddles, twice the size, repays
}

// Separate is the leaf that does so for two packed lines, whose spectra are Partner bytes apart.
type Separate struct {
	Sweep
	Partner int
	Inverse bool
}

// WholeRealRows is the leaf that takes even lines to their half spectra in registers. Its Line is a packed one.
type WholeRealRows WholeRows

func (l WholeRealRows) String() string {
	return fmt.Sprintf("whole real rows %d%v", 2*l.Line.Len, l.Direction)
}

func (l Pack) String() string     { return "pack reals" + note(l.Inverse, "inverse") }
func (l Untangle) String() string { return "untangle" + note(l.Inverse, "inverse") }
func (l Separate) String() string { return "separate two lines" + note(l.Inverse, "inverse") }

func (c *transformer) realForward() []node {
	if nodes := firstThatApplies(c.bufferedHalve, c.streamedHalve); nodes != nil {
		return nodes
	}
	return append(c.halve(), c.transform(c.complexDimensions(), 0, false)...)
}

func (c *transformer) realInverse() []node {
	if nodes := firstThatApplies(c.bufferedUnhalve, c.streamedUnhalve); nodes != nil {
		return nodes
	}
	return append(c.inverseTransform(), c.unhalve()...)
}

// halve takes the real lines along the item's last axis to their half spectra.
func (c *transformer) halve() []node {
	c.phase = halving
	paired := c.item.paired
	ps, axes := c.advance(c.item.as(HalfSpectrum), false)
	c.phase = forward
	return c.realPasses(ps, axes, c.complexDimensions(), paired)
}

// unhalve takes them back, and multiplies them by their length.
func (c *transformer) unhalve() []node {
	c.phase = unhalving
	nodes := c.multiplyNow()
	ps, axes := c.advance(c.item.as(Real), true)
	return append(nodes, c.realPasses(ps, axes, c.complexDimensions(), c.item.paired)...)
}

// realPasses pairs odd lines along the first of the item's other dimensions, never across
// items, whose values must stay apart. One that is left over goes alone.
func (c *transformer) realPasses(ps pass, axes []axis, across []int, paired bool) []node {
	last := len(c.item.Lens) - 1
	n := c.item.Lens[last]
	line, others := Split(axes, last)
	line[0].Len = n
	if n%2 == 0 || len(across) == 0 {
		return []node{c.unpairedLines(ps, line[0], others, paired)}
	}
	rows, others := strided.Take(others, across[0])
	nodes := []node{c.linesInTwos(ps, line[0], rows.Every(rows.Len/2, 2), append(others, rows.Every(1, rows.Len/2)))}
	if rows.Len%2 == 1 {
		lone := ps.part("lone", ps.From.Plus((rows.Len-1)*rows.Src), ps.To.Plus((rows.Len-1)*rows.Dst))
		nodes = append(nodes, c.unpairedLines(lone, line[0], others, paired))
	}
	return nodes
}

// linesInTwos takes odd lines, each with its partner.
func (p *Solver) linesInTwos(ps pass, line, partner axis, others []axis) node {
	transform := func(ps pass, whole, others []axis) node { return p.pairedLines(ps, whole[0], whole[1], others) }
	lines := p.realLines(ps, []axis{line, partner}, others)
	if columns := p.asColumns(ps, lines, transform); columns != nil {
		return columns
	}
	return transform(ps, lines.whole, others)
}

// unpairedLines takes lines that go with no partner: all even ones, and odd ones that have none.
func (p *Solver) unpairedLines(ps pass, line axis, others []axis, paired bool) node {
	transform := func(ps pass, whole, others []axis) node {
		line := whole[0]
		if line.Len%2 == 0 {
			return p.evenLines(ps, line, others, paired)
		}
		if rows := p.oddRows(ps, line, others); rows != nil {
			return rows
		}
		if lines := p.oddMatrixLines(ps, line, others); lines != nil {
			return lines
		}
		return p.pairedLines(ps, line, axis{}, others)
	}
	if paired {
		return transform(ps, []axis{line}, others)
	}
	lines := p.realLines(ps, []axis{line}, others)
	const longLine = 256 // from which channels are quicker as rows, unless Rader's algorithm needs many side by side
	layouts := []func(pass, lineSet, linesPlanner) node{p.asColumns, p.asRows}
	if !lines.areRows() && line.Len >= longLine && !p.needsRader(line.Len) {
		slices.Reverse(layouts)
	}
	for _, layOut := range layouts {
		if planned := layOut(ps, lines, transform); planned != nil {
			return planned
		}
	}
	return transform(ps, lines.whole, others)
}

func (p *Solver) evenLines(ps pass, line axis, others []axis, paired bool) node {
	realStride := &line.Src
	if ps.Inverse {
		realStride = &line.Dst
		p.recipe.Gain = 2 // the inverse of half the length gives half as much
	}
	partner := *realStride
	line.Len /= 2
	*realStride *= 2

	liesAsComplex := paired || *realStride == p.elemBytes
	if liesAsComplex && line.Src == p.elemBytes && line.Dst == p.elemBytes {
		return p.evenRows(ps, line, strided.Merged(others))
	}
	var pack func(Sweep) []node
	if !liesAsComplex {
		pack = func(s Sweep) []node { return []node{p.sweep(Pack{s, partner, ps.Inverse}, s, 0)} }
	}
	return p.packedLines(ps, line, others, pack, p.untangler(ps))
}

// untangler gives the function that plans a pass's untangling.
func (p *Solver) untangler(ps pass) func(Sweep) []node {
	return func(s Sweep) (nodes []node) {
		if ps.Inverse {
			nodes, s = p.reverseBins(s)
		}
		isRow := s.Line.Src == p.elemBytes && s.Line.Dst == p.elemBytes
		isShort := s.Line.Len <= p.l2/8/p.elemBytes
		canSplit := isRow && isShort && p.lanes > 1
		// A last group of one line may be a row where the others are not, and has to round as they do.
		splits := p.firstAnswer(ps.name("split untangling"), canSplit) && canSplit
		return append(nodes, p.sweep(Untangle{s, ps.Inverse, splits}, s, transformFlops(2)))
	}
}

// evenRows takes packed lines that are contiguous on both sides.
func (p *Solver) evenRows(ps pass, line axis, others []axis) node {
	cost := p.kernelCost(kernel.WholeRealRow, line.Len/p.lanes)
	fitsRegisters := !ps.Inverse && line.Len%p.lanes == 0 && !math.IsInf(cost, 1)
	if fitsRegisters && settle(p, ps.name("whole real rows"), func() []bool { return either(true) }) {
		return p.eachRows(ps, line, others, func(rows axis) []node {
			leaf := WholeRealRows{ps.Direction, Sweep{ps.Ports, line, []axis{rows}}}
			return []node{p.Leaf(leaf, ps.From, ps.To, rows.Len*line.Len, cost, transformFlops(2*line.Len))}
		})
	}
	if !p.rowFits(line.Len) {
		return p.Loop(ps.Ports, CutInto(1, others), func(int) []node { return p.longRealLine(ps, line) })
	}
	if m := p.evenRowMethod(ps, line, others); m.rowRadix != 0 {
		return p.eachRows(ps, line, others, func(rows axis) []node {
			return p.inDestination(ps, line, rows, func(ps pass, rows axis) []node { return p.someRows(ps, line, rows, m) })
		})
	}
	return p.packedLines(ps, line, others, nil, p.untangler(ps))
}

// evenRowMethod decides on a method with the lanes along a row. Any other needs a staging, and gives the zero value.
func (p *Solver) evenRowMethod(ps pass, line axis, others []axis) method {
	return settle(p, ps.name("row method"), func() []method {
		methods := p.methods(line, others, Signs{})
		isBest := methods[0].rowRadix != 0
		return orNone(slices.DeleteFunc(methods, func(m method) bool { return m.rowRadix == 0 }), isBest)
	})
}

func (p *Solver) longRealLine(ps pass, line axis) []node {
	return p.inDestination(ps, line, strided.Single, func(ps pass, _ axis) []node { return p.line(ps, line) })
}

// inDestination needs no buffer between some rows' transform and their untangling, since the destination has room for them.
func (p *Solver) inDestination(ps pass, line, rows axis, transform func(ps pass, rows axis) []node) []node {
	untangle, written := p.untangler(ps), inPlace([]axis{rows})
	if ps.Inverse {
		return append(untangle(Sweep{ps.Ports, line, []axis{rows}}), transform(ps.part("packed", ps.To, ps.To), written[0])...)
	}
	return append(transform(ps, rows), untangle(Sweep{Ports{From: ps.To, To: ps.To}, line, written})...)
}

func (p *Solver) pairedLines(ps pass, line, partner axis, others []axis) node {
	reals, spectra := partner.Src, partner.Dst
	if ps.Inverse {
		reals, spectra = spectra, reals
	}
	return p.packedLines(ps, line, others,
		func(s Sweep) []node { return []node{p.sweep(Pack{s, reals, ps.Inverse}, s, 0)} },
		func(s Sweep) []node { return []node{p.sweep(Separate{s, spectra, ps.Inverse}, s, 0)} })
}

// packedLines puts a transform between the leaves on its real side and those on its spectrum's.
func (p *Solver) packedLines(ps pass, line axis, others []axis, reals, spectra func(Sweep) []node) node {
	if ps.Inverse {
		reals, spectra = spectra, reals
	}
	return p.staged(ps, staging{line: line, others: others, load: reals, store: spectra, hasReals: true})
}
