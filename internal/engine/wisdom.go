package engine

// What FFTW's wisdom needs of measurements, beyond their file.

import (
	"maps"
	"time"

	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/planner"
	"github.com/dlfft/dlfft/simd"
)

// IsMeasured reports whether [Learn] has nothing to add for a problem in that much time.
func IsMeasured(p *planner.Problem, level simd.Level, budget time.Duration) bool {
	if _, named := describe(p); !named {
		return true
	}
	e := basisOf(p, level).entry
	return e != nil && e.Budget >= budget && offered(e, level)
}

// LearnIfUseful is [Learn], but makes no trial where it could not matter. A budget
// too short for one round records the planner's own choices, and takes no memory.
func LearnIfUseful(p *planner.Problem, level simd.Level, effort Effort) error {
	switch {
	case IsMeasured(p, level, effort.Budget):
		return nil
	case effort.Budget >= roundTime:
		return Learn(p, level, effort)
	}
	described, _ := describe(p)
	record([]*measurements.Entry{{CPU: hostAt(level), Problem: described, Budget: effort.Budget}}, nil)
	return nil
}

// ExportMeasurements gives the text that [SaveMeasurements] would write.
func ExportMeasurements() ([]byte, error) {
	if err := EnvironmentMeasurements(); err != nil {
		return nil, err
	}
	return measurements.Format(knownSet().Sorted()), nil
}

// ImportMeasurements is [LoadMeasurements] for the text of a file.
func ImportMeasurements(text []byte) (loaded, skipped int, err error) {
	return load(func() ([]*measurements.Entry, error) { return measurements.ReadText(text) })
}

// ForgetPrecision drops all that was measured or loaded in one precision.
func ForgetPrecision(double bool) {
	_ = EnvironmentMeasurements() // or its entries would come afterwards
	known.Lock()
	defer known.Unlock()
	set := maps.Clone(knownSet())
	maps.DeleteFunc(set, func(_ measurements.Key, e *measurements.Entry) bool { return e.Problem.Double == double })
	known.set.Store(&set)
	tellWatcher(set)
}
