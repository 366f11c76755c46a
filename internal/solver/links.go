package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/recipe"
)

// A Link is a step that says which dimensions it works along. Its arrays are real or complex, with
// a length for every dimension that the chain ever has. It prints as a name that tells it from every other.
type Link interface {
	fmt.Stringer
	result(shape) shape
	// spans reports whether it needs the whole of a dimension.
	spans(d int) bool
	// plan takes a slab from one array to another. If it keeps the shape, that may be the same.
	plan(s slab, from, to array) []node
}

// Linked is the step for a chain that a user has written. Its item is the whole source, batch
// and all, which goes through the links in slabs. Strides must be 0 where a length is 1.
type Linked []Link

func (l Linked) result(s shape) shape {
	for _, link := range l {
		s = link.result(s)
	}
	return s
}

func (l Linked) String() string { return fmt.Sprint([]Link(l)) }

func (l Linked) spans(d int) bool {
	return slices.ContainsFunc(l, func(link Link) bool { return link.spans(d) })
}

// shapes lists that of the source, and then that after each link.
func (l Linked) shapes(s shape) []shape {
	all := []shape{s}
	for i, link := range l {
		all = append(all, link.result(all[i]))
	}
	return all
}

func (l Linked) longestLine(s shape) (longest int) {
	shapes := l.shapes(s)
	for i, link := range l {
		if t, ok := link.(Transform); ok {
			for _, d := range t.Dimensions {
				longest = max(longest, shapes[i].lens[d], shapes[i+1].lens[d])
			}
		}
	}
	return longest
}

// worksInPlace reports whether an array of that shape can go through all of the links where it lies.
func (l Linked) worksInPlace(s shape) bool {
	return !slices.ContainsFunc(l, func(link Link) bool {
		switch link.(type) {
		case Transform, Elementwise:
			return !link.result(s).equals(s)
		}
		return true
	})
}

func (l Linked) plan(c *chain) []node {
	rank := len(c.item.lens)
	from, to := c.item, c.destination
	from.strides, to.strides, c.item = from.strides[:rank], to.strides[:rank], to
	s := slab{Solver: c.Solver, double: c.problem.Double, order: innermostFirst(from, to, c.problem.Double), start: make([]int, rank)}
	s.problemBytes = int(min(s.peakBytes(l, from.shape), math.MaxInt>>1))
	return s.plan(s.arranged(l, from.shape), from, to)
}

// innermostFirst orders the dimensions as the source does. Those that it lacks go outermost, unless the result's rows lie along them.
func innermostFirst(from, to array, double bool) []int {
	distance := func(d int) int {
		switch {
		case from.strides[d] != 0:
			return abs(from.strides[d])
		case to.strides[d] == to.format.ElementSize(double):
			return 0
		}
		return math.MaxInt
	}
	order := make([]int, len(from.lens))
	for d := range order {
		order[d] = d
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), b-a) })
	return order
}

// An Operand is an array that one link reads. The zero Operand is none.
type Operand struct {
	Buffer  recipe.Buffer
	Format  Format
	Strides []int // in elements, by dimension; any further ones are 0
}

func (o Operand) exists() bool { return o.Buffer != recipe.Source }

func (o Operand) String() string { return fmt.Sprint(int(o.Buffer), int(o.Format), o.Strides) }

// operands lists what the links read.
func (l Linked) operands() (operands []Operand) {
	for _, link := range l {
		if reader, ok := link.(interface{ operand() Operand }); ok && reader.operand().exists() {
			operands = append(operands, reader.operand())
		}
	}
	return operands
}
