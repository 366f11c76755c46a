package tuning

// What the process has measured or loaded.

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/plan"
	"github.com/dlfft/dlfft/simd"
)

// known is replaced whole, so that lookups read it without a lock. It also has
// the entries that are of no use here, for saving.
var known struct {
	sync.Mutex // among writers
	set        atomic.Pointer[measurements.Set]
}

func knownSet() measurements.Set {
	if set := known.set.Load(); set != nil {
		return *set
	}
	return nil
}

// record adds usable entries, and those others that displace none.
func record(usable, others []*measurements.Entry) {
	known.Lock()
	defer known.Unlock()
	set := measurements.Set{}
	set.Add(others...)
	maps.Copy(set, knownSet())
	set.Add(usable...)
	known.set.Store(&set)
	tellWatcher(set)
}

// EnvironmentMeasurements loads the file that DLFFT_MEASUREMENTS names at the first call, and keeps giving its error.
// Nobody is there to be given counts, so each entry is checked only when it is used.
var EnvironmentMeasurements = sync.OnceValue(func() error {
	path := strings.TrimSpace(os.Getenv("DLFFT_MEASUREMENTS"))
	if path == "" {
		return nil
	}
	entries, err := measurements.Read(path)
	if err != nil {
		return fmt.Errorf("%w: DLFFT_MEASUREMENTS: %w", engine.ErrOption, err)
	}
	record(entries, nil)
	return nil
})

// ForgetMeasurements lets a test leave the process as it found it.
func ForgetMeasurements() { known.set.Store(nil) }

// Learn measures a problem for the lookups that follow, unless that has been done
// with as much time. Where memory is too short for trials, it does nothing.
func Learn(p *plan.Problem, level simd.Level, effort Effort) error {
	e := basisOf(p, level).entry
	measured := e != nil && e.Budget >= effort.Budget
	if measured || effort.stopped() {
		return nil
	}
	own := p.Clone()
	if described, _ := describe(own); described.IsLarge() {
		own.Repeat = plan.Axis{} // its entry serves single items too
	}
	best, entry, err := Measure(own, level, effort)
	if errors.Is(err, engine.ErrTooLarge) {
		return nil
	} else if err != nil {
		return err
	}
	best.Free()
	if entry != nil {
		record([]*measurements.Entry{entry}, nil)
	}
	return nil
}

// LoadMeasurements adds a file's entries, and counts those that calls will use and the others.
func LoadMeasurements(path string) (loaded, skipped int, err error) {
	return load(func() ([]*measurements.Entry, error) { return measurements.Read(path) })
}

func load(read func() ([]*measurements.Entry, error)) (loaded, skipped int, err error) {
	if err := EnvironmentMeasurements(); err != nil {
		return 0, 0, err
	}
	entries, err := read()
	if err != nil {
		return 0, 0, err
	}
	usable, others := sift(entries)
	record(usable, others)
	return len(usable), len(others), nil
}

// sift finds the entries for this CPU and for a problem that a call here could have. Their
// choices need no check, since the planner passes over any that an earlier release had and it lacks.
func sift(entries []*measurements.Entry) (usable, others []*measurements.Entry) {
	levels := hostLevels()
	for _, e := range entries {
		_, isOurs := levels[e.CPU]
		if isOurs && problemOf(e.Problem) != nil {
			usable = append(usable, e)
		} else {
			others = append(others, e)
		}
	}
	return usable, others
}

// hostLevels has each way in which an entry may name this CPU.
func hostLevels() map[measurements.CPU]simd.Level {
	levels := map[measurements.CPU]simd.Level{}
	for _, level := range simd.Available() {
		levels[hostAt(level)] = level
	}
	return levels
}

// SaveMeasurements writes all that was measured or loaded. It keeps the
// file's entries for other CPUs, which this process could not make again.
func SaveMeasurements(path string) error {
	if err := EnvironmentMeasurements(); err != nil {
		return err
	}
	old, _ := measurements.Read(path) // a file that is missing or damaged has none to keep
	set, levels := measurements.Set{}, hostLevels()
	for _, e := range old {
		if _, isOurs := levels[e.CPU]; !isOurs {
			set.Add(e)
		}
	}
	maps.Copy(set, knownSet())
	return measurements.Write(path, set)
}
