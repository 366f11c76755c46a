// Package planner turns a problem and the description of a CPU into a recipe.
// It is a pure function of the two: choices follow from the factors of each
// length, the strides, the size of each kernel and the caches.
//
// Each algorithm has a file, with the type of its leaf and the code that plans it.
// Problems count strides in elements; everything after chain.go counts bytes.
package solver

import (
	"fmt"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
)

// Choices gives the values of some decisions, by name. One that is no option is ignored.
type Choices map[string]string

// A Decision is a point where the planner had options, of which the first is its own choice.
type Decision struct {
	Name    string
	Options []string
}

// Plan solves a problem that has passed [Problem.Check]. Unless choices is nil, it lists the decisions that it met.
func Plan(problem *Problem, c cpu.Description, choices Choices) (*recipe.Recipe, []Decision) {
	p := New(c, problem.Double)
	p.choices = choices
	p.recipe.Root = p.batch(problem)
	return p.recipe, p.decisions
}

// A Solver builds one recipe.
type Solver struct {
	recipe  *recipe.Recipe
	kernels *kernel.Set
	element
	vectorBytes    int
	l1, l1Ways, l2 int

	problemBytes int                     // of all the data that is known to come
	live         []recipe.Allocation     // the scratch around the node in hand
	prefetch     []recipe.Span           // that the sequence in hand asks for
	isPrefetched bool                    // by a node around the one in hand
	usedWithin   [recipe.MaxBuffers]bool // by the sequences so far within the one in hand

	choices   Choices
	decisions []Decision
	settled   map[string]any

	known *facts // see [Solver.facts]
}

// An element is what one lane holds: a complex number, or a real where a step keeps reals side by side.
type element struct {
	lanes, elemBytes int
	transposer       kernel.Kind
}

func complexElement(k *kernel.Set) element { return element{k.Lanes, k.ElemBytes, kernel.Transpose} }

func realElement(k *kernel.Set) element {
	return element{2 * k.Lanes, k.ElemBytes / 2, kernel.TransposeReals}
}

// using plans in another element until done is called.
func (p *Solver) using(e element) (done func()) {
	outer := p.element
	p.element = e
	return func() { p.element = outer }
}

// Where a CPU reports no caches, modest ones are assumed. A second-level cache
// above the largest size is shared by a cluster of cores.
const (
	leastL1, leastL1Ways = 32 << 10, 8
	leastL2, largestL2   = 256 << 10, 2 << 20
)

func New(c cpu.Description, double bool) *Solver {
	k := c.Kernels(double)
	return &Solver{
		recipe:  &recipe.Recipe{Kernels: k, Gain: 1},
		kernels: k, element: complexElement(k), vectorBytes: k.VectorBytes(),
		l1: max(c.L1.Bytes, leastL1), l1Ways: max(c.L1.Ways, leastL1Ways), l2: min(max(c.L2.Bytes, leastL2), largestL2),
		settled: map[string]any{},
	}
}

// maxOptions bounds how many of a decision's options a measuring planner is offered.
const maxOptions = 10

// Decide returns the first option, which the rules prefer, unless another has been chosen.
func Decide[T any](p *Solver, name string, options ...T) T {
	if p.choices == nil {
		return options[0]
	}
	values := make([]string, min(len(options), maxOptions))
	for i := range values {
		values[i] = fmt.Sprint(options[i])
	}
	if !slices.ContainsFunc(p.decisions, func(d Decision) bool { return d.Name == name }) {
		p.decisions = append(p.decisions, Decision{name, values})
	}
	return options[max(0, slices.Index(values, p.choices[name]))]
}

// settle is Decide for a choice that changes rounding. Its first answer holds for
// the other bodies of every loop, so that an item's place cannot change its bits.
func settle[T any](p *Solver, name string, options func() []T) T {
	value, known := p.settled[name].(T)
	if !known {
		value = Decide(p, name, options()...)
		p.settled[name] = value
	}
	return value
}

// either lists a preferred answer, and then the other.
func either(preferred bool) []bool { return []bool{preferred, !preferred} }

// orNone adds the zero value, which declines a method, to its best options: last if the method repays, or else first.
func orNone[T any](options []T, repays bool) []T {
	var none T
	if options = options[:min(len(options), maxOptions-1)]; repays {
		return append(options, none)
	}
	return slices.Insert(options, 0, none)
}

func abs(n int) int { return max(n, -n) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
