package solver

import (
	"slices"

	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/strided"
)

// A centred transform has the origin of both sides at the middle of each axis.
//
// That rotates the input and the output by half their length. For an even length,
// rotating one side is alternating the other's signs. Where the first and last
// stages have even radices, twiddles take those signs at next to no cost. Otherwise
// one pass centres its own axis and the next few, on the way into the cache. An odd
// axis is rotated on the way in and on the way out, for a large prime by its tables of rows.

// Alternate is the leaf that multiplies by −1 to the power of an element's place
// in With, a cursor. That counts as a complex operand would, and stays below Signs.
type Alternate struct {
	Sweep
	Signs int
}

func (Alternate) String() string { return "swap halves and alternate signs" }

const (
	// maxBoundAxes limits the further axes that one pass centres, since each doubles its smallest group.
	maxBoundAxes = 2
	// maxSignsRun is the longest half of a line that is not cut.
	maxSignsRun = 4096
)

func (c *transformer) centered() (nodes []node) {
	dimensions := c.complexDimensions()
	if len(dimensions) > 0 && c.twiddlesTakeAllSigns(dimensions) {
		ps, axes := c.advance(c.item.Shape, false)
		ps.Signs = bothSides
		todo, rest := Split(axes, dimensions...)
		return c.transforms(ps, todo, rest)
	}
	isOdd := func(d int) bool { return c.item.Lens[d]%2 == 1 }
	for done := 0; done < len(dimensions); {
		ps, axes := c.advance(c.item.Shape, false)
		ps.index = done
		todo, count := dimensions[done:], 1
		if isOdd(todo[0]) {
			line, others := Split(axes, todo[0])
			nodes = append(nodes, c.rotating(ps, line[0], others))
		} else {
			for count < min(len(todo), 1+maxBoundAxes) && !isOdd(todo[count]) {
				count++
			}
			together, _ := c.alternating(axes, todo[:count])
			if c.stagesByLine(ps, together) {
				count = 1
			}
			first := c.Sequence(func() []node {
				s, start := c.alternating(axes, todo[:count])
				ps.From = ps.From.Plus(start)
				ps.With = c.Cursor()
				return []node{c.staged(ps, s)}
			})
			nodes = slices.Concat(nodes, []node{first}, c.transform(todo[1:count], done+1, false))
		}
		done += count
	}
	return nodes
}

var bothSides = Signs{Input: true, Output: true}

func (c *transformer) twiddlesTakeAllSigns(dimensions []int) bool {
	return !slices.ContainsFunc(dimensions, func(d int) bool { return !c.twiddlesTakeSigns(c.item.Lens[d]) })
}

// twiddlesTakeSigns reports whether every algorithm that a length may get has two stages with even radices.
func (p *Solver) twiddlesTakeSigns(n int) bool {
	hasTwoEvenStages := n%4 == 0 && n > kernel.MaxRadix && !p.needsRader(n)
	if !hasTwoEvenStages {
		return false
	}
	return n < minLoneLine || len(p.matricesWith(n, bothSides)) > 0
}

// alternating transforms the first of some even dimensions, and centres them all. It starts reading at an offset.
func (p *Solver) alternating(axes []axis, dimensions []int) (s staging, start int) {
	centered, others := Split(axes, dimensions...)
	signs := 0
	// halves splits an axis into its two halves, read in reverse, and the places within one.
	halves := func(a axis) (swap, half axis) {
		h := a.Len / 2
		a.Operand = p.elemBytes
		return axis{Len: 2, Src: -h * a.Src, Dst: h * a.Dst, Operand: h % 2 * p.elemBytes}, a.Every(1, h)
	}
	s = staging{line: centered[0], others: others}
	for i, a := range centered {
		swap, half := halves(a)
		start -= swap.Src
		signs += half.Len + 1
		if i > 0 {
			s.bound = append(s.bound, swap)
			s.others = append(s.others, half)
		}
	}
	// A long line is cut into runs, which keeps the table of signs in cache.
	h := s.line.Len / 2
	run := h
	if h > maxSignsRun {
		run = divisors(h)[0][1]
	}
	s.load = func(lines Sweep) []node {
		swap, half := halves(lines.Line)
		runs := half.Every(run, h/run)
		runs.Operand = run % 2 * p.elemBytes
		lines.Line = half.Every(1, run)
		lines.Around = slices.Concat([]axis{runs, swap}, lines.Around)
		return []node{p.sweep(Alternate{lines, signs - h + run + runs.Len}, lines, 0)}
	}
	return s, start
}

// rotating transforms and centres the lines along an odd axis.
func (p *Solver) rotating(ps pass, line axis, others []axis) node {
	n := line.Len
	around := strided.Merged(others)
	isRaderPrime := slices.Equal(p.length(n).factors, []int{n}) && p.isRader(n)
	if isRaderPrime && !p.goesByLine(ps, line, around) {
		ps.Origin = n / 2
		return p.pass(ps, line, around)
	}
	// rotate copies element j+by, modulo n, to place j.
	rotate := func(by int) func(Sweep) []node {
		return func(tail Sweep) []node {
			head := tail
			tail.Line.Len = n - by
			tail.From = tail.From.Plus(by * tail.Line.Src)
			head.Line.Len = by
			head.To = head.To.Plus((n - by) * head.Line.Dst)
			return []node{p.copy(tail, p.elemBytes), p.copy(head, p.elemBytes)}
		}
	}
	return p.staged(ps, staging{line: line, others: others, load: rotate(n / 2), store: rotate(n - n/2)})
}
