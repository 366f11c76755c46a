package fft

import (
	"fmt"
	"slices"
	"time"

	"github.com/dlfft/dlfft/internal/tuning"
	"github.com/dlfft/dlfft/plan"
)

// WithMeasuring has a call time other recipes than the planner's own, on memory of
// its own, for about that long at most. The budget must be positive. It is for a new
// plan, [Filter] or [Convolver], and for [WarmCache], [ForwardTrig], [InverseTrig],
// [Chain.Run] and [Chain.Explain].
//
// The fastest then serves every later call, plan and filter of the process with the
// same steps, operands, shape, strides, precision and level, and may change the last
// bits of their results. Plans and filters that exist already keep their recipes.
//
// Nothing is timed for a problem that has been measured with as much time, here or
// in a loaded file, or if the memory limit leaves no room for a copy of its data.
//
// # Trials
//
// One decision changes at a time. A change stays if it is 2% faster in nearly all of at least seven
// alternating rounds, and the winner must then beat the usual recipe again on huge pages. So a gain
// takes at least thirty runs to find and confirm. The budget may be passed by building one recipe
// and running one round. The two directions of a real or cosine plan get half of it each.
//
// Trials have the call's workers. Their data is zeros, or noise for a chain with elementwise steps.
// A chain is timed in place if its call is. Real plans and warmed real transforms are timed out of
// place, and anything else in place if its strides allow. A problem is measured again only if its
// budget ran out, and the new one is larger.
//
// # Which calls gain
//
// The norm must match too, for chains and for cosine and sine transforms. The batch is part of the
// shape, with two exceptions:
//
//   - For an item with two or more axes and at least 65,536 points, one measurement serves a plan and
//     a tensor call on one such item.
//   - For a Convolver, or a Filter with two or more axes, one serves slices and tensors with any batch.
//
// A call whose measured recipe would pass its memory limit runs the usual one, as does a filter
// that it would leave little room.
func WithMeasuring(budget time.Duration) Option { return Option{measuringOption, int64(budget)} }

// SaveMeasurements writes all that the process has measured or loaded to a text
// file, which it replaces atomically. The file's entries for other CPUs stay.
// A failure is an [ErrFile].
//
// It treats links, and a save that is killed, as npy.Save does.
func SaveMeasurements(path string) error { return tuning.SaveMeasurements(path) }

// LoadMeasurements adds the entries of a file from [SaveMeasurements], as if they
// had just been measured. It skips those for another CPU; saving keeps them. A
// damaged file is an [ErrFile] that names the line, and changes nothing.
//
// The file that DLFFT_MEASUREMENTS names is loaded before the first call.
func LoadMeasurements(path string) (loaded, skipped int, err error) {
	return tuning.LoadMeasurements(path)
}

// takeBudget splits [WithMeasuring] from the other options. The budget is 0 without it.
func takeBudget(opts []Option) (others []Option, budget time.Duration, err error) {
	for _, o := range opts {
		if o.kind != measuringOption {
			continue
		}
		budget = time.Duration(o.value)
		if budget <= 0 {
			return nil, 0, fmt.Errorf("%w: the time for measuring must be positive, not %v", ErrOption, budget)
		}
	}
	if budget == 0 {
		return opts, 0, nil
	}
	return slices.DeleteFunc(slices.Clone(opts), func(o Option) bool { return o.kind == measuringOption }), budget, nil
}

// measure does nothing with a budget of 0.
func measure(p *plan.Problem, s settings, budget time.Duration) error {
	if budget == 0 {
		return nil
	}
	return measureEach([]*plan.Problem{p}, s, budget)
}

// measureEach divides the budget evenly, so that a second call asks for no more than the first has had.
func measureEach(problems []*plan.Problem, s settings, budget time.Duration) error {
	share := budget / time.Duration(len(problems))
	if share == 0 || emptyBatch(problems[0]) {
		return nil
	}
	effort := s.effort(share)
	for _, p := range problems {
		if err := tuning.Learn(p.Clone(), s.level, effort); err != nil { // a clone, so that p may stay on a stack
			return err
		}
	}
	return nil
}

func (s settings) effort(budget time.Duration) tuning.Effort {
	return tuning.Effort{Budget: budget, Workers: s.workers, Limit: s.limit, Stop: tuning.NextInterruption()}
}

// realOperations are the two directions of a real transform, out of place.
var realOperations = []operation{plan.RealInverseChain, plan.RealForwardChain}

// describeEach gives the problem of each operation, and the settings that they share.
func describeEach(items rowMajor, operations []operation, opts []Option) (problems []*plan.Problem, s settings, err error) {
	for _, op := range operations {
		s, op, err = resolveTransform(opts, op)
		if err != nil {
			return nil, s, err
		}
		problem, err := items.describe(op, nil)
		if err != nil {
			return nil, s, err
		}
		problems = append(problems, &problem)
	}
	return problems, s, nil
}

// measureReal measures both directions of a real plan.
func measureReal(items rowMajor, opts []Option, budget time.Duration) error {
	if budget == 0 {
		return nil
	}
	problems, s, err := describeEach(items, realOperations, opts)
	if err != nil {
		return err
	}
	return measureEach(problems, s, budget)
}
