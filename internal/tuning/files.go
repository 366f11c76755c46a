package tuning

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/simd"
)

// Loading and saving what is known: as a file, or as the text that FFTW's wisdom carries.

// EnvironmentMeasurements loads the file that DLFFT_MEASUREMENTS names at the first call, and keeps giving its error.
var EnvironmentMeasurements = sync.OnceValue(func() error {
	path := strings.TrimSpace(os.Getenv("DLFFT_MEASUREMENTS"))
	if path == "" {
		return nil
	}
	entries, err := measurements.Read(path)
	if err != nil {
		return fmt.Errorf("%w: DLFFT_MEASUREMENTS: %w", engine.ErrOption, err)
	}
	record(entries...)
	return nil
})

// LoadMeasurements adds a file's entries, and counts those for this CPU and the others.
// Their choices need no check, since the planner passes over any that it does not offer.
func LoadMeasurements(path string) (loaded, skipped int, err error) {
	return load(func() ([]*measurements.Entry, error) { return measurements.Read(path) })
}

// ImportMeasurements is [LoadMeasurements] for the text of a file.
func ImportMeasurements(text []byte) (loaded, skipped int, err error) {
	return load(func() ([]*measurements.Entry, error) { return measurements.ReadText(text) })
}

func load(read func() ([]*measurements.Entry, error)) (loaded, skipped int, err error) {
	if err := EnvironmentMeasurements(); err != nil {
		return 0, 0, err
	}
	entries, err := read()
	if err != nil {
		return 0, 0, err
	}
	record(entries...)
	skipped = len(forOtherCPUs(entries))
	return len(entries) - skipped, skipped, nil
}

func forOtherCPUs(entries []*measurements.Entry) (others []*measurements.Entry) {
	var ours []measurements.CPU
	for _, level := range simd.Available() {
		ours = append(ours, hostAt(level))
	}
	for _, e := range entries {
		if !slices.Contains(ours, e.CPU) {
			others = append(others, e)
		}
	}
	return others
}

// SaveMeasurements writes all that was measured or loaded. It keeps the
// file's entries for other CPUs, which this process could not make again.
func SaveMeasurements(path string) error {
	if err := EnvironmentMeasurements(); err != nil {
		return err
	}
	old, _ := measurements.Read(path) // a file that is missing or damaged has none to keep
	set := measurements.Set{}
	set.Add(forOtherCPUs(old)...)
	maps.Copy(set, knownSet())
	return measurements.Write(path, set)
}

// ExportMeasurements gives all that was measured or loaded, as the text of a file.
func ExportMeasurements() ([]byte, error) {
	if err := EnvironmentMeasurements(); err != nil {
		return nil, err
	}
	return measurements.Format(knownSet().Sorted()), nil
}
