// Package solver has the algorithms: how to transform, or run a formula on, some strided axes with one
// CPU's kernels and caches. Package plan asks it for each step of a problem, and builds the loops around those with it.
//
// Choices follow from the factors of each length, the strides, the size of each kernel and the caches.
// Each algorithm has a file, with the type of its leaf and the code that plans it. All strides count bytes.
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

// Solve gives the recipe whose root a function builds. Unless choices is nil, it lists the decisions that were met.
func Solve(c cpu.Description, double bool, choices Choices, root func(*Solver) recipe.Node) (*recipe.Recipe, []Decision) {
	p := New(c, double)
	p.choices = choices
	p.recipe.Root = root(p)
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
	isOpen       bool                    // each call may bring more
	followed     []Array                 // which loops move by dimension
	live         []recipe.Allocation     // the scratch around the node in hand
	prefetch     []recipe.Span           // that the sequence in hand asks for
	isPrefetched bool                    // by a node around the one in hand
	usedWithin   [recipe.MaxBuffers]bool // by the sequences so far within the one in hand

	scope     string // starts the name of each decision
	choices   Choices
	decisions []Decision
	settled   map[string]any

	knownRows map[rowQuery][]method
	known     *facts // see [Solver.facts]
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

// New makes a solver for a CPU and a precision.
func New(c cpu.Description, double bool) *Solver {
	k := c.Kernels(double)
	return &Solver{
		recipe:  &recipe.Recipe{Kernels: k, Gain: 1},
		kernels: k, element: complexElement(k), vectorBytes: k.VectorBytes(),
		l1: max(c.L1.Bytes, leastL1), l1Ways: max(c.L1.Ways, leastL1Ways), l2: min(max(c.L2.Bytes, leastL2), largestL2),
		settled: map[string]any{}, knownRows: map[rowQuery][]method{},
	}
}

// Expect tells the size of all the data that is known to come, and whether a call may bring that any number of times.
func (p *Solver) Expect(bytes int, isOpen bool) { p.problemBytes, p.isOpen = bytes, isOpen }

// InReals has each lane hold a real, and not a complex number, until done is called.
func (p *Solver) InReals() (done func()) { return p.using(realElement(p.kernels)) }

// Lanes is the elements of a vector.
func (p *Solver) Lanes() int { return p.lanes }

// ElementBytes is the size of one of those.
func (p *Solver) ElementBytes() int { return p.elemBytes }

// L1 is the bytes of the first-level cache.
func (p *Solver) L1() int { return p.l1 }

// L2 is the bytes of the second-level cache.
func (p *Solver) L2() int { return p.l2 }

// Within starts the names of decisions with a scope, until done is called. That tells those of a problem's steps apart.
func (p *Solver) Within(scope string) (done func()) {
	outer := p.scope
	p.scope = scope
	return func() { p.scope = outer }
}

// Unsettle forgets the choices that change rounding, for a fresh start.
func (p *Solver) Unsettle() { clear(p.settled) }

// maxOptions bounds how many of a decision's options a measuring planner is offered.
const maxOptions = 10

// Decide returns the first option, which the rules prefer, unless another has been chosen.
func Decide[T any](p *Solver, name string, options ...T) T {
	if p.choices == nil {
		return options[0]
	}
	name = p.scope + name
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
	value, known := p.settled[p.scope+name].(T)
	if !known {
		value = Decide(p, name, options()...)
		p.settled[p.scope+name] = value
	}
	return value
}

// firstAnswer is settle for a rule that leaves nothing to measure.
func (p *Solver) firstAnswer(name string, answer bool) bool {
	if _, known := p.settled[p.scope+name]; !known {
		p.settled[p.scope+name] = answer
	}
	return p.settled[p.scope+name].(bool)
}

// either lists a preferred answer, and then the other.
func either(preferred bool) []bool { return []bool{preferred, !preferred} }

// orNone adds the zero value, which declines a method, to its best options: last if the method repays, or else first.
func orNone[T any](options []T, repays bool) []T {
	var none T
	options = options[:min(len(options), maxOptions-1)]
	if repays {
		return append(options, none)
	}
	return slices.Insert(options, 0, none)
}

func abs(n int) int { return max(n, -n) }

// CeilDiv divides, and rounds up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }
