package tuning

// What FFTW's wisdom needs of measurements, beyond their file.

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// untried has entries for the planner's own choices that are not known yet. Recording copies all that
// is known, so they wait until they would add an eighth to it. A program may plan thousands of problems.
var untried = struct {
	sync.Mutex
	set measurements.Set
}{set: measurements.Set{}}

const knownPerUntried = 8

// recordUntried needs the lock.
func recordUntried() {
	if len(untried.set) > 0 {
		record(nil, slices.Collect(maps.Values(untried.set)))
		clear(untried.set)
	}
}

// IsMeasured reports whether [Learn] has nothing to add for a problem in that much time.
func IsMeasured(p *plan.Problem, level simd.Level, budget time.Duration) bool {
	if _, named := describe(p); !named {
		return true
	}
	untried.Lock()
	b := basisOf(p, level)
	e := cmp.Or(b.entry, untried.set[b.key])
	untried.Unlock()
	return e != nil && e.Budget >= budget
}

// LearnIfUseful is [Learn], but makes no trial where it could not matter. A budget
// too short for one round records the planner's own choices, and takes no memory.
func LearnIfUseful(p *plan.Problem, level simd.Level, effort Effort) error {
	switch {
	case IsMeasured(p, level, effort.Budget):
		return nil
	case effort.Budget >= roundTime:
		return Learn(p, level, effort)
	}
	described, _ := describe(p)
	e := &measurements.Entry{CPU: hostAt(level), Problem: described, Budget: effort.Budget}
	untried.Lock()
	defer untried.Unlock()
	if knownSet()[e.Key()] != nil {
		record([]*measurements.Entry{e}, nil) // in place of one that is of no use
		return nil
	}
	if untried.set.Add(e); len(untried.set) > len(knownSet())/knownPerUntried {
		recordUntried()
	}
	return nil
}

// ExportMeasurements gives the text that [SaveMeasurements] would write.
func ExportMeasurements() ([]byte, error) {
	if err := EnvironmentMeasurements(); err != nil {
		return nil, err
	}
	untried.Lock()
	defer untried.Unlock()
	recordUntried()
	return measurements.Format(knownSet().Sorted()), nil
}

// ImportMeasurements is [LoadMeasurements] for the text of a file.
func ImportMeasurements(text []byte) (loaded, skipped int, err error) {
	return load(func() ([]*measurements.Entry, error) { return measurements.ReadText(text) })
}

// ForgetPrecision drops all that was measured or loaded in one precision.
func ForgetPrecision(double bool) {
	_ = EnvironmentMeasurements() // or its entries would come afterwards
	untried.Lock()
	defer untried.Unlock()
	recordUntried()
	known.Lock()
	defer known.Unlock()
	set := maps.Clone(knownSet())
	maps.DeleteFunc(set, func(_ measurements.Key, e *measurements.Entry) bool { return e.Problem.Double == double })
	known.set.Store(&set)
	tellWatcher(set)
}
