// Package tuning chooses among the planner's recipes by timing them on the engine, and keeps what it
// finds: for later calls, for a file, for FFTW's wisdom and for a forked child.
package tuning

import (
	"fmt"
	"maps"

	"github.com/dlfft/dlfft/internal/cpu"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// A Basis is what a transform was planned from, besides its problem. A cache keeps it, to tell when the transform is out of date.
type Basis struct {
	problem *plan.Problem
	level   simd.Level
	choices plan.Choices // that were known for those
	changes int64        // to what is known, when that was last found to be so

	// Under a limit below neededBytes, the usual recipe stands in for the measured one.
	neededBytes int64
	standsIn    bool
}

func (b *Basis) knownChoices() plan.Choices {
	if e := find(b.problem, b.level); e != nil {
		return e.Choices
	}
	return nil
}

// Holds reports whether building afresh would give the same recipe. It is not for concurrent use.
func (b *Basis) Holds(limit int64) bool {
	if changes := known.changes.Load(); changes != b.changes {
		if !maps.Equal(b.knownChoices(), b.choices) {
			return false
		}
		b.changes = changes
	}
	return b.standsIn == (limit < b.neededBytes)
}

// Build builds the measured recipe if there is one and it can be had, and else the usual one.
// It refuses a transform whose tables and scratch for one worker would pass limit bytes. The basis keeps the problem.
func Build(p *plan.Problem, level simd.Level, limit int64) (t *engine.Transform, b Basis, err error) {
	defer engine.Recover(&err)
	host, err := hostFor(p, level, limit)
	if err != nil {
		return nil, b, err
	}
	b = Basis{problem: p, level: level, changes: known.changes.Load()}
	b.choices = b.knownChoices()
	if len(b.choices) > 0 {
		measured, err := compile(p, host, b.choices, limit)
		if measured != nil {
			b.neededBytes = neededBytes(p, measured)
		}
		b.standsIn = limit < b.neededBytes
		if err == nil && !b.standsIn {
			return measured, b, nil
		}
		if err == nil {
			measured.Free()
		}
	}
	t, err = compile(p, host, nil, limit)
	return t, b, err
}

// Profiled builds the usual recipe with a timer around each leaf.
func Profiled(p *plan.Problem, level simd.Level, limit int64) (t *engine.Transform, timers []*engine.LeafTimer, err error) {
	defer engine.Recover(&err)
	host, err := hostFor(p, level, limit)
	if err != nil {
		return nil, nil, err
	}
	r, _ := plan.New(p, host, nil)
	return engine.Profiled(r, host, limit)
}

// hostFor describes this CPU, once it has checked that the problem can be planned for it.
func hostFor(p *plan.Problem, level simd.Level, limit int64) (host cpu.Description, err error) {
	if err := simd.Check(level); err != nil {
		return host, err
	}
	if err := p.Check(); err != nil {
		return host, err
	}
	// Any long line takes more than this, so there is no need to plan it.
	if n := p.LongestLine(); int64(n) > limit/4 {
		return host, fmt.Errorf("%w: a line of %d needs more than the limit of %d bytes", engine.ErrTooLarge, n, limit)
	}
	return cpu.Host(level)
}

func compile(p *plan.Problem, host cpu.Description, choices plan.Choices, limit int64) (*engine.Transform, error) {
	r, _ := plan.New(p, host, choices)
	return engine.Compile(r, host, limit)
}

// neededBytes is the least limit under which a measured recipe is used. A prepared filter's has to
// leave room for its response, and for calls on other strides, which may then have to read that unarranged.
func neededBytes(p *plan.Problem, measured *engine.Transform) int64 {
	const otherCallsBytes = 1 << 20
	if p.Prepared {
		return 2*(measured.PeakBytes()+measured.ArrangedBytes()) + otherCallsBytes
	}
	return measured.PeakBytes()
}
