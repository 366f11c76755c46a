// Package plan turns a problem and a SIMD level into a recipe: the radices,
// kernels and tiles that the engine will use. It runs no transform.
//
// Choices follow from the factors of each length, the strides, the size of
// each kernel and the size of the caches, so they need no timing and are
// the same on every run.
package plan

import (
	"fmt"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/internal/solver"
	"github.com/dlfft/dlfft/simd"
)

// Recipe is a planned transform. It is opaque, and prints readably; the text may change.
type Recipe struct{ recipe *recipe.Recipe }

func (r Recipe) String() string {
	if r.recipe == nil {
		return "no recipe"
	}
	return r.recipe.String()
}

var (
	// ErrProblem is wrapped by errors about a malformed problem.
	ErrProblem = solver.ErrProblem
	// ErrTooLarge is wrapped by errors about a problem past a stated limit.
	ErrTooLarge = solver.ErrTooLarge
)

// New plans a problem for one of this build's levels, with this CPU's caches. A
// transform axis may be up to 2³¹−1 long, or 2²⁴ on a 32-bit machine.
func New(problem Problem, level simd.Level) (Recipe, error) {
	host, err := cpu.Host(level)
	if err != nil {
		return Recipe{}, err
	}
	if problem.Operation < Complex || problem.Operation > RealFilter {
		return Recipe{}, fmt.Errorf("%w: there is no operation %d", ErrProblem, problem.Operation)
	}
	chain := problem.asChain()
	if err := chain.Check(); err != nil {
		return Recipe{}, err
	}
	r, _ := solver.Plan(chain, host, nil)
	return Recipe{r}, nil
}

// FastLen returns the length that is cheapest to transform at a level, among
// those from n to the next power of two whose factors are at most 7. So it never
// falls as n rises, and it maps each of its results to itself.
func FastLen(n int, level simd.Level) (int, error) {
	host, err := cpu.Host(level)
	if err != nil {
		return 0, err
	}
	return solver.FastLen(n, host)
}
