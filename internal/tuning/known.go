package tuning

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// What the process has measured or loaded.

// known also has the entries for other CPUs, for saving.
var known = struct {
	sync.Mutex
	set     measurements.Set
	changes atomic.Int64 // lets a warm call see without the lock that the set is as it was
}{set: measurements.Set{}}

// record replaces any entries that have the same keys.
func record(entries ...*measurements.Entry) {
	known.Lock()
	defer known.Unlock()
	known.set.Add(entries...)
	known.changes.Add(1)
	watcher.tellAdded(entries)
}

// find gives nil if there is no entry. Most programs measure nothing, and their first calls are spared the naming.
func find(p *plan.Problem, level simd.Level) *measurements.Entry {
	_ = EnvironmentMeasurements() // package fft reports the error, with those of its options
	if known.changes.Load() == 0 {
		return nil
	}
	key := keyOf(p, level)
	known.Lock()
	defer known.Unlock()
	return known.set[key]
}

func knownSet() measurements.Set {
	known.Lock()
	defer known.Unlock()
	return maps.Clone(known.set)
}

func forget(isUnwanted func(*measurements.Entry) bool) {
	_ = EnvironmentMeasurements() // or its entries would come afterwards
	known.Lock()
	defer known.Unlock()
	maps.DeleteFunc(known.set, func(_ measurements.Key, e *measurements.Entry) bool { return isUnwanted(e) })
	known.changes.Add(1)
	watcher.tellAll()
}

// ForgetPrecision drops all that was measured or loaded in one precision.
func ForgetPrecision(double bool) {
	forget(func(e *measurements.Entry) bool { return e.Problem.Double == double })
}

// ForgetMeasurements lets a test leave the process as it found it.
func ForgetMeasurements() { forget(func(*measurements.Entry) bool { return true }) }

// IsMeasured reports whether [Learn] has nothing to add for a problem in that much time.
func IsMeasured(p *plan.Problem, level simd.Level, budget time.Duration) bool {
	e := find(p, level)
	return e != nil && e.Budget >= budget
}

// Learn measures a problem for the transforms that are built afterwards, unless that has
// been done with as much time. Where memory is too short for trials, it does nothing.
func Learn(p *plan.Problem, level simd.Level, effort Effort) error {
	if IsMeasured(p, level, effort.Budget) || effort.stopped() {
		return nil
	}
	own := p.Clone()
	described := describe(own)
	if described.IsLarge() {
		own.Repeat = plan.Axis{} // its entry serves single items too
	}
	best, entry, err := Measure(own, level, effort)
	if errors.Is(err, engine.ErrTooLarge) {
		return nil
	}
	if err != nil {
		return err
	}
	best.Free()
	if entry != nil {
		record(entry)
	}
	return nil
}

// LearnIfUseful is [Learn], but makes no trial where it could not matter. A budget too short for
// one round records the planner's own choices and takes no memory, as FFTW's wisdom needs.
func LearnIfUseful(p *plan.Problem, level simd.Level, effort Effort) error {
	if effort.Budget >= roundTime {
		return Learn(p, level, effort)
	}
	if !IsMeasured(p, level, effort.Budget) {
		record(&measurements.Entry{CPU: hostAt(level), Problem: describe(p), Budget: effort.Budget})
	}
	return nil
}
