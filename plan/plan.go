// Package plan is the planner. It turns a problem and the description of a CPU into a recipe,
// which the engine runs. Every call of package fft comes here, with one kind of [Problem]:
// steps on an N-dimensional array, with operands.
//
// Planning has three parts, and a step has a file of its own:
//
//  1. rewrite.go merges formulas, fuses filters, prunes transforms beside a resize, and lets formulas ride on transforms.
//  2. chunk.go loops over the dimensions that no step works along, so that a chunk stays in cache for all the steps.
//  3. runs.go splits the steps where a chunk is still too large, and gives each run of them back to chunk.go.
//
// A step asks the solver for its algorithm. No choice needs timing, so a recipe is the same on every run.
//
// Programs need only package fft. The names here may change in any release.
package plan

import (
	"fmt"
	"math"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/simd"
)

type (
	// Choices gives the values of some decisions, by name. One that is no option is ignored.
	Choices = solver.Choices
	// A Decision is a point where the planner had options, of which the first is its own choice.
	Decision = solver.Decision

	node = recipe.Node
)

// New solves a problem that has passed [Problem.Check]. Unless choices is nil, it lists the decisions that it met.
func New(problem *Problem, c cpu.Description, choices Choices) (*recipe.Recipe, []Decision) {
	r, decisions := solver.Solve(c, problem.Double, choices, func(s *solver.Solver) node {
		all := problem.steps()
		from, to := problem.arrays(all)
		p := part{Solver: s, problem: problem, inputs: problem.inputs(), chunk: none, open: none}
		if problem.Repeat.Src != 0 {
			p.open = len(from.Lens) - 1
		}
		p.order = p.innermostFirst(all, from, to)
		return s.Sequence(func() []node { return p.whole(all, from, to) })
	})
	r.OneWay = problem.Source != Complex
	return r, decisions
}

// whole rewrites all of a problem's steps, and plans them.
func (p part) whole(s steps, from, to array) []node {
	s = simplify(s, from.Shape)
	s, p, preparations := p.hoist(s, from.Shape)
	s = p.fuse(s, from.Shape)
	s = p.protect(s, from, to)
	bytes := int(min(p.bulk(s, from.Shape), math.MaxInt>>1))
	p.Expect(bytes, p.open != none)
	return append(preparations, p.inChunks(s, from, to))
}

// FastLen returns the length that is cheapest to transform at a level, among
// those from n to the next power of two whose factors are at most 7. So it never
// falls as n rises, and it maps each of its results to itself.
func FastLen(n int, level simd.Level) (int, error) {
	host, err := cpu.Host(level)
	if err != nil {
		return 0, err
	}
	if n < 1 {
		return 0, fmt.Errorf("%w: an axis has length %d", ErrProblem, n)
	}
	fast := solver.FastLen(n, host)
	if fast == 0 {
		return 0, fmt.Errorf("%w: no fast length lies between %d and the limit of %d", ErrTooLarge, n, solver.MaxLength)
	}
	return fast, nil
}
