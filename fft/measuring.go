package fft

import (
	"fmt"
	"slices"
	"time"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/planner"
)

// WithMeasuring has a new plan, a new [Filter] or [WarmCache] time other recipes
// than the planner's own, on memory of its own, for about that long at most. The
// budget must be positive.
//
// The fastest then serves every later call, plan and filter of the process with the
// same operation, shape, strides, precision and level, and may change the last bits
// of their results. Plans and filters that exist already keep their recipes.
//
// Nothing is timed for a problem that has been measured with as much time, here or
// in a loaded file, or if the memory limit leaves no room for a copy of its data.
func WithMeasuring(budget time.Duration) Option { return Option{measuringOption, int64(budget)} }

// SaveMeasurements writes all that the process has measured or loaded to a text
// file, which it replaces atomically. A failure is an [ErrFile].
func SaveMeasurements(path string) error { return engine.SaveMeasurements(path) }

// LoadMeasurements adds the entries of a file from [SaveMeasurements], as if they
// had just been measured. It skips those for another CPU, and those with choices
// that this release does not have; saving keeps them. A damaged file is an [ErrFile]
// that names the line, and changes nothing.
//
// The file that DLFFT_MEASUREMENTS names is loaded before the first call.
func LoadMeasurements(path string) (loaded, skipped int, err error) {
	return engine.LoadMeasurements(path)
}

// takeBudget splits [WithMeasuring] from the other options. The budget is 0 without it.
func takeBudget(opts []Option) (others []Option, budget time.Duration, err error) {
	for _, o := range opts {
		if o.kind != measuringOption {
			continue
		}
		if budget = time.Duration(o.value); budget <= 0 {
			return nil, 0, fmt.Errorf("%w: the time for measuring must be positive, not %v", ErrOption, budget)
		}
	}
	if budget == 0 {
		return opts, 0, nil
	}
	return slices.DeleteFunc(slices.Clone(opts), func(o Option) bool { return o.kind == measuringOption }), budget, nil
}

// share divides a budget evenly, so that a second call asks for no more than the first has had.
func share(budget time.Duration, parts int) time.Duration { return budget / time.Duration(parts) }

func measure(p *planner.Problem, s settings, budget time.Duration) error {
	if budget == 0 || emptyBatch(p) {
		return nil
	}
	return engine.Learn(p, s.level, engine.Effort{Budget: budget, Workers: s.workers, Limit: s.limit})
}

// measureReal measures both directions of a real plan, out of place.
func measureReal(items rowMajor, opts []Option, budget time.Duration) error {
	if budget == 0 {
		return nil
	}
	operations := []operation{planner.RealInverseChain, planner.RealForwardChain}
	for _, op := range operations {
		s, _, err := resolveTransform(opts, op)
		if err != nil {
			return err
		}
		problem, err := items.describe(op, nil)
		if err != nil {
			return err
		}
		if err := measure(&problem, s, share(budget, len(operations))); err != nil {
			return err
		}
	}
	return nil
}
