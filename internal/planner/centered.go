package planner

import "slices"

// Centered is the step that transforms every axis with the origin of both sides at its middle.
//
// That rotates the input and the output by half their length. For an even length,
// rotating the output is alternating the input's signs, so one pass does all of
// that for its own axis and the next few, on the way into the cache. An odd axis
// is rotated on the way in and on the way out.
type Centered struct{ sameShape }

func (Centered) String() string { return "centered" }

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
	// signsPeriod is how much of a long line one run of signs covers, which keeps their table in cache.
	signsPeriod = 2048
)

func (Centered) plan(c *chain) (nodes []node) {
	dimensions := c.complexDimensions()
	isOdd := func(d int) bool { return c.item.lens[d]%2 == 1 }
	for done := 0; done < len(dimensions); {
		ps, axes := c.advance(c.item.shape, false)
		ps.index = done
		todo, count := dimensions[done:], 1
		if isOdd(todo[0]) {
			line, others := split(axes, todo[0])
			nodes = append(nodes, c.rotating(ps, line[0], others))
		} else {
			for count < min(len(todo), 1+maxBoundAxes) && !isOdd(todo[count]) {
				count++
			}
			if s, _ := c.alternating(axes, todo[:count]); c.stagesByLine(ps, s) {
				count = 1
			}
			first := c.sequence(func() []node {
				s, start := c.alternating(axes, todo[:count])
				ps.From, ps.With = ps.From.Plus(start), c.cursor()
				return []node{c.staged(ps, s)}
			})
			nodes = slices.Concat(nodes, []node{first}, c.transform(todo[1:count], done+1, false))
		}
		done += count
	}
	return nodes
}

// alternating transforms the first of some even dimensions, and centres them all. It starts reading at an offset.
func (p *planner) alternating(axes []axis, dimensions []int) (s staging, start int) {
	centered, others := split(axes, dimensions...)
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
		if start, signs = start-swap.Src, signs+half.Len+1; i > 0 {
			s.bound, s.others = append(s.bound, swap), append(s.others, half)
		}
	}
	signs -= max(s.line.Len/2-signsPeriod, 0)
	s.load = func(lines Sweep) (nodes []node) {
		swap, half := halves(lines.Line)
		periods, rest := half.Every(signsPeriod, half.Len/signsPeriod), lines
		periods.Operand = 0
		lines.Line, lines.Around = half.Every(1, signsPeriod), slices.Concat([]axis{periods, swap}, lines.Around)
		rest.Line, rest.Around = half.Every(1, half.Len%signsPeriod), lines.Around[1:]
		rest.From, rest.To = rest.From.Plus(periods.Len*periods.Src), rest.To.Plus(periods.Len*periods.Dst)
		if periods.Len > 0 {
			nodes = append(nodes, p.sweep(Alternate{lines, signs}, lines, 0))
		}
		if rest.Line.Len > 0 {
			nodes = append(nodes, p.sweep(Alternate{rest, signs}, rest, 0))
		}
		return nodes
	}
	return s, start
}

func (p *planner) rotating(ps pass, line axis, others []axis) node {
	n := line.Len
	// rotate copies element j+by, modulo n, to place j.
	rotate := func(by int) func(Sweep) []node {
		return func(tail Sweep) []node {
			head := tail
			tail.Line.Len, tail.From = n-by, tail.From.Plus(by*tail.Line.Src)
			head.Line.Len, head.To = by, head.To.Plus((n-by)*head.Line.Dst)
			return []node{p.copy(tail, p.elemBytes), p.copy(head, p.elemBytes)}
		}
	}
	return p.staged(ps, staging{line: line, others: others, load: rotate(n / 2), store: rotate(n - n/2)})
}
