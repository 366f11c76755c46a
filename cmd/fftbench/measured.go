package main

// -measure, and the file that -save-measurements keeps its findings in.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dlfft/dlfft/cmd/fftbench/internal/peer"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/report"
	"github.com/dlfft/dlfft/cmd/fftbench/internal/workload"
	"github.com/dlfft/dlfft/internal/cache"
	"github.com/dlfft/dlfft/internal/engine"
	"github.com/dlfft/dlfft/internal/measurements"
	"github.com/dlfft/dlfft/internal/tuning"
)

// measuredLibrary is dlfft with the recipe that measuring picks. The process does not
// learn it, so the other entrants stay as they were. Unless file is empty, each finding is added to it.
func (s setup) measuredLibrary(file string) peer.Library {
	planMeasured := func(b *workload.Buffer) (peer.Transform, error) {
		effort := tuning.Effort{Budget: measurements.Complete, Workers: s.workers, Limit: memoryLimit}
		transform, entry, err := tuning.Measure(problemOf(b), s.level, effort)
		if errors.Is(err, engine.ErrTooLarge) { // trials have no room, and the usual recipe may
			transform, err = cache.Lookup(problemOf(b), s.level, memoryLimit)
		}
		if err == nil && entry != nil && file != "" {
			err = addMeasurement(file, entry)
		}
		if err != nil {
			return peer.Transform{}, err
		}
		return peer.Transform{Step: peer.Step{Run: s.runner(transform, b), Recipe: transform.String()}, Close: func() {}}, nil
	}
	return peer.Library{Name: report.Measured, Version: "dlfft, with the fastest recipe that timing found", Ops: workload.Ops(), Plan: planMeasured}
}

func addMeasurement(file string, entry *measurements.Entry) error {
	entries, err := measurements.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	set := measurements.Set{}
	set.Add(append(entries, entry)...)
	return measurements.Write(file, set)
}

// checkMeasurementsFile catches the usual mistakes before a long run, and writes nothing.
func checkMeasurementsFile(file string) error {
	if _, err := measurements.Read(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Dir(file)); err != nil {
		return fmt.Errorf("there is no folder %s", filepath.Dir(file))
	}
	return nil
}
