// Package plan turns a problem and a SIMD level into a recipe: the radices,
// kernels and tiles that the engine will use. It runs no transform.
//
// Choices follow from the factors of each length, the strides, the size of
// each kernel and the size of the caches, so they need no timing and are
// the same on every run.
package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/kernel"
	"github.com/dlfft/dlfft/internal/recipe"
	"github.com/dlfft/dlfft/simd"
)

// Recipe is a planned transform. It is opaque, and prints readably; the text may change.
type Recipe = recipe.Sealed

var (
	// ErrProblem is wrapped by errors about a malformed problem.
	ErrProblem = errors.New("malformed problem")
	// ErrTooLarge is wrapped by errors about a problem past a stated limit.
	ErrTooLarge = errors.New("transform too large")
)

const (
	maxRank = 64
	// maxLength keeps row indices within an int32, and padded panels within an int.
	maxLength = min(math.MaxInt32, math.MaxInt>>7+1)
)

// New plans a problem for one of this build's levels, with this CPU's caches. A
// transform axis may be up to 2³¹−1 long, or 2²⁴ on a 32-bit machine.
func New(problem Problem, level simd.Level) (Recipe, error) {
	host, err := cpu.Host(level)
	if err != nil {
		return Recipe{}, err
	}
	if err := problem.check(); err != nil {
		return Recipe{}, err
	}
	problem.Transform, problem.Batch = slices.Clone(problem.Transform), slices.Clone(problem.Batch)
	replan := func(c cpu.Description, forced map[recipe.Decision]int) (*recipe.Recipe, []recipe.Fork) {
		p := newPlanner(c.Kernels(problem.Double), cachesOf(c), forced)
		return p.solve(problem), p.forks
	}
	r, _ := replan(host, nil)
	return recipe.Seal(r, replan), nil
}

func (p Problem) check() error {
	if rank := len(p.Transform) + len(p.Batch); len(p.Transform) == 0 || rank > maxRank {
		return fmt.Errorf("%w: %d transform axes of %d; need at least 1, of at most %d", ErrProblem, len(p.Transform), rank, maxRank)
	}
	if p.Operation < Complex || p.Operation > RealFilter {
		return fmt.Errorf("%w: there is no operation %d", ErrProblem, p.Operation)
	}
	volume := 1
	for i, a := range slices.Concat(p.Transform, p.Batch) {
		switch {
		case a.Len < 1:
			return fmt.Errorf("%w: an axis has length %d", ErrProblem, a.Len)
		case i < len(p.Transform) && a.Len > maxLength:
			return fmt.Errorf("%w: length %d is past the limit of %d", ErrTooLarge, a.Len, maxLength)
		case a.Len > math.MaxInt/8/volume:
			return fmt.Errorf("%w: its size in bytes overflows an int", ErrTooLarge)
		}
		volume *= a.Len
	}
	return nil
}

// caches holds the bytes of data cache that one core has to itself.
type caches struct{ l1, l2 int }

// cachesOf assumes modest caches where the CPU reports none, as on arm64.
func cachesOf(c cpu.Description) caches {
	return caches{l1: max(c.L1.Bytes, 32<<10), l2: min(max(c.L2.Bytes, 256<<10), 2<<20)}
}

type planner struct {
	caches
	kernels     *kernel.Set
	lanes       int
	elemBytes   int
	vectorBytes int
	volume      int // elements in the whole problem
	chunk       int // the usual length of a repeat, or 0 if only the call knows

	forced map[recipe.Decision]int
	forks  []recipe.Fork

	lengths      map[int]length
	primes       map[int]convolution
	convolutions map[int]convolution
	splittings   map[int]convolution
}

func newPlanner(kernels *kernel.Set, c caches, forced map[recipe.Decision]int) *planner {
	return &planner{
		caches: c, kernels: kernels, forced: forced,
		lanes: kernels.Lanes, elemBytes: kernels.ElemBytes, vectorBytes: kernels.VectorBytes(),
		lengths: map[int]length{}, primes: map[int]convolution{}, convolutions: map[int]convolution{}, splittings: map[int]convolution{},
	}
}

// maxOptions bounds how many of a decision's options a measuring planner is offered.
const maxOptions = 10

// decide returns the first option, which the rules prefer, unless another is forced.
func decide[T any](p *planner, topic string, a axis, options ...T) T {
	fork := recipe.Fork{Decision: recipe.Decision{Topic: topic, Axis: a}, Options: min(len(options), maxOptions)}
	if !slices.Contains(p.forks, fork) {
		p.forks = append(p.forks, fork)
	}
	return options[min(p.forced[fork.Decision], len(options)-1)]
}
